// `flowlock simulate`.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { html } from "../dom";
import { counted, grouped } from "../words";
import { jobView } from "./job";
import { numberField } from "./options";
import * as parts from "./report";

const NO_STEP =
  "No agent took a step. If every task is finished already, set Start to “from scratch” in the settings.";

export function simulateView(app: App): HTMLElement {
  const runs = numberField(app, "runs", "Runs", 1_000);
  const seed = numberField(app, "seed", "Seed", 0);
  return jobView(app, {
    verb: "Simulate",
    introduction:
      "Runs the team many times on a simulated clock, and cuts a run that goes wrong down to the steps that matter.",
    unit: "run",
    fields: [runs.element, seed.element],
    async run(engine, input) {
      const report = await engine.call("simulate", input, { runs: runs.read(), seed: seed.read() });
      const verdicts = Object.entries(report.properties).map(([name, found]) =>
        verdict(name, found, report),
      );
      return [
        headline(report, verdicts),
        report.steps === 0 && html("p", { class: "callout warn" }, NO_STEP),
        parts.verdictList("Properties", "no violation", verdicts),
        await parts.exhibition(app, "simulate", input, exhibits(report)),
        parts.section("Metrics", metrics(report)),
        parts.expectations(report.expectations),
        parts.assumptions(report.setup, true),
        parts.jsonButton("simulate.json", report),
      ];
    },
  });
}

function headline({ runs, inconclusive }: Json.Simulation, verdicts: parts.Verdict[]): HTMLElement {
  const violated = verdicts.filter(({ tone }) => tone === "bad").length;
  const scope = `In ${counted(runs, "simulated run")}.`;
  if (violated > 0)
    return parts.headline("bad", `${counted(violated, "property", "properties")} violated`, scope);
  if (inconclusive.runs > 0) {
    return parts.headline(
      "unsure",
      "Inconclusive",
      `${counted(inconclusive.runs, "run")} reached the limit on steps.`,
    );
  }
  return parts.headline(
    "good",
    "No violation found",
    `${scope} Only Verify can show that there is none.`,
  );
}

function verdict(
  name: string,
  { violations, witnesses }: Json.Sampled,
  report: Json.Simulation,
): parts.Verdict {
  const share = (count: number) => `in ${grouped(count)} of ${counted(report.runs, "run")}`;
  if (witnesses === 0) return { name, tone: "unsure", text: "never seen" };
  if (witnesses) return { name, tone: "good", text: `seen ${share(witnesses)}` };
  if (violations > 0) return { name, tone: "bad", text: `violated ${share(violations)}` };
  if (report.inconclusive.runs > 0) return { name, tone: "unsure", text: "inconclusive" };
  return { name, tone: "good" };
}

function exhibits(report: Json.Simulation): parts.Exhibit[] {
  const found = Object.entries(report.properties);
  const cutDown = found.flatMap(([name, { trace, explanation, reproduce }]) =>
    trace
      ? [{ label: `How ${name} is violated`, script: { steps: trace }, explanation, reproduce }]
      : [],
  );
  const seeds = new Set([...found.flatMap(([, { first_seed }]) => first_seed ?? []), report.seed]);
  return [
    ...cutDown,
    ...[...seeds].map((seed) => ({ label: `The whole run with seed ${seed}`, script: { seed } })),
  ];
}

function metrics(report: Json.Simulation): HTMLElement {
  const headings = ["Metric", "Mean", "± 95%", "Median", "p95"].map((it) =>
    html("th", { scope: "col" }, it),
  );
  const rows = Object.entries(report.metrics).map(([name, { mean, ci95, p50, p95 }]) => {
    const figures = [mean, ci95, p50, p95].map((figure) => grouped(figure, mean >= 10 ? 1 : 3));
    if (report.runs === 1) figures[1] = "–";
    const cells = report.nothing_to_count.includes(name)
      ? [html("td", { colspan: 4, class: "soft" }, "nothing to count")]
      : figures.map((figure) => html("td", {}, figure));
    return html("tr", {}, html("th", { scope: "row" }, html("code", {}, name)), ...cells);
  });
  const isUnfinished =
    report.inconclusive.runs > 0 || Boolean(report.properties.finishes?.violations);
  return html(
    "div",
    { class: "card" },
    html(
      "table",
      { class: "figures" },
      html("thead", {}, html("tr", {}, ...headings)),
      html("tbody", {}, ...rows),
    ),
    html(
      "p",
      { class: "soft" },
      "These follow from the assumptions below, and measure no real agents.",
      isUnfinished &&
        " Some runs did not finish, so the wall clock is not the time that the work takes.",
    ),
  );
}
