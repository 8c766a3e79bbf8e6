// What a change to the workspace discards, and how to take back that change alone.

import { NO_OVERLAY } from "./input";
import { SETTINGS, type Setting, type SourceFile, type Workspace } from "./workspace";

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

/**
 * The settings whose value is no longer there. The scenario does not count, since it is one pick
 * from a menu.
 */
export function lostSettings({ before, after }: Change): Setting[] {
  const isLost = (name: Setting) =>
    Boolean(before.settings[name]) && before.settings[name] !== after.settings[name];
  return SETTINGS.filter((name) => name !== "scenario" && isLost(name));
}

/** Whether overlays that the user had switched on or off were switched back. */
export function losesOverlays({ before, after }: Change): boolean {
  const isKept = (it: string) =>
    it === NO_OVERLAY ? after.overlays.length > 0 : after.overlays.includes(it);
  return !before.overlays.every(isKept);
}

/** Takes back one change, and leaves what was done after it wherever the two do not collide. */
export function revert(now: Workspace, change: Change): Workspace {
  return {
    ...revertSetup(now, change),
    files: revertedFiles(now, change),
    open: lostFiles(change)[0]?.name ?? reverted(now, change, (it) => it.open),
    view: reverted(now, change, (it) => it.view),
    logs: reverted(now, change, (it) => it.logs),
    race: lostSteps(change) > 0 ? change.before.race : now.race,
  };
}

/** As `revert`, for the setup alone. A race that was begun since is kept. */
export function revertSetup(now: Workspace, change: Change): Workspace {
  const settings = SETTINGS.flatMap((name) => {
    const value = reverted(now, change, (it) => it.settings[name] ?? "");
    return value === "" ? [] : [[name, value] as const];
  });
  return {
    ...now,
    settings: Object.fromEntries(settings),
    overlays: reverted(now, change, (it) => it.overlays),
    compared: reverted(now, change, (it) => it.compared),
    race: reverted(now, change, (it) => it.race),
  };
}

function reverted<Value>(now: Workspace, change: Change, read: (it: Workspace) => Value): Value {
  return read(isEqual(read(now), read(change.after)) ? change.before : now);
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
