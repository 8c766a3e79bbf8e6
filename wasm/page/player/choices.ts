// The steps that can come next in a race by hand, as buttons.

import type * as Json from "../../pkg/json";
import { button, classes, html, isRepeatedClick } from "../dom";
import { icon } from "../icons";

export type Choose = (step: Json.Step) => void;

/** Who takes a step that no agent takes. */
export function actorOf({ step }: Json.Step): string {
  if (step === "action") return "The system";
  return step === "outcome" ? "The world outside" : "The store itself";
}

export function choiceRow(choices: Json.Step[], choose: Choose): HTMLElement | undefined {
  if (choices.length === 0) return undefined;
  const buttons = choices.map((choice, index) => {
    const take = (event: Event) => {
      if (!(choice.fault && isRepeatedClick(event))) choose(choice);
    };
    // The key keeps the focus on an agent's first choice, so that Enter drives it on,
    // but never on into a fault.
    const element = button(iconFor(choice), take, {
      class: classes("small", { fault: choice.fault }),
      "data-key": `${choice.agent ?? ""} ${choice.fault ? choice.step : ""} ${index}`,
    });
    element.append(choice.text || choice.step);
    return element;
  });
  return html("div", { class: "choices" }, ...buttons);
}

/** The icons are those that the diagram has for actions and odds. */
function iconFor({ step, text }: Json.Step): SVGElement | false {
  if (step === "action") return icon("action");
  return (step === "outcome" || (step === "choose" && /\(\d+%\)/.test(text))) && icon("odds");
}
