// Puts the page together.

import { App } from "./app";
import { html } from "./dom";
import { editorPane } from "./editor/pane";
import { Autosave, workToResume } from "./shell/autosave";
import { acceptDrops } from "./shell/drop";
import { header } from "./shell/header";
import { notices } from "./shell/notices";
import { setupForm } from "./shell/setup";
import { viewTabs } from "./shell/tabs";

const work = workToResume();
const app = new App(work.workspace);
const autosave = new Autosave(app, work);

document.body.replaceChildren(
  header(app, autosave),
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
addEventListener("hashchange", () => void autosave.followLink());
void autosave.followLink();
