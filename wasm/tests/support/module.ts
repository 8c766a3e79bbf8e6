// The JavaScript package, loaded as a program for Node would load it.

import { readFileSync } from "node:fs";
import { initSync } from "../../pkg/flowlock.js";

export { Project } from "../../pkg/flowlock.js";

export const moduleBytes = readFileSync(new URL("../../pkg/flowlock_bg.wasm", import.meta.url));
initSync({ module: moduleBytes });
