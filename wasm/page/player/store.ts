// What the store says at one moment.

import type * as Json from "../../pkg/json";
import { classes, html, prose } from "../dom";
import { type Moment, type TaskRecord, isFinished } from "../engine/moment";
import { counted, grouped, named } from "../words";
import { variableList } from "./variables";

const ROWS_MAX = 60;

export function storeCard(moment: Moment, last: Json.Step | undefined): HTMLElement {
  const { store, store_lock, variables } = moment;
  const written = new Set(last?.writes?.map(({ task }) => task));
  const ordered = store.length > ROWS_MAX ? mostTellingFirst(moment, written) : store;
  const headings = ["Task", "State", "Owner"].map((heading) =>
    html("th", { scope: "col" }, heading),
  );
  const rows = ordered.slice(0, ROWS_MAX).map((it) => row(it, written.has(it.task), last));
  const shared = variableList(variables, null, last);
  return html(
    "section",
    { class: "store" },
    html("h3", {}, "The store says"),
    html(
      "div",
      { class: "card" },
      store_lock && html("p", { class: "badge warn" }, `all locked by ${store_lock}`),
      shared.length > 0 && html("p", { class: "shared" }, "Shared: ", ...shared),
      html("table", {}, html("thead", {}, html("tr", {}, ...headings)), html("tbody", {}, ...rows)),
      store.length > ROWS_MAX && html("p", { class: "soft" }, restOf(ordered.slice(ROWS_MAX))),
    ),
  );
}

/** The tasks in play, then the stuck ones, then the others that are open, and the finished last. */
function mostTellingFirst({ store, agents }: Moment, written: Set<string>): TaskRecord[] {
  const inHand = new Set(agents.flatMap(({ beliefs }) => beliefs.map(({ task }) => task)));
  const rank = (record: TaskRecord) => {
    if (inHand.has(record.task) || written.has(record.task)) return 0;
    // A tracker's finished task may still name its owner.
    if (isFinished(record)) return 4;
    return record.owner !== null ? 1 : record.isStuck ? 2 : 3;
  };
  return store.toSorted((one, other) => rank(one) - rank(other));
}

function restOf(records: TaskRecord[]): string {
  const finished = records.filter(isFinished).length;
  const share = finished === records.length ? "all" : grouped(finished);
  return `and ${counted(records.length, "more task")}, ${share} of them finished`;
}

function row(record: TaskRecord, isWritten: boolean, last: Json.Step | undefined): HTMLElement {
  return html(
    "tr",
    { class: classes("record", { "is-written": isWritten }) },
    html("th", { scope: "row" }, record.task),
    html(
      "td",
      {},
      record.absent
        ? html("span", { class: "soft" }, "not in the store")
        : html("span", { class: `badge ${record.kind}` }, record.state),
      record.isStuck && html("span", { class: "badge bad", title: "A finding says why." }, "stuck"),
      ...record.evidence.map((name) => html("span", { class: "evidence" }, `+${name}`)),
      ...variableList(record.variables, record.task, last),
      record.half_written && html("span", { class: "badge bad" }, "half written"),
      record.waitsFor.length > 0 &&
        html("span", { class: "evidence" }, ...prose(`waits for ${named(record.waitsFor, 2)}`)),
    ),
    html(
      "td",
      {},
      record.owner,
      record.lock && html("span", { class: "badge warn" }, `locked by ${record.lock}`),
    ),
  );
}
