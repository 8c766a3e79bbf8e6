// The page says what is true of the user's own files, and no more.

import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import type { Page } from "playwright-core";
import {
  add,
  choose,
  enter,
  openTab,
  pasteOver,
  press,
  run,
  saved,
  see,
  seeHeadline,
  valueOf,
  write,
} from "./support/actions";
import { visit } from "./support/browser";
import { paste } from "./support/command";
import { EXAMPLE, example, shared } from "./support/samples";

async function fromGallery(page: Page, scenario: string): Promise<void> {
  await openTab(page, "Gallery");
  await press(page, new RegExp(`^${scenario} `));
}

visit("without its scenario, the file's only workflow stays drawn", async (page) => {
  await pasteOver(page, EXAMPLE.slice(0, EXAMPLE.indexOf("\nscenario")));
  await page.locator("#setting-scenario.is-default").waitFor();
  assert.equal(await valueOf(page, "Workflow"), "reviewed");
  await page
    .locator("#setting-protocol option:checked", { hasText: "atomic" })
    .waitFor({ state: "attached" });
  await see(page.locator(".caption"), "reviewed");
});

visit("so it does with the scenario set to none, and a standard one is marked", async (page) => {
  await choose(page, "Scenario", "");
  assert.equal(await valueOf(page, "Workflow"), "reviewed");
  await press(page, "Remove team.wf");
  await see(page.locator(".caption .badge"), "standard");
  await see(page, "No definition of yours to check");
});

visit("a headline names its scenario, and says that `expect` lines fail", async (page) => {
  await add(page, {
    "hope.wf":
      "scenario hope { tasks chains:1x1; expect finishes violated; expect tasks_finished = 2 }",
  });
  await run(page, "Simulate");
  await seeHeadline(page, "bad", "hope: 2 expectations not met");
  await run(page, "Verify");
  await seeHeadline(page, "bad", "hope: 1 expectation not met");
});

visit("`ignored-mark` gets no green headline, and an expected violation says so", async (page) => {
  await fromGallery(page, "ignored-mark");
  await press(page, "Simulate");
  await seeHeadline(page, "unsure", /^ignored-mark: .*the runs have merge conflicts/);
  await run(page, "Verify");
  await seeHeadline(page, "unsure", /^ignored-mark: .*only Simulate can judge merge_conflicts > 0/);
  await fromGallery(page, "ignored-mark-fixed");
  await press(page, "Simulate");
  await seeHeadline(page, "good", "ignored-mark-fixed: No violation found");
  await fromGallery(page, "dead-worker");
  await run(page, "Verify");
  await seeHeadline(page, "bad", "dead-worker: 1 property violated, as the scenario expects");
});

visit("a verdict says that the tasks on hold are taken up, or left out", async (page) => {
  await add(page, { "string-ids.json": shared("trackers/samples/taskmaster/string-ids.json") });
  await run(page, "Verify");
  await seeHeadline(page, "unsure", /^string-ids.json: .*if the 10 tasks on hold are taken up/);
  await run(page, "Simulate");
  await seeHeadline(page, "unsure", "if the 10 tasks on hold are taken up");
  await press(page, "More settings");
  await choose(page, "On hold", "left out");
  await run(page, "Verify");
  await seeHeadline(page, "unsure", "without the 10 tasks on hold");
});

visit("a task list on a fresh page gets an answer about the plan", async (page) => {
  await add(page, { "tasks.md": example("plans/search/tasks.md") });
  await run(page, "Simulate");
  await page.locator(".headline").waitFor();
  const headline = await page.locator(".headline").innerText();
  assert.match(headline, /^tasks.md: No violation found/);
  assert.match(headline, /The simulated work takes \d+m.* is assumed to take 30s..90s/);
  assert.match(headline, /the protocol atomic/);
});

visit("so it does beside an edited example, while a scenario of your own is kept", async (page) => {
  await write(page, "# mine");
  await add(page, { "tasks.md": example("plans/search/tasks.md") });
  await see(page, "The scenario small-team was set aside");
  assert.deepEqual(
    [await valueOf(page, "Scenario"), await valueOf(page, "Workflow")],
    ["", "reviewed"],
  );

  await add(page, { "ours.wf": "scenario ours { protocol lock-file }" });
  await add(page, { "issues.jsonl": example("trackers/issues.jsonl") });
  assert.deepEqual(
    [await valueOf(page, "Scenario"), await valueOf(page, "Tasks")],
    ["ours", "issues.jsonl"],
  );
});

visit("each finding names its smallest combination", async (page) => {
  const names = ["workflow-swarm.yaml", "overlay-troubleshooting.yaml"];
  await add(
    page,
    Object.fromEntries(names.map((it) => [it, shared(`task-graph-mcp/config/${it}`)])),
  );
  await see(page.locator(".finding.error"), /in swarm with troubleshooting$/);
  const sources = await page.locator(".finding .source").allInnerTexts();
  const ofWorkflow = sources.filter((it) => it.includes("workflow-swarm.yaml:"));
  assert.ok(ofWorkflow.length > 1);
  for (const source of ofWorkflow) assert.match(source, /in swarm$/);
});

visit("of the overlays that are switched on, only those at fault are named", async (page) => {
  const [withoutScenario = ""] = example("deadlock-two-overlays.wf").toString().split("scenario");
  await add(page, { "two.wf": withoutScenario });
  await press(page, "git");
  await page.getByRole("link", { name: /from git/ }).waitFor();
  await see(page.locator(".finding.error"), /gate-deadlock.*in plain with security, budget$/);
});

visit("a run on a list of 350 tasks shows the stuck ones", async (page) => {
  const issues = Array.from({ length: 350 }, (_, number) => {
    const id = `task-${number}`;
    const blocks = { issue_id: id, depends_on_id: `task-${697 - number}`, type: "blocks" };
    const status = number < 270 ? "closed" : "open";
    return JSON.stringify({ id, title: id, status, dependencies: number >= 348 ? [blocks] : [] });
  });
  await add(page, { "issues.jsonl": issues.join("\n") });
  await openTab(page, "Simulate");
  await enter(page, "Runs", "1");
  await press(page, "Simulate");
  await choose(page, "Run to show", "The whole run with seed 0");
  const stuck = page.locator(".record", { hasText: "stuck" }).getByRole("rowheader");
  for (const [jump, position] of [
    ["To the start", /^Step 0 of \d{3}/],
    ["To the end", /^Step (\d{3,}) of \1/],
  ] as const) {
    await see(page, /Step \d+ of \d{3}/);
    await press(page, jump);
    await see(page, position);
    assert.deepEqual(await stuck.allInnerTexts(), ["task-348", "task-349"]);
  }
  await see(page, "and 290 more tasks, all of them finished");
  await see(page.locator(".record"), "waits for task-349");
});

visit("a result is marked once the scenario, Runs or Seed has changed", async (page) => {
  await run(page, "Simulate");
  const warning = page.getByText("This result is out of date").filter({ visible: true });
  const changes = [
    () => enter(page, "Runs", "20"),
    () => enter(page, "Seed", "7"),
    () => choose(page, "Scenario", "dead-worker"),
  ];
  for (const change of changes) {
    await seeHeadline(page, "bad", "small-team");
    assert.equal(await warning.count(), 0);
    await change();
    await warning.waitFor();
    await page.locator(".result.is-stale .headline").waitFor();
    await press(page, "Simulate");
  }
  await seeHeadline(page, "bad", "dead-worker");

  await press(page, "Your work");
  await press(page, "Start from the example");
  assert.equal(await page.locator(".headline").count(), 0);
});

visit("the command that reproduces a gallery run works in an empty folder", async (page) => {
  await fromGallery(page, "double-claim");
  for (const command of ["Simulate", "Verify"] as const) {
    await run(page, command);
    const line = await page.locator(`#panel-${command.toLowerCase()} .command pre`).innerText();
    const { stdout, stderr } = paste(line, {});
    assert.match(stdout, /How exclusive-claim is violated/, stderr);
  }
});

visit("the command that reproduces your own run works beside the files it offers", async (page) => {
  await run(page, "Verify");
  const files = unzipSync(await saved(page, "Download the files"));
  const { stdout, stderr } = paste(await page.locator(".command pre").innerText(), files);
  assert.match(stdout, /^small-team: 1 of 1 property violated/, stderr);
});
