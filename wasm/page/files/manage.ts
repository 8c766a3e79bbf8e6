// Creates, renames and removes the user's files.

import type { App } from "../app";
import { missingFrom, ownChoices, withPathRenamed, withoutChoices } from "../state/choices";
import { movedTo, pathOf, pathsOf } from "../state/paths";
import type { SourceFile } from "../state/workspace";

/** A name as it was typed, with the extension of `like` if it has none. */
export function fileName(typed: string, like: string): string {
  const name = typed.replace(/[\\/:]/g, "-").replace(/^\.+$/, "");
  const extension = /(?<=[^/])\.[^./]+$/.exec(like)?.[0] ?? "";
  return name === "" || name.includes(".") ? name : name + extension;
}

export function createFile(app: App, file: SourceFile): void {
  if (!isFree(app, file.name)) return;
  app.change({ files: [...app.workspace.value.files, file] });
  app.reveal({ file: file.name, line: 1, column: 1 });
}

/** `from` is a file or a task folder. */
export function renamePath(app: App, from: string, to: string): void {
  if (!isFree(app, to)) return;
  const workspace = app.workspace.value;
  const files = workspace.files.flatMap((it) =>
    pathOf(it.name) === from ? movedTo([it], to) : it,
  );
  const isOpen = pathOf(workspace.open) === from;
  const open = isOpen ? to + workspace.open.slice(from.length) : workspace.open;
  app.edit({ ...withPathRenamed(workspace, from, to), files, open });
}

export function removePath(app: App, path: string): void {
  const [before, outline] = [app.workspace.value, app.analysis.value?.outline];
  const files = before.files.filter(({ name }) => pathOf(name) !== path);
  const [all, paths] = [outline ? ownChoices(outline) : [], pathsOf(files)];
  const own = all.filter(({ file }) => paths.includes(pathOf(file)));
  const gone = missingFrom(own, all);
  let workspace = withoutChoices(before, gone);
  if (gone.length > 0) workspace = app.withOwnWorkflow(workspace, own);
  const { settings, logs } = workspace;
  app.undo.apply({
    ...workspace,
    files,
    logs: logs.filter((log) => log !== path),
    settings: settings.estimates === path ? { ...settings, estimates: "" } : settings,
  });
}

function isFree(app: App, path: string): boolean {
  const { files } = app.workspace.value;
  const isTaken = files.some(({ name }) => name === path || name.startsWith(`${path}/`));
  if (isTaken) app.showError(`There is a file \`${path}\` already.`);
  return !isTaken;
}
