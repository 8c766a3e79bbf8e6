// CodeMirror's text has no byte order mark, and `\n` alone. A file gets its own back.

import type { ChangeSet, Text } from "@codemirror/state";

const BYTE_ORDER_MARK = "\uFEFF";
const LINE_ENDING = /\r\n?|\n/g;

export function withoutMark(text: string): string {
  return text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
}

/**
 * A file's text after the editor has made `changes` to `before`. Each line keeps its ending, and a
 * new line gets the ending of the line that it was made in.
 */
export function edited(text: string, before: Text, changes: ChangeSet): string {
  const mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const after = changes.apply(before);
  if (!text.includes("\r")) return mark + after.toString();

  const old = text.match(LINE_ENDING) ?? [];
  const runs: string[][] = [];
  let next = 0;
  changes.iterChanges((from, to, _from, _to, inserted) => {
    const line = before.lineAt(from).number - 1;
    const ending = old[line] ?? old.at(-1) ?? "\n";
    runs.push(old.slice(next, line), Array<string>(inserted.lines - 1).fill(ending));
    next = before.lineAt(to).number - 1;
  });
  const endings = [...runs, old.slice(next)].flat();
  const lines = [...after.iterLines()];
  // A lone `\r` before the `\n` of an empty line would be read as one ending.
  const ending = (index: number) =>
    endings[index] === "\r" && lines[index + 1] === "" && endings[index + 1] === "\n"
      ? "\n"
      : (endings[index] ?? "");
  return mark + lines.map((line, index) => line + ending(index)).join("");
}
