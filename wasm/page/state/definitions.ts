// The definitions in the user's files, as the setup names them.

import type * as Json from "../../pkg/json";
import { argumentFor } from "./input";
import { baseName, isJson, isStandard, pathOf } from "./paths";

const KINDS = ["scenarios", "workflows", "protocols", "task_lists", "overlays"] as const;

export type DefinitionKind = (typeof KINDS)[number];

export interface OwnDefinition {
  kind: DefinitionKind;
  /** What a setting holds to name it. */
  argument: string;
  file: string;
}

export function ownDefinitions(outline: Json.Outline): OwnDefinition[] {
  return KINDS.flatMap((kind) =>
    outline[kind]
      .filter(({ file }) => !isStandard(file))
      .map((it) => ({ kind, argument: argumentFor(it), file: it.file })),
  );
}

/**
 * Also counts a file that cannot be read, if its name says what it should hold. The setup then
 * names that file, and a run shows its error rather than a result about something else.
 */
export function intendedDefinitions(outline: Json.Outline, paths: string[]): OwnDefinition[] {
  const own = ownDefinitions(outline);
  const unread = pathsWithout(own, paths).flatMap((path) => {
    const kind = kindByName(baseName(path));
    return kind ? [{ kind, argument: path, file: path }] : [];
  });
  return [...own, ...unread];
}

/** The paths that hold none of these definitions. */
export function pathsWithout(definitions: OwnDefinition[], paths: string[]): string[] {
  const holders = new Set(definitions.map(({ file }) => pathOf(file)));
  return paths.filter((path) => !holders.has(path));
}

function kindByName(name: string): DefinitionKind | undefined {
  if (/^workflow-.+\.ya?ml$/i.test(name)) return "workflows";
  if (/^overlay-.+\.ya?ml$/i.test(name)) return "overlays";
  return isJson(name) || name === "tasks.md" ? "task_lists" : undefined;
}

/** Those of `some` that `others` lacks. Each comes once, though a file is listed for each tag. */
export function without(some: OwnDefinition[], others: OwnDefinition[]): OwnDefinition[] {
  const key = ({ kind, argument }: OwnDefinition) => `${kind} ${argument}`;
  const keys = new Set(others.map(key));
  return some.filter((it) => !keys.has(key(it)) && keys.add(key(it)));
}

export function argumentsOf(definitions: OwnDefinition[], kind: DefinitionKind): string[] {
  return definitions.filter((it) => it.kind === kind).map((it) => it.argument);
}
