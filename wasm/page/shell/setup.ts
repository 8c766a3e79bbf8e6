// The settings that say what to draw and run. Each is a flag of the command line.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { fill, html } from "../dom";
import { icon } from "../icons";
import { SETTING_LABELS } from "../labels";
import { FROM_SCRATCH, LEFT_OUT, argumentFor, reachable, servesOneScenario } from "../state/input";
import { isRecords, isStandard, pathsOf } from "../state/paths";
import { overlaysInForce, withOverlays } from "../state/setup";
import type { Setting } from "../state/workspace";
import { faultList } from "../views/report";
import { chip, toggled } from "./chips";

type Offer = (outline: Json.Outline) => HTMLElement[];

const HINTS: Record<Setting, string> = {
  scenario: "A whole setup. The other fields override it.",
  workflow: "The states that a task goes through",
  protocol: "How an agent claims a task",
  tasks: "A task list, a dropped file, or a shape such as chains:3x5",
  agents: "A number, or one for each role, as in worker=2,reviewer=1",
  faults: "What may go wrong and how often, as in race,crash=2",
  rules: "Whose rules the store enforces",
  routes: "Whether agents head for a done state, or ask for any move that they could",
  pick: "Which of the ready tasks an agent goes for",
  step: "How long a call to the store takes",
  work: "How long the work on a task takes",
  poll: "How long an idle agent waits before it looks again",
  tag: "Which list of a Taskmaster file to take",
  start: "Whether a tracker's finished tasks stay finished",
  onHold: "Whether the tasks on hold are run like any other, or left out with those behind them",
  estimates: "One of your CSV files, with the columns task and takes",
  takes: "The whole work on each task that has no estimate, as in 20m..60m",
  deadline: "Measures the share of runs that finish within this time, as in 8h",
  rate: "Measures the cost, at this price for each agent and hour",
};

/** What an empty field stands for, where no scenario can change that. */
const FIXED_DEFAULTS = {
  scenario: "none",
  tag: "(default)",
  start: "as it stands",
  onHold: "taken up",
  estimates: "none",
  takes: "none",
  deadline: "none",
  rate: "none",
};

export function setupForm(app: App): HTMLElement {
  const words =
    (...all: string[]) =>
    () =>
      all.map((word) => html("option", {}, word));
  const further = html(
    "div",
    { class: "fields further" },
    menu(app, "rules", words("strict", "task-graph-mcp")),
    menu(app, "routes", words("shortest", "any")),
    menu(app, "pick", words("first", "random")),
    field(app, "step"),
    field(app, "work"),
    field(app, "poll"),
    field(app, "tag", ({ task_lists }) => {
      const tags = task_lists.filter(({ file }) => file === app.workspace.value.settings.tasks);
      return tags.length > 1 ? tags.map(({ name }) => html("option", {}, name)) : [];
    }),
    menu(app, "start", words(FROM_SCRATCH)),
    menu(app, "onHold", words(LEFT_OUT)),
    menu(app, "estimates", () => words(...pathsOf(app.workspace.value.files).filter(isRecords))()),
    field(app, "takes"),
    field(app, "deadline"),
    field(app, "rate"),
  );
  const unfold = () => {
    more.setAttribute("aria-expanded", String(form.classList.toggle("is-unfolded")));
  };
  const more = html(
    "button",
    {
      type: "button",
      class: "quiet small more",
      click: unfold,
      "aria-label": "More settings",
      title: "More settings",
      "aria-expanded": "false",
    },
    icon("more"),
    html("span", {}, "Settings"),
  );
  const main = html(
    "div",
    { class: "fields" },
    menu(app, "scenario", ({ scenarios }) => groups(scenarios)),
    menu(app, "workflow", ({ workflows }) => groups(workflows)),
    menu(app, "protocol", ({ protocols }) => groups(protocols)),
    field(app, "tasks", ({ task_lists }) => reachable(task_lists).map(option)),
    field(app, "agents"),
    field(app, "faults", words("none", "race", "crash", "stall", "fail", "race,crash=2")),
  );
  const switches = html("div", { class: "switches" }, overlayChips(app), more);
  const form = html("section", { class: "setup", "aria-label": "Setup" }, main, switches, further);
  return form;
}

function menu(app: App, name: Setting, offer: Offer): HTMLElement {
  const select = html("select", { id: `setting-${name}` });
  const show = () => {
    const [analysis, value] = [app.analysis.value, app.workspace.value.settings[name] ?? ""];
    const inherited = value === "" || hasFixedDefault(name) ? resolved(app, name) : "(default)";
    fill(
      select,
      html("option", { value: "" }, inherited),
      ...(analysis ? offer(analysis.outline) : []),
    );
    // A definition that is being retyped is missing for a moment, and must stay chosen.
    if (![...select.options].some((it) => it.value === value))
      select.append(html("option", { value }, value));
    select.value = value;
    select.classList.toggle("is-default", value === "");
  };
  select.addEventListener("change", () => {
    if (name === "scenario") app.chooseScenario(select.value);
    else app.set(name, select.value);
  });
  watchSettings(app, show);
  return labelled(name, select);
}

function field(app: App, name: Setting, offer?: Offer): HTMLElement {
  const suggestions = html("datalist", { id: `suggested-${name}` });
  const input = html("input", {
    id: `setting-${name}`,
    list: offer && suggestions.id,
    size: 10,
    autocomplete: "off",
    spellcheck: "false",
  });
  // A value is stored only once it is whole, or each key would show an error about half of it.
  input.addEventListener("input", () => {
    app.hasDraft.set(input.value !== (app.workspace.value.settings[name] ?? ""));
  });
  input.addEventListener("change", () => {
    app.set(name, input.value);
  });
  for (const type of ["change", "blur"]) {
    input.addEventListener(type, () => {
      app.hasDraft.set(false);
    });
  }
  app.workspace.watch(({ settings }, before) => {
    if (settings[name] !== before?.settings[name]) input.value = settings[name] ?? "";
  });
  app.analysis.watch((analysis) => {
    input.placeholder = resolved(app, name);
    if (analysis && offer) fill(suggestions, ...offer(analysis.outline));
  });
  return labelled(name, input, suggestions);
}

function labelled(name: Setting, ...controls: HTMLElement[]): HTMLElement {
  const caption = html("label", { for: `setting-${name}` }, SETTING_LABELS[name]);
  return html("div", { class: "field", title: HINTS[name] }, caption, ...controls);
}

function overlayChips(app: App): HTMLElement {
  const chips = html("div", { class: "chips", role: "group", "aria-label": "Overlays" });
  watchSettings(app, () => {
    const analysis = app.analysis.value;
    const inherited = analysis?.inheritedOverlays ?? [];
    const applied = overlaysInForce(app.workspace.value, inherited);
    const isOn = (overlay: Json.Definition) => applied.includes(argumentFor(overlay));
    const offered = reachable(analysis?.outline.overlays ?? []).filter(
      (it) => !servesOneScenario(it) || isOn(it) || it.file === app.workspace.value.open,
    );
    const descriptions = new Map(offered.map((it) => [argumentFor(it), it.description]));
    // One that is on and is defined nowhere needs a chip too, or it could not be switched off.
    const all = [...new Set([...descriptions.keys(), ...applied])].map((overlay) =>
      chip(overlay, descriptions.get(overlay) ?? null, applied.includes(overlay), () => {
        app.change(withOverlays(app.workspace.value, toggled(applied, overlay), inherited));
      }),
    );
    fill(chips, html("span", { class: "label" }, "Overlays"), ...all);
  });
  return chips;
}

function watchSettings(app: App, show: () => void): void {
  app.analysis.watch(show);
  app.workspace.watch((now, before) => {
    if (now.settings !== before?.settings || now.overlays !== before.overlays) show();
  });
}

/** The value that is in force, which comes from the scenario or the defaults if none is set. */
function resolved(app: App, name: Setting): string {
  const setup = app.analysis.value?.setup;
  if (hasFixedDefault(name)) return FIXED_DEFAULTS[name];
  if (!setup) return "(default)";
  if (name === "faults") return faultList(setup.faults);
  if (name !== "agents") return setup[name];
  return setup.agents
    .map(({ role, count }) => (setup.agents.length > 1 ? `${role}=${count}` : count))
    .join(",");
}

function hasFixedDefault(name: Setting): name is keyof typeof FIXED_DEFAULTS {
  return name in FIXED_DEFAULTS;
}

function groups(definitions: Json.Definition[]): HTMLElement[] {
  const group = (label: string, wantsStandard: boolean) => {
    const members = reachable(definitions).filter(({ file }) => isStandard(file) === wantsStandard);
    return members.length > 0 ? [html("optgroup", { label }, ...members.map(option))] : [];
  };
  return [...group("Yours", false), ...group("Standard", true)];
}

function option(definition: Json.Definition): HTMLElement {
  return html("option", { value: argumentFor(definition) }, argumentFor(definition));
}
