//! Timeouts fire wherever the declared durations make them, in both drivers, and nowhere else.

use super::simulated::{POOL, Simulated};
use super::verified::Verified;
use crate::support::Folder;

const CLAIM: &str = "atomic { read task; check; write task }";

/// The reduced search, the plain search and the runs must all find just these violations.
#[track_caller]
fn assert_all_find(source: &str, arguments: &str, expected: &[&str]) {
    let folder = Folder::new().with("case.wf", format!("{POOL}\n{source}"));
    let arguments = format!("--use case.wf {arguments}");
    let reduced = Verified::in_folder(&folder, &arguments);
    let plain = Verified::in_folder(&folder, &format!("{arguments} --reduce none"));
    assert_eq!(reduced.violated(), expected);
    assert_eq!(reduced.findings(), plain.findings());
    let simulated = Simulated::in_folder(&folder, &format!("{arguments} --runs 30"));
    assert_eq!(simulated.violated(), expected);
    assert_eq!(folder.run("replay run.jsonl").status, 0);
}

#[test]
fn a_lease_runs_out_in_a_queue_after_the_write_of_the_claim() {
    let source = |lease| {
        format!(
            "protocol case from lease {{
               lease {lease}; claim {{ {CLAIM}; lock all; wait 2m; unlock all }}
             }}"
        )
    };
    let arguments = "--workflow pool --protocol case --agents 2 --tasks chains:2x1 --work 1m";
    let short = format!("{POOL}\n{}", source("4m"));
    assert_eq!(
        Verified::of(&short, arguments).violated(),
        ["exclusive-claim", "complete-once"]
    );
    let simulated = Simulated::of(&short, &format!("{arguments} --runs 30"));
    assert_eq!(simulated.violated(), ["complete-once"]);
    assert_all_find(&source("6m"), arguments, &[]);
}

#[test]
fn a_claim_that_outlasts_the_lease_never_reads_its_own_name_back() {
    let source = |wait| {
        format!(
            "protocol case from lease {{ claim {{ {CLAIM}; wait {wait}; read task; require mine }} }}"
        )
    };
    let arguments = "--workflow pool --protocol case --agents 1 --tasks chains:1x1";
    assert_all_find(&source("6m"), arguments, &["finishes"]);
    assert_all_find(&source("1m..6m"), arguments, &[]);
}

#[test]
fn the_end_of_a_claim_and_the_work_outlast_the_lease_together() {
    let source = format!("protocol case from fenced-lease {{ claim {{ {CLAIM}; wait 3m }} }}");
    for workflow in ["pool", "kanban"] {
        let arguments =
            format!("--workflow {workflow} --protocol case --agents 1 --tasks chains:1x1");
        assert_all_find(&source, &format!("{arguments} --work 3m"), &["finishes"]);
        assert_all_find(&source, &format!("{arguments} --work 1m..3m"), &[]);
    }
}

#[test]
fn the_first_heartbeat_can_come_too_late() {
    let source = |beat| {
        format!(
            "protocol case from fenced-lease {{ heartbeat {beat}; claim {{ {CLAIM}; wait 3m }} }}"
        )
    };
    let arguments = "--workflow pool --protocol case --agents 1 --tasks chains:1x1 --work 1h";
    assert_all_find(&source("4m"), arguments, &["finishes"]);
    assert_all_find(&source("1m"), arguments, &[]);
}

#[test]
fn the_end_of_an_update_outlasts_the_lease_only_if_the_holder_keeps_the_task() {
    let source = "
        workflow staged {
          state pending initial -> drafting
          state drafting active -> polishing
          state polishing active -> completed
          state completed done
          role worker { pulls }
        }
        protocol case from fenced-lease {
          update { atomic { read task; require current; write task }; wait 6m }
        }";
    let arguments = "--protocol case --tasks chains:1x1 --workflow";
    assert_all_find(
        source,
        &format!("{arguments} staged --agents 1"),
        &["finishes"],
    );
    assert_all_find(source, &format!("{arguments} pool --agents 2"), &[]);
}

#[test]
fn a_lease_can_run_out_while_its_holder_passes_the_task_on() {
    let arguments = "--workflow hierarchical --protocol case --agents 3 --tasks chains:1x1";
    for (wait, runs_out) in [("1s..6m", true), ("1s", false)] {
        let source = format!("protocol case from lease {{ assign {{ wait {wait}; {CLAIM} }} }}");
        let unfired = Verified::of(&source, arguments).lines("never_fired");
        assert_eq!(!unfired.contains("No lease ran out."), runs_out, "{wait}");
    }
}

#[test]
fn a_forgotten_lock_goes_stale() {
    let source = "
        workflow two from pool { role worker { pulls; limit 2 } }
        protocol case from lease {
          claim { lock all stale after 10s; read task; check; write task; unlock all }
        }";
    let arguments = "--workflow two --protocol case --agents 1 --tasks chains:2x1 --faults forget";
    assert_all_find(source, arguments, &[]);
}

#[test]
fn a_lease_runs_out_behind_a_forgotten_lock() {
    // Whoever has forgotten the lock has nothing more to do, and so never waits for it.
    let source = "
        protocol case from lease { update { lock all; write task; unlock all } }
        tasks case { task a { needs x }; task b { needs y; after a } }
        scenario case {
          workflow pool; protocol case; tasks case; faults forget
          agents 1 with x; agents 2 with y
        }";
    let folder = Folder::new().with("case.wf", format!("{POOL}\n{source}"));
    let verified = Verified::in_folder(&folder, "case.wf");
    assert_eq!(verified.violated(), ["exclusive-claim", "finishes"]);
    // Five steps finish `a`, and one forgets. Each rival takes two, the work one and the lease one.
    assert_eq!(verified.steps("exclusive-claim"), 12);
}

#[test]
fn a_lock_that_covers_the_work_goes_stale_only_while_its_holder_waits() {
    let source = "
        protocol case {
          claim { lock all stale after 10m; read task; check; write task }
          update { write task; unlock all }
        }
        tasks case { task a { signals m }; task b { awaits m } }";
    let arguments = "--workflow pool --protocol case --agents 2 --tasks";
    let stale = "No lock was taken for stale.";
    for (tasks, goes_stale) in [("case", true), ("chains:2x1", false)] {
        let arguments = format!("{arguments} {tasks}");
        let verified = Verified::of(&format!("{POOL}\n{source}"), &arguments);
        assert_eq!(!verified.lines("never_fired").contains(stale), goes_stale);
        assert_all_find(source, &arguments, &[]);
    }
}

#[test]
fn a_wait_for_a_marker_times_out_while_others_queue() {
    let source = |timeout| {
        format!(
            "protocol case {{
               claim {{ lock all; wait 1m; read task; check; write task; unlock all }}
               update {{ write task }}
             }}
             tasks case {{
               task plan {{ signals m }}
               task build {{ awaits m timeout {timeout} }}
             }}"
        )
    };
    let arguments = "--protocol case --tasks case --agents 6 --work 1s --poll 1s";
    let simulated = Simulated::of(&source("150s"), &format!("{arguments} --runs 50"));
    assert!(simulated.mean("timeouts") > 0.0);
    for (timeout, fires) in [("150s", true), ("20m", false)] {
        let unfired = Verified::of(&source(timeout), arguments).lines("never_fired");
        assert_eq!(!unfired.contains("timed out"), fires, "{timeout}");
    }
}

#[test]
fn a_time_box_ends_in_work_that_a_fault_or_a_vain_wait_has_delayed() {
    let source = "
        workflow boxed from swarm { timebox 6m }
        tasks late { task a { awaits never timeout 5m }; task b { after a } }";
    for (arguments, ends) in [
        ("--tasks chains:1x1", false),
        ("--tasks chains:1x1 --faults crash", true),
        ("--tasks chains:1x1 --faults stall", true),
        ("--tasks late", true),
    ] {
        let arguments = format!("--workflow boxed --protocol lease --agents 2 {arguments}");
        let unfired = Verified::of(source, &arguments).lines("never_fired");
        assert_eq!(!unfired.contains("No time box ended."), ends, "{arguments}");
        let simulated = Simulated::of(source, &format!("{arguments} --runs 100"));
        assert_eq!(simulated.mean("carried_over") > 0.0, ends, "{arguments}");
    }
}

#[test]
fn time_boxes_do_not_keep_a_stuck_team_going() {
    let pulling = "role worker { pulls }";
    let assigning = "role lead { staff 1; assigns to worker }; role worker { }";
    for roles in [pulling, assigning] {
        for (most, expected) in [(1, &["finishes"][..]), (2, &[])] {
            let source = format!(
                "workflow boxed {{
                   state open initial -> working; state working active -> finished
                   state finished done
                   {roles}
                   timebox 30m pause 2m
                   gate claiming working only if count(in finished) < {most}
                 }}"
            );
            let arguments = "--workflow boxed --tasks chains:1x2 --agents 2 --runs 5";
            assert_eq!(Simulated::of(&source, arguments).violated(), expected);
        }
    }
}

#[test]
fn a_pass_says_so_if_waiting_for_a_lock_can_end_a_lease() {
    let source = format!(
        "{POOL}
         protocol case {{
           lease 70s
           claim {{ lock all; read task; check; wait 20s; write task; unlock all }}
           update {{ lock all; atomic {{ read task; require mine; write task }}; unlock all }}
         }}"
    );
    let caveat = |flags| {
        let arguments = format!("--workflow pool --protocol case --tasks chains:2x1 {flags}");
        let finishes = &Verified::of(&source, &arguments).report["properties"]["finishes"];
        assert_eq!(finishes["verdict"], "holds");
        finishes["caveat"].as_str().unwrap_or_default().to_owned()
    };
    assert!(caveat("--agents 2 --work 60s").contains("waiting for others"));
    assert_eq!(caveat("--agents 2 --work 10s"), "");
    assert_eq!(caveat("--agents 1 --work 60s..80s"), "");
}
