// Turns the files that the browser hands over into named texts.

import { TooLarge, gunzip } from "../state/gzip";
import { GSD_FILE, TASK_FILE, baseName } from "../state/paths";
import type { SourceFile } from "../state/workspace";
import { nothingIn } from "./project";
import { unzip } from "./zip";

const BYTES_MAX = 16 << 20;

/** Throws if any of them cannot be read, so that a list is never added in part. */
export async function readAll(files: File[]): Promise<SourceFile[]> {
  const unpacked = await Promise.all(files.map(filesOf));
  const all = await Promise.all(unpacked.flat().map(read));
  const names = new Set<string>();
  const twice = all.find(({ name }) => names.has(name) || !names.add(name));
  if (twice) throw new Error(`Nothing was added, because two files are named \`${twice.name}\`.`);
  if (all.length === 0) throw new Error("Nothing was added, because there was no file.");
  return all;
}

async function filesOf(file: File): Promise<File[]> {
  if (!/\.zip$/i.test(file.name)) return [file];
  const files = await unzip(file, BYTES_MAX).catch((cause: unknown) => {
    throw refusal(file, cause, "is not a whole zip archive");
  });
  if (files.length === 0) throw nothingIn("archive", file.name);
  return files;
}

async function read(file: File): Promise<SourceFile> {
  try {
    if (file.size > BYTES_MAX) throw new TooLarge();
    const name = file.name.replace(/\.gz$/i, "");
    const plain = name === file.name ? file : await gunzip(file, BYTES_MAX);
    // A task that is half written may end inside a character, and is only a warning.
    const fatal = !TASK_FILE.test(baseName(name));
    // `ignoreBOM` keeps a byte order mark in the text, so that a download has it again.
    const decoder = new TextDecoder("utf-8", { fatal, ignoreBOM: true });
    const text = decoder.decode(await plain.arrayBuffer());
    return { name: folderFor(name, text) + name, text };
  } catch (cause) {
    throw refusal(file, cause, "is not a file of UTF-8 text");
  }
}

/** The tasks of Claude Code and the plans of GSD are read as one list only in a folder. */
function folderFor(name: string, text: string): string {
  if (TASK_FILE.test(name) && !/"(tasks|tables)"\s*:/.test(text)) return "tasks/";
  return name === baseName(name) && GSD_FILE.test(name) ? "plans/" : "";
}

function refusal({ name }: File, cause: unknown, otherwise: string): Error {
  const tooLarge = "is over the playground's limit of 16 MiB: use the command line";
  const fault = cause instanceof TooLarge ? tooLarge : otherwise;
  return new Error(`Nothing was added, because \`${name}\` ${fault}.`, { cause });
}
