// The pieces of work in this browser's local storage, each under a key of its own.

import { type Workspace, readWorkspace } from "./workspace";

const KEY_PREFIX = "flowlock.workspace.";

export interface SavedWork {
  key: string;
  workspace: Workspace;
  /** The name that the user gave it, or empty. */
  name: string;
  /** Every save changes it, so a tab can tell that another tab has saved. */
  savedAt: number;
  /** When its files last changed, or it was last opened on purpose. A mere click does not count. */
  editedAt: number;
  isFromLink: boolean;
  /** It is still as the link or the example gave it, so opening that again needs no second copy. */
  isPristine: boolean;
}

export function newWork(workspace: Workspace, isFromLink: boolean): SavedWork {
  const times = { savedAt: 0, editedAt: Date.now() };
  return { key: newKey(), workspace, name: "", ...times, isFromLink, isPristine: true };
}

export function newKey(): string {
  return KEY_PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** The one that was edited last comes first. */
export function listWork(): SavedWork[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX));
    const all = keys.flatMap((key) => readWork(key) ?? []);
    return all.sort((one, other) => other.editedAt - one.editedAt);
  } catch {
    // The storage is switched off, which the first save reports.
    return [];
  }
}

/** An entry that cannot be read is skipped, and left where it is. */
export function readWork(key: string): SavedWork | undefined {
  try {
    const stored = JSON.parse(localStorage.getItem(key) ?? "") as Record<string, unknown>;
    return {
      key,
      workspace: readWorkspace(stored),
      name: typeof stored.name === "string" ? stored.name : "",
      savedAt: Number(stored.savedAt) || 0,
      // Earlier releases stored only `savedAt`.
      editedAt: Number(stored.editedAt ?? stored.savedAt) || 0,
      isFromLink: stored.isFromLink === true,
      isPristine: stored.isPristine === true,
    };
  } catch {
    return undefined;
  }
}

/** Returns the work as it was stored. Throws if the storage is full or switched off. */
export function writeWork(work: SavedWork): SavedWork {
  const saved = { ...work, savedAt: Math.max(Date.now(), work.savedAt + 1) };
  const { key, workspace, ...details } = saved;
  localStorage.setItem(key, JSON.stringify({ ...workspace, ...details }));
  return saved;
}

export function isStored(key: string): boolean {
  return localStorage.getItem(key) !== null;
}

export function deleteWork(key: string): void {
  localStorage.removeItem(key);
}
