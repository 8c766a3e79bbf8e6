// The files that the tests add to the page.

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

export const EXAMPLE = readFileSync(new URL("../../page/example.wf", import.meta.url), "utf8");

export function examplePath(path: string): string {
  return fileURLToPath(new URL(`../../../examples/${path}`, import.meta.url));
}

export function example(path: string): Buffer {
  return readFileSync(examplePath(path));
}

/** Third-party files are in the folder `shared` beside the repository. */
export function sharedPath(path: string): string {
  return fileURLToPath(new URL(`../../../../shared/${path}`, import.meta.url));
}

export function shared(path: string): Buffer {
  return readFileSync(sharedPath(path));
}
