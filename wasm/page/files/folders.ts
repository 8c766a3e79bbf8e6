// Finds the definitions, task lists and plans in a dropped folder.

import { GSD_FILE, TASK_FILE, baseName } from "../state/paths";

/** The folders in which trackers and planning tools keep their files. */
const TOOL_FOLDER = /^(\.(beads|taskmaster|specify|kiro|planning)|tasks|specs|phases)$/;
/** The folders that hold one folder for each feature or phase. */
const FOLDER_OF_FOLDERS = /^(specs|phases)$/;
const DEPTH_MAX = 3;
const DEFINITION_FILE = /\.wf$|^(workflow|overlay)-.+\.ya?ml$/i;
const LIST_FILE = /^(issues\.jsonl|tasks\.json|tasks\.md)$/;

/** The files of a drop. It must be called while the event lasts. */
export async function droppedFiles(transfer: DataTransfer): Promise<File[]> {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const found = items.map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesIn(entry as FileSystemDirectoryEntry);
    return file ? [file] : [];
  });
  return (await Promise.all(found)).flat();
}

async function filesIn(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const entries = await search(folder, 0);
  if (entries.length === 0) {
    const wanted = "workflow, task list or plan";
    throw new Error(`Nothing was added, because the folder \`${folder.name}\` holds no ${wanted}.`);
  }
  const files = entries.map(async (entry) => {
    const path = entry.fullPath.slice(folder.fullPath.length + 1);
    return new File([await fileOf(entry)], nameFor(folder.name, path));
  });
  return Promise.all(files);
}

/** A file that is one task of a list keeps its folder's name, which keeps the list together. */
function nameFor(folder: string, path: string): string {
  const name = baseName(path);
  if (GSD_FILE.test(name) && folder === "phases") return `.planning/phases/${path}`;
  const isMember = GSD_FILE.test(name) || TASK_FILE.test(name);
  if (!isMember) return name === "tasks.md" || !LIST_FILE.test(name) ? path : name;
  return path.startsWith(".planning/") ? path : `${folder}/${path}`;
}

/** Only the usual places are searched, since a whole repository may have been dropped. */
async function search(folder: FileSystemDirectoryEntry, depth: number): Promise<FileSystemEntry[]> {
  const entries = await entriesOf(folder);
  entries.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
  const found = entries.map(async (entry) => {
    const { name } = entry;
    if (entry.isFile) {
      const isOwn = depth === 0 && (TASK_FILE.test(name) || DEFINITION_FILE.test(name));
      return isOwn || LIST_FILE.test(name) || GSD_FILE.test(name) ? [entry] : [];
    }
    const isUsual = TOOL_FOLDER.test(name) || FOLDER_OF_FOLDERS.test(folder.name);
    return isUsual && depth < DEPTH_MAX ? search(entry as FileSystemDirectoryEntry, depth + 1) : [];
  });
  return (await Promise.all(found)).flat();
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
