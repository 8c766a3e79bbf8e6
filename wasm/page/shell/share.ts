// The dialog that gives a link to the work.

import { copyButton, html } from "../dom";
import { writeFragment } from "../state/link";
import type { Workspace } from "../state/workspace";
import { showDialog } from "./dialog";

const EXPLANATION =
  "The link itself holds your files, the setup and your race. " +
  "Nothing is uploaded, and whoever has the link can read them.";

export async function showLink(workspace: Workspace): Promise<void> {
  const value = new URL(await writeFragment(workspace), location.href).href;
  const link = html("input", { readonly: true, value, "aria-label": "Link", autofocus: true });
  const select = () => {
    link.select();
  };
  const copy = copyButton(() => value, select, "primary");
  showDialog(
    "Share",
    html("p", { class: "soft" }, EXPLANATION),
    html("div", { class: "toolbar" }, link, copy),
  );
  select();
}
