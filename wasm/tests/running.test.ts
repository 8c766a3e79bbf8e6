// Simulating, verifying, racing by hand and comparing.

import assert from "node:assert/strict";
import {
  add,
  choose,
  drop,
  enter,
  openTab,
  press,
  run,
  see,
  seeHeadline,
  step,
  valueOf,
} from "./support/actions";
import { visit } from "./support/browser";
import { inTerminal } from "./support/command";
import { example } from "./support/samples";

visit(
  "`dag-race` from the gallery finds a double claim, with a timeline to scrub",
  async (page) => {
    await openTab(page, "Gallery");
    await press(page, /^dag-race /);
    await press(page, "Simulate");
    await see(page, /both believe that they hold schema/);
    await see(page.locator(".is-mistaken"), /It holds schema.*The store says that worker-\d does/);
    await page.getByRole("slider").fill("0");
    await see(page, "Nothing has happened yet.");
    assert.equal(await page.locator(".is-mistaken").count(), 0);

    await choose(page, "Run to show", "The whole run with seed 0");
    await see(page, /Step \d+ of \d{2,} · at 0:00/);
    await press(page, "To the end");
    await see(page, /Every task is finished, but the run violated exclusive-claim/);
  },
);

visit("the same race can be made by hand, undone, and met with a crash", async (page) => {
  await choose(page, "Scenario", "dag-race");
  await openTab(page, "Race by hand");
  let number = 0;
  for (const choice of [/^picks schema/, /^reads schema/, /^writes schema/]) {
    for (const agent of ["worker-1", "worker-3"]) await step(page, ++number, agent, choice);
  }
  await see(page, "worker-1 and worker-3 both believe that they hold schema.");
  await press(page, "Undo");
  await see(page, "Step 5 of 5");
  assert.equal(await page.getByText("is violated").count(), 0);
  await step(page, 6, "worker-1", /^crashes/);
  await see(page.getByRole("group", { name: "worker-1" }), "crashed");

  await choose(page, "Protocol", "atomic");
  await see(page, /your step \d cannot be taken/);
});

visit(
  "verify finds the example's race, which can be taken over, and atomic verifies",
  async (page) => {
    await run(page, "Verify");
    await see(page, "exclusive-claim is violated");
    await press(page, "Go on by hand");
    await see(page.locator(".race"), "exclusive-claim is violated");

    await choose(page, "Protocol", "atomic");
    await openTab(page, "Verify");
    await see(page, "This result is out of date");
    await press(page, "Verify");
    await see(page.locator(".headline.good"), /^Every property holds$/);
  },
);

visit("a pass on the shortest routes says so, and its warning can be taken over", async (page) => {
  const backdoor = example("backdoor.wf");
  await drop(page, { "backdoor.wf": backdoor });
  await see(page.locator(".caption"), "backdoor");
  await run(page, "Verify");
  await see(page, "Every property holds on the shortest routes, with 1 warning");
  await see(page, /Exits never taken: reviewing -> fixing/);
  await see(page, "Step 11 of 11");

  await press(page, "Go on by hand");
  await see(page.locator(".race"), "unapproved is violated");
  assert.equal(await page.getByLabel("Routes", { exact: true }).inputValue(), "any");
});

visit(
  "a long search shows its progress and cancels, and one at its limit is inconclusive",
  async (page) => {
    await choose(page, "Scenario", "dag-race");
    await choose(page, "Protocol", "lock-file");
    await enter(page, "Agents", "12");
    await enter(page, "Tasks", "chains:12x9");
    await run(page, "Verify");
    await see(page, /states so far/);
    await press(page, "Cancel");
    await see(page, /Cancelled after [\d,]+ states, with no result/);

    await enter(page, "Most states", "500");
    await press(page, "Verify");
    await see(page.locator(".headline"), "Inconclusive");
  },
);

visit("a wrong setting gets its message", async (page) => {
  await openTab(page, "Simulate");
  await enter(page, "Runs", "1.5");
  await press(page, "Simulate");
  await see(page, "Runs must be a whole number");
  await enter(page, "Runs", "1,500");
  await enter(page, "Faults", "crsh");
  await press(page, "Simulate");
  await see(page, /did you mean crash/);
});

visit("a click on the timeline goes to that step", async (page) => {
  await run(page, "Verify");
  await page.locator(".verb").getByText("reads").first().click();
  await see(page.locator(".narration"), /worker-1 reads/);
});

visit(
  "the gallery keeps a case with its variants, and opens the chosen one's source",
  async (page) => {
    await openTab(page, "Gallery");
    await page.getByLabel("Filter the scenarios").fill("short-timeout");
    assert.equal(await page.locator(".gallery button").count(), 3);
    await press(page, /^file-handoff-no-marker /);
    await see(page.locator(".cm-activeLine"), "scenario file-handoff-no-marker");
  },
);

visit("the gallery has every standard scenario under a subject", async (page) => {
  const { scenarios } = inTerminal("list") as { scenarios: { name: string }[] };
  await openTab(page, "Gallery");
  const names = page.locator(".gallery button b");
  assert.deepEqual((await names.allInnerTexts()).sort(), scenarios.map(({ name }) => name).sort());
  assert.equal(await page.getByRole("region", { name: "Other", exact: true }).count(), 0);
  await see(page.getByRole("region", { name: "Reviews and merges" }), "stale-approval-fixed");
  await press(page, "Real orchestrators");
  assert.deepEqual(await page.locator(".gallery h2").allInnerTexts(), ["Real orchestrators"]);
  await press(page, /^gastown /);
  assert.equal(await valueOf(page, "Scenario"), "gastown");
});

const LIFE_CYCLE = `workflow built {
  var tries: 0..2
  shared var frozen
  state pending initial -> working
  state working active -> testing
  state testing -> merged 75%, broken 25%
  state broken -> working
  state merged done
  role dev { pulls; var mood: calm, cross }
  action count { on entering broken; add tries }
  action freeze { may not frozen; set frozen }
}
scenario built { workflow built; tasks chains:1x1; agents 1 }`;

visit("the diagram has the odds of each outcome", async (page) => {
  await add(page, { "built.wf": LIFE_CYCLE });
  await page
    .getByRole("link", { name: "Outcome: testing leads to broken in 25% of cases" })
    .waitFor();
  assert.deepEqual(await page.locator(".machine .odds text").allTextContents(), ["75%", "25%"]);
});

visit(
  "a race by hand offers actions and outcomes, and the store shows the variables",
  async (page) => {
    await add(page, { "built.wf": LIFE_CYCLE });
    await openTab(page, "Race by hand");
    await see(page.locator(".store .shared"), "frozen = clear");
    await see(page.locator(".record"), "tries = 0");
    await see(page.getByRole("group", { name: "dev-1" }), "mood = calm");
    await step(page, 1, "The system", /freeze/);
    await see(page.locator(".store .shared .is-set"), "frozen = set");

    const outcomes = page.getByRole("group", { name: "The world outside" }).getByRole("button");
    let number = 1;
    while ((await outcomes.count()) === 0)
      await step(page, ++number, "dev-1", /^(?!crashes|stalls)/);
    assert.equal(await outcomes.count(), 2);
    await step(page, number + 1, "The world outside", /broken.*25%/);
    await see(page.locator(".record .is-set"), "tries = 1");
  },
);

visit(
  "advice names the page's fields and not flags, and can be followed with a click",
  async (page) => {
    await choose(page, "Scenario", "dag-race");
    await choose(page, "Protocol", "atomic");
    await openTab(page, "Verify");
    await enter(page, "Most states", "20");
    await press(page, "Verify");
    await see(page, "Use fewer agents: “Agents: 2”.");
    assert.doesNotMatch(await page.locator("#panel-verify").innerText(), /--[a-z]|flowlock \w/);
    await press(page, "Set Agents to 2");
    await press(page, "Set Tasks to chains:2x2");
    await enter(page, "Most states", "");
    await press(page, "Verify");
    await seeHeadline(
      page,
      "unsure",
      /^dag-race: Every property holds .*, with 2 expectations not judged$/,
    );

    await enter(page, "Faults", "crsh");
    await press(page, "Verify");
    await see(page.getByRole("alert"), /^“Faults”: /);
  },
);

visit("a double click does not cancel a run", async (page) => {
  await openTab(page, "Simulate");
  await enter(page, "Runs", "100,000,000");
  await page.getByRole("button", { name: "Simulate" }).dblclick();
  await see(page, /of 100,000,000 runs/);
  await page.getByLabel("Runs", { exact: true }).press("Enter");
  assert.equal(await page.getByText("Cancelled").count(), 0);
  await page.getByRole("button", { name: "Cancel" }).dblclick();
  await see(page, /Cancelled after [\d,]+ runs/);
});

visit("the second click of a double click injects no fault", async (page) => {
  await openTab(page, "Race by hand");
  await step(page, 1, "worker-1", /^picks/);
  // The first click has taken a step, and a fault now lies under the pointer.
  await page
    .getByRole("group", { name: "worker-1" })
    .getByRole("button", { name: /^crashes/ })
    .hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await step(page, 2, "worker-1", /^reads/);
  assert.equal(await page.getByText("crashed").count(), 0);
});

visit("once the page has loaded, runs need no network", async (page) => {
  await run(page, "Simulate");
  await seeHeadline(page, "bad", "violated");
  await page.context().setOffline(true);
  await choose(page, "Protocol", "atomic");
  await press(page, "Simulate");
  await seeHeadline(page, "good", "No violation found");
  await run(page, "Verify");
  await seeHeadline(page, "good", "Every property holds");
  await press(page, "Language");
  await page.getByRole("dialog").getByRole("heading", { name: "Variables" }).first().waitFor();
});

visit("compare draws its charts", async (page) => {
  await run(page, "Compare");
  await see(page.frameLocator("iframe").locator(".chart").first(), "reviewed");
  await see(page.frameLocator("iframe").locator(".chart").first(), "kanban");

  const warning = page.getByText("Compare again");
  assert.equal(await warning.isVisible(), false);
  await press(page.getByRole("group", { name: "Workflows to compare" }), "kanban");
  await warning.waitFor();
});
