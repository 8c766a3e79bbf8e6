//! `flowlock test`.

use serde_json::{Value, json};

use crate::support::Folder;

const SAFE: &str = "protocol atomic; tasks chains:2x1; agents 2";
const RACY: &str = "protocol last-write-wins; tasks chains:2x1; agents 2; faults race";

fn scenario(name: &str, setup: &str, lines: &str) -> String {
    format!("scenario {name} {{\n  {setup}\n  {lines}\n}}\n")
}

fn one(setup: &str, lines: &str) -> Folder {
    Folder::new().with("s.wf", scenario("s", setup, lines))
}

/// The exit status, and the first expectation's `met` and `driver`.
fn judged(setup: &str, lines: &str, flags: &str) -> Value {
    let output = one(setup, lines).run(&format!("test s.wf --runs 20 --format json {flags}"));
    let first = &output.json()["scenarios"][0]["expectations"][0];
    json!([output.status, first["met"], first["driver"]])
}

fn names(report: &Value) -> Value {
    let scenarios = report["scenarios"].as_array().unwrap();
    scenarios.iter().map(|it| it["name"].clone()).collect()
}

fn passing(name: &str) -> String {
    scenario(name, SAFE, "expect finishes holds")
}

#[test]
fn holds_is_met_only_by_a_complete_search() {
    let line = "expect exclusive-claim holds";
    assert_eq!(judged(SAFE, line, ""), json!([0, true, "verify"]));
    assert_eq!(judged(RACY, line, ""), json!([1, false, "verify"]));
    assert_eq!(
        judged(SAFE, line, "--max-states 2"),
        json!([3, null, "verify"])
    );
    assert_eq!(
        judged(RACY, line, "--max-states 2"),
        json!([1, false, "simulate"])
    );
}

#[test]
fn inconclusive_is_met_only_by_a_limit() {
    let line = "expect exclusive-claim inconclusive";
    let cut_short = judged(SAFE, line, "--max-states 2");
    assert_eq!(cut_short, json!([0, true, "verify"]));
    assert_eq!(judged(SAFE, line, ""), json!([1, false, "verify"]));
}

#[test]
fn violated_is_met_by_either_driver() {
    let line = "expect exclusive-claim violated";
    assert_eq!(judged(RACY, line, ""), json!([0, true, "verify"]));
    assert_eq!(judged(SAFE, line, ""), json!([1, false, "verify"]));
    assert_eq!(
        judged(RACY, line, "--max-states 2"),
        json!([0, true, "simulate"])
    );
    assert_eq!(
        judged(SAFE, line, "--max-states 2"),
        json!([3, null, "verify"])
    );
}

#[test]
fn a_bound_is_held_against_the_mean() {
    let setup = "tasks chains:1x2; agents 1; timing { step 0ms; work 1m }";
    assert_eq!(
        judged(setup, "expect wall_clock_s <= 120", ""),
        json!([0, true, "simulate"])
    );
    assert_eq!(
        judged(setup, "expect wall_clock_s < 120", ""),
        json!([1, false, "simulate"])
    );
}

#[test]
fn own_properties_are_expected_to_hold_unless_a_line_says_otherwise() {
    for (lines, status) in [
        ("never crowded: count(in working) > 2", 0),
        ("never crowded: count(in working) > 1", 1),
        (
            "never crowded: count(in working) > 1; expect crowded violated",
            0,
        ),
        ("sometimes busy: count(in working) > 1", 0),
        ("sometimes busy: count(in working) > 2", 1),
        (
            "sometimes busy: count(in working) > 2; expect busy violated",
            0,
        ),
    ] {
        assert_eq!(
            judged(SAFE, lines, ""),
            json!([status, status == 0, "verify"]),
            "{lines}"
        );
    }
}

#[test]
fn an_unmet_line_shows_its_place_its_story_and_a_command_that_works() {
    let folder = one(RACY, "expect exclusive-claim holds");
    let text = folder.run("test s.wf").stdout;
    assert!(
        text.contains("s.wf:3: `exclusive-claim holds` is not met"),
        "{text}"
    );
    assert!(text.contains("both believe that they hold"), "{text}");
    let command = text
        .lines()
        .find_map(|line| line.split_once("To look further: flowlock "));
    let further = folder.run(command.unwrap().1);
    assert!(
        further.stdout.contains("both believe that they hold"),
        "{further:#?}"
    );

    let met = one(RACY, "expect exclusive-claim violated")
        .run("test s.wf")
        .stdout;
    assert!(!met.contains("To look further"), "{met}");
}

#[test]
fn finding_no_expectation_is_not_a_pass() {
    let folder = one(SAFE, "")
        .with("empty/notes.txt", "")
        .with("t.wf", passing("t"));
    let untested = folder.run("test s.wf");
    assert_eq!(untested.status, 3);
    assert!(untested.stdout.contains("nothing to test"));
    assert_eq!(folder.run("test empty").status, 3);
    let mixed = folder.run("test s.wf t.wf");
    assert_eq!(mixed.status, 0);
    assert!(mixed.stdout.contains("1 scenario had nothing to test"));
}

#[test]
fn folders_are_searched_to_any_depth_and_no_file_is_tested_twice() {
    let folder = Folder::new()
        .with("all/two.wf", passing("a") + &passing("b"))
        .with("all/deep/er/c.wf", passing("c"))
        .with("all/.hidden/d.wf", passing("d"));
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", folder.path().join("all/deep/up")).unwrap();
    let report = folder.run("test all/two.wf all --format json").json();
    assert_eq!(names(&report), json!(["a", "b", "c"]));
}

#[test]
fn without_arguments_it_takes_the_current_folder_or_else_the_standard_library() {
    let folder = Folder::new().with("below/b.wf", passing("b"));
    let standard = folder.run("test --max-states 1 --runs 1");
    assert!(standard.stdout.starts_with("Testing the standard library"));
    assert!(standard.stdout.contains("\ndag-race (standard:"));

    let report = folder
        .with("a.wf", passing("a"))
        .run("test --format json")
        .json();
    assert_eq!(
        (names(&report), &report["scope"]),
        (json!(["a"]), &json!("current-folder"))
    );
}

#[test]
fn errors_in_one_file_do_not_hide_the_others() {
    let folder = Folder::new()
        .with("a.wf", "scenario a { agents }")
        .with(
            "b.wf",
            scenario("b", "workflow nowhere", "") + &passing("c"),
        )
        .with("d.wf", passing("d"));
    let output = folder.run("test --format json");
    let report = output.json();
    assert_eq!((output.status, names(&report)), (1, json!(["c", "d"])));
    let diagnostics = report["diagnostics"].as_array().unwrap();
    let files: Vec<_> = diagnostics.iter().map(|it| &it["file"]).collect();
    assert_eq!(files, ["a.wf", "b.wf"]);

    let output = folder.run("test missing.wf dag-rce d.wf");
    assert_eq!(output.status, 2);
    assert!(output.stdout.contains("1 met"));
    assert!(output.stderr.contains("missing.wf") && output.stderr.contains("dag-race"));
}

#[test]
fn files_that_are_given_together_know_each_other_s_names() {
    let careless = |name: &str| format!("protocol {name} from last-write-wins {{}}");
    let setup = |name: &str| format!("protocol {name}; tasks chains:1x1; agents 2");
    let line = "expect exclusive-claim violated";
    for name in ["careless", "lock-file"] {
        let folder = one(&setup(name), line).with("protocols.wf", careless(name));
        assert_eq!(folder.run("test s.wf protocols.wf").status, 0, "{name}");
        assert_eq!(folder.run("test s.wf").status, 1, "{name}");
    }
}

#[test]
fn a_simulation_does_not_rule_out_a_violation_that_it_did_not_sample() {
    let unsampled = one(SAFE, "expect exclusive-claim violated");
    let refuted = one(RACY, "expect exclusive-claim holds");
    for (folder, command, words) in [
        (
            &unsampled,
            "simulate s.wf --runs 20",
            "not shown: no run violated it",
        ),
        (&unsampled, "verify s.wf", "not met: holds"),
        (&refuted, "simulate s.wf --runs 20", "not met: violated"),
    ] {
        let output = folder.run(command);
        assert_eq!(output.status, 1, "{command}");
        assert!(output.stdout.contains(words), "{}", output.stdout);
    }
}

#[test]
fn lines_that_a_flag_sets_aside_are_named() {
    let source = "scenario case {
      workflow swarm; tasks chains:1x1; agents 2; protocol atomic
      expect finishes violated; expect wall_clock_s < 1
    }";
    let folder = Folder::new().with("case.wf", source);
    for command in ["simulate case.wf --runs 5", "verify case.wf"] {
        let unjudged = |flags| {
            let report = folder.run(&format!("{command} {flags} --format json"));
            report.json()["unjudged_expectations"].clone()
        };
        assert_eq!(
            unjudged("--agents 3"),
            json!(["finishes violated", "wall_clock_s < 1"])
        );
        assert_eq!(unjudged("--protocol atomic"), json!([]));

        let changed = folder.run(&format!("{command} --agents 3"));
        assert_eq!(changed.status, 0);
        let line = "finishes violated  not judged: a flag changes the setup";
        assert!(changed.stdout.contains(line), "{}", changed.stdout);
    }
}
