// Accepts the files and folders that are dropped anywhere on the page.

import type { App } from "../app";
import { addFiles } from "../files/add";
import { droppedFiles } from "../files/folders";

export function acceptDrops(app: App): void {
  const listen = (type: "dragover" | "dragleave" | "drop") => {
    const handle = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Otherwise the editor would paste the file, or the browser would leave the page for it.
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle("is-drop-target", type === "dragover");
      if (type === "drop") void addFiles(app, droppedFiles(event.dataTransfer));
    };
    addEventListener(type, handle, { capture: true });
  };
  listen("dragover");
  listen("dragleave");
  listen("drop");
}
