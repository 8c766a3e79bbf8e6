// The part of a workspace that results follow from, as flowlock takes it.

import type * as Json from "../../pkg/json";
import { isRecords, isStandard, isWf, pathsOf } from "./paths";
import { SETTINGS, type SourceFile, type Workspace } from "./workspace";

/** In place of overlays, it takes away those of the scenario. */
export const NO_OVERLAY = "none";

/** The value of the setting `start` that forgets a tracker's progress. */
export const FROM_SCRATCH = "from scratch";

/** The value of the setting `onHold` that skips the tasks on hold. */
export const LEFT_OUT = "left out";

export interface Input {
  files: readonly SourceFile[];
  /**
   * What holds definitions or task lists. Of two definitions with one name flowlock takes the first,
   * so the file that was added last comes first.
   */
  paths: string[];
  request: Json.Request;
  /** The settings that a request has no field for. */
  flags: Json.Flags;
}

export function inputOf({ files, settings, overlays, logs }: Workspace): Input {
  const isLog = (path: string) => logs.includes(path) && path !== settings.tasks;
  const paths = pathsOf(files)
    .filter((path) => !isRecords(path) && !isLog(path))
    .reverse();
  const request: Json.Request = { uses: paths.filter(isWf), overlays: [...overlays] };
  const flags: Json.Flags = {};
  for (const name of SETTINGS) {
    const value = settings[name]?.trim();
    if (!value) continue;
    switch (name) {
      case "start":
        if (value === FROM_SCRATCH) request.from_scratch = true;
        break;
      case "onHold":
        if (value === LEFT_OUT) flags.skip_on_hold = true;
        break;
      case "routes":
        if (value === "shortest" || value === "any") flags.routes = value;
        break;
      case "estimates":
      case "takes":
      case "deadline":
      case "rate":
        flags[name] = value;
        break;
      default:
        request[name] = value;
    }
  }
  // The module has no clock, and needs the date to judge a tracker's deferred tasks.
  if (request.tasks && paths.includes(request.tasks))
    flags.today = new Date().toISOString().slice(0, 10);
  return { files, paths, request, flags };
}

export function isSameInput(one: Input, other: Input): boolean {
  const setup = ({ paths, request, flags }: Input) => JSON.stringify([paths, request, flags]);
  return isSameFiles(one.files, other.files) && setup(one) === setup(other);
}

function isSameFiles(some: readonly SourceFile[], others: readonly SourceFile[]): boolean {
  const isSame = ({ name, text }: SourceFile, index: number) =>
    name === others[index]?.name && text === others[index].text;
  return some === others || (some.length === others.length && some.every(isSame));
}

/** Whether it is in the standard library only for the sake of one scenario. */
export function servesOneScenario(definition: Json.Definition): boolean {
  return definition.file.startsWith("standard:scenarios/");
}

/** How a request names a definition. A file in another format stands for what it holds. */
export function argumentFor(definition: Pick<Json.Definition, "name" | "file">): string {
  return isWf(definition.file) ? definition.name : definition.file;
}

/** Leaves out the definitions that an earlier one of the same name hides. */
export function reachable(definitions: Json.Definition[]): Json.Definition[] {
  const seen = new Set<string>();
  return definitions.filter((it) => !seen.has(argumentFor(it)) && seen.add(argumentFor(it)));
}

/** Whether this name leads to a definition in the standard library. */
export function namesStandard(definitions: Json.Definition[], name: string): boolean {
  const found = definitions.find((it) => argumentFor(it) === name);
  return found !== undefined && isStandard(found.file);
}
