//! What is ready, the critical path and the useful team.

use serde_json::json;

use super::{beads, check, issue};
use crate::support::Folder;

#[test]
fn the_critical_path_goes_by_time_and_states_what_it_assumes() {
    let folder = Folder::new().with(
        "plan.wf",
        "tasks plan {
          task a { takes 1m }
          task b { after a; takes 2m }
          task c { after b }
          task group { task long { takes 5m..15m }; task short { takes 1m } }
          task last { after c, group; takes 3m }
        }",
    );
    let report = check(&folder, "plan.wf");
    let list = &report["task_lists"][0];
    assert_eq!(list["ready"], json!(["a", "long", "short"]));
    assert_eq!(list["critical_path"], json!(["long", "last"]));
    assert_eq!(
        (&list["critical_path_s"], &list["useful_team"]),
        (&json!(780.0), &json!(3))
    );
    assert_eq!(
        (&list["unestimated"], &list["assumed_s"]),
        (&json!(1), &json!(120.0))
    );
    let text = folder.run("check plan.wf").stdout;
    assert!(text.contains("2 tasks in 13m: long -> last"), "{text}");
    assert!(
        text.contains("2m, the median, for 1 task with no estimate"),
        "{text}"
    );
}

#[test]
fn each_task_is_counted_once_and_from_scratch_forgets_progress() {
    let folder = beads([
        issue("finished", "closed", &[]),
        issue("started", "hooked", &[]),
        issue("ready", "open", &[("blocks", "finished")]),
        issue("waiting", "open", &[("blocks", "started")]),
        issue("stuck", "open", &[("blocks", "stuck")]),
        issue("held", "blocked", &[]),
        json!({ "id": "record", "issue_type": "event" }),
    ]);
    let standing = |arguments| check(&folder, arguments)["task_lists"][0]["standing"].clone();
    assert_eq!(
        standing("."),
        json!({ "finished": 1, "in_progress": 1, "ready": 1, "waiting": 1, "stuck": 1, "on_hold": 1, "not_work": 1 })
    );
    assert_eq!(
        standing(". --from-scratch"),
        json!({ "finished": 0, "in_progress": 0, "ready": 3, "waiting": 2, "stuck": 1, "on_hold": 0, "not_work": 1 })
    );
}

#[test]
fn the_tasks_on_hold_are_named() {
    let folder = beads([
        issue("a", "blocked", &[]),
        issue("b", "open", &[("blocks", "a")]),
    ]);
    assert_eq!(
        check(&folder, ".")["task_lists"][0]["on_hold"],
        json!(["a"])
    );
    let text = folder.run("check .").stdout;
    assert!(text.contains("  on hold        a\n"), "{text}");
}

#[test]
fn says_that_from_scratch_leaves_no_holder_to_judge() {
    let folder = beads([issue("a", "in_progress", &[])]);
    let text = folder.run("check . --from-scratch --alive lead").stdout;
    assert!(text.contains("`--alive` judges nothing"), "{text}");
}

#[test]
fn a_task_id_cannot_drive_the_terminal() {
    let text = beads([
        issue("a\u{1b}[2J", "open", &[]),
        issue("b", "\u{1b}[2J", &[]),
    ])
    .run("check .")
    .stdout;
    assert!(
        text.contains(r"a\u{1b}[2J") && !text.contains('\u{1b}'),
        "{text}"
    );
}
