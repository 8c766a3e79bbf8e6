// Finds the task list in a dropped folder.

import { TASK_FILE } from "../state/input";

/** Where beads and Taskmaster keep their file, from their own folder or from a project's. */
const USUAL_PATHS = [
  "issues.jsonl",
  "tasks.json",
  ".beads/issues.jsonl",
  ".taskmaster/tasks/tasks.json",
  "tasks/tasks.json",
];

/** The files of a drop. It must be called while the event lasts. */
export async function droppedFiles(transfer: DataTransfer): Promise<File[]> {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const found = items.map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return taskFiles(entry as FileSystemDirectoryEntry);
    return file ? [file] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Claude Code's files get the folder's name before their own, which keeps them together. */
async function taskFiles(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const tasks = (await entriesOf(folder)).filter((it) => it.isFile && TASK_FILE.test(it.name));
  tasks.sort((one, other) => parseInt(one.name) - parseInt(other.name));
  if (tasks.length > 0) {
    const files = await Promise.all(tasks.map(fileOf));
    return files.map((file) => new File([file], `${folder.name}/${file.name}`));
  }
  for (const path of USUAL_PATHS) {
    const entry = await new Promise<FileSystemEntry | undefined>((resolve) => {
      folder.getFile(path, {}, resolve, () => {
        resolve(undefined);
      });
    });
    if (entry) return [await fileOf(entry)];
  }
  throw new Error(
    `Nothing was added, because the folder \`${folder.name}\` holds no task list. Drop workflows and overlays as files.`,
  );
}

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const [reader, all] = [folder.createReader(), [] as FileSystemEntry[]];
  // A browser hands them over in batches, of which the last is empty.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => {
      reader.readEntries(resolve, reject);
    });
    if (batch.length === 0) return all;
    all.push(...batch);
  }
}

function fileOf(entry: FileSystemEntry): Promise<File> {
  return new Promise((resolve, reject) => {
    (entry as FileSystemFileEntry).file(resolve, reject);
  });
}
