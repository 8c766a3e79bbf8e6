// The work that a first visit starts with.

import text from "../example.wf?raw";
import type { SourceFile, Workspace } from "./workspace";

export const EXAMPLE: Workspace = {
  files: [{ name: "team.wf", text }],
  open: "team.wf",
  view: "diagram",
  settings: { scenario: "small-team" },
  options: {},
  overlays: ["parking"],
  compared: [],
  logs: [],
  race: [],
};

export function isUneditedExample(file: SourceFile): boolean {
  return EXAMPLE.files.some((it) => it.name === file.name && it.text === file.text);
}

/** Whether the file still has the example's scenario, which is the example's last definition. */
export function hasExampleScenario(file: SourceFile, name: string): boolean {
  const scenario = text.slice(text.lastIndexOf("\nscenario "));
  return name === EXAMPLE.settings.scenario && file.text.includes(scenario.trim());
}
