// Visits to the built page in real Chromium, which is `$CHROMIUM` or the one on the PATH.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { type BrowserContextOptions, type Page, chromium } from "playwright-core";
import { PATIENCE_MILLIS, findProgram } from "./programs";
import { serve } from "./site";

const site = await serve();
const browser = await chromium.launch({
  executablePath: findProgram("CHROMIUM", "chromium"),
  // Chromium refuses to start its sandbox as root.
  chromiumSandbox: process.getuid?.() !== 0,
  args: ["--disable-gpu", "--disable-quic"],
});
after(async () => {
  await browser.close();
  site.close();
});

/** A test in a fresh profile. Any error in the console, or request to another origin, fails it. */
export function visit(
  name: string,
  body: (page: Page) => Promise<void>,
  options: BrowserContextOptions = {},
): void {
  test(name, async () => {
    const context = await browser.newContext({
      viewport: { width: 1360, height: 860 },
      ...options,
    });
    context.setDefaultTimeout(PATIENCE_MILLIS);
    const faults: string[] = [];
    context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("weberror", (error) => faults.push(error.error().message));
    await context.route(
      (url) => url.origin !== new URL(site.url).origin,
      (route) => {
        faults.push(`a request to ${route.request().url()}`);
        return route.abort();
      },
    );
    try {
      const page = await context.newPage();
      await page.goto(site.url);
      await page.locator(".machine").waitFor();
      await body(page);
    } finally {
      await context.close();
      assert.deepEqual(faults, []);
    }
  });
}
