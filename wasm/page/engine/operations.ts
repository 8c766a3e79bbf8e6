// What the page can ask of a worker.

import type * as Json from "../../pkg/json";
import type { Input } from "../state/input";
import { analyse } from "./analysis";
import { contentsOf } from "./contents";
import { Loaded } from "./project";
import { look, open } from "./sessions";

const PROGRESS_PAUSE_MILLIS = 80;

export interface Progress {
  done: number;
  /** A search does not know it. */
  total?: number;
}

/** A report, with what limits its verdicts and is not among them. */
export interface ScopedReport<Report> {
  report: Report;
  /** The scenario's `expect` lines about metrics. */
  bounds: string[];
  tasks: Pick<Json.TaskGraph, "summary" | "left_out">;
  /** Whether a command needs some of the user's files to do the same. */
  needsFiles: boolean;
}

export const operations = {
  analyse: (input: Input) => analyse(Loaded.of(input)),

  contents: contentsOf,

  outline: (input: Input) => Loaded.of(input).outline,

  inheritedOverlays: (input: Input) => Loaded.of(input).inheritedOverlays(),

  complete: (input: Input, { file, line, column }: Json.Place) =>
    Loaded.of(input).project.complete(file, line, column),

  hover: (input: Input, { file, line, column }: Json.Place) =>
    Loaded.of(input).project.hover(file, line, column),

  taskGraph: (input: Input) => Loaded.of(input).taskGraph,

  simulate(input: Input, sampling: Json.Sampling): ScopedReport<Json.Simulation> {
    const loaded = Loaded.of(input);
    return scoped(loaded, loaded.project.simulate(loaded.request(), sampling, reportProgress));
  },

  verify(input: Input, search: Json.Search): ScopedReport<Json.Verification> {
    const loaded = Loaded.of(input);
    const report = loaded.project.verify(loaded.request(), search, (states) => {
      reportProgress(states);
      return true;
    });
    return scoped(loaded, report);
  },

  compare(input: Input, workflows: string[], sampling: Json.Sampling) {
    const loaded = Loaded.of(input);
    return loaded.project.compare(workflows, loaded.request(workflows), sampling, reportProgress);
  },

  audit(input: Input, logs: string[], options: Json.LogOptions, isAgainstWorkflow: boolean) {
    const loaded = Loaded.of(input);
    return loaded.project.audit(logs, options, isAgainstWorkflow ? loaded.request() : undefined);
  },

  learn: (input: Input, logs: string[], options: Json.LogOptions) =>
    Loaded.of(input).project.learn(logs, options),

  open,

  look,
};

function scoped<Report extends Json.Simulation | Json.Verification>(
  loaded: Loaded,
  report: Report,
): ScopedReport<Report> {
  const request = loaded.request();
  const { summary, left_out } = loaded.taskGraph;
  const { uses = [], overlays = [], workflow, tasks } = request;
  const paths = [...uses, ...overlays, workflow, tasks];
  const { bounds } = loaded.project.diagram(request);
  return {
    report,
    bounds,
    tasks: { summary, left_out },
    needsFiles:
      loaded.input.flags.estimates !== undefined ||
      loaded.input.paths.some((path) => paths.includes(path)),
  };
}

let reportedAt = 0;

function reportProgress(done: number, total?: number): void {
  if (performance.now() - reportedAt < PROGRESS_PAUSE_MILLIS) return;
  reportedAt = performance.now();
  postMessage({ progress: { done, total } });
}
