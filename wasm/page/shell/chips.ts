// Definitions that can be switched on and off.

import { button } from "../dom";

export function chip(
  argument: string,
  description: string | null,
  isOn: boolean,
  toggle: () => void,
): HTMLElement {
  return button(argument, toggle, {
    class: "chip",
    "aria-pressed": String(isOn),
    "data-key": argument,
    title: description ?? undefined,
  });
}

export function toggled(list: readonly string[], item: string): string[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
