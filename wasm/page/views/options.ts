// The fields beside the button that starts a job.

import type { App } from "../app";
import { html } from "../dom";
import { OPTION_LABELS } from "../labels";
import type { Option } from "../state/workspace";
import { grouped } from "../words";

export function optionField(app: App, name: Option, placeholder: string): HTMLElement {
  const size = Math.max(placeholder.length, 6);
  return bound(app, name, html("input", { placeholder, size, autocomplete: "off" }));
}

/** `labels` gives the words for each value, and the empty value is the default. */
export function optionMenu(app: App, name: Option, labels: Record<string, string>): HTMLElement {
  const options = Object.entries(labels).map(([value, words]) => html("option", { value }, words));
  return bound(app, name, html("select", { "aria-label": OPTION_LABELS[name] }, ...options));
}

function bound(app: App, name: Option, control: HTMLInputElement | HTMLSelectElement): HTMLElement {
  control.addEventListener("input", () => {
    app.change({ options: { ...app.workspace.value.options, [name]: control.value } });
  });
  app.workspace.watch(({ options }) => {
    if (control.value !== (options[name] ?? "")) control.value = options[name] ?? "";
  });
  return html("label", { class: "option" }, OPTION_LABELS[name], control);
}

export interface NumberField {
  element: HTMLElement;
  /** Throws if the field does not hold a whole number. */
  read: () => number;
}

export function numberField(app: App, name: Option, byDefault: number): NumberField {
  const read = () => {
    const typed = app.workspace.value.options[name]?.trim() ?? "";
    if (typed === "") return byDefault;
    if (/^(\d{1,15}|\d{1,3}([,_ ]\d{3}){1,4})$/.test(typed))
      return Number(typed.replace(/\D/g, ""));
    const wanted = "a whole number of up to 15 digits";
    throw new Error(`${OPTION_LABELS[name]} must be ${wanted}, and is \`${typed}\`.`);
  };
  return { element: optionField(app, name, grouped(byDefault)), read };
}
