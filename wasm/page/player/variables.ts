// The values of variables at one moment.

import type * as Json from "../../pkg/json";
import { classes, html } from "../dom";

/** `of` is the task or the agent that has them. Those that the last step set are marked. */
export function variableList(
  variables: Record<string, Json.Value>,
  of: string | null,
  last: Json.Step | undefined,
): HTMLElement[] {
  return Object.entries(variables).map(([name, value]) => {
    const isSet = last?.sets?.some((it) => it.variable === name && it.of === of) ?? false;
    const style = classes("variable", { "is-set": isSet });
    return html("code", { class: style }, `${name} = ${valueWord(value)}`);
  });
}

function valueWord(value: Json.Value): string {
  if (typeof value === "boolean") return value ? "set" : "clear";
  return String(value ?? "nobody");
}
