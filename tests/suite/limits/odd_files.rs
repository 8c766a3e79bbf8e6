//! Input within the limits that is empty, binary, circular or very long.

use serde_json::json;

use super::{assert_brief, assert_refused, gzip_of, readers_of, run_capped, run_within};
use crate::support::Folder;

#[test]
fn empty_files() {
    assert_refused("empty.json", "", "is empty");
    assert_refused("empty.trace", "", "is empty");
    let folder = Folder::new().with("empty.wf", "").with("empty.yaml", "");
    for arguments in ["empty.wf", "empty.yaml"].into_iter().flat_map(readers_of) {
        let output = run_capped(&folder, &arguments);
        let is_silent = output.stdout.is_empty() && output.stderr.is_empty();
        assert!(!is_silent, "{arguments}");
    }
}

#[test]
fn binary_files() {
    let bytes: Vec<_> = (0..=u8::MAX).rev().cycle().take(100_000).collect();
    for name in ["a.wf", "a.yaml", "a.json", "a.trace"] {
        assert_refused(name, &bytes, "not UTF-8");
    }
}

#[test]
fn files_that_use_one_another() {
    let folder = Folder::new()
        .with("a.wf", "use \"b.wf\"\nworkflow a from b")
        .with("b.wf", "use \"./a.wf\"\nworkflow b from swarm")
        .with("c.wf", "use \"d.wf\"\nworkflow c from d")
        .with("d.wf", "use \"./c.wf\"\nworkflow d from c");
    for command in ["check", "compile", "prompts", "compare --runs 1"] {
        let output = run_capped(&folder, &format!("{command} a.wf"));
        assert_eq!(output.status, 0, "{output:#?}");
        let output = run_capped(&folder, &format!("{command} c.wf"));
        assert_brief(command, &output, 1, "starts from itself");
    }
}

#[test]
fn long_lines_are_cut_in_every_format() {
    let long = "語".repeat(20_000);
    let state = format!("workflow w {{ state a initial done -> {long} }}");
    let snapshot = format!(r#"{{"tables": {{"tasks": "{long}"}}}}"#);
    let trace = format!(r#"{{"flowlock_trace": 1, "steps": "{long}"}}"#);
    assert_refused("long.json", snapshot, "long.json:1:");
    assert_refused("long.trace", trace, "long.trace:1:");
    let folder = Folder::new()
        .with("long.wf", state)
        .with("long.yaml", format!("states: {{a: {{exits: [{long}]}}}}"));
    for name in ["long.wf", "long.yaml"] {
        let check = |format| run_capped(&folder, &format!("check {name} --format {format}"));
        for format in ["text", "github"] {
            assert_brief(name, &check(format), 1, "there is no state");
        }
        let entry = &check("json").json()["diagnostics"][0];
        let result = &check("sarif").json()["runs"][0]["results"][0];
        for message in [&entry["message"], &result["message"]["text"]] {
            assert!(message.as_str().unwrap().chars().count() < 1_000);
        }
        assert_eq!(entry["subject"], long);
    }
}

#[test]
fn long_arguments_are_cut_and_stay_text() {
    let (folder, long) = (Folder::new(), "\u{7}x".repeat(10_000));
    for start in [
        "",
        "check ",
        "check --",
        "explain ",
        "replay ",
        "simulate --runs ",
        "simulate --agents ",
    ] {
        let output = run_capped(&folder, &format!("{start}{long}"));
        assert_brief(start, &output, 2, "error: ");
        assert!(!output.stderr.contains('\u{7}'));
    }
}

#[test]
fn line_breaks_take_no_more_memory_than_other_bytes() {
    let folder = Folder::new().with("blank.json.gz", gzip_of(b'\n', 33));
    let output = run_within(250, &folder, "check blank.json.gz");
    assert_brief("check", &output, 1, "is empty");
}

#[test]
fn a_chain_of_100_000_tasks() {
    const TASKS: usize = 100_000;
    let task = |id| format!(r#"{{"id":{id}}}"#);
    let edge = |id| format!(r#"{{"from_task_id":{},"to_task_id":{id}}}"#, id - 1);
    let tasks = (0..TASKS).map(task).collect::<Vec<_>>().join(",");
    let edges = (1..TASKS).map(edge).collect::<Vec<_>>().join(",");
    let snapshot = format!(r#"{{"tables":{{"tasks":[{tasks}],"dependencies":[{edges}]}}}}"#);
    let folder = Folder::new().with("chain.json", snapshot);

    let report = run_capped(&folder, "check chain.json --format json").json();
    assert_eq!(report["graph"]["blocking_edges"], TASKS - 1);
    assert_eq!(report["diagnostics"], json!([]));

    let run = "simulate --tasks chain.json --runs 1 --agents 1 --step 1s --work 1m --format json";
    let report = run_capped(&folder, run).json();
    assert_eq!(report["properties"]["finishes"]["violations"], 0);
    let seconds = report["metrics"]["wall_clock_s"]["mean"].as_f64().unwrap();
    assert!(seconds >= 60.0 * TASKS as f64);
}

#[test]
fn a_rule_that_leaves_gates_unjudged_says_so() {
    let says_so = |forks: usize| {
        let fork = |at: usize| {
            let next = at + 1;
            format!(
                "state s{at} -> a{at}, b{at}; state a{at} -> s{next}; state b{at} -> s{next}
                 gate a{at} -> s{next} requires approval\n"
            )
        };
        let text = format!(
            "workflow long {{
               state open initial -> working; state working active -> s0
               {}
               state s{forks} done; evidence approval {{ in working }}
             }}",
            (0..forks).map(fork).collect::<String>()
        );
        let output = Folder::new()
            .with("long.wf", text)
            .run("check long.wf --format json");
        output.stdout.contains("has not judged every gate")
    };
    assert!(says_so(900));
    assert!(!says_so(3));
}
