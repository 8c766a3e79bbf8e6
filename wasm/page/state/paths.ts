// What a file's name says about it.

import type { SourceFile } from "./workspace";

/** The name of one task's file in a Claude Code folder. */
export const TASK_FILE = /^\d+\.json$/;

/** The name of one of GSD's plans, or of the summary that marks it as finished. */
export const GSD_FILE = /^\d.*-(PLAN|SUMMARY)\.md$/;

/** The folder that holds the file, if the file is one task of a list. */
export function taskFolderOf(file: string): string | undefined {
  const [cut, name] = [file.lastIndexOf("/"), baseName(file)];
  if (cut <= 0 || !(TASK_FILE.test(name) || GSD_FILE.test(name))) return undefined;
  const folder = file.slice(0, cut);
  return GSD_FILE.test(name) ? folder.replace(/\/phases\/[^/]+$/, "") : folder;
}

/** What stands for a file in a command. The files in a task folder are read as one. */
export function pathOf(file: string): string {
  return taskFolderOf(file) ?? file;
}

export function pathsOf(files: readonly SourceFile[]): string[] {
  return [...new Set(files.map(({ name }) => pathOf(name)))];
}

export function filesAt(files: readonly SourceFile[], path: string): SourceFile[] {
  return files.filter(({ name }) => pathOf(name) === path);
}

/** The files of one path, moved to another. */
export function movedTo(files: readonly SourceFile[], path: string): SourceFile[] {
  return files.map(({ name, text }) => ({ name: path + name.slice(pathOf(name).length), text }));
}

/** The path itself if no file has it, or else one with a number, as in `team-2.wf`. */
export function freePath(files: readonly SourceFile[], path: string): string {
  const taken = new Set(pathsOf(files));
  let free = path;
  for (let number = 2; taken.has(free); number++)
    free = path.replace(/(?<=[^/])(\.[^./]+)?$/, (extension) => `-${number}${extension}`);
  return free;
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function isWf(file: string): boolean {
  return /\.wf$/i.test(file);
}

export function isYaml(file: string): boolean {
  return /\.ya?ml$/i.test(file);
}

export function hasDefinitions(file: string): boolean {
  return isWf(file) || isYaml(file);
}

export function isJson(file: string): boolean {
  return /\.jsonl?$/i.test(file);
}

/** Whether it can hold only a log or estimates, and never a definition or a task list. */
export function isRecords(file: string): boolean {
  return /\.(csv|tsv|ndjson|log)$/i.test(file);
}

/** Whether it can be read as a log. */
export function mayBeLog(path: string): boolean {
  return isJson(path) || isRecords(path);
}

export function isStandard(file: string): boolean {
  return file.startsWith("standard:");
}
