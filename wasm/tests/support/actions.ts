// What a user does on the page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Locator, Page } from "playwright-core";
import { PATIENCE_MILLIS } from "./programs";

export function press(page: Page | Locator, name: string | RegExp): Promise<void> {
  return page.getByRole("button", { name, exact: true }).first().click();
}

/** Waits until the text is shown. */
export function see(page: Page | Locator, text: string | RegExp): Promise<void> {
  return page.getByText(text).filter({ visible: true }).first().waitFor();
}

export function openTab(page: Page, name: string): Promise<void> {
  return page.getByRole("tab", { name }).click();
}

export async function run(
  page: Page,
  command: "Simulate" | "Verify" | "Compare" | "Audit",
): Promise<void> {
  await openTab(page, command);
  await press(page, command);
}

export async function choose(page: Page, setting: string, value: string): Promise<void> {
  await page.getByLabel(setting, { exact: true }).selectOption(value);
}

export async function enter(page: Page, setting: string, value: string): Promise<void> {
  const field = page.getByLabel(setting, { exact: true }).filter({ visible: true });
  await field.fill(value);
  await field.blur();
}

/** Adds to the end of the open file. */
export async function write(page: Page, text: string): Promise<void> {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText(text);
}

export async function drop(page: Page, files: Record<string, string | Buffer>): Promise<void> {
  const contents = Object.entries(files).map(([name, data]) => ({
    name,
    bytes: [...Buffer.from(data)],
  }));
  const dataTransfer = await page.evaluateHandle((contents) => {
    const transfer = new DataTransfer();
    for (const { name, bytes } of contents)
      transfer.items.add(new File([new Uint8Array(bytes)], name));
    return transfer;
  }, contents);
  await page.locator("main").dispatchEvent("drop", { dataTransfer });
}

/** Drops files, and waits until the first of them is open. */
export async function add(page: Page, files: Record<string, string | Buffer>): Promise<void> {
  await drop(page, files);
  const [first = ""] = Object.keys(files);
  await page.getByLabel(`Text of ${first}`, { exact: true }).waitFor();
}

/** Only a drop that the browser itself makes can hold a folder. */
export async function dropFolder(page: Page, path: string): Promise<void> {
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await browser.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
}

export async function pasteOver(page: Page, text: string): Promise<void> {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** The file that a button saves. */
export async function saved(page: Page, button: string): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return readFileSync(await download.path());
}

export async function anotherTab(page: Page, address = page.url()): Promise<Page> {
  const other = await page.context().newPage();
  await other.goto(address);
  return other;
}

export function fileTabs(page: Page): Promise<string[]> {
  return page.locator(".file > button:first-child").allInnerTexts();
}

/** Waits until these are the files. They change only when the engine has read what was added. */
export async function seeFiles(page: Page, names: string[]): Promise<void> {
  const deadline = Date.now() + PATIENCE_MILLIS;
  while (!isDeepStrictEqual(await fileTabs(page), names) && Date.now() < deadline) await sleep(20);
  assert.deepEqual(await fileTabs(page), names);
}

export function valueOf(page: Page, setting: string): Promise<string> {
  return page.getByLabel(setting, { exact: true }).inputValue();
}

/** Waits for a headline of this tone. */
export function seeHeadline(page: Page, tone: "good" | "bad" | "unsure", text: string | RegExp) {
  const headline = page.locator(`.result:not(.is-stale) .headline.${tone} h2`);
  return headline.filter({ hasText: text, visible: true }).waitFor();
}

/** Takes one step of a race by hand, and waits until it is the step of that number. */
export async function step(
  page: Page,
  number: number,
  agent: string,
  choice: RegExp,
): Promise<void> {
  await press(page.getByRole("group", { name: agent }), choice);
  await see(page, `Step ${number} of ${number}`);
}

export async function shareLink(page: Page): Promise<string> {
  await press(page, "Share");
  const link = await page.getByLabel("Link").inputValue();
  await press(page, "Close");
  return link;
}

export function state(page: Page, name: string): Locator {
  return page
    .locator(".state")
    .filter({ has: page.locator(".name").getByText(name, { exact: true }) });
}
