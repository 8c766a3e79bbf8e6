// The dialogs that share the workspace, and that list the earlier ones.

import type { App } from "../app";
import { type Child, button, html } from "../dom";
import { icon } from "../icons";
import { writeFragment } from "../state/link";
import { EXAMPLE, type Shelved } from "../state/shelf";
import type { Keeper } from "./keeper";

export async function showLink(app: App): Promise<void> {
  const address = new URL(await writeFragment(app.workspace.value), location.href).href;
  const link = html("input", {
    readonly: true,
    value: address,
    "aria-label": "Link",
    autofocus: true,
  });
  const copy = async () => {
    link.select();
    try {
      await navigator.clipboard.writeText(address);
      copyButton.textContent = "Copied";
    } catch {
      copyButton.textContent = "Selected: copy it yourself";
    }
  };
  const copyButton = button("Copy", () => void copy(), { class: "primary" });
  show(
    "Share",
    html(
      "p",
      { class: "soft" },
      "The link itself holds your files, the setup and your race. Nothing is uploaded, and whoever has the link can read them.",
    ),
    html("div", { class: "toolbar" }, link, copyButton),
  );
  link.select();
}

export function showShelf(keeper: Keeper): void {
  const entry = ({ key, savedAt, workspace }: Shelved) => {
    const open = () => {
      dialog.close();
      keeper.open(workspace, "Opened earlier work.");
    };
    const remove = () => {
      if (!confirm("Delete this work for good?")) return;
      keeper.shelf.remove(key);
      item.remove();
    };
    const names = workspace.files.map(({ name }) => name).join(", ") || "No files";
    const when = new Date(savedAt).toLocaleString(undefined, {
      dateStyle: "medium",
      timeStyle: "short",
    });
    const tools =
      key === keeper.shelf.key
        ? [html("span", { class: "badge" }, "open now")]
        : [
            button("Open", open, { class: "small" }),
            button("Delete", remove, { class: "quiet small" }),
          ];
    const item = html(
      "li",
      {},
      html("div", {}, html("b", {}, names), html("p", { class: "soft" }, when)),
      ...tools,
    );
    return item;
  };
  const startAfresh = () => {
    dialog.close();
    keeper.open(EXAMPLE, "This is the example.");
  };
  const dialog = show(
    "Your work",
    html(
      "p",
      { class: "soft" },
      "Edits are kept in this browser. A link opens beside them, never over them.",
    ),
    html("ul", { class: "shelf" }, ...keeper.shelf.all().map(entry)),
    button("Start from the example", startAfresh),
  );
}

function show(title: string, ...content: Child[]): HTMLDialogElement {
  const close = () => {
    dialog.close();
  };
  const heading = html(
    "header",
    {},
    html("h2", {}, title),
    button(icon("bad"), close, { class: "quiet square", "aria-label": "Close" }),
  );
  const dialog: HTMLDialogElement = html("dialog", { "aria-label": title }, heading, ...content);
  dialog.addEventListener("close", () => {
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
