// The standard scenarios, by subject.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { type Child, fill, html, prose } from "../dom";
import { chip } from "../shell/chips";
import { isStandard } from "../state/paths";
import { OTHER, SUBJECTS, subjectOf } from "./subjects";

export function galleryView(app: App): HTMLElement {
  const filter = html("input", {
    type: "search",
    placeholder: "Filter, as in lease or gate",
    "aria-label": "Filter the scenarios",
  });
  const chips = html("div", { class: "chips", role: "group", "aria-label": "Subjects" });
  const sections = html("div", { class: "gallery" });
  let chosen: string | undefined;
  const show = () => {
    const wanted = filter.value.trim().toLowerCase();
    const standard =
      app.analysis.value?.outline.scenarios.filter(({ file }) => isStandard(file)) ?? [];
    const found = standard.filter(({ name, description, file }) =>
      `${name} ${description ?? ""} ${subjectOf(file)}`.toLowerCase().includes(wanted),
    );
    const subjects = [...Object.keys(SUBJECTS), OTHER].filter((it) => (chosen ?? it) === it);
    const shown = subjects.map((subject) => section(app, subject, found, standard)).filter(Boolean);
    fill(
      sections,
      ...shown,
      shown.length === 0 && html("p", { class: "empty" }, "No scenario matches."),
    );
    const subjectChip = (subject: string) =>
      chip(subject, null, subject === chosen, () => {
        chosen = subject === chosen ? undefined : subject;
        show();
      });
    fill(chips, ...Object.keys(SUBJECTS).map(subjectChip));
  };
  filter.addEventListener("input", show);
  app.analysis.watch((_, before) => {
    if (!before) show();
  });
  const hint = html(
    "span",
    { class: "soft" },
    "Choosing one changes the setup, and leaves your files alone.",
  );
  const toolbar = html("div", { class: "toolbar" }, filter, hint);
  return html("div", { class: "job" }, toolbar, chips, sections);
}

/** The scenarios of one file are a case and its variants, which make sense only beside it. */
function section(
  app: App,
  subject: string,
  found: Json.Definition[],
  all: Json.Definition[],
): Child {
  const files = new Set(found.map(({ file }) => file).filter((it) => subjectOf(it) === subject));
  const cards = [...files].map((file) => {
    const family = all.filter((it) => it.file === file);
    return html("li", { class: "card" }, ...family.map((it) => entry(app, it)));
  });
  const list = html("ul", {}, ...cards);
  return (
    cards.length > 0 && html("section", { "aria-label": subject }, html("h2", {}, subject), list)
  );
}

function entry(app: App, scenario: Json.Definition): HTMLElement {
  const { name, description, file } = scenario;
  const click = () => {
    // A scenario of the user's with the same name would be taken in its place.
    const namesake = app.analysis.value?.outline.scenarios.find((it) => it.name === name);
    if (namesake && !isStandard(namesake.file)) {
      app.refuse(
        `Your own \`${name}\`, in \`${namesake.file}\`, hides this one. Rename yours to run it.`,
      );
      return;
    }
    app.chooseScenario(name, { open: file, view: "simulate" });
    app.revealed.set({ ...scenario, keepsFocus: true });
  };
  const content = [
    html("b", {}, name),
    html("span", { class: "soft" }, ...prose(description ?? "")),
  ];
  return html("button", { type: "button", "data-key": name, click }, ...content);
}
