// The findings of `check`, listed under the editor.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { type Child, fill, html } from "../dom";
import type { Analysis } from "../engine/analysis";
import { icon } from "../icons";
import { ownDefinitions } from "../state/definitions";
import { counted, grouped } from "../words";
import { findingEntry, severityCounts, worstFirst } from "./finding";
import { hints } from "./hints";

const SHOWN_MAX = 100;

export function findingList(app: App): HTMLElement {
  const summary = html("p", { class: "findings-summary", role: "status" }, "Loading flowlock…");
  const list = html("ul");
  const show = () => {
    const analysis = app.analysis.value;
    if (!analysis) return;
    const shown = worstFirst(analysis.diagnostics).slice(0, SHOWN_MAX);
    const entries = shown.map((diagnostic) => findingEntry(app, diagnostic));
    // The list is short, and the summaries must not push an error out of sight.
    const errors = shown.filter(({ severity }) => severity === "error").length;
    fill(summary, ...summaryOf(analysis));
    fill(
      list,
      ...hints(app, analysis),
      ...entries.slice(0, errors),
      ...analysis.taskLists.slice(0, SHOWN_MAX).map(taskListSummary),
      ...entries.slice(errors),
    );
  };
  app.analysis.watch(show);
  app.workspace.watch((now, before) => {
    if (now.open !== before?.open) show();
  });
  return html("section", { class: "findings", "aria-label": "Findings" }, summary, list);
}

/** The tick appears only if something was checked, and the check came to its end. */
function summaryOf({ diagnostics, isInconclusive, error, outline }: Analysis): Child[] {
  const counts = severityCounts(diagnostics);
  if (isInconclusive) counts.push("a search reached its limit, so there may be more");
  const hidden = diagnostics.length - SHOWN_MAX;
  if (hidden > 0) counts.push(`${counted(hidden, "finding")} not listed`);
  if (counts.length > 0) return [counts.join(", ")];
  if (error) return ["The setup has an error, which the diagram shows"];
  const hasChecked = ownDefinitions(outline).length > 0;
  return hasChecked ? [icon("good"), "No findings"] : ["No definition of yours to check"];
}

function taskListSummary(list: Json.TaskList): HTMLElement {
  const { standing, critical_path, useful_team } = list;
  const counts = Object.entries(standing).flatMap(([name, count]) =>
    count > 0 ? `${grouped(count)} ${name.replace("_", " ")}` : [],
  );
  const name = list.tag ? `${list.file}, tag ${list.tag}` : list.file;
  const forecast = `A critical path of ${counted(critical_path.length, "task")}, and work for up to ${counted(useful_team, "agent")}`;
  const condition = standing.on_hold > 0 ? ", if the tasks on hold are taken up" : "";
  return html(
    "li",
    { class: "task-list" },
    html("p", {}, html("b", {}, name), `: ${counts.join(", ") || "no tasks"}`),
    critical_path.length > 0 && html("p", { class: "soft" }, forecast + condition),
  );
}
