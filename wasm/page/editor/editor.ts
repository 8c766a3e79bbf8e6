// The text of the open file, with its findings underlined.

import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Text } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import type * as Json from "../../pkg/json";
import type { App, Revealed } from "../app";
import { html, prose } from "../dom";
import type { SourceFile } from "../state/workspace";
import { extensionsFor } from "./extensions";

export class Editor {
  readonly element = html("div", { class: "editor" });
  private readonly view = new EditorView({ parent: this.element });
  /** Keeps each version of a file's cursor and history while another file is open. */
  private readonly states = new WeakMap<SourceFile, EditorState>();
  private shown: SourceFile | undefined;

  constructor(private readonly app: App) {
    app.workspace.watch(() => {
      this.show();
    });
    app.analysis.watch(() => {
      this.show();
      this.underline();
    });
    app.revealed.watch((place) => {
      if (place && place.file === this.shown?.name) this.select(place);
    });
  }

  private show(): void {
    const file = openFile(this.app);
    this.element.hidden = !file;
    if (!file || (file.name === this.shown?.name && file.text === this.shown.text)) return;
    if (this.shown) this.states.set(this.shown, this.view.state);
    this.shown = file;
    const listener = EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) this.store({ name: file.name, text: state.doc.toString() });
    });
    const extensions = [extensionsFor(file.name), listener];
    this.view.setState(this.states.get(file) ?? EditorState.create({ doc: file.text, extensions }));
    this.underline();
  }

  private store(edited: SourceFile): void {
    this.shown = edited;
    this.app.edit(edited);
  }

  private underline(): void {
    const analysis = this.app.analysis.value;
    if (analysis?.input.files !== this.app.workspace.value.files) return;
    const { state } = this.view;
    const own = analysis.diagnostics.filter(({ file }) => file === this.shown?.name);
    this.view.dispatch(
      setDiagnostics(
        state,
        own.map((diagnostic) => underlining(state.doc, diagnostic)),
      ),
    );
  }

  private select({ line, column, keepsFocus }: Revealed): void {
    const anchor = offset(this.view.state.doc, line, column);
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

function underlining(text: Text, diagnostic: Json.Diagnostic): Diagnostic {
  const { severity, message, help, rule } = diagnostic;
  return {
    from: offset(text, diagnostic.line, diagnostic.column),
    to: offset(text, diagnostic.end_line, diagnostic.end_column),
    severity: severity === "note" ? "info" : severity,
    source: rule,
    message,
    renderMessage: () =>
      html("div", {}, ...prose(message), help && html("p", { class: "soft" }, ...prose(help))),
  };
}

/** flowlock's columns count code points, and CodeMirror's offsets count units of UTF-16. */
function offset(text: Text, line: number, column: number): number {
  const { from, text: content } = text.line(Math.min(line, text.lines));
  const before = Array.from(content.slice(0, 2 * column)).slice(0, column - 1);
  return from + before.join("").length;
}
