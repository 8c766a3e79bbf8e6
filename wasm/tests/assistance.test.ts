// Help with the language: completion, hover, typing a block, and the reference.

import assert from "node:assert/strict";
import { pasteOver, press, saved, see } from "./support/actions";
import { visit } from "./support/browser";

visit(
  "completion offers keywords, the workflow's own names and standard definitions",
  async (page) => {
    await pasteOver(
      page,
      'workflow w {\n  state "🦀" initial -> finished\n  state finished done\n  ',
    );
    for (const [typed, offered, line] of [
      ["evid", /^evidence\s*keyword/, "evidence"],
      [
        " ok; gate entering fini",
        /^finished\s*state of workflow w/,
        "evidence ok; gate entering finished",
      ],
      [
        " requires ok }\nscenario s { protocol fenc",
        /^fenced-lease\s*protocol in the standard/,
        "scenario s { protocol fenced-lease",
      ],
    ] as const) {
      await page.keyboard.type(typed);
      await page
        .getByRole("option")
        .and(page.locator("li:first-child"))
        .filter({ hasText: offered })
        .waitFor();
      await page
        .locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)")
        .waitFor();
      await page.keyboard.press("Tab");
      assert.equal((await page.locator(".cm-activeLine").innerText()).trim(), line);
    }
  },
);

visit("hover explains a name and a keyword, and a description stays text", async (page) => {
  const hover = page.locator(".markdown.hover");
  await page.locator(".cm-line", { hasText: "var rounds" }).getByText("rounds").hover();
  await see(hover, /gate rejected -> working only if rounds < 2/);

  await pasteOver(page, 'protocol odd from atomic { describe "<img src=x> *a* [b](c)" }');
  await page.locator(".cm-line").getByText("odd").hover();
  await see(hover, "<img src=x> *a* [b](c)");
  assert.equal(await hover.locator("img, a, em").count(), 0);
  await page.locator(".cm-line").getByText("describe").hover();
  await see(hover.locator("code"), /^describe/);
});

visit("a block that is typed key by key is indented, and has no surplus brace", async (page) => {
  await press(page, "New file");
  await page.keyboard.type("typed\nworkflow typed {\nstate a initial");
  // Enter must make a new line, even while the list is open.
  await page.getByRole("option", { name: /^initial/ }).waitFor();
  await page.keyboard.type(" -> b\nstate b active -> c {\nlimit 1\n}\nstate c done\n}");
  assert.equal(
    (await saved(page, "Download typed.wf")).toString(),
    "workflow typed {\n  state a initial -> b\n  state b active -> c {\n    limit 1\n  }\n  state c done\n}",
  );
});

visit("the language's reference opens in the page, and its links lead within it", async (page) => {
  await press(page, "Language");
  const reference = page.getByRole("dialog", { name: "Language" });
  await see(reference.locator("pre .tok-keyword"), "workflow");
  assert.equal(await reference.locator("article").count(), 2);
  await reference.locator("article").last().getByRole("link").first().click();
  assert.equal(new URL(page.url()).hash, "");
  await press(reference, "Close");
  await reference.waitFor({ state: "detached" });
});
