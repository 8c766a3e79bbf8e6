// Completion and hover. The answers come from the code of the language server.

import {
  type CompletionContext,
  type CompletionResult,
  acceptCompletion,
  autocompletion,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import { type EditorView, type Tooltip, hoverTooltip, keymap } from "@codemirror/view";
import type { App } from "../app";
import { html } from "../dom";
import { markdown } from "../markdown";
import { inputOf } from "../state/input";
import { hasDefinitions } from "../state/paths";
import { placeOf, rangeOf } from "./places";

/** After these the list opens by itself: a word's first letter, or a prompt's `{{`. */
const TRIGGER = /[\p{L}_][\p{L}\p{N}_-]*$|\{\{$/u;
const WORD = /^[\p{L}\p{N}_-]*$/u;

/** Every file gets it, since a late answer for one file may arrive while another is shown. */
export function assistance(app: App, file: string): Extension {
  return [
    autocompletion({
      override: [(context) => complete(app, file, context)],
      // Nothing is chosen at first, so that Enter at the end of a line always makes a new line.
      selectOnOpen: false,
      icons: false,
      interactionDelay: 0,
    }),
    Prec.highest(keymap.of([{ key: "Tab", run: acceptFirst }])),
    hoverTooltip((view, offset) => hover(app, file, view, offset), { hideOnChange: true }),
  ];
}

/** It does nothing unless the list is open, so Tab still leaves the editor. */
function acceptFirst(view: EditorView): boolean {
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

async function complete(
  app: App,
  file: string,
  context: CompletionContext,
): Promise<CompletionResult | null> {
  if (!hasDefinitions(file) || !(context.explicit || context.matchBefore(TRIGGER))) return null;
  const { doc } = context.state;
  const place = placeOf(file, doc, context.pos);
  const found = await app.engine.call("complete", inputOf(app.workspace.value), place);
  if (!found) return null;
  const options = found.items.map(({ label, detail, text, documentation }, rank) => ({
    // The typed word is matched against the label, and may begin with a quote.
    label: text.startsWith('"') ? text : label,
    displayLabel: label,
    apply: text,
    detail,
    sortText: String(rank).padStart(6, "0"),
    ...(documentation && { info: documentation }),
  }));
  // Only the part of the word before the cursor is matched and replaced.
  return { from: rangeOf(doc, found).from, options, validFor: WORD };
}

async function hover(
  app: App,
  file: string,
  { state: { doc } }: EditorView,
  offset: number,
): Promise<Tooltip | null> {
  if (!hasDefinitions(file)) return null;
  const place = placeOf(file, doc, offset);
  const found = await app.engine.call("hover", inputOf(app.workspace.value), place);
  if (!found) return null;
  const { from, to } = found.range ? rangeOf(doc, found.range) : { from: offset, to: offset };
  const dom = html("div", { class: "markdown hover" }, ...markdown(found.markdown));
  return { pos: from, end: to, create: () => ({ dom }) };
}
