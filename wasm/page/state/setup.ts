// Changes to the setup that keep its fields consistent with each other.

import { isEqual } from "./changes";
import { type OwnDefinition, argumentsOf } from "./definitions";
import { NO_OVERLAY } from "./input";
import type { Setting, Settings, Workspace } from "./workspace";

/** An empty value unsets it. A tag and estimates belong to one task list, and go with it. */
export function withSetting(workspace: Workspace, name: Setting, value: string): Workspace {
  const { settings } = workspace;
  if ((settings[name] ?? "") === value) return workspace;
  const dependents = name === "tasks" ? { tag: "", estimates: "" } : {};
  const all = Object.entries({ ...settings, ...dependents, [name]: value });
  return { ...workspace, settings: Object.fromEntries(all.filter(([, it]) => it !== "")) };
}

/**
 * A scenario is a whole setup, so nothing that overrode the last one is kept. With no scenario,
 * the user's settings are all that is left to run, and they stay.
 */
export function withScenario(workspace: Workspace, scenario: string): Workspace {
  if (scenario !== "") return { ...workspace, settings: { scenario }, overlays: [], race: [] };
  const overlays = overlaysInForce(workspace, []);
  return { ...withSetting(workspace, "scenario", ""), overlays, race: [] };
}

/** `inherited` are the overlays that the scenario itself applies. */
export function overlaysInForce({ overlays }: Workspace, inherited: readonly string[]): string[] {
  return overlays.length > 0 ? overlays.filter((it) => it !== NO_OVERLAY) : [...inherited];
}

/** If these are the scenario's own, nothing is overridden, and later edits to it take effect. */
export function withOverlays(
  workspace: Workspace,
  wanted: readonly string[],
  inherited: readonly string[],
): Workspace {
  if (isEqual(wanted, inherited)) return { ...workspace, overlays: [] };
  return { ...workspace, overlays: wanted.length > 0 ? wanted : [NO_OVERLAY] };
}

/**
 * A setup with neither a scenario nor a workflow runs a standard workflow. The user's own is more
 * likely to be meant: the one that was last drawn, or else the one that was last added.
 */
export function withOwnWorkflow(
  workspace: Workspace,
  own: OwnDefinition[],
  drawn: string | undefined,
): Workspace {
  if (hasWorkflow(workspace.settings)) return workspace;
  const workflows = argumentsOf(own, "workflows");
  const workflow = workflows.find((it) => it === drawn) ?? workflows[0] ?? "";
  return withSetting(workspace, "workflow", workflow);
}

/** Whether they name a workflow, directly or through a scenario. */
export function hasWorkflow({ scenario, workflow }: Settings): boolean {
  return Boolean(scenario) || Boolean(workflow);
}

/** The setup after a file, which may stand for its definition, got another path. */
export function withPathRenamed(workspace: Workspace, from: string, to: string): Workspace {
  const renamed = (value: string) => (value === from ? to : value);
  const settings = Object.entries(workspace.settings).map(([name, it]) => [name, renamed(it)]);
  return {
    ...workspace,
    settings: Object.fromEntries(settings) as Settings,
    overlays: workspace.overlays.map(renamed),
    compared: workspace.compared.map(renamed),
    logs: workspace.logs.map(renamed),
  };
}
