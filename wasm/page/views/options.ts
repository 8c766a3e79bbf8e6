// The fields beside the button that starts a job.

import type { App } from "../app";
import { html } from "../dom";
import type { Option } from "../state/workspace";
import { grouped } from "../words";

export function optionField(
  app: App,
  name: Option,
  label: string,
  placeholder: string,
): HTMLElement {
  const input = html("input", {
    placeholder,
    size: Math.max(placeholder.length, 6),
    autocomplete: "off",
  });
  input.addEventListener("input", () => {
    app.change({ options: { ...app.workspace.value.options, [name]: input.value } });
  });
  app.workspace.watch(({ options }) => {
    if (input.value !== (options[name] ?? "")) input.value = options[name] ?? "";
  });
  return html("label", { class: "option" }, label, input);
}

export interface NumberField {
  element: HTMLElement;
  /** Throws if the field does not hold a whole number. */
  read: () => number;
}

export function numberField(app: App, name: Option, label: string, byDefault: number): NumberField {
  const read = () => {
    const typed = app.workspace.value.options[name]?.trim() ?? "";
    if (typed === "") return byDefault;
    if (/^(\d{1,15}|\d{1,3}([,_ ]\d{3}){1,4})$/.test(typed))
      return Number(typed.replace(/\D/g, ""));
    throw new Error(`${label} must be a whole number of up to 15 digits, and is \`${typed}\`.`);
  };
  return { element: optionField(app, name, label, grouped(byDefault)), read };
}
