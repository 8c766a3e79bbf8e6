// Share links, and the edits that must outlive them.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { gzipSync } from "node:zlib";
import {
  choose,
  drop,
  enter,
  openTab,
  press,
  see,
  shareLink,
  step,
  write,
} from "./support/actions";
import { visit } from "./support/browser";

visit("a share link restores everything, in a browser that has never seen it", async (page) => {
  await drop(page, { "extra.wf": "overlay naïve { evidence 語 }" });
  await see(page.locator(".cm-content"), "naïve");
  await choose(page, "Protocol", "lock-file");
  await enter(page, "Tasks", "chains:3x1");
  await openTab(page, "Simulate");
  await enter(page, "Seed", "42");
  await openTab(page, "Race by hand");
  await step(page, 1, "worker-2", /^picks/);
  const link = await shareLink(page);
  assert.match(link, /\/#v1\.[\w-]+$/);

  await page.evaluate(() => {
    localStorage.clear();
  });
  const other = await page.context().newPage();
  await other.goto(link);
  await see(other.locator(".cm-content"), "evidence 語");
  await see(other.locator(".narration"), /worker-2 picks/);
  await other.getByRole("button", { name: "naïve", pressed: true }).waitFor();
  assert.equal(await other.getByLabel("Protocol").inputValue(), "lock-file");
  assert.equal(await other.getByLabel("Seed").inputValue(), "42");
  assert.equal(await shareLink(other), link);
});

visit("edits survive a reload, and the opening of a link here or in another tab", async (page) => {
  const link = await shareLink(page);
  await write(page, "# mine");
  const other = await page.context().newPage();
  await other.goto(link);
  await see(other, "Opened a shared link.");
  await write(other, "# theirs");
  for (const [tab, text] of [
    [page, "# mine"],
    [other, "# theirs"],
  ] as const) {
    await tab.reload();
    await write(tab, "");
    await see(tab, text);
  }

  await page.goto(link);
  await see(page, "Opened a shared link.");
  await page.reload();
  await press(page, "Your work");
  // The latest is the one that is open, then come "theirs" and "mine".
  await press(page.locator(".saved li").last(), "Open");
  await write(page, "");
  await see(page, "# mine");
});

visit("two tabs that start on the same work do not overwrite each other", async (page) => {
  await write(page, "# both");
  const other = await page.context().newPage();
  await other.goto(page.url());
  await see(other, "No findings");
  await write(page, " and mine");
  await other.waitForFunction(() => JSON.stringify(localStorage).includes("and mine"));
  await openTab(other, "Gallery");
  await page.reload();
  await write(page, "");
  await see(page, "# both and mine");
});

visit("a link that is opened twice is kept once", async (page) => {
  const link = await shareLink(page);
  await write(page, "# mine");
  for (let time = 0; time < 2; time++) {
    await page.goto(link);
    await see(page, "Opened a shared link.");
    await press(page, "Dismiss");
  }
  await press(page, "Your work");
  assert.equal(await page.locator(".saved li").count(), 2);
});

visit("a damaged or oversized link gets a clear message, and loses no edits", async (page) => {
  const [home = "", fragment = ""] = (await shareLink(page)).split("#");
  const packed = (text: string) => `v1.${gzipSync(text).toString("base64url")}`;
  const cases = [
    [fragment.slice(0, -20), "is damaged"],
    ["v1.%%%", "is damaged"],
    [packed('{"files":[{"name":7}]}'), "is damaged"],
    [fragment.replace("v1", "v2"), "is of version 2"],
    [`v1.${"A".repeat(300_000)}`, "is too large"],
    [packed(" ".repeat(50_000_000)), "is too large"],
  ] as const;
  await write(page, "# mine");
  for (const [damaged, message] of cases) {
    await page.goto(`${home}#${damaged}`);
    await see(page.getByRole("alert"), `This link ${message}`);
    await press(page, "Dismiss");
  }
  await page.reload();
  await write(page, "");
  await see(page, "# mine");
});

visit("files that no link can hold are not shared", async (page) => {
  await drop(page, { "noise.wf": `# ${randomBytes(210_000).toString("base64")}` });
  await page.getByRole("button", { name: "noise.wf", exact: true }).waitFor();
  await press(page, "Share");
  await see(page.getByRole("alert"), "too large to share");
});
