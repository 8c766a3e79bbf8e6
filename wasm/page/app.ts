// What every part of the page shares.

import type * as Json from "../pkg/json";
import type { Analysis } from "./engine/analysis";
import { Engine } from "./engine/client";
import { Cell } from "./state/cell";
import { type Choice, afterEdit, ownChoices, withOwnWorkflow } from "./state/choices";
import { type Input, inputOf, isSameInput } from "./state/input";
import type { SourceFile, View, Workspace } from "./state/workspace";
import { Undo } from "./undo";
import { messageOf } from "./words";

const TYPING_PAUSE_MILLIS = 150;

export interface Notice {
  text: string;
  isError?: boolean;
  action?: { label: string; run: () => void };
}

export interface Revealed extends Json.Place {
  /** The editor scrolls there, and the focus stays where it is. */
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
  /** How often another piece of work was opened. What belongs to the last one is then dropped. */
  readonly openings = new Cell(0);
  /** It follows the workspace, a moment later. */
  readonly analysis = new Cell<Published | undefined>(undefined);
  readonly isAnalysing = new Cell(false);
  readonly notice = new Cell<Notice | undefined>(undefined);
  /** The place that the editor was last asked to show. */
  readonly revealed = new Cell<Revealed | undefined>(undefined);
  /** The view that was last asked to start its job. */
  readonly started = new Cell<View | undefined>(undefined);
  readonly undo: Undo;
  /** The files as the last keystroke left them. */
  private typed: readonly SourceFile[] | undefined;
  /** The definitions that the setup last followed. */
  private choices: Choice[] | undefined;
  /** The name of the last workflow that could be drawn. */
  private drawn: string | undefined;

  constructor(workspace: Workspace) {
    this.workspace = new Cell(workspace);
    this.undo = new Undo(this.workspace, this.notice);
    let timer: ReturnType<typeof setTimeout> | undefined;
    this.workspace.watch((now, before) => {
      if (before && isSameInput(inputOf(now), inputOf(before))) return;
      clearTimeout(timer);
      const isTyping = now.files === this.typed && now.files !== before?.files;
      timer = setTimeout(() => void this.analyse(), isTyping ? TYPING_PAUSE_MILLIS : 0);
    });
  }

  /** For a change that discards no file and no step. Any other goes through `undo`. */
  change(changes: Partial<Workspace>): void {
    this.workspace.set({ ...this.workspace.value, ...changes });
  }

  /** Changes files as the user typed them, so that the setup follows their definitions. */
  edit(changes: Partial<Workspace> & Pick<Workspace, "files">): void {
    this.typed = changes.files;
    this.change(changes);
  }

  /** Puts another piece of work in place of this one. */
  open(workspace: Workspace): void {
    this.notice.set(undefined);
    this.workspace.set(workspace);
    this.openings.set(this.openings.value + 1);
  }

  reveal({ file, line, column }: Json.Place): void {
    this.change({ open: file });
    this.revealed.set({ file, line, column });
  }

  showError(error: unknown): void {
    this.notice.set({ text: messageOf(error), isError: true });
  }

  /** Gives the setup one of these workflows if it names neither a workflow nor a scenario. */
  withOwnWorkflow(workspace: Workspace, own = this.choices ?? []): Workspace {
    return withOwnWorkflow(workspace, own, this.drawn);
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
      this.showError(error);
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
    this.drawn = analysis.diagram?.machine.name ?? this.drawn;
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
    if (followed !== workspace) this.undo.apply(this.withOwnWorkflow(followed));
  }
}
