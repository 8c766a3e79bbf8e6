// The parts that reports share.

import type * as Json from "../../pkg/json";
import { advice } from "../advice";
import type { App } from "../app";
import { type Child, button, download, html, prose } from "../dom";
import { icon } from "../icons";
import { counted } from "../words";
import type { Tone } from "./headline";

export interface Verdict {
  name: string;
  tone: Tone;
  /** A plain pass needs no words, and takes no line of its own. */
  text?: string;
}

/** The violations come first. `passed` is what a screen reader says of a plain pass. */
export function verdictList(label: string, passed: string, verdicts: Verdict[]): HTMLElement {
  const ordered = ["bad", "unsure", "good"].flatMap((tone) =>
    verdicts.filter((it) => it.tone === tone),
  );
  const items = ordered.map(({ name, tone, text }) =>
    html(
      "li",
      { class: tone },
      icon(tone),
      html("code", {}, name),
      text ? html("span", {}, ...prose(text)) : html("span", { class: "unseen" }, passed),
    ),
  );
  return html("ul", { class: "verdicts card", "aria-label": label }, ...items);
}

export function section(title: string, ...content: Child[]): HTMLElement {
  return html("section", {}, html("h3", {}, title), ...content);
}

export function sentences(app: App, title: string, all: string[]): Child {
  return (
    all.length > 0 &&
    section(
      title,
      html("div", { class: "card" }, ...all.map((it) => html("p", {}, ...advice(app, it)))),
    )
  );
}

/** A table in which each row begins with a name. The last cell of a short row fills the rest. */
export function figures(headings: string[], rows: string[][], footnote: Child): HTMLElement {
  const head = html("tr", {}, ...headings.map((it) => html("th", { scope: "col" }, it)));
  const body = rows.map(([name, ...cells]) => {
    const rest = headings.length - cells.length;
    const cell = (text: string, index: number) =>
      html("td", { colspan: rest > 1 && index === cells.length - 1 && rest }, text);
    return html("tr", {}, html("th", { scope: "row" }, html("code", {}, name)), ...cells.map(cell));
  });
  const table = html(
    "table",
    { class: "figures" },
    html("thead", {}, head),
    html("tbody", {}, ...body),
  );
  return html("div", { class: "card" }, html("div", { class: "scrolls" }, table), footnote);
}

export function expectations(all: Json.Expectation[]): Child {
  const verdicts = all.map(({ expectation: name, met, found }): Verdict => {
    if (met === null) return { name, tone: "unsure", text: "inconclusive" };
    return met ? { name, tone: "good" } : { name, tone: "bad", text: `not met: ${found}` };
  });
  return (
    all.length > 0 &&
    section("What the scenario expects", verdictList("Expectations", "met", verdicts))
  );
}

export function assumptions(app: App, setup: Json.Setup, isTimed: boolean): HTMLElement {
  const overlays = setup.overlays.length > 0 ? ` with ${setup.overlays.join(", ")}` : "";
  const team = setup.agents.map(({ count, role }) => `${count} ${role}`).join(", ");
  const rows = [
    ["workflow", `${setup.workflow}${overlays}, under the ${setup.rules} rules`],
    ["protocol", setup.protocol],
    ["tasks", `${setup.tasks} (${counted(setup.task_count, "task")})`],
    ["agents", isTimed ? `${team}; pick ${setup.pick}` : team],
    ["timing", `step ${setup.step}, work ${setup.work}, poll ${setup.poll}`],
    ...(setup.deadline ? [["deadline", setup.deadline]] : []),
    ...(setup.rate === null ? [] : [["rate", `${setup.rate} for each agent and hour`]]),
    ["faults", faultList(setup.faults)],
    ...setup.aims.map((aim) => ["aimed", aim]),
    ["routes", setup.routes],
    ...Object.entries(setup.teamwork),
    ...setup.notes.map((note) => ["note", note]),
  ];
  const terms = rows.flatMap(([term, value = ""]) => [
    html("dt", {}, term),
    html("dd", {}, ...advice(app, value)),
  ]);
  return section("Assumptions", html("dl", { class: "card" }, ...terms));
}

/** As `--faults` takes it. */
export function faultList(faults: Json.Setup["faults"]): string {
  return (
    Object.entries(faults)
      .map(([name, count]) => (count === 1 ? name : `${name}=${count}`))
      .join(",") || "none"
  );
}

export function jsonButton(name: string, report: unknown): HTMLElement {
  const save = () => {
    download(name, `${JSON.stringify(report, null, 2)}\n`);
  };
  return button("Download the JSON", save, { class: "small" });
}
