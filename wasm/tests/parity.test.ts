// The module in Chromium against the command line.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import type * as Package from "../pkg/flowlock";
import { visit } from "./support/browser";
import { inTerminal, printed } from "./support/command";
import { Project } from "./support/module";
import { example } from "./support/samples";

const [SEED, RUNS, STATES_MAX] = [7, 10, 2_000];

/** As text, so that the order of the fields counts too. */
async function inBrowser(
  page: Page,
  method: "check" | "simulate" | "verify" | "compare",
  ...inputs: unknown[]
): Promise<string> {
  return page.evaluate(
    async ({ method, inputs }) => {
      const flowlock = (await import(
        new URL("pkg/flowlock.js", location.href).href
      )) as typeof Package;
      await flowlock.default();
      const project = new flowlock.Project();
      const call = project[method].bind(project) as (...inputs: unknown[]) => { json?: unknown };
      const report = call(...inputs);
      return JSON.stringify(report.json ?? report, null, 1);
    },
    { method, inputs },
  );
}

const { scenarios } = inTerminal("list") as { scenarios: { name: string }[] };

visit(
  "the browser and the command line give the same JSON for every standard scenario",
  async (page) => {
    assert.ok(scenarios.some(({ name }) => name === "dag-race"));
    const sampling = { seed: SEED, runs: RUNS };
    const samplingFlags = ["--seed", SEED, "--runs", RUNS];
    for (const { name: scenario } of scenarios) {
      const simulation = inTerminal("simulate", scenario, ...samplingFlags) as {
        setup: { workflow: string };
      };
      const { workflow } = simulation.setup;
      const pairs = {
        check: [inTerminal("check", scenario), await inBrowser(page, "check", [scenario])],
        simulate: [simulation, await inBrowser(page, "simulate", { scenario }, sampling)],
        verify: [
          inTerminal("verify", scenario, "--max-states", STATES_MAX),
          await inBrowser(page, "verify", { scenario }, { max_states: STATES_MAX }),
        ],
        compare: [
          inTerminal("compare", workflow, "--scenario", scenario, ...samplingFlags),
          await inBrowser(page, "compare", [workflow], { scenario }, sampling),
        ],
      };
      for (const [command, [expected, found]] of Object.entries(pairs)) {
        assert.equal(
          `${command} ${scenario}\n${String(found)}`,
          `${command} ${scenario}\n${JSON.stringify(expected, null, 1)}`,
        );
      }
    }
  },
);

visit(
  "they also agree on a comparison of all the standard workflows at two sizes",
  async (page) => {
    const expected = inTerminal("compare", "--agents", "3,6", "--runs", RUNS);
    assert.equal(
      await inBrowser(page, "compare", [], { agents: "3,6" }, { runs: RUNS }),
      JSON.stringify(expected, null, 1),
    );
  },
);

test("the module and the command line agree on a log, and on a diagram in Mermaid", () => {
  const [log, workflow] = ["examples/logs/tickets.csv", "examples/logs/team.wf"];
  const map = "task=ticket,time=at,state=status,agent=who";
  const project = new Project();
  project.insert(log, example("logs/tickets.csv").toString());
  project.insert(workflow, example("logs/team.wf").toString());
  assert.deepEqual(project.audit([log], { map }), inTerminal("audit", log, "--map", map));
  assert.deepEqual(
    project.audit([log], { map, where: ["who=ann", "who=bob"] }, { workflow }),
    inTerminal(
      "audit",
      log,
      "--map",
      map,
      "--where=who=ann",
      "--where=who=bob",
      "--workflow",
      workflow,
    ),
  );
  assert.equal(project.learn([log], { map }), printed("audit", log, "--map", map, "--emit", "wf"));
  assert.equal(
    project.diagram({ workflow }).mermaid,
    printed("compile", workflow, "--emit", "mermaid"),
  );
});
