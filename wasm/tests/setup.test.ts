// The setup follows what is typed, pasted and removed.

import assert from "node:assert/strict";
import {
  add,
  choose,
  drop,
  enter,
  pasteOver,
  press,
  see,
  state,
  valueOf,
  write,
} from "./support/actions";
import { visit } from "./support/browser";
import { EXAMPLE, example } from "./support/samples";

visit("a workflow that is pasted over the example is drawn", async (page) => {
  await pasteOver(page, "workflow mine from solo {}");
  await see(page.locator(".caption"), "mine");
  await page.keyboard.press("ControlOrMeta+z");
  await see(page.locator(".caption"), "reviewed");
  assert.equal(await page.getByLabel("Scenario", { exact: true }).inputValue(), "small-team");
});

visit("a workflow that is typed into a new file is drawn", async (page) => {
  await press(page, "New file");
  await page.keyboard.type("second\n");
  await page.keyboard.insertText("workflow second from solo {}");
  await see(page.locator(".caption"), "second");
  assert.equal(await page.locator(".cm-line").count(), 1);
});

visit("a renamed overlay stays on, and broken text changes no choice", async (page) => {
  await pasteOver(page, EXAMPLE.replaceAll("parking", "resting"));
  await see(state(page, "parked"), "from resting");
  await pasteOver(page, "workflo");
  await page.locator(".finding.error").first().waitFor();
  assert.equal(await page.getByLabel("Scenario", { exact: true }).inputValue(), "small-team");
  await page.getByRole("button", { name: "resting", pressed: true }).waitFor();
  assert.equal(
    await page.getByLabel("Tasks", { exact: true }).getAttribute("placeholder"),
    "chains:1x1",
  );
});

visit("an overlay that a replaced file no longer defines is switched off", async (page) => {
  await drop(page, { "extra.wf": "overlay extra { evidence notes }" });
  const chip = page.getByRole("button", { name: "extra", pressed: true });
  await chip.waitFor();
  await drop(page, { "extra.wf": "" });
  await chip.waitFor({ state: "detached" });
  await see(page, "No findings");
});

visit("an overlay that is on and cannot be read can still be switched off", async (page) => {
  await drop(page, { "extra.wf": "overlay extra { evidence notes }" });
  await page.getByRole("button", { name: "extra", pressed: true }).waitFor();
  await pasteOver(page, "overla");
  await page.locator(".finding.error").first().waitFor();
  await press(page, "extra");
  await page.getByRole("button", { name: "extra", exact: true }).waitFor({ state: "detached" });
});

visit("YAML that is pasted over the example is drawn once the file is renamed", async (page) => {
  await pasteOver(
    page,
    "# ours\nname: ours\nstates:\n  working:\n    exits: [triage]\n  triage: {}",
  );
  await press(page, "Rename to workflow-team.yaml");
  await state(page, "triage").waitFor();
  assert.equal(await page.getByLabel("Scenario", { exact: true }).inputValue(), "");
  assert.equal(await page.locator(".hint").count(), 0);
});

visit("a task list that is pasted over the example is run once it is renamed", async (page) => {
  await pasteOver(page, '{"id":"a","title":"A","status":"open"}');
  await press(page, "Rename to issues.jsonl");
  await see(page.locator(".task-list"), "1 ready");
  assert.equal(await page.getByLabel("Tasks", { exact: true }).inputValue(), "issues.jsonl");
});

visit(
  "of two definitions with one name the later is drawn, and the earlier says so",
  async (page) => {
    await write(page, "# mine");
    await drop(page, { "copy.wf": EXAMPLE.replaceAll("submitted", "queued") });
    await state(page, "queued").waitFor();
    await press(page, "team.wf");
    await see(page.locator(".hint"), "reviewed in copy.wf");
  },
);

visit("a finding names the workflow and the overlays that show it", async (page) => {
  await drop(page, { "extra.wf": "overlay extra { state lost -> any initial }" });
  await see(page.locator(".finding.error"), /in reviewed with (parking, )?extra/);
});

visit("a long value moves nothing below the setup", async (page) => {
  const top = async () => (await page.getByRole("tablist").boundingBox())?.y;
  const before = await top();
  await choose(page, "Workflow", "hierarchical");
  await see(page.locator(".caption"), "hierarchical");
  assert.equal(await top(), before);
});

visit("an added overlay joins the scenario's own, whose later edits still count", async (page) => {
  await add(page, { "extra.wf": "overlay extra { evidence notes }" });
  for (const name of ["parking", "extra"])
    await page.getByRole("button", { name, exact: true, pressed: true }).waitFor();
  await press(page, "Remove extra.wf");
  await pasteOver(page, EXAMPLE.replace("with parking", "with git"));
  await page.getByRole("button", { name: "git", exact: true, pressed: true }).waitFor();
});

visit("an added workflow, or an edited copy of a file, keeps what was set", async (page) => {
  const plan = example("plans/search/tasks.md").toString();
  await add(page, { "tasks.md": plan, "estimates.csv": example("plans/search/estimates.csv") });
  await choose(page, "Protocol", "lock-file");
  await enter(page, "Faults", "crash");
  for (const [name, text, mark] of [
    ["mine.wf", "workflow mine from solo {} # first", "# first"],
    ["mine.wf", "workflow mine from solo {} # second", "# second"],
    ["tasks.md", `Edited\n${plan}`, "Edited"],
  ] as const) {
    await drop(page, { [name]: text });
    await see(page.locator(".cm-content"), mark);
    const fields = ["Workflow", "Tasks", "Estimates", "Protocol", "Faults"];
    assert.deepEqual(await Promise.all(fields.map((it) => valueOf(page, it))), [
      "mine",
      "tasks.md",
      "estimates.csv",
      "lock-file",
      "crash",
    ]);
  }
});

visit("a plan does not run in the example's scenario, even an edited one", async (page) => {
  await pasteOver(page, EXAMPLE.replace("agents 2 worker", "agents 3 worker"));
  await add(page, { "tasks.md": example("plans/search/tasks.md") });
  await see(page, "The scenario small-team was set aside");

  await add(page, { "ours.wf": "scenario ours { protocol lock-file }" });
  await add(page, { "issues.jsonl": example("trackers/issues.jsonl") });
  await see(page, "These tasks run in your scenario ours");
  await choose(page, "Scenario", "");
  assert.equal(await valueOf(page, "Tasks"), "issues.jsonl");
});

visit("a task list that is typed into a new file is run", async (page) => {
  await press(page, "New file");
  await page.keyboard.type("issues.jsonl\n");
  await page.getByLabel("Text of issues.jsonl").waitFor();
  await page.locator("body:not(.is-analysing)").waitFor();
  await page.keyboard.insertText('{"id":"a","title":"A","status":"open"}');
  await see(page.locator(".task-list"), "1 ready");
  assert.equal(await valueOf(page, "Tasks"), "issues.jsonl");
});
