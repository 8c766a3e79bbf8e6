// What every part of the page shares.

import type * as Json from "../pkg/json";
import type { Analysis } from "./engine/analysis";
import { Engine } from "./engine/client";
import { Cell } from "./state/cell";
import { type Input, inputOf, isSameInput } from "./state/input";
import type { Workspace } from "./state/workspace";
import { messageOf } from "./words";

const TYPING_PAUSE_MILLIS = 150;

export interface Notice {
  text: string;
  isError?: boolean;
  action?: { label: string; run: () => void };
}

export class App {
  /** For work that is over at once. Long work gets an engine of its own, which can be stopped. */
  readonly engine = new Engine();
  readonly workspace: Cell<Workspace>;
  /** It follows the workspace, a moment later. */
  readonly analysis = new Cell<(Analysis & { input: Input }) | undefined>(undefined);
  readonly notice = new Cell<Notice | undefined>(undefined);
  /** The place that the editor was last asked to show. */
  readonly revealed = new Cell<Json.Place | undefined>(undefined);

  constructor(workspace: Workspace) {
    this.workspace = new Cell(workspace);
    let timer: ReturnType<typeof setTimeout> | undefined;
    this.workspace.watch((now, before) => {
      if (before && isSameInput(inputOf(now), inputOf(before))) return;
      clearTimeout(timer);
      const isTyping = before && now.files !== before.files;
      timer = setTimeout(() => void this.analyse(), isTyping ? TYPING_PAUSE_MILLIS : 0);
    });
  }

  change(changes: Partial<Workspace>): void {
    this.workspace.set({ ...this.workspace.value, ...changes });
  }

  /** Makes a change that loses text, and offers to take it back. */
  changeUndoably(changes: Partial<Workspace>, text: string): void {
    const before = this.workspace.value;
    this.change(changes);
    const after = this.workspace.value;
    const run = () => {
      // Text that was typed in the meantime stays.
      const typed = this.workspace.value.files.filter((file) => !after.files.includes(file));
      const files = new Map([...before.files, ...typed].map((file) => [file.name, file]));
      this.workspace.set({ ...before, files: [...files.values()] });
    };
    this.notice.set({ text, action: { label: "Undo", run } });
  }

  reveal({ file, line, column }: Json.Place): void {
    this.change({ open: file });
    this.revealed.set({ file, line, column });
  }

  complain(error: unknown): void {
    this.notice.set({ text: messageOf(error), isError: true });
  }

  private async analyse(): Promise<void> {
    const input = inputOf(this.workspace.value);
    try {
      const analysis = await this.engine.call("analyse", input);
      if (isSameInput(input, inputOf(this.workspace.value)))
        this.analysis.set({ ...analysis, input });
    } catch (error) {
      this.complain(error);
    }
  }
}
