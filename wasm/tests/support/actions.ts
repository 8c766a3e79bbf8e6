// What a visitor does on the page.

import type { Locator, Page } from "playwright-core";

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

export async function run(page: Page, command: "Simulate" | "Verify" | "Compare"): Promise<void> {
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
  await page.locator(".cm-content").dispatchEvent("drop", { dataTransfer });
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
