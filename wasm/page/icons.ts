// Line drawings on a square of 16 units.

import { button, svg } from "./dom";

export const ICONS = {
  action: "M9 2 4 9h4l-1 5 5-7H8z",
  add: "M8 3v10M3 8h10",
  back: "M10 3.5 5.5 8l4.5 4.5",
  archive: "M2.5 3h11v3h-11zM3.5 6v7h9V6M6.5 8.7h3",
  bad: "M4 4l8 8M12 4l-8 8",
  download: "M8 2.5v8M4.5 7 8 10.5 11.5 7M3 13.5h10",
  end: "M4.5 3.5 9 8l-4.5 4.5M12 3.5v9",
  forward: "M6 3.5 10.5 8 6 12.5",
  good: "M3 8.5 6.5 12 13 4.5",
  odds: "M3 3h10v10H3zM5.7 5.7h.8M7.6 8h.8M9.5 10.3h.8",
  lock: "M5.5 7V5a2.5 2.5 0 0 1 5 0v2M4 7h8v6H4z",
  more: "M2 5h6m4 0h2M2 11h2m4 0h6M8 5a2 2 0 1 0 4 0a2 2 0 1 0-4 0M4 11a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
  rename: "M3 13l.7-3L10.8 2.9l2.3 2.3L6 12.3zM9.3 4.4l2.3 2.3",
  start: "M11.5 3.5 7 8l4.5 4.5M4 3.5v9",
  subtract: "M3 8h10",
  unsure: "M8 3.5v5.5M8 12.2v.3",
};

export function icon(name: keyof typeof ICONS): SVGSVGElement {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );
}

export function iconButton(
  name: keyof typeof ICONS,
  label: string,
  click: (event: Event) => void,
  style = "quiet square",
): HTMLButtonElement {
  const attributes = { class: style, "aria-label": label, "data-key": label, title: label };
  return button(icon(name), click, attributes);
}
