// A drawing as an SVG file, which must look the same without the page's style sheets.

import { html, svg } from "../dom";
import type { Drawing } from "./board";

const SHAPE_STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
  "stroke-linejoin",
];
const TEXT_STYLES = ["fill", "font-family", "font-size", "font-weight", "text-anchor"];
const PAGE_ATTRIBUTES = ["class", "style", "role", "tabindex", "data-key"];
/** What XML has no way to write. */
const NOT_XML = /[^\t\n\r\u{20}-\u{d7ff}\u{e000}-\u{fffd}\u{10000}-\u{10ffff}]/gu;

/** It has the light colours, whatever the page has, since it is bound for a document. */
export function standaloneSvg({ element, width, height }: Drawing): string {
  const copy = element.cloneNode(true) as SVGSVGElement;
  copy.classList.remove("is-outdated");
  for (const target of copy.querySelectorAll(".hit-area")) target.remove();
  // Only an element in the page has computed styles.
  const host = html("div", { class: "diagram always-light", hidden: true }, copy);
  document.body.append(host);
  const parts = [...copy.querySelectorAll("*")];
  const styles = parts.map(stylesOf);
  host.remove();
  for (const [index, part] of parts.entries()) {
    for (const [name, value] of styles[index] ?? []) part.setAttribute(name, value);
  }
  for (const part of [copy, ...parts]) {
    for (const name of PAGE_ATTRIBUTES) part.removeAttribute(name);
  }
  copy.setAttribute("width", String(Math.ceil(width)));
  copy.setAttribute("height", String(Math.ceil(height)));
  copy.prepend(svg("rect", { width: "100%", height: "100%", fill: "white" }));
  return `${new XMLSerializer().serializeToString(copy).replace(NOT_XML, "\uFFFD")}\n`;
}

function stylesOf(part: Element): [name: string, value: string][] {
  const style = getComputedStyle(part);
  if (part instanceof SVGGElement) return style.opacity === "1" ? [] : [["opacity", style.opacity]];
  if (part instanceof SVGTitleElement) return [];
  const names = part instanceof SVGTextElement ? TEXT_STYLES : SHAPE_STYLES;
  return names.map((name) => [name, style.getPropertyValue(name)]);
}
