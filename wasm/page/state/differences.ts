// Finds a line by which one set of files can be told from others like it.

import type { SourceFile } from "./workspace";

export interface Line {
  file: string;
  number: number;
  text: string;
}

/** For each set, the first of its lines that the fewest sets have, unless every set has it. */
export function distinctiveLines(sets: (readonly SourceFile[])[]): (Line | undefined)[] {
  const lines = sets.map((files) => files.flatMap(linesOf));
  const holders = new Map<string, number>();
  for (const own of lines) {
    for (const text of new Set(own.map((line) => line.text)))
      holders.set(text, (holders.get(text) ?? 0) + 1);
  }
  return lines.map((own) => {
    let [rarest, fewest] = [undefined as Line | undefined, sets.length];
    for (const line of own) {
      const count = holders.get(line.text) ?? 0;
      if (count < fewest) [rarest, fewest] = [line, count];
    }
    return rarest;
  });
}

function linesOf({ name: file, text }: SourceFile): Line[] {
  const all = text.split("\n").map((it, index) => ({ file, number: index + 1, text: it.trim() }));
  return all.filter((line) => /[\p{L}\p{N}]/u.test(line.text));
}
