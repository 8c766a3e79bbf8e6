// Adds files to the workspace, and points the setup and the view at what they hold.

import type * as Json from "../../pkg/json";
import type { App } from "../app";
import type { Contents } from "../engine/contents";
import {
  type Choice,
  missingFrom,
  ownChoices,
  withChoices,
  withoutChoices,
} from "../state/choices";
import { hasExampleScenario, isUneditedExample } from "../state/example";
import { isStandard, pathOf, pathsOf } from "../state/paths";
import type { SourceFile, View, Workspace } from "../state/workspace";
import { readAll } from "./read";

export async function addFiles(app: App, given: File[] | Promise<File[]>): Promise<void> {
  try {
    const added = await readAll(await given);
    const contents = await app.engine.call("contents", added);
    const outline = await app.engine.call("outline", app.workspace.value.files);
    const before = app.workspace.value;
    const files = [...keptFiles(before.files, added, contents.outline), ...added];
    const { setup, setAside } = setupFor(app, files, outline, contents.outline);
    const workspace = withRecords(
      { ...setup, files, open: added[0]?.name ?? before.open },
      contents,
    );
    const remark =
      setAside && `The scenario \`${setAside}\` was set aside, as it is about other tasks.`;
    app.undo.apply(workspace, remark);
    if (contents.logs.length > 0) app.started.set("audit");
  } catch (error) {
    app.showError(error);
  }
}

function hasOwn(outline: Json.Outline, wanted: Choice["kind"]): boolean {
  return ownChoices(outline).some(({ kind }) => kind === wanted);
}

/** Tasks that come with a scenario are left to that scenario. */
function hasLooseTasks(outline: Json.Outline): boolean {
  return hasOwn(outline, "task_lists") && !hasOwn(outline, "scenarios");
}

function keptFiles(
  files: readonly SourceFile[],
  added: SourceFile[],
  outline: Json.Outline,
): SourceFile[] {
  // Left beside the user's own work, the example would be checked and run with it.
  const replacesExample = hasOwn(outline, "workflows") || hasLooseTasks(outline);
  // A task folder is replaced as a whole, so that no task of the old list stays in the new one.
  const paths = new Set(pathsOf(added));
  return files.filter(
    (file) => !paths.has(pathOf(file.name)) && !(replacesExample && isUneditedExample(file)),
  );
}

/** `earlier` is the outline of the files that were there, and `added` that of the new ones. */
function setupFor(app: App, files: SourceFile[], earlier: Json.Outline, added: Json.Outline) {
  const before = app.workspace.value;
  const keptPaths = new Set(pathsOf(files.filter((file) => before.files.includes(file))));
  const kept = ownChoices(earlier).filter(({ file }) => keptPaths.has(pathOf(file)));
  const own = [...ownChoices(added), ...kept];
  const gone = missingFrom(own, ownChoices(earlier));

  let setup = withoutChoices(before, gone);
  const setAside = hasLooseTasks(added) ? sampleScenario(setup, earlier) : undefined;
  if (setAside) setup = { ...setup, settings: {}, overlays: [] };
  // The steps of a race mean nothing without their scenario.
  if (before.settings.scenario && !setup.settings.scenario) setup = { ...setup, race: [] };
  setup = withChoices(setup, ownChoices(added));
  if (setAside !== undefined || gone.length > 0) setup = app.withOwnWorkflow(setup, own);
  return { setup: { ...setup, view: viewFor(added) ?? before.view }, setAside };
}

/**
 * The scenario in use, if it came with the page. Such a scenario is built to show a fault, which
 * would be reported as if it were in the user's tasks.
 */
function sampleScenario({ files, settings }: Workspace, outline: Json.Outline): string | undefined {
  const scenario = outline.scenarios.find(({ name }) => name === settings.scenario);
  if (!scenario) return undefined;
  const file = files.find(({ name }) => name === scenario.file);
  const isSample = isStandard(scenario.file) || (file && hasExampleScenario(file, scenario.name));
  return isSample ? scenario.name : undefined;
}

function viewFor(added: Json.Outline): View | undefined {
  if (hasOwn(added, "scenarios") || hasOwn(added, "workflows")) return "diagram";
  return hasOwn(added, "task_lists") ? "tasks" : undefined;
}

/** Puts added estimates and logs to use. */
function withRecords(workspace: Workspace, { outline, estimates, logs }: Contents): Workspace {
  const settings = estimates ? { ...workspace.settings, estimates } : workspace.settings;
  if (logs.length === 0) {
    // A task list may have been added under a log's name.
    const lists = new Set(outline.task_lists.map(({ file }) => file));
    return { ...workspace, settings, logs: workspace.logs.filter((log) => !lists.has(log)) };
  }
  // A newer export of the same log is read as before. Another log has other fields.
  const isSameLog = logs.some((log) => workspace.logs.includes(log));
  const options = {
    ...workspace.options,
    ...(!isSameLog && { map: "", where: "", dates: "", against: "" }),
    ...(hasOwn(outline, "workflows") && { against: "workflow" }),
  };
  return { ...workspace, settings, options, logs, view: "audit" };
}
