// Numbers and errors, as people read them.

export function grouped(number: number, decimals = 0): string {
  return number.toLocaleString("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(count)} ${count === 1 ? noun : plural}`;
}

/** Such as `2:05.310`. */
export function clock(millis: number): string {
  const seconds = ((millis % 60_000) / 1_000).toFixed(3).padStart(6, "0");
  return `${grouped(Math.floor(millis / 60_000))}:${seconds}`;
}

/** A length of time in its two largest units, such as `2m 5s`. */
export function timeSpan(seconds: number): string {
  if (seconds < 59.5) return `${Number(seconds.toPrecision(2))}s`;
  const units = Object.entries({ d: 86_400, h: 3_600, m: 60, s: 1 });
  const first = units.findIndex(([, size]) => Math.round(seconds) >= size);
  let rest = Math.round(seconds);
  const parts = units.slice(first, first + 2).flatMap(([unit, size]) => {
    const count = Math.floor(rest / size);
    rest %= size;
    return count > 0 ? `${grouped(count)}${unit}` : [];
  });
  return parts.join(" ");
}

/** As the language writes it: in the largest unit that divides it. */
export function duration(millis: number): string {
  const units = Object.entries({ d: 86_400_000, h: 3_600_000, m: 60_000, s: 1_000 });
  const [unit, size] = units.find(([, size]) => millis % size === 0) ?? ["ms", 1];
  return millis === 0 ? "0s" : `${millis / size}${unit}`;
}

/** Joins the parts into lines, and starts another line where one would grow too long. */
export function wrapped(parts: string[], separator: string, charactersMax: number): string[] {
  const lines: string[] = [];
  for (const part of parts) {
    const joined = `${lines.at(-1) ?? ""}${separator}${part}`;
    if (lines.length > 0 && joined.length <= charactersMax) lines[lines.length - 1] = joined;
    else lines.push(part);
  }
  return lines;
}

export function percent(share: number): string {
  return `${grouped(100 * share)}%`;
}

/** Such as "`a`, `b` and 3 more". */
export function named(names: readonly string[], namesMax = 4): string {
  const parts = names.slice(0, namesMax).map((name) => `\`${name}\``);
  if (names.length > namesMax) parts.push(`${grouped(names.length - namesMax)} more`);
  return listed(parts);
}

export function listed(parts: string[]): string {
  return new Intl.ListFormat("en-GB").format(parts);
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function shortened(text: string, charactersMax: number): string {
  const characters = Array.from(text.slice(0, 2 * charactersMax + 2));
  return characters.length > charactersMax
    ? `${characters.slice(0, charactersMax - 1).join("")}…`
    : text;
}

export function messageOf(error: unknown): string {
  return shortened(error instanceof Error ? error.message : String(error), 2_000);
}
