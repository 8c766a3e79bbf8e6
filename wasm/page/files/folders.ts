// Finds the definitions, task lists and plans in a dropped folder.

import { isSearched, isWanted, nameFor, nothingIn } from "./project";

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
  const files = await search(folder.name, folder, []);
  if (files.length === 0) throw nothingIn("folder", folder.name);
  return files;
}

/** `folders` leads from the dropped folder, whose name is `root`, to this one. */
async function search(
  root: string,
  folder: FileSystemDirectoryEntry,
  folders: string[],
): Promise<File[]> {
  const entries = await entriesOf(folder);
  entries.sort((one, other) => one.name.localeCompare(other.name, "en", { numeric: true }));
  const found = entries.map(async (entry) => {
    const parts = [...folders, entry.name];
    if (entry.isDirectory)
      return isSearched(root, parts) ? search(root, entry as FileSystemDirectoryEntry, parts) : [];
    const path = parts.join("/");
    return isWanted(root, path) ? [new File([await fileOf(entry)], nameFor(root, path))] : [];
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
