// What each agent believes at one moment and, in a race by hand, what it can do next.

import type * as Json from "../../pkg/json";
import { type Child, classes, html } from "../dom";
import { counted } from "../words";
import { type Choose, actorOf, choiceRow } from "./choices";
import { variableList } from "./variables";

const AGENTS_MAX = 24;

export function agentCards(moment: Json.Moment, last?: Json.Step, choose?: Choose): HTMLElement {
  const { agents, choices, choices_left_out } = moment;
  const offer = (isWanted: (choice: Json.Step) => boolean) =>
    choose && choiceRow(choices.filter(isWanted), choose);
  const others = [...new Set(choices.filter((it) => !it.agent).map(actorOf))].map((actor) => {
    const row = offer((it) => !it.agent && actorOf(it) === actor);
    const attributes = { class: "card agent", role: "group", "aria-label": actor };
    return row && html("div", attributes, html("h4", {}, actor), row);
  });
  return html(
    "section",
    { class: "agents" },
    html("h3", {}, "Each agent believes"),
    ...agents.slice(0, AGENTS_MAX).map((agent) =>
      card(
        agent,
        last,
        offer((it) => it.agent === agent.name),
      ),
    ),
    ...others,
    agents.length > AGENTS_MAX &&
      html("p", { class: "soft" }, `and ${counted(agents.length - AGENTS_MAX, "more agent")}`),
    choose &&
      choices_left_out > 0 &&
      html("p", { class: "soft" }, `${counted(choices_left_out, "more choice")} not listed`),
  );
}

function card(agent: Json.Agent, last: Json.Step | undefined, choices: Child): HTMLElement {
  const { name, role, health, cells, beliefs } = agent;
  const variables = variableList(agent.variables, name, last);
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
    variables.length > 0 && html("p", {}, ...variables),
    choices,
  );
}
