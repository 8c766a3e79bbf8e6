// A layout as SVG. Every state, arrow and badge leads to the place where it was written.

import { classes, svg } from "../dom";
import { ICONS } from "../icons";
import { GATE_HEIGHT, type Layout, START_SIZE } from "./layout";
import { type Reveal, box, line, link, rounded } from "./shapes";

export function draw(layout: Layout, reveal: Reveal): SVGSVGElement {
  const { start, boxes, arrows } = layout;
  const radius = START_SIZE / 2;
  return svg(
    "svg",
    {
      class: "drawing machine",
      viewBox: `0 0 ${layout.width} ${layout.height}`,
      role: "group",
      "aria-label": "States and exits",
    },
    svg("circle", { class: "start", cx: start.x + radius, cy: start.y + radius, r: radius }),
    svg("g", { class: "exit" }, ...line(start.route)),
    ...arrows.map((arrow) => drawExit(arrow, reveal)),
    ...boxes.map((state) => drawState(state, reveal)),
    ...arrows.flatMap((arrow) => drawBadges(arrow, reveal)),
  );
}

function drawState(state: Layout["boxes"][number], reveal: Reveal): SVGElement {
  const { kind, origin, x, y } = state;
  const marks = {
    "is-added": origin.overlay !== null,
    "is-unreachable": state.isUnreachable,
    "is-inherited": origin.inherited,
  };
  return svg(
    "g",
    {
      class: classes(`state ${kind}`, marks),
      transform: `translate(${x} ${y})`,
      ...link(`${state.title}: ${state.facts.join(" · ")}`, origin, reveal),
    },
    svg("title", {}, state.tooltip),
    ...box(state, state.name, state.facts),
  );
}

function drawExit(
  { origin, isAction, isFaint, route }: Layout["arrows"][number],
  reveal: Reveal,
): SVGElement {
  const click = () => {
    reveal(origin);
  };
  return svg(
    "g",
    {
      class: classes("exit", {
        "is-added": origin.overlay !== null,
        "is-action": isAction,
        "is-faint": isFaint,
      }),
      click,
    },
    svg("path", { class: "hit-area", d: rounded(route) }),
    ...line(route),
  );
}

function drawBadges({ badges, label }: Layout["arrows"][number], reveal: Reveal): SVGElement[] {
  return badges.map(({ kind, origin, label: text, sentence, tooltip, isLenient }, index) => {
    return svg(
      "g",
      {
        class: classes(`mark ${kind}`, {
          "is-added": origin.overlay !== null,
          "is-lenient": isLenient,
        }),
        transform: `translate(${label.x} ${label.y + index * GATE_HEIGHT + 1})`,
        ...link(sentence, origin, reveal),
      },
      svg("title", {}, tooltip),
      svg("rect", { width: label.width, height: GATE_HEIGHT - 2, rx: GATE_HEIGHT / 2 - 1 }),
      svg("path", {
        d: ICONS[kind === "gate" ? "lock" : kind],
        transform: "translate(8 4) scale(0.85)",
      }),
      svg("text", { x: 26, y: 15.5 }, text),
    );
  });
}
