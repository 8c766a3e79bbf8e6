// The bar at the top of the page.

import type { App } from "../app";
import { button, html } from "../dom";
import { addFiles } from "../files/add";
import mark from "../mark.svg";
import type { Autosave } from "./autosave";
import { showLanguage } from "./language";
import { showLink } from "./share";
import { showYourWork } from "./your-work";

export function header(app: App, autosave: Autosave): HTMLElement {
  const picker = html("input", { type: "file", multiple: true, hidden: true });
  picker.addEventListener("change", () => {
    void addFiles(app, [...(picker.files ?? [])]);
    picker.value = "";
  });
  const pick = () => {
    picker.click();
  };
  const listWork = () => {
    showYourWork(app, autosave);
  };
  const share = () => {
    autosave.markAsShared();
    showLink(app.workspace.value).catch(app.showError.bind(app));
  };
  const title = "This work will not survive a reload. Download your files to keep it.";
  // The notice about a failed save may be replaced by another, and this stays.
  const unsaved = html("span", { class: "badge bad", title }, "Not saved");
  autosave.isSaved.watch((isSaved) => (unsaved.hidden = isSaved));
  return html(
    "header",
    { class: "masthead" },
    html("h1", {}, html("img", { src: mark, alt: "", width: 26, height: 26 }), "flowlock"),
    html(
      "p",
      { class: "soft" },
      "Find the races and deadlocks in a team of coding agents. Nothing leaves your browser.",
    ),
    picker,
    unsaved,
    html(
      "nav",
      { "aria-label": "Page" },
      button("Language", showLanguage, { class: "quiet" }),
      button("Add files", pick, { class: "quiet" }),
      button("Your work", listWork, { class: "quiet" }),
    ),
    button("Share", share),
  );
}
