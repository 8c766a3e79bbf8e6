// The rules by which the setup follows the files, without a browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { DefinitionKind, OwnDefinition } from "../page/state/definitions";
import { type Absence, type Revision, follow } from "../page/state/follow";
import { withScenario, withSetting } from "../page/state/setup";
import type { Workspace } from "../page/state/workspace";

const KINDS: Record<string, DefinitionKind> = {
  s: "scenarios",
  w: "workflows",
  p: "protocols",
  t: "task_lists",
  o: "overlays",
};
const RACE = [{ step: "pick" }];
const EMPTY: Workspace = {
  files: [],
  open: "",
  view: "diagram",
  settings: {},
  options: {},
  overlays: [],
  compared: [],
  logs: [],
  race: [],
};

/** The first letter of each name says what kind of definition it is. */
function definitions(names: string): OwnDefinition[] {
  return (names.match(/\w+/g) ?? []).map((argument) => {
    const kind = KINDS[argument.charAt(0)];
    assert.ok(kind, argument);
    return { kind, argument, file: "team.wf" };
  });
}

function revision(before: string, after: string, more: Partial<Revision> = {}): Revision {
  const defaults = { isTyped: false, isSample: false, inheritedOverlays: [], drawn: undefined };
  return { before: definitions(before), after: definitions(after), ...defaults, ...more };
}

interface Case {
  name: string;
  setup: Partial<Workspace>;
  /** The definitions at first, and after each change. */
  versions: string[];
  given?: Partial<Revision>;
  /** Left out if the setup must end as it began. */
  expected?: Partial<Workspace>;
  remark?: RegExp;
}

const BUSY = { settings: { scenario: "s1", faults: "crash" }, overlays: ["o1"], race: RACE };
const PLAN = { settings: { tasks: "t1", tag: "docs", estimates: "hours.csv", takes: "1h" } };
const TYPED = { isTyped: true };

const CASES: Case[] = [
  { name: "a file that is added again", setup: BUSY, versions: ["s1 w1 o1", "s1 w1 o1"] },
  { name: "a plan that is added again", setup: PLAN, versions: ["t1", "t1"] },
  {
    name: "another plan",
    setup: PLAN,
    versions: ["t1", "t2 t1"],
    expected: { settings: { tasks: "t2", takes: "1h" } },
  },
  {
    name: "a new workflow",
    setup: { settings: { ...PLAN.settings, protocol: "lease" }, overlays: ["git"], race: RACE },
    versions: ["t1", "w1 t1"],
    expected: {
      settings: { ...PLAN.settings, protocol: "lease", workflow: "w1" },
      overlays: ["git"],
    },
  },
  {
    name: "a new workflow beside a scenario whose overlays are switched off",
    setup: { settings: BUSY.settings, overlays: ["none"] },
    versions: ["s1", "w1 s1"],
    expected: { settings: { workflow: "w1", faults: "crash" } },
    remark: /`s1` was set aside, as it is about another workflow/,
  },
  {
    name: "a new scenario",
    setup: BUSY,
    versions: ["s1 o1", "s2 w2 t2 s1 o1"],
    expected: { settings: { scenario: "s2" } },
  },
  {
    name: "a new overlay beside the scenario's own",
    setup: { settings: { scenario: "s1" } },
    versions: ["s1 o1", "o2 s1 o1"],
    given: { inheritedOverlays: ["o1"] },
    expected: { settings: { scenario: "s1" }, overlays: ["o1", "o2"] },
  },
  {
    name: "a new overlay while the scenario's own are switched off",
    setup: { settings: { scenario: "s1" }, overlays: ["none"] },
    versions: ["s1 o1", "o2 s1 o1"],
    given: { inheritedOverlays: ["o1"] },
    expected: { settings: { scenario: "s1" }, overlays: ["o2"] },
  },
  {
    name: "a new overlay that the scenario applies itself",
    setup: { settings: { scenario: "s1" } },
    versions: ["s1", "o1 s1"],
    given: { inheritedOverlays: ["o1"] },
  },
  {
    name: "the removal of the only overlay that is on",
    setup: { settings: { scenario: "s1" }, overlays: ["o2"] },
    versions: ["s1 o1 o2", "s1 o1"],
    given: { inheritedOverlays: ["o1"] },
    expected: { settings: { scenario: "s1" }, overlays: ["none"] },
  },
  {
    name: "new tasks under a sample scenario",
    setup: BUSY,
    versions: ["s1 w1 o1", "t1 s1 w1 o1"],
    given: { isSample: true },
    expected: { settings: { workflow: "w1", tasks: "t1", faults: "crash" }, overlays: ["o1"] },
    remark: /`s1` was set aside, as it is about other tasks/,
  },
  {
    name: "new tasks under the user's own scenario",
    setup: { settings: { scenario: "s1" } },
    versions: ["s1", "t1 s1"],
    expected: { settings: { scenario: "s1", tasks: "t1" } },
    remark: /run in your scenario `s1`/,
  },
  {
    name: "a renamed task list",
    setup: PLAN,
    versions: ["t1", "t2"],
    given: TYPED,
    expected: { settings: { ...PLAN.settings, tasks: "t2" } },
  },
  {
    name: "a deleted scenario",
    setup: BUSY,
    versions: ["s1 w1 w2 o1", "w1 w2 o1"],
    given: { ...TYPED, drawn: "w2" },
    expected: { ...BUSY, settings: { workflow: "w2", faults: "crash" } },
  },
  ...[
    ["s2 s1 w1 o1", "", "s2 s1 w1 o1"],
    ["s1 w1 o1", "w1 o1", "s1 w1 o1"],
    ["s1 w1 o1", "w1 o1", "w1", "", "w1", "w1 o1", "s1 w1 o1"],
    ["s1 w1 o1", "", "w1", "w1 o1", "s1 w1 o1"],
    ["s1 w1 o1", "w2", "s1 w1 o1", "w2", "s1 w1 o1"],
    ["s1 w1 o1", "s2 w2", "s1 w1 o1"],
  ].map((versions) => ({
    name: `definitions that return (${versions.join(" → ")})`,
    setup: BUSY,
    versions,
    given: TYPED,
  })),
  { name: "a task list that returns", setup: PLAN, versions: ["t1", "", "t1"], given: TYPED },
];

for (const { name, setup, versions, given, expected = setup, remark } of CASES) {
  test(`the setup follows ${name}`, () => {
    let [workspace, absences, said] = [{ ...EMPTY, ...setup }, [] as Absence[], ""];
    for (const [index, after] of versions.slice(1).entries()) {
      const followed = follow(workspace, revision(versions[index] ?? "", after, given), absences);
      [workspace, absences, said] = [followed.workspace, followed.absences, followed.remark ?? ""];
    }
    assert.deepEqual(workspace, { ...EMPTY, ...expected });
    assert.match(said, remark ?? /^$/);
  });
}

test("a definition that returns leaves alone what was set while it was away", () => {
  const gone = follow({ ...EMPTY, ...BUSY }, revision("s1 o1", "", TYPED), []);
  const changed = withSetting(withScenario(gone.workspace, "dag-race"), "agents", "4");
  const back = follow(changed, revision("", "s1 o1", TYPED), gone.absences);
  assert.deepEqual(back.workspace.settings, { scenario: "dag-race", agents: "4" });
});

test("the setup that can be restored names nothing that has gone", () => {
  const { restorable } = follow({ ...EMPTY, ...BUSY }, revision("s1 o1", "s2 w2", TYPED), []);
  assert.deepEqual(restorable.settings, { scenario: "s2", faults: "crash" });
  assert.deepEqual(restorable.overlays, []);
});
