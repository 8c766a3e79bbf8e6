// Creates, renames and removes the user's files.

import type { App } from "../app";
import { movedTo, pathOf, pathsOf } from "../state/paths";
import { withPathRenamed, withSetting } from "../state/setup";
import type { SourceFile } from "../state/workspace";

/** A name as it was typed, with the extension of `like` if it has none. */
export function fileName(typed: string, like: string): string {
  const name = typed.replace(/[\\/:]/g, "-").replace(/^\.+$/, "");
  const extension = /(?<=[^/])\.[^./]+$/.exec(like)?.[0] ?? "";
  return name === "" || name.includes(".") ? name : name + extension;
}

export function createFile(app: App, file: SourceFile): void {
  if (!isFree(app, file.name)) return;
  app.edit({ files: [...app.workspace.value.files, file] });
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
  const [now, before] = [app.workspace.value, app.ownDefinitions];
  const files = now.files.filter(({ name }) => pathOf(name) !== path);
  const paths = new Set(pathsOf(files));
  const after = before.filter(({ file }) => paths.has(pathOf(file)));
  const rest = { ...now, files, logs: now.logs.filter((log) => log !== path) };
  const { workspace } = app.follow(rest, { before, after, isTyped: false });
  const isEstimates = workspace.settings.estimates === path;
  app.undo.apply(isEstimates ? withSetting(workspace, "estimates", "") : workspace);
}

function isFree(app: App, path: string): boolean {
  const { files } = app.workspace.value;
  const isTaken = files.some(({ name }) => name === path || name.startsWith(`${path}/`));
  if (isTaken) app.refuse(`There is a file \`${path}\` already.`);
  return !isTaken;
}
