// `flowlock simulate`.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { html } from "../dom";
import type { ScopedReport } from "../engine/operations";
import { counted, grouped, listed, percent, timeSpan } from "../words";
import { reportHeadline } from "./headline";
import { JobView } from "./job";
import { numberField } from "./options";
import * as parts from "./report";
import { type Run, runPlayer } from "./runs";

const NO_STEP =
  "No agent took a step. If every task is finished already, set Start to “from scratch” in the settings.";

/** The metrics that count something going wrong, though no property forbids it. */
const MISHAPS: Record<string, string> = {
  merge_conflicts: "merge conflicts",
  timeouts: "waits that timed out",
  misdirected_prompts: "misdirected prompts",
  escaped_edits: "edits outside the worktree",
};

/** As `compare` has it: a team is on time if this share of its runs is. */
const ON_TIME_SHARE = 0.95;

export function simulateView(app: App): HTMLElement {
  const runs = numberField(app, "runs", 1_000);
  const seed = numberField(app, "seed", 0);
  return new JobView(app, {
    view: "simulate",
    introduction:
      "Runs the team many times on a simulated clock, and cuts a run that goes wrong down to the steps that matter.",
    unit: "run",
    fields: [runs.element, seed.element],
    options: ["runs", "seed"],
    async run(engine, input) {
      const scoped = await engine.call("simulate", input, {
        runs: runs.read(),
        seed: seed.read(),
      });
      const { report, needsFiles } = scoped;
      const verdicts = Object.entries(report.properties).map(([name, found]) =>
        verdict(name, found, report),
      );
      return [
        headline(scoped, verdicts),
        report.steps === 0 &&
          report.setup.task_count > 0 &&
          html("p", { class: "callout warn" }, NO_STEP),
        parts.expectations(report.expectations),
        parts.verdictList("Properties", "no violation", verdicts),
        await runPlayer(app, "simulate", { input, needsFiles }, runsOf(report)),
        parts.section("Metrics", metrics(report)),
        parts.assumptions(app, report.setup, true),
        parts.jsonButton("simulate.json", report),
      ];
    },
  }).element;
}

function headline(scoped: ScopedReport<Json.Simulation>, verdicts: parts.Verdict[]): HTMLElement {
  const { runs, inconclusive, metrics, properties } = scoped.report;
  const mishaps = Object.entries(MISHAPS).filter(([name]) => (metrics[name]?.mean ?? 0) > 0);
  const unseen = Object.keys(properties).filter((name) => properties[name]?.witnesses === 0);
  const violated = verdicts.filter(({ tone }) => tone === "bad").map(({ name }) => name);
  const scope =
    inconclusive.runs > 0
      ? `The limit on steps ended ${grouped(inconclusive.runs)} of ${counted(runs, "simulated run")} of`
      : `In ${counted(runs, "simulated run")} of`;
  const proviso = "Runs are samples: only Verify can rule a violation out.";
  const doubts = [
    ...(mishaps.length > 0
      ? [`but the runs have ${listed(mishaps.map(([, words]) => words))}`]
      : []),
    ...(unseen.length > 0 ? [`but no run showed ${listed(unseen.map((it) => `\`${it}\``))}`] : []),
    ...lateness(scoped.report),
  ];
  const judgement = { violated, isInconclusive: inconclusive.runs > 0, doubts, scope, proviso };
  return reportHeadline(scoped, { ...judgement, pass: "No violation found" }, ...forecast(scoped));
}

function lateness({ metrics: { on_time }, setup: { deadline } }: Json.Simulation): string[] {
  if (!deadline || !on_time || on_time.mean >= ON_TIME_SHARE) return [];
  // Rounded down, so that a share just under the mark does not read as the mark itself.
  const share = percent(Math.floor(100 * on_time.mean + 1e-9) / 100);
  return [`but the deadline of ${deadline} is met in ${share} of the runs`];
}

/** Whoever runs a tracker's list or a plan wants to know how long it takes. */
function forecast({ report, tasks: { summary } }: ScopedReport<Json.Simulation>): string[] {
  const { wall_clock_s: time, on_time } = report.metrics;
  if (!summary.tracker || !time || report.steps === 0 || isUnfinished(report)) return [];
  const { work, takes, deadline } = report.setup;
  const assumed = takes ?? `${work} in each active state`;
  return [
    [
      `The simulated work takes ${timeSpan(time.p50)}, and up to ${timeSpan(time.p95)} in 95% of the runs.`,
      on_time && deadline && `It is done within ${deadline} in ${percent(on_time.mean)} of them.`,
      (takes ?? summary.unestimated > 0) &&
        `A task with no estimate is assumed to take ${assumed}, which “Takes” in the settings changes.`,
    ]
      .filter(Boolean)
      .join(" "),
  ];
}

function isUnfinished({ inconclusive, properties }: Json.Simulation): boolean {
  return inconclusive.runs > 0 || Boolean(properties.finishes?.violations);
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

function runsOf(report: Json.Simulation): Run[] {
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
  const rows = Object.entries(report.metrics).map(([name, { mean, ci95, p50, p95 }]) => {
    const figures = [mean, ci95, p50, p95].map((figure) => grouped(figure, mean >= 10 ? 1 : 3));
    if (report.runs === 1) figures[1] = "–";
    return [name, ...(report.nothing_to_count.includes(name) ? ["nothing to count"] : figures)];
  });
  return parts.figures(
    ["Metric", "Mean", "± 95%", "Median", "p95"],
    rows,
    html(
      "p",
      { class: "soft" },
      "These follow from the assumptions below, and measure no real agents.",
      isUnfinished(report) &&
        " Some runs did not finish, so the wall clock is not the time that the work takes.",
    ),
  );
}
