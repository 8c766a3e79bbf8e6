// Task lists from trackers, and plans.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import {
  add,
  choose,
  drop,
  dropFolder,
  enter,
  openTab,
  press,
  run,
  saved,
  see,
  seeFiles,
  seeHeadline,
  valueOf,
} from "./support/actions";
import { visit } from "./support/browser";
import { example, examplePath, sharedPath } from "./support/samples";

visit("a beads file gets its findings and its summary", async (page) => {
  await drop(page, { "issues.jsonl": example("trackers/issues.jsonl") });
  await see(page.locator(".finding.error"), /circle through a parent/);
  await see(page, /^issues.jsonl: .*1 ready, .*4 stuck/);
});

visit("Claude Code's files are one list, of which one may be half written", async (page) => {
  const names = readdirSync(examplePath("trackers/claude-code"));
  const files = names.map((name) => [name, example(`trackers/claude-code/${name}`)] as const);
  await drop(page, { ...Object.fromEntries(files), "7.json": '{"id": "7", "sub' });
  await see(page.locator(".finding.warning"), /ends in the middle/);
  await run(page, "Simulate");
  await see(page.locator("dd"), "tasks (6 tasks)");
  await see(page.locator("dd"), /5 tasks with no estimate, assumed to take/);
});

visit("a folder from the disk is one tab, and is removed as a whole", async (page) => {
  await dropFolder(page, examplePath("trackers/claude-code"));
  await see(page, /^claude-code: .*1 ready/);
  await seeFiles(page, ["claude-code"]);
  await choose(page, "File of the folder", "claude-code/3.json");
  await see(page.locator(".cm-content"), '"id": "3"');
  await press(page, "Remove claude-code");
  await page.locator(".task-list").waitFor({ state: "detached" });
  assert.equal(await page.getByLabel("Tasks", { exact: true }).inputValue(), "");
});

visit("a list with nothing left to do says that nothing was simulated", async (page) => {
  await drop(page, { "1.json": '{"id": "1", "subject": "Ship", "status": "completed"}' });
  await see(page, "tasks: 1 finished");
  await run(page, "Simulate");
  await see(page, "No agent took a step.");
  await seeHeadline(page, "unsure", "but no task is left to do");
});

visit("a Taskmaster file is run by tag, or from scratch", async (page) => {
  await drop(page, { "tasks.json": example("trackers/tasks.json") });
  await see(page.locator(".finding.error"), /which is cancelled/);
  await press(page, "More settings");
  await enter(page, "Tag", "docs");
  await choose(page, "Start", "from scratch");
  await see(page, "No findings");
  await run(page, "Simulate");
  await see(page.locator("dd"), "docs (2 tasks)");
});

visit(
  "a task list is drawn with its critical path, and its ready and stuck tasks by name",
  async (page) => {
    await add(page, {
      "plan.wf": `tasks plan {
      task schema "Design the <b>schema</b>"; task api { after schema }; task ui { after api }
      task docs; task hen { after egg }; task egg { after hen }
    }`,
    });
    const graph = page.getByRole("group", { name: "Task graph" });
    await see(graph.locator("text"), "Design the");
    const drawn = (mark: string) => graph.locator(`.task.${mark} .name`).allTextContents();
    const listed = (label: string) =>
      page
        .getByRole("group", { name: `${label}, by name` })
        .getByRole("button")
        .allInnerTexts();
    for (const [mark, label, names] of [
      ["is-critical", "Critical path", ["schema", "api", "ui"]],
      ["is-ready", "Ready", ["schema", "docs"]],
      ["is-stuck", "Stuck", ["hen", "egg"]],
    ] as const) {
      assert.deepEqual(await drawn(mark), names);
      assert.deepEqual(await listed(label), names);
    }
    assert.equal(await graph.locator(".exit").count(), 4);
    assert.equal(await graph.locator(".exit.is-critical").count(), 2);
    assert.match((await saved(page, "Save as SVG")).toString(), /&lt;b&gt;schema/);
    await press(page.getByRole("group", { name: "Stuck, by name" }), "hen");
    await see(page.locator(".cm-activeLine"), "hen");
  },
);

visit(
  "finished tasks are drawn on request, and a huge list says what is not drawn",
  async (page) => {
    await add(page, { "tasks.md": example("plans/search/tasks.md") });
    await page.locator(".task.is-ready").waitFor();
    assert.equal(await page.locator(".task.is-finished").count(), 0);
    await page.getByLabel("Finished tasks").check();
    await see(page.locator(".task.is-finished .name"), "T001");

    await enter(page, "Tasks", "chains:100x4");
    await see(page, "400 tasks, 0 finished. 250 are not drawn.");
    await press(page, "and 88 more");
    assert.equal(
      await page.getByRole("group", { name: "Ready, by name" }).getByRole("button").count(),
      100,
    );
  },
);

visit("a plan is checked, drawn, and timed by its estimates", async (page) => {
  await add(page, {
    "tasks.md": example("plans/search/tasks.md"),
    "estimates.csv": example("plans/search/estimates.csv"),
  });
  await see(page.locator(".finding.warning"), /T003 and T004 can run together/);
  await see(page.getByRole("group", { name: "Critical path, by name" }), /^Takes \d/);
  assert.equal(await valueOf(page, "Estimates"), "estimates.csv");
  assert.equal(await page.locator(".finding.error").count(), 0);
  await press(page, "Remove tasks.md");
  assert.equal(await valueOf(page, "Estimates"), "");
});

visit("the plans of GSD, spec-kit and Kiro are found in a dropped project", async (page) => {
  for (const [project, summary] of [
    ["gsd/klausbot", /^\.planning: 3 finished, 1 ready, 2 waiting/],
    ["spec-kit/akon", /^specs\/001-cli-tool\/tasks.md: /],
    ["kiro/pulse", /^\.kiro\/specs\/notification-channels\/tasks.md: /],
  ] as const) {
    await dropFolder(page, sharedPath(`plans/samples/${project}`));
    await see(page, summary);
  }
  await seeFiles(page, [".planning", "001-cli-tool/tasks.md", "notification-channels/tasks.md"]);
});

visit("GSD's plans are one list even without their folder", async (page) => {
  const plan = (wave: number) =>
    `---\nwave: ${wave}\n---\n<objective>\nPart ${wave}\n</objective>\n`;
  await drop(page, { "01-01-PLAN.md": plan(1), "01-02-PLAN.md": plan(2) });
  await see(page, "plans: 1 ready, 1 waiting");
  await openTab(page, "Task graph");
  await see(page.locator(".task.is-ready text"), "Part 1");
});
