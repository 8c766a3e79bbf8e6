// What every part of the page shares.

import type * as Json from "../pkg/json";
import type { Analysis } from "./engine/analysis";
import { Engine } from "./engine/client";
import { Cell } from "./state/cell";
import { lostSettings } from "./state/changes";
import { type OwnDefinition, intendedDefinitions } from "./state/definitions";
import { type Absence, type Followed, type Revision, follow } from "./state/follow";
import { type Input, inputOf, isSameInput } from "./state/input";
import { withOwnWorkflow, withScenario, withSetting } from "./state/setup";
import type { Setting, SourceFile, View, Workspace } from "./state/workspace";
import { Undo } from "./undo";
import { messageOf } from "./words";

const TYPING_PAUSE_MILLIS = 150;

export interface Notice {
  text: string;
  isError?: boolean;
  /** It says why something was not done, and goes at the next change to the files or settings. */
  isRefusal?: boolean;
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
  /** A field of the setup holds text that has yet to be stored. */
  readonly hasDraft = new Cell(false);
  readonly notice = new Cell<Notice | undefined>(undefined);
  /** The place that the editor was last asked to show. */
  readonly revealed = new Cell<Revealed | undefined>(undefined);
  /** The view that was last asked to start its job. */
  readonly started = new Cell<View | undefined>(undefined);
  readonly undo: Undo;
  /** The files as the last keystroke left them. */
  private typed: readonly SourceFile[] | undefined;
  /** The definitions that the setup last followed. */
  private definitions: OwnDefinition[] | undefined;
  private absences: Absence[] = [];
  /** The name of the last workflow that could be drawn. */
  private drawn: string | undefined;

  constructor(workspace: Workspace) {
    this.workspace = new Cell(workspace);
    this.undo = new Undo(this.workspace, this.notice);
    let timer: ReturnType<typeof setTimeout> | undefined;
    this.workspace.watch((now, before) => {
      const hasChanged = now.files !== before?.files || now.settings !== before.settings;
      if (hasChanged && this.notice.value?.isRefusal) this.notice.set(undefined);
      if (before && isSameInput(inputOf(now), inputOf(before))) return;
      clearTimeout(timer);
      const isTyping = now.files === this.typed && now.files !== before?.files;
      timer = setTimeout(() => void this.analyse(), isTyping ? TYPING_PAUSE_MILLIS : 0);
    });
  }

  /** The user's definitions. While the open file is broken, they are those from before it broke. */
  get ownDefinitions(): OwnDefinition[] {
    return this.definitions ?? [];
  }

  /** For a change that discards no file, setting or step. Any other goes through `undo`. */
  change(changes: Partial<Workspace>): void {
    this.workspace.set({ ...this.workspace.value, ...changes });
  }

  /** Changes files as the user typed them, so that the setup follows their definitions. */
  edit(changes: Partial<Workspace> & Pick<Workspace, "files">): void {
    this.typed = changes.files;
    this.change(changes);
  }

  /** Sets one field of the setup, and offers to restore any other that this clears. */
  set(name: Setting, value: string): void {
    const before = this.workspace.value;
    const after = withSetting(before, name, value);
    if (lostSettings({ before, after }).some((it) => it !== name)) this.undo.apply(after);
    else this.change(after);
  }

  /** An empty name stands for no scenario. */
  chooseScenario(name: string, more?: Partial<Workspace>): void {
    const workspace = { ...withScenario(this.workspace.value, name), ...more };
    this.undo.apply(withOwnWorkflow(workspace, this.ownDefinitions, this.drawn));
  }

  /** Puts another piece of work in place of this one. */
  open(workspace: Workspace): void {
    this.notice.set(undefined);
    this.absences = [];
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

  refuse(error: unknown): void {
    this.notice.set({ text: messageOf(error), isError: true, isRefusal: true });
  }

  /** The setup for a workspace whose definitions have changed. The caller must apply it. */
  follow(
    workspace: Workspace,
    revision: Pick<Revision, "before" | "after" | "isTyped"> & Partial<Revision>,
  ): Followed {
    const inheritedOverlays = this.analysis.value?.inheritedOverlays ?? [];
    const known = { inheritedOverlays, isSample: false, drawn: this.drawn };
    const followed = follow(workspace, { ...known, ...revision }, this.absences);
    this.definitions = revision.after;
    this.absences = followed.absences;
    return followed;
  }

  /** One at a time, so that typing in a large file builds up no queue. */
  private async analyse(): Promise<void> {
    if (this.isAnalysing.value) return;
    this.isAnalysing.set(true);
    const input = inputOf(this.workspace.value);
    const isCurrent = () => isSameInput(input, inputOf(this.workspace.value));
    try {
      const analysis = await this.engine.call("analyse", input);
      if (isCurrent()) this.followTyping(analysis, input);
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
    const isSameScenario = before?.input.request.scenario === input.request.scenario;
    const inheritedOverlays =
      analysis.inheritedOverlays ?? (isSameScenario ? before?.inheritedOverlays : undefined);
    this.analysis.set({ ...analysis, input, setup, inheritedOverlays });
  }

  /** Points the setup at what was typed or pasted. Broken text may hide a definition, so it waits. */
  private followTyping({ outline, diagnostics, inheritedOverlays }: Analysis, input: Input): void {
    const [now, before] = [this.workspace.value, this.definitions];
    const isTyped = now.files === this.typed;
    const isBroken = diagnostics.some((it) => it.rule === "syntax" && it.file === now.open);
    if (isTyped && isBroken) return;
    const after = intendedDefinitions(outline, input.paths);
    this.definitions = after;
    if (!isTyped || !before) return;
    const revision = { before, after, isTyped, ...(inheritedOverlays && { inheritedOverlays }) };
    const absences = this.absences;
    const { workspace, restorable } = this.follow(now, revision);
    if (workspace === now) return;
    // Renaming, which changes no absence, goes on at every key and must not take the offer away.
    if (this.absences !== absences) this.undo.withdrawRestoration();
    // What went with a definition comes back with it, so only the second step needs an offer.
    this.change(restorable);
    this.undo.apply(workspace);
  }
}
