//! Teams that go in circles. Both drivers must say so, in a short run that replays.

use super::simulated::Simulated;
use super::verified::Verified;
use crate::support::Folder;

const PUSH: &str = "--workflow push --agents 2 --tasks chains:1x1";

#[track_caller]
fn assert_livelock(source: &str, arguments: &str, ending: &str) {
    let folder = Folder::new().with("case.wf", source);
    let arguments = format!("--use case.wf {arguments}");
    let simulated = Simulated::in_folder(&folder, &format!("{arguments} --runs 10"));
    assert!(simulated.violated().contains(&"finishes"));
    assert_eq!(simulated.report["inconclusive"]["runs"], 0);

    let search = format!("{arguments} --property finishes --trace stored.jsonl");
    assert_eq!(
        Verified::in_folder(&folder, &search).violated(),
        ["finishes"]
    );
    let replayed = folder.run("replay stored.jsonl --format json");
    assert_eq!(replayed.status, 0, "{}", replayed.stdout);
    let report = replayed.json();
    assert!(report["steps"].as_u64().unwrap() < 5_000);
    assert_eq!(report["explanation"][0], ending);
}

#[test]
fn a_lead_assigns_to_a_crashed_worker_whatever_the_work_takes() {
    for work in ["1m", "4m..6m"] {
        assert_livelock(
            "",
            &format!("{PUSH} --protocol lease --faults crash --work {work}"),
            "t0 is assigned again and again to worker-1, which has crashed.",
        );
    }
}

#[test]
fn a_lead_assigns_work_that_always_outlasts_the_lease() {
    assert_livelock(
        "",
        &format!("{PUSH} --protocol fenced-lease --work 6m"),
        "t0 is tried again and again, and each time its work outlasts the lease.",
    );
}

#[test]
fn leads_with_many_hands_pass_on_assignments_that_the_store_never_saw() {
    assert_livelock(
        "protocol told from atomic { assign { tell assignee }; wake polling, messages }",
        "--workflow hierarchical --protocol told --agents 3 --tasks chains:2x1",
        "t0 is tried again and again, and every try is refused.",
    );
}

#[test]
fn a_task_that_is_assigned_many_times_and_then_finished_is_no_livelock() {
    let source = "workflow boxed from hierarchical { timebox 10s }";
    for arguments in [
        &format!("{PUSH} --protocol fenced-lease --work 280s..400s"),
        "--workflow boxed --agents 3 --tasks chains:1x1 --work 30m",
    ] {
        Simulated::of(source, &format!("{arguments} --runs 10")).assert_clean();
    }
}
