// `flowlock verify`.

import type * as Json from "../../pkg/json";
import { actionableAdvice } from "../advice";
import type { App } from "../app";
import { html } from "../dom";
import type { ScopedReport } from "../engine/operations";
import { counted, named } from "../words";
import { type Tone, reportHeadline } from "./headline";
import { JobView } from "./job";
import { numberField } from "./options";
import * as parts from "./report";
import { type Run, runPlayer } from "./runs";

/** A phone can hold this many, and the command line's gigabyte might end the tab. */
const STATES_BY_DEFAULT = 3_000_000;
const TONES = { holds: "good", violated: "bad", inconclusive: "unsure" } as const;

export function verifyView(app: App): HTMLElement {
  const states = numberField(app, "maxStates", STATES_BY_DEFAULT);
  return new JobView(app, {
    view: "verify",
    introduction:
      "Tries every order of the agents' steps. Each property is proved for this setup, or shown to fail in the fewest steps.",
    unit: "state",
    fields: [states.element],
    options: ["maxStates"],
    async run(engine, input) {
      const scoped = await engine.call("verify", input, { max_states: states.read() });
      const { report, needsFiles } = scoped;
      const advice = report.advice.map((it) => actionableAdvice(app, it));
      const verdicts = Object.entries(report.properties).map(([name, found]) =>
        verdict(name, found),
      );
      return [
        headline(scoped, verdicts),
        advice.length > 0 &&
          parts.section("To get an answer", html("div", { class: "card" }, ...advice)),
        parts.expectations(report.expectations),
        parts.verdictList("Properties", "holds", verdicts),
        parts.sentences(app, "Other routes", otherRoutes(report)),
        await runPlayer(app, "verify", { input, needsFiles }, [
          ...violations(report),
          ...warnings(report),
        ]),
        parts.sentences(app, "Timing", caveats(report)),
        parts.sentences(app, "What holds trivially", trivialities(report)),
        parts.sentences(app, "What never happened", report.never_fired ?? []),
        parts.assumptions(app, report.setup, false),
        parts.jsonButton("verify.json", report),
      ];
    },
  }).element;
}

function headline(scoped: ScopedReport<Json.Verification>, verdicts: parts.Verdict[]): HTMLElement {
  const { report, bounds } = scoped;
  const { states, limit, warnings } = report;
  const having = (tone: Tone) => verdicts.filter((it) => it.tone === tone).map((it) => it.name);
  const routes = report.setup.routes === "shortest" ? " on the shortest routes" : "";
  return reportHeadline(scoped, {
    violated: having("bad"),
    isInconclusive: having("unsure").length > 0,
    pass: `Every property holds${routes}`,
    doubts: [
      ...(caveats(report).length > 0 ? ["if the timing allows"] : []),
      ...(warnings.length > 0 ? [`with ${counted(warnings.length, "warning")}`] : []),
      ...(report.any_routes?.conclusive === false
        ? ["but the search of other routes did not finish"]
        : []),
      ...(bounds.length > 0 ? [`but only Simulate can judge ${named(bounds, 2)}`] : []),
    ],
    scope: `The search ${limit ? "reached its limit after" : "covered"} ${counted(states, "state")} of`,
    proviso: "It says nothing about other teams, tasks or faults.",
  });
}

/** What a search on the shortest routes left out, and what a second search found there. */
function otherRoutes(report: Json.Verification): string[] {
  if (report.setup.routes === "any") return [];
  const exits = (report.exits_never_taken ?? []).map(({ from, to }) => `\`${from} -> ${to}\``);
  const sentences = exits.length > 0 ? [`Exits never taken: ${exits.join(", ")}.`] : [];
  const { any_routes: search, warnings } = report;
  if (search) {
    const found =
      warnings.length > 0 ? `gave ${counted(warnings.length, "warning")}` : "found no violation";
    const end = search.conclusive ? "" : ", and did not finish";
    sentences.push(
      `A search under \`routes any\` ${found} in ${counted(search.states, "state")}${end}.`,
    );
  }
  return [
    ...sentences,
    ...warnings.map((it) => `\`${it.property}\` is violated if agents leave the shortest routes.`),
  ];
}

function warnings(report: Json.Verification): Run[] {
  return report.warnings.map(({ property, trace, explanation, reproduce }) => ({
    label: `How ${property} is violated on another route`,
    script: { steps: trace },
    explanation,
    reproduce,
    needsAnyRoutes: true,
  }));
}

function verdict(name: string, { verdict, trivially, trace }: Json.Conclusion): parts.Verdict {
  const tone = TONES[verdict];
  if (trivially) return { name, tone, text: "trivially" };
  if (trace.length > 0)
    return { name, tone, text: `${verdict} in ${counted(trace.length, "step")}` };
  return verdict === "holds" ? { name, tone } : { name, tone, text: verdict };
}

function caveats({ properties }: Json.Verification): string[] {
  return Object.values(properties).flatMap(({ caveat }) => caveat ?? []);
}

function trivialities({ properties }: Json.Verification): string[] {
  return Object.entries(properties).flatMap(([name, { trivially }]) =>
    trivially ? `\`${name}\`: ${trivially}.` : [],
  );
}

function violations({ properties }: Json.Verification): Run[] {
  return Object.entries(properties).flatMap(
    ([name, { trace, aftermath = [], explanation, reproduce }]) =>
      explanation
        ? [
            {
              label: `How ${name} is violated`,
              script: { steps: [...trace, ...aftermath] },
              explanation,
              reproduce,
            },
          ]
        : [],
  );
}
