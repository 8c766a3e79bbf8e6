//! `--tasks` with each tracker's files.

use flowlock::{Combine, Project, Request, Sampling};
use serde_json::{Value, json};

use super::{beads, claude_task, example, findings, issue};
use crate::support::{Folder, run};

fn simulate(folder: &Folder, arguments: &str) -> Value {
    folder
        .run(&format!("simulate --runs 1 --format json {arguments}"))
        .json()
}

#[test]
fn every_driver_takes_every_format_and_states_the_durations_it_assumes() {
    for command in [
        "simulate --runs 2",
        "verify --agents 2",
        "compare swarm solo --runs 2",
    ] {
        for tasks in ["claude-code", "tasks.json --tag docs"] {
            let output = run(&format!("{command} --tasks examples/trackers/{tasks}"));
            assert_eq!(output.status, 0, "{output:#?}");
            assert!(
                output
                    .stdout
                    .contains("no estimate, assumed to take 30s..90s"),
                "{}",
                output.stdout
            );
        }
        let stuck = run(&format!("{command} --tasks examples/trackers/issues.jsonl"));
        assert_eq!(stuck.status, 1, "{stuck:#?}");
    }
}

#[test]
fn a_blocker_that_its_tracker_never_releases_keeps_blocking() {
    let folder = Folder::new().with("tasks.json", example("tasks.json"));
    let output = folder.run("verify --tasks tasks.json --agents 1");
    assert_eq!(output.status, 1);
    assert!(
        output.stdout.contains("3 waits in pending for 2, which"),
        "{}",
        output.stdout
    );
    assert_eq!(
        folder
            .run("verify --tasks tasks.json --agents 1 --from-scratch")
            .status,
        0
    );

    let folder = beads([issue("a", "open", &[("blocks", "gone")])]);
    assert_eq!(folder.run("verify --tasks issues.jsonl").status, 0);
}

#[test]
fn the_tag_is_the_one_given_or_in_use_or_else_master() {
    let path = ".taskmaster/tasks/tasks.json";
    let tag = |folder: &Folder, flag| {
        simulate(folder, &format!("--tasks {path} {flag}"))["setup"]["tasks"].clone()
    };
    let folder = Folder::new().with(path, example("tasks.json"));
    assert_eq!(tag(&folder, ""), "master");
    let folder = folder.with(".taskmaster/state.json", r#"{"currentTag": "docs"}"#);
    assert_eq!(tag(&folder, ""), "docs");
    assert_eq!(tag(&folder, "--tag master"), "master");

    let folder = Folder::new().with(path, example("tasks.json").replace("master", "main"));
    let output = folder.run(&format!("simulate --tasks {path}"));
    assert!(
        output.status == 2 && output.stderr.contains("--tag main"),
        "{output:#?}"
    );
}

#[test]
fn an_empty_list_proves_nothing() {
    let folder = Folder::new().with("tasks.json", r#"{"master": {"tasks": []}}"#);
    for command in ["simulate", "verify", "compare swarm solo"] {
        let output = folder.run(&format!("{command} --tasks tasks.json"));
        let message = "error: the tag `master` of `tasks.json` has no tasks\n";
        assert_eq!((output.status, &*output.stderr), (2, message), "{command}");
    }
}

#[test]
fn a_trace_holds_the_whole_folder() {
    let folder = Folder::new()
        .with("list/1.json", claude_task("1", "completed", &["2"]))
        .with("list/2.json", claude_task("2", "pending", &["1"]))
        .with("list/3.json", "{");
    let recorded = folder.run("simulate --tasks list --from-scratch --runs 1 --trace run.jsonl");
    assert!(
        recorded.stdout.contains("--tasks list --from-scratch"),
        "{recorded:#?}"
    );
    let elsewhere = Folder::new().with("run.jsonl", folder.read("run.jsonl"));
    let replayed = elsewhere.run("replay run.jsonl");
    assert!(
        replayed.stdout.contains("1 waits in pending for 2"),
        "{replayed:#?}"
    );
}

#[test]
fn the_rust_interface_takes_folders_tags_and_holders() {
    let mut project = Project::new();
    project.insert("tasks.json", example("tasks.json"));
    for number in 1..=6 {
        project.insert(
            &format!("list/{number}.json"),
            example(&format!("claude-code/{number}.json")),
        );
    }
    let combine = Combine {
        alive: Some(vec!["worker-1".to_owned()]),
        ..Combine::default()
    };
    let report = project.check(&["list".to_owned()], &combine).unwrap();
    assert_eq!(findings(&report), ["error orphaned-claim 2"]);
    assert_eq!(
        project.outline(&["list".to_owned()])["task_lists"][0]["file"],
        "list"
    );

    let count = |tasks: &str, tag: Option<&str>| {
        let request = Request {
            tasks: Some(tasks.to_owned()),
            tag: tag.map(str::to_owned),
            from_scratch: true,
            ..Request::default()
        };
        let sampling = Sampling {
            runs: 1,
            ..Sampling::default()
        };
        project.simulate(&request, sampling, |_, _| {}).unwrap()["setup"]["task_count"].clone()
    };
    assert_eq!(
        (count("list", None), count("tasks.json", Some("docs"))),
        (json!(6), json!(2))
    );
}
