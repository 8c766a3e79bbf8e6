// `flowlock audit`.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { type Child, button, fill, html } from "../dom";
import { findingEntry, severityCounts, worstFirst } from "../editor/finding";
import { addFiles } from "../files/add";
import { chip, toggled } from "../shell/chips";
import type { Input } from "../state/input";
import { freePath, mayBeLog, pathsOf } from "../state/paths";
import type { Workspace } from "../state/workspace";
import { counted, duration, grouped, percent, timeSpan } from "../words";
import { headline } from "./headline";
import { JobView } from "./job";
import { optionField, optionMenu } from "./options";
import * as parts from "./report";

const ROWS_MAX = 100;
const NO_LOG = "There is no log to audit. Add a file of JSON lines or CSV, and switch it on above.";
const DATES = ["day-first", "month-first", "year-first", "serial", "seconds"];

export function auditView(app: App): HTMLElement {
  const { element } = new JobView(app, {
    view: "audit",
    introduction:
      "Describes a log of real work, holds it against the setup's workflow, or learns a workflow from it. Add a file of JSON lines or CSV.",
    unit: "event",
    fields: [
      optionMenu(app, "against", { "": "no workflow", workflow: "the setup's workflow" }),
      optionField(app, "map", "as in task=id,time=at,state=to"),
      optionField(app, "where", "as in kind=move"),
      optionMenu(app, "dates", {
        "": "as they seem",
        ...Object.fromEntries(DATES.map((it) => [it, it])),
      }),
    ],
    options: ["against", "map", "where", "dates"],
    selection: () => app.workspace.value.logs,
    async run(engine, input) {
      const workspace = app.workspace.value;
      const [logs, options] = [[...workspace.logs], logOptions(workspace)];
      if (logs.length === 0) throw new Error(NO_LOG);
      const isAgainst = workspace.options.against === "workflow";
      const report = await engine.call("audit", input, logs, options, isAgainst);
      const learn = () => void learnWorkflow(app, input, logs, options);
      return [
        auditHeadline(logs, report),
        findings(app, report.diagnostics),
        ...tables(app, report),
        parts.sentences(app, "How the log was read", report.remarks),
        html(
          "div",
          { class: "toolbar" },
          button("Learn a workflow from it", learn, { class: "small" }),
          parts.jsonButton("audit.json", report),
        ),
      ];
    },
  });
  element.prepend(logChips(app));
  return element;
}

function logChips(app: App): HTMLElement {
  const chips = html("div", { class: "chips", role: "group", "aria-label": "Files of the log" });
  app.workspace.watch(({ files, logs }, before) => {
    if (files === before?.files && logs === before.logs) return;
    const paths = [...new Set([...pathsOf(files).filter(mayBeLog), ...logs])];
    const all = paths.map((path) =>
      chip(path, null, logs.includes(path), () => {
        app.change({ logs: toggled(logs, path) });
      }),
    );
    fill(chips, ...all);
    chips.hidden = all.length === 0;
  });
  return chips;
}

function logOptions({ options: { map, where = "", dates } }: Workspace): Json.LogOptions {
  // A value may hold a comma, so only one that the next `field=` follows ends a filter.
  const filters = where.split(/,(?=[^,=]+=)/).filter((it) => it.trim() !== "");
  return { ...(map?.trim() && { map }), where: filters, ...(dates && { dates }) };
}

async function learnWorkflow(app: App, input: Input, logs: string[], options: Json.LogOptions) {
  try {
    const text = await app.engine.call("learn", input, logs, options);
    await addFiles(app, [new File([text], freePath(app.workspace.value.files, "observed.wf"))]);
  } catch (error) {
    app.showError(error);
  }
}

/** Only a log whose moves were judged by a workflow can get a green headline. */
function auditHeadline(logs: string[], report: Json.Audit): HTMLElement {
  const { diagnostics, workflow, events, tasks, rework, moves } = report;
  const has = (severity: string) => diagnostics.some((it) => it.severity === severity);
  const isJudged = workflow !== null && moves.length > 0;
  const tone = has("error") ? "bad" : has("warning") || !isJudged ? "unsure" : "good";
  const subject = logs.length === 1 ? logs.join() : counted(logs.length, "file");
  const found = severityCounts(diagnostics).join(", ") || "No findings";
  const basis = workflow ? ` against ${workflow.name}` : ", with no workflow to judge its moves by";
  const doubt = workflow && !isJudged ? ", but the log has no move to judge" : "";
  const scope = `${counted(events, "event")} of ${counted(tasks, "task")}. ${counted(rework.tasks, "task")} came back to a state.`;
  return headline(tone, [`${subject}: `, html("span", {}, found + basis + doubt)], scope);
}

function findings(app: App, diagnostics: Json.Diagnostic[]): Child {
  const entries = worstFirst(diagnostics)
    .slice(0, ROWS_MAX)
    .map((it) => findingEntry(app, it));
  const list = html("ul", { class: "card finding-list" }, ...entries);
  return entries.length > 0 && parts.section("Findings in the log", list, rest(diagnostics));
}

function tables(app: App, { moves, states, workflow }: Json.Audit): Child[] {
  const exit = ({ from, to }: Json.Exit) => `${from} -> ${to}`;
  const time = (seconds: number | null) => (seconds === null ? "–" : timeSpan(seconds));
  const range = (takes: Json.State["takes"]) =>
    takes ? [...new Set([takes.shortest_ms, takes.longest_ms])].map(duration).join("..") : "–";
  const table = (title: string, headings: string[], rows: string[][]) =>
    rows.length > 0 &&
    parts.section(title, parts.figures(headings, rows.slice(0, ROWS_MAX), rest(rows)));
  const { odds = [], takes = [], untaken_exits = [] } = workflow ?? {};
  return [
    table(
      "Moves",
      ["Move", "Count", "Share", "Rework"],
      moves.map((it) => [exit(it), grouped(it.count), percent(it.share), grouped(it.returns)]),
    ),
    table(
      "Time in each state",
      ["State", "Stays", "Median", "Mean", "Longest", "At the end"],
      states.map((it) => [
        it.name,
        grouped(it.stays),
        ...[it.median_s, it.mean_s, it.longest_s].map(time),
        grouped(it.remaining),
      ]),
    ),
    table(
      "Odds",
      ["Outcome", "Count", "In the log", "In the workflow"],
      odds.map((it) => [
        exit(it),
        grouped(it.count),
        it.measured === null ? "–" : percent(it.measured),
        percent(it.model),
      ]),
    ),
    table(
      "Durations",
      ["State", "Fitted to the log", "In the workflow"],
      takes.map((it) => [it.state, range(it.measured), range(it.model)]),
    ),
    parts.sentences(
      app,
      "Exits never taken",
      untaken_exits.map((it) => `\`${exit(it)}\``),
    ),
  ];
}

function rest({ length }: unknown[]): Child {
  const words = `and ${grouped(length - ROWS_MAX)} more, which the JSON has`;
  return length > ROWS_MAX && html("p", { class: "soft" }, words);
}
