// The half of the page that holds the files.

import type { App } from "../app";
import { html } from "../dom";
import { Editor } from "./editor";
import { fileRow } from "./files";
import { findingList } from "./findings";

export function editorPane(app: App): HTMLElement {
  const hint = html(
    "p",
    { class: "empty" },
    "Drop a workflow, a task list, a plan or a log here, or make a new file.",
  );
  return html(
    "div",
    { class: "pane sources" },
    fileRow(app),
    new Editor(app).element,
    hint,
    findingList(app),
  );
}
