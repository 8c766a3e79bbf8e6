//! For each fault of an agent and each property of a team, a case that trips it and a near miss.

use super::simulated::Simulated;
use super::verified::Verified;
use crate::support::run;

/// Both drivers must find just these violated.
#[track_caller]
fn assert_violates(source: &str, arguments: &str, expected: &[&str]) {
    assert_eq!(Verified::of(source, arguments).violated(), expected);
    let simulated = Simulated::of(source, &format!("{arguments} --runs 100"));
    assert_eq!(simulated.violated(), expected);
}

/// The story of the first violation, as the command tells it.
fn story(command: &str) -> String {
    let report = run(command).stdout;
    report.split_once("\nHow ").unwrap().1.to_owned()
}

#[test]
fn fail_strands_a_task_unless_its_exit_leads_back() {
    let case = "--tasks chains:1x1 --agents 1";
    let failing = format!("{case} --faults fail");
    assert_violates("", &format!("--workflow no-retry {failing}"), &["finishes"]);
    assert_violates("", &format!("--workflow no-retry {case}"), &[]);
    assert_violates("", &format!("--workflow retry {failing}"), &[]);
}

#[test]
fn skip_step_leaves_a_task_that_only_its_assignee_would_find_again() {
    let case = "--tasks chains:1x1 --agents 2 --faults skip-step";
    assert_violates("", &format!("--workflow swarm {case}"), &["finishes"]);
    assert_violates("", &format!("--workflow push {case}"), &[]);
}

#[test]
fn gates_respected_needs_a_check_when_an_agent_leaves_out_its_evidence() {
    let source = "protocol trusting from atomic { update { write task } }";
    let case = "--workflow push --tasks chains:1x1 --agents 2";
    let careless = format!("{case} --faults skip-step");
    let trusting = format!("{careless} --protocol trusting");
    assert_violates(source, &trusting, &["gates-respected"]);
    assert_violates(source, &careless, &[]);
    assert_violates(source, &format!("{case} --protocol trusting"), &[]);
}

#[test]
fn lose_message_stops_an_agent_that_does_not_poll() {
    let case = "--workflow push --tasks chains:1x2 --agents 2 --protocol mailboxes";
    assert_violates("", &format!("{case} --faults lose-message"), &["finishes"]);
    assert_violates("", case, &[]);
    assert_violates(
        "",
        &format!("{case}-and-polling --faults lose-message"),
        &[],
    );
}

#[test]
fn forget_strands_a_claim_unless_a_lease_frees_it() {
    let case = "--tasks chains:1x1 --agents 1 --faults forget";
    assert_violates("", case, &["finishes"]);
    assert_violates("", &format!("{case} --protocol lease"), &[]);
}

#[test]
fn an_assignee_that_forgets_does_not_wait_for_its_own_mark() {
    let source = "workflow case from push { marks enforced }";
    let case = "--workflow case --tasks two-on-one-file --agents 3 --faults forget";
    assert_violates(source, case, &[]);
    let runs = Simulated::of(source, &format!("{case} --runs 100"));
    assert_eq!(runs.mean("merge_conflicts"), 0.0);
}

#[test]
fn ignore_warning_makes_conflicts_only_under_advisory_marks() {
    let conflicts = |arguments| {
        let arguments = format!("--tasks two-on-one-file --agents 2 {arguments} --runs 50");
        Simulated::of("", &arguments)
            .assert_clean()
            .mean("merge_conflicts")
    };
    assert!(conflicts("--faults ignore-warning") > 0.5);
    assert_eq!(conflicts("--faults none"), 0.0);
    assert_eq!(
        conflicts("--faults ignore-warning --workflow enforced-marks"),
        0.0
    );
}

#[test]
fn a_report_says_when_a_fault_cannot_strike() {
    for (fault, spared, exposed) in [
        ("lose-message", "", "lost-message"),
        ("ignore-warning", "", "ignored-mark"),
        ("ignore-warning", "ignored-mark-fixed", "ignored-mark"),
    ] {
        let says_so = |scenario| {
            let report = run(&format!("simulate {scenario} --faults {fault} --runs 1")).stdout;
            report.contains(&format!("{fault} cannot strike"))
        };
        assert!(says_so(spared) && !says_so(exposed), "{fault}");
    }
}

#[test]
fn prompts_for_the_caller_go_astray_only_if_another_agent_does_the_work() {
    let case = "--tasks chains:1x1 --agents 2 --protocol prompts-to-caller";
    assert_violates(
        "",
        &format!("--workflow push {case}"),
        &["prompts-delivered"],
    );
    assert_violates("", &format!("--workflow swarm {case}"), &[]);
}

#[test]
fn prompts_that_must_be_asked_for_are_missed_by_an_agent_that_skips_a_step() {
    let case = "--workflow push --tasks chains:1x1 --agents 2 --protocol prompts-asked";
    assert_violates(
        "",
        &format!("{case} --faults skip-step"),
        &["prompts-delivered"],
    );
    assert_violates("", case, &[]);
}

#[test]
fn an_agent_follows_an_overlay_only_if_it_was_told() {
    let source = r#"overlay marking { marks advisory; extend any active { on enter "Mark." } }"#;
    let conflicts = |protocol| {
        let team = "--workflow push --overlay marking --tasks two-on-one-file --agents 3";
        Simulated::of(source, &format!("{team} --protocol {protocol} --runs 10"))
            .mean("merge_conflicts")
    };
    assert_eq!(conflicts("prompts-to-caller"), 1.0);
    assert_eq!(conflicts("atomic"), 0.0);
}

#[test]
fn reported_done_needs_the_watched_tasks_to_finish_last() {
    let source =
        |watched| format!("scenario case {{ tasks root-as-blocker; agents 1; watch {watched} }}");
    assert_violates(&source("ranking"), "case", &["reported-done"]);
    assert_violates(&source("ranking, form"), "case", &[]);
}

#[test]
fn assigning_to_a_crashed_worker_for_ever_does_not_finish() {
    let case = "--tasks chains:1x1 --protocol lease --faults crash";
    for team in ["push --agents 2", "hierarchical --agents 3"] {
        assert_violates("", &format!("--workflow {team} {case}"), &["finishes"]);
    }
    let story = story(&format!("verify --workflow push --agents 2 {case}"));
    assert!(
        story.contains("again and again to worker-1, which has crashed"),
        "{story}"
    );
    assert!(
        story.contains("and so on") && !story.contains("more steps"),
        "{story}"
    );
    let spare = format!("--workflow push --agents lead=2,worker=2 {case}");
    assert_violates("", &spare, &[]);
}

#[test]
fn a_story_of_one_step_tells_that_step() {
    let story = story("verify --workflow relay --tasks chains:1x1 --faults crash");
    assert!(story.contains("crashes"), "{story}");
    assert!(
        story.contains("for designer-1, which has crashed"),
        "{story}"
    );
}

#[test]
fn a_story_tells_why_the_lead_never_wakes() {
    let forgetful = story("verify forgetful-lead");
    assert!(
        forgetful.contains("lead-1, which has forgotten its team"),
        "{forgetful}"
    );
    let misdirected = story("verify sleeping-dispatcher");
    assert!(misdirected.contains("tells every worker"), "{misdirected}");
}
