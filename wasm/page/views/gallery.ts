// The standard scenarios.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { fill, html, prose } from "../dom";
import { isStandard } from "../state/input";

export function galleryView(app: App): HTMLElement {
  const filter = html("input", {
    type: "search",
    placeholder: "Filter, as in lease or gate",
    "aria-label": "Filter the scenarios",
  });
  const cards = html("ul", { class: "gallery" });
  const show = () => {
    const wanted = filter.value.trim().toLowerCase();
    const standard =
      app.analysis.value?.outline.scenarios.filter(({ file }) => isStandard(file)) ?? [];
    const found = standard.filter(({ name, description }) =>
      `${name} ${description ?? ""}`.toLowerCase().includes(wanted),
    );
    // The scenarios of one file are a case and its variants, which make sense only beside it.
    const families = [...new Set(found.map(({ file }) => file))].map((file) =>
      standard.filter((it) => it.file === file),
    );
    fill(
      cards,
      ...families.map((family) =>
        html("li", { class: "card" }, ...family.map((it) => entry(app, it))),
      ),
      found.length === 0 && html("li", { class: "empty" }, "No scenario matches."),
    );
  };
  filter.addEventListener("input", show);
  app.analysis.watch(show);
  const hint = html(
    "span",
    { class: "soft" },
    "Choosing one changes the setup, and leaves your files alone.",
  );
  return html("div", { class: "job" }, html("div", { class: "toolbar" }, filter, hint), cards);
}

function entry(app: App, scenario: Json.Definition): HTMLElement {
  const { name, description, file } = scenario;
  const click = () => {
    app.change({
      settings: { scenario: name },
      overlays: [],
      race: [],
      open: file,
      view: "simulate",
    });
    app.revealed.set({ ...scenario, keepsFocus: true });
  };
  const content = [
    html("b", {}, name),
    html("span", { class: "soft" }, ...prose(description ?? "")),
  ];
  return html("button", { type: "button", "data-key": name, click }, ...content);
}
