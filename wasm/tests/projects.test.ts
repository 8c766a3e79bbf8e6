// Which files of a dropped folder or archive are added.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { zipSync } from "fflate";
import { namesInArchive } from "../page/files/project";
import { add, drop, dropFolder, fileTabs, see, valueOf } from "./support/actions";
import { visit } from "./support/browser";
import { example, shared } from "./support/samples";

const PROJECT = {
  "README.md": Buffer.from("# Shop"),
  "logo.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0xff]),
  "package.json": Buffer.from('{"name": "shop"}'),
  "specs/search/tasks.md": example("plans/search/tasks.md"),
  "src/main.rs": Buffer.from("fn main() {}"),
  "task-graph/workflow-swarm.yaml": shared("task-graph-mcp/config/workflow-swarm.yaml"),
};
const WANTED = ["specs/search/tasks.md", "task-graph/workflow-swarm.yaml"];

function zipped(files: Record<string, Buffer>, folder = ""): Buffer {
  const entries = Object.entries(files).map(([path, bytes]) => [folder + path, bytes] as const);
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}

test("an archive is filtered unless it holds only flowlock's files", () => {
  for (const [paths, expected = paths] of [
    [["a.wf", "deep/er/b.wf", "plan.md", "plan.json.gz", "log.csv", "tasks/1.json"]],
    [["a.wf", "package.json"], ["a.wf"]],
    [["a.wf", "README.md", ".github/workflow-ci.yml"], ["a.wf"]],
    [["p/x.rs", "p/flows/a.wf", "p/node_modules/x/b.wf"], ["flows/a.wf"]],
    [["p/x.rs", "p/.beads/issues.jsonl", "p/vendor/tasks.json"], ["issues.jsonl"]],
    [["list/.lock", "list/1.json"], ["list/1.json"]],
    [[".lock", "1.json"], ["shop/1.json"]],
  ] as [string[], string[]?][])
    assert.deepEqual([...namesInArchive("shop.zip", paths).values()], expected);
});

visit("a project's folder gives its workflows and plans", async (page) => {
  const folder = mkdtempSync(join(tmpdir(), "flowlock-"));
  try {
    for (const [path, bytes] of Object.entries(PROJECT)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), bytes);
    }
    await dropFolder(page, folder);
    await see(page.locator(".caption"), "swarm");
  } finally {
    rmSync(folder, { recursive: true });
  }
  assert.deepEqual([await valueOf(page, "Tasks"), await valueOf(page, "Workflow")], WANTED);
  assert.equal((await fileTabs(page)).length, 2);
});

visit("so does the project's zip archive", async (page) => {
  await drop(page, { "shop.zip": zipped(PROJECT, "shop-main/") });
  await see(page.locator(".caption"), "swarm");
  assert.deepEqual([await valueOf(page, "Tasks"), await valueOf(page, "Workflow")], WANTED);
  assert.equal((await fileTabs(page)).length, 2);
});

visit("a refusal goes once something has been added", async (page) => {
  await drop(page, { "art.zip": zipped({ "logo.png": PROJECT["logo.png"] }) });
  await see(page.getByRole("alert"), "the archive art.zip holds no workflow");
  await add(page, { "extra.wf": "overlay extra { evidence notes }" });
  assert.equal(await page.getByText("Nothing was added").count(), 0);
});
