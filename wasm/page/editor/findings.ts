// The findings of `check`, listed under the editor.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { fill, html, prose } from "../dom";
import { icon } from "../icons";
import { counted, grouped, shortened } from "../words";
import { hints } from "./hints";

const SHOWN_MAX = 100;
const SEVERITIES = ["error", "warning", "note"] as const;

export function findingList(app: App): HTMLElement {
  const summary = html("p", { class: "findings-summary", role: "status" }, "Loading flowlock…");
  const list = html("ul");
  const show = () => {
    const analysis = app.analysis.value;
    if (!analysis) return;
    const groups = SEVERITIES.map((severity) =>
      analysis.diagnostics.filter((it) => it.severity === severity),
    );
    const counts = groups.flatMap((group) =>
      group[0] ? [counted(group.length, group[0].severity)] : [],
    );
    if (analysis.isInconclusive) counts.push("a search reached its limit, so there may be more");
    const hidden = analysis.diagnostics.length - SHOWN_MAX;
    if (hidden > 0) counts.push(`${counted(hidden, "finding")} not listed`);
    fill(summary, counts.length === 0 && icon("good"), counts.join(", ") || "No findings");
    fill(
      list,
      ...hints(app, analysis.outline),
      ...analysis.taskLists.slice(0, SHOWN_MAX).map(outlook),
      ...groups
        .flat()
        .slice(0, SHOWN_MAX)
        .map((diagnostic) => entry(app, diagnostic)),
    );
  };
  app.analysis.watch(show);
  app.workspace.watch((now, before) => {
    if (now.open !== before?.open) show();
  });
  return html("section", { class: "findings", "aria-label": "Findings" }, summary, list);
}

function outlook(list: Json.TaskList): HTMLElement {
  const { standing, critical_path, useful_team } = list;
  const counts = Object.entries(standing).flatMap(([name, count]) =>
    count > 0 ? `${grouped(count)} ${name.replace("_", " ")}` : [],
  );
  const name = list.tag ? `${list.file}, tag ${list.tag}` : list.file;
  const prospect = `A critical path of ${counted(critical_path.length, "task")}, and work for up to ${counted(useful_team, "agent")}`;
  return html(
    "li",
    { class: "outlook" },
    html("p", {}, html("b", {}, name), `: ${counts.join(", ") || "no tasks"}`),
    critical_path.length > 0 && html("p", { class: "soft" }, prospect),
  );
}

function entry(app: App, diagnostic: Json.Diagnostic): HTMLElement {
  const { severity, message, help, rule, file, line, combination } = diagnostic;
  // It may be another workflow than the one in the diagram.
  const occasion = combination?.overlays.length
    ? ` · in ${combination.workflow} with ${combination.overlays.join(", ")}`
    : "";
  const click = () => {
    app.reveal(diagnostic);
  };
  const content = html(
    "button",
    { type: "button", class: `finding ${severity}`, click },
    html("span", { class: "message" }, ...prose(shortened(message, 600))),
    help && html("span", { class: "soft" }, ...prose(shortened(help, 600))),
    html("span", { class: "source" }, `${severity} · ${rule} · ${file}:${line}${occasion}`),
  );
  return html("li", {}, content);
}
