// The row of files above the editor.

import type { App } from "../app";
import { button, classes, download, fill, html } from "../dom";
import { icon } from "../icons";
import { isStandard, pathsOf } from "../state/input";
import type { SourceFile } from "../state/workspace";
import { openFile } from "./editor";

export function fileRow(app: App): HTMLElement {
  const tabs = html("div", { class: "file-tabs" });
  const tools = html("div", { class: "file-tools" });
  const show = () => {
    const open = openFile(app);
    const visitor = open && isStandard(open.name) ? [open] : [];
    fill(
      tabs,
      ...[...app.workspace.value.files, ...visitor].map((file) => tab(app, file, file === open)),
    );
    const ask = () => {
      askForName(app, tabs);
    };
    fill(
      tools,
      ...visitor.map((file) => copyButton(app, file)),
      tool("add", "New file", ask),
      open && saveButton(open),
    );
    tabs.querySelector(".is-open")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };
  app.workspace.watch((now, before) => {
    if (now.files !== before?.files || now.open !== before.open) show();
  });
  app.analysis.watch((_, before) => {
    if (!before) show();
  });
  return html("nav", { class: "files", "aria-label": "Files" }, tabs, tools);
}

function tab(app: App, { name }: SourceFile, isOpen: boolean): HTMLElement {
  const open = () => {
    app.change({ open: name });
  };
  const close = () => {
    remove(app, name);
  };
  return html(
    "div",
    { class: classes("file", { "is-open": isOpen }) },
    button(baseName(name), open, {
      "aria-current": isOpen && "true",
      "data-key": name,
      title: name,
    }),
    isStandard(name) && html("span", { class: "badge" }, "standard"),
    isOpen && tool("bad", `${isStandard(name) ? "Close" : "Remove"} ${baseName(name)}`, close),
  );
}

function remove(app: App, name: string): void {
  const { files, settings, overlays, compared } = app.workspace.value;
  if (isStandard(name)) {
    app.change({ open: "" });
    return;
  }
  // Settings that name the file, or something in it, would be left pointing at nothing.
  const {
    scenarios = [],
    workflows = [],
    overlays: known = [],
    protocols = [],
    task_lists = [],
  } = app.analysis.value?.outline ?? {};
  const own = [scenarios, workflows, known, protocols, task_lists]
    .flat()
    .filter((it) => it.file === name);
  const rest = files.filter((file) => file.name !== name);
  const left = pathsOf(rest);
  const gone = pathsOf(files).filter((path) => !left.includes(path));
  const stays = (argument: string) =>
    !gone.includes(argument) && !own.some((it) => it.name === argument);
  const changes = {
    files: rest,
    settings: Object.fromEntries(Object.entries(settings).filter(([, value]) => stays(value))),
    overlays: overlays.filter(stays),
    compared: compared.filter(stays),
  };
  app.changeUndoably(changes, `Removed \`${name}\`.`);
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
  input.addEventListener("keydown", ({ key }) => {
    const name = input.value.trim().replace(/[\\/:]/g, "-");
    if (key === "Escape") input.blur();
    if (key === "Enter" && name)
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
  return button(icon(drawing), click, { class: "quiet square", "aria-label": label, title: label });
}

function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
