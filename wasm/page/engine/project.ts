// The module's project for one input. It runs in the worker.

import { Project } from "../../pkg/flowlock";
import type * as Json from "../../pkg/json";
import { type Input, NO_OVERLAY, argumentFor, isSameInput, namesStandard } from "../state/input";
import { isWf } from "../state/paths";
import type { SourceFile } from "../state/workspace";

export class Loaded {
  /** One is kept at a time, since most questions are about the same input as the last. */
  private static last: Loaded | undefined;

  readonly project: Project;
  private knownOutline: Json.Outline | undefined;
  private knownGraph: Json.TaskGraph | undefined;

  private constructor(readonly input: Input) {
    this.project = projectOf(input.files, input.flags);
  }

  static of(input: Input): Loaded {
    if (Loaded.last && isSameInput(Loaded.last.input, input)) return Loaded.last;
    const loaded = new Loaded(input);
    Loaded.last?.project.free();
    Loaded.last = loaded;
    return loaded;
  }

  get outline(): Json.Outline {
    return (this.knownOutline ??= this.project.outline(this.input.paths));
  }

  get taskGraph(): Json.TaskGraph {
    return (this.knownGraph ??= this.project.taskGraph(this.request()));
  }

  /**
   * The request, without the user's `.wf` files if nothing in it can come from them. An error in
   * them then stops no run, and the command that reproduces a run does not ask for them.
   */
  request(moreWorkflows: string[] = []): Json.Request {
    const { request } = this.input;
    const { scenarios, workflows, overlays, protocols, task_lists } = this.outline;
    const isOwn = (definitions: Json.Definition[], name: string | undefined) =>
      name !== undefined && !namesStandard(definitions, name) && !this.isOtherFile(name);
    const isShape = request.tasks?.startsWith("chains:");
    const needsFiles =
      isOwn(scenarios, request.scenario) ||
      [request.workflow, ...moreWorkflows].some((name) => isOwn(workflows, name)) ||
      request.overlays?.some((name) => name !== NO_OVERLAY && isOwn(overlays, name)) === true ||
      isOwn(protocols, request.protocol) ||
      (!isShape && isOwn(task_lists, request.tasks));
    return needsFiles ? request : { ...request, uses: [] };
  }

  /** The overlays that the scenario itself applies, or nothing if an error hides them. */
  inheritedOverlays(): string[] | undefined {
    if (!this.input.request.scenario) return [];
    const diagram = attempt(() => this.project.diagram({ ...this.request(), overlays: [] }));
    return diagram && overlaysOf(diagram);
  }

  /** YAML and task lists are given by their paths, and use no name from a `.wf` file. */
  private isOtherFile(path: string): boolean {
    return !isWf(path) && this.input.paths.includes(path);
  }
}

/** As the setup names them. */
export function overlaysOf({ machine }: Json.Diagram): string[] {
  return machine.overlays.map(({ name, origin }) => argumentFor({ name, file: origin.file }));
}

export function projectOf(files: readonly SourceFile[], flags: Json.Flags = {}): Project {
  const empty = new Project();
  try {
    const project = empty.withFlags(flags);
    for (const { name, text } of files) project.insert(name, text);
    return project;
  } finally {
    empty.free();
  }
}

/** The result, or nothing if flowlock refuses the request. A crash of the module is thrown on. */
export function attempt<Result>(request: () => Result): Result | undefined {
  try {
    return request();
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) throw error;
    return undefined;
  }
}
