// What the page shows about the files without being asked. It runs in the worker.

import type { Project } from "../../pkg/flowlock";
import type * as Json from "../../pkg/json";
import { type Input, NO_OVERLAY, isStandard, latestFirst } from "../state/input";
import { messageOf } from "../words";

export interface Analysis {
  outline: Json.Outline;
  diagnostics: Json.Diagnostic[];
  /** Those that came from a tracker. */
  taskLists: Json.TaskList[];
  /** A search of `check` reached its limit. */
  isInconclusive: boolean;
  /** Absent if there is an `obstacle`. */
  diagram?: Json.Diagram;
  obstacle?: string;
}

export function analyse(project: Project, { files, request }: Input): Analysis {
  const paths = latestFirst(files);
  const rules = {
    ...(request.rules && { rules: request.rules }),
    ...(request.from_scratch && { from_scratch: true }),
  };
  const reports: Json.Check[] = [];
  const analysis: Analysis = {
    outline: project.outline(paths),
    diagnostics: [],
    taskLists: [],
    isInconclusive: false,
  };
  try {
    reports.push(project.check(paths, rules));
    analysis.diagram = project.diagram(request);
    const scenario = analysis.outline.scenarios.find(({ name }) => name === request.scenario);
    if (scenario && isStandard(scenario.file)) reports.push(project.check([scenario.name], rules));
    // The files alone do not say which overlays are switched on.
    const { name } = analysis.diagram.machine;
    const overlays = request.overlays?.filter((it) => it !== NO_OVERLAY) ?? [];
    if (overlays.length > 0) {
      const combined = project.check([...paths, request.workflow ?? name], { ...rules, overlays });
      const diagnostics = combined.diagnostics.filter((it) => it.combination?.workflow === name);
      reports.push({ ...combined, diagnostics });
    }
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    if (error instanceof Error && error.cause) reports.push(error.cause as Json.Check);
    analysis.obstacle = messageOf(error);
  }
  analysis.diagnostics = distinct(reports.flatMap((report) => report.diagnostics));
  analysis.taskLists = reports[0]?.task_lists?.filter(({ tracker }) => tracker) ?? [];
  analysis.isInconclusive = reports.some((report) => report.inconclusive);
  return analysis;
}

function distinct(diagnostics: Json.Diagnostic[]): Json.Diagnostic[] {
  const cause = (it: Json.Diagnostic) =>
    JSON.stringify([it.file, it.line, it.column, it.rule, it.subject]);
  return [...new Map(diagnostics.map((it) => [cause(it), it])).values()];
}
