// A scenario's `expect` lines, whether or not a report has judged them. It runs in the worker.

import { type Loaded, attempt, projectOf } from "./project";

/** Those that the scenario has with nothing overridden, inherited ones included. */
export function writtenExpectations(loaded: Loaded): string[] {
  const { scenario, uses = [] } = loaded.request();
  if (!scenario) return [];
  const [project, request] = [projectOf(loaded.input.files), { scenario, uses }];
  try {
    // A search lists those about properties even if it stops at once.
    const search = attempt(() => project.verify(request, { max_states: 1 }));
    if (!search) return expectationsInText(loaded, scenario);
    const { bounds } = project.diagram(request);
    return [...search.expectations.map((it) => it.expectation), ...bounds];
  } finally {
    project.free();
  }
}

/** For a scenario that flowlock cannot load until the setup overrides a part of it. */
function expectationsInText({ outline, input }: Loaded, name: string): string[] {
  const scenario = outline.scenarios.find((it) => it.name === name);
  const file = input.files.find((it) => it.name === scenario?.file);
  if (!scenario || !file) return [];
  const next = outline.scenarios.find((it) => it.file === file.name && it.line > scenario.line);
  const lines = file.text.split("\n").slice(scenario.line - 1, next && next.line - 1);
  const code = lines.map((line) => line.replace(/#.*/, "")).join("\n");
  const found = code.matchAll(/(?:^|[{;])\s*expect +([^;}\n]+)/gm);
  return [...found].map(([, expectation = ""]) => expectation.trim());
}
