// Puts the page together.

import { App } from "./app";
import { html } from "./dom";
import { editorPane } from "./editor/pane";
import { acceptDrops } from "./shell/drop";
import { header } from "./shell/header";
import { Keeper } from "./shell/keeper";
import { notices } from "./shell/notices";
import { setupForm } from "./shell/setup";
import { viewTabs } from "./shell/tabs";
import { Shelf } from "./state/shelf";

const shelf = new Shelf();
const app = new App(shelf.resume());
const keeper = new Keeper(app, shelf);

document.body.append(
  header(app, keeper),
  html(
    "main",
    {},
    editorPane(app),
    html("div", { class: "pane stage" }, setupForm(app), ...viewTabs(app)),
  ),
  notices(app),
);
app.isAnalysing.watch((now) => document.body.classList.toggle("is-analysing", now));
acceptDrops(app);
addEventListener("hashchange", () => void keeper.followLink());
void keeper.followLink();
