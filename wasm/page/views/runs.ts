// A player for the runs of a report, with a menu of them and the command that gives each.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { type Child, button, copyButton, fill, html } from "../dom";
import type { Script } from "../engine/sessions";
import { downloadAll } from "../files/zip";
import { Player } from "../player/player";
import type { Input } from "../state/input";

/** A run that a report can show. */
export interface Run {
  label: string;
  script: Script;
  explanation?: string[] | undefined;
  reproduce?: string | undefined;
  /** Its steps can be taken only under `routes any`, which the setup does not have. */
  needsAnyRoutes?: boolean;
}

/** It starts with the first run. `needsFiles` says whether the commands read the user's files. */
export async function runPlayer(
  app: App,
  name: string,
  { input, needsFiles }: { input: Input; needsFiles: boolean },
  runs: Run[],
): Promise<Child> {
  if (runs.length === 0) return false;
  const takeOver = () => {
    const { settings } = app.workspace.value;
    app.undo.apply({
      race: player.stepsSoFar,
      view: "race",
      ...(runs[menu.selectedIndex]?.needsAnyRoutes && {
        settings: { ...settings, routes: "any" },
      }),
    });
  };
  const player: Player = new Player(app, name, [
    button("Go on by hand", takeOver, { class: "small" }),
  ]);
  const options = runs.map(({ label }) => html("option", {}, label));
  const menu = html("select", { "aria-label": "Run to show" }, ...options);
  const explanation = html("p", { class: "callout bad" });
  const command = html("div", { class: "command" });
  const show = async () => {
    const run = runs[menu.selectedIndex];
    if (!run) return;
    const flags: Json.Flags = { ...input.flags, ...(run.needsAnyRoutes && { routes: "any" }) };
    const { steps } = await player.open({ ...input, flags }, run.script);
    const told = new Set(steps.flatMap((step) => step.explanation));
    const untold = run.explanation?.filter((sentence) => !told.has(sentence)) ?? [];
    fill(explanation, untold.join(" "));
    fill(command, ...(run.reproduce ? commandLine(run.reproduce, needsFiles && input) : []));
  };
  menu.addEventListener("change", () => void show().catch(app.showError.bind(app)));
  await show();
  return html("section", { class: "runs" }, menu, explanation, player.element, command);
}

/** With an input, it offers the files as they were when the run was made. */
function commandLine(command: string, input: Input | false): HTMLElement[] {
  // A line would otherwise break inside a flag, after its dashes.
  const words = command.split(" ").flatMap((word, at) => [at > 0 && " ", html("span", {}, word)]);
  const line = html("pre", {}, ...words);
  const select = () => {
    getSelection()?.selectAllChildren(line);
  };
  const save = () => {
    if (input) downloadAll(input.files);
  };
  const where = input ? ", in a folder that holds your files" : "";
  return [
    html(
      "div",
      { class: "toolbar" },
      html("span", { class: "soft" }, `The same run on the command line${where}:`),
      copyButton(() => command, select, "small"),
      input && button("Download the files", save, { class: "small" }),
    ),
    line,
  ];
}
