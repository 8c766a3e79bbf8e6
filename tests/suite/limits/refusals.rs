//! Input past a limit gets a short refusal that names the limit, in little memory.

use super::{assert_brief, assert_refused, gzip_of, run_capped};
use crate::support::Folder;

const DEPTH: usize = 200_000;
const RECORDING_HEADER: &str = r#"{"trace":1,"server":"task-graph-mcp 0.5.0","workflow":"w"}"#;

fn nested(open: &str, close: &str) -> String {
    open.repeat(DEPTH) + &close.repeat(DEPTH)
}

#[test]
fn a_yaml_alias_bomb() {
    let level = |n| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9));
    let levels: String = (0..12).map(level).collect();
    let bomb = format!("a0: &a0 laugh\n{levels}");
    assert_refused("bomb.yaml", bomb, "limit of 8 MiB");
}

#[test]
fn a_gzip_bomb() {
    assert_refused("bomb.json.gz", gzip_of(b' ', 2_000), "limit of 256 MiB");
    let folder = Folder::new().with("bomb", gzip_of(b' ', 257));
    let report = run_capped(&folder, "check bomb --format json").json();
    assert_eq!(report["diagnostics"][0]["rule"], "limit-exceeded");
}

#[test]
fn a_long_id_that_every_subtask_repeats() {
    let (id, subtasks) = ("x".repeat(100_000), vec!["{}"; 100_000].join(","));
    let text = format!(r#"{{"tasks":[{{"id":"{id}","subtasks":[{subtasks}]}}]}}"#);
    let output = run_capped(&Folder::new().with("t.json", text), "check t.json");
    assert_brief("check", &output, 1, "limit of 256 MiB");
}

#[test]
fn a_long_name_that_every_dependency_repeats() {
    let (name, blockers) = ("x".repeat(100_000), vec!["a"; 20_000].join(","));
    let text = format!("tasks t {{ task a; task {name} {{ after {blockers} }} }}");
    let output = run_capped(&Folder::new().with("t.wf", text), "check t.wf");
    assert_brief("check", &output, 1, "limit of 256 MiB");
}

#[test]
fn a_deep_task_in_a_folder() {
    let task = format!(
        r#"{{"id":"1","subject":"","metadata":{}}}"#,
        nested("[", "]")
    );
    let folder = Folder::new().with("list/1.json", task);
    for arguments in ["check list", "simulate --tasks list"] {
        assert_brief(arguments, &run_capped(&folder, arguments), 1, "limit of 64");
    }
}

#[test]
fn deep_blocks() {
    let tasks = format!("tasks t {{ {} }}", nested("task a {", "}"));
    for text in [tasks, "{".repeat(DEPTH)] {
        assert_refused("deep.wf", text, "limit of 64");
    }
}

#[test]
fn deep_brackets_in_a_property() {
    let text = format!("scenario s {{ never deep: {} }}", nested("(", ")"));
    let folder = Folder::new().with("deep.wf", text);
    let output = run_capped(&folder, "check deep.wf");
    assert_brief("check", &output, 1, "limit of 64");
}

#[test]
fn deep_yaml() {
    assert_refused("deep.yaml", nested("[", "]"), "limit of 64");
    for text in [nested("{a: ", "}"), nested("- ", ""), nested("? ", "")] {
        let output = run_capped(&Folder::new().with("deep.yaml", text), "check deep.yaml");
        assert_brief("check", &output, 1, "limit of 64");
    }
}

#[test]
fn deep_json() {
    let row = format!("{{\"id\":\"a\"}}\n{{\"id\":{}}}", nested("[", "]"));
    assert_refused("deep.json", nested(r#"{"tables":"#, "}"), "limit of 64");
    assert_refused("deep.jsonl", row, "limit of 64");
}

#[test]
fn deep_traces_and_recordings() {
    let lists = nested("[", "]");
    let trace = format!(r#"{{"flowlock_trace":1,"unread":{lists}}}"#);
    let recording = format!("{RECORDING_HEADER}\n{{\"args\":{lists}}}");
    for text in [trace, recording] {
        assert_refused("deep.trace", text, "limit of 64");
    }
}

#[test]
fn flags_that_ask_for_too_much() {
    let folder = Folder::new();
    for command in ["simulate", "verify", "compare"] {
        for (flag, words) in [
            ("--agents 1000000000", "limit of 10000"),
            ("--agents 99999999999999999999999", "limit of 10000"),
            ("--agents worker=6000,worker=6000", "limit of 10000"),
            ("--tasks chains:99999999x99999999", "limit of 1000000"),
            ("--tasks chains:4294967296x4294967296", "limit of 1000000"),
            ("--threads 1025", "1..=1024"),
        ] {
            let arguments = format!("{command} {flag}");
            assert_brief(&arguments, &run_capped(&folder, &arguments), 2, words);
        }
    }
}

#[test]
fn scenarios_that_ask_for_too_much() {
    for (clause, words) in [
        ("agents 1000000000", "limit of 10000"),
        ("tasks chains:99999999x99999999", "limit of 1000000"),
    ] {
        let text = format!("scenario s {{ workflow swarm; {clause}; expect finishes holds }}");
        let folder = Folder::new().with("large.wf", text);
        for command in ["check", "simulate", "verify", "test"] {
            let output = run_capped(&folder, &format!("{command} large.wf"));
            assert_brief(command, &output, 1, words);
        }
    }
}

#[test]
fn one_state_too_many() {
    let states: String = (0..=10_000).map(|n| format!("state s{n}\n")).collect();
    let folder = Folder::new().with("many.wf", format!("workflow w {{\n{states}}}"));
    let output = run_capped(&folder, "check many.wf");
    assert_brief("check", &output, 1, "limit of 10000");
}

#[test]
fn files_that_are_larger_than_the_memory() {
    for (command, name, words) in [
        ("check", "large.wf", "limit of 8 MiB"),
        ("check", "large.yaml", "limit of 8 MiB"),
        ("check", "large.json", "limit of 256 MiB"),
        ("replay", "large.trace", "limit of 1 GiB"),
    ] {
        let folder = Folder::new();
        let file = std::fs::File::create(folder.path().join(name)).unwrap();
        file.set_len((1 << 30) + 1).unwrap();
        let output = run_capped(&folder, &format!("{command} {name}"));
        assert_brief(name, &output, 1, words);
    }
}
