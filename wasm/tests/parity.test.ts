// The module in Chromium against the command line, which is `$FLOWLOCK` or the debug build.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import type { Page } from "playwright-core";
import type * as Package from "../pkg/flowlock";
import { visit } from "./support/browser";

const COMMAND =
  process.env.FLOWLOCK ?? fileURLToPath(new URL("../../target/debug/flowlock", import.meta.url));
const [SEED, RUNS, STATES_MAX] = [7, 10, 2_000];

function inTerminal(...words: (string | number)[]): unknown {
  const result = spawnSync(COMMAND, [...words.map(String), "--format", "json"], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  assert.ok(result.stdout, result.error?.message ?? result.stderr);
  return JSON.parse(result.stdout);
}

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
