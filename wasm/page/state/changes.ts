// What a change to the workspace discards, and how to take back that change alone.

import { SETTINGS, type SourceFile, type Workspace } from "./workspace";

export interface Change {
  before: Workspace;
  after: Workspace;
}

/** The files whose text is no longer there under their name. */
export function lostFiles({ before, after }: Change): SourceFile[] {
  const texts = new Map(after.files.map(({ name, text }) => [name, text]));
  return before.files.filter(({ name, text }) => texts.get(name) !== text);
}

/** How many steps of the race by hand are no longer there. */
export function lostSteps({ before, after }: Change): number {
  const first = before.race.findIndex((step, index) => !isEqual(step, after.race[index]));
  return first < 0 ? 0 : before.race.length - first;
}

/** Takes back one change, and leaves what was done after it wherever the two do not collide. */
export function revert(now: Workspace, change: Change): Workspace {
  const { before, after } = change;
  const reverted = <Value>(read: (workspace: Workspace) => Value) =>
    read(isEqual(read(now), read(after)) ? before : now);
  const settings = SETTINGS.flatMap((name) => {
    const value = reverted((it) => it.settings[name]);
    return value === undefined ? [] : [[name, value] as const];
  });
  return {
    ...now,
    files: revertedFiles(now, change),
    open: lostFiles(change)[0]?.name ?? reverted((it) => it.open),
    view: reverted((it) => it.view),
    settings: Object.fromEntries(settings),
    overlays: reverted((it) => it.overlays),
    compared: reverted((it) => it.compared),
    logs: reverted((it) => it.logs),
    race: lostSteps(change) > 0 ? before.race : now.race,
  };
}

function revertedFiles(now: Workspace, change: Change): readonly SourceFile[] {
  const lost = lostFiles(change);
  const added = lostFiles({ before: change.after, after: change.before });
  if (lost.length + added.length === 0) return now.files;
  // A file that the change added stays if it has been edited since.
  const addedTexts = new Map(added.map(({ name, text }) => [name, text]));
  const kept = now.files.filter(({ name, text }) => addedTexts.get(name) !== text);
  const byName = new Map([...kept, ...lost].map((file) => [file.name, file]));
  // The order decides which of two definitions with one name is taken.
  const order = new Set([...change.before.files, ...kept].map(({ name }) => name));
  return [...order].flatMap((name) => byName.get(name) ?? []);
}

export function isEqual(one: unknown, other: unknown): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}
