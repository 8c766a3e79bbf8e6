// The main paths, in Firefox.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { unzipSync } from "fflate";
import { inTerminal } from "./support/command";
import { add, press, saved, see, type, visit } from "./support/firefox";
import { example } from "./support/samples";

const TAB = "[role=tab]";

visit("typing gives completion, findings and a diagram, which can be saved", async (page) => {
  await type(page, "overlay late {\nexten");
  await see(page, ".cm-tooltip-autocomplete li", "extend");
  await see(page, ".finding.error", "syntax");
  await page.keyboard.type("d any active -> late\nstate late -> any initial\n}");
  await see(page, ".state.is-added", "from late");
  await see(page, ".findings-summary", "No findings");
  assert.match((await saved(page, "Save as SVG", "reviewed.svg")).toString(), /fill="rgb.*>late</);
});

visit("a race is found, taken over by hand, undone and cured", async (page) => {
  await press(page, "Verify", TAB);
  await press(page, "Verify");
  await see(page, ".headline.bad", "small-team");
  await press(page, "Go on by hand");
  await see(page, ".race .narration", "exclusive-claim is violated");
  await press(page, "Undo");
  await see(page, ".race .counter", "Step 5 of 5");
  await page.select("#setting-protocol", "atomic");
  await press(page, "Verify", TAB);
  await press(page, "Verify");
  await see(page, ".headline.good", "Every property holds");
});

visit("a gallery scenario gives the command's JSON, and a comparison its charts", async (page) => {
  await press(page, "Gallery", TAB);
  await press(page, "double-claim", ".gallery button");
  await press(page, "Simulate");
  const report = await saved(page, "Download the JSON", "simulate.json");
  assert.deepEqual(JSON.parse(report.toString()), inTerminal("simulate", "double-claim"));
  await press(page, "Compare", TAB);
  await press(page, "Compare", "#panel-compare .primary");
  await page.waitForFunction(
    () => document.querySelector("iframe")?.contentDocument?.querySelector(".chart") != null,
  );
});

visit("a plan is drawn, a log is audited, and all files are saved as they came", async (page) => {
  const plan = `\uFEFF${example("plans/search/tasks.md").toString().replaceAll("\n", "\r\n")}`;
  await add(page, "tasks.md", plan);
  await see(page, ".task.is-ready.is-critical", "T002");
  await type(page, "Done.");
  await add(page, "tickets.csv", example("logs/tickets.csv"));
  await press(page, "Set Fields to");
  await see(page, ".headline", "24 events of 4 tasks");
  const files = unzipSync(await saved(page, "Download all files", "flowlock.zip"));
  assert.equal(Buffer.from(files["tasks.md"] ?? []).toString(), `${plan}Done.`);
});

visit(
  "edits reach a second tab and outlast a reload, and a link opens beside them",
  async (page, open) => {
    await type(page, "# one");
    const second = await open(page.url());
    await type(page, " two");
    await second.bringToFront();
    await type(second, "");
    await see(second, ".cm-content", "# one two");

    await press(page, "Share");
    const link = await page
      .locator("dialog input")
      .map((input) => input.value)
      .wait();
    const copy = await open(link);
    await see(copy, ".notice", "Opened a shared link.");
    await type(copy, " three");
    await page.reload();
    await type(page, "!");
    await see(page, ".cm-content", "# one two!");
  },
);

visit("a link from the release opens", async (page, open) => {
  const sample = new URL("../../tests/releases/51ef9fd/playground/fragment.txt", import.meta.url);
  const other = await open(page.url() + readFileSync(sample, "utf8").trim());
  await see(other, ".cm-content", "evidence 語");
  await see(other, ".race .counter", "Step 4 of 4");
});
