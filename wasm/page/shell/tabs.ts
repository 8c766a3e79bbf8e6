// The views, and the tabs that choose among them.

import type { App } from "../app";
import { button, html } from "../dom";
import { VIEWS, type View } from "../state/workspace";
import { auditView } from "../views/audit";
import { compareView } from "../views/compare";
import { diagramView } from "../views/diagram";
import { galleryView } from "../views/gallery";
import { raceView } from "../views/race";
import { simulateView } from "../views/simulate";
import { tasksView } from "../views/tasks";
import { verifyView } from "../views/verify";

const CONTENT: Record<View, [label: string, make: (app: App) => HTMLElement]> = {
  diagram: ["Diagram", diagramView],
  tasks: ["Task graph", tasksView],
  simulate: ["Simulate", simulateView],
  verify: ["Verify", verifyView],
  race: ["Race by hand", raceView],
  compare: ["Compare", compareView],
  audit: ["Audit", auditView],
  gallery: ["Gallery", galleryView],
};

export function viewTabs(app: App): HTMLElement[] {
  const row = html("div", { class: "tabs", role: "tablist", "aria-label": "Views" });
  const panels = VIEWS.map((view) => {
    const [label, make] = CONTENT[view];
    const choose = () => {
      app.change({ view });
    };
    const tab = button(label, choose, {
      role: "tab",
      id: `tab-${view}`,
      "aria-controls": `panel-${view}`,
    });
    const panel = html(
      "div",
      { class: "panel", role: "tabpanel", id: `panel-${view}`, "aria-labelledby": tab.id },
      make(app),
    );
    app.workspace.watch((now, before) => {
      if (now.view === before?.view) return;
      const isChosen = now.view === view;
      // The focus must not be left on a tab or in a panel that is no longer the chosen one.
      const losesFocus = document.activeElement?.closest(".tabs, .panel");
      tab.setAttribute("aria-selected", String(isChosen));
      tab.tabIndex = isChosen ? 0 : -1;
      panel.hidden = !isChosen;
      if (isChosen && losesFocus) tab.focus();
    });
    row.append(tab);
    return panel;
  });
  row.addEventListener("keydown", (event) => {
    const at = VIEWS.indexOf(app.workspace.value.view);
    const targets: Record<string, number> = {
      ArrowLeft: at - 1,
      ArrowRight: (at + 1) % VIEWS.length,
      Home: 0,
      End: -1,
    };
    const target = targets[event.key];
    const view = target === undefined ? undefined : VIEWS.at(target);
    if (!view) return;
    event.preventDefault();
    app.change({ view });
  });
  return [row, ...panels];
}
