// Highlights and indents `.wf`. The words come from the grammar, so a new keyword needs no change here.

import { StreamLanguage, type StringStream } from "@codemirror/language";
import { classHighlighter, highlightCode } from "@lezer/highlight";
import grammar from "../../../grammar/flowlock.pest?raw";
import { type Child, html } from "../dom";

const KEYWORDS = wordsOf(/^kw_\w+\s*=\s*@\{\s*"([^"]+)"/gm);
/** No keyword is reserved, so a word that follows one of these is a name whatever its spelling. */
const BEFORE_A_NAME = new Set([...wordsOf(/kw_(\w+) ~ names?\b/g), "move", "->", ","]);
const WORD = /^(?:[\p{L}\p{N}\p{M}_]|-(?!>))+/u;

interface State {
  isInLongString: boolean;
  previous: string;
  /** How many blocks are open. */
  depth: number;
}

export const wf = StreamLanguage.define<State>({
  startState: () => ({ isInLongString: false, previous: "", depth: 0 }),
  token,
  indent: ({ isInLongString, depth }, rest, { unit }) =>
    isInLongString ? null : unit * Math.max(0, depth - Number(rest.startsWith("}"))),
  languageData: { commentTokens: { line: "#" }, indentOnInput: /^\s*\}$/ },
});

/** `.wf` text for use outside the editor. */
export function highlighted(text: string): Child[] {
  const parts: Child[] = [];
  highlightCode(
    text,
    wf.parser.parse(text),
    classHighlighter,
    (piece, style) => parts.push(style ? html("span", { class: style }, piece) : piece),
    () => parts.push("\n"),
  );
  return parts;
}

function wordsOf(pattern: RegExp): Set<string> {
  return new Set([...grammar.matchAll(pattern)].flatMap((match) => match.slice(1)));
}

function token(stream: StringStream, state: State): string | null {
  if (stream.sol() && state.previous !== "," && state.previous !== "->") state.previous = "";
  if (state.isInLongString || stream.match('"""')) {
    state.isInLongString = !stream.match(/^(?:\\.|[^\\])*?"""(?!")/);
    if (state.isInLongString) stream.skipToEnd();
    return "string";
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/^#.*/)) return "comment";
  const style = styleOfNext(stream, state.previous);
  state.previous = style === "variableName" ? "" : stream.current();
  if (state.previous === "{") state.depth++;
  if (state.previous === "}") state.depth = Math.max(0, state.depth - 1);
  return style;
}

function styleOfNext(stream: StringStream, previous: string): string {
  if (stream.match(/^"(?:\\.|[^"\\])*"?/)) return "string";
  if (stream.match(/^(?:chains:)?\d[\w.]*/)) return "number";
  if (stream.match(WORD)) {
    const word = stream.current();
    const isKeyword = word === "any" || (KEYWORDS.has(word) && !BEFORE_A_NAME.has(previous));
    return isKeyword ? "keyword" : "variableName";
  }
  if (!stream.match("->")) stream.next();
  return "punctuation";
}
