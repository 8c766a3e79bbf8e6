// Traces each finding to the fewest overlays that show it, so that no other overlay is blamed.

import type * as Json from "../../pkg/json";
import { SEVERITIES } from "../severity";

/** The report on a workflow with all these overlays. `check` gives that for any list of them. */
export function inSmallestCombinations(
  workflow: string,
  overlays: string[],
  check: (overlays: string[]) => Json.Check,
): Json.Check {
  const whole = check(overlays);
  const reports = new Map<string, Json.Check>();
  const shownBy = (subset: string[], wanted: Json.Diagnostic) => {
    const report = reports.get(JSON.stringify(subset)) ?? check(subset);
    reports.set(JSON.stringify(subset), report);
    return report.diagnostics.find(
      (it) =>
        causeOf(it) === causeOf(wanted) &&
        it.severity === wanted.severity &&
        it.combination?.workflow === workflow,
    );
  };
  const shrunk = (finding: Json.Diagnostic) => {
    let [needed, smallest] = [overlays, finding];
    // An overlay may build on an earlier one, which can be left out only after it.
    for (const overlay of overlays.toReversed()) {
      const rest = needed.filter((it) => it !== overlay);
      const found = shownBy(rest, finding);
      if (found) [needed, smallest] = [rest, found];
    }
    return smallest;
  };
  const own = whole.diagnostics.filter((it) => it.combination?.workflow === workflow);
  return { ...whole, diagnostics: own.map(shrunk) };
}

/** As `check` does it: the worst form of a finding, in the smallest combination that has it. */
export function oncePerCause(diagnostics: Json.Diagnostic[]): Json.Diagnostic[] {
  const severity = (it: Json.Diagnostic) => SEVERITIES.indexOf(it.severity);
  const size = (it: Json.Diagnostic) => it.combination?.overlays.length ?? 0;
  const kept = new Map<string, Json.Diagnostic>();
  for (const found of diagnostics) {
    const known = kept.get(causeOf(found));
    const isBetter = !known || (severity(found) - severity(known) || size(found) - size(known)) < 0;
    if (isBetter) kept.set(causeOf(found), found);
  }
  return [...kept.values()];
}

function causeOf({ file, line, column, rule, subject, message }: Json.Diagnostic): string {
  // Two tasks of a plan can each contend with a third, which gives two findings on one spot.
  return JSON.stringify([file, line, column, rule, rule === "file-contention" ? message : subject]);
}
