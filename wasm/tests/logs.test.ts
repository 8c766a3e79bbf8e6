// Logs, which are audited.

import assert from "node:assert/strict";
import { add, choose, enter, press, see, seeFiles, seeHeadline, state } from "./support/actions";
import { visit } from "./support/browser";
import { example, shared } from "./support/samples";

visit(
  "a log is added, its fields are named with a click, and it is held against a workflow",
  async (page) => {
    await add(page, {
      "tickets.csv": example("logs/tickets.csv"),
      "team.wf": example("logs/team.wf"),
    });
    await see(page.getByRole("alert"), "is in no format that flowlock knows");
    await press(page, "Set Fields to task=ticket,time=at,state=status,agent=who");
    await seeHeadline(page, "bad", "tickets.csv: 2 errors against team");
    await see(page.getByRole("row", { name: /reviewing -> pending/ }), "10%");
    await press(page, /^search moves from working to completed/);
    await see(page.locator(".cm-activeLine"), "search,2026-03-14 10:21:00,completed,ann");
    assert.equal(await page.locator(".findings .finding.error").count(), 0);

    await choose(page, "Against", "no workflow");
    await enter(page, "Only where", "ticket=search, ticket=login");
    await press(page, "Audit");
    await seeHeadline(page, "unsure", "with no workflow to judge its moves by");
    await see(page.locator(".headline"), /events of 2 tasks/);
  },
);

visit("beads' events need no settings, and a workflow is learnt from them", async (page) => {
  await add(page, { "events.jsonl": shared("histories/samples/beads-events/events.jsonl") });
  await see(page, "Read as beads' events.");
  assert.equal(await page.locator(".findings .finding.error").count(), 0);
  await press(page, "Learn a workflow from it");
  await state(page, "closed").waitFor();
  await seeFiles(page, ["events.jsonl", "observed.wf"]);
});

visit("a log that was taken for a task list can be read as a log", async (page) => {
  await add(page, {
    "moves.json": '[{"id": "a", "at": 1, "to": "open"}, {"id": "a", "at": 2, "to": "done"}]',
  });
  await press(page, "Read it as a log");
  await press(page, "Set Fields to task=id,time=at,state=to");
  await see(page.locator(".headline"), "2 events of 1 task.");
  await see(page, "No findings");
});
