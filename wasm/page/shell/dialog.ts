// A modal dialog, which leaves the page when it is closed.

import { type Child, html } from "../dom";
import { iconButton } from "../icons";

export function showDialog(title: string, ...content: Child[]): HTMLDialogElement {
  const close = () => {
    dialog.close();
  };
  const heading = html("header", {}, html("h2", {}, title), iconButton("bad", "Close", close));
  const dialog: HTMLDialogElement = html("dialog", { "aria-label": title }, heading, ...content);
  dialog.addEventListener("close", () => {
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
