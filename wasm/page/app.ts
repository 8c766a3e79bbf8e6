// What every part of the page shares.

import type * as Json from "../pkg/json";
import type { Analysis } from "./engine/analysis";
import { Engine } from "./engine/client";
import { Cell } from "./state/cell";
import { type Choice, afterEdit, ownChoices } from "./state/choices";
import { type Input, inputOf, isSameInput } from "./state/input";
import type { SourceFile, Workspace } from "./state/workspace";
import { messageOf } from "./words";

const TYPING_PAUSE_MILLIS = 150;

export interface Notice {
  text: string;
  isError?: boolean;
  action?: { label: string; run: () => void };
}

export interface Revealed extends Json.Place {
  /** The editor scrolls there, and the visitor stays where they are. */
  keepsFocus?: boolean;
}

interface Published extends Analysis {
  input: Input;
  setup: Json.Setup | null;
}

export class App {
  /** For work that is over at once. Long work gets an engine of its own, which can be stopped. */
  readonly engine = new Engine();
  readonly workspace: Cell<Workspace>;
  /** It follows the workspace, a moment later. */
  readonly analysis = new Cell<Published | undefined>(undefined);
  readonly isAnalysing = new Cell(false);
  readonly notice = new Cell<Notice | undefined>(undefined);
  /** The place that the editor was last asked to show. */
  readonly revealed = new Cell<Revealed | undefined>(undefined);
  /** The files as the last keystroke left them. */
  private typed: readonly SourceFile[] | undefined;
  /** The definitions that the setup last followed. */
  private choices: Choice[] | undefined;

  constructor(workspace: Workspace) {
    this.workspace = new Cell(workspace);
    let timer: ReturnType<typeof setTimeout> | undefined;
    this.workspace.watch((now, before) => {
      if (before && isSameInput(inputOf(now), inputOf(before))) return;
      clearTimeout(timer);
      const isTyping = now.files === this.typed && now.files !== before?.files;
      timer = setTimeout(() => void this.analyse(), isTyping ? TYPING_PAUSE_MILLIS : 0);
    });
  }

  change(changes: Partial<Workspace>): void {
    this.workspace.set({ ...this.workspace.value, ...changes });
  }

  edit(edited: SourceFile, formerName = edited.name): void {
    const { files } = this.workspace.value;
    this.typed = files.map((file) => (file.name === formerName ? edited : file));
    this.change({ files: this.typed, open: edited.name });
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

  /** One at a time, so that typing in a large file builds up no queue. */
  private async analyse(): Promise<void> {
    if (this.isAnalysing.value) return;
    this.isAnalysing.set(true);
    const input = inputOf(this.workspace.value);
    const isCurrent = () => isSameInput(input, inputOf(this.workspace.value));
    try {
      const analysis = await this.engine.call("analyse", input);
      if (isCurrent()) this.follow(analysis);
      if (isCurrent()) this.publish(analysis, input);
    } catch (error) {
      this.complain(error);
    }
    this.isAnalysing.set(false);
    if (!isCurrent()) await this.analyse();
  }

  /** While the text is broken the last setup stays, or its fields would flicker at every key. */
  private publish(analysis: Analysis, input: Input): void {
    const before = this.analysis.value;
    const isSameRequest = before && isSameInput({ ...before.input, files: input.files }, input);
    const lastSetup = isSameRequest ? before.setup : null;
    const setup = analysis.diagram ? analysis.diagram.setup : lastSetup;
    this.analysis.set({ ...analysis, input, setup });
  }

  /** Points the setup at what was typed or pasted. Broken text may hide a definition, so it waits. */
  private follow({ outline, diagnostics }: Analysis): void {
    const [workspace, before] = [this.workspace.value, this.choices];
    const isTyped = workspace.files === this.typed;
    const isBroken = diagnostics.some((it) => it.rule === "syntax" && it.file === workspace.open);
    if (isTyped && isBroken) return;
    this.choices = ownChoices(outline);
    const followed = isTyped && before ? afterEdit(workspace, before, this.choices) : workspace;
    if (followed !== workspace) this.workspace.set(followed);
  }
}
