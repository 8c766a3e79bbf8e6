// Which files of a project are flowlock's. A folder and a zip archive are filtered alike.

import { GSD_FILE, TASK_FILE, baseName, hasDefinitions, mayBeLog } from "../state/paths";

/** The folders in which trackers and planning tools keep their files. */
const TOOL_FOLDER = /^(\.(beads|taskmaster|specify|kiro|planning)|tasks|specs|phases)$/;
/** The folders that hold one folder for each feature or phase. */
const FOLDER_OF_FOLDERS = /^(specs|phases)$/;
const DEPTH_MAX = 3;
const DEFINITION_FILE = /\.wf$|^(workflow|overlay)-.+\.ya?ml$/i;
const LIST_FILE = /^(issues\.jsonl|tasks\.json|tasks\.md)$/;
/** These have endings that flowlock reads, and belong to some other tool. */
const FOREIGN_FILE =
  /(^|\/)((readme|changelog)\.md|(package(-lock)?|tsconfig)\.json|\.github\/.*)$/i;

/**
 * Whether a folder is worth searching. Paths start below `root`, which is the project's own name.
 * Only the usual places are searched, since a whole repository may have been dropped.
 */
export function isSearched(root: string, folders: string[]): boolean {
  return mayHoldLists(root, folders) || mayHoldDefinitions(folders);
}

export function isWanted(root: string, path: string): boolean {
  const [folders, name] = [path.split("/").slice(0, -1), baseName(path)];
  if (DEFINITION_FILE.test(name)) return mayHoldDefinitions(folders);
  if (TASK_FILE.test(name)) return folders.length === 0;
  return (LIST_FILE.test(name) || GSD_FILE.test(name)) && mayHoldLists(root, folders);
}

function mayHoldLists(root: string, folders: string[]): boolean {
  const isUsual = (name: string, depth: number) =>
    TOOL_FOLDER.test(name) || FOLDER_OF_FOLDERS.test(folders[depth - 1] ?? root);
  return folders.length <= DEPTH_MAX && folders.every(isUsual);
}

/** Definitions are at the top, or in a folder such as `task-graph` or `workflows`. */
function mayHoldDefinitions(folders: string[]): boolean {
  return folders.length <= 1 && folders.every((it) => it === ".task-graph" || !it.startsWith("."));
}

/** A file that is one task of a list keeps its folder's name, which keeps the list together. */
export function nameFor(root: string, path: string): string {
  const name = baseName(path);
  if (GSD_FILE.test(name) && root === "phases") return `.planning/phases/${path}`;
  const isMember = GSD_FILE.test(name) || TASK_FILE.test(name);
  if (!isMember) return name === "tasks.md" || !LIST_FILE.test(name) ? path : name;
  return path.startsWith(".planning/") ? path : `${root}/${path}`;
}

/**
 * The name under which each wanted entry of an archive is added. An archive that holds only
 * flowlock's files, as the page's own download does, is taken whole.
 */
export function namesInArchive(archive: string, paths: string[]): Map<string, string> {
  if (paths.every(isReadable)) return new Map(paths.map((path) => [path, path]));
  // Zipping a folder puts its name before every path.
  const [top = ""] = paths[0]?.split("/") ?? [];
  const hasTop = paths.every((path) => path.startsWith(`${top}/`));
  const root = hasTop ? top : baseName(archive).replace(/\.zip$/i, "");
  const inner = (path: string) => (hasTop ? path.slice(top.length + 1) : path);
  const wanted = paths.filter((path) => isWanted(root, inner(path)));
  return new Map(wanted.map((path) => [path, nameFor(root, inner(path))]));
}

function isReadable(path: string): boolean {
  const plain = path.replace(/\.gz$/i, "");
  const hasKnownEnding = hasDefinitions(plain) || mayBeLog(plain) || /\.md$/i.test(plain);
  return hasKnownEnding && !FOREIGN_FILE.test(plain);
}

export function nothingIn(kind: "folder" | "archive", name: string): Error {
  const wanted = "workflow, task list or plan";
  return new Error(`Nothing was added, because the ${kind} \`${name}\` holds no ${wanted}.`);
}
