// The module's size, and its speed against the native command on one thread, both in CPU time.
// It needs `build.sh`, `cargo build --release` and GNU time, and exits with 1 if it misses a target.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { Project, moduleBytes } from "../tests/support/module";

const COMMAND = fileURLToPath(new URL("../../target/release/flowlock", import.meta.url));
const [SCENARIO, RUNS, TRIES] = ["dag-race", 50_000, 10];
const GZIPPED_BYTES_MAX = 1_500_000;
const RATIO_MIN = 0.5;

interface Timed {
  seconds: number;
  report: unknown;
}

function natively(): Timed {
  const words = [
    "simulate",
    SCENARIO,
    "--runs",
    String(RUNS),
    "--threads",
    "1",
    "--format",
    "json",
  ];
  const { stdout, stderr, status, error } = spawnSync(
    "time",
    ["--format", "%U %S", COMMAND, ...words],
    { encoding: "utf8" },
  );
  assert.equal(status, 0, error?.message ?? stderr);
  const seconds = stderr.split(" ").reduce((sum, part) => sum + Number(part), 0);
  return { seconds, report: JSON.parse(stdout) };
}

function inModule(): Timed {
  const before = process.cpuUsage();
  const report = new Project().simulate({ scenario: SCENARIO }, { runs: RUNS });
  const { user, system } = process.cpuUsage(before);
  return { seconds: (user + system) / 1e6, report };
}

const tries = Array.from({ length: TRIES }, () => ({ native: natively(), wasm: inModule() }));
for (const { native, wasm } of tries) assert.deepEqual(wasm.report, native.report);
const speed = (side: "native" | "wasm") =>
  RUNS / Math.min(...tries.map((pair) => pair[side].seconds));
const [gzipped, ratio] = [gzipSync(moduleBytes).length, speed("wasm") / speed("native")];

console.log(`module    ${moduleBytes.length} bytes`);
console.log(`gzipped   ${gzipped} bytes (target: under ${GZIPPED_BYTES_MAX})`);
console.log(`native    ${speed("native").toFixed(0)} runs per CPU second`);
console.log(`wasm      ${speed("wasm").toFixed(0)} runs per CPU second`);
console.log(`ratio     ${ratio.toFixed(2)} (target: at least ${RATIO_MIN})`);
process.exitCode = gzipped < GZIPPED_BYTES_MAX && ratio >= RATIO_MIN ? 0 : 1;
