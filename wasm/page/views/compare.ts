// `flowlock compare`, with the same charts as its `--report`.

import type { App } from "../app";
import { button, download, fill, html } from "../dom";
import { chip, toggled } from "../shell/chips";
import { argumentFor, reachable, servesOneScenario } from "../state/input";
import { jobView } from "./job";
import { numberField, optionField } from "./options";
import { jsonButton } from "./report";

export function compareView(app: App): HTMLElement {
  const runs = numberField(app, "compareRuns", "Runs of each", 200);
  const chips = html("div", {
    class: "chips",
    role: "group",
    "aria-label": "Workflows to compare",
  });
  const known = () =>
    reachable(app.analysis.value?.outline.workflows ?? []).filter((it) => !servesOneScenario(it));
  const chosen = () => {
    const { compared } = app.workspace.value;
    return compared.length > 0 ? [...compared] : known().map(argumentFor);
  };
  const showChips = () => {
    const all = known().map((definition) =>
      chip(definition, chosen().includes(argumentFor(definition)), () => {
        app.change({ compared: toggled(chosen(), argumentFor(definition)) });
      }),
    );
    fill(chips, ...all);
  };
  app.analysis.watch(showChips);
  app.workspace.watch(showChips);

  const view = jobView(app, {
    verb: "Compare",
    introduction:
      "Simulates several workflows on the same tasks and seeds, and charts their metrics side by side.",
    unit: "run",
    fields: [runs.element, optionField(app, "teamSizes", "Team sizes", "as in 3,6,12")],
    async run(engine, { files, request }) {
      const sizes = app.workspace.value.options.teamSizes?.trim();
      const common = { ...request, ...(sizes && { agents: sizes }) };
      // flowlock would take it for one more workflow to compare.
      delete common.workflow;
      const report = await engine.call("compare", { files, request: common }, chosen(), {
        runs: runs.read(),
      });
      const save = () => {
        download("compare.html", report.html);
      };
      const saveButton = button("Download this report", save, { class: "small" });
      return [
        frame(report.html),
        html("div", { class: "toolbar" }, saveButton, jsonButton("compare.json", report.json)),
      ];
    },
  });
  view.prepend(chips);
  return view;
}

/** The sandbox runs no script. It shares the page's origin only so that it can be measured. */
function frame(page: string): HTMLElement {
  const frame = html("iframe", { title: "Comparison", sandbox: "allow-same-origin", srcdoc: page });
  frame.addEventListener("load", () => {
    const root = frame.contentDocument?.documentElement;
    if (!root) return;
    new ResizeObserver(() => {
      frame.style.height = `${root.offsetHeight + 2}px`;
    }).observe(root);
  });
  return frame;
}
