// How CodeMirror is set up. Its colours are in `styles/editor.css`.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { App } from "../app";
import { isStandard, isWf, isYaml } from "../state/paths";
import { assistance } from "./assistance";
import { wf } from "./wf";

/**
 * Tab does not indent, so that the keyboard can leave the editor. No bracket is closed for the user:
 * whoever then types the closing one on a later line would have two.
 */
export const COMMON_EXTENSIONS: Extension = [
  syntaxHighlighting(classHighlighter),
  lineNumbers(),
  highlightActiveLine(),
  highlightSpecialChars(),
  bracketMatching(),
  indentOnInput(),
  history(),
  keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
  EditorView.lineWrapping,
  EditorView.domEventHandlers({ beforeinput: insertLines }),
];

export function extensionsFor(app: App, file: string): Extension {
  return [
    isWf(file) ? wf : isYaml(file) || /\.json$/i.test(file) ? yaml() : [],
    assistance(app, file),
    EditorView.contentAttributes.of({ "aria-label": `Text of ${file}` }),
    EditorState.readOnly.of(isStandard(file)),
  ];
}

/**
 * A phone's keyboard can insert several lines at once. CodeMirror would read them back from the
 * page, and then lose a line break elsewhere if a part of the text is not rendered.
 */
function insertLines({ inputType, data, cancelable }: InputEvent, view: EditorView): boolean {
  if (inputType !== "insertText" || !cancelable || view.state.readOnly) return false;
  if (!data || data.length < 2 || !data.includes("\n")) return false;
  view.dispatch(view.state.replaceSelection(data), {
    userEvent: "input.paste",
    scrollIntoView: true,
  });
  return true;
}
