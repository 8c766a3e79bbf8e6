// The command line, which is `$FLOWLOCK` or the debug build.

import assert from "node:assert/strict";
import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const COMMAND =
  process.env.FLOWLOCK ?? fileURLToPath(new URL("../../../target/debug/flowlock", import.meta.url));
const REPOSITORY = fileURLToPath(new URL("../../..", import.meta.url));

/** What the command prints, at the top of the repository. */
export function printed(...words: (string | number)[]): string {
  const options = { cwd: REPOSITORY, encoding: "utf8", maxBuffer: 1 << 28 } as const;
  const result = spawnSync(COMMAND, words.map(String), options);
  assert.ok(result.stdout, result.error?.message ?? result.stderr);
  return result.stdout;
}

export function inTerminal(...words: (string | number)[]): unknown {
  return JSON.parse(printed(...words, "--format", "json"));
}

/** Pastes a line into a shell, in a new folder that holds just these files. */
export function paste(line: string, files: Record<string, Uint8Array>): SpawnSyncReturns<string> {
  const cwd = mkdtempSync(join(tmpdir(), "flowlock-"));
  try {
    for (const [name, bytes] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), bytes);
    }
    const script = `flowlock() { "$COMMAND" "$@"; }\n${line}`;
    const env = { ...process.env, COMMAND };
    return spawnSync("sh", ["-c", script], { cwd, env, encoding: "utf8" });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
