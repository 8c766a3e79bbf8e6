// The text of the open file, with its findings underlined.

import { isolateHistory } from "@codemirror/commands";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Text } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import type * as Json from "../../pkg/json";
import { advice } from "../advice";
import type { App, Revealed } from "../app";
import { html } from "../dom";
import type { SourceFile } from "../state/workspace";
import { edited, withoutMark } from "./encoding";
import { COMMON_EXTENSIONS, extensionsFor } from "./extensions";
import { offsetOf, rangeOf } from "./places";

export class Editor {
  readonly element = html("div", { class: "editor" });
  private readonly view = new EditorView({ parent: this.element });
  /** Keeps each file's cursor and history, by its name, while another file is open. */
  private readonly states = new Map<string, EditorState>();
  /** Holds the extensions that depend on the file's name. */
  private readonly byName = new Compartment();
  private shown: SourceFile | undefined;

  constructor(private readonly app: App) {
    app.workspace.watch(() => {
      this.show();
    });
    app.openings.watch(() => {
      // Undo must not lead from one piece of work into another.
      this.states.clear();
      this.shown = undefined;
      this.show();
    });
    app.analysis.watch(() => {
      this.show();
      this.underline();
    });
    app.revealed.watch((place) => {
      if (place && place.file === this.shown?.name) this.select(place);
    });
    let height = 0;
    new ResizeObserver(() => {
      this.keepCursorInView(height);
      height = this.element.clientHeight;
    }).observe(this.element);
  }

  /** The findings grow from below while the user types, and must not hide the line being typed. */
  private keepCursorInView(formerHeight: number): void {
    const { head } = this.view.state.selection.main;
    const top = this.view.lineBlockAt(head).top - this.view.scrollDOM.scrollTop;
    if (this.view.hasFocus && top >= 0 && top < formerHeight)
      this.view.dispatch({ effects: EditorView.scrollIntoView(head) });
  }

  private show(): void {
    const [file, before] = [openFile(this.app), this.shown];
    this.element.hidden = !file;
    if (!file || (file.name === before?.name && file.text === before.text)) return;
    if (before) this.states.set(before.name, this.view.state);
    const isGone = !this.app.workspace.value.files.some(({ name }) => name === before?.name);
    const isRenamed = isGone && file.text === before?.text;
    this.shown = file;
    this.view.setState(
      this.stateFor(file, isRenamed ? this.view.state : this.states.get(file.name)),
    );
    this.underline();
  }

  /** If the text was replaced from outside the editor, that is one more step in its history. */
  private stateFor({ name, text }: SourceFile, earlier: EditorState | undefined): EditorState {
    const [doc, own] = [withoutMark(text), extensionsFor(this.app, name)];
    if (!earlier) {
      const listener = EditorView.updateListener.of((update) => {
        if (update.docChanged) this.store(update);
      });
      const extensions = [COMMON_EXTENSIONS, this.byName.of(own), listener];
      return EditorState.create({ doc, extensions });
    }
    const insert = earlier.toText(doc);
    return earlier.update({
      effects: this.byName.reconfigure(own),
      ...(!insert.eq(earlier.doc) && {
        changes: { from: 0, to: earlier.doc.length, insert },
        selection: { anchor: 0 },
        annotations: isolateHistory.of("full"),
      }),
    }).state;
  }

  private store({ startState, changes }: ViewUpdate): void {
    if (!this.shown) return;
    const { name, text } = this.shown;
    const file = { name, text: edited(text, startState.doc, changes) };
    this.shown = file;
    const files = this.app.workspace.value.files.map((it) => (it.name === name ? file : it));
    this.app.edit({ files, open: name });
  }

  private underline(): void {
    const analysis = this.app.analysis.value;
    const analysed = analysis?.input.files.find(({ name }) => name === this.shown?.name);
    if (!analysis || (analysed && analysed.text !== this.shown?.text)) return;
    const { state } = this.view;
    const own = analysis.diagnostics.filter(({ file }) => file === this.shown?.name);
    const marks = own.map((diagnostic) => underlining(this.app, state.doc, diagnostic));
    this.view.dispatch(setDiagnostics(state, marks));
  }

  private select({ line, column, keepsFocus }: Revealed): void {
    const anchor = offsetOf(this.view.state.doc, line, column);
    this.view.dispatch({ selection: { anchor } });
    if (keepsFocus) {
      this.view.scrollDOM.scrollTop = this.view.lineBlockAt(anchor).top;
      return;
    }
    this.view.dispatch({ effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
    this.element.scrollIntoView({ block: "nearest" });
  }
}

export function openFile(app: App): SourceFile | undefined {
  const { files, open } = app.workspace.value;
  const standard = app.analysis.value?.outline.standard_files ?? [];
  return [...files, ...standard].find((file) => file.name === open) ?? files[0];
}

function underlining(app: App, text: Text, diagnostic: Json.Diagnostic): Diagnostic {
  const { severity, message, help, rule } = diagnostic;
  return {
    ...rangeOf(text, diagnostic),
    severity: severity === "note" ? "info" : severity,
    source: rule,
    message,
    renderMessage: () =>
      html(
        "div",
        {},
        ...advice(app, message),
        help && html("p", { class: "soft" }, ...advice(app, help)),
      ),
  };
}
