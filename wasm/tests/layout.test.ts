// What can be seen: while the page loads, in the diagram, and on a narrow screen.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { add, choose, openTab, press, run, see } from "./support/actions";
import { visit } from "./support/browser";
import { example } from "./support/samples";

const PHONE = { viewport: { width: 320, height: 640 }, isMobile: true, hasTouch: true };

/** Holds back the requests for a file until the function that it gives is called. */
async function holdBack(page: Page, file: RegExp): Promise<() => void> {
  let release: () => void = () => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.context().route(file, (route) => released.then(() => route.continue()));
  return release;
}

visit(
  "the diagram's place says that it is loading, and then that it is being drawn",
  async (page) => {
    const [module, layout] = [await holdBack(page, /\.wasm$/), await holdBack(page, /elk-worker/)];
    await page.reload({ waitUntil: "commit" });
    const board = page.locator("#panel-diagram .board");
    await see(board, "Loading flowlock…");
    module();
    await see(board, "Drawing…");
    layout();
    await page.locator(".machine").waitFor();
    assert.equal(await board.getByRole("status").count(), 0);
  },
);

for (const [screen, options] of Object.entries({ "a wide screen": {}, "a phone": PHONE })) {
  visit(
    `on ${screen}, a large diagram's captions can be read, and no button covers it`,
    async (page) => {
      if (screen === "a phone") await press(page, "More settings");
      await choose(page, "Scenario", "symphony");
      await page
        .locator(".state", { hasText: /merging/i })
        .first()
        .waitFor();
      const sizes = await page
        .locator(".machine text")
        .evaluateAll((texts: SVGTextElement[]) =>
          texts.map(
            (it) => parseFloat(getComputedStyle(it).fontSize) * (it.getScreenCTM()?.a ?? 0),
          ),
        );
      assert.ok(Math.min(...sizes) > 10.9, `the smallest text has ${Math.min(...sizes)} px`);

      const canvas = page.locator("#panel-diagram .canvas");
      for (const name of ["Zoom in", "Zoom out"]) {
        const [tool, area] = [
          await page.getByRole("button", { name }).boundingBox(),
          await canvas.boundingBox(),
        ];
        assert.ok(tool && area && tool.y + tool.height <= area.y, name);
      }
      await press(page, "Fit");
      assert.ok(
        await canvas.evaluate(
          (it: HTMLElement) =>
            it.scrollWidth <= it.offsetWidth && it.scrollHeight <= it.offsetHeight,
        ),
      );
    },
    options,
  );
}

visit(
  "at 320 px the header fits, and no view or dialog is wider than the screen",
  async (page) => {
    const assertFits = async (place: string) => {
      const rights = await page
        .locator("html, dialog, .masthead button, [role=tab]")
        .evaluateAll((all) =>
          all.map((it) => Math.floor(it.getBoundingClientRect().left) + it.scrollWidth),
        );
      assert.ok(Math.max(...rights) <= 320, `${place} reaches to ${Math.max(...rights)} px`);
    };
    const views = {
      Diagram: ".machine",
      "Task graph": ".task-graph",
      "Race by hand": ".choices",
      Gallery: ".gallery button",
    };
    for (const [view, content] of Object.entries(views)) {
      await openTab(page, view);
      await page.locator(content).first().waitFor();
      await assertFits(view);
    }
    await press(page, "More settings");
    await run(page, "Simulate");
    await see(page, "exclusive-claim is violated");
    await assertFits("Simulate");
    await add(page, { "tickets.csv": example("logs/tickets.csv") });
    await press(page, /^Set Fields to/);
    await see(page, "Time in each state");
    await assertFits("Audit");
    for (const dialog of ["Language", "Your work", "Share"]) {
      await press(page, dialog);
      await page.getByRole("dialog").waitFor();
      await assertFits(dialog);
      await press(page, "Close");
    }
  },
  PHONE,
);
