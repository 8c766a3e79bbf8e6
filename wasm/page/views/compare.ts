// `flowlock compare`, with the same charts as its `--report`.

import { inPageTerms } from "../advice";
import type { App } from "../app";
import { button, download, fill, html } from "../dom";
import { chip, toggled } from "../shell/chips";
import { argumentFor, reachable, servesOneScenario } from "../state/input";
import type { SourceFile } from "../state/workspace";
import { JobView } from "./job";
import { numberField, optionField } from "./options";
import { jsonButton } from "./report";

/** The report is set as a page of its own, and here it is a part of one. */
const EMBEDDED_STYLE = `
  body { padding: 0; font-size: 0.875rem }
  h1 { margin-top: 0; font-size: 1rem }
  h2 { margin-top: 1.25rem; font-size: 0.875rem }`;

export function compareView(app: App): HTMLElement {
  const runs = numberField(app, "compareRuns", 200);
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
    const descriptions = new Map(known().map((it) => [argumentFor(it), it.description]));
    const all = [...new Set([...descriptions.keys(), ...chosen()])].map((workflow) =>
      chip(workflow, descriptions.get(workflow) ?? null, chosen().includes(workflow), () => {
        // The last one stays on, because an empty list stands for all.
        const compared = toggled(chosen(), workflow);
        if (compared.length > 0) app.change({ compared });
      }),
    );
    fill(chips, ...all);
  };
  app.analysis.watch(showChips);
  app.workspace.watch(showChips);

  const { element } = new JobView(app, {
    view: "compare",
    introduction:
      "Simulates several workflows on the same tasks and seeds, and charts their metrics side by side.",
    unit: "run",
    fields: [runs.element, optionField(app, "teamSizes", "as in 3,6,12")],
    options: ["compareRuns", "teamSizes"],
    selection: chosen,
    async run(engine, input) {
      const sizes = app.workspace.value.options.teamSizes?.trim();
      const common = { ...input.request, ...(sizes && { agents: sizes }) };
      // flowlock would take it for one more workflow to compare.
      delete common.workflow;
      const report = await engine.call("compare", { ...input, request: common }, chosen(), {
        runs: runs.read(),
      });
      const save = () => {
        download("compare.html", report.html);
      };
      const saveButton = button("Download this report", save, { class: "small" });
      return [
        frame(report.html, input.files),
        html("div", { class: "toolbar" }, saveButton, jsonButton("compare.json", report.json)),
      ];
    },
  });
  element.prepend(chips);
  return element;
}

/** The sandbox runs no script. It shares the page's origin only so that it can be measured. */
function frame(page: string, files: readonly SourceFile[]): HTMLElement {
  const frame = html("iframe", { title: "Comparison", sandbox: "allow-same-origin", srcdoc: page });
  frame.addEventListener("load", () => {
    const root = frame.contentDocument?.documentElement;
    if (!root) return;
    root.append(html("style", {}, EMBEDDED_STYLE));
    rewordAdvice(root, files);
    new ResizeObserver(() => {
      frame.style.height = `${root.offsetHeight + 1}px`;
    }).observe(root);
  });
  return frame;
}

/** The report names flags in its sentences, which may stand in `code` elements. */
function rewordAdvice(root: HTMLElement, files: readonly SourceFile[]): void {
  for (const code of root.querySelectorAll(":not(pre) > code")) {
    const quoted = `\`${code.textContent}\``;
    if (inPageTerms(quoted, files) !== quoted) code.replaceWith(quoted);
  }
  root.normalize();
  const texts = root.ownerDocument.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { currentNode: text } = texts;
    if (text.textContent?.includes("`")) text.textContent = inPageTerms(text.textContent, files);
  }
}
