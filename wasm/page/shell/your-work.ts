// The dialog that lists the saved work, and the files that were removed or replaced.

import type { App } from "../app";
import { type Child, button, fill, html, inlineInput } from "../dom";
import { iconButton } from "../icons";
import { type Line, distinctiveLines } from "../state/differences";
import { EXAMPLE } from "../state/example";
import { freePath, movedTo, pathsOf } from "../state/paths";
import { type SavedWork, deleteWork, listWork, readWork } from "../state/storage";
import type { TrashItem } from "../state/trash";
import { counted, shortened } from "../words";
import type { Autosave } from "./autosave";
import { showDialog } from "./dialog";

const EXPLANATION = "Edits are kept in this browser. A link opens beside them, never over them.";

interface Context {
  app: App;
  autosave: Autosave;
  close: () => void;
  refresh: () => void;
}

export function showYourWork(app: App, autosave: Autosave): void {
  const lists = html("div", { tabindex: -1 });
  const close = () => {
    dialog.close();
  };
  const startAfresh = () => {
    close();
    autosave.openCopy(EXAMPLE, false, "This is the example.");
  };
  const refresh = () => {
    const context = { app, autosave, close, refresh };
    const [saved, removed] = [listWork(), app.undo.trash.items];
    const sets = [...saved.map((it) => it.workspace.files), EXAMPLE.files];
    const lines = distinctiveLines(sets);
    const removedLines = distinctiveLines([...removed.map((it) => it.files), ...sets]);
    fill(
      lists,
      list(
        "Saved work",
        saved.map((it, index) => workEntry(context, it, lines[index])),
      ),
      button("Start from the example", startAfresh),
      removed.length > 0 && html("h3", {}, "Removed and replaced files"),
      list(
        "Removed files",
        removed.map((it, at) => trashEntry(context, it, removedLines[at])),
      ),
    );
  };
  refresh();
  const dialog = showDialog("Your work", html("p", { class: "soft" }, EXPLANATION), lists);
}

function list(label: string, entries: HTMLElement[]): Child {
  return entries.length > 0 && html("ul", { class: "saved", "aria-label": label }, ...entries);
}

function workEntry(context: Context, work: SavedWork, line?: Line): HTMLElement {
  const { autosave, close, refresh } = context;
  const { files, settings, race } = work.workspace;
  const paths = shortened(pathsOf(files).join(", "), 80) || "No files";
  const title = html("b", {}, work.name || paths);
  const open = () => {
    close();
    // Another tab may have saved since the list was made.
    autosave.open(readWork(work.key) ?? work, "Opened earlier work.");
  };
  const remove = () => {
    if (!confirm(`Delete “${title.textContent}” for good?`)) return;
    deleteWork(work.key);
    refresh();
  };
  const rename = () => {
    askForName(context, work, title);
  };
  const facts = [
    work.name && paths,
    settings.scenario,
    settings.workflow,
    settings.protocol,
    race.length > 0 && `a race of ${counted(race.length, "step")}`,
    work.isFromLink && "from a link",
    dateOf(work.editedAt),
  ];
  const renameButton = iconButton("rename", "Rename", rename);
  renameButton.dataset.key = work.key;
  const tools =
    work.key === autosave.key
      ? [html("span", { class: "badge" }, "open now")]
      : [
          button("Open", open, { class: "small" }),
          button("Delete", remove, { class: "quiet small", "data-key": `delete ${work.key}` }),
        ];
  return entry(title, facts, line, [renameButton, ...tools]);
}

function askForName({ app, autosave, refresh }: Context, work: SavedWork, title: Element): void {
  const commit = (name: string) => {
    try {
      autosave.rename(work, name);
    } catch {
      app.showError("This browser's storage is full, so the name was not saved.");
    }
    refresh();
  };
  const cancel = (hasFocus: boolean) => {
    if (hasFocus) refresh();
    else input.replaceWith(title);
  };
  const attributes = { value: work.name, "aria-label": "Name of the work", "data-key": work.key };
  const input = inlineInput({ ...attributes, maxlength: 80 }, commit, cancel);
  title.replaceWith(input);
  input.select();
  input.focus();
}

function trashEntry({ app, close, refresh }: Context, item: TrashItem, line?: Line): HTMLElement {
  const [path = ""] = pathsOf(item.files);
  const restore = () => {
    const { files } = app.workspace.value;
    const restored = movedTo(item.files, freePath(files, path));
    // It goes first, where its definitions hide none of those that are in use.
    app.change({ files: [...restored, ...files], open: restored[0]?.name ?? "" });
    app.undo.trash.remove(item.files);
    close();
  };
  const remove = () => {
    if (!confirm(`Delete “${path}” for good?`)) return;
    app.undo.trash.remove(item.files);
    refresh();
  };
  return entry(html("b", {}, path), [dateOf(item.removedAt)], line, [
    button("Restore", restore, { class: "small" }),
    button("Delete", remove, { class: "quiet small", "data-key": `delete ${item.removedAt}` }),
  ]);
}

function entry(
  title: Node,
  facts: (string | false | undefined)[],
  line: Line | undefined,
  tools: Node[],
): HTMLElement {
  const words = html(
    "div",
    {},
    title,
    html("p", { class: "soft" }, facts.filter(Boolean).join(" · ")),
    line && html("code", { title: `${line.file}:${line.number}` }, shortened(line.text, 120)),
  );
  return html("li", {}, words, ...tools);
}

function dateOf(millis: number): string {
  return new Date(millis).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}
