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

export function shortened(text: string, charactersMax: number): string {
  const characters = Array.from(text.slice(0, 2 * charactersMax + 2));
  return characters.length > charactersMax
    ? `${characters.slice(0, charactersMax - 1).join("")}…`
    : text;
}

export function messageOf(error: unknown): string {
  return shortened(error instanceof Error ? error.message : String(error), 600);
}
