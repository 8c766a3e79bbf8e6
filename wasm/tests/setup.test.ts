// The setup follows what is typed, pasted and removed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { drop, press, see, state } from "./support/actions";
import { visit } from "./support/browser";

const EXAMPLE = readFileSync(new URL("../page/example.wf", import.meta.url), "utf8");

async function pasteOver(page: Page, text: string): Promise<void> {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

visit("a workflow that is pasted over the example is drawn", async (page) => {
  await pasteOver(page, "workflow mine from solo {}");
  await see(page.locator(".caption"), "mine");
  await page.keyboard.press("ControlOrMeta+z");
  await state(page, "reviewing").waitFor();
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
  await pasteOver(page, EXAMPLE.replace("overlay parking", "overlay resting"));
  await see(state(page, "parked"), "from resting");
  await pasteOver(page, "workflo");
  await page.locator(".finding.error").waitFor();
  assert.equal(await page.getByLabel("Scenario", { exact: true }).inputValue(), "small-team");
  await page.getByRole("button", { name: "resting", pressed: true }).waitFor();
});

visit("an overlay that is no longer defined can still be switched off", async (page) => {
  await drop(page, { "extra.wf": "overlay extra { evidence notes }" });
  await page.getByRole("button", { name: "extra", pressed: true }).waitFor();
  await drop(page, { "extra.wf": "" });
  await see(page.locator(".board .callout"), "extra");
  await press(page, "extra");
  await page.locator(".board .callout").waitFor({ state: "hidden" });
});
