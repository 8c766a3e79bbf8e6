// What the page itself has to say about the open file, above the findings.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { type Child, button, html, prose } from "../dom";
import type { Analysis } from "../engine/analysis";
import { renamePath } from "../files/manage";
import { ownDefinitions } from "../state/definitions";
import { isJson, isWf, pathOf } from "../state/paths";
import { withSetting } from "../state/setup";
import type { SourceFile } from "../state/workspace";
import { openFile } from "./editor";

export function hints(app: App, { outline, diagnostics }: Analysis): Child[] {
  const file = openFile(app);
  if (!file) return [];
  const isUnread = diagnostics.some((it) => it.file === file.name && it.rule === "syntax");
  return [
    otherFormat(app, file),
    isUnread && perhapsLog(app, file),
    hiddenDefinitions(outline, file),
  ];
}

/** JSON is read as a task list unless it is chosen as a log. */
function perhapsLog(app: App, { name }: SourceFile): Child {
  if (!isJson(name) || pathOf(name) !== name) return false;
  const audit = () => {
    const now = app.workspace.value;
    const workspace = now.settings.tasks === name ? withSetting(now, "tasks", "") : now;
    app.change({ ...workspace, logs: [name], view: "audit" });
    app.started.set("audit");
  };
  const offer = button("Read it as a log", audit, { class: "small" });
  return html(
    "li",
    { class: "hint toolbar" },
    html("p", {}, "This is read as a task list."),
    offer,
  );
}

/** Text that is pasted over the example keeps the example's name, whatever it is written in. */
function otherFormat(app: App, file: SourceFile): Child {
  const guess = isWf(file.name) && guessFormat(file);
  if (!guess) return false;
  const isFree = (name: string) => app.workspace.value.files.every((it) => it.name !== name);
  const offers = guess.names.filter(isFree).map((name) => {
    const rename = () => {
      renamePath(app, file.name, name);
      app.reveal({ file: name, line: 1, column: 1 });
    };
    return button(`Rename to ${name}`, rename, { class: "small" });
  });
  const text = `This looks like ${guess.format}, but a file's name says what it is read as.`;
  return html("li", { class: "hint toolbar" }, html("p", {}, text), ...offers);
}

function guessFormat({ name, text }: SourceFile): { format: string; names: string[] } | false {
  const firstLine = /^[ \t]*([^#\s].*)/m.exec(text)?.[1] ?? "";
  const stem = name.replace(/\.wf$/i, "");
  if (/^\s*[-*] \[[ xX]\] /m.test(text)) return { format: "a plan", names: ["tasks.md"] };
  if (/^(---|[\w-]+:(\s|$))/.test(firstLine))
    return { format: "YAML", names: [`workflow-${stem}.yaml`, `overlay-${stem}.yaml`] };
  return firstLine.startsWith("{") && { format: "JSON", names: ["tasks.json", "issues.jsonl"] };
}

/** Without it, an edit to such a definition would change nothing, for no reason that can be seen. */
function hiddenDefinitions(outline: Json.Outline, { name }: SourceFile): Child {
  const all = ownDefinitions(outline);
  const lines = all
    .filter(({ file }) => file === name)
    .flatMap(({ kind, argument }) => {
      const { file } = all.find((it) => it.kind === kind && it.argument === argument) ?? {};
      return file && file !== name ? `\`${argument}\` in \`${file}\`` : [];
    });
  const text = `In place of this file's, the setup takes the later ${lines.join(", ")}.`;
  return lines.length > 0 && html("li", { class: "hint" }, ...prose(text));
}
