//! Simulated runs under the `task-graph-mcp` rules.

use serde_json::Value;

use crate::support::Folder;

const TASKS: &str = "
tasks flat { task a; task b { after a }; task c }
tasks nested { task parent { task one; task two } }
tasks tagged-parent { task parent { tags legal; task one; task two } }
tasks tagged-child { task parent { task one { tags legal }; task two } }
tasks blocked-parent { task first; task parent { after first; task child } }
";

/// The server's default states, with a warning gate and a rejecting one.
const POOL: &str = "
gates:
  status:working: [{ type: tests, enforcement: warn }]
  tag:legal: [{ type: counsel, enforcement: reject }]
roles:
  worker: { tags: [worker], max_claims: 3 }
";

const BOARD: &str = "
settings: { initial_state: next, disconnect_state: next, blocking_states: [next, doing] }
states:
  next: { exits: [doing, cancelled] }
  doing: { exits: [END], timed: true }
  working: { timed: false }
  END: { exits: [next] }
";

fn folder() -> Folder {
    Folder::new()
        .with("tasks.wf", TASKS)
        .with("workflow-pool.yaml", POOL)
}

fn simulate(folder: &Folder, arguments: &str) -> Value {
    let command = format!("simulate --use tasks.wf --runs 40 --format json {arguments}");
    folder.run(&command).json()
}

/// The properties that some run violates.
fn violated(report: &Value) -> Vec<&str> {
    let properties = report["properties"].as_object().unwrap().iter();
    let broken = properties.filter(|(_, it)| it["violations"].as_u64().unwrap() > 0);
    broken.map(|(name, _)| name.as_str()).collect()
}

fn mean(report: &Value, metric: &str) -> f64 {
    report["metrics"][metric]["mean"].as_f64().unwrap()
}

const NONE: [&str; 0] = [];

#[test]
fn a_pool_in_yaml_finishes_and_rolls_its_parents_up() {
    for (tasks, count) in [("flat", 3.0), ("nested", 3.0), ("chains:4x3", 12.0)] {
        let arguments = format!("--workflow workflow-pool.yaml --faults race --tasks {tasks}");
        let report = simulate(&folder(), &arguments);
        assert_eq!(violated(&report), NONE, "{tasks}");
        assert_eq!(mean(&report, "tasks_finished"), count, "{tasks}");
    }
}

#[test]
fn a_second_timed_state_refuses_half_the_claims_and_the_work_still_finishes() {
    let refusals = |timed: bool| {
        let overlay = format!("states: {{ probing: {{ exits: [working], timed: {timed} }} }}");
        let report = simulate(
            &folder().with("overlay-probe.yaml", overlay),
            "--workflow workflow-pool.yaml --overlay overlay-probe.yaml --agents 1 --tasks chains:1x20",
        );
        assert_eq!(violated(&report), NONE);
        mean(&report, "refusals")
    };
    assert!((16.0..24.0).contains(&refusals(true)));
    assert_eq!(refusals(false), 0.0);
}

#[test]
fn a_second_timed_state_strands_a_parent_in_some_runs() {
    let overlay = "states: { probing: { exits: [working], timed: true } }";
    let report = simulate(
        &folder().with("overlay-probe.yaml", overlay),
        "--workflow workflow-pool.yaml --overlay overlay-probe.yaml --tasks nested",
    );
    let stranded = report["properties"]["finishes"]["violations"].as_u64();
    assert!((8..=32).contains(&stranded.unwrap()), "{stranded:?}");
}

#[test]
fn a_parent_rolls_up_only_into_a_state_named_completed() {
    let board = |end: &str, tasks: &str| {
        let folder = folder().with("workflow-board.yaml", BOARD.replace("END", end));
        simulate(
            &folder,
            &format!("--workflow workflow-board.yaml --tasks {tasks}"),
        )
    };
    let report = board("done", "nested");
    assert_eq!(violated(&report), ["finishes"]);
    assert_eq!(report["properties"]["finishes"]["violations"], 40);
    assert_eq!(violated(&board("done", "flat")), NONE);
    assert_eq!(violated(&board("completed", "nested")), NONE);
}

#[test]
fn roll_up_walks_around_a_rejecting_gate() {
    let pool = |more: &str| simulate(&folder(), &format!("--workflow workflow-pool.yaml {more}"));
    assert_eq!(
        violated(&pool("--tasks tagged-parent")),
        ["gates-respected"]
    );
    assert_eq!(violated(&pool("--tasks tagged-child")), NONE);
    assert_eq!(
        violated(&pool("--tasks tagged-parent --rules strict")),
        NONE
    );
}

#[test]
fn an_agent_forces_its_way_past_a_warning_gate_but_not_a_rejecting_one() {
    let folder = folder().with("config.yaml", "attachments: { unknown_key: reject }");
    let pool = |tasks| {
        simulate(
            &folder,
            &format!("--workflow workflow-pool.yaml --tasks {tasks}"),
        )
    };
    assert_eq!(violated(&pool("flat")), NONE);
    assert_eq!(violated(&pool("tagged-child")), ["finishes"]);
}

#[test]
fn an_agent_holds_one_task_whatever_its_role_says() {
    let seconds = |rules: &str| {
        let setup = "--workflow workflow-pool.yaml --agents 1 --tasks chains:3x1 --work 100s";
        let report = simulate(&folder(), &format!("{setup} --rules {rules}"));
        mean(&report, "wall_clock_s")
    };
    assert!(seconds("task-graph-mcp") > 300.0);
    assert!(seconds("strict") < 200.0);
}

#[test]
fn the_limit_of_a_state_is_not_enforced() {
    let workflow = "workflow narrow {
        state pending initial -> working
        state working active -> completed { limit 1 }
        state completed done
    }";
    let folder = folder().with("narrow.wf", workflow);
    let under = |rules| {
        simulate(
            &folder,
            &format!("--workflow narrow.wf --tasks flat --rules {rules}"),
        )
    };
    assert_eq!(violated(&under("task-graph-mcp")), ["limits-respected"]);
    assert_eq!(violated(&under("strict")), NONE);
}

#[test]
fn a_child_does_not_wait_for_its_parents_blocker() {
    let seconds = |rules: &str| {
        let setup = "--workflow workflow-pool.yaml --tasks blocked-parent --work 100s";
        let report = simulate(&folder(), &format!("{setup} --rules {rules}"));
        mean(&report, "wall_clock_s")
    };
    assert!(seconds("task-graph-mcp") < 150.0);
    assert!(seconds("strict") > 200.0);
}

#[test]
fn the_servers_settings_decide_what_moves_by_itself() {
    let cases = [
        ("auto_rollup: false", "nested", &["finishes"][..]),
        ("auto_rollup: false", "flat", &[]),
        (
            "enabled: true, target_state: assigned",
            "flat",
            &["finishes"],
        ),
        ("enabled: false, target_state: assigned", "flat", &[]),
        ("enabled: true, target_state: completed", "flat", &[]),
    ];
    for (settings, tasks, expected) in cases {
        let folder = folder().with("config.yaml", format!("auto_advance: {{ {settings} }}"));
        let arguments = format!("--workflow workflow-pool.yaml --tasks {tasks}");
        let report = simulate(&folder, &arguments);
        assert_eq!(violated(&report), expected, "{settings}");
    }
}
