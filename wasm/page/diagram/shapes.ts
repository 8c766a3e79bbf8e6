// The boxes and arrows that the diagram and the task graph are drawn with.

import type * as Json from "../../pkg/json";
import { svg } from "../dom";
import { type Point, type Size, textWidth } from "./elk";

const CORNER_RADIUS = 9;
const CAPTION_LINE_HEIGHT = 16;
/** These are the fonts in `styles/diagram.css`. */
const [NAME_FONT, CAPTION_FONT] = ["600 15px", "13px"];

export type Reveal = (place: Json.Place) => void;

/** A box has a name, and lines of caption below it. */
export function boxSize(name: string, caption: string[]): Size {
  const widths = [textWidth(name, NAME_FONT), ...caption.map((it) => textWidth(it, CAPTION_FONT))];
  return { width: Math.max(56, ...widths) + 24, height: 28 + caption.length * CAPTION_LINE_HEIGHT };
}

export function box({ width, height }: Size, name: string, caption: string[]): SVGElement[] {
  const x = width / 2;
  return [
    svg("rect", { width, height, rx: 10 }),
    svg("text", { class: "name", x, y: 19 }, name),
    ...caption.map((line, index) =>
      svg("text", { class: "facts", x, y: 19.5 + (index + 1) * CAPTION_LINE_HEIGHT }, line),
    ),
  ];
}

/** The attributes that make a shape lead to a place in a file. */
export function link(label: string, place: Json.Place, reveal: Reveal) {
  const click = () => {
    reveal(place);
  };
  const keydown = (event: Event) => {
    if (!(event instanceof KeyboardEvent) || event.key !== "Enter") return;
    // The editor takes the focus, and would take the line break with it.
    event.preventDefault();
    click();
  };
  return { role: "link", tabindex: 0, "aria-label": label, "data-key": label, click, keydown };
}

/** A route and its arrowhead. */
export function line(route: Point[]): SVGElement[] {
  const [before, end] = route.slice(-2);
  if (!before || !end) return [];
  const degrees = (Math.atan2(end.y - before.y, end.x - before.x) * 180) / Math.PI;
  return [
    svg("path", { class: "line", d: rounded([...route.slice(0, -1), toward(end, before, 6)]) }),
    svg("path", {
      class: "head",
      d: "M-1 0-9-4V4z",
      transform: `translate(${end.x} ${end.y}) rotate(${degrees})`,
    }),
  ];
}

export function rounded(route: Point[]): string {
  const at = ({ x, y }: Point) => `${x} ${y}`;
  const parts = route.map((point, index) => {
    const [before, after] = [route[index - 1], route[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${at(point)}`;
    return `L${at(toward(point, before, CORNER_RADIUS))}Q${at(point)} ${at(toward(point, after, CORNER_RADIUS))}`;
  });
  return parts.join("");
}

/** The point at a distance from `from` on the way to `to`, but no further than halfway. */
function toward(from: Point, to: Point, distance: number): Point {
  const share = Math.min(0.5, distance / Math.hypot(to.x - from.x, to.y - from.y));
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}
