// Saving and renaming files and diagrams.

import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { add, drop, press, saved, see, seeFiles, state, valueOf } from "./support/actions";
import { visit } from "./support/browser";
import { EXAMPLE, example } from "./support/samples";

const MARKUP = "<img src=x onerror=alert(1)>";

visit(
  "the diagram is saved as an SVG that stands alone, and as Mermaid",
  async (page) => {
    await add(page, {
      "odd.wf": `workflow odd { state "${MARKUP}" initial -> "é\u0001"; state "é\u0001" done }`,
    });
    await state(page, MARKUP).waitFor();
    const file = await saved(page, "Save as SVG");
    const viewer = await page.context().newPage();
    await viewer.goto(`data:image/svg+xml;base64,${file.toString("base64")}`);
    assert.deepEqual(await viewer.locator("text[font-weight='600']").allTextContents(), [
      MARKUP,
      "é\uFFFD",
    ]);
    assert.equal(await viewer.locator("img, script, parsererror").count(), 0);
    // The page is dark, and the file has the light colour of a finished state.
    assert.equal(await viewer.locator("rect[fill='rgb(227, 245, 233)']").count(), 1);

    const mermaid = (await saved(page, "Save as Mermaid")).toString();
    assert.match(mermaid, /^flowchart TD\n.*s0 --> s1/s);
    assert.doesNotMatch(mermaid, /<img/);
  },
  { colorScheme: "dark" },
);

visit(
  "all files are saved at once, as they came, and the archive can be added again",
  async (page) => {
    const files = {
      "windows.wf": "\uFEFF# é\r\n",
      "1.json":
        '{"id": "1", "subject": "Ship", "description": "", "status": "pending", "blocks": [], "blockedBy": []}',
    };
    await add(page, { "team.wf": `${EXAMPLE}# mine`, ...files });
    await see(page, "tasks: 1 ready");
    const archive = await saved(page, "Download all files");
    const texts = Object.entries(unzipSync(archive)).map(([name, it]) => [
      name,
      Buffer.from(it).toString(),
    ]);
    assert.deepEqual(Object.fromEntries(texts), {
      "team.wf": `${EXAMPLE}# mine`,
      "windows.wf": files["windows.wf"],
      "tasks/1.json": files["1.json"],
    });

    await press(page, "Your work");
    await press(page, "Start from the example");
    await page.getByText("tasks: 1 ready").waitFor({ state: "hidden" });
    await drop(page, { "flowlock.zip": archive });
    await seeFiles(page, ["team.wf", "windows.wf", "tasks"]);
    await see(page, "tasks: 1 ready");
    await drop(page, { "cut.zip": archive.subarray(0, 50) });
    await see(page.getByRole("alert"), "cut.zip is not a whole zip archive");
  },
);

visit(
  "a file is renamed, the setup follows it, and a name that is taken is refused",
  async (page) => {
    await add(page, { "issues.jsonl": example("trackers/issues.jsonl"), "notes.wf": "# notes" });
    await see(page, /^issues.jsonl: /);
    await press(page, "Rename issues.jsonl");
    await page.keyboard.type("sprint\n");
    await see(page, /^sprint.jsonl: /);
    assert.equal(await valueOf(page, "Tasks"), "sprint.jsonl");

    await press(page, "Rename sprint.jsonl");
    await page.getByLabel("New name of the file").fill("notes.wf");
    await page.keyboard.press("Enter");
    await see(page.getByRole("alert"), "There is a file notes.wf already.");
    await page.keyboard.press("Escape");
    await seeFiles(page, ["sprint.jsonl", "notes.wf"]);
    assert.equal(await page.locator(":focus").getAttribute("aria-label"), "Rename sprint.jsonl");
  },
);
