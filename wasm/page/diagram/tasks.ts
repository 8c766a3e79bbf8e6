// A task list as a graph. An arrow leads from a task to one that waits for it.

import type * as Json from "../../pkg/json";
import { classes, svg } from "../dom";
import { shortened, wrapped } from "../words";
import type { Drawing } from "./board";
import { type Size, frame, layOutGraph, route } from "./elk";
import { type Reveal, box, boxSize, line, link } from "./shapes";

/** Past these, a drawing takes too long to make and cannot be read. */
const [TASKS_MAX, EDGES_MAX] = [150, 600];
const LINE_CHARACTERS_MAX = 22;
const MILESTONE_SIZE = 12;

export const STANDING_WORDS: Record<Json.Task["standing"], string> = {
  stuck: "stuck",
  ready: "ready",
  in_progress: "in progress",
  on_hold: "on hold",
  waiting: "waiting",
  milestone: "end of a step",
  not_work: "not work",
  finished: "finished",
};

const OPTIONS = {
  "elk.spacing.nodeNode": "14",
  "elk.spacing.componentComponent": "18",
  "elk.layered.spacing.nodeNodeBetweenLayers": "26",
  "elk.layered.considerModelOrder.strategy": "NODES_AND_EDGES",
};

/** Tasks are given by their places in the graph's list. */
export interface Selection {
  tasks: number[];
  edges: { from: number; to: number; isOfChild: boolean }[];
  /** How many were wanted, and are left out because there are too many. */
  leftOut: number;
}

/** Of too many tasks, the stuck ones come first, and then the critical path and those that are ready. */
export function select({ tasks, summary }: Json.TaskGraph, withFinished: boolean): Selection {
  const [critical, order] = [new Set(summary.critical_path), Object.keys(STANDING_WORDS)];
  const rank = ({ name, standing }: Json.Task) =>
    standing === "stuck" ? -2 : critical.has(name) ? -1 : order.indexOf(standing);
  const wanted = [...tasks.entries()].filter(
    ([, it]) => withFinished || it.standing !== "finished",
  );
  wanted.sort(([, one], [, other]) => rank(one) - rank(other));
  for (let count = TASKS_MAX; ; count = Math.floor(count * 0.8)) {
    const kept = wanted.slice(0, count).sort(([one], [other]) => one - other);
    const ids = new Set(kept.map(([id]) => id));
    const edges = kept.flatMap(([to, { blockers, children }]) => [
      ...blockers.filter((it) => ids.has(it)).map((from) => ({ from, to, isOfChild: false })),
      ...children.filter((it) => ids.has(it)).map((from) => ({ from, to, isOfChild: true })),
    ]);
    if (edges.length <= EDGES_MAX)
      return { tasks: [...ids], edges, leftOut: wanted.length - kept.length };
  }
}

export async function drawTasks(
  graph: Json.TaskGraph,
  selection: Selection,
  room: Size,
  reveal: Reveal,
): Promise<Drawing> {
  const tasks = selection.tasks.flatMap((id) => graph.tasks[id] ?? []);
  const layout = await layOutGraph(
    {
      id: "tasks",
      layoutOptions: { ...OPTIONS, "elk.aspectRatio": String(room.width / room.height) },
      children: tasks.map((task, index) => ({
        id: `task-${selection.tasks[index] ?? 0}`,
        ...sizeOf(task),
      })),
      edges: selection.edges.map(({ from, to }, index) => ({
        id: `edge-${index}`,
        sources: [`task-${from}`],
        targets: [`task-${to}`],
      })),
    },
    room,
  );
  const { critical_path } = graph.summary;
  const critical = criticalEdges(graph, selection);
  const arrows = selection.edges.map((edge, index) => {
    const marks = { "is-of-child": edge.isOfChild, "is-critical": critical.has(edge) };
    return svg("g", { class: classes("exit", marks) }, ...line(route(layout.edges?.[index])));
  });
  const first = tasks.find((it) => it.standing === "stuck")?.name ?? critical_path[0];
  const boxes = tasks.map((task, index) => {
    const marks = { "is-critical": critical_path.includes(task.name), start: task.name === first };
    return drawTask(task, marks, frame(layout.children?.[index]), reveal);
  });
  const { width, height } = frame(layout);
  const attributes = {
    viewBox: `0 0 ${width} ${height}`,
    role: "group",
    "aria-label": "Task graph",
  };
  const element = svg("svg", { class: "drawing task-graph", ...attributes }, ...arrows, ...boxes);
  return { element, width, height };
}

/** Two neighbours on the critical path are joined directly, or by way of a milestone or a parent. */
function criticalEdges({ tasks, summary }: Json.TaskGraph, { edges }: Selection) {
  const path = summary.critical_path;
  const found = new Set<Selection["edges"][number]>();
  for (const [index, name] of path.slice(0, -1).entries()) {
    const leaving = edges.filter(({ from }) => tasks[from]?.name === name);
    const entering = edges.filter(({ to }) => tasks[to]?.name === path[index + 1]);
    const direct = leaving.find((edge) => entering.includes(edge));
    const onward = (edge: (typeof edges)[number]) => entering.find(({ from }) => from === edge.to);
    const out = leaving.find(onward);
    for (const edge of direct ? [direct] : [out, out && onward(out)]) if (edge) found.add(edge);
  }
  return found;
}

function sizeOf(task: Json.Task): Size {
  if (task.standing === "milestone") return { width: MILESTONE_SIZE, height: MILESTONE_SIZE };
  return boxSize(nameOf(task), captionOf(task));
}

function drawTask(
  task: Json.Task,
  marks: Record<string, boolean>,
  { x, y, ...size }: ReturnType<typeof frame>,
  reveal: Reveal,
): SVGElement {
  const standing = STANDING_WORDS[task.standing];
  const facts = [task.title, standing, marks["is-critical"] && "on the critical path"];
  const label = `${task.name}: ${facts.filter(Boolean).join(", ")}`;
  return svg(
    "g",
    {
      class: classes(`task is-${task.standing}`, marks),
      transform: `translate(${x} ${y})`,
      ...link(label, task, reveal),
    },
    svg("title", {}, label),
    ...(task.standing === "milestone"
      ? [svg("rect", { ...size, rx: MILESTONE_SIZE / 2 })]
      : box(size, nameOf(task), captionOf(task))),
  );
}

function nameOf({ name }: Json.Task): string {
  return shortened(name, LINE_CHARACTERS_MAX);
}

/** Up to two lines of its title, and its standing, which a colour alone would not tell everyone. */
function captionOf({ title, standing }: Json.Task): string[] {
  const words = title?.trim().split(/\s+/, 40).filter(Boolean) ?? [];
  const [first, ...rest] = wrapped(words, " ", LINE_CHARACTERS_MAX);
  const lines = [first, rest.join(" ")].flatMap((it) =>
    it ? shortened(it, LINE_CHARACTERS_MAX) : [],
  );
  return standing === "waiting" ? lines : [...lines, `(${STANDING_WORDS[standing]})`];
}
