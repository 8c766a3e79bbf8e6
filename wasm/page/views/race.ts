// A run in which the visitor chooses every step.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { button, fill, html, prose } from "../dom";
import { Player, deedOf } from "../player/player";
import { messageOf } from "../words";
import { faultList } from "./report";

/** These can always be injected, beside the faults that the setup has. */
const FAULTS_AT_HAND = { crash: 2, stall: 2 };
const HINT =
  "Choose who steps next. For a race, let two agents read the same task before either writes it.";

export function raceView(app: App): HTMLElement {
  const setSteps = (race: Json.Deed[]) => {
    app.change({ race });
  };
  const undo = () => {
    setSteps(player.stepsSoFar.slice(0, -1));
  };
  const restart = () => {
    setSteps([]);
  };
  const tools = [
    button("Undo", undo, { class: "small" }),
    button("Start again", restart, { class: "small" }),
  ];
  const player: Player = new Player(app, "race", tools, (choice) => {
    setSteps([...player.stepsSoFar, deedOf(choice)]);
  });
  const remark = html("p");
  const say = (style: string, text: string) => {
    remark.className = style;
    fill(remark, ...prose(text));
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
