// flowlock words its advice for the command line. Here each flag becomes the page's field for it.

import type { App } from "./app";
import { type Child, button, html, prose } from "./dom";
import { OPTION_LABELS, SETTING_LABELS } from "./labels";
import { FROM_SCRATCH, LEFT_OUT } from "./state/input";
import type { Option, Setting, SourceFile } from "./state/workspace";

/** The field that a flag stands for. `value` is what a flag that takes no value sets it to. */
type Field = ({ setting: Setting } | { option: Option }) & { value?: string };

const FIELDS = new Map<string, Field>([
  ...(Object.keys(SETTING_LABELS) as Setting[]).map((it) => [it, { setting: it }] as const),
  ["from-scratch", { setting: "start", value: FROM_SCRATCH }],
  ["skip-on-hold", { setting: "onHold", value: LEFT_OUT }],
  ["max-states", { option: "maxStates" }],
  ...(["runs", "seed", "map", "where", "dates"] as const).map(
    (it) => [it, { option: it }] as const,
  ),
]);

/**
 * The phrases that name a command, or a flag that no single field stands for. The tests
 * hold each against a message that flowlock really gives.
 */
export const REWORDINGS: [RegExp, string][] = [
  [/`flowlock list` shows/, "the menus of the setup show"],
  [/`flowlock simulate`/, "Simulate"],
  [/`flowlock verify`/, "Verify"],
  [/as `check` explains/, "as the findings explain"],
  [/as `flowlock check` lists it/, "as the task graph shows it"],
  [/`flowlock explain [^`]+` lists them/, "the editor offers them as you type"],
  [/`flowlock explain` lists the rules/, "the editor offers the rules as you type"],
  [/apply it to a workflow with `--overlay`/, "switch it on under Overlays"],
  [/; `compile` exports it with `--workflow BASE`/, ""],
  [/, and add `--use [^`]*`/, ""],
  [/which `--timeouts any` allows/, "which only the command line can allow"],
  [/^--overlay needs/, "An overlay needs"],
  [/\bgive `--/, "set `--"],
  [/\bGive `--/, "Set `--"],
  // These have their flags without backticks.
  [/starting from: --map '(.*)'$/, "starting from `--map $1`"],
  [/starting from: --map (.*)$/, "starting from `--map $1`"],
  [/^(--[a-z-]+) and (--[a-z-]+)/, "`$1` and `$2`"],
  [/^(--[a-z-]+)/, "`$1`"],
];

const FLAG = /`--([a-z-]+)(?: ([^`]+))?`/g;

/** A quotation that looks like a part of a command line. */
const COMMAND_WORDS = /(`(?:--|flowlock )[^`]*`)/;

/** A name from the user's files stays as it is, even if it looks like a flag. */
export function inPageTerms(message: string, files: readonly SourceFile[]): string {
  return partsOf(message, files)
    .map(({ text, isName }) => (isName ? text : reworded(text).replace(FLAG, fieldFor)))
    .join("");
}

function fieldFor(flag: string, name: string, given?: string): string {
  const field = FIELDS.get(name);
  // Another program's flag is left as it is.
  if (!field) return flag;
  const value = given ?? field.value;
  return `“${labelOf(field)}${value ? `: ${value}` : ""}”`;
}

/** Splits a message into the user's names that look like flags, and the text between them. */
function partsOf(message: string, files: readonly SourceFile[]) {
  const parts: { text: string; isName: boolean }[] = [];
  for (const [index, text] of message.split(COMMAND_WORDS).entries()) {
    const [isName, last] = [index % 2 === 1 && isNameIn(files, text.slice(1, -1)), parts.at(-1)];
    if (last && !last.isName && !isName) last.text += text;
    else parts.push({ text, isName });
  }
  return parts;
}

/** A name is a whole string, key or cell of a file. A flag that a comment mentions is not. */
function isNameIn(files: readonly SourceFile[], words: string): boolean {
  const escaped = words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const whole = new RegExp(`(^|["',;:[\\t]|- ) *${escaped} *($|["',;:\\]\\t])`, "m");
  return files.some(
    ({ name, text }) => name === words || (text.includes(words) && whole.test(text)),
  );
}

/** A message of flowlock's, in the page's terms. */
export function advice(app: App, message: string): Child[] {
  return prose(inPageTerms(message, app.workspace.value.files));
}

/** A paragraph of advice, with a button for each value that it suggests. `then` follows a click. */
export function actionableAdvice(app: App, message: string, then?: () => void): HTMLElement {
  const flags = partsOf(message, app.workspace.value.files).flatMap(({ text, isName }) =>
    isName ? [] : [...reworded(text).matchAll(FLAG)],
  );
  const buttons = flags.map(([, name = "", given]) => {
    const field = FIELDS.get(name);
    const value = given ?? field?.value;
    // FIELD stands for a name that the user has yet to fill in.
    if (!field || !value || value.includes("FIELD")) return undefined;
    const apply = () => {
      const { options } = app.workspace.value;
      if ("setting" in field) app.set(field.setting, value);
      else app.change({ options: { ...options, [field.option]: value } });
      then?.();
    };
    return button(`Set ${labelOf(field)} to ${value}`, apply, { class: "small" });
  });
  return html("p", { class: "advice" }, html("span", {}, ...advice(app, message)), ...buttons);
}

function reworded(message: string): string {
  return REWORDINGS.reduce((text, [phrase, by]) => text.replace(phrase, by), message);
}

function labelOf(field: Field): string {
  return "setting" in field ? SETTING_LABELS[field.setting] : OPTION_LABELS[field.option];
}
