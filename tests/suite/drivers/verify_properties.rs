//! For each property, a case that the search finds violated and a near miss that it proves.

use super::simulated::{POOL, Simulated};
use super::verified::Verified;

const TWO: &str = "--agents 2 --tasks chains:2x1";
const NOTHING: [&str; 0] = [];

/// Both drivers must find just these violated.
#[track_caller]
fn assert_violates(source: &str, arguments: &str, expected: &[&str]) {
    assert_eq!(Verified::of(source, arguments).violated(), expected);
    let simulated = Simulated::of(source, &format!("{arguments} --runs 200"));
    assert_eq!(simulated.violated(), expected);
}

fn pool_with(claim: &str, update: &str) -> String {
    format!("{POOL}\nprotocol case {{ claim {{ {claim} }}; update {{ {update} }} }}")
}

#[test]
fn no_lost_update_needs_the_write_to_notice_a_change() {
    let arguments = format!("--workflow pool --protocol case {TWO} --faults race=4");
    let source = |write: &str| pool_with(&format!("read all; check; {write}"), "write task");
    let blind = Verified::of(&source("write all"), &arguments);
    assert!(blind.findings().contains(&("no-lost-update", 6)));
    let simulated = Simulated::of(&source("write all"), &arguments);
    assert!(simulated.violated().contains(&"no-lost-update"));
    assert_violates(&source("write all if unchanged"), &arguments, &[]);
}

#[test]
fn readable_store_needs_a_write_that_takes_one_step() {
    let arguments = format!("--workflow pool --protocol case {TWO} --faults race");
    let source = |write| {
        let claim = format!("lock all; read task; check; {write}; unlock all");
        pool_with(&claim, "write task")
    };
    assert_violates(
        &source("write task in place"),
        &arguments,
        &["readable-store"],
    );
    assert_violates(&source("write task"), &arguments, &[]);
}

#[test]
fn gates_respected_needs_rules_that_look_at_every_move() {
    let source = "
        workflow case {
          state pending initial -> working
          state working active -> completed
          state completed done
          role worker { pulls }
          evidence tests { in working }
          gate leaving working requires tests
        }
        tasks family { task parent { task child } }";
    let arguments = |rules| format!("--workflow case --tasks family --agents 1 --rules {rules}");
    // The server rolls a parent up without asking its gates.
    assert_violates(source, &arguments("task-graph-mcp"), &["gates-respected"]);
    assert_violates(source, &arguments("strict"), &[]);
}

#[test]
fn limits_respected_needs_a_lock_on_all_that_the_limit_counts() {
    let source = |scope| {
        let claim = format!("lock {scope}; read task; check; write task; unlock {scope}");
        pool_with(&claim, "write task")
            + "\nworkflow case from pool { extend state working { limit 1 } }"
    };
    let arguments = format!("--workflow case --protocol case {TWO} --faults race");
    assert_violates(&source("task"), &arguments, &["limits-respected"]);
    assert_violates(&source("all"), &arguments, &[]);
}

#[test]
fn a_heartbeat_keeps_the_lease_of_a_slow_agent_only_if_it_comes_in_time() {
    let source = |beat| format!("{POOL}\nprotocol case from lease {{ heartbeat {beat} }}");
    let arguments = "--workflow pool --protocol case --agents 2 --tasks chains:1x1 --work 4m..8m";
    assert_violates(
        &source("6m"),
        arguments,
        &["exclusive-claim", "complete-once"],
    );
    assert_violates(&source("1m"), arguments, &[]);
}

#[test]
fn a_lease_can_run_out_in_the_queue_for_a_lock() {
    let source = |lease| {
        let update = "lock all; wait 50s; write task; unlock all";
        format!("{POOL}\nprotocol case from atomic {{ lease {lease}; update {{ {update} }} }}")
    };
    let arguments = "--workflow pool --protocol case --agents 3 --tasks chains:3x1 --work 10s";
    let expected = ["exclusive-claim", "complete-once"];
    assert_violates(&source("2m"), arguments, &expected);
    assert_violates(&source("3m"), arguments, &[]);
}

#[test]
fn a_lock_can_go_stale_while_its_holder_queues_for_another() {
    let source = |patience| {
        let claim = format!(
            "lock task stale after {patience}; read task; check; \
             lock all; wait 10s; write task; unlock all; unlock task"
        );
        pool_with(&claim, "write task")
    };
    let arguments = "--workflow pool --protocol case --agents 3 --tasks chains:2x1";
    let expected = ["exclusive-claim", "complete-once"];
    assert_violates(&source("15s"), arguments, &expected);
    assert_violates(&source("1m"), arguments, &[]);
}

#[test]
fn work_that_fails_and_is_done_again_can_outlast_a_wait() {
    let source = r#"
        workflow case {
          state pending initial -> working
          state working active -> completed, pending
          state completed done
          role worker { pulls; limit 1 }
        }
        tasks case {
          task plan { takes 100s; signals "plan" }
          task build { takes 1s; awaits "plan" timeout 3m }
        }"#;
    let arguments = "--workflow case --tasks case --agents 2";
    assert_violates(source, arguments, &[]);
    assert_violates(
        source,
        &format!("{arguments} --faults fail=2"),
        &["finishes"],
    );
}

#[test]
fn finishes_is_violated_by_a_livelock_and_not_by_a_lease_that_may_be_met() {
    let arguments =
        |work| format!("--protocol fenced-lease --agents 1 --tasks chains:1x1 --work {work}");
    let livelock = Verified::pool(&arguments("6m"));
    assert_eq!(livelock.findings(), [("finishes", 0)]);
    assert_eq!(
        livelock.report["properties"]["finishes"]["aftermath"][2]["step"],
        "lease-ends"
    );
    assert_eq!(Verified::pool(&arguments("4m..6m")).violated(), NOTHING);
}

#[test]
fn finishes_is_lost_at_the_step_that_dooms_it_however_long_others_go_on() {
    let verified = Verified::pool("--faults crash --agents 2 --tasks chains:3x2");
    assert_eq!(verified.findings(), [("finishes", 3)]);
    let aftermath = &verified.report["properties"]["finishes"]["aftermath"];
    assert_eq!(aftermath.as_array().unwrap().len(), 4 * 4);
}

#[test]
fn dependency_order_is_violated_by_a_state_that_unblocks_too_soon() {
    let arguments = "--workflow case --agents 2 --tasks chains:1x2";
    let source = |word| {
        let state = format!("state working active {word} -> completed");
        format!("{POOL}\nworkflow case from pool {{ {state} }}")
    };
    assert_violates(&source("unblocks"), arguments, &["dependency-order"]);
    assert_violates(&source("blocks"), arguments, &[]);
}

fn own(property: &str, arguments: &str) -> Verified {
    let source =
        format!("{POOL}\nscenario case {{ workflow pool; tasks chains:3x1\n{property}\n}}");
    Verified::of(&source, &format!("case {arguments}"))
}

#[test]
fn a_users_own_properties_get_verdicts() {
    let never = "never crowded: count(in working) > 2";
    assert_eq!(own(never, "--agents 3").findings(), [("crowded", 6)]);
    assert_eq!(own(never, "--agents 2").violated(), NOTHING);
    let sometimes = "sometimes busy: count(in working) > 2";
    assert_eq!(own(sometimes, "--agents 3").violated(), NOTHING);
    assert_eq!(own(sometimes, "--agents 2").findings(), [("busy", 0)]);
    let cut_short = own(sometimes, "--agents 2 --max-states 3 --property busy");
    assert_eq!(cut_short.with_verdict("inconclusive"), ["busy"]);
    let at_start = own("always begun: some(in working)", "--property begun");
    assert_eq!(
        (at_start.findings(), at_start.states()),
        (vec![("begun", 0)], 1)
    );
}

#[test]
fn a_task_that_a_property_names_stands_for_no_other() {
    for task in ["t0", "t1", "t2"] {
        let property = format!("never first: task {task}(in completed) and count(in pending) = 2");
        let verified = own(&property, "--agents 2");
        assert_eq!(verified.findings(), [("first", 4)]);
        assert_eq!(
            verified.report["properties"]["first"]["trace"][0]["task"],
            task
        );
        assert!(verified.lines("reductions").contains("2 like tasks"));
    }
}
