// Definitions that can be switched on and off.

import type * as Json from "../../pkg/json";
import { button } from "../dom";
import { argumentFor } from "../state/input";

export function chip(definition: Json.Definition, isOn: boolean, toggle: () => void): HTMLElement {
  const argument = argumentFor(definition);
  const title = definition.description ?? undefined;
  return button(argument, toggle, {
    class: "chip",
    "aria-pressed": String(isOn),
    "data-key": argument,
    title,
  });
}

export function toggled(list: readonly string[], item: string): string[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
