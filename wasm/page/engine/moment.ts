// A moment of a run, with what the task graph says about each task in the store.

import type * as Json from "../../pkg/json";

export interface TaskRecord extends Json.Stored {
  /** A finding about the task list keeps it from ever finishing. */
  isStuck: boolean;
  /** Its blockers that are not finished at this moment. */
  waitsFor: string[];
}

export interface Moment extends Json.Moment {
  store: TaskRecord[];
}

export function withTaskGraph(moment: Json.Moment, graph: Json.TaskGraph): Moment {
  // The graph and the store list the tasks in the same order.
  const store = moment.store.map((record, index): TaskRecord => {
    const task = isFinished(record) ? undefined : graph.tasks[index];
    const blockers = task?.blockers.flatMap((blocker) => moment.store[blocker] ?? []) ?? [];
    return {
      ...record,
      isStuck: task?.standing === "stuck",
      waitsFor: blockers.filter((it) => !isFinished(it)).map((it) => it.task),
    };
  });
  return { ...moment, store };
}

export function isFinished({ kind }: Json.Stored): boolean {
  return kind === "done" || kind === "dropped";
}
