// One finding in a list. A click goes to its place.

import type * as Json from "../../pkg/json";
import { advice } from "../advice";
import type { App } from "../app";
import { html } from "../dom";
import { SEVERITIES } from "../severity";
import { counted, shortened } from "../words";

const CHARACTERS_MAX = 600;

export function findingEntry(app: App, diagnostic: Json.Diagnostic): HTMLElement {
  const { severity, message, help, rule, file, line, combination } = diagnostic;
  const source = [severity, rule, `${file}:${line}`];
  // It may be another workflow, or fewer overlays, than the diagram shows.
  if (combination) {
    const overlays = combination.overlays.join(", ");
    source.push(`in ${combination.workflow}${overlays && ` with ${overlays}`}`);
  }
  const click = () => {
    app.reveal(diagnostic);
  };
  const content = html(
    "button",
    { type: "button", class: `finding ${severity}`, click },
    html("span", { class: "message" }, ...advice(app, shortened(message, CHARACTERS_MAX))),
    help && html("span", { class: "soft" }, ...advice(app, shortened(help, CHARACTERS_MAX))),
    html("span", { class: "source" }, source.join(" · ")),
  );
  return html("li", {}, content);
}

export function worstFirst(diagnostics: Json.Diagnostic[]): Json.Diagnostic[] {
  return SEVERITIES.flatMap((severity) => diagnostics.filter((it) => it.severity === severity));
}

/** Such as "2 errors" and "1 note". */
export function severityCounts(diagnostics: Json.Diagnostic[]): string[] {
  return SEVERITIES.flatMap((severity) => {
    const count = diagnostics.filter((it) => it.severity === severity).length;
    return count > 0 ? counted(count, severity) : [];
  });
}
