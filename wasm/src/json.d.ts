// The requests and reports of the JavaScript interface. Reports may gain fields.

/** Each field is the flag of that name, and takes the same words. */
export interface Request {
  scenario?: string;
  uses?: string[];
  workflow?: string;
  overlays?: string[];
  protocol?: string;
  rules?: string;
  tasks?: string;
  tag?: string;
  from_scratch?: boolean;
  agents?: string;
  pick?: string;
  faults?: string;
  step?: string;
  work?: string;
  poll?: string;
}

export interface Combine {
  overlays?: string[];
  rules?: string;
  allow?: string[];
  tag?: string;
  from_scratch?: boolean;
  alive?: string[];
}

export interface Sampling {
  seed?: number;
  runs?: number;
}

export interface Search {
  properties?: string[];
  reduce?: "all" | "none";
  max_states?: number;
}

/** For `withFlags`: the fields above, and the flags that only it takes. */
export interface Flags extends Request, Sampling, Search {
  routes?: "shortest" | "any";
  timeouts?: "declared" | "any";
  /** Such as `200M`. */
  max_memory?: string;
  /** Such as `2026-03-31`. Without it, every task that is deferred until a date is on hold. */
  today?: string;
  skip_on_hold?: boolean;
  /** The path of a CSV file with the columns `task` and `takes`. */
  estimates?: string;
  /** The whole work on each task that has no estimate, such as `20m..60m`. */
  takes?: string;
  deadline?: string;
  /** The price of one agent for one hour. */
  rate?: number | string;
}

/** Each field is the flag of `flowlock audit` with that name. */
export interface LogOptions {
  /** Such as `task=ticket,time=at,state=status`. */
  map?: string;
  /** Such as `kind=move`. */
  where?: string[];
  /** Such as `day-first`. */
  dates?: string;
}

export type Progress = (ended: number, runs: number) => void;

/** It is told how many states have been found, and `false` ends the search. */
export type KeepGoing = (states: number) => boolean;

/** Lines and columns count from 1, and columns count code points. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

/** The end is the position after the last character. */
export interface Range {
  line: number;
  column: number;
  end_line: number;
  end_column: number;
}

export interface Remark extends Place {
  message: string;
  end_line: number;
  end_column: number;
}

export interface Diagnostic extends Remark {
  rule: string;
  severity: "error" | "warning" | "note";
  subject: string;
  help: string | null;
  combination: { workflow: string; overlays: string[] } | null;
  related: Remark[];
}

export interface GraphCounts {
  tasks: number;
  blocking_edges: number;
  parent_child_edges: number;
  dangling_references: number;
}

export interface TaskList {
  name: string;
  file: string;
  tracker:
    | "claude-code"
    | "beads"
    | "beads-rust"
    | "taskmaster"
    | "task-graph-mcp"
    | "spec-kit"
    | "gsd"
    | "kiro"
    | null;
  tag: string | null;
  from_scratch: boolean;
  graph: GraphCounts;
  standing: Record<
    "finished" | "in_progress" | "ready" | "waiting" | "stuck" | "on_hold" | "not_work",
    number
  >;
  ready: string[];
  on_hold: string[];
  critical_path: string[];
  /** Null if no task has an estimate. */
  critical_path_s: number | null;
  useful_team: number;
  unestimated: number;
  /** What each task with no estimate is taken to last. */
  assumed_s: number | null;
}

export interface Task extends Place {
  name: string;
  title: string | null;
  /** A milestone only marks the end of a step of a plan. */
  standing: keyof TaskList["standing"] | "milestone";
  /** These and `children` are places in the list of tasks. */
  blockers: number[];
  children: number[];
}

export interface TaskGraph {
  /** In the order of a moment's `store`. */
  tasks: Task[];
  summary: TaskList;
  /** How many tasks `skip_on_hold` left out. They stand as finished. */
  left_out: number;
}

export interface Audit {
  format: 1;
  events: number;
  tasks: number;
  agents: number;
  /** `returns` counts the moves into a state that the task had been in before. */
  moves: (Exit & { count: number; share: number; returns: number })[];
  states: {
    name: string;
    stays: number;
    remaining: number;
    repeats: number;
    median_s: number | null;
    mean_s: number | null;
    longest_s: number | null;
  }[];
  rework: { tasks: number; returns: number };
  /** Null unless the log was held against a workflow. */
  workflow: {
    name: string;
    untaken_exits: Exit[];
    odds: (Exit & { count: number; measured: number | null; model: number })[];
    takes: { state: string; measured: State["takes"]; model: State["takes"] }[];
  } | null;
  remarks: string[];
  diagnostics: Diagnostic[];
}

/** The range is that of the word which an item replaces. */
export interface Completion extends Range {
  /** The likeliest comes first. */
  items: {
    label: string;
    kind: "keyword" | "definition" | "member" | "constant" | "variable" | "file" | "folder";
    detail: string;
    /** What to write for it, with quotes where they are needed. */
    text: string;
    documentation: string | null;
  }[];
}

export interface Hover {
  markdown: string;
  /** That of the name, and null for a keyword. */
  range: Range | null;
}

export interface Check {
  format: 1;
  diagnostics: Diagnostic[];
  /** Like `task_lists`, it is absent if there are none. */
  graph?: GraphCounts;
  task_lists?: TaskList[];
  inconclusive: boolean;
}

export interface Origin extends Place {
  overlay: string | null;
  /** It is one of task-graph-mcp's defaults, which no file of the user's mentions. */
  inherited: boolean;
}

export type Kind = "waiting" | "active" | "done" | "dropped";

export interface State {
  name: string;
  kind: Kind;
  unblocks: boolean;
  by: string[];
  limit: number | null;
  takes: { shortest_ms: number; longest_ms: number } | null;
  /** `odds` are in percent, and null unless the exit is an outcome. */
  exits: { to: string; odds: number | null; origin: Origin }[];
  origin: Origin;
}

/** Null stands for every state. */
export type Trigger =
  | { from: string[] | null; to: string[] | null }
  | { leaving_phase: string }
  | { claiming: string[] }
  | { back: { from: string; to: string }[] };

export interface Gate {
  trigger: Trigger;
  tag: string | null;
  requires: string[];
  /** The test after `only if`, as `.wf` text. */
  condition: string | null;
  enforcement: "reject" | "warn" | "allow";
  description: string | null;
  origin: Origin;
}

export interface Variable {
  name: string;
  holder: "task" | "store" | "agent";
  role: string | null;
  kind: "flag" | "counter" | "names" | "agent";
  max: number | null;
  values: string[] | null;
  first: Value;
  origin: Origin;
}

export interface Action {
  name: string;
  role: string | null;
  kind: "on" | "when" | "may";
  trigger: Trigger | null;
  /** This and the steps are `.wf` text. */
  condition: string | null;
  for_ms: number | null;
  odds: number | null;
  steps: string[];
  origin: Origin;
}

export interface Prompt {
  occasion: { state?: string; phase?: string; role?: string; key?: string; on?: string };
  text: string;
  origin: Origin;
}

export interface Machine {
  format: 1;
  name: string;
  description: string | null;
  origin: Place;
  overlays: { name: string; origin: Place }[];
  rules: string;
  initial: string;
  states: State[];
  gates: Gate[];
  variables: Variable[];
  actions: Action[];
  prompts: Prompt[];
}

export interface Diagram {
  machine: Machine;
  unreachable: string[];
  /** `gates` are places in the machine's list. */
  guarded: { from: string; to: string; gates: number[] }[];
  /** The `move` steps. `action` is a place in the machine's list, and null stands for any state. */
  moves: { from: string[] | null; to: string; action: number }[];
  /** What `compile --emit mermaid` prints. */
  mermaid: string;
  /** The scenario's `expect` lines about metrics, which `verify` cannot judge. */
  bounds: string[];
  /** Null if the scenario is too large to run. */
  setup: Setup | null;
}

export interface Definition extends Place {
  name: string;
  description: string | null;
}

export interface Outline {
  workflows: Definition[];
  overlays: Definition[];
  protocols: Definition[];
  task_lists: Definition[];
  scenarios: Definition[];
  standard_files: { name: string; text: string }[];
}

/** The assumptions that a report follows from. */
export interface Setup {
  scenario: string | null;
  workflow: string;
  overlays: string[];
  rules: string;
  protocol: string;
  tasks: string;
  task_count: number;
  agents: { role: string; count: number }[];
  pick: string;
  routes: "shortest" | "any";
  /** The faults that are aimed, as in `crash of worker in working`. */
  aims: string[];
  step: string;
  work: string;
  poll: string;
  takes: string | null;
  deadline: string | null;
  rate: number | null;
  faults: Record<string, number>;
  /** What else is assumed about the team, by topic. */
  teamwork: Record<string, string>;
  notes: string[];
}

export interface Exit {
  from: string;
  to: string;
}

export interface Expectation {
  expectation: string;
  /** Null if the result is inconclusive. */
  met: boolean | null;
  found: string;
}

export interface Estimate {
  mean: number;
  ci95: number;
  p50: number;
  p95: number;
}

/** Who does what. Without an agent, the store, the system or the world outside does it. */
export interface Deed {
  agent?: string;
  step: string;
  /** For the step `action`: which one. */
  action?: string;
  task?: string;
  /** The state that it heads for. */
  to?: string;
  /** The evidence that a `stray` gives without a move. */
  gives?: string;
}

/** A flag, a number, one of a variable's names, an agent's name, or null for `nobody`. */
export type Value = boolean | number | string | null;

export interface TraceStep extends Deed {
  text: string;
  writes?: { task: string; state: string; owner: string | null }[];
  /** The actions that begin in it. */
  runs?: string[];
  /** `of` is the task or the agent whose variable it is, and null for a shared one. */
  sets?: { variable: string; of: string | null; value: Value }[];
  refused?: true;
  violates?: string[];
}

export interface Sampled {
  violations: number;
  first_seed: number | null;
  /** Only for a `sometimes` property: the runs in which it came true. */
  witnesses?: number;
  reproduce?: string;
  trace?: TraceStep[];
  explanation?: string[];
}

export interface Runs {
  setup: Setup;
  properties: Record<string, Sampled>;
  runs: number;
  inconclusive: { runs: number; first_seed: number | null };
  metrics: Record<string, Estimate>;
  /** The metrics for which no run had anything to count. */
  nothing_to_count: string[];
  expectations: Expectation[];
}

export interface Simulation extends Runs {
  format: 1;
  unjudged_expectations: string[];
  seed: number;
  interrupted: boolean;
  steps: number;
  outcomes: (Exit & Tally)[];
  actions: Record<string, Tally>;
  /** Null on the shortest routes. */
  strays: { total: number; choices: number } | null;
}

/** How often something happened in all the runs, and in the mean run. */
export interface Tally {
  total: number;
  mean: number;
}

export interface Comparison {
  format: 1;
  runs: number;
  seed: number;
  interrupted: boolean;
  rows: (Runs & { workflow: string; agents: number })[];
  /** Rows are given by their positions in `rows`. */
  conclusion: {
    sentences: string[];
    late: boolean;
    advised: number[];
    quickest: number[];
    cheapest: number[];
    critical_tasks: { task: string; title: string | null; share: number }[];
  };
}

export interface Conclusion {
  verdict: "holds" | "violated" | "inconclusive";
  trace: TraceStep[];
  /** Why nothing in the scenario could violate it. */
  trivially?: string;
  /** How the verdict depends on the timing. */
  caveat?: string;
  aftermath?: TraceStep[];
  explanation?: string[];
  reproduce?: string;
}

/** A property that holds on the shortest routes, and is violated under `routes any`. */
export interface Warning {
  property: string;
  /** A session takes these steps only with the flag `routes: "any"`. */
  trace: TraceStep[];
  explanation: string[];
  reproduce: string;
}

export interface Verification {
  format: 1;
  states: number;
  moves: number;
  depth: number;
  complete: boolean;
  limit: "states" | "memory" | "time" | "capacity" | "interrupted" | null;
  timeouts: "declared" | "any";
  setup: Setup;
  properties: Record<string, Conclusion>;
  /** Like `exits_never_taken`, it is null unless the search was complete. */
  never_fired: string[] | null;
  exits_never_taken: Exit[] | null;
  /** The search under `routes any` that followed a pass, if one did. */
  any_routes: { states: number; max_moves: number; conclusive: boolean } | null;
  warnings: Warning[];
  advice: string[];
  expectations: Expectation[];
  unjudged_expectations: string[];
}

export interface Step extends TraceStep {
  fault: boolean;
  /** A sentence for each violation. */
  explanation: string[];
  /** When it took effect, if the simulator took it. */
  millis?: number | null;
}

export interface Stored {
  task: string;
  state: string;
  kind: Kind;
  owner: string | null;
  lock: string | null;
  /** It has yet to be created, or was overwritten. */
  absent: boolean;
  half_written: boolean;
  variables: Record<string, Value>;
  evidence: string[];
}

/** A task that an agent is dealing with, as the agent knows it. */
export interface Belief {
  task: string;
  state: string;
  holds: boolean;
  stored_owner: string | null;
}

export interface Agent {
  name: string;
  role: string;
  health: "up" | "stalled" | "crashed";
  variables: Record<string, Value>;
  /** The file marks, marker files and bundles that it has. */
  cells: string[];
  beliefs: Belief[];
}

export interface Moment {
  position: number;
  /** Whether every task is finished. */
  finished: boolean;
  store: Stored[];
  store_lock: string | null;
  /** The shared ones. */
  variables: Record<string, Value>;
  agents: Agent[];
  choices: Step[];
  choices_left_out: number;
}

/** An agent believes that it holds a task, from one position until just before another. */
export interface Holding {
  agent: string;
  task: string;
  from: number;
  to: number | null;
}

export interface Timeline {
  steps: Step[];
  steps_left_out: number;
  holdings: Holding[];
}
