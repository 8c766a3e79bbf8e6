// What the page shows about the files without being asked. It runs in the worker.

import type { Project } from "../../pkg/flowlock";
import type * as Json from "../../pkg/json";
import { NO_OVERLAY } from "../state/input";
import { hasDefinitions, isStandard } from "../state/paths";
import { messageOf } from "../words";
import { inSmallestCombinations, oncePerCause } from "./combinations";
import { type Loaded, overlaysOf, projectOf } from "./project";

export interface Analysis {
  outline: Json.Outline;
  diagnostics: Json.Diagnostic[];
  /** Those that came from a tracker or a plan. */
  taskLists: Json.TaskList[];
  /** A search of `check` reached its limit. */
  isInconclusive: boolean;
  /** The overlays that the scenario itself applies, unless an error hides them. */
  inheritedOverlays?: string[] | undefined;
  /** Absent if there is an `error`. */
  diagram?: Json.Diagram;
  error?: string;
}

export function analyse(loaded: Loaded): Analysis {
  const { files, flags } = loaded.input;
  if (!flags.takes && !flags.estimates) return analysis(loaded, loaded.project);
  // `check` refuses durations unless it is given the task list that they are for.
  const untimed = projectOf(files, { ...(flags.today && { today: flags.today }) });
  try {
    return analysis(loaded, untimed);
  } finally {
    untimed.free();
  }
}

/** `untimed` is the project without the durations of the setup's tasks. */
function analysis(loaded: Loaded, untimed: Project): Analysis {
  const { project, outline } = loaded;
  const { paths, request } = loaded.input;
  const rules = {
    ...(request.rules && { rules: request.rules }),
    ...(request.from_scratch && { from_scratch: true }),
  };
  const reports: Json.Check[] = [];
  const found: Analysis = { outline, diagnostics: [], taskLists: [], isInconclusive: false };
  try {
    // Estimates are read with the first list.
    const list = paths.filter((path) => path === request.tasks);
    reports.push(
      (list.length > 0 ? project : untimed).check([...new Set([...list, ...paths])], rules),
    );
    found.diagram = project.diagram(loaded.request());
    const scenario = outline.scenarios.find(({ name }) => name === request.scenario);
    if (scenario && isStandard(scenario.file)) reports.push(untimed.check([scenario.name], rules));
    // The files alone do not say which overlays are switched on.
    const overlays = request.overlays?.filter((it) => it !== NO_OVERLAY) ?? [];
    const { name } = found.diagram.machine;
    const targets = [...paths.filter(hasDefinitions), request.workflow ?? name];
    const check = (overlays: string[]) => untimed.check(targets, { ...rules, overlays });
    if (overlays.length > 0) reports.push(inSmallestCombinations(name, overlays, check));
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    if (error instanceof Error && error.cause) reports.push(error.cause as Json.Check);
    found.error = messageOf(error);
  }
  const hasOverride = (request.overlays ?? []).length > 0;
  found.inheritedOverlays = hasOverride
    ? loaded.inheritedOverlays()
    : found.diagram && overlaysOf(found.diagram);
  found.diagnostics = oncePerCause(reports.flatMap((report) => report.diagnostics));
  found.taskLists = reports[0]?.task_lists?.filter(({ tracker }) => tracker) ?? [];
  found.isInconclusive = reports.some((report) => report.inconclusive);
  return found;
}
