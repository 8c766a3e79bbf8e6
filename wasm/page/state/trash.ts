// The files that were last removed or replaced. They outlast the notice that offers to undo that.

import { type SourceFile, readFiles } from "./workspace";

const KEY = "flowlock.trash";
const ITEMS_MAX = 20;

export interface TrashItem {
  /** One file, or those of one task folder. */
  files: readonly SourceFile[];
  removedAt: number;
}

export class Trash {
  /** The items for which the storage had no room. They last until the page is closed. */
  private unsaved: TrashItem[] = [];

  /** The latest comes first. */
  get items(): TrashItem[] {
    const all = [...this.unsaved, ...readItems()];
    return all.sort((one, other) => other.removedAt - one.removedAt).slice(0, ITEMS_MAX);
  }

  add(files: readonly SourceFile[]): void {
    this.write([{ files, removedAt: Date.now() }, ...this.without(files)].slice(0, ITEMS_MAX));
  }

  remove(files: readonly SourceFile[]): void {
    this.write(this.without(files));
  }

  /** Gives its room in the storage to the work itself. Throws if the storage is switched off. */
  freeStorage(): void {
    this.unsaved = this.items;
    localStorage.removeItem(KEY);
  }

  private without(files: readonly SourceFile[]): TrashItem[] {
    const unwanted = JSON.stringify(files);
    return this.items.filter((item) => JSON.stringify(item.files) !== unwanted);
  }

  /** The largest items stay in memory, until the others fit into the storage. */
  private write(items: TrashItem[]): void {
    const size = ({ files }: TrashItem) => files.reduce((sum, { text }) => sum + text.length, 0);
    const bySize = items.toSorted((one, other) => size(one) - size(other));
    for (let count = items.length; count >= 0; count--) {
      this.unsaved = bySize.slice(count);
      try {
        localStorage.setItem(KEY, JSON.stringify(bySize.slice(0, count)));
        return;
      } catch {
        // The storage is full, or switched off.
      }
    }
  }
}

function readItems(): TrashItem[] {
  try {
    const stored = JSON.parse(localStorage.getItem(KEY) ?? "[]") as Record<string, unknown>[];
    return stored.map((it) => ({ files: readFiles(it.files), removedAt: Number(it.removedAt) }));
  } catch {
    return [];
  }
}
