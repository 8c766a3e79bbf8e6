// Saves every change, and moves between workspaces without losing one.

import type { App } from "../app";
import { readFragment } from "../state/link";
import { EXAMPLE, type Shelf, freshKey } from "../state/shelf";
import type { Workspace } from "../state/workspace";
import { messageOf } from "../words";

const UNSAVED =
  "This browser's storage is full or switched off, so these edits will not survive a reload. " +
  "Download your files, or delete some earlier work.";

export class Keeper {
  private isSaved = true;

  constructor(
    private readonly app: App,
    readonly shelf: Shelf,
  ) {
    app.workspace.watch((workspace, before) => {
      if (before) this.save(workspace);
    });
    addEventListener("beforeunload", (event) => {
      if (!this.isSaved) event.preventDefault();
    });
  }

  /** Puts the present workspace aside, and offers the way back to it. */
  open(workspace: Workspace, text: string, key = freshKey()): void {
    const [earlier, earlierKey] = [this.app.workspace.value, this.shelf.key];
    const run = () => {
      this.open(earlier, "This is your earlier work.", earlierKey);
    };
    this.shelf.key = key;
    this.app.workspace.set(workspace);
    if (earlier !== EXAMPLE) {
      const fate = this.isSaved ? "What you had is kept under Your work." : UNSAVED;
      this.app.notice.set({ text: `${text} ${fate}`, action: { label: "Go back", run } });
    }
  }

  /** Opens the link in the address, and takes it out so that a reload keeps later edits. */
  async followLink(): Promise<void> {
    const fragment = location.hash;
    if (fragment === "") return;
    history.replaceState(null, "", location.pathname + location.search);
    try {
      this.open(await readFragment(fragment), "Opened a shared link.");
    } catch (error) {
      this.app.complain(`${messageOf(error)} Your own work is as you left it.`);
    }
  }

  private save(workspace: Workspace): void {
    try {
      this.shelf.save(workspace);
      this.isSaved = true;
    } catch {
      if (this.isSaved) this.app.complain(UNSAVED);
      this.isSaved = false;
    }
  }
}
