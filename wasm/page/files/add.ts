// Adds files to the workspace, and points the setup and the view at what they hold.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import type { Contents } from "../engine/contents";
import {
  type DefinitionKind,
  type OwnDefinition,
  intendedDefinitions,
  pathsWithout,
  without,
} from "../state/definitions";
import { isExampleScenario, isUneditedExample } from "../state/example";
import { inputOf } from "../state/input";
import { isRecords, isStandard, pathOf, pathsOf } from "../state/paths";
import { withSetting } from "../state/setup";
import type { SourceFile, View, Workspace } from "../state/workspace";
import { named } from "../words";
import { readAll } from "./read";

export async function addFiles(app: App, given: File[] | Promise<File[]>): Promise<void> {
  try {
    const added = await readAll(await given);
    const contents = await app.engine.call("contents", added);
    const paths = pathsOf(added).filter((it) => !isRecords(it) && !contents.logs.includes(it));
    const brought = intendedDefinitions(contents.outline, paths);
    const withAdded = (workspace: Workspace): Workspace => ({
      ...workspace,
      files: [...keptFiles(workspace.files, added, brought), ...added],
      open: added[0]?.name ?? workspace.open,
    });
    const earlier = inputOf(app.workspace.value);
    const [outline, inheritedOverlays] = await Promise.all([
      app.engine.call("outline", earlier),
      app.engine.call("inheritedOverlays", inputOf(withAdded(app.workspace.value))),
    ]);

    const next = withAdded(app.workspace.value);
    const before = intendedDefinitions(outline, earlier.paths);
    const keptPaths = new Set(pathsOf(next.files.slice(0, -added.length)));
    const after = [...brought, ...before.filter(({ file }) => keptPaths.has(pathOf(file)))];
    const { workspace, remark } = app.follow(next, {
      before,
      after,
      isTyped: false,
      isSample: hasSampleScenario(next, outline),
      ...(inheritedOverlays && { inheritedOverlays }),
    });
    const view = viewFor(without(brought, before)) ?? workspace.view;
    const remarks = [remark, unusedRemark(pathsWithout(brought, paths))];
    app.undo.apply(withRecords({ ...workspace, view }, contents), remarks.join(" ").trim());
    if (contents.logs.length > 0) app.started.set("audit");
  } catch (error) {
    app.refuse(error);
  }
}

function has(definitions: OwnDefinition[], wanted: DefinitionKind): boolean {
  return definitions.some(({ kind }) => kind === wanted);
}

function keptFiles(
  files: readonly SourceFile[],
  added: SourceFile[],
  brought: OwnDefinition[],
): SourceFile[] {
  // Left beside the user's own work, the example would be checked and run with it. A scenario
  // that comes with only its tasks may need the example's workflow.
  const replacesExample =
    has(brought, "workflows") || (has(brought, "task_lists") && !has(brought, "scenarios"));
  // A task folder is replaced as a whole, so that no task of the old list stays in the new one.
  const paths = new Set(pathsOf(added));
  return files.filter(
    (file) => !paths.has(pathOf(file.name)) && !(replacesExample && isUneditedExample(file)),
  );
}

function hasSampleScenario({ settings }: Workspace, outline: Json.Outline): boolean {
  const scenario = outline.scenarios.find(({ name }) => name === settings.scenario);
  return scenario !== undefined && (isStandard(scenario.file) || isExampleScenario(scenario));
}

function viewFor(fresh: OwnDefinition[]): View | undefined {
  if (has(fresh, "scenarios") || has(fresh, "workflows")) return "diagram";
  return has(fresh, "task_lists") ? "tasks" : undefined;
}

function unusedRemark(paths: string[]): string {
  return paths.length > 0 ? `Found nothing to run in ${named(paths)}.` : "";
}

/** Puts added estimates and logs to use. */
function withRecords(given: Workspace, { outline, estimates, logs }: Contents): Workspace {
  const workspace = estimates ? withSetting(given, "estimates", estimates) : given;
  if (logs.length === 0) {
    // A task list may have been added under a log's name.
    const lists = new Set(outline.task_lists.map(({ file }) => file));
    return { ...workspace, logs: workspace.logs.filter((log) => !lists.has(log)) };
  }
  // A newer export of the same log is read as before. Another log has other fields.
  const isSameLog = logs.some((log) => workspace.logs.includes(log));
  const options = {
    ...workspace.options,
    ...(!isSameLog && { map: "", where: "", dates: "", against: "" }),
    ...(outline.workflows.some(({ file }) => !isStandard(file)) && { against: "workflow" }),
  };
  return { ...workspace, options, logs, view: "audit" };
}
