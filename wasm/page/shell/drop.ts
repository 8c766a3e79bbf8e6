// Takes in the files that are dropped on the page or picked, and puts them to use.

import type { App } from "../app";
import { ownChoices, withChoices } from "../state/choices";
import { TooLarge, gunzip } from "../state/gzip";
import { TASK_FILE, baseName, inputOf, pathOf, pathsOf } from "../state/input";
import { EXAMPLE } from "../state/shelf";
import type { SourceFile } from "../state/workspace";
import { droppedFiles } from "./folders";

const FILE_BYTES_MAX = 16 << 20;
/** Where Claude Code's files go when they come without their folder. */
const TASK_FOLDER = "tasks";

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

export async function addFiles(app: App, given: File[] | Promise<File[]>): Promise<void> {
  try {
    const added = await Promise.all((await given).map(read));
    const paths = pathsOf(added);
    const outline = await app.engine.call(
      "outline",
      { ...inputOf(app.workspace.value), files: added },
      paths,
    );
    const { files, open, view } = app.workspace.value;
    const choices = ownChoices(outline);
    // Left beside the visitor's workflow, the example would be checked with their overlays too.
    const hasWorkflow = choices.some(({ kind }) => kind === "workflows");
    const own = files.filter((file) => !hasWorkflow || !isExample(file));
    // A task folder is replaced as a whole, so that no task of the old list stays in the new one.
    const kept = own.filter(({ name }) => !paths.includes(pathOf(name)));
    const byName = new Map([...kept, ...added].map((file) => [file.name, file]));
    const isDrawn = choices.some(({ kind }) => kind === "scenarios" || kind === "workflows");
    const changes = {
      ...withChoices(app.workspace.value, choices),
      ...(own.length < files.length && { compared: [] }),
      view: isDrawn ? "diagram" : view,
      files: [...byName.values()],
      open: added[0]?.name ?? open,
    };
    const replaced = own.filter(({ name, text }) => byName.get(name)?.text !== text);
    if (replaced.length === 0) app.change(changes);
    else app.changeUndoably(changes, `Replaced \`${pathsOf(replaced).join("`, `")}\`.`);
  } catch (error) {
    app.complain(error);
  }
}

function isExample({ name, text }: SourceFile): boolean {
  return EXAMPLE.files.some((it) => it.name === name && it.text === text);
}

async function read(file: File): Promise<SourceFile> {
  try {
    if (file.size > FILE_BYTES_MAX) throw new TooLarge();
    const name = file.name.replace(/\.gz$/i, "");
    const plain = name === file.name ? file : await gunzip(file, FILE_BYTES_MAX);
    // A task that is half written may end inside a character, and is only a warning.
    const isTask = TASK_FILE.test(baseName(name));
    const text = new TextDecoder("utf-8", { fatal: !isTask }).decode(await plain.arrayBuffer());
    const isLoose = TASK_FILE.test(name) && !/"(tasks|tables)"\s*:/.test(text);
    return { name: isLoose ? `${TASK_FOLDER}/${name}` : name, text };
  } catch (cause) {
    const fault =
      cause instanceof TooLarge
        ? "is over the playground's limit of 16 MiB: use the command line"
        : "is not a file of UTF-8 text";
    throw new Error(`Nothing was added, because \`${file.name}\` ${fault}.`, { cause });
  }
}
