// The headline of a report. It is green only if nothing in the report speaks against a pass.

import type * as Json from "../../pkg/json";
import { type Child, html, prose } from "../dom";
import type { ScopedReport } from "../engine/operations";
import { icon } from "../icons";
import { counted, named } from "../words";

export type Tone = "good" | "bad" | "unsure";

export interface Judgement {
  /** The names of the properties that are violated. */
  violated: string[];
  isInconclusive: boolean;
  /** What it says if nothing failed. */
  pass: string;
  /** What limits that pass, each as the end of a sentence. */
  doubts: string[];
  /** How much was run or searched, as the start of a sentence that goes on with the team. */
  scope: string;
  /** What a pass does not show. */
  proviso: string;
}

export function headline(tone: Tone, title: Child[], ...details: string[]): HTMLElement {
  const lines = details.map((line) => html("p", { class: "soft" }, ...prose(line)));
  const words = html("div", {}, html("h2", {}, ...title), ...lines);
  return html("div", { class: `headline ${tone}`, role: "status" }, icon(tone), words);
}

export function reportHeadline(
  scoped: ScopedReport<Json.Simulation | Json.Verification>,
  judgement: Judgement,
  ...details: string[]
): HTMLElement {
  const { setup } = scoped.report;
  const { tracker, file } = scoped.tasks.summary;
  const subject = [setup.scenario ?? (!tracker && setup.workflow), tracker && file].filter(Boolean);
  const [tone, verdict] = judge(scoped, judgement);
  const agents = setup.agents.reduce((sum, { count }) => sum + count, 0);
  const team = `${counted(agents, "agent")} on ${counted(setup.task_count, "task")}, with the workflow \`${setup.workflow}\` and the protocol \`${setup.protocol}\`.`;
  const proviso = tone === "bad" || judgement.isInconclusive ? "" : ` ${judgement.proviso}`;
  const title = [`${subject.join(" on ")}: `, html("span", {}, ...prose(verdict))];
  const lines = [...details, `${judgement.scope} ${team}${proviso}`];
  const unjudged = scoped.report.unjudged_expectations;
  if (unjudged.length > 0) {
    const reason = "because the setup overrides the scenario";
    lines.push(`Not judged, ${reason}: ${named(unjudged.map((it) => `expect ${it}`))}.`);
  }
  return headline(tone, title, ...lines);
}

function judge(
  { report, tasks }: ScopedReport<Json.Simulation | Json.Verification>,
  { violated, isInconclusive, pass, doubts }: Judgement,
): [Tone, string] {
  const { expectations, unjudged_expectations: unjudged } = report;
  const unmet = expectations.filter(({ met }) => met === false).length;
  const isExpected = (name: string) =>
    expectations.some((it) => it.expectation === `${name} violated`);
  const failures = [
    violated.length > 0 && `${counted(violated.length, "property", "properties")} violated`,
    unmet > 0 && `${counted(unmet, "expectation")} not met`,
  ].filter(Boolean);
  if (failures.length > 0) {
    const asExpected = unmet === 0 && violated.every(isExpected) ? ", as the scenario expects" : "";
    return ["bad", failures.join(", and ") + asExpected];
  }
  if (isInconclusive) return ["unsure", "Inconclusive"];

  const { standing, graph } = tasks.summary;
  const open = expectations.filter(({ met }) => met === null).length;
  const isIdle = standing.finished + standing.not_work === graph.tasks;
  const all = [
    standing.on_hold > 0 &&
      `if the ${counted(standing.on_hold, "task")} on hold ${standing.on_hold === 1 ? "is" : "are"} taken up`,
    tasks.left_out > 0 && `without the ${counted(tasks.left_out, "task")} on hold or behind one`,
    ...doubts,
    open > 0 && `with ${counted(open, "expectation")} undecided`,
    unjudged.length > 0 && `with ${counted(unjudged.length, "expectation")} not judged`,
    isIdle && (graph.tasks === 0 ? "but there are no tasks" : "but no task is left to do"),
  ].filter(Boolean);
  return [all.length > 0 ? "unsure" : "good", [pass, ...all].join(", ")];
}
