//! For each property, a case that violates it and a near miss that does not.

use super::simulated::{POOL, Simulated};

fn with_protocol(body: &str, arguments: &str) -> Simulated {
    let source = format!("{POOL}\nprotocol case {{\n{body}\n}}");
    Simulated::of(
        &source,
        &format!("--workflow pool --protocol case --runs 100 {arguments}"),
    )
}

fn with_claim(claim: &str, arguments: &str) -> Simulated {
    with_protocol(
        &format!("claim {{ {claim} }}; update {{ write task }}"),
        arguments,
    )
}

#[test]
fn exclusive_claim_needs_the_lock_to_cover_the_write() {
    let early = with_claim(
        "lock task; read task; check; unlock task; write task",
        "--faults race",
    );
    assert!(early.violated().contains(&"exclusive-claim"));
    with_claim(
        "lock task; read task; check; write task; unlock task",
        "--faults race",
    )
    .assert_clean();
}

#[test]
fn exclusive_claim_needs_two_agents() {
    Simulated::pool("--protocol last-write-wins --faults race --agents 1 --runs 20").assert_clean();
}

#[test]
fn complete_once_is_kept_by_an_update_that_checks_the_owner() {
    let claim = "claim { read task; check; write task }";
    let update = |steps| {
        with_protocol(
            &format!("{claim}; update {{ atomic {{ {steps} }} }}"),
            "--pick first",
        )
    };
    assert_eq!(
        update("read task; write task").violated(),
        ["exclusive-claim", "complete-once"]
    );
    assert_eq!(
        update("read task; require mine; write task").violated(),
        ["exclusive-claim"]
    );
}

#[test]
fn dependency_order_is_broken_by_a_state_that_unblocks_too_soon() {
    let simulated = |word| {
        let source = format!(
            "workflow case {{
               state pending initial -> working
               state working active {word} -> completed
               state completed done
               role worker {{ pulls }}
             }}"
        );
        Simulated::of(&source, "--workflow case --tasks chains:1x2 --runs 20")
    };
    assert_eq!(simulated("unblocks").violated(), ["dependency-order"]);
    simulated("blocks").assert_clean();
}

#[test]
fn finishes_survives_a_crash_only_with_a_lease() {
    let steps = "claim { atomic { read task; check; write task } }; update { write task }";
    assert_eq!(
        with_protocol(steps, "--faults crash").violated(),
        ["finishes"]
    );
    with_protocol(&format!("lease 5m; {steps}"), "--faults crash").assert_clean();
}

#[test]
fn finishes_asks_nothing_of_a_team_that_has_all_crashed() {
    let simulated = Simulated::pool("--agents 1 --faults crash --runs 20");
    assert!(simulated.assert_clean().mean("tasks_finished") < 15.0);
}

#[test]
fn finishes_is_broken_by_work_that_always_outlasts_its_lease() {
    let simulated = |extra, work| {
        let source = format!("protocol case from fenced-lease {{ {extra} }}");
        Simulated::of(
            &source,
            &format!("--protocol case --agents 1 --tasks chains:1x2 --work {work} --runs 5"),
        )
    };
    assert_eq!(simulated("", "6m").violated(), ["finishes"]);
    simulated("", "4m").assert_clean();
    simulated("", "4m..6m").assert_clean();
    simulated("heartbeat 1m", "6m").assert_clean();
}

#[test]
fn a_run_that_reaches_the_limit_on_steps_is_no_pass() {
    // About one try in a billion fits in the lease.
    let simulated = Simulated::pool(
        "--protocol fenced-lease --agents 1 --tasks chains:1x1 --work 299.6s..3000d --runs 1",
    );
    assert_eq!(simulated.report["inconclusive"]["runs"], 1);
    assert_eq!(simulated.status, 3);
}

#[test]
fn no_lost_update_needs_a_lock_on_all_that_is_written() {
    let simulated = |scope| {
        let steps = format!("lock {scope}; read all; check; write all; unlock {scope}");
        with_protocol(
            &format!("claim {{ {steps} }}; update {{ {steps} }}"),
            "--faults race",
        )
    };
    assert!(simulated("task").violated().contains(&"no-lost-update"));
    simulated("all").assert_clean();
}

#[test]
fn readable_store_is_broken_by_writing_in_place() {
    let simulated = |write| {
        with_claim(
            &format!("lock task; read task; check; {write}; unlock task"),
            "--faults none",
        )
    };
    assert_eq!(
        simulated("write task in place").violated(),
        ["readable-store"]
    );
    simulated("write task").assert_clean();
}

#[test]
fn limits_respected_needs_more_than_a_lock_on_one_task() {
    let simulated = |scope| {
        let source = format!(
            "{POOL}
             workflow narrow from pool {{ extend state working {{ limit 1 }} }}
             protocol case from lock-file {{
               claim {{ lock {scope}; read task; check; write task; unlock {scope} }}
             }}"
        );
        Simulated::of(&source, "--workflow narrow --protocol case --runs 20")
    };
    assert_eq!(simulated("task").violated(), ["limits-respected"]);
    simulated("all").assert_clean();
}

#[test]
fn expectations_decide_the_exit_status() {
    for (expectation, protocol, status) in [
        ("exclusive-claim violated", "atomic", 1),
        ("exclusive-claim holds", "atomic", 0),
        ("exclusive-claim violated", "last-write-wins", 1),
        (
            "exclusive-claim violated; expect complete-once violated",
            "last-write-wins",
            0,
        ),
        ("wall_clock_s < 100", "atomic", 1),
        ("wall_clock_s < 1000", "atomic", 0),
    ] {
        let source = format!(
            "scenario case {{ workflow swarm; tasks chains:5x3; protocol {protocol}; expect {expectation} }}"
        );
        assert_eq!(
            Simulated::of(&source, "case --runs 20").status,
            status,
            "{source}"
        );
    }
}

#[test]
fn a_crash_reaches_the_work_even_in_the_smallest_run() {
    let arguments = "--protocol last-write-wins --tasks chains:1x1 --agents 2 --faults crash";
    assert!(Simulated::pool(arguments).violated().contains(&"finishes"));
}

#[test]
fn many_stalls_are_not_taken_for_a_livelock() {
    let arguments = "--protocol fenced-lease --tasks chains:2x2 --faults stall=200 --runs 20";
    assert!(!Simulated::pool(arguments).violated().contains(&"finishes"));
}
