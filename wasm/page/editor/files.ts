// The row of files above the editor.

import type { App } from "../app";
import { button, classes, download, fill, html } from "../dom";
import { icon } from "../icons";
import { missingFrom, ownChoices, withoutChoices } from "../state/choices";
import { baseName, isStandard, pathOf, pathsOf, taskFolderOf } from "../state/input";
import type { SourceFile } from "../state/workspace";
import { openFile } from "./editor";

const NEW_FILE = '[aria-label="New file"]';

export function fileRow(app: App): HTMLElement {
  const tabs = html("div", { class: "file-tabs" });
  const tools = html("div", { class: "file-tools" });
  const show = () => {
    const open = openFile(app);
    const visitor = open && isStandard(open.name) ? [open] : [];
    const files = [...app.workspace.value.files, ...visitor];
    const membersOf = (path: string) => files.filter(({ name }) => pathOf(name) === path);
    fill(tabs, ...pathsOf(files).map((path) => tab(app, path, membersOf(path), open)));
    const ask = () => {
      askForName(app, tabs);
    };
    fill(
      tools,
      ...visitor.map((file) => copyButton(app, file)),
      tool("add", "New file", ask),
      open && saveButton(open),
    );
    // `scrollIntoView` would move the whole page of a phone too.
    const shown = tabs.querySelector<HTMLElement>(".is-open");
    if (shown) tabs.scrollLeft = shown.offsetLeft + shown.offsetWidth - tabs.clientWidth;
  };
  app.workspace.watch((now, before) => {
    if (now.files !== before?.files || now.open !== before.open) show();
  });
  app.analysis.watch((_, before) => {
    if (!before) show();
  });
  return html("nav", { class: "files", "aria-label": "Files", tabindex: -1 }, tabs, tools);
}

/** A task folder has one tab, with a menu of its files. */
function tab(app: App, path: string, members: SourceFile[], open?: SourceFile): HTMLElement {
  const shown = members.find((file) => file === open);
  const choose = () => {
    app.change({ open: (shown ?? members[0])?.name ?? path });
  };
  const close = () => {
    if (isStandard(path)) app.change({ open: "" });
    else remove(app, path);
  };
  return html(
    "div",
    { class: classes("file", { "is-open": Boolean(shown) }) },
    button(baseName(path), choose, {
      "aria-current": shown && "true",
      "data-key": path,
      title: path,
    }),
    shown && taskFolderOf(shown.name) && memberMenu(app, members, shown),
    isStandard(path) && html("span", { class: "badge" }, "standard"),
    shown && tool("bad", `${isStandard(path) ? "Close" : "Remove"} ${baseName(path)}`, close),
  );
}

function memberMenu(app: App, members: SourceFile[], shown: SourceFile): HTMLElement {
  const options = members.map(({ name }) =>
    html("option", { value: name, selected: name === shown.name }, baseName(name)),
  );
  const menu = html("select", { "aria-label": "File of the folder", "data-key": "/" }, ...options);
  menu.addEventListener("change", () => {
    app.change({ open: menu.value });
  });
  return menu;
}

function remove(app: App, path: string): void {
  const [workspace, outline] = [app.workspace.value, app.analysis.value?.outline];
  const all = outline ? ownChoices(outline) : [];
  const gone = missingFrom(
    all.filter(({ file }) => pathOf(file) !== path),
    all,
  );
  const files = workspace.files.filter(({ name }) => pathOf(name) !== path);
  app.changeUndoably({ ...withoutChoices(workspace, gone), files }, `Removed \`${path}\`.`);
}

function askForName(app: App, tabs: HTMLElement): void {
  const input = html("input", {
    "aria-label": "Name of the new file",
    placeholder: "name.wf",
    size: 14,
  });
  input.addEventListener("blur", () => {
    input.hidden = true;
  });
  input.addEventListener("keydown", (event) => {
    const name = input.value.trim().replace(/[\\/:]/g, "-");
    if (event.key === "Escape") tabs.closest("nav")?.querySelector<HTMLElement>(NEW_FILE)?.focus();
    if (event.key !== "Enter" || !name) return;
    // The editor takes the focus, and would take the line break with it.
    event.preventDefault();
    add(app, { name: name.includes(".") ? name : `${name}.wf`, text: "" });
  });
  tabs.append(input);
  input.focus();
}

function add(app: App, file: SourceFile): void {
  const { files } = app.workspace.value;
  if (files.some(({ name }) => name === file.name)) {
    app.complain(`There is a file \`${file.name}\` already.`);
    return;
  }
  app.change({ files: [...files, file] });
  app.reveal({ file: file.name, line: 1, column: 1 });
}

function copyButton(app: App, { name, text }: SourceFile): HTMLElement {
  const copy = () => {
    add(app, { name: baseName(name), text });
  };
  return button("Edit a copy", copy, { class: "small" });
}

function saveButton({ name, text }: SourceFile): HTMLElement {
  return tool("download", `Download ${baseName(name)}`, () => {
    download(baseName(name), text);
  });
}

function tool(drawing: "add" | "bad" | "download", label: string, click: () => void): HTMLElement {
  return button(icon(drawing), click, {
    class: "quiet square",
    "aria-label": label,
    "data-key": label,
    title: label,
  });
}
