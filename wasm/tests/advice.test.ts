// The page rewords flowlock's messages by their phrases, so each phrase is held against a real one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { REWORDINGS, inPageTerms } from "../page/advice";
import type * as Json from "../pkg/json";
import { Project } from "./support/module";
import { example } from "./support/samples";

function projectOf(files: Record<string, string | Buffer>, flags: Json.Flags = {}): Project {
  const project = new Project().withFlags(flags);
  for (const [name, text] of Object.entries(files)) project.insert(name, text.toString());
  return project;
}

function refusal(request: () => unknown): string {
  try {
    request();
  } catch (error) {
    return (error as Error).message;
  }
  return assert.fail(`not refused: ${String(request)}`);
}

function helps(text: string, files = {}, flags: Json.Flags = {}): string[] {
  const { diagnostics } = projectOf({ "a.wf": text, ...files }, flags).check(["a.wf"]);
  return diagnostics.flatMap(({ help }) => help ?? []);
}

function notes(name: string, text: string | Buffer): string[] {
  return projectOf({ [name]: text }).diagram({ tasks: name }).setup?.notes ?? [];
}

const TASKS = "tasks t { task a }";
const TWO_WORKFLOWS = "workflow b from solo {}\nworkflow c from solo {}";
const NEEDS_A_TIMEOUT = `
  workflow w {
    state pending initial -> working; state working active -> completed, cancelled
    state completed done; state cancelled dropped; role worker { pulls }
  }
  tasks t { task a { takes 1s; signals m }; task b { takes 1h; awaits m timeout 10m } }
  scenario s { workflow w; tasks t; agents 2; sometimes gives-up: some(in cancelled) }`;

function realMessages(): string[] {
  const none = projectOf({});
  const plan = projectOf({ "tasks.md": example("plans/search/tasks.md") });
  const { html, json } = plan.compare(["swarm"], { tasks: "tasks.md", agents: "1,2" }, { runs: 2 });
  const timed = projectOf({ "a.wf": NEEDS_A_TIMEOUT }).verify({ scenario: "s", uses: ["a.wf"] });
  const audit = (header: string) =>
    refusal(() => projectOf({ "a.csv": `${header}\na,1,b\n` }).audit(["a.csv"]));
  return [
    refusal(() => none.diagram({ workflow: "zzzzzz" })),
    refusal(() => none.diagram({ workflow: "git" })),
    refusal(() => none.diagram({ faults: "crsh" })),
    refusal(() => projectOf({ "a.wf": TWO_WORKFLOWS }).diagram({ workflow: "a.wf" })),
    refusal(() => projectOf({ "a.wf": TASKS }).check(["a.wf"], { overlays: ["git"] })),
    refusal(() => helps(TWO_WORKFLOWS, {}, { takes: "1h" })),
    audit("ticket,at,status"),
    audit("the ticket,at,status"),
    ...helps(`# flowlock: allow zzzzzzzzz\n${TASKS}`),
    ...helps('workflow a from solo { extend state working { on enter "{{zzzzzzzzzz}}" } }'),
    ...helps(TASKS, { "a.csv": "task,takes\nzzzzzz,1h\n" }, { estimates: "a.csv" }),
    ...notes("tasks.json", example("trackers/tasks.json")),
    ...notes("issues.jsonl", '{"id": "a", "title": "A", "status": "deferred"}'),
    ...none.verify({ scenario: "dag-race", protocol: "atomic" }, { max_states: 20 }).advice,
    ...Object.values(timed.properties).flatMap(({ caveat }) => caveat ?? []),
    ...json.conclusion.sentences,
    ...(html.replace(/<\/?code>/g, "`").match(/Runs are samples[^<]*/) ?? []),
  ];
}

test("each rewording changes a message that flowlock really gives", () => {
  let messages = realMessages();
  for (const [phrase, by] of REWORDINGS) {
    assert.ok(
      messages.some((it) => phrase.test(it)),
      `no message matches ${String(phrase)}`,
    );
    messages = messages.map((it) => it.replace(phrase, by));
  }
});

test("no flag or command is left in those messages", () => {
  for (const message of realMessages())
    assert.doesNotMatch(inPageTerms(message, []), /--[a-z]|`flowlock |`(check|compile)`/);
});

test("a user's name is not reworded, and a flag that a comment mentions is", () => {
  const message = "no task can reach `--work 5` or `flowlock verify`: give `--agents 2`";
  const asNames = "no task can reach `--work 5` or `flowlock verify`: set “Agents: 2”";
  for (const [text, expected] of [
    ['state "--work 5" -> "flowlock verify" # Try `--agents 2`.', asNames],
    ["states:\r\n  --work 5:\r\n    exits: [flowlock verify]\r\n", asNames],
    ["a,1,--work 5\na,2,flowlock verify", asNames],
    ["# Run flowlock verify --work 5", "no task can reach “Work: 5” or Verify: set “Agents: 2”"],
  ] as const)
    assert.equal(inPageTerms(message, [{ name: "a", text }]), expected);
});
