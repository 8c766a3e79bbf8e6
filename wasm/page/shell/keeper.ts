// Saves every change, and moves between workspaces without losing one.

import type { App } from "../app";
import { readFragment } from "../state/link";
import { EXAMPLE, type Shelf } from "../state/shelf";
import type { Workspace } from "../state/workspace";
import { messageOf } from "../words";

const UNSAVED =
  "This browser's storage is full or switched off, so these edits will not survive a reload. " +
  "Download your files, or delete some earlier work.";
const NOT_KEPT = "What you had could not be saved: go back now to keep it.";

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
  open(workspace: Workspace, text: string): void {
    const earlier = this.app.workspace.value;
    const fate = this.isSaved ? "What you had is kept under Your work." : NOT_KEPT;
    const run = () => {
      this.open(earlier, "This is your earlier work.");
    };
    this.shelf.turnTo(workspace);
    this.app.workspace.set(workspace);
    if (earlier !== EXAMPLE) {
      const parts = [text, fate, !this.isSaved && UNSAVED].filter(Boolean);
      this.app.notice.set({ text: parts.join(" "), action: { label: "Go back", run } });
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
