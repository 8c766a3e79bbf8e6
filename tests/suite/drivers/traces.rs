//! The same seed gives the same run, and a stored run replays.

use super::simulated::POOL;
use crate::support::{Folder, Output};

const RACE: &str = "simulate --workflow pool.wf --protocol last-write-wins --runs 20";

fn with_pool() -> Folder {
    Folder::new().with("pool.wf", POOL)
}

/// The trace of a double claim.
fn stored() -> String {
    let folder = with_pool();
    assert_eq!(folder.run(&format!("{RACE} --trace run.jsonl")).status, 1);
    folder.read("run.jsonl")
}

/// Replays in a folder that holds nothing else.
fn replay(trace: &str) -> Output {
    Folder::new()
        .with("run.jsonl", trace)
        .run("replay run.jsonl --format json")
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let faults = "--protocol write-then-verify --faults race,crash,stall --runs 1500 --seed 11";
    for format in ["text", "json"] {
        let outcome = |threads| {
            let folder = Folder::new();
            let rest = format!("--format {format} --threads {threads} --trace run.jsonl");
            (
                folder.run(&format!("simulate {faults} {rest}")),
                folder.read("run.jsonl"),
            )
        };
        let one = outcome(1);
        assert_eq!(one.0.status, 1);
        assert_eq!(one, outcome(2));
        assert_eq!(one, outcome(5));
    }
}

#[test]
fn another_seed_gives_other_runs() {
    let metrics = |seed| {
        with_pool()
            .run(&format!("{RACE} --seed {seed} --format json"))
            .json()["metrics"]
            .take()
    };
    assert_ne!(metrics(0), metrics(100));
}

#[test]
fn the_printed_command_tells_the_same_story() {
    let folder = with_pool();
    let arguments =
        "--workflow pool.wf --protocol lock-file-stale --faults stall,crash --agents 4 --seed 50";
    let first = folder
        .run(&format!("simulate {arguments} --format json"))
        .json();
    for property in ["exclusive-claim", "complete-once", "finishes"] {
        let found = &first["properties"][property];
        let command = found["reproduce"]
            .as_str()
            .unwrap()
            .strip_prefix("flowlock ")
            .unwrap();
        let again = &folder.run(&format!("{command} --format json")).json()["properties"][property];
        assert_eq!(again["violations"], 1);
        assert_eq!(again["trace"], found["trace"]);
    }
}

#[test]
fn a_trace_replays_after_its_files_are_gone() {
    let trace = stored();
    let output = replay(&trace);
    let report = output.json();
    assert_eq!(output.status, 0);
    assert!(report["diverged_at"].is_null());
    assert_eq!(report["steps"], trace.lines().count() - 1);
    assert_eq!(report["violates"], "exclusive-claim");
}

#[test]
fn a_trace_replays_however_an_editor_saved_it() {
    let trace = stored();
    let expected = replay(&trace);
    for variant in [
        trace.replace('\n', "\r\n"),
        format!("\u{feff}{trace}"),
        trace.trim_end().to_owned(),
        format!("\n{}", trace.replace('\n', "\n\n")),
    ] {
        assert_eq!(replay(&variant), expected);
    }
}

#[test]
fn a_falsified_line_is_caught_at_that_line() {
    let trace = stored();
    for (truth, lie) in [
        (r#""state":"working""#, r#""state":"completed""#),
        (r#""stage":2"#, r#""stage":1"#),
        (r#""step":"look""#, r#""step":"work""#),
        (r#""agent":"worker-"#, r#""agent":"nobody-"#),
        (r#","violates":["exclusive-claim"]"#, ""),
    ] {
        let line = trace.lines().position(|line| line.contains(truth)).unwrap() + 1;
        let output = replay(&trace.replacen(truth, lie, 1));
        assert_eq!(output.json()["diverged_at"], line, "{lie}");
        assert_eq!(output.status, 1);
    }
}

#[test]
fn a_header_cannot_claim_a_violation_that_the_steps_lack() {
    for property in ["complete-once", "finishes"] {
        let output = replay(&stored().replacen("exclusive-claim", property, 1));
        assert!(output.json()["diverged_at"].is_u64(), "{property}");
        assert_eq!(output.status, 1);
    }
}

#[test]
fn a_trace_that_was_cut_short_does_not_pass() {
    let trace = stored();
    let line_ends = trace.match_indices('\n').map(|(at, _)| at + 1);
    for end in line_ends
        .filter(|&end| end < trace.len())
        .chain([0, 30, trace.len() - 9])
    {
        assert_eq!(replay(&trace[..end]).status, 1, "cut at byte {end}");
    }
}

#[test]
fn a_file_that_cannot_be_opened_is_bad_usage() {
    assert_eq!(Folder::new().run("replay absent.jsonl").status, 2);
    let output = with_pool().run(&format!("{RACE} --trace absent/run.jsonl"));
    assert_eq!(output.status, 2);
    assert!(output.stderr.contains("absent/run.jsonl"), "{output:?}");
}
