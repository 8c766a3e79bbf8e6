// The setup's tasks as a graph, with the critical path and the ready and stuck tasks by name.

import type * as Json from "../../pkg/json";
import { advice } from "../advice";
import type { App } from "../app";
import { Board, legend } from "../diagram/board";
import { drawTasks, select } from "../diagram/tasks";
import { type Child, button, fill, html } from "../dom";
import type { Input } from "../state/input";
import { counted, grouped, messageOf, timeSpan } from "../words";

/** How many names a row shows until the rest are asked for, and how many it shows then. */
const [NAMES_AT_FIRST, NAMES_MAX] = [12, 1_000];
const LEGEND = {
  "is-critical": "critical path",
  "is-ready": "ready",
  "is-in_progress": "in progress",
  waiting: "waiting",
  "is-on_hold": "on hold",
  "is-stuck": "stuck",
  "is-of-child": "child to parent",
};

export function tasksView(app: App): HTMLElement {
  const finished = html("input", { type: "checkbox" });
  const toggle = html("label", { class: "option", hidden: true }, finished, "Finished tasks");
  const board = new Board(app.showError.bind(app), toggle);
  const title = html("div", { class: "title" });
  const rows = html("dl", { class: "task-names" });
  let [graph, askedFor] = [undefined as Json.TaskGraph | undefined, undefined as Input | undefined];

  const show = () => {
    if (!graph) return;
    const [shown, { summary }] = [graph, graph];
    const selection = select(shown, finished.checked);
    const leftOut = selection.leftOut > 0 ? ` ${grouped(selection.leftOut)} are not drawn.` : "";
    const scope = `${counted(taskCount(shown), "task")}, ${grouped(summary.standing.finished - shown.left_out)} finished.`;
    fill(
      title,
      html("h2", {}, summary.tracker ? summary.file : summary.name),
      html("p", { class: "soft" }, scope + leftOut),
    );
    fill(rows, ...namedRows(app, shown));
    toggle.hidden = summary.standing.finished === 0;
    board.show({
      name: summary.name,
      key: JSON.stringify([selection, selection.tasks.map((id) => shown.tasks[id]), summary]),
      draw: async (room) =>
        selection.tasks.length === 0
          ? "No task is left to do."
          : drawTasks(shown, selection, room, app.reveal.bind(app)),
    });
  };
  const load = async () => {
    const input = app.analysis.value?.input;
    if (app.workspace.value.view !== "tasks" || !input || input === askedFor) return;
    askedFor = input;
    try {
      graph = await app.engine.call("taskGraph", input);
      show();
    } catch (error) {
      graph = undefined;
      board.showError(...advice(app, messageOf(error)));
    }
    rows.classList.toggle("is-stale", !graph);
  };
  finished.addEventListener("change", show);
  app.analysis.watch(() => void load());
  app.workspace.watch(() => void load());
  const caption = html("div", { class: "task-caption" }, title, board.tools);
  return html("div", { class: "diagram" }, caption, rows, board.element, legend(LEGEND));
}

function taskCount({ tasks }: Json.TaskGraph): number {
  return tasks.filter(({ standing }) => standing !== "milestone").length;
}

function namedRows(app: App, { tasks, summary, left_out }: Json.TaskGraph): Child[] {
  const standing = (wanted: Json.Task["standing"]) => tasks.filter((it) => it.standing === wanted);
  const byName = new Map(tasks.map((task) => [task.name, task]));
  const path = summary.critical_path.flatMap((name) => byName.get(name) ?? []);
  const row = (label: string, members: Json.Task[], remark?: string) =>
    members.length > 0 ? [html("dt", {}, label), names(app, label, members, remark)] : [];
  const ready = standing("ready");
  return [
    ...row("Stuck", standing("stuck"), "The findings say why."),
    ...row("Ready", ready),
    ...(ready.length === 0 ? [html("dt", {}, "Ready"), html("dd", {}, "nothing")] : []),
    ...row("In progress", standing("in_progress")),
    ...row("On hold", standing("on_hold")),
    ...(left_out > 0
      ? [
          html("dt", {}, "Left out"),
          html("dd", {}, `${counted(left_out, "task")} on hold or behind one`),
        ]
      : []),
    ...row("Critical path", path, pathRemark(summary)),
  ];
}

function pathRemark(summary: Json.TaskList): string {
  const { critical_path_s, assumed_s, unestimated, useful_team, standing } = summary;
  return [
    critical_path_s === null
      ? "Assumes that all tasks take equally long."
      : `Takes ${timeSpan(critical_path_s)}.`,
    assumed_s !== null &&
      `Assumes ${timeSpan(assumed_s)} for ${counted(unestimated, "task")} with no estimate.`,
    standing.on_hold > 0 && "Assumes that the tasks on hold are taken up.",
    `More than ${counted(useful_team, "agent")} would not finish sooner.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function names(app: App, label: string, tasks: Json.Task[], remark?: string): HTMLElement {
  const list = html("dd", { role: "group", "aria-label": `${label}, by name`, tabindex: -1 });
  const entry = (task: Json.Task) => {
    const reveal = () => {
      app.reveal(task);
    };
    const title = task.title ?? undefined;
    return button(task.name, reveal, { class: `chip is-${task.standing}`, title });
  };
  const show = (count: number) => {
    const more = `and ${grouped(tasks.length - count)} more`;
    const showMore = () => {
      show(NAMES_MAX);
    };
    fill(
      list,
      ...tasks.slice(0, count).map(entry),
      tasks.length > count &&
        (count < NAMES_MAX
          ? button(more, showMore, { class: "chip quiet", "data-key": "more" })
          : more),
      remark && html("span", { class: "soft" }, remark),
    );
  };
  show(NAMES_AT_FIRST);
  return list;
}
