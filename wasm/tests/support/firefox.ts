// Visits to the built page in Firefox, which is `$FIREFOX` or the one on the PATH. Playwright drives
// only a Firefox of its own, so this goes through Puppeteer and WebDriver BiDi.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { type Page, launch } from "puppeteer-core";
import { PATIENCE_MILLIS, findProgram } from "./programs";
import { serve } from "./site";

const [uploads, downloads] = ["uploads", "downloads"].map((name) =>
  mkdtempSync(join(tmpdir(), `flowlock-${name}-`)),
) as [string, string];
const site = await serve();
const browser = await launch({
  browser: "firefox",
  executablePath: findProgram("FIREFOX", "firefox-esr", "firefox"),
  timeout: 3 * PATIENCE_MILLIS,
  defaultViewport: { width: 1360, height: 860 },
  extraPrefsFirefox: {
    "browser.download.folderList": 2,
    "browser.download.dir": downloads,
    "browser.download.alwaysOpenPanel": false,
  },
});
after(async () => {
  await browser.close();
  site.close();
  for (const folder of [uploads, downloads]) rmSync(folder, { recursive: true });
});

/** A test in a fresh profile. Any error in the console fails it. `open` gives a further tab. */
export function visit(
  name: string,
  body: (page: Page, open: (address: string) => Promise<Page>) => Promise<void>,
): void {
  test(`Firefox: ${name}`, async () => {
    const context = await browser.createBrowserContext();
    const faults: string[] = [];
    const open = async (address: string) => {
      const page = await context.newPage();
      page.setDefaultTimeout(PATIENCE_MILLIS);
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("pageerror", (error) => faults.push(String(error)));
      await page.goto(address);
      return page;
    };
    try {
      const page = await open(site.url);
      await page.waitForSelector(".machine");
      await body(page, open);
    } finally {
      await context.close();
      assert.deepEqual(faults, []);
    }
  });
}

/** Waits for a shown element that fits the selector, and has the text in it or in its label. */
export async function see(page: Page, selector: string, text: string) {
  const find = (selector: string, text: string) =>
    [...document.querySelectorAll(selector)].find(
      (it) => it.checkVisibility() && `${it.ariaLabel ?? ""} ${it.textContent}`.includes(text),
    );
  // Animation frames, by which it polls otherwise, stop in a tab that is in the background.
  return page.waitForFunction(find, { polling: 50 }, selector, text);
}

export async function press(
  page: Page,
  text: string,
  selector = "button:not([role=tab])",
): Promise<void> {
  await page.bringToFront();
  const found = (await see(page, selector, text)).asElement();
  assert.ok(found);
  await (await found.toElement("button")).click();
}

/** Adds to the end of the open file. */
export async function type(page: Page, text: string): Promise<void> {
  await page.bringToFront();
  await page.focus(".cm-content");
  await page.keyboard.down("Control");
  await page.keyboard.press("End");
  await page.keyboard.up("Control");
  await page.keyboard.type(text);
}

export async function add(page: Page, name: string, content: string | Buffer): Promise<void> {
  writeFileSync(join(uploads, name), content);
  const picker = await page.$("input[type=file]");
  assert.ok(picker);
  await picker.uploadFile(join(uploads, name));
  await see(page, ".file.is-open", name);
}

/** The file that a button saves. Firefox writes it under another name until it is whole. */
export async function saved(page: Page, button: string, name: string): Promise<Buffer> {
  await press(page, button);
  const deadline = AbortSignal.timeout(PATIENCE_MILLIS);
  for (;;) {
    const names = readdirSync(downloads);
    const isWhole = names.includes(name) && !names.some((it) => it.endsWith(".part"));
    const content = isWhole ? readFileSync(join(downloads, name)) : undefined;
    if (content?.length) return content;
    await setTimeout(50, undefined, { signal: deadline });
  }
}
