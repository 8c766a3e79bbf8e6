// Everything that is kept across a reload and carried by a link.

import type * as Json from "../../pkg/json";

export const VIEWS = [
  "diagram",
  "tasks",
  "simulate",
  "verify",
  "race",
  "compare",
  "audit",
  "gallery",
] as const;
export const SETTINGS = [
  "scenario",
  "workflow",
  "protocol",
  "tasks",
  "agents",
  "faults",
  "rules",
  "routes",
  "pick",
  "step",
  "work",
  "poll",
  "tag",
  "start",
  "onHold",
  "estimates",
  "takes",
  "deadline",
  "rate",
] as const;
export const OPTIONS = [
  "runs",
  "seed",
  "maxStates",
  "compareRuns",
  "teamSizes",
  "map",
  "where",
  "dates",
  "against",
] as const;

export type View = (typeof VIEWS)[number];
export type Setting = (typeof SETTINGS)[number];
export type Settings = Readonly<Partial<Record<Setting, string>>>;
export type Option = (typeof OPTIONS)[number];

/** A step as a script gives it: who does what, without its effects. */
export type ScriptStep = Json.Deed;

export interface SourceFile {
  readonly name: string;
  readonly text: string;
}

export interface Workspace {
  readonly files: readonly SourceFile[];
  /** The file in the editor, which may be a standard one. */
  readonly open: string;
  readonly view: View;
  /** As they were typed. One that is absent or empty is left to the scenario. */
  readonly settings: Settings;
  readonly options: Readonly<Partial<Record<Option, string>>>;
  /** Empty for the scenario's own. */
  readonly overlays: readonly string[];
  /** The workflows to compare. Empty for all. */
  readonly compared: readonly string[];
  /** The files that are read as one log. */
  readonly logs: readonly string[];
  /** The steps that were taken by hand. */
  readonly race: readonly ScriptStep[];
}

/** Takes nothing on trust, because a link or the browser's storage may hold anything. */
export function readWorkspace(value: unknown): Workspace {
  const fields = record(value);
  const files = readFiles(fields.files);
  const view = VIEWS.find((view) => view === fields.view);
  if (!view || new Set(files.map((file) => file.name)).size < files.length) throw notAWorkspace();
  return {
    files,
    open: text(fields.open),
    view,
    settings: texts(fields.settings, SETTINGS),
    options: texts(fields.options, OPTIONS),
    overlays: list(fields.overlays, text),
    compared: list(fields.compared, text),
    // Earlier releases read no logs.
    logs: list(fields.logs ?? [], text),
    race: list(fields.race, (it) => ({ ...record(it), step: text(record(it).step) })),
  };
}

export function readFiles(value: unknown): SourceFile[] {
  return list(value, (file) => ({ name: text(record(file).name), text: text(record(file).text) }));
}

function record(value: unknown): Record<string, unknown> {
  if (typeof value !== "object" || value === null) throw notAWorkspace();
  return { ...value };
}

function text(value: unknown): string {
  if (typeof value !== "string") throw notAWorkspace();
  return value;
}

function list<Item>(value: unknown, read: (item: unknown) => Item): Item[] {
  if (!Array.isArray(value)) throw notAWorkspace();
  return value.map(read);
}

function texts(value: unknown, names: readonly string[]): Record<string, string> {
  const known = Object.entries(record(value)).filter(([name]) => names.includes(name));
  return Object.fromEntries(known.map(([name, value]) => [name, text(value)]));
}

function notAWorkspace(): Error {
  return new Error("this is not a workspace");
}
