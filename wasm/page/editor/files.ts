// The row of files above the editor.

import type { App } from "../app";
import { button, classes, download, fill, html, inlineInput, isRepeatedClick } from "../dom";
import { createFile, fileName, removePath, renamePath } from "../files/manage";
import { downloadAll } from "../files/zip";
import { iconButton } from "../icons";
import { baseName, filesAt, isStandard, pathOf, pathsOf, taskFolderOf } from "../state/paths";
import type { SourceFile } from "../state/workspace";
import { openFile } from "./editor";

export function fileRow(app: App): HTMLElement {
  const tabs = html("div", { class: "file-tabs" });
  const tools = html("div", { class: "file-tools" });
  const show = () => {
    const open = openFile(app);
    const standard = open && isStandard(open.name) ? [open] : [];
    const files = [...app.workspace.value.files, ...standard];
    const paths = pathsOf(files);
    fill(tabs, ...paths.map((it) => tab(app, it, labelOf(it, paths), filesAt(files, it), open)));
    fill(tools, ...fileTools(app, tabs, open));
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

/** Every feature's plan is called `tasks.md`, so a name that is not unique gets its folder's. */
function labelOf(path: string, paths: string[]): string {
  const isUnique =
    isStandard(path) ||
    !paths.some((it) => it !== path && !isStandard(it) && baseName(it) === baseName(path));
  return isUnique ? baseName(path) : path.split("/").slice(-2).join("/");
}

/** A task folder has one tab, with a menu of its files. */
function tab(app: App, path: string, label: string, members: SourceFile[], open?: SourceFile) {
  const shown = members.find((file) => file === open);
  const choose = () => {
    app.change({ open: (shown ?? members[0])?.name ?? path });
  };
  const close = (event: Event) => {
    if (isRepeatedClick(event)) return;
    if (isStandard(path)) app.change({ open: "" });
    else removePath(app, path);
  };
  return html(
    "div",
    { class: classes("file", { "is-open": Boolean(shown) }) },
    button(label, choose, { "aria-current": shown && "true", "data-key": path, title: path }),
    shown && taskFolderOf(shown.name) && memberMenu(app, members, shown),
    isStandard(path) && html("span", { class: "badge" }, "standard"),
    shown && iconButton("bad", `${isStandard(path) ? "Close" : "Remove"} ${label}`, close),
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

function fileTools(app: App, tabs: HTMLElement, open: SourceFile | undefined): HTMLElement[] {
  const create = iconButton("add", "New file", () => {
    askForName(tabs, create, "", (typed) => {
      const name = fileName(typed, "name.wf");
      if (name) createFile(app, { name, text: "" });
    });
  });
  if (!open) return [create];
  const [name, { files }] = [baseName(open.name), app.workspace.value];
  const copy = () => {
    createFile(app, { name, text: open.text });
  };
  return [
    isStandard(open.name)
      ? button("Edit a copy", copy, { class: "small" })
      : renameButton(app, tabs, pathOf(open.name)),
    create,
    iconButton("download", `Download ${name}`, () => {
      download(name, open.text);
    }),
    ...(files.length > 0 ? [downloadAllButton(files)] : []),
  ];
}

function downloadAllButton(files: readonly SourceFile[]): HTMLElement {
  return iconButton("archive", "Download all files", () => {
    downloadAll(files);
  });
}

function renameButton(app: App, tabs: HTMLElement, path: string): HTMLElement {
  const name = baseName(path);
  const rename = iconButton("rename", `Rename ${name}`, () => {
    askForName(tabs, rename, name, (typed) => {
      const wanted = fileName(typed, name);
      if (wanted && wanted !== name) renamePath(app, path, path.slice(0, -name.length) + wanted);
      else rename.focus();
    });
  });
  return rename;
}

/** With a present name, the field stands in for the open file's tab. */
function askForName(
  tabs: HTMLElement,
  opener: HTMLElement,
  value: string,
  commit: (typed: string) => void,
): void {
  const replaced = value ? tabs.querySelector<HTMLElement>(".is-open") : null;
  const cancel = (hasFocus: boolean) => {
    input.hidden = true;
    if (replaced) replaced.hidden = false;
    if (hasFocus) opener.focus();
  };
  const label = value ? "New name of the file" : "Name of the new file";
  const attributes = { value, "aria-label": label, "data-key": label, placeholder: "name.wf" };
  const input = inlineInput({ ...attributes, size: Math.max(14, value.length) }, commit, cancel);
  tabs.querySelector("input")?.remove();
  tabs.insertBefore(input, replaced);
  if (replaced) replaced.hidden = true;
  input.focus();
  input.setSelectionRange(0, value.includes(".") ? value.lastIndexOf(".") : value.length);
}
