// The bar at the top of the page.

import type { App } from "../app";
import { button, html } from "../dom";
import mark from "../mark.svg";
import { showLink, showShelf } from "./dialogs";
import { addFiles } from "./drop";
import type { Keeper } from "./keeper";

export function header(app: App, keeper: Keeper): HTMLElement {
  const picker = html("input", { type: "file", multiple: true, hidden: true });
  picker.addEventListener("change", () => {
    void addFiles(app, [...(picker.files ?? [])]);
    picker.value = "";
  });
  const pick = () => {
    picker.click();
  };
  const listWork = () => {
    showShelf(keeper);
  };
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
    button("Add files", pick, { class: "quiet" }),
    button("Your work", listWork, { class: "quiet" }),
    button("Share", () => void showLink(app).catch(app.complain.bind(app))),
  );
}
