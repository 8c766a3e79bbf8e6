use super::{OVERLAYS, WORKFLOWS, fields};
use crate::support::{Folder, run};

#[test]
fn every_workflow_is_clean_under_every_subset_of_the_overlays() {
    for workflow in WORKFLOWS {
        for subset in 0..1 << OVERLAYS.len() {
            let mut arguments = format!("check {workflow} --format json");
            for (bit, overlay) in OVERLAYS.iter().enumerate() {
                if subset >> bit & 1 == 1 {
                    arguments += &format!(" --overlay {overlay}");
                }
            }
            let output = run(&arguments);
            let messages = fields(&output.json()["diagnostics"], "message");
            assert_eq!((output.status, messages), (0, vec![]), "{arguments}");
        }
    }
}

#[test]
fn every_file_is_clean() {
    let output = run("check workflows overlays protocols scenarios --format json");
    let messages = fields(&output.json()["diagnostics"], "message");
    assert_eq!((output.status, messages), (0, vec![]));
}

/// A standard overlay must not be clean only because it is never looked at.
#[test]
fn a_deadlock_through_a_standard_overlay_is_found() {
    let overlay = "overlay late { extend evidence rebase { after merge } }";
    let output = Folder::new()
        .with("late.wf", overlay)
        .run("check swarm --overlay git-worktree --overlay late.wf --format json");
    assert_eq!(super::rules(&output), ["gate-deadlock"]);
}
