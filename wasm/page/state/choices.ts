// How the setup follows the definitions that come and go, whether dropped, typed or removed.

import type * as Json from "../../pkg/json";
import { NO_OVERLAY, argumentFor, isStandard, isWf } from "./input";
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

/** One of the visitor's own definitions, as the setup names it. */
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
  const chosen = { ...(protocol && { protocol }), ...(tasks && { tasks, tag: "" }) };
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
  const kept = isWf(workflow.file) ? [] : earlier.filter((it) => /\.ya?ml$/i.test(it));
  return {
    ...workspace,
    settings: { workflow: workflow.argument, ...chosen },
    overlays: [...kept, ...overlays],
    race: [],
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

export function missingFrom(present: Choice[], wanted: Choice[]): Choice[] {
  const key = ({ kind, argument }: Choice) => `${kind} ${argument}`;
  const keys = new Set(present.map(key));
  return wanted.filter((it) => !keys.has(key(it)));
}

function replaced(workspace: Workspace, { kind, argument }: Choice, by: [string] | []): Workspace {
  const swapped = (list: readonly string[]) => list.flatMap((it) => (it === argument ? by : it));
  const { settings, overlays, compared } = workspace;
  const setting = SETTING_OF[kind];
  if (!setting) return { ...workspace, overlays: swapped(overlays) };
  return {
    ...workspace,
    settings: settings[setting] === argument ? { ...settings, [setting]: by[0] ?? "" } : settings,
    compared: kind === "workflows" ? swapped(compared) : compared,
  };
}
