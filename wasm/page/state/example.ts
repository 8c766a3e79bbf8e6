// The work that a first visit starts with.

import type * as Json from "../../pkg/json";
import text from "../example.wf?raw";
import type { SourceFile, Workspace } from "./workspace";

export const EXAMPLE: Workspace = {
  files: [{ name: "team.wf", text }],
  open: "team.wf",
  view: "diagram",
  settings: { scenario: "small-team" },
  options: {},
  overlays: [],
  compared: [],
  logs: [],
  race: [],
};

export function isUneditedExample(file: SourceFile): boolean {
  return EXAMPLE.files.some((it) => it.name === file.name && it.text === file.text);
}

/** It stays the example's however it is edited, until it or its file is renamed. */
export function isExampleScenario({ name, file }: Json.Definition): boolean {
  return name === EXAMPLE.settings.scenario && file === EXAMPLE.open;
}
