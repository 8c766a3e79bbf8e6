// What the store says at one moment.

import type * as Json from "../../pkg/json";
import { classes, html } from "../dom";
import { counted } from "../words";

const ROWS_MAX = 60;

export function storeCard(
  { store, store_lock, agents }: Json.Moment,
  last: Json.Step | undefined,
): HTMLElement {
  const written = new Set(last?.writes?.map(({ task }) => task));
  const inHand = new Set(agents.flatMap(({ beliefs }) => beliefs.map(({ task }) => task)));
  const isInPlay = ({ task, owner }: Json.Stored) =>
    owner !== null || inHand.has(task) || written.has(task);
  const ordered =
    store.length > ROWS_MAX
      ? [...store.filter(isInPlay), ...store.filter((it) => !isInPlay(it))]
      : store;
  const headings = ["Task", "State", "Owner"].map((heading) =>
    html("th", { scope: "col" }, heading),
  );
  const rows = ordered.slice(0, ROWS_MAX).map((record) => row(record, written.has(record.task)));
  return html(
    "section",
    { class: "store" },
    html("h3", {}, "The store says"),
    html(
      "div",
      { class: "card" },
      store_lock && html("p", { class: "badge warn" }, `all locked by ${store_lock}`),
      html("table", {}, html("thead", {}, html("tr", {}, ...headings)), html("tbody", {}, ...rows)),
      store.length > ROWS_MAX &&
        html("p", { class: "soft" }, `and ${counted(store.length - ROWS_MAX, "more task")}`),
    ),
  );
}

function row(record: Json.Stored, isWritten: boolean): HTMLElement {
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
      ...record.evidence.map((name) => html("span", { class: "evidence" }, `+${name}`)),
      record.half_written && html("span", { class: "badge bad" }, "half written"),
    ),
    html(
      "td",
      {},
      record.owner,
      record.lock && html("span", { class: "badge warn" }, `locked by ${record.lock}`),
    ),
  );
}
