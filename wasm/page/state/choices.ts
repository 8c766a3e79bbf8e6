// How the setup follows the definitions that come and go, whether dropped, typed or removed.

import type * as Json from "../../pkg/json";
import { NO_OVERLAY, argumentFor } from "./input";
import { isStandard, isWf, isYaml } from "./paths";
import type { Setting, Workspace } from "./workspace";

/** The setting that names a definition of each kind. Overlays have a list of their own. */
const SETTING_OF = {
  scenarios: "scenario",
  workflows: "workflow",
  protocols: "protocol",
  task_lists: "tasks",
  overlays: undefined,
} as const satisfies Record<string, Setting | undefined>;

type Kind = keyof typeof SETTING_OF;

/** One of the user's own definitions, as the setup names it. */
export interface Choice {
  kind: Kind;
  argument: string;
  file: string;
}

export function ownChoices(outline: Json.Outline): Choice[] {
  return (Object.keys(SETTING_OF) as Kind[]).flatMap((kind) =>
    outline[kind]
      .filter(({ file }) => !isStandard(file))
      .map((it) => ({ kind, argument: argumentFor(it), file: it.file })),
  );
}

/** Shows what the new definitions are for. */
export function withChoices(workspace: Workspace, added: Choice[]): Workspace {
  const first = (kind: Kind) => added.find((it) => it.kind === kind);
  const scenario = first("scenarios")?.argument;
  if (scenario) return { ...workspace, settings: { scenario }, overlays: [], race: [] };

  const [protocol, tasks] = [first("protocols")?.argument, first("task_lists")?.argument];
  const chosen = { ...(protocol && { protocol }), ...(tasks && tasksSetTo(tasks)) };
  const overlays = added.filter((it) => it.kind === "overlays").map((it) => it.argument);
  const earlier = workspace.overlays.filter((it) => it !== NO_OVERLAY && !overlays.includes(it));
  const workflow = first("workflows");
  if (!workflow) {
    return {
      ...workspace,
      settings: { ...workspace.settings, ...chosen },
      overlays: overlays.length > 0 ? [...earlier, ...overlays] : workspace.overlays,
    };
  }
  // A server's overlay that came before its workflow is meant for it.
  const kept = isWf(workflow.file) ? [] : earlier.filter(isYaml);
  return {
    ...workspace,
    settings: { workflow: workflow.argument, ...chosen },
    overlays: [...kept, ...overlays],
    race: [],
  };
}

/** A tag and a table of estimates belong to one task list. */
export function tasksSetTo(tasks: string): Workspace["settings"] {
  return { tasks, tag: "", estimates: "" };
}

/**
 * A setup with neither a scenario nor a workflow runs a standard workflow. The user's own is more
 * likely to be meant: the one that was last drawn, or else the one that was last added.
 */
export function withOwnWorkflow(workspace: Workspace, own: Choice[], drawn?: string): Workspace {
  const { settings } = workspace;
  const workflows = own.filter(({ kind }) => kind === "workflows").map((it) => it.argument);
  const workflow = workflows.find((it) => it === drawn) ?? workflows[0];
  if (settings.scenario || settings.workflow || !workflow) return workspace;
  return { ...workspace, settings: { ...settings, workflow } };
}

/** The setup after a file, which may stand for its definition, got another path. */
export function withPathRenamed(workspace: Workspace, from: string, to: string): Workspace {
  const renamed = (value: string) => (value === from ? to : value);
  const settings = Object.entries(workspace.settings).map(([name, it]) => [name, renamed(it)]);
  return {
    ...workspace,
    settings: Object.fromEntries(settings) as Workspace["settings"],
    overlays: workspace.overlays.map(renamed),
    compared: workspace.compared.map(renamed),
    logs: workspace.logs.map(renamed),
  };
}

/** Leaves nothing in the setup that names one of these. */
export function withoutChoices(workspace: Workspace, gone: Choice[]): Workspace {
  return gone.reduce((rest, choice) => replaced(rest, choice, []), workspace);
}

/** The setup after an edit that changed the definitions from `before` to `now`. */
export function afterEdit(workspace: Workspace, before: Choice[], now: Choice[]): Workspace {
  const [gone, added] = [missingFrom(now, before), missingFrom(before, now)];
  const [[old], [fresh]] = [gone, added];
  if (!old && !fresh) return workspace;
  const isRenaming = old && old.kind === fresh?.kind && gone.length + added.length === 2;
  return isRenaming
    ? replaced(workspace, old, [fresh.argument])
    : withChoices(withoutChoices(workspace, gone), added);
}

/** Each comes once, though a file with several tags gives a choice for each. */
export function missingFrom(present: Choice[], wanted: Choice[]): Choice[] {
  const key = ({ kind, argument }: Choice) => `${kind} ${argument}`;
  const keys = new Set(present.map(key));
  return wanted.filter((it) => !keys.has(key(it)) && keys.add(key(it)));
}

function replaced(workspace: Workspace, { kind, argument }: Choice, by: [string] | []): Workspace {
  const swapped = (list: readonly string[]) => list.flatMap((it) => (it === argument ? by : it));
  const { settings, overlays, compared } = workspace;
  const setting = SETTING_OF[kind];
  if (!setting) return { ...workspace, overlays: swapped(overlays) };
  const changed = setting === "tasks" && !by[0] ? tasksSetTo("") : { [setting]: by[0] ?? "" };
  return {
    ...workspace,
    settings: settings[setting] === argument ? { ...settings, ...changed } : settings,
    compared: kind === "workflows" ? swapped(compared) : compared,
  };
}
