// What each agent believes at one moment and, in a race by hand, what it can do next.

import type * as Json from "../../pkg/json";
import { type Child, button, classes, html } from "../dom";
import { counted } from "../words";

const AGENTS_MAX = 24;

export type Choose = (step: Json.Step) => void;

export function agentCards(moment: Json.Moment, choose?: Choose): HTMLElement {
  const { agents, choices, choices_left_out } = moment;
  const offer = (agent?: string) =>
    choose &&
    choiceRow(
      choices.filter((it) => it.agent === agent),
      choose,
    );
  const ofTheStore = offer(undefined);
  return html(
    "section",
    { class: "agents" },
    html("h3", {}, "Each agent believes"),
    ...agents.slice(0, AGENTS_MAX).map((agent) => card(agent, offer(agent.name))),
    ofTheStore &&
      html("div", { class: "card agent" }, html("h4", {}, "The store itself"), ofTheStore),
    agents.length > AGENTS_MAX &&
      html("p", { class: "soft" }, `and ${counted(agents.length - AGENTS_MAX, "more agent")}`),
    choose &&
      choices_left_out > 0 &&
      html("p", { class: "soft" }, `${counted(choices_left_out, "more choice")} not listed`),
  );
}

function card({ name, role, health, cells, beliefs }: Json.Agent, choices: Child): HTMLElement {
  const isMistaken = ({ holds, stored_owner }: Json.Belief) => holds && stored_owner !== name;
  const lines = beliefs.map((belief) => {
    const task = html("b", {}, belief.task);
    if (!belief.holds) return html("p", {}, "It is going for ", task, ".");
    const truth = `The store says that ${belief.stored_owner ?? "nobody"} does.`;
    return html(
      "p",
      {},
      "It holds ",
      task,
      `, in ${belief.state}. `,
      isMistaken(belief) && html("strong", {}, truth),
    );
  });
  return html(
    "div",
    {
      class: classes("card agent", { "is-mistaken": beliefs.some(isMistaken) }),
      role: "group",
      "aria-label": name,
    },
    html(
      "h4",
      {},
      name,
      !name.startsWith(role) && html("span", { class: "soft" }, role),
      health !== "up" && html("span", { class: "badge warn" }, health),
    ),
    ...(lines.length > 0 ? lines : [html("p", { class: "soft" }, "It holds nothing.")]),
    cells.length > 0 && html("p", { class: "soft" }, `It has ${cells.join(", ")}.`),
    choices,
  );
}

function choiceRow(choices: Json.Step[], choose: Choose): HTMLElement | undefined {
  if (choices.length === 0) return undefined;
  const buttons = choices.map((choice, index) => {
    const take = () => {
      choose(choice);
    };
    // The key keeps the focus on an agent's first choice, so that Enter drives it on,
    // but never on into a fault.
    const attributes = {
      class: classes("small", { fault: choice.fault }),
      "data-key": `${choice.agent ?? ""} ${choice.fault ? choice.step : ""} ${index}`,
    };
    return button(choice.text || choice.step, take, attributes);
  });
  return html("div", { class: "choices" }, ...buttons);
}
