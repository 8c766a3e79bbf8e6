// A whole run at a glance: a lane for each agent, with the tasks that it believes it holds.

import type * as Json from "../../pkg/json";
import { classes, html } from "../dom";

const LANES_MAX = 16;
/** In a longer run, only faults and violations get a mark. */
const MARKED_STEPS_MAX = 40;
/** In a run this short, there is room for each step's verb. */
const LABELLED_STEPS_MAX = 12;

export function nameLength(agents: Json.Agent[]): number {
  return Math.max(0, ...agents.slice(0, LANES_MAX).map(({ name }) => name.length));
}

/** Positions run from left to right, evenly, so that a race of milliseconds takes up room. */
export function lanes({ steps, holdings }: Json.Timeline, agents: Json.Agent[]): HTMLElement[] {
  const percent = (position: number) => `${(100 * position) / Math.max(steps.length, 1)}%`;
  const contested = contestedOf(holdings);
  const isLabelled = steps.length <= LABELLED_STEPS_MAX;
  return agents.slice(0, LANES_MAX).map(({ name }) => {
    const track = html("div", { class: "track" });
    const rowEnds: number[] = [];
    for (const holding of holdings.filter(({ agent }) => agent === name)) {
      const { task, from, to } = holding;
      const free = rowEnds.findIndex((end) => end <= from);
      const row = free < 0 ? rowEnds.length : free;
      rowEnds[row] = to ?? Infinity;
      const style = `--row: ${row}; left: ${percent(from)}; --length: ${percent((to ?? steps.length) - from)}`;
      const marks = { "is-contested": contested.has(holding), "is-open": to === null };
      track.append(html("span", { class: classes("holding", marks), style, title: task }, task));
    }
    for (const [index, step] of steps.entries()) {
      const marks = { "is-violation": Boolean(step.violates), "is-fault": step.fault };
      if (step.agent !== name || !(step.violates || step.fault || steps.length <= MARKED_STEPS_MAX))
        continue;
      track.append(
        html("span", {
          class: classes("tick", marks),
          style: `left: ${percent(index + 1)}`,
          title: step.text,
        }),
      );
      if (isLabelled) {
        const style = `left: ${percent(index + 1)}`;
        track.append(html("span", { class: "verb", style }, step.text.split(/[ :,]/)[0]));
      }
    }
    track.style.setProperty("--rows", String(Math.max(rowEnds.length, 1)));
    return html(
      "div",
      { class: classes("lane", { "is-labelled": isLabelled }) },
      html("span", { class: "lane-name" }, name),
      track,
    );
  });
}

/** The holdings that overlap another of the same task. They come in the order of their starts. */
function contestedOf(holdings: Json.Holding[]): Set<Json.Holding> {
  const contested = new Set<Json.Holding>();
  const longest = new Map<string, Json.Holding>();
  const end = (holding: Json.Holding) => holding.to ?? Infinity;
  for (const holding of holdings) {
    const earlier = longest.get(holding.task);
    if (earlier && end(earlier) > holding.from) contested.add(earlier).add(holding);
    if (!earlier || end(holding) > end(earlier)) longest.set(holding.task, holding);
  }
  return contested;
}
