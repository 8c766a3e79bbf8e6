// The workflow with its overlays, as a diagram.

import type * as Json from "../../pkg/json";
import { advice } from "../advice";
import type { App } from "../app";
import { Board, type Drawing, legend } from "../diagram/board";
import { draw } from "../diagram/draw";
import type { Size } from "../diagram/elk";
import { actionSentence, figureOf, gateSentence, triggerWords } from "../diagram/figure";
import { layOut } from "../diagram/layout";
import { button, download, fill, html } from "../dom";
import { isStandard } from "../state/paths";
import { capitalised, grouped } from "../words";

/** Past this many states and exits, a drawing takes too long to make and cannot be read. */
const PARTS_MAX = 500;
const LEGEND = {
  waiting: "waiting",
  active: "active",
  done: "done",
  dropped: "dropped",
  gate: "gate",
  odds: "odds",
  action: "action",
  added: "from an overlay",
  unreachable: "unreachable",
};

export function diagramView(app: App): HTMLElement {
  let latest: Json.Diagram | undefined;
  const saveMermaid = () => {
    if (latest) download(`${latest.machine.name}.mmd`, latest.mermaid);
  };
  const mermaid = button("Save as Mermaid", saveMermaid, { class: "small", disabled: true });
  const board = new Board(app.showError.bind(app), mermaid);
  const title = html("div", { class: "title" });
  const notes = html("div", { class: "diagram-notes" });

  app.analysis.watch((analysis) => {
    // While the text is broken, the last good diagram stays.
    if (analysis?.error) board.showError(...advice(app, analysis.error));
    const diagram = analysis?.diagram;
    if (!diagram) return;
    const { name, description, origin } = diagram.machine;
    latest = diagram;
    mermaid.disabled = false;
    fill(
      title,
      html("h2", {}, name),
      isStandard(origin.file) && html("span", { class: "badge" }, "standard"),
      html("p", { class: "soft" }, description),
    );
    fill(notes, ...notesOf(app, diagram));
    board.show({ name, key: JSON.stringify(diagram), draw: (room) => drawn(app, diagram, room) });
  });
  const caption = html("div", { class: "caption" }, title, board.tools);
  return html("div", { class: "diagram" }, caption, board.element, notes, legend(LEGEND));
}

async function drawn(app: App, diagram: Json.Diagram, room: Size): Promise<Drawing | string> {
  const figure = figureOf(diagram);
  if (figure.boxes.length + figure.arrows.length > PARTS_MAX)
    return `There are over ${grouped(PARTS_MAX)} states and exits to draw. You can still save them as Mermaid.`;
  const layout = await layOut(figure, room);
  return {
    element: draw(layout, app.reveal.bind(app)),
    width: layout.width,
    height: layout.height,
  };
}

/** The gates and actions that belong to no arrow. */
function notesOf(app: App, { machine, moves }: Json.Diagram): HTMLElement[] {
  const note = (text: string, origin: Json.Origin) => {
    const reveal = () => {
      app.reveal(origin);
    };
    return button(capitalised(text), reveal, { class: "small" });
  };
  const gates = machine.gates.filter(({ trigger }) => !("from" in trigger));
  const actions = machine.actions.filter((_, id) => !moves.some((move) => move.action === id));
  return [
    ...gates.map((it) => note(`${triggerWords(it.trigger)} ${gateSentence(it)}`, it.origin)),
    ...actions.map((it) => note(actionSentence(it), it.origin)),
  ];
}
