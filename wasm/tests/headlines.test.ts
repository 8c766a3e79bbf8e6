// A result is green only if nothing that the user asked about is left open.

import assert from "node:assert/strict";
import {
  add,
  choose,
  enter,
  pasteOver,
  press,
  run,
  see,
  seeHeadline,
  state,
} from "./support/actions";
import { visit } from "./support/browser";
import { EXAMPLE, example } from "./support/samples";

const EXPECTING = EXAMPLE.replace(
  "protocol last-write-wins",
  "protocol atomic; expect exclusive-claim violated; expect wall_clock_s <= 1",
);

visit("`expect` lines in the example are judged, unless the setup overrides it", async (page) => {
  await pasteOver(page, EXPECTING);
  await run(page, "Simulate");
  await seeHeadline(page, "bad", "2 expectations not met");

  await press(page, "parking");
  for (const command of ["Verify", "Simulate"] as const) {
    await run(page, command);
    await seeHeadline(page, "unsure", "with 2 expectations not judged");
    await see(page, /the setup overrides the scenario: expect exclusive-claim violated and expect/);
  }
  await press(page, "parking");
  await press(page, "Simulate");
  await seeHeadline(page, "bad", "2 expectations not met");
});

visit("inherited `expect` lines count, and so do those of a broken scenario", async (page) => {
  for (const [name, text] of [
    ["heir", "scenario heir from dead-worker {}"],
    ["broken", "scenario broken { protocol missing; tasks chains:1x1; expect finishes holds }"],
  ] as const) {
    await add(page, { [`${name}.wf`]: text });
    await choose(page, "Protocol", "atomic");
    await enter(page, "Faults", "none");
    await run(page, "Simulate");
    await seeHeadline(page, "unsure", new RegExp(`^${name}: .*expectations? not judged`));
    await press(page, `Remove ${name}.wf`);
  }
});

visit("a deadline that is often missed is no pass", async (page) => {
  await add(page, { "tasks.md": example("plans/search/tasks.md") });
  await press(page, "More settings");
  await enter(page, "Takes", "20m..60m");
  await enter(page, "Deadline", "1h");
  await run(page, "Simulate");
  await seeHeadline(page, "unsure", "but the deadline of 1h is met in 0% of the runs");
  await enter(page, "Deadline", "12h");
  await press(page, "Simulate");
  await seeHeadline(page, "good", "No violation found");
});

visit("nor is a list with no tasks", async (page) => {
  await add(page, { "empty.wf": "tasks none-yet {}" });
  for (const command of ["Verify", "Simulate"] as const) {
    await run(page, command);
    await seeHeadline(page, "unsure", "but there are no tasks");
  }
});

visit("nor is a log with no move", async (page) => {
  await add(page, { "log.csv": "task,time,state\na,2026-01-01T00:00:00Z,pending\n" });
  await choose(page, "Against", "workflow");
  await enter(page, "Fields", "task=task,time=time,state=state");
  await run(page, "Audit");
  await seeHeadline(page, "unsure", "but the log has no move to judge");
});

visit("nor is a pass whose search of other routes did not finish", async (page) => {
  await choose(page, "Scenario", "");
  await choose(page, "Workflow", "kanban");
  await enter(page, "Tasks", "chains:3x2");
  await run(page, "Verify");
  await seeHeadline(page, "unsure", "but the search of other routes did not finish");
});

visit("a race that is played to its end names its earlier violations", async (page) => {
  await run(page, "Verify");
  await press(page, "Go on by hand");
  const race = page.locator(".race");
  await see(race, "Step 6 of 6");
  for (let steps = 0; (await race.getByText("Every task is finished").count()) === 0; steps++) {
    const narration = await race.locator(".narration p").first().elementHandle();
    await race.locator(".choices button:not(.fault)").first().click();
    await narration.waitForElementState("hidden");
    assert.ok(steps < 60);
  }
  await see(race.locator(".callout.warn"), /but the run violated exclusive-claim at step 6/);
  assert.equal(await race.locator(".callout.good").count(), 0);
});

visit("a file that cannot be read gets its error, and not the example's result", async (page) => {
  for (const [name, text] of [
    ["tasks.json", '{"master": {"tasks": [{"id": 1,}]}}'],
    ["workflow-ours.yaml", "states: ["],
  ] as const) {
    await add(page, { [name]: text });
    await run(page, "Simulate");
    await see(page.locator("#panel-simulate").getByRole("alert"), name);
    await press(page, `Remove ${name}`);
  }
  await add(page, { "notes.wf": "no such thing" });
  await see(page, "Found nothing to run in notes.wf.");
});

visit("a result is marked while a field of the setup is being typed in", async (page) => {
  await run(page, "Simulate");
  await seeHeadline(page, "bad", "violated");
  const faults = page.getByLabel("Faults", { exact: true });
  await faults.pressSequentially("c");
  await page.locator(".result.is-stale .headline").waitFor();
  await faults.press("Backspace");
  await seeHeadline(page, "bad", "violated");
});

visit("a state that is named like a flag keeps its name", async (page) => {
  await add(page, { "odd.wf": 'workflow odd from solo { state "--work 5" -> pending }' });
  await state(page, "--work 5").waitFor();
  await see(page.locator(".finding.error"), "no task can reach the state --work 5");
});
