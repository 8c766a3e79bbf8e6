//! A file as people save it, under a path as people name it, gives the same result.

use serde_json::Value;

use super::assert_brief;
use crate::support::{Folder, repository, run_in};

const FOLDER: &str = "my team/計画 é";

fn variants(text: &str) -> [(&'static str, String); 6] {
    [
        ("byte order mark", format!("\u{feff}{text}")),
        ("CRLF", text.replace('\n', "\r\n")),
        ("CR", text.replace('\n', "\r")),
        ("blank lines", format!("\n{}\n", text.replace('\n', "\n\n"))),
        ("trailing spaces", text.replace('\n', " \n")),
        ("no last line break", text.trim_end().to_owned()),
    ]
}

/// Leaves out where things were written.
fn without_places(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            let places = ["file", "line", "column", "end_line", "end_column"];
            fields.retain(|key, _| !places.contains(&key.as_str()));
            fields.values_mut().for_each(without_places);
        }
        Value::Array(items) => items.iter_mut().for_each(without_places),
        _ => {}
    }
}

/// The file's path is the last argument.
fn assert_same_for_variants(name: &str, text: &str, arguments: &[&str]) {
    let result = |path: &str, text: &str| {
        let folder = Folder::new().with(path, text);
        let output = run_in(folder.path(), arguments.iter().copied().chain([path]));
        assert_eq!(output.status, 0, "{text:?}: {output:#?}");
        let mut report = serde_json::from_str(&output.stdout.replace(path, name)).unwrap();
        without_places(&mut report);
        report
    };
    let clean = result(name, text);
    for (change, text) in variants(text) {
        assert_eq!(
            result(&format!("{FOLDER}/{name}"), &text),
            clean,
            "{change}"
        );
    }
}

fn own_file(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

#[test]
fn of_a_wf_file() {
    assert_same_for_variants("team.wf", &own_file("examples/reviewed.wf"), &["compile"]);
}

#[test]
fn of_a_yaml_file() {
    let text = own_file("tests/recordings/config/workflow-desk.yaml");
    assert_same_for_variants("workflow-desk.yaml", &text, &["compile"]);
}

#[test]
fn of_a_snapshot() {
    let text = r#"{"tables": {
        "tasks": [{"id": 1, "time_estimate_ms": 5000}, {"id": "2"}],
        "dependencies": [{"from_task_id": "1", "to_task_id": 2}]}}
"#;
    let simulate = ["simulate", "--runs=2", "--format=json", "--tasks"];
    assert_same_for_variants("plan.json", text, &simulate);
}

#[test]
fn of_a_trace() {
    let folder = Folder::new();
    folder.run("verify double-claim --trace run.jsonl");
    let text = folder.read("run.jsonl");
    assert_same_for_variants("run.jsonl", &text, &["replay", "--format=json"]);
}

#[test]
fn of_a_recording() {
    let text = own_file("tests/recordings/gates-and-prompts.jsonl");
    let config = repository().join("tests/recordings/config");
    let replay = [
        "replay",
        "--format=json",
        "--config",
        config.to_str().unwrap(),
    ];
    assert_same_for_variants("calls.jsonl", &text, &replay);
}

#[test]
fn an_ambiguous_variant_has_its_cause_named() {
    let folder = Folder::new()
        .with("team.yaml", "settings:\n  unknown_phase:\u{a0}reject")
        .with("run.jsonl", r#"{"flowlock_trace": "1"}"#);
    for (arguments, cause) in [
        ("check team.yaml", "a no-break space follows a colon"),
        ("replay run.jsonl", r#"invalid type: string "1""#),
    ] {
        assert_brief(arguments, &folder.run(arguments), 1, cause);
    }
}
