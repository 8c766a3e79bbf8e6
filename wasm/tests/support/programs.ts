// Finds the browsers.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Generous, because no test here is about speed. */
export const PATIENCE_MILLIS = 60_000;

/** The program that the variable names, or else the first of these names on the PATH. */
export function findProgram(variable: string, ...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] ?? paths.find((path) => existsSync(path));
  assert.ok(found, `install ${names.join(" or ")}, or set ${variable} to its path`);
  return found;
}
