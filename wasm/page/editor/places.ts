// flowlock's columns count code points, and CodeMirror's offsets count units of UTF-16.

import type { Text } from "@codemirror/state";
import type * as Json from "../../pkg/json";

export function offsetOf(text: Text, line: number, column: number): number {
  const { from, text: content } = text.line(Math.min(line, text.lines));
  const before = Array.from(content.slice(0, 2 * column)).slice(0, column - 1);
  return from + before.join("").length;
}

export function rangeOf(text: Text, range: Json.Range): { from: number; to: number } {
  return {
    from: offsetOf(text, range.line, range.column),
    to: offsetOf(text, range.end_line, range.end_column),
  };
}

export function placeOf(file: string, text: Text, offset: number): Json.Place {
  const { from, number, text: content } = text.lineAt(offset);
  return { file, line: number, column: Array.from(content.slice(0, offset - from)).length + 1 };
}
