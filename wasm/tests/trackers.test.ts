// Task lists from Claude Code, beads and Taskmaster.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { choose, drop, enter, press, run, see } from "./support/actions";
import { visit } from "./support/browser";

function example(name: string): string {
  return fileURLToPath(new URL(`../../examples/trackers/${name}`, import.meta.url));
}

visit("a beads file gets its findings and its outlook", async (page) => {
  await drop(page, { "issues.jsonl": readFileSync(example("issues.jsonl")) });
  await see(page.locator(".finding.error"), /circle through a parent/);
  await see(page, /^issues.jsonl: .*1 ready, .*4 stuck/);
});

visit("Claude Code's files are one list, of which one may be half written", async (page) => {
  const names = readdirSync(example("claude-code"));
  const files = names.map((name) => [name, readFileSync(example(`claude-code/${name}`))] as const);
  await drop(page, { ...Object.fromEntries(files), "7.json": '{"id": "7", "sub' });
  await see(page.locator(".finding.warning"), /ends in the middle/);
  await run(page, "Simulate");
  await see(page.locator("dd"), "tasks (6 tasks)");
  await see(page.locator("dd"), /5 tasks with no estimate, assumed to take/);
});

visit("a folder from the disk is one tab, and is removed as a whole", async (page) => {
  // Only a drop that the browser itself makes can hold a folder.
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [example("claude-code")], dragOperationsMask: 1 };
  await see(page, "No findings");
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await browser.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
  await see(page, /^claude-code: .*1 ready/);
  assert.equal(await page.locator(".file").count(), 2);
  await choose(page, "File of the folder", "claude-code/3.json");
  await see(page.locator(".cm-content"), '"id": "3"');
  await press(page, "Remove claude-code");
  await page.locator(".outlook").waitFor({ state: "detached" });
  assert.equal(await page.getByLabel("Tasks", { exact: true }).inputValue(), "");
});

visit("a list with nothing left to do says that nothing was simulated", async (page) => {
  await drop(page, { "1.json": '{"id": "1", "subject": "Ship", "status": "completed"}' });
  await see(page, "tasks: 1 finished");
  await run(page, "Simulate");
  await see(page, "No agent took a step.");
});

visit("a Taskmaster file is run by tag, or from scratch", async (page) => {
  await drop(page, { "tasks.json": readFileSync(example("tasks.json")) });
  await see(page.locator(".finding.error"), /which is cancelled/);
  await press(page, "More settings");
  await enter(page, "Tag", "docs");
  await choose(page, "Start", "from scratch");
  await see(page, "No findings");
  await run(page, "Simulate");
  await see(page.locator("dd"), "docs (2 tasks)");
});
