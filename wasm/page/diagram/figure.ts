// What the diagram of a machine says, before anything has a position.

import type * as Json from "../../pkg/json";
import { duration, shortened, wrapped } from "../words";

const LABEL_CHARACTERS_MAX = 36;
/** A gate on leaving a state stands on each of its exits, so a dozen would bury the states. */
const BADGES_MAX = 3;

/** How long a line of facts grows before the next fact starts another. */
const FACTS_CHARACTERS_MAX = 28;

const ANYWHERE = "any state";

export interface Box {
  /** It is `anywhere` for the start of the moves whose action names no state. */
  kind: Json.Kind | "anywhere";
  title: string;
  origin: Json.Origin;
  name: string;
  /** In lines. */
  facts: string[];
  isUnreachable: boolean;
  /** All there is to say, with the state's prompts. */
  tooltip: string;
}

/** What stands on an arrow: its odds, its action, a gate, or the gates that there is no room for. */
export interface Badge {
  kind: "odds" | "action" | "gate";
  origin: Json.Origin;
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
  badges: Badge[];
  /** An action makes this move, which need not be an exit. */
  isAction: boolean;
  /** It leads to a dropped state or from an unreachable one, and is no part of the story. */
  isFaint: boolean;
}

export interface Figure {
  /** In the order in which a task meets them, so the initial state is first. */
  boxes: Box[];
  arrows: Arrow[];
}

export function figureOf(diagram: Json.Diagram): Figure {
  const { machine, unreachable, guarded, moves } = diagram;
  const states = inOrderOfVisit(diagram);
  const places = new Map(states.map((state, place) => [state.name, place]));
  const boxes = states.map((state) => box(machine, state, unreachable.includes(state.name)));
  const gatesOf = new Map(
    guarded.map(({ from, to, gates }) => [JSON.stringify([from, to]), gates]),
  );
  const arrows = states.flatMap((state, from) =>
    state.exits.map((exit): Arrow => {
      const to = places.get(exit.to) ?? from;
      const ids = gatesOf.get(JSON.stringify([state.name, exit.to])) ?? [];
      const gates = gateBadges(ids.flatMap((id) => machine.gates[id] ?? []));
      const isFaint = unreachable.includes(state.name) || states[to]?.kind === "dropped";
      const badges = [...oddsBadge(state, exit), ...gates];
      return { from, to, origin: exit.origin, badges, isAction: false, isFaint };
    }),
  );
  for (const move of moves) {
    const [action, to] = [machine.actions[move.action], places.get(move.to)];
    if (!action || to === undefined) continue;
    const { origin } = action;
    if (!move.from) boxes[states.length] ??= anywhere(origin);
    for (const from of move.from?.flatMap((name) => places.get(name) ?? []) ?? [states.length]) {
      const badges = [actionBadge(action)];
      arrows.push({ from, to, origin, badges, isAction: true, isFaint: false });
    }
  }
  return { boxes, arrows };
}

function anywhere(origin: Json.Origin): Box {
  const [title, facts] = [ANYWHERE, ["left by an action"]];
  const tooltip = "The action's test names no state.";
  return { kind: "anywhere", title, name: title, facts, origin, isUnreachable: false, tooltip };
}

function oddsBadge(state: Json.State, { to, odds, origin }: Json.State["exits"][number]): Badge[] {
  if (odds === null) return [];
  const sentence = `Outcome: ${state.name} leads to ${to} in ${odds}% of cases`;
  const label = `${odds}%`;
  return [{ kind: "odds", origin, label, sentence, tooltip: sentence, isLenient: false }];
}

function actionBadge(action: Json.Action): Badge {
  const [label, sentence] = [shortened(action.name, LABEL_CHARACTERS_MAX), actionSentence(action)];
  const isLenient = action.kind === "may";
  return { kind: "action", origin: action.origin, label, sentence, tooltip: sentence, isLenient };
}

export function actionSentence(action: Json.Action): string {
  const { name, role, kind, trigger, condition, for_ms, odds, steps, origin } = action;
  const occasion = [
    kind,
    trigger && triggerWords(trigger),
    trigger && condition && "if",
    condition,
    for_ms !== null && `for ${duration(for_ms)}`,
    odds !== null && `${odds}%`,
  ];
  const clauses = [role && `by ${role}`, occasion.filter(Boolean).join(" "), ...steps];
  const source = origin.overlay ? ` (from ${origin.overlay})` : "";
  return `Action ${name}: ${clauses.filter(Boolean).join("; ")}${source}`;
}

export function triggerWords(trigger: Json.Trigger): string {
  const states = (names: string[]) => names.join(" or ") || "no state";
  if ("leaving_phase" in trigger) return `leaving phase ${trigger.leaving_phase}`;
  if ("claiming" in trigger) return `claiming ${states(trigger.claiming)}`;
  if ("back" in trigger) return "moving back";
  const { from, to } = trigger;
  if (from) return to ? `${states(from)} -> ${states(to)}` : `leaving ${states(from)}`;
  return to ? `entering ${states(to)}` : "moving";
}

function gateBadges(gates: Json.Gate[]): Badge[] {
  const all = gates.map((gate): Badge => {
    const sentence = `Gate: ${gateSentence(gate)}`;
    const tooltip = [sentence, gate.description].filter(Boolean).join("\n\n");
    const isLenient = gate.enforcement !== "reject";
    return {
      kind: "gate",
      origin: gate.origin,
      label: gateLabel(gate),
      sentence,
      tooltip,
      isLenient,
    };
  });
  const rest = all.slice(BADGES_MAX - 1);
  if (!rest[0] || rest.length === 1) return all;
  const sentence = rest.map((it) => it.sentence).join("\n");
  const label = `${rest.length} more gates`;
  const isLenient = rest.every((it) => it.isLenient);
  const folded = { ...rest[0], label, sentence, tooltip: sentence, isLenient };
  return [...all.slice(0, BADGES_MAX - 1), folded];
}

function gateLabel(gate: Json.Gate): string {
  return shortened(
    (gate.condition ?? gate.requires.join(", ")) + (gate.tag ? ` if ${gate.tag}` : ""),
    LABEL_CHARACTERS_MAX,
  );
}

export function gateSentence(gate: Json.Gate): string {
  const { tag, requires, condition, enforcement, origin } = gate;
  const parts = [
    tag && `when tagged ${tag}`,
    condition ? `only if ${condition}` : `requires ${requires.join(", ")}`,
    enforcement !== "reject" && `else ${enforcement}`,
    origin.overlay && `(from ${origin.overlay})`,
  ];
  return parts.filter(Boolean).join(" ");
}

/** Breadth first, with the finished states last: the layout points most arrows along this order. */
function inOrderOfVisit({ machine: { states, initial }, moves }: Json.Diagram): Json.State[] {
  const named = new Map(states.map((state) => [state.name, state]));
  const visited = new Set([initial]);
  for (const name of visited) {
    const byActions = moves.filter(({ from }) => from?.includes(name));
    for (const { to } of [...(named.get(name)?.exits ?? []), ...byActions]) visited.add(to);
  }
  const all = [...new Set([...visited, ...named.keys()])].flatMap((name) => named.get(name) ?? []);
  const isEnd = ({ name, kind }: Json.State) =>
    name !== initial && (kind === "done" || kind === "dropped");
  return [...all.filter((state) => !isEnd(state)), ...all.filter(isEnd)];
}

function box(machine: Json.Machine, state: Json.State, isUnreachable: boolean): Box {
  const takes = state.takes && new Set([state.takes.shortest_ms, state.takes.longest_ms]);
  const parts = [
    isUnreachable ? "unreachable" : state.kind,
    state.by.length > 0 && `by ${state.by.join(" or ")}`,
    state.limit !== null && `limit ${state.limit}`,
    takes && `takes ${[...takes].map(duration).join("..")}`,
    state.origin.overlay && `from ${state.origin.overlay}`,
    state.origin.inherited && "server default",
  ];
  const facts = parts.filter((part) => typeof part === "string");
  const prompts = machine.prompts.filter(({ occasion }) => occasion.state === state.name);
  const told = prompts.map(
    ({ occasion, text }) => `On ${occasion.on ?? "enter"}: ${shortened(text, 300)}`,
  );
  return {
    kind: state.kind,
    title: state.name,
    origin: state.origin,
    name: shortened(state.name, LABEL_CHARACTERS_MAX),
    facts: wrapped(
      facts.map((it) => shortened(it, 2 * LABEL_CHARACTERS_MAX)),
      " · ",
      FACTS_CHARACTERS_MAX,
    ),
    isUnreachable,
    tooltip: [`${state.name}: ${facts.join(" · ")}`, ...told].join("\n\n"),
  };
}
