// Takes in the files that are dropped on the page or picked, and puts them to use.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import { TooLarge, gunzip } from "../state/gzip";
import { NO_OVERLAY, argumentFor, inputOf, isStandard, isWf } from "../state/input";
import type { SourceFile, Workspace } from "../state/workspace";

const FILE_BYTES_MAX = 16 << 20;

export function acceptDrops(app: App): void {
  const listen = (type: "dragover" | "dragleave" | "drop") => {
    const handle = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Otherwise the editor would paste the file, or the browser would leave the page for it.
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle("is-drop-target", type === "dragover");
      if (type === "drop") void addFiles(app, [...event.dataTransfer.files]);
    };
    addEventListener(type, handle, { capture: true });
  };
  listen("dragover");
  listen("dragleave");
  listen("drop");
}

export async function addFiles(app: App, given: File[]): Promise<void> {
  try {
    const added = await Promise.all(given.map(read));
    const names = added.map(({ name }) => name);
    const outline = await app.engine.call(
      "outline",
      { ...inputOf(app.workspace.value), files: added },
      names,
    );
    const { files, open } = app.workspace.value;
    const byName = new Map([...files, ...added].map((file) => [file.name, file]));
    const changes = {
      ...setupFor(outline, app.workspace.value),
      files: [...byName.values()],
      open: names[0] ?? open,
    };
    const replaced = files.filter(({ name, text }) => byName.get(name)?.text !== text);
    if (replaced.length === 0) app.change(changes);
    else
      app.changeUndoably(
        changes,
        `Replaced ${replaced.map(({ name }) => `\`${name}\``).join(", ")}.`,
      );
  } catch (error) {
    app.complain(error);
  }
}

async function read(file: File): Promise<SourceFile> {
  try {
    if (file.size > FILE_BYTES_MAX) throw new TooLarge();
    const name = file.name.replace(/\.gz$/i, "");
    const plain = name === file.name ? file : await gunzip(file, FILE_BYTES_MAX);
    return {
      name,
      text: new TextDecoder("utf-8", { fatal: true }).decode(await plain.arrayBuffer()),
    };
  } catch (cause) {
    const fault =
      cause instanceof TooLarge
        ? "is over the playground's limit of 16 MiB: use the command line"
        : "is not a file of UTF-8 text";
    throw new Error(`Nothing was added, because \`${file.name}\` ${fault}.`, { cause });
  }
}

/** The setup that shows what the new files define. */
function setupFor(outline: Json.Outline, { settings, overlays }: Workspace): Partial<Workspace> {
  const own = (definitions: Json.Definition[]) =>
    definitions.filter(({ file }) => !isStandard(file));
  const first = (definitions: Json.Definition[]) => own(definitions).map(argumentFor)[0];
  const scenario = first(outline.scenarios);
  if (scenario) return { settings: { scenario }, overlays: [], race: [], view: "diagram" };

  const [workflow, protocol, tasks] = [
    outline.workflows,
    outline.protocols,
    outline.task_lists,
  ].map(first);
  const chosen = { ...(protocol && { protocol }), ...(tasks && { tasks }) };
  const added = own(outline.overlays).map(argumentFor);
  if (!workflow) {
    const others = overlays.filter((it) => it !== NO_OVERLAY && !added.includes(it));
    return {
      settings: { ...settings, ...chosen },
      overlays: added.length > 0 ? [...others, ...added] : overlays,
    };
  }
  // A server's overlay that came before its workflow is meant for it.
  const kept = isWf(own(outline.workflows)[0]?.file ?? "")
    ? []
    : overlays.filter((it) => /\.ya?ml$/i.test(it));
  return {
    settings: { workflow, ...chosen },
    overlays: [...new Set([...kept, ...added])],
    race: [],
    view: "diagram",
  };
}
