// Tells what some added files hold. It runs in the worker.

import type { Project } from "../../pkg/flowlock";
import type * as Json from "../../pkg/json";
import { isJson, isRecords, pathsOf } from "../state/paths";
import type { SourceFile } from "../state/workspace";
import { attempt, projectOf } from "./project";

export interface Contents {
  outline: Json.Outline;
  logs: string[];
  /** The file with the durations of tasks, if there is one. */
  estimates: string | undefined;
}

/** A table of estimates may have a title above its header. */
const HEADER_LINES_MAX = 10;

export function contentsOf(files: readonly SourceFile[]): Contents {
  const project = projectOf(files);
  try {
    const outline = project.outline(
      pathsOf(files)
        .filter((path) => !isRecords(path))
        .reverse(),
    );
    const lists = new Set(outline.task_lists.map(({ file }) => file));
    const estimates = files.findLast(isEstimates)?.name;
    const isLog = ({ name, text }: SourceFile) =>
      isRecords(name) || (isJson(name) && !lists.has(name) && hasEvents(project, name, text));
    const paths = new Set(pathsOf(files));
    const logs = files.filter((file) => paths.has(file.name) && !isEstimates(file) && isLog(file));
    return { outline, logs: logs.map(({ name }) => name), estimates };
  } finally {
    project.free();
  }
}

function isEstimates({ name, text }: SourceFile): boolean {
  const isHeader = (line: string) => /\btask\b/i.test(line) && /\btakes\b/i.test(line);
  return isRecords(name) && text.split("\n", HEADER_LINES_MAX).some(isHeader);
}

/** JSON lines that are no task list are taken for a log, even if its fields have yet to be named. */
function hasEvents(project: Project, name: string, text: string): boolean {
  const isLines =
    /\.jsonl$/i.test(name) && !/(^|\/)issues\.jsonl$/.test(name) && text.trim() !== "";
  return isLines || attempt(() => project.audit([name])) !== undefined;
}
