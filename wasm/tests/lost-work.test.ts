// The ways in which work could be lost: links, tabs, Undo, and line endings.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import {
  add,
  anotherTab,
  choose,
  drop,
  enter,
  openTab,
  pasteOver,
  press,
  saved,
  see,
  seeFiles,
  shareLink,
  step,
  valueOf,
  write,
} from "./support/actions";
import { visit } from "./support/browser";
import { EXAMPLE, example } from "./support/samples";

function editor(page: Page) {
  return page.locator(".cm-content");
}

async function workTexts(page: Page): Promise<string[]> {
  await press(page, "Your work");
  const entries = page.getByRole("list", { name: "Saved work" }).getByRole("listitem");
  return entries.allInnerTexts();
}

async function raceSixSteps(page: Page): Promise<void> {
  await openTab(page, "Race by hand");
  let number = 0;
  for (const choice of [/^picks/, /^reads/, /^writes/]) {
    for (const agent of ["worker-1", "worker-2"]) await step(page, ++number, agent, choice);
  }
}

visit("editing your own link leaves the original as it was", async (page) => {
  await pasteOver(page, "# original");
  const other = await anotherTab(page, await shareLink(page));
  await see(other, "Opened a shared link.");
  await pasteOver(other, "# copy");
  const [copy, original, ...more] = await workTexts(other);
  assert.match(copy ?? "", /from a link.*# copy/s);
  assert.match(original ?? "", /# original/);
  assert.deepEqual(more, []);
  await page.reload();
  await see(editor(page), "# original");
});

visit("one Undo brings back two removed files, with their setup", async (page) => {
  await add(page, { "extra.wf": "overlay extra { evidence notes }" });
  await page.getByRole("button", { name: "extra", pressed: true }).waitFor();
  await press(page, "Remove extra.wf");
  await press(page, "Remove team.wf");
  await see(page, "Removed extra.wf and team.wf.");
  await press(page, "Undo");
  await seeFiles(page, ["team.wf", "extra.wf"]);
  await page.getByRole("button", { name: "extra", pressed: true }).waitFor();
  assert.equal(await valueOf(page, "Scenario"), "small-team");
});

visit("a double click on a tab's × loses no file", async (page) => {
  await add(page, { "team.wf": "# one", "tame.wf": "# two" });
  await see(editor(page), "# one");
  await page.getByRole("button", { name: "Remove team.wf" }).dblclick();
  await press(page, "Undo");
  await seeFiles(page, ["team.wf", "tame.wf"]);
});

visit("a removed file can be restored after a reload", async (page) => {
  await pasteOver(page, "# mine");
  await press(page, "Remove team.wf");
  await page.reload();
  await add(page, { "team.wf": "# another" });
  await press(page, "Your work");
  await press(page.getByRole("list", { name: "Removed files" }), "Restore");
  await see(editor(page), "# mine");
  await seeFiles(page, ["team-2.wf", "team.wf"]);
});

visit(
  "Undo brings back a replaced file after a keystroke, and keeps later settings",
  async (page) => {
    await pasteOver(page, "workflow earlier from solo {}");
    await see(page.locator(".caption"), "earlier");
    await drop(page, { "team.wf": "workflow later from solo {}" });
    await see(page.locator(".caption"), "later");
    await write(page, " # typed");
    await choose(page, "Protocol", "lock-file");
    await press(page, "Undo");
    await see(page.locator(".caption"), "earlier");
    assert.equal(await editor(page).innerText(), "workflow earlier from solo {}");
    assert.equal(await valueOf(page, "Protocol"), "lock-file");

    await press(page, "Redo");
    await see(page.locator(".caption"), "later");
    assert.equal(await editor(page).innerText(), "workflow later from solo {} # typed");
  },
);

visit("the editor's own undo also leads back to a replaced text", async (page) => {
  await pasteOver(page, "# earlier");
  await drop(page, { "team.wf": "# later" });
  await see(editor(page), "# later");
  await write(page, "!");
  await page.keyboard.press("ControlOrMeta+z");
  await page.keyboard.press("ControlOrMeta+z");
  await see(editor(page), "# earlier");
});

visit("a click in an idle tab does not bring its old text back", async (page) => {
  await pasteOver(page, "# old");
  const idle = await anotherTab(page);
  await see(editor(idle), "# old");
  await pasteOver(page, "# latest");
  await see(editor(idle), "# latest");
  await openTab(idle, "Gallery");
  const reopened = await anotherTab(page);
  await see(editor(reopened), "# latest");
  assert.equal((await workTexts(reopened)).length, 1);
});

visit(
  "nor does a click in a tab that slept through the edit, or that has other work",
  async (page) => {
    const unrelated = await anotherTab(page);
    await unrelated.locator(".machine").waitFor();
    await pasteOver(page, "# old");
    const asleep = await page.context().newPage();
    await asleep.addInitScript(`addEventListener("storage", (it) => {
    window.missed = it.newValue;
    it.stopImmediatePropagation();
  })`);
    await asleep.goto(page.url());
    await see(editor(asleep), "# old");
    await pasteOver(page, "# latest");
    await asleep.waitForFunction(`window.missed?.includes("# latest")`);
    await openTab(asleep, "Gallery");
    await openTab(unrelated, "Gallery");
    await see(editor(asleep), "# latest");
    await see(editor(await anotherTab(page)), "# latest");
  },
);

visit(
  "Undo in a race takes back one step wherever you look, and Redo takes it again",
  async (page) => {
    await raceSixSteps(page);
    for (let time = 0; time < 3; time++) await press(page, "One step back");
    await see(page, "Step 3 of 6");
    await press(page, "Undo");
    await see(page, "Step 5 of 5");
    await press(page, "Redo");
    await see(page, "Step 6 of 6");
    await see(page, "exclusive-claim is violated");
  },
);

visit(
  "the steps that a new choice, a restart or another scenario drops can be restored",
  async (page) => {
    await raceSixSteps(page);
    const drops = [
      async () => {
        await page.getByRole("slider").fill("3");
        await see(page.locator(".narration"), /worker-1 reads/);
        await step(page, 4, "worker-1", /^writes/);
      },
      () => press(page, "Start again"),
      () => choose(page, "Scenario", "dag-race"),
    ];
    for (const dropSteps of drops) {
      await dropSteps();
      await see(page, /Dropped \d steps of your race/);
      await page.getByText("Step 6 of 6").waitFor({ state: "detached" });
      await press(page, "Restore");
      await see(page, "Step 6 of 6");
    }
  },
);

visit("an edit to one line of a CRLF file changes that line alone", async (page) => {
  const text = "\uFEFFworkflow crlf from solo {\r\n  # note\r\n}\r\n";
  await add(page, { "crlf.wf": text });
  await page.locator(".cm-line", { hasText: "# note" }).click();
  await page.keyboard.press("End");
  await page.keyboard.insertText("d");
  await see(page.locator(".caption"), "crlf");
  assert.equal((await saved(page, "Download crlf.wf")).toString(), text.replace("note", "noted"));
});

visit("mixed line endings stay as they are, and a new line gets its neighbour's", async (page) => {
  await add(page, { "mixed.wf": "# a\n# b\r\n# c\n# d\r\n" });
  await page.locator(".cm-line", { hasText: "# b" }).click();
  await page.keyboard.press("End");
  await page.keyboard.insertText("\n# new");
  await page.reload();
  const text = (await saved(page, "Download mixed.wf")).toString();
  assert.equal(text, "# a\n# b\r\n# new\r\n# c\n# d\r\n");
});

visit(
  "lines that a phone's keyboard inserts at once change no other line",
  async (page) => {
    await write(page, "# one\n# two");
    assert.equal((await saved(page, "Download team.wf")).toString(), `${EXAMPLE}# one\n# two`);
  },
  { viewport: { width: 320, height: 640 }, isMobile: true, hasTouch: true },
);

visit("a full storage is shown until there is room again, and Undo still works", async (page) => {
  await write(page, "# mine");
  await page.evaluate(() => {
    for (let [key, size] = [0, 1 << 22]; size >= 1;) {
      try {
        localStorage.setItem(`filler ${key++}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await drop(page, { "team.wf": `# ${"long ".repeat(1_000)}` });
  await see(page, "Replaced team.wf.");
  await see(page, "Not saved");
  await press(page, "Undo");
  await page.getByText("Not saved").waitFor({ state: "hidden" });
  await page.reload();
  assert.equal((await saved(page, "Download team.wf")).toString(), `${EXAMPLE}# mine`);
});

visit("entries under Your work can be told apart, and named", async (page) => {
  await write(page, "# the first try");
  await press(page, "Your work");
  await press(page, "Start from the example");
  await write(page, "# the second try");
  const [second, first] = await workTexts(page);
  assert.match(second ?? "", /small-team.*# the second try/s);
  assert.match(first ?? "", /# the first try/);

  await press(page.locator(".saved li").last(), "Rename");
  await page.keyboard.type("Tuesday\n");
  await page.reload();
  assert.match((await workTexts(page))[1] ?? "", /^Tuesday/);
});

visit("the editor's undo brings back the setup and the race with the text", async (page) => {
  await enter(page, "Faults", "crash");
  await press(page, "git");
  await raceSixSteps(page);
  for (const replacement of ["", "workflow other from solo {}\nscenario other {}"]) {
    await editor(page).focus();
    await page.keyboard.press("ControlOrMeta+a");
    await (replacement ? page.keyboard.insertText(replacement) : page.keyboard.press("Delete"));
    await page.locator("option[value=small-team]").waitFor({ state: "detached" });
    await page.keyboard.press("ControlOrMeta+z");
    await page.locator("option[value=small-team]").waitFor({ state: "attached" });
    await see(page, "exclusive-claim is violated");
    assert.equal(await valueOf(page, "Scenario"), "small-team");
    assert.equal(await valueOf(page, "Faults"), "crash");
    for (const name of ["parking", "git"])
      await page.getByRole("button", { name, exact: true, pressed: true }).waitFor();
    assert.equal(await page.locator(".notice").count(), 0);
  }
});

visit("settings that a scenario or another task list discards can be restored", async (page) => {
  await add(page, {
    "tasks.md": example("plans/search/tasks.md"),
    "estimates.csv": example("plans/search/estimates.csv"),
    "notes.wf": "overlay notes { evidence notes }",
  });
  await press(page, "notes.wf");
  const discards = [
    () => enter(page, "Tasks", "chains:1x1"),
    () => choose(page, "Scenario", "dag-race"),
    () => openTab(page, "Gallery").then(() => press(page, /^dag-race /)),
    () => write(page, "\nscenario other {}"),
  ];
  for (const discard of discards) {
    await discard();
    await see(page, /Dropped what was set for Tasks.* Estimates/);
    await press(page, "Restore");
    const fields = ["Scenario", "Tasks", "Estimates"].map((it) => valueOf(page, it));
    assert.deepEqual(await Promise.all(fields), ["", "tasks.md", "estimates.csv"]);
    await page.getByRole("button", { name: "notes", exact: true, pressed: true }).waitFor();
  }
});

visit("a tab whose work another tab deletes says so, and can save it again", async (page) => {
  await write(page, "# precious");
  const other = await anotherTab(page);
  await press(other, "Your work");
  await press(other, "Start from the example");
  await press(other, "Your work");
  other.once("dialog", (dialog) => void dialog.accept());
  await press(other, "Delete");
  await see(page, "Not saved");
  await see(page, "This work was deleted in another tab");
  await press(page, "Save it again");
  await page.reload();
  await see(page, "No findings");
  assert.equal((await saved(page, "Download team.wf")).toString(), `${EXAMPLE}# precious`);
});
