// A run in which the user chooses every step.

import { advice } from "../advice";
import type { App } from "../app";
import { button, fill, html } from "../dom";
import { Player, scriptStepOf } from "../player/player";
import type { ScriptStep } from "../state/workspace";
import { messageOf } from "../words";
import { faultList } from "./report";

/** These can always be injected, beside the faults that the setup has. */
const FAULTS_AT_HAND = { crash: 2, stall: 2 };
const HINT =
  "Choose who steps next. For a race, let two agents read the same task before either writes it.";

export function raceView(app: App): HTMLElement {
  const restart = () => {
    app.undo.apply({ race: [] });
  };
  const tools = [...undoButtons(app), button("Start again", restart, { class: "small" })];
  const player: Player = new Player(app, "race", tools, (choice) => {
    const race = [...player.stepsSoFar, scriptStepOf(choice)];
    // Going back and taking the same step again keeps the steps that follow it.
    const next = player.stepAfter(race.length - 1);
    if (next && JSON.stringify(next) === JSON.stringify(race.at(-1))) void player.seek(race.length);
    else app.undo.apply({ race });
  });
  const remark = html("p");
  const say = (style: string, text: string) => {
    remark.className = style;
    fill(remark, ...advice(app, text));
  };

  const replay = async () => {
    const [{ view, race }, analysis] = [app.workspace.value, app.analysis.value];
    if (view !== "race" || !analysis) return;
    const faults = faultList({ ...FAULTS_AT_HAND, ...analysis.diagram?.setup?.faults });
    const input = { ...analysis.input, request: { ...analysis.input.request, faults } };
    try {
      const taken = (await player.open(input, { steps: race })).steps.length;
      if (taken === race.length) say("soft", HINT);
      else
        say(
          "callout warn",
          `With this setup, your step ${taken + 1} cannot be taken. The race goes on from before it.`,
        );
    } catch (error) {
      player.element.hidden = true;
      say("callout bad", messageOf(error));
    }
  };
  app.analysis.watch(() => void replay());
  app.workspace.watch((now, before) => {
    if (now.race !== before?.race || now.view !== before.view) void replay();
  });
  return html("div", { class: "race" }, remark, player.element);
}

/** Undo takes back the race's last step, whichever step is being looked at. */
function undoButtons(app: App): HTMLElement[] {
  // Undo keeps the steps that it removes. Redo can add them only until the race changes in some
  // other way, so `after` records the race as Undo left it.
  let undone = { steps: [] as readonly ScriptStep[], after: app.workspace.value.race };
  const redoable = () => (undone.after === app.workspace.value.race ? undone.steps : []);
  const move = (by: number) => () => {
    const { race } = app.workspace.value;
    const [all, length] = [[...race, ...redoable()], Math.max(0, race.length + by)];
    undone = { steps: all.slice(length), after: all.slice(0, length) };
    app.change({ race: undone.after });
  };
  const undo = button("Undo", move(-1), { class: "small", title: "Take back the last step" });
  const redo = button("Redo", move(1), { class: "small", title: "Take that step again" });
  // A button that is really disabled would lose the keyboard's focus.
  app.workspace.watch(({ race }) => {
    undo.ariaDisabled = String(race.length === 0);
    redo.ariaDisabled = String(redoable().length === 0);
  });
  return [undo, redo];
}
