// The runs that the page is showing. It runs in the worker.

import type { Session } from "../../pkg/flowlock";
import type * as Json from "../../pkg/json";
import type { Input } from "../state/input";
import type { ScriptStep } from "../state/workspace";
import { type Moment, withTaskGraph } from "./moment";
import { Loaded, attempt } from "./project";

/** A simulated run, or given steps. */
export type Script = { seed: number } | { steps: readonly ScriptStep[] };

/** Each part of the page that shows a run has one, under a name of its own. */
const sessions = new Map<string, { session: Session; graph: Json.TaskGraph }>();

/** The timeline ends before the first of the given steps that cannot be taken. */
export function open(name: string, input: Input, script: Script): Json.Timeline {
  const loaded = Loaded.of(input);
  const [graph, session] = [loaded.taskGraph, loaded.project.session(loaded.request())];
  sessions.get(name)?.session.free();
  sessions.set(name, { session, graph });
  const take = (step: ScriptStep) => {
    session.step(step);
    return true;
  };
  if ("seed" in script) session.follow(script.seed);
  else script.steps.every((step) => attempt(() => take(step)));
  return session.timeline();
}

export function look(name: string, position: number): Moment {
  const { session, graph } = sessions.get(name) ?? {};
  if (!session || !graph) throw new Error("This run is no longer there. Start it again.");
  session.seek(position);
  return withTaskGraph(session.moment(), graph);
}
