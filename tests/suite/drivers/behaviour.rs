//! What agents do, with durations fixed so that every figure can be worked out by hand.

use serde_json::json;

use super::simulated::{POOL, Simulated};
use crate::support::Folder;

const EXACT: &str = "--step 0s --work 100s --poll 1ms --pick first --runs 3";

/// Runs the workflow `case`, which has a pending, a done and a dropped state besides `items`.
fn workflow(items: &str, tasks: &str, arguments: &str) -> Simulated {
    let source = format!(
        "workflow case {{
           state pending initial -> working, cancelled
           state completed done
           state cancelled dropped
           {items}
         }}
         tasks case {{ {tasks} }}"
    );
    Simulated::of(
        &source,
        &format!("--workflow case --tasks case {EXACT} {arguments}"),
    )
}

fn pool(tasks: &str, arguments: &str) -> Simulated {
    workflow(
        "state working active -> completed; role worker { pulls }",
        tasks,
        arguments,
    )
}

/// The time to the last completion, without the few milliseconds that polls add.
#[track_caller]
fn seconds(simulated: &Simulated) -> u64 {
    simulated.assert_clean().mean("wall_clock_s") as u64
}

#[test]
fn a_parent_rolls_up_with_its_last_child() {
    let simulated = pool("task top { task middle { task a; task b } }", "--agents 1");
    assert_eq!(seconds(&simulated), 200);
    assert_eq!(
        simulated.writes()[3..],
        ["b completed", "middle completed", "top completed"]
    );
}

#[test]
fn a_parent_behind_a_gate_is_worked_on_like_any_task() {
    let items = "state working active -> completed; role worker { pulls }
                 evidence notes { in working }; gate entering completed requires notes";
    let simulated = workflow(items, "task top { task a }", "--agents 1");
    assert_eq!(seconds(&simulated), 200);
    assert_eq!(
        simulated.writes()[2..],
        ["top working worker-1", "top completed"]
    );
}

#[test]
fn children_inherit_their_ancestors_blockers() {
    assert_eq!(
        seconds(&pool(
            "task a; task top { after a; task middle { task b } }",
            ""
        )),
        200
    );
    assert_eq!(
        seconds(&pool("task a; task top { task middle { task b } }", "")),
        100
    );
}

#[test]
fn a_state_limit_holds_back_the_team() {
    let four = "task a; task b; task c; task d";
    for (limit, expected) in [(1, 400), (2, 200), (4, 100)] {
        let items = format!(
            "state working active -> completed {{ limit {limit} }}; role worker {{ pulls }}"
        );
        assert_eq!(seconds(&workflow(&items, four, "--agents 4")), expected);
    }
}

#[test]
fn an_agent_holds_as_many_tasks_as_its_role_allows() {
    let four = "task a; task b; task c; task d";
    for (limit, expected) in [(1, 400), (2, 200), (9, 100)] {
        let items =
            format!("state working active -> completed; role worker {{ pulls; limit {limit} }}");
        assert_eq!(seconds(&workflow(&items, four, "--agents 1")), expected);
    }
}

#[test]
fn a_holder_waits_for_evidence_from_another_role() {
    let items = "state working active -> completed { by worker }
                 role worker { pulls }; role auditor { pulls }
                 evidence approval { by auditor; in working }
                 gate entering completed requires approval";
    let simulated = workflow(items, "task a", "--agents worker=1,auditor=1");
    assert_eq!(seconds(&simulated), 100);
    let giving = simulated
        .steps
        .iter()
        .filter(|step| step["step"] == "give-evidence");
    assert_eq!(
        giving.map(|step| &step["agent"]).collect::<Vec<_>>(),
        ["auditor-1"]
    );
    assert_eq!(
        workflow(items, "task a", "--agents worker=2").violated(),
        ["finishes"]
    );
}

#[test]
fn a_move_into_the_state_of_another_role_releases_the_task() {
    let items = "state working active -> reviewing { by worker }
                 state reviewing active -> completed { by reviewer }
                 role worker { pulls }; role reviewer { pulls }";
    let simulated = workflow(items, "task a", "--agents worker=1,reviewer=1");
    assert_eq!(seconds(&simulated), 200);
    let expected = [
        "a working worker-1",
        "a reviewing",
        "a reviewing reviewer-1",
        "a completed",
    ];
    assert_eq!(simulated.writes(), expected);
}

#[test]
fn a_move_between_waiting_states_takes_no_work() {
    let items =
        "state working active -> merged; state merged -> shipped; state shipped -> completed
                 role worker { pulls }";
    let simulated = workflow(items, "task a", "--agents 1");
    assert_eq!(seconds(&simulated), 100);
    assert_eq!(
        simulated.writes()[1..],
        ["a merged", "a shipped", "a completed"]
    );
}

#[test]
fn a_detour_is_made_only_for_evidence_that_the_task_needs() {
    let items = "state working active -> completed, testing; state testing active -> completed
                 role worker { pulls }; evidence tests { in testing }
                 gate entering completed when tagged code requires tests";
    assert_eq!(seconds(&workflow(items, "task a { tags prose }", "")), 100);
    assert_eq!(seconds(&workflow(items, "task a { tags code }", "")), 200);
}

#[test]
fn takes_is_shared_among_the_active_states() {
    let items =
        "state working active -> testing; state testing active -> completed; role worker { pulls }";
    assert_eq!(seconds(&workflow(items, "task a", "")), 200);
    assert_eq!(seconds(&workflow(items, "task a { takes 30s }", "")), 30);
}

#[test]
fn tasks_go_to_agents_with_the_capabilities() {
    let simulated = |task| {
        let source = format!(
            "{POOL}
             tasks case {{ task a {{ {task} }} }}
             scenario case {{
               workflow pool; tasks case
               agents 1 worker with none; agents 1 worker with rust; agents 1 worker with sql, go
             }}"
        );
        Simulated::of(&source, &format!("case {EXACT}"))
    };
    assert_eq!(simulated("needs sql, go").writes()[0], "a working worker-3");
    assert_eq!(
        simulated("wants rust, zig").writes()[0],
        "a working worker-2"
    );
    assert_eq!(simulated("needs rust, sql").violated(), ["finishes"]);
}

fn snapshot(tasks: &serde_json::Value) -> Simulated {
    let snapshot = json!({ "schema_version": 3, "tables": { "tasks": tasks } });
    let folder = Folder::new().with("tasks.json", snapshot.to_string());
    Simulated::in_folder(&folder, &format!("--tasks tasks.json --agents 1 {EXACT}"))
}

#[test]
fn imported_tasks_stay_finished_or_start_over() {
    let simulated = snapshot(&json!([
        { "id": "done", "status": "completed" },
        { "id": "dropped", "status": "cancelled" },
        { "id": "held", "status": "working", "worker_id": "gone" },
        { "id": "odd", "status": "pondering" },
        { "id": "new", "status": "pending" },
    ]));
    assert_eq!(seconds(&simulated), 300);
    assert_eq!(simulated.mean("tasks_finished"), 5.0);
    let notes = simulated.report["setup"]["notes"].to_string();
    assert!(notes.contains("started over: held, odd"), "{notes}");
}

#[test]
fn with_nothing_to_do_every_metric_is_zero() {
    let simulated = pool("", "--faults race,crash,stall");
    for metric in [
        "wall_clock_s",
        "tasks_finished",
        "coordination_overhead",
        "rework_rate",
    ] {
        assert_eq!(simulated.assert_clean().mean(metric), 0.0, "{metric}");
    }
}

#[test]
fn durations_may_be_nothing_or_weeks() {
    let chain = "--tasks chains:1x3 --step 0s --poll 1ms --runs 3";
    assert_eq!(seconds(&Simulated::pool(&format!("{chain} --work 0s"))), 0);
    assert_eq!(
        seconds(&Simulated::pool(&format!("{chain} --work 14d"))),
        3 * 14 * 86_400
    );
}

#[test]
fn metrics_match_a_calculation_by_hand() {
    // Both look, read, write, work and complete, side by side.
    let both =
        "--protocol last-write-wins --agents 2 --tasks chains:1x1 --step 1s --work 96s --runs 2";
    let simulated = Simulated::pool(both);
    assert_eq!(simulated.mean("wall_clock_s"), 100.0);
    assert_eq!(simulated.mean("double_claims"), 1.0);
    assert_eq!(simulated.mean("rework_rate"), 0.5);
    // Each also looks once more, and finds nothing.
    assert!((simulated.mean("coordination_overhead") - 5.0 / 101.0).abs() < 1e-5);

    let atomic = Simulated::pool(&both.replace("last-write-wins", "atomic"));
    assert_eq!(atomic.mean("wall_clock_s"), 99.0);
    assert_eq!(
        (atomic.mean("refusals"), atomic.mean("rework_rate")),
        (1.0, 0.0)
    );
}

#[test]
fn a_task_with_two_ways_on_is_picked_no_more_often_than_one_with_one() {
    let source = "
        workflow forked {
          state open initial -> prepare
          state prepare active -> fork
          state fork -> left, right
          state left active -> done { limit 5 }
          state right active -> done { limit 5 }
          state done done
          role dev { pulls }
        }
        scenario case {
          workflow forked; tasks chains:2x1; agents 1
          never first-goes-on: count(in left, right) = 1 and count(in open) = 1
        }";
    let report = Simulated::of(source, "case --runs 2000").report;
    let runs = &report["properties"]["first-goes-on"]["violations"];
    // Four standard errors on either side of a half. Counted twice, the task would get two thirds.
    assert!((910..1090).contains(&runs.as_u64().unwrap()), "{runs}");
}
