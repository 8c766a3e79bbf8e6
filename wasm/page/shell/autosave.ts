// Saves every change, keeps the tabs that show one piece of work in step, and opens other work.

import type { App } from "../app";
import { Cell } from "../state/cell";
import { isEqual } from "../state/changes";
import { EXAMPLE } from "../state/example";
import { readFragment } from "../state/link";
import {
  type SavedWork,
  isStored,
  listWork,
  newKey,
  newWork,
  readWork,
  writeWork,
} from "../state/storage";
import type { Workspace } from "../state/workspace";
import { messageOf } from "../words";

/** In the session's storage, which each tab has to itself, it holds the key of the tab's work. */
const TAB_KEY = "flowlock.current";
/** What the tabs that show one piece of work share. Each has its own view and open file. */
const SHARED = ["files", "settings", "options", "overlays", "compared", "logs", "race"] as const;

const UNSAVED =
  "This browser's storage is full or switched off, so these edits will not survive a reload. " +
  "Download your files, or delete some earlier work.";
const DELETED = "This work was deleted in another tab, and will not survive a reload.";
const NOT_KEPT = "What you had could not be saved: go back now to keep it.";

/** What this tab last had, or else the work that was last edited, or else the example. */
export function workToResume(): SavedWork {
  const all = listWork();
  const own = all.find(({ key }) => key === sessionStorage.getItem(TAB_KEY));
  return own ?? all[0] ?? newWork(EXAMPLE, false);
}

export class Autosave {
  /** Whether the storage has the work as it is now. */
  readonly isSaved = new Cell(true);

  constructor(
    private readonly app: App,
    /** What this tab last saved or read. If the stored copy differs, another tab has saved. */
    private work: SavedWork,
  ) {
    app.workspace.watch((workspace) => {
      if (workspace !== this.work.workspace) this.saveChange(workspace);
    });
    addEventListener("storage", ({ key }) => {
      this.checkForDeletion();
      const newer = key === this.work.key && this.isSaved.value && this.newerVersion();
      if (newer) this.adopt(newer, app.workspace.value);
    });
    addEventListener("beforeunload", (event) => {
      // A tab that was asleep has missed the event.
      this.checkForDeletion();
      if (!this.isSaved.value) event.preventDefault();
    });
  }

  get key(): string {
    return this.work.key;
  }

  /** Puts the present work aside, and offers the way back to it. */
  open(work: SavedWork, text: string): void {
    this.checkForDeletion();
    const [earlier, wasSaved] = [this.work, this.isSaved.value];
    this.save({ ...work, editedAt: Date.now() });
    this.app.open(work.workspace);
    const parts = [text, wasSaved ? "What you had is kept under Your work." : NOT_KEPT];
    const run = () => {
      this.open((wasSaved && readWork(earlier.key)) || earlier, "This is your earlier work.");
    };
    if (earlier.workspace !== EXAMPLE) {
      if (!this.isSaved.value) parts.push(UNSAVED);
      this.app.notice.set({ text: parts.join(" "), action: { label: "Go back", run } });
    } else if (!this.isSaved.value) this.app.showError(UNSAVED);
  }

  /** Opens it as a piece of work of its own, even if some other piece is the same for now. */
  openCopy(workspace: Workspace, isFromLink: boolean, text: string): void {
    const isSame = (it: SavedWork) =>
      it.isPristine && it.isFromLink === isFromLink && isSameWork(it.workspace, workspace);
    this.open({ ...(listWork().find(isSame) ?? newWork(workspace, isFromLink)), workspace }, text);
  }

  /** Opens the link in the address, and takes it out so that a reload keeps later edits. */
  async followLink(): Promise<void> {
    const fragment = location.hash;
    if (fragment === "") return;
    history.replaceState(null, "", location.pathname + location.search);
    try {
      this.openCopy(await readFragment(fragment), true, "Opened a shared link.");
    } catch (error) {
      this.app.showError(`${messageOf(error)} Your own work is as you left it.`);
    }
  }

  /** Once it has been shared, a later opening of that link must not be taken for this work. */
  markAsShared(): void {
    if (this.work.isPristine && this.work.savedAt > 0) this.update({ isPristine: false });
  }

  rename(work: SavedWork, name: string): void {
    if (work.key === this.key) this.update({ name, isPristine: false });
    else writeWork({ ...(readWork(work.key) ?? work), name, isPristine: false });
  }

  /** The work is not saved again at once, or it could never be deleted while a tab shows it. */
  private checkForDeletion(): void {
    if (!this.isSaved.value || this.work.savedAt === 0 || isStored(this.work.key)) return;
    this.isSaved.set(false);
    const run = () => {
      this.save(this.work);
    };
    this.app.notice.set({ text: DELETED, isError: true, action: { label: "Save it again", run } });
  }

  private update(details: Partial<SavedWork>): void {
    const newer = this.isSaved.value && this.newerVersion();
    if (newer) this.adopt(newer, this.work.workspace);
    this.save({ ...this.work, ...details });
  }

  private saveChange(workspace: Workspace): void {
    const before = this.work;
    const isEdit = SHARED.some((part) => workspace[part] !== before.workspace[part]);
    const newer = this.newerVersion();
    // A tab that was asleep has missed the other tab's event.
    if (newer && !isEdit && this.isSaved.value) {
      this.adopt(newer, workspace);
      return;
    }
    this.save({
      ...before,
      workspace,
      // If both tabs have changes that the other lacks, each goes on in an entry of its own.
      key: newer ? newKey() : before.key,
      editedAt: workspace.files === before.workspace.files ? before.editedAt : Date.now(),
      isPristine: before.isPristine && !isEdit,
    });
  }

  private newerVersion(): SavedWork | undefined {
    const stored = readWork(this.work.key);
    return stored && stored.savedAt !== this.work.savedAt ? stored : undefined;
  }

  /** A part that is the same keeps its identity, by which the views tell that nothing changed. */
  private adopt(newer: SavedWork, own: Workspace): void {
    const changed = SHARED.filter((part) => !isEqual(newer.workspace[part], own[part]));
    const parts = Object.fromEntries(changed.map((part) => [part, newer.workspace[part]]));
    this.work = { ...newer, workspace: { ...own, ...parts } };
    this.app.workspace.set(this.work.workspace);
  }

  private save(work: SavedWork): void {
    this.work = work;
    try {
      this.work = this.write(work);
      sessionStorage.setItem(TAB_KEY, work.key);
      this.isSaved.set(true);
      if (this.app.notice.value?.text === DELETED) this.app.notice.set(undefined);
    } catch {
      if (this.isSaved.value) this.app.showError(UNSAVED);
      this.isSaved.set(false);
    }
  }

  private write(work: SavedWork): SavedWork {
    try {
      return writeWork(work);
    } catch {
      this.app.undo.trash.freeStorage();
      return writeWork(work);
    }
  }
}

function isSameWork(one: Workspace, other: Workspace): boolean {
  return SHARED.every((part) => isEqual(one[part], other[part]));
}
