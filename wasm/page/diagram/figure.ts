// What the diagram of a machine says, before anything has a position.

import type * as Json from "../../pkg/json";
import { shortened } from "../words";

const LABEL_CHARACTERS_MAX = 36;
/** A gate on leaving a state stands on each of its exits, so a dozen would bury the states. */
const BADGES_MAX = 3;

export interface Box {
  state: Json.State;
  name: string;
  facts: string;
  isUnreachable: boolean;
  /** All there is to say, with the state's prompts. */
  tooltip: string;
}

/** What stands on an exit for one gate, or for all those that there is no room for. */
export interface Badge {
  /** The first of them. */
  gate: Json.Gate;
  label: string;
  sentence: string;
  tooltip: string;
  isLenient: boolean;
}

export interface Arrow {
  /** Places in the list of boxes. */
  from: number;
  to: number;
  origin: Json.Origin;
  gates: Badge[];
  /** It leads to a dropped state or from an unreachable one, and is no part of the story. */
  isFaint: boolean;
}

export interface Figure {
  /** In the order in which a task meets them, so the initial state is first. */
  boxes: Box[];
  arrows: Arrow[];
}

export function figureOf({ machine, unreachable, guarded }: Json.Diagram): Figure {
  const states = inOrderOfVisit(machine);
  const places = new Map(states.map((state, place) => [state.name, place]));
  const boxes = states.map((state) => box(machine, state, unreachable.includes(state.name)));
  const gatesOf = new Map(
    guarded.map(({ from, to, gates }) => [JSON.stringify([from, to]), gates]),
  );
  const arrows = boxes.flatMap(({ state, isUnreachable }, from) =>
    state.exits.map((exit) => {
      const to = places.get(exit.to) ?? from;
      const gates = gatesOf.get(JSON.stringify([state.name, exit.to])) ?? [];
      const isFaint = isUnreachable || states[to]?.kind === "dropped";
      return {
        from,
        to,
        origin: exit.origin,
        gates: badges(gates.flatMap((id) => machine.gates[id] ?? [])),
        isFaint,
      };
    }),
  );
  return { boxes, arrows };
}

function badges(gates: Json.Gate[]): Badge[] {
  const all = gates.map((gate) => {
    const sentence = `Gate: ${gateSentence(gate)}`;
    const tooltip = [sentence, gate.description].filter(Boolean).join("\n\n");
    const isLenient = gate.enforcement !== "reject";
    return { gate, label: gateLabel(gate), sentence, tooltip, isLenient };
  });
  const rest = all.slice(BADGES_MAX - 1);
  if (!rest[0] || rest.length === 1) return all;
  const sentence = rest.map((it) => it.sentence).join("\n");
  const label = `${rest.length} more gates`;
  const isLenient = rest.every((it) => it.isLenient);
  const folded = { gate: rest[0].gate, label, sentence, tooltip: sentence, isLenient };
  return [...all.slice(0, BADGES_MAX - 1), folded];
}

function gateLabel(gate: Json.Gate): string {
  return shortened(
    gate.requires.join(", ") + (gate.tag ? ` if ${gate.tag}` : ""),
    LABEL_CHARACTERS_MAX,
  );
}

export function gateSentence({ tag, requires, enforcement, origin }: Json.Gate): string {
  const parts = [
    tag && `when tagged ${tag}`,
    `requires ${requires.join(", ")}`,
    enforcement !== "reject" && `else ${enforcement}`,
    origin.overlay && `(from ${origin.overlay})`,
  ];
  return parts.filter(Boolean).join(" ");
}

/** Breadth first, with the finished states last: the layout points most arrows along this order. */
function inOrderOfVisit({ states, initial }: Json.Machine): Json.State[] {
  const named = new Map(states.map((state) => [state.name, state]));
  const visited = new Set([initial]);
  for (const name of visited) for (const exit of named.get(name)?.exits ?? []) visited.add(exit.to);
  const all = [...new Set([...visited, ...named.keys()])].flatMap((name) => named.get(name) ?? []);
  const isEnd = ({ name, kind }: Json.State) =>
    name !== initial && (kind === "done" || kind === "dropped");
  return [...all.filter((state) => !isEnd(state)), ...all.filter(isEnd)];
}

function box(machine: Json.Machine, state: Json.State, isUnreachable: boolean): Box {
  const parts = [
    isUnreachable ? "unreachable" : state.kind,
    state.by.length > 0 && `by ${state.by.join(" or ")}`,
    state.limit !== null && `limit ${state.limit}`,
    state.origin.overlay && `from ${state.origin.overlay}`,
    state.origin.inherited && "server default",
  ];
  const facts = parts.filter(Boolean).join(" · ");
  const prompts = machine.prompts.filter(({ occasion }) => occasion.state === state.name);
  const told = prompts.map(
    ({ occasion, text }) => `On ${occasion.on ?? "enter"}: ${shortened(text, 300)}`,
  );
  return {
    state,
    name: shortened(state.name, LABEL_CHARACTERS_MAX),
    facts: shortened(facts, LABEL_CHARACTERS_MAX + 10),
    isUnreachable,
    tooltip: [`${state.name}: ${facts}`, ...told].join("\n\n"),
  };
}
