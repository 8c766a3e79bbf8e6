// The workspaces in this browser's storage. Each has its own key and each tab remembers its own,
// so a link that is opened here or in another tab never overwrites earlier work.

import exampleText from "../example.wf?raw";
import { type Workspace, readWorkspace } from "./workspace";

const KEY_PREFIX = "flowlock.workspace.";
const TAB_KEY = "flowlock.current";

export const EXAMPLE: Workspace = {
  files: [{ name: "team.wf", text: exampleText }],
  open: "team.wf",
  view: "diagram",
  settings: { scenario: "small-team" },
  options: {},
  overlays: ["parking"],
  compared: [],
  race: [],
};

export interface Shelved {
  key: string;
  savedAt: number;
  workspace: Workspace;
}

export class Shelf {
  /** Where `save` puts a workspace. */
  key = freshKey();
  /** When the entry under that key was saved, as far as this tab knows. */
  private savedAt: number | undefined;

  /** What this tab last had, or else the latest work, or else the example. */
  resume(): Workspace {
    const all = this.all();
    const shelved = all.find(({ key }) => key === sessionStorage.getItem(TAB_KEY)) ?? all[0];
    if (!shelved) return EXAMPLE;
    [this.key, this.savedAt] = [shelved.key, shelved.savedAt];
    return shelved.workspace;
  }

  /** Moves to the entry that holds just this workspace, or else to a new one. */
  turnTo(workspace: Workspace): void {
    const wanted = JSON.stringify(readWorkspace(workspace));
    const same = this.all().find((it) => JSON.stringify(it.workspace) === wanted);
    [this.key, this.savedAt] = [same?.key ?? freshKey(), same?.savedAt];
  }

  /** Throws if the storage is full or switched off. */
  save(workspace: Workspace): void {
    // If another tab has saved here since, each goes on in an entry of its own.
    if (read(this.key).some(({ savedAt }) => savedAt !== this.savedAt)) this.key = freshKey();
    const savedAt = Date.now();
    localStorage.setItem(this.key, JSON.stringify({ ...workspace, savedAt }));
    this.savedAt = savedAt;
    sessionStorage.setItem(TAB_KEY, this.key);
  }

  /** The latest comes first. */
  all(): Shelved[] {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(KEY_PREFIX));
      return keys.flatMap(read).sort((one, other) => other.savedAt - one.savedAt);
    } catch {
      // The storage is switched off, which `save` will tell.
      return [];
    }
  }

  remove(key: string): void {
    localStorage.removeItem(key);
  }
}

function freshKey(): string {
  return KEY_PREFIX + crypto.getRandomValues(new Uint32Array(2)).join("-");
}

/** An entry that cannot be read is passed over, and left where it is. */
function read(key: string): Shelved[] {
  try {
    const stored = JSON.parse(localStorage.getItem(key) ?? "") as { savedAt?: unknown };
    return [{ key, savedAt: Number(stored.savedAt), workspace: readWorkspace(stored) }];
  } catch {
    return [];
  }
}
