// The editor, dropped files and the diagram.

import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { choose, drop, openTab, press, run, see, state, step, write } from "./support/actions";
import { visit } from "./support/browser";
import { shared } from "./support/samples";

visit("the first screen has a clean example and its diagram", async (page) => {
  await see(page, "No findings");
  await see(page.locator(".tok-keyword"), "workflow");
  await see(page.locator(".machine .gate text"), "approval");
  assert.equal(await page.locator(".state").count(), 8);
});

visit("a typing mistake gets its diagnostic, at its place after wide characters", async (page) => {
  await write(page, 'overlay late { describe "🦀🦀"; stat idle }');
  await see(page.locator(".finding.error"), /did you mean state/);
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "stat");
  await page.keyboard.press("ControlOrMeta+z");
  await see(page, "No findings");
});

visit("dropping the server's swarm and troubleshooting marks `diagnosing`", async (page) => {
  const names = ["workflow-swarm.yaml", "overlay-troubleshooting.yaml"];
  await drop(
    page,
    Object.fromEntries(names.map((name) => [name, shared(`task-graph-mcp/config/${name}`)])),
  );
  await state(page, "diagnosing").and(page.locator(".is-unreachable.is-added")).click();
  assert.equal(await state(page, "working").and(page.locator(".is-unreachable")).count(), 0);
  await see(page.locator(".finding.error"), /no task can reach the state diagnosing/);
  await see(page.locator(".cm-activeLine .tok-propertyName"), "diagnosing");
  assert.deepEqual(await page.locator(".file").allInnerTexts(), names);
  assert.equal(await page.locator(".finding.error").count(), 1);
});

visit("a dropped task graph, packed or not, is what the team works on", async (page) => {
  await drop(page, {
    "plan.json.gz": gzipSync(shared("task-graph-mcp/snapshots/browser-flat.json")),
  });
  await page.getByRole("button", { name: "plan.json", exact: true }).waitFor();
  await run(page, "Simulate");
  await see(page.locator("dd"), /^plan\S* \(\d+ tasks\)$/);
});

visit("a binary file is refused, and a replaced file can be had back", async (page) => {
  await drop(page, { "photo.wf": Buffer.from([0xff, 0xd8, 0xff]) });
  await see(page, "photo.wf is not a file of UTF-8 text");
  await write(page, "# mine");
  await drop(page, { "team.wf": "workflow other from solo {}" });
  await see(page.locator(".caption"), "other");
  await page.locator(".cm-content").focus();
  await press(page.locator(".notice"), "Undo");
  await see(page.locator(".cm-content:focus"), "# mine");
});

visit("overlays switch on and off, and a click on a gate opens its source", async (page) => {
  await press(page, "parking");
  await state(page, "parked").waitFor({ state: "detached" });
  await press(page, "git");
  await page.locator(".gate.is-added").click();
  await see(page.locator(".cm-activeLine"), "gate entering any done requires commit");
});

visit("many gates on one exit are folded, and a large diagram shows its start", async (page) => {
  const names = ["a", "b", "c", "d", "e"];
  const gates = names.map((it) => `evidence ${it}; gate entering any done requires ${it}`);
  await drop(page, { "many.wf": `overlay many { ${gates.join("; ")} }` });
  const folded = page.locator(".gate").filter({ hasText: "4 more gates" });
  assert.match((await folded.getAttribute("aria-label")) ?? "", /requires b.*requires e/s);

  const exits = Array.from({ length: 30 }, (_, number) => `s${number}`);
  const states = exits.map((it) => `state ${it} done`).join("; ");
  await drop(page, {
    "wide.wf": `workflow wide { state pending initial -> ${exits.join(", ")}; ${states} }`,
  });
  await state(page, "s29").waitFor();
  const start = await page.locator(".start").boundingBox();
  assert.ok(start && start.x < 1360 && start.y < 860);
});

visit("the diagram can be enlarged", async (page) => {
  const width = async () => (await page.locator(".machine").boundingBox())?.width ?? 0;
  const before = await width();
  await press(page, "Zoom in");
  assert.ok((await width()) > 1.2 * before);
});

const MARKUP = "<img src=x onerror=alert(1)>";

visit("markup in names and prompts stays text", async (page) => {
  const text = `workflow "${MARKUP}" {
    describe "${MARKUP}"
    state pending initial -> "${MARKUP}"
    state "${MARKUP}" active -> completed { on enter "</title><script>alert(2)</script>" }
    state completed done
    state "<img src=y>" -> completed
    role "<img>" { pulls }
    evidence "<img src=z>"
    gate entering completed requires "<img src=z>"
  }
  tasks plan { task "<img src=t>" }
  scenario odd { workflow "${MARKUP}"; protocol last-write-wins; tasks plan }`;
  await drop(page, { "<img src=f>.wf": text });
  assert.match(
    (await state(page, MARKUP).locator("title").textContent()) ?? "",
    /<script>alert\(2\)/,
  );
  await see(page.locator(".finding"), "<img src=y>");
  await run(page, "Simulate");
  await see(page.locator(".store"), MARKUP);
  await openTab(page, "Race by hand");
  await step(page, 1, "<img>-1", /picks <img src=t>/);
  await run(page, "Compare");
  await see(page.frameLocator("iframe").locator("body"), MARKUP);
  assert.equal(await page.locator("main :is(img, script):not(.cm-widgetBuffer)").count(), 0);
  assert.equal(await page.frameLocator("iframe").locator("img, script").count(), 0);
});

visit("the keyboard leaves the editor, follows a state and changes the view", async (page) => {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(".cm-content:focus").count(), 0);
  await state(page, "submitted").press("Enter");
  await see(page.locator(".cm-activeLine"), "state submitted -> reviewing");
  await page.getByRole("tab", { name: "Diagram" }).press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await see(page, "exclusive-claim is violated");
});

visit("the keyboard keeps its place among the files, and is led into no fault", async (page) => {
  await press(page, "New file");
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(":focus").getAttribute("aria-label"), "New file");

  // On the shortest routes, a worker that has handed in the one task has only faults to choose from.
  await press(page, "More settings");
  await choose(page, "Routes", "shortest");
  await openTab(page, "Race by hand");
  await step(page, 1, "worker-1", /^picks/);
  for (let number = 2; number <= 5; number++) {
    await page.keyboard.press("Enter");
    await see(page, `Step ${number} of ${number}`);
  }
  assert.equal(await page.locator(":focus").getAttribute("class"), "player");

  await press(page, "Remove team.wf");
  assert.equal(await page.locator(":focus").getAttribute("aria-label"), "Files");
});
