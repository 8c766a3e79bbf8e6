//! The files that task-graph-mcp 0.5.0 ships, whose defects were each reproduced on that server.

use std::path::PathBuf;

use serde_json::Value;

use super::{diagnostics, places, text};
use crate::support::{run_in, shared};

const PLAIN: &str =
    "workflow-hierarchical workflow-push workflow-relay workflow-solo workflow-swarm";
const BOARDS: &str = "workflow-kanban workflow-sprint";
const LED: &str = "workflow-hierarchical workflow-push";
const ON_WORKING: &str =
    "overlay-git overlay-git-worktree overlay-reasoning overlay-troubleshooting";

/// The rule, the subject, the files, and what stands on the reported line in each.
#[rustfmt::skip]
const DEFECTS: &[(&str, &str, &str, &str)] = &[
    ("unreachable-state", "diagnosing", "overlay-troubleshooting", "diagnosing:"),
    ("unreachable-state", "patching", "overlay-git-worktree", "patching:"),
    ("unreachable-state", "pending", BOARDS, "states:"),
    ("unreachable-state", "assigned", "workflow-solo", "states:"),
    ("ambiguous-claim", "diagnosing", "overlay-troubleshooting", "diagnosing:"),
    ("ambiguous-claim", "patching", "overlay-git-worktree", "patching:"),
    ("ambiguous-claim", "in_progress", "workflow-kanban", "in_progress:"),
    ("ambiguous-claim", "active", "workflow-sprint", "active:"),
    ("unclaimable-state", "backlog", BOARDS, "backlog:"),
    ("rollup-stuck", "done", BOARDS, "done:"),
    ("unfinished-unblocks", "consult", PLAIN, "consult:"),
    ("unfinished-unblocks", "failed", PLAIN, "failed:"),
    ("unfinished-unblocks", "blocked", BOARDS, "blocked:"),
    ("uncancellable-state", "working", PLAIN, "working:"),
    ("gate-fires-late", "completed", ON_WORKING, "status:completed"),
    ("gate-fires-late", "failed", "overlay-reasoning", "status:failed"),
    ("gate-fires-late", "done", BOARDS, "status:done"),
    ("gate-blocks-retreat", "level:vision", "overlay-governance", "tag:domain:legal"),
    ("gate-blocks-retreat", "worktree-isolated", "overlay-git-worktree", "tag:worktree-isolated"),
    ("gate-blocks-retreat", "working", LED, "status:working"),
    ("gate-blocks-retreat", "working", "workflow-solo workflow-swarm", "status:working"),
    ("gate-bypass", "level:vision", "overlay-governance", "tag:level:vision"),
    ("gate-bypass", "assigned", LED, "status:assigned"),
    ("gate-bypass", "design", "workflow-relay", "phase:design"),
    ("unenforced-setting", "assigned", LED, "assigned"),
    ("unenforced-setting", "assigned", "workflow-relay workflow-swarm", "assigned"),
    ("unenforced-setting", "sprint_lead", "workflow-sprint", "can_assign: true"),
    ("unenforced-setting", "max_claims", LED, "max_claims"),
    ("unenforced-setting", "can_assign", LED, "can_assign: false"),
    ("unenforced-setting", "claim_limit", "config", "claim_limit"),
    ("overlay-no-effect", "git", "overlay-git", "working:"),
    ("overlay-no-effect", "git-worktree", "overlay-git-worktree", "working:"),
    ("overlay-no-effect", "reasoning", "overlay-reasoning", "working:"),
    ("overlay-no-effect", "troubleshooting", "overlay-troubleshooting", "working:"),
    ("unknown-key", "prompts", "workflow-relay", "prompts:"),
    ("unknown-key", "phases", "workflow-relay", "phases:"),
    ("unknown-key", "roles", "overlay-git-worktree", "roles:"),
    ("unknown-key", "title", "overlay-git-worktree", "title:"),
    ("unknown-key", "attachments", PLAIN, "attachments:"),
    ("unknown-key", "attachments", BOARDS, "attachments:"),
    ("unknown-key", "templates", "workflow-relay workflow-sprint", "templates:"),
    ("unknown-key", "handoff_protocol", "workflow-relay", "handoff_protocol:"),
    ("unknown-key", "hierarchical", "workflow-hierarchical", "hierarchical:"),
    ("unknown-key", "push", "workflow-push", "push:"),
    ("unknown-key", "sprint", "workflow-sprint", "sprint:"),
    ("prompt-never-delivered", "prompts", "workflow-relay", "prompts:"),
    ("prompt-never-delivered", "claim_guidance", "workflow-swarm overlay-git-worktree", "claim_guidance:"),
    ("prompt-never-delivered", "pull_guidance", BOARDS, "pull_guidance:"),
    ("prompt-never-delivered", "completion_guidance", "workflow-sprint", "completion_guidance:"),
    ("prompt-never-delivered", "worktree-setup", "overlay-git-worktree", "worker"),
    ("prompt-never-delivered", "decompose-vision", "overlay-governance", "lead"),
    ("unknown-variable", "task_id", "overlay-git-worktree", "{{task_id}}"),
    ("unknown-variable", "child_count", "overlay-governance", "{{child_count}}"),
    ("unknown-variable", "task_level", "overlay-governance", "{{task_level}}"),
    ("prompt-bad-advice", "consult", PLAIN, "consult"),
    ("prompt-bad-advice", "state", "overlay-git-worktree", "state="),
];

fn folder() -> PathBuf {
    shared("task-graph-mcp/config")
}

fn check(arguments: &str) -> Vec<Value> {
    diagnostics(&run_in(
        &folder(),
        format!("check {arguments} --format json").split_whitespace(),
    ))
}

fn is_reported(found: &[Value], rule: &str, subject: &str, file: &str, on_line: &str) -> bool {
    let file = format!("{file}.yaml");
    let contents = std::fs::read_to_string(folder().join(&file)).unwrap();
    let line = |place: &Value| {
        contents
            .lines()
            .nth(place["line"].as_u64().unwrap() as usize - 1)
            .unwrap()
    };
    let fitting = found
        .iter()
        .filter(|found| (text(found, "rule"), text(found, "subject")) == (rule, subject));
    fitting
        .flat_map(places)
        .any(|place| text(place, "file").ends_with(&file) && line(place).contains(on_line))
}

fn count(found: &[Value], rules: &[&str]) -> usize {
    found
        .iter()
        .filter(|found| rules.contains(&text(found, "rule")))
        .count()
}

#[test]
#[ignore = "needs ../shared"]
fn every_file_loads() {
    for file in [PLAIN, BOARDS, ON_WORKING, "overlay-governance"]
        .join(" ")
        .split(' ')
    {
        let found = check(&format!("{file}.yaml"));
        assert_eq!(
            count(&found, &["syntax", "unknown-name", "duplicate-name"]),
            0,
            "{found:#?}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn two_overlays_add_a_state_with_no_way_in() {
    assert_eq!(
        count(
            &check("workflow-swarm.yaml"),
            &["unreachable-state", "gate-deadlock"]
        ),
        0
    );
    for (overlay, state) in [
        ("overlay-troubleshooting", "diagnosing"),
        ("overlay-git-worktree", "patching"),
    ] {
        let found = check(&format!("workflow-swarm.yaml --overlay {overlay}.yaml"));
        assert!(
            is_reported(
                &found,
                "unreachable-state",
                state,
                overlay,
                &format!("{state}:")
            ),
            "{found:#?}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_folder_shows_every_known_defect_in_few_findings() {
    let found = check(".");
    for &(rule, subject, files, on_line) in DEFECTS {
        for file in files.split(' ') {
            assert!(
                is_reported(&found, rule, subject, file, on_line),
                "{rule} about {subject} in {file}"
            );
        }
    }
    assert_eq!(count(&found, &["gate-deadlock"]), 0);
    let serious = found
        .iter()
        .filter(|found| text(found, "severity") != "note")
        .count();
    assert!(serious <= 60, "{serious} errors and warnings");
}

#[test]
#[ignore = "needs ../shared"]
fn every_snapshot_loads() {
    let folder = shared("task-graph-mcp/snapshots");
    let names = std::fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    let names: Vec<_> = names.collect();
    assert_eq!(names.len(), 6);
    for name in names {
        let output = run_in(
            &folder,
            ["check", name.to_str().unwrap(), "--format", "json"],
        );
        assert_eq!(output.status, 0, "{output:#?}");
        assert!(output.json()["graph"]["tasks"].as_u64().unwrap() > 0);
    }
}
