// How the setup follows the definitions that come and go, whether dropped, typed or removed.
//
// A definition that stays changes nothing. One that is renamed keeps its place in the setup. One
// that goes is taken out, and gets its place back if it is typed again. A new one is put to use.

import { revertSetup } from "./changes";
import { type OwnDefinition, argumentsOf, without } from "./definitions";
import {
  hasWorkflow,
  overlaysInForce,
  withOverlays,
  withOwnWorkflow,
  withScenario,
  withSetting,
} from "./setup";
import type { Setting, Workspace } from "./workspace";

/** The setting that names a definition of each kind. Overlays have a list of their own. */
const SETTING_OF = {
  scenarios: "scenario",
  workflows: "workflow",
  protocols: "protocol",
  task_lists: "tasks",
} as const satisfies Record<string, Setting>;

/** A change to the files, in terms of their definitions. */
export interface Revision {
  before: OwnDefinition[];
  after: OwnDefinition[];
  /** It was made in the editor, and not by adding or removing a file. */
  isTyped: boolean;
  /** The overlays that the chosen scenario applies. */
  inheritedOverlays: readonly string[];
  /** The chosen scenario came with the page. */
  isSample: boolean;
  /** The name of the last workflow that could be drawn. */
  drawn: string | undefined;
}

/** Definitions that went together, and the setup before and after they went. */
export interface Absence {
  missing: OwnDefinition[];
  before: Workspace;
  after: Workspace;
}

export interface Followed {
  workspace: Workspace;
  /** The setup before new definitions were put to use. It names nothing that has gone. */
  restorable: Workspace;
  /** For the next call. The latest comes first. */
  absences: Absence[];
  /** What happened that the user would not expect. */
  remark: string | undefined;
}

export function follow(workspace: Workspace, revision: Revision, absences: Absence[]): Followed {
  const { before, after, isTyped, drawn } = revision;
  const [gone, added] = [without(before, after), without(after, before)];
  const [[old], [fresh]] = [gone, added];
  const unchanged = { workspace, restorable: workspace, absences, remark: undefined };
  if (!old && !fresh) return unchanged;
  if (isTyped && old && old.kind === fresh?.kind && gone.length + added.length === 2) {
    const renamed = withRenamed(workspace, old, fresh.argument);
    return { ...unchanged, workspace: renamed, restorable: renamed };
  }

  // A file is added on purpose, so its definitions count as new even if they were here once.
  const isBack = ({ missing }: Absence) => without(missing, added).length < missing.length;
  const ended = isTyped ? absences.filter(isBack) : [];
  const wereMissing = ended.flatMap((it) => it.missing);
  const stillMissing = without(wereMissing, after);
  const kept = [...gone, ...stillMissing].reduce(
    (rest, it) => withRemoved(rest, it, revision),
    ended.reduce(revertSetup, workspace),
  );
  const [used, remark] = withNew(kept, without(added, wereMissing), revision);
  const hasLostWorkflow = (it: Workspace) =>
    hasWorkflow(workspace.settings) && !hasWorkflow(it.settings);
  const result = hasLostWorkflow(used) ? withOwnWorkflow(used, after, drawn) : used;

  const open = [{ missing: gone, before: workspace, after: result }, ...absences].map((it) => ({
    missing: without(it.missing, after),
    before: it.before,
    after: ended.includes(it) ? result : it.after,
  }));
  return {
    workspace: result,
    restorable: hasLostWorkflow(kept) ? withWorkflowOf(kept, result) : kept,
    absences: open.filter(({ missing }) => missing.length > 0),
    remark: isTyped ? undefined : remark,
  };
}

/** Puts new definitions to use. Only a scenario takes away settings that it does not replace. */
function withNew(
  workspace: Workspace,
  added: OwnDefinition[],
  revision: Revision,
): [Workspace, remark?: string] {
  const [newScenario] = argumentsOf(added, "scenarios");
  if (newScenario) return [withScenario(workspace, newScenario)];

  const { scenario } = workspace.settings;
  const hasNewWorkflow = argumentsOf(added, "workflows").length > 0;
  const hasNewTasks = argumentsOf(added, "task_lists").length > 0;
  // A sample is built to show a fault, which would be reported as if it were in the user's tasks.
  const setsAside = hasNewWorkflow || (hasNewTasks && revision.isSample && !revision.isTyped);
  let next = setsAside ? withScenario(workspace, "") : workspace;
  for (const kind of ["workflows", "protocols", "task_lists"] as const) {
    const [argument] = argumentsOf(added, kind);
    if (argument) next = withSetting(next, SETTING_OF[kind], argument);
  }
  const overlays = argumentsOf(added, "overlays");
  if (overlays.length > 0) {
    const inherited = inheritedBy(next, revision);
    const wanted = new Set([...overlaysInForce(next, inherited), ...overlays]);
    next = withOverlays(next, [...wanted], inherited);
  }

  if (!scenario || !(setsAside || hasNewTasks)) return [next];
  const subject = hasNewWorkflow ? "another workflow" : "other tasks";
  return [
    next,
    setsAside
      ? `The scenario \`${scenario}\` was set aside, as it is about ${subject}.`
      : `These tasks run in your scenario \`${scenario}\`. To run them without it, set Scenario to none.`,
  ];
}

function withRenamed(workspace: Workspace, old: OwnDefinition, argument: string): Workspace {
  const renamed = (list: readonly string[]) =>
    list.map((it) => (it === old.argument ? argument : it));
  if (old.kind === "overlays") return { ...workspace, overlays: renamed(workspace.overlays) };
  const [{ settings, compared }, setting] = [workspace, SETTING_OF[old.kind]];
  return {
    ...workspace,
    settings: settings[setting] === old.argument ? { ...settings, [setting]: argument } : settings,
    compared: old.kind === "workflows" ? renamed(compared) : compared,
  };
}

/** The race stays, because the definition may be back in a moment. */
function withRemoved(
  workspace: Workspace,
  { kind, argument }: OwnDefinition,
  revision: Revision,
): Workspace {
  const others = (list: readonly string[]) => list.filter((it) => it !== argument);
  if (kind === "overlays") {
    if (!workspace.overlays.includes(argument)) return workspace;
    return withOverlays(workspace, others(workspace.overlays), inheritedBy(workspace, revision));
  }
  const setting = SETTING_OF[kind];
  const isChosen = workspace.settings[setting] === argument;
  return {
    ...(isChosen ? withSetting(workspace, setting, "") : workspace),
    compared: kind === "workflows" ? others(workspace.compared) : workspace.compared,
  };
}

function inheritedBy({ settings }: Workspace, revision: Revision): readonly string[] {
  return settings.scenario ? revision.inheritedOverlays : [];
}

function withWorkflowOf(workspace: Workspace, { settings }: Workspace): Workspace {
  const { scenario = "", workflow = "" } = settings;
  return withSetting(withSetting(workspace, "scenario", scenario), "workflow", workflow);
}
