// How CodeMirror is set up for one file. Its colours are in `styles/editor.css`.

import { closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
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
import { isStandard, isWf } from "../state/input";
import { wf } from "./wf";

/** Tab is left unbound, so that the keyboard can leave the editor. */
export function extensionsFor(file: string): Extension {
  return [
    isWf(file) ? wf : /\.(ya?ml|json)$/i.test(file) ? yaml() : [],
    syntaxHighlighting(classHighlighter),
    lineNumbers(),
    highlightActiveLine(),
    highlightSpecialChars(),
    bracketMatching(),
    closeBrackets(),
    history(),
    keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": `Text of ${file}` }),
    EditorState.readOnly.of(isStandard(file)),
  ];
}
