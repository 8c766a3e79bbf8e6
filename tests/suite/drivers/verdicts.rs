//! Small scenarios that once got a wrong verdict, each beside a near miss. They are in `verdicts/`.

use super::simulated::Simulated;
use super::verified::Verified;
use crate::support::{Folder, repository};

/// A folder with one of the scenarios as `case.wf`, after these replacements in its text.
fn case(name: &str, replacements: &[(&str, &str)]) -> Folder {
    let path = repository().join(format!("tests/suite/drivers/verdicts/{name}.wf"));
    let mut text = std::fs::read_to_string(path).unwrap();
    for (old, new) in replacements {
        assert!(text.contains(old), "{name} has no `{old}`");
        text = text.replace(old, new);
    }
    Folder::new().with("case.wf", text)
}

fn verify(name: &str, replacements: &[(&str, &str)], arguments: &str) -> Verified {
    Verified::in_folder(&case(name, replacements), arguments)
}

fn caveat<'a>(verified: &'a Verified, property: &str) -> &'a str {
    verified.report["properties"][property]["caveat"]
        .as_str()
        .unwrap_or("")
}

#[test]
fn a_lock_that_is_kept_through_many_creates_goes_stale() {
    let arguments = "creates --use case.wf --property two-at-once";
    assert_eq!(
        verify("creates", &[], arguments).violated(),
        ["two-at-once"]
    );
    let two_creates = [(
        "; task c3 { created by a }; task c4 { created by a }; task c5 { created by a }",
        "",
    )];
    assert_eq!(
        verify("creates", &two_creates, arguments).violated(),
        [""; 0]
    );
}

#[test]
fn a_holder_that_polls_too_seldom_loses_its_lease() {
    assert_eq!(
        verify("poll", &[], "case.wf").violated(),
        ["exclusive-claim"]
    );
    assert_eq!(
        verify("poll", &[("poll 10m", "poll 4m")], "case.wf").violated(),
        [""; 0]
    );

    // The second worker has to be awake when the lease ends, which a spread of polls brings about.
    let simulated = |poll| {
        let folder = case("poll", &[("poll 10m }", poll)]);
        Simulated::in_folder(&folder, "case.wf --runs 200").mean("double_claims")
    };
    assert!(simulated("poll 6m..10m }") > 0.0);
    assert_eq!(simulated("poll 1m..4m }"), 0.0);
}

#[test]
fn a_lease_ends_in_a_queue_that_others_can_jump() {
    let arguments = "case.wf --property exclusive-claim";
    assert_eq!(
        verify("starve", &[], arguments).violated(),
        ["exclusive-claim"]
    );
    let few_tasks = [("chains:12x1", "chains:3x1")];
    assert_eq!(verify("starve", &few_tasks, arguments).violated(), [""; 0]);
}

#[test]
fn a_poll_keeps_a_lease_that_the_work_and_the_update_would_outlast() {
    let verified = verify("must", &[], "case.wf");
    assert_eq!(verified.violated(), ["merged"]);
    assert_eq!(caveat(&verified, "merged"), "");
}

#[test]
fn a_forced_timeout_hides_no_violation_and_gives_no_example() {
    let properties = "never merged: some(in completed); sometimes ends: some(in completed)";
    let changes = [
        ("work 4m", "work 6m"),
        ("never merged: some(in completed)", properties),
    ];
    let verified = verify("must", &changes, "case.wf");
    assert_eq!(verified.violated(), ["finishes", "merged", "ends"]);
    assert!(caveat(&verified, "merged").contains("quicker than its declared durations"));
}

#[test]
fn a_marker_that_nobody_awaits_changes_no_verdict() {
    for scenario in ["plain", "signalling"] {
        let arguments = format!("{scenario} --use case.wf");
        assert_eq!(verify("outlast", &[], &arguments).violated(), ["finishes"]);
        assert_eq!(
            verify("outlast", &[("wait 3m", "wait 1m")], &arguments).violated(),
            [""; 0]
        );
    }
    assert_eq!(
        verify("poll-changes-verify", &[], "case.wf").violated(),
        [""; 0]
    );
    let longer = verify(
        "poll-changes-verify",
        &[("takes 4m", "takes 5m")],
        "case.wf",
    );
    assert!(longer.violated().contains(&"exclusive-claim"));
}

#[test]
fn an_example_that_needs_an_impossible_timeout_is_no_pass() {
    let verified = verify("witness", &[], "case.wf");
    assert_eq!(verified.violated(), ["gives-up"]);
    assert!(caveat(&verified, "gives-up").contains("a timeout that the durations rule out"));

    let anywhere = verify("witness", &[], "case.wf --timeouts any");
    assert_eq!(
        (anywhere.violated(), caveat(&anywhere, "gives-up")),
        (vec![], "")
    );
    let never_written = verify("witness", &[("; signals m", "")], "case.wf --agents 1");
    assert_eq!(
        (never_written.violated(), caveat(&never_written, "gives-up")),
        (vec![], "")
    );
}

#[test]
fn a_pass_that_rests_on_a_doubtful_timeout_says_so() {
    // The two long tasks would outlast the wait only one after the other, and they need not.
    let tasks = [(
        "task a { takes 1s; signals m }",
        "task a { takes 6m; signals m }; task c { takes 6m }",
    )];
    let folder = case("witness", &tasks);
    let verified = Verified::in_folder(&folder, "case.wf --agents 3");
    assert_eq!(verified.violated(), [""; 0]);
    assert!(caveat(&verified, "gives-up").contains("the pass rests on a timeout"));
    let text = folder.run("verify case.wf").stdout;
    assert!(
        text.lines()
            .next()
            .unwrap()
            .contains("the durations may rule out"),
        "{text}"
    );
    assert!(
        folder
            .run("test case.wf")
            .stdout
            .contains("the pass rests on a timeout")
    );
}

#[test]
fn with_any_timeouts_no_duration_protects_a_lease_and_none_forces_it() {
    let healthy = "--protocol lease --agents 2 --tasks chains:1x1";
    assert_eq!(Verified::pool(healthy).violated(), [""; 0]);
    let found = Verified::pool(&format!("{healthy} --timeouts any"));
    assert_eq!(found.violated(), ["exclusive-claim", "complete-once"]);
    let slow = "--protocol fenced-lease --agents 1 --tasks chains:1x1 --work 6m --timeouts any";
    assert_eq!(Verified::pool(slow).violated(), [""; 0]);
}

#[test]
fn the_write_of_a_lease_is_checked() {
    assert_eq!(
        verify("limit", &[], "case.wf").violated(),
        ["limits-respected", "over"]
    );
    assert_eq!(
        verify("limit", &[], "case.wf --faults crash").violated(),
        [""; 0]
    );
    assert_eq!(
        verify("gate", &[], "case.wf").violated(),
        ["gates-respected", "untested"]
    );
    let back_to_start = [("disconnect review", "disconnect pending")];
    assert_eq!(
        verify("gate", &back_to_start, "case.wf").violated(),
        [""; 0]
    );
}

#[test]
fn the_write_of_a_time_box_is_checked() {
    let boxed = |length| {
        let practice = format!("disconnect parked; timebox {length}");
        let arguments = "case.wf --protocol atomic --faults none --property limits-respected";
        verify("limit", &[("disconnect parked", &practice)], arguments).status
    };
    assert_eq!([boxed("10s"), boxed("1h")], [1, 0]);
}

#[test]
fn the_writes_of_create_and_write_all_are_checked() {
    let workflow = |pending: &str, gate: &str| {
        format!(
            "workflow w {{
               state pending initial -> working {{ {pending} }}
               state working active -> completed; state completed done
               role worker {{ pulls }}
               evidence tests {{ in working }}
               {gate}
             }}
             tasks created {{ task a; task x {{ created by a }}; task y {{ created by a }} }}
             protocol one-file {{
               claim {{ read all; check; write all }}
               update {{ atomic {{ read task; check; write task }} }}
             }}"
        )
    };
    let creating = "--workflow w --tasks created --agents 1";
    assert_eq!(
        Verified::of(&workflow("limit 1", ""), creating).violated(),
        ["limits-respected"]
    );
    assert_eq!(
        Verified::of(&workflow("limit 2", ""), creating).violated(),
        [""; 0]
    );

    let copying =
        "--workflow w --protocol one-file --tasks chains:2x1 --agents 2 --property gates-respected";
    let status = |gate| Verified::of(&workflow("", gate), copying).status;
    assert_eq!(status("gate leaving working requires tests"), 1);
    assert_eq!(status("gate entering completed requires tests"), 0);
}

#[test]
fn tasks_are_created_in_the_order_of_their_lines() {
    for (name, order) in [("order-a", ["k1", "k2"]), ("order-b", ["k2", "k1"])] {
        let story = case(name, &[])
            .run("verify case.wf --property complete-once")
            .stdout;
        let created = story
            .lines()
            .filter_map(|line| Some(line.split_once("creates ")?.1.trim()));
        assert_eq!(created.collect::<Vec<_>>(), order);
    }
}

#[test]
fn a_run_that_is_stuck_meets_no_bound_on_time() {
    for command in ["test case.wf", "simulate case.wf --runs 5"] {
        let expecting = ("expect wall", "expect finishes violated; expect wall");
        assert_eq!(
            case("bound-met-by-stuck-run", &[expecting])
                .run(command)
                .status,
            1
        );
        let on_a_count = [expecting, ("wall_clock_s", "refusals")];
        assert_eq!(
            case("bound-met-by-stuck-run", &on_a_count)
                .run(command)
                .status,
            0
        );
        let unstuck = [("awaits \"never-written\"", "")];
        assert_eq!(
            case("bound-met-by-stuck-run", &unstuck).run(command).status,
            0
        );
    }
}

#[test]
fn a_dropped_task_has_a_time_and_a_count() {
    let figures = |replacements: &[_]| {
        let simulated =
            Simulated::in_folder(&case("wall-clock-zero", replacements), "case.wf --runs 2");
        ["wall_clock_s", "tasks_done", "tasks_dropped"].map(|it| simulated.mean(it).round())
    };
    assert_eq!(figures(&[]), [303.0, 0.0, 1.0]);
    assert_eq!(
        figures(&[("awaits \"m\" timeout 5m", "")]),
        [63.0, 1.0, 0.0]
    );
}

#[test]
fn a_wait_for_a_stale_lock_ends() {
    let solo =
        "--workflow solo --protocol lock-file-stale --faults forget --tasks chains:2x1 --runs 40";
    assert_eq!(Simulated::of("", solo).violated(), ["finishes"]);
    let arguments = "case.wf --faults crash --agents 2 --runs 40";
    assert_eq!(
        Simulated::in_folder(&case("sim-hang", &[]), arguments).violated(),
        ["finishes"]
    );
}

#[test]
fn the_order_of_an_agents_free_slots_decides_nothing() {
    let verdicts = |reduce| {
        let arguments = format!(
            "case.wf --tasks chains:2x1 --faults none --max-states 20000 --reduce {reduce}"
        );
        let one_worker = [("agents 2 worker", "agents 1 worker")];
        verify("free-slots", &one_worker, &arguments).report["properties"]["finishes"]["verdict"]
            .clone()
    };
    assert_eq!([verdicts("all"), verdicts("none")], ["holds"; 2]);
    let verified = verify(
        "free-slots",
        &[],
        "case.wf --property exclusive-claim --max-states 4000",
    );
    assert_eq!(verified.report["limit"], "states");
}

#[test]
fn work_that_needs_a_time_box_to_fit_its_lease_gets_a_flagged_pass() {
    let verified = verify("boxed", &[], "case.wf --agents 1");
    assert!(caveat(&verified, "finishes").contains("the pass rests on a timeout"));
    assert_eq!(
        caveat(
            &verify("boxed", &[("work 6m", "work 4m")], "case.wf"),
            "finishes"
        ),
        ""
    );

    let simulated = Simulated::in_folder(&case("boxed", &[]), "case.wf --agents 1 --runs 3");
    assert_eq!(simulated.mean("tasks_done"), 1.0);
}

#[test]
fn a_time_box_that_is_shorter_than_the_lease_keeps_it_from_ending() {
    let verified = verify("boxed", &[("timebox 30m", "timebox 4m")], "case.wf");
    assert_eq!(verified.violated(), [""; 0]);
    assert_eq!(caveat(&verified, "finishes"), "");
    assert_eq!(
        verify("boxed", &[], "case.wf").violated(),
        ["exclusive-claim"]
    );
}

#[test]
fn an_assignee_that_polls_seldom_is_unlucky_and_in_no_livelock() {
    let arguments =
        "--workflow push --protocol fenced-lease --poll 10m --agents 2 --tasks chains:1x1 --runs 2";
    let simulated = Simulated::in_folder(&Folder::new(), arguments);
    assert_eq!(simulated.report["properties"]["finishes"]["violations"], 0);
}

/// The reduced search and the plain one must both find just these violations.
#[track_caller]
fn assert_both_find(name: &str, replacements: &[(&str, &str)], expected: &[&str]) {
    for reduce in ["all", "none"] {
        let verified = verify(name, replacements, &format!("case.wf --reduce {reduce}"));
        assert_eq!(verified.violated(), expected, "{reduce}");
    }
}

#[test]
fn a_restart_can_strike_a_claim_of_a_finished_task() {
    assert_both_find("restarted-in-a-claim", &[], &["finishes"]);
    assert_both_find("restarted-in-a-claim", &[("; restart victim", "")], &[]);
}

#[test]
fn a_wait_can_end_before_another_task_starts_its_timer() {
    assert_both_find("timer-of-another-task", &[], &["loser-cut"]);
    assert_both_find(
        "timer-of-another-task",
        &[("and some(in completed) ", "")],
        &["both"],
    );
}

#[test]
fn a_request_can_be_refused_for_what_has_changed_since_the_look() {
    let never_fired = |replacements| {
        verify("evidence-gone-since-the-look", replacements, "case.wf").lines("never_fired")
    };
    assert!(!never_fired(&[]).contains("No request"));
    let kept = never_fired(&[("; clear ok", "")]);
    assert!(kept.contains("No request was barred") && kept.contains("No request was refused"));
}

/// Whether `impatient`, after these replacements, passes with a remark on a race that an action wins.
fn is_outrun(replacements: &[(&str, &str)], flags: &str) -> bool {
    let arguments = format!("case.wf --property finishes --routes shortest {flags}");
    let verified = verify("impatient", replacements, &arguments);
    assert_eq!(verified.violated(), [""; 0], "{replacements:?}");
    caveat(&verified, "finishes").contains("work that ends before an action")
}

const RECLAIM: &str = "when in working; wait 1s; move pending";
const WORKING: &str = "state working active -> completed { takes 1h }";

#[test]
fn a_pass_says_so_if_an_action_may_always_outrun_the_work() {
    let by_role =
        "by boss; when in working for 30m; move pending }\nrole dev { pulls }; role boss {";
    let with_timebox =
        "when in working for 1s; move pending }\ntimebox 8h pause 1m\nrole dev { pulls";
    for action in [
        RECLAIM,
        "when in working; wait 50m; move pending; wait 20m",
        "when in working; lock task; move pending; unlock task",
        by_role,
        with_timebox,
    ] {
        for flags in ["", "--reduce none", "--protocol locked"] {
            assert!(is_outrun(&[(RECLAIM, action)], flags), "{action} {flags}");
        }
    }
    assert!(!is_outrun(&[(RECLAIM, by_role)], "--timeouts any"));
    assert!(!is_outrun(&[(RECLAIM, by_role), ("1h", "20m..1h")], ""));
}

#[test]
fn an_action_that_is_slow_optional_or_harmless_outruns_nothing() {
    for action in [
        "when in working; wait 2h; require in working; move pending",
        "when in working; move pending; wait 10h",
        "may in working 10%; wait 1s; move pending",
        "when in working; wait 1s; require in working and owner is down; move pending",
        "when in working and tries < 2; wait 1s; require in working; add tries; move pending",
        "when in working; wait 1s; add tries",
    ] {
        let replacements = [(RECLAIM, action), ("action", "var tries: 0..2\naction")];
        for flags in ["", "--reduce none", "--protocol locked"] {
            assert!(!is_outrun(&replacements, flags), "{action} {flags}");
        }
    }
}

#[test]
fn an_action_races_with_all_the_states_that_its_test_spans() {
    let first = "state working active -> next { takes 10m }";
    for second in [
        "state next active -> completed { takes 10m }",
        "state next -> completed 90%, failed 10% { takes 10m }; state failed dropped",
    ] {
        let states = format!("{first}\n{second}");
        for action in [
            "when in working, next for LIMIT; move pending",
            "when in working; wait LIMIT; require in working, next; move pending",
        ] {
            let is_outrun_at = |limit| {
                let action = action.replace("LIMIT", limit);
                is_outrun(&[(WORKING, &states), (RECLAIM, &action)], "")
            };
            assert!(is_outrun_at("15m"), "{second}: {action}");
            assert!(!is_outrun_at("25m"), "{second}: {action}");
        }
    }
}

#[test]
fn a_race_counts_if_it_begins_only_after_a_fault() {
    let actions = "when in working and owner is down; set alert }
        shared var alert
        action again { when alert and in working; wait 1s; require in working; move pending";
    assert!(is_outrun(
        &[(RECLAIM, actions)],
        "--agents 2 --faults crash"
    ));
    assert!(!is_outrun(&[(RECLAIM, actions)], "--agents 2"));
}
