// Makes the changes that discard files, settings or steps, and offers to take them back.

import type { Notice } from "./app";
import { SETTING_LABELS } from "./labels";
import type { Cell } from "./state/cell";
import {
  type Change,
  losesOverlays,
  lostFiles,
  lostSettings,
  lostSteps,
  revert,
} from "./state/changes";
import { isUneditedExample } from "./state/example";
import { filesAt, pathsOf } from "./state/paths";
import { Trash } from "./state/trash";
import type { SourceFile, Workspace } from "./state/workspace";
import { counted, listed, named } from "./words";

export class Undo {
  readonly trash = new Trash();
  /** The notice that offers to take back these changes to the files, of which the last is first. */
  private offered: { notice: Notice; changes: Change[] } | undefined;
  /** The last notice that offered to restore settings or steps, with no file involved. */
  private restoration: Notice | undefined;

  constructor(
    private readonly workspace: Cell<Workspace>,
    private readonly notice: Cell<Notice | undefined>,
  ) {}

  /** `remark` tells of anything else about the change that the user would not expect. */
  apply(changes: Partial<Workspace>, remark?: string): void {
    const before = this.workspace.value;
    const change = { before, after: { ...before, ...changes } };
    const lost = this.moveToTrash(change);
    this.workspace.set(change.after);
    if (lost.length > 0) {
      // One Undo covers all that the notice has gathered, so a second removal hides no first one.
      const earlier = this.offered?.notice === this.notice.value ? this.offered?.changes : [];
      const all = [change, ...(earlier ?? [])];
      this.offered = { notice: this.offer(all, "Undo", remark), changes: all };
    } else if (describe([change]).length > 0 || remark) {
      // The race has a button Undo of its own, so that word is kept for changes to the files.
      if (change.after.files !== before.files) this.offer([change], "Undo", remark);
      else this.restoration = this.offer([change], "Restore", remark);
    }
  }

  /** For when the definitions have changed, so that the setup on offer may no longer fit them. */
  withdrawRestoration(): void {
    if (this.notice.value && this.notice.value === this.restoration) this.notice.set(undefined);
  }

  private offer(changes: Change[], label: string, remark?: string): Notice {
    const run = () => {
      this.takeBack(changes);
    };
    const text = [...describe(changes), remark].filter(Boolean).join(" ");
    const notice = { text, action: { label, run } };
    this.notice.set(notice);
    return notice;
  }

  private takeBack(changes: Change[]): void {
    const before = this.workspace.value;
    const change = { before, after: changes.reduce(revert, before) };
    const lost = this.moveToTrash(change);
    for (const path of pathsOf(change.after.files))
      this.trash.remove(filesAt(change.after.files, path));
    this.workspace.set(change.after);
    const isTyped = (file: SourceFile) => !changes.some(({ after }) => after.files.includes(file));
    const typed = pathsOf(lost.filter(isTyped));
    if (typed.length === 0) return;
    const run = () => {
      this.takeBack([change]);
    };
    const text = `Undone. What you had typed in ${named(typed)} since is kept under Your work.`;
    this.notice.set({ text, action: { label: "Redo", run } });
  }

  private moveToTrash(change: Change): SourceFile[] {
    const lost = lostText(change);
    for (const path of pathsOf(lost)) this.trash.add(filesAt(change.before.files, path));
    return lost;
  }
}

/** When added files take the place of the example, nothing is lost that the user wrote or removed. */
function lostText(change: Change): SourceFile[] {
  const added = lostFiles({ before: change.after, after: change.before });
  const isDisplaced = (file: SourceFile) => added.length > 0 && isUneditedExample(file);
  return lostFiles(change).filter((file) => !isDisplaced(file));
}

function describe(changes: Change[]): string[] {
  const [removed, replaced] = [new Set<string>(), new Set<string>()];
  for (const change of changes.toReversed()) {
    const present = new Set(pathsOf(change.after.files));
    for (const path of pathsOf(lostText(change)))
      (present.has(path) ? replaced : removed).add(path);
  }
  const steps = Math.max(...changes.map(lostSteps));
  const settings = new Set(changes.flatMap(lostSettings).map((it) => SETTING_LABELS[it]));
  if (changes.some(losesOverlays)) settings.add("Overlays");
  return [
    removed.size > 0 ? `Removed ${named([...removed])}.` : "",
    replaced.size > 0 ? `Replaced ${named([...replaced])}.` : "",
    settings.size > 0 ? `Dropped what was set for ${listed([...settings])}.` : "",
    steps > 0 ? `Dropped ${counted(steps, "step")} of your race.` : "",
  ].filter(Boolean);
}
