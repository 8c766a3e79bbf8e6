//! The standard scenarios and topologies, beyond what their own `expect` lines say.

use serde_json::Value;

use super::library::names;
use super::simulated::Simulated;
use super::verified::Verified;
use crate::support::{Folder, repository, run};

/// The failures of docs/failures.md, each with its number and the property that it violates. The
/// sixteenth shows only in a metric.
const FAILURES: [(u32, &str, &str); 29] = [
    (1, "double-claim", "exclusive-claim"),
    (2, "lost-update", "no-lost-update"),
    (3, "half-written-file", "readable-store"),
    (4, "duplicate-id", "no-lost-update"),
    (5, "assigned-and-pulled", "exclusive-claim"),
    (6, "lost-message", "finishes"),
    (7, "sleeping-dispatcher", "finishes"),
    (8, "orphaned-lock", "finishes"),
    (9, "dead-worker", "finishes"),
    (10, "never-marked-done", "finishes"),
    (11, "forgetful-lead", "finishes"),
    (12, "double-completion", "complete-once"),
    (13, "endless-reclaim", "finishes"),
    (14, "failed-child", "finishes"),
    (15, "waiting-parents", "finishes"),
    (17, "endless-review", "finishes"),
    (18, "merged-but-open", "merged-work-redone"),
    (19, "closed-while-blocked", "closed-early"),
    (20, "leaked-claim", "finishes"),
    (21, "late-correction", "correction-missed"),
    (22, "lost-first-prompt", "finishes"),
    (23, "late-verdict", "reopened"),
    (24, "stale-approval", "merged-unreviewed"),
    (25, "parked", "restarted-unanswered"),
    (26, "shutdown", "closes"),
    (27, "read-while-busy", "finishes"),
    (28, "unreported-work", "finishes"),
    (29, "compacted-lead", "finishes"),
    (30, "long-call", "finishes"),
];

/// The standard scenarios whose search takes more than 4,000 states.
pub const LARGE: [&str; 4] = [
    "claude-teams",
    "claude-teams-planned",
    "gastown",
    "symphony",
];

/// A point of the benchmark takes at least this long.
const SECONDS_PER_POINT: f64 = 120.0;

fn benchmark_rows(arguments: &str) -> Vec<Value> {
    let report = run(&format!("compare {arguments} --format json")).json();
    report["rows"].as_array().unwrap().clone()
}

fn mean(row: &Value, metric: &str) -> f64 {
    row["metrics"][metric]["mean"].as_f64().unwrap()
}

#[test]
fn the_benchmark_has_28_tasks_of_114_points() {
    let source = std::fs::read_to_string(repository().join("scenarios/benchmark.wf")).unwrap();
    let points: Vec<u32> = (source.split("points ").skip(1))
        .filter_map(|rest| rest.split_once(';')?.0.parse().ok())
        .collect();
    assert_eq!((points.len(), points.iter().sum()), (28, 114));
    assert!(points.iter().all(|points| (1..=8).contains(points)));
}

/// With one run to a row, the bounds are held against single runs and not against a mean.
#[test]
fn no_team_beats_the_critical_path_or_its_share_of_the_work() {
    let critical_path = 13.0 * SECONDS_PER_POINT;
    for seed in 0..3 {
        let rows = benchmark_rows(&format!(
            "--tasks benchmark --agents 3,12,40 --runs 1 --seed {seed}"
        ));
        assert!(rows.len() >= 19, "solo has one size, and the others three");
        for row in rows {
            let share = 114.0 * SECONDS_PER_POINT / row["agents"].as_f64().unwrap();
            assert!(
                mean(&row, "wall_clock_s") >= critical_path.max(share),
                "{row}"
            );
            assert_eq!(mean(&row, "tasks_finished"), 28.0, "{row}");
        }
    }
}

#[test]
fn compare_fills_35_cells_and_solo_has_no_conflicts() {
    let rows = benchmark_rows("--scenario benchmark --runs 5");
    assert_eq!(rows.len(), 7);
    for row in &rows {
        assert!(mean(row, "wall_clock_s") > 0.0);
        let conflicts = mean(row, "merge_conflicts");
        match row["workflow"].as_str().unwrap() {
            // Marks make an agent wait where it would conflict.
            "solo" | "swarm" | "sprint" => assert_eq!(conflicts, 0.0, "{row}"),
            _ => assert!(conflicts > 0.0, "{row}"),
        }
        for share in ["prompt_compliance", "coordination_overhead", "rework_rate"] {
            assert!((0.0..=1.0).contains(&mean(row, share)), "{row}");
        }
    }
}

#[test]
fn batching_lowers_the_conflicts_of_every_topology_that_has_them() {
    for (workflow, role) in [
        ("push", "worker"),
        ("hierarchical", "worker"),
        ("relay", "implementer"),
        ("kanban", "worker"),
    ] {
        let source =
            format!("workflow case from {workflow} {{ extend role {role} {{ batches files }} }}");
        let conflicts = |workflow| {
            Simulated::of(
                &source,
                &format!("benchmark --workflow {workflow} --runs 5"),
            )
            .assert_clean()
            .mean("merge_conflicts")
        };
        assert!(conflicts("case") < conflicts(workflow), "{workflow}");
    }
}

#[test]
fn every_workflow_verifies_on_chains_families_and_shared_files() {
    let source = "tasks family { task parent { task one; task other { after one } } }";
    for workflow in names("workflows") {
        for tasks in ["chains:1x2", "family", "two-on-one-file"] {
            let arguments = format!("--workflow {workflow} --tasks {tasks} --faults fail");
            let verified = Verified::of(source, &arguments);
            assert_eq!(verified.violated(), [""; 0], "{arguments}");
            assert_eq!(verified.report["complete"], true, "{arguments}");
        }
    }
}

#[test]
fn agents_are_shared_among_the_roles() {
    for (arguments, team) in [
        ("solo --agents 12", "1 worker,"),
        ("swarm --agents 12", "12 worker,"),
        ("push --agents 12", "11 worker, 1 lead,"),
        ("push --agents 1", "2 agents instead of 1"),
        ("hierarchical --agents 12", "9 worker, 2 sub-lead, 1 lead,"),
        ("hierarchical --agents 5", "3 worker, 1 sub-lead, 1 lead,"),
        ("relay --agents 7", "3 designer, 2 implementer, 2 reviewer,"),
    ] {
        let report = run(&format!("simulate --workflow {arguments} --runs 1")).stdout;
        assert!(report.contains(&format!("  {team}")), "{report}");
    }
}

#[test]
fn verify_finds_each_failure_and_proves_its_cure() {
    for (_, scenario, property) in FAILURES {
        let source = std::fs::read_to_string(repository().join(format!("scenarios/{scenario}.wf")));
        let strays = source.unwrap().contains("\n  routes any\n");
        let verify = |name: &str| match strays {
            true => Verified::in_folder(&Folder::new(), name),
            false => Verified::of("", name),
        };
        let broken = verify(scenario);
        assert!(broken.violated().contains(&property), "{scenario}");
        let cured = verify(&format!("{scenario}-fixed"));
        assert!(!cured.violated().contains(&property), "{scenario}");
        assert_eq!((broken.status, cured.status), (0, 0), "{scenario}");
    }
}

#[test]
fn the_manual_lists_each_failure() {
    let page = std::fs::read_to_string(repository().join("docs/failures.md")).unwrap();
    for (number, scenario, property) in FAILURES {
        let start = format!("| {number} | [`{scenario}`]");
        let row = page.lines().find(|line| line.starts_with(&start));
        assert!(row.unwrap().contains(property), "{scenario}");
    }
}

#[test]
fn a_failure_does_not_depend_on_its_name() {
    let source = std::fs::read_to_string(repository().join("scenarios/waiting-parents.wf"));
    let renamed = [
        ("waiting-parents", "a"),
        ("two-places", "b"),
        ("server", "c"),
    ]
    .iter()
    .fold(source.unwrap(), |text, (old, new)| text.replace(old, new));
    for (copy, original) in [
        ("a", "waiting-parents"),
        ("a-fixed", "waiting-parents-fixed"),
    ] {
        let (copy, original) = (Verified::of(&renamed, copy), Verified::of("", original));
        assert_eq!(copy.findings(), original.findings());
        assert_eq!(copy.states(), original.states());
    }
}

#[test]
fn one_capable_agent_does_it_all_and_the_report_says_why() {
    let report = run("simulate dag-race-one-capable --runs 3").stdout;
    let why = "worker-2, worker-3 cannot reach the store without task-tools or file-editing";
    assert!(report.contains(why), "{report}");
    let source = "scenario case from dag-race-one-capable { agents 2 worker with file-editing }";
    let two_capable = Simulated::of(source, "case --runs 50");
    assert!(two_capable.violated().contains(&"exclusive-claim"));
}

#[test]
fn the_owner_of_a_subtree_keeps_it_from_its_peers() {
    let source = "workflow case from swarm { extend role worker { owns subtree; limit 2 } }";
    let agents_used = |workflow| {
        let arguments = format!("--workflow {workflow} --tasks root-as-parent --runs 20");
        Simulated::of(source, &arguments)
            .assert_clean()
            .mean("agents_used")
    };
    assert_eq!(agents_used("case"), 1.0);
    assert!(agents_used("swarm") >= 2.0);
}

#[test]
fn a_wait_for_a_marker_ends_at_its_timeout_and_not_before() {
    let with_timeout = |timeout| {
        let source = format!(
            "tasks case {{
               task implement {{ takes 123s; signals code }}
               task collect {{ takes 0s; awaits code timeout {timeout} }}
             }}"
        );
        Simulated::of(&source, "--tasks case --agents 2 --poll 1s --runs 20")
    };
    let short = with_timeout("120s");
    assert_eq!(short.mean("timeouts"), 1.0);
    assert!((119.0..=121.0).contains(&short.mean("marker_wait_s")));
    assert!(short.writes().contains(&"collect cancelled".to_owned()));
    let long_enough = with_timeout("126s");
    assert_eq!(long_enough.mean("timeouts"), 0.0);
    assert!(
        long_enough
            .writes()
            .contains(&"collect completed".to_owned())
    );
}

#[test]
fn a_sprint_carries_work_over_and_keeps_its_progress() {
    let source = "tasks case { task long { takes 70m } }";
    let sprint = Simulated::of(source, "--workflow sprint --tasks case --runs 5");
    assert_eq!(sprint.assert_clean().mean("carried_over"), 2.0);
    assert_eq!(sprint.mean("rework_rate"), 0.0);
    // Two pauses of two minutes lie between the three boxes.
    assert!((74.0..74.5).contains(&(sprint.mean("wall_clock_s") / 60.0)));
    let fitting = Simulated::of("", "--workflow sprint --tasks chains:1x2 --runs 5");
    assert_eq!(fitting.mean("carried_over"), 0.0);
}

#[test]
fn the_end_of_a_time_box_hides_no_conflict_and_none_of_its_cost() {
    // The other task merges in the first box or in the second, and spoils the work until then.
    for minutes in [10.0, 40.0] {
        let source = format!(
            r#"workflow case from sprint {{ marks none }}
               tasks case {{
                 task long {{ takes 50m; files "f" }}
                 task other {{ takes {minutes}m; files "f" }}
               }}"#
        );
        let runs = Simulated::of(&source, "--workflow case --tasks case --runs 5");
        assert_eq!(runs.assert_clean().mean("merge_conflicts"), 1.0);
        let rework = minutes / (50.0 + 2.0 * minutes);
        assert!(
            (runs.mean("rework_rate") - rework).abs() < 0.01,
            "{minutes}"
        );
    }
}

#[test]
fn ending_a_review_leaves_the_mark_that_its_agent_has_for_another_task() {
    let source = r#"
        workflow case from kanban { marks enforced; extend role worker { limit 2 } }
        tasks case {
          task a { files "f" }; task b { files "f" }; task c { files "f" }; task d { files "f" }
        }"#;
    let runs = Simulated::of(source, "--workflow case --tasks case --agents 2 --runs 100");
    assert_eq!(runs.assert_clean().mean("merge_conflicts"), 0.0);
}

#[test]
fn a_kanban_board_keeps_a_crowd_within_its_limits() {
    let source = "
        scenario case {
          workflow kanban; tasks chains:12x1; agents 12
          never over: count(in working) > 3 or count(in reviewing) > 2
          sometimes full: count(in working) = 3
        }";
    let board = Simulated::of(source, "case --runs 10");
    assert_eq!(
        board.assert_clean().report["properties"]["full"]["witnesses"],
        10
    );
    let throughput = 12.0 * 3600.0 / board.mean("wall_clock_s");
    assert!((board.mean("throughput_per_h") / throughput - 1.0).abs() < 0.05);
}

#[test]
fn a_conflict_costs_less_in_a_worktree_unless_the_edit_escapes() {
    let source = r#"
        tasks pair { task short { takes 100s; files "f" }; task long { takes 300s; files "f" } }
        scenario shared { workflow push; tasks pair; agents 3; timing { resolve 10s; poll 1s } }
        scenario apart from shared { workflow push with git-worktree }
        scenario escaping from apart { escapes 100% }"#;
    for (scenario, escaped, seconds) in [
        ("shared", 0.0, 400.0),
        ("apart", 0.0, 310.0),
        ("escaping", 2.0, 400.0),
    ] {
        let runs = Simulated::of(source, &format!("{scenario} --runs 10"));
        assert_eq!(runs.assert_clean().mean("merge_conflicts"), 1.0);
        assert_eq!(runs.mean("escaped_edits"), escaped, "{scenario}");
        assert!(
            (runs.mean("wall_clock_s") - seconds).abs() < 5.0,
            "{scenario}"
        );
    }
}

#[test]
fn merging_in_the_order_of_starting_holds_back_the_quicker_branch() {
    let source = r#"
        workflow trees from swarm { marks none; worktrees }
        tasks staggered {
          task long { takes 300s; files "f" }
          task delay { takes 20s }
          task short { after delay; takes 100s; files "f" }
        }
        scenario as-finished { workflow trees; tasks staggered }
        scenario as-started from as-finished { merge as-started }"#;
    let last = |scenario| {
        Simulated::of(source, &format!("{scenario} --runs 1"))
            .writes()
            .pop()
    };
    assert_eq!(last("as-finished").unwrap(), "long completed");
    assert_eq!(last("as-started").unwrap(), "short completed");
}

#[test]
fn every_standard_scenario_meets_its_expectations() {
    let report = Folder::new().run("test --runs 5 --max-states 4000 --format json");
    let report = report.json();
    for total in ["not_met", "errors", "untested"] {
        assert_eq!(report["totals"][total], 0, "{report:#}");
    }
    let is_undecided = |scenario: &&Value| {
        let mut lines = scenario["expectations"].as_array().unwrap().iter();
        lines.any(|line| line["met"].is_null())
    };
    let scenarios = report["scenarios"].as_array().unwrap().iter();
    let mut undecided: Vec<_> = scenarios
        .filter(is_undecided)
        .map(|scenario| scenario["name"].as_str().unwrap())
        .collect();
    undecided.sort();
    assert_eq!(undecided, LARGE);
}

#[test]
#[ignore = "takes about a minute in a debug build"]
fn the_large_standard_scenarios_meet_their_expectations() {
    let output = Folder::new().run(&format!("test {} --runs 5", LARGE.join(" ")));
    assert_eq!(output.status, 0, "{}", output.stdout);
}

#[test]
fn a_merge_without_approval_on_symphonys_rework_path_is_found_twice() {
    let planted = "overlay planted { extend state rework -> merging }";
    let folder = Folder::new().with("planted.wf", planted);
    let findings = |flags| {
        let output = folder.run(&format!("check symphony {flags} --format json"));
        output.json()["diagnostics"].as_array().unwrap().clone()
    };
    assert_eq!(findings(""), [Value::Null; 0]);
    let found = findings("--overlay planted.wf");
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_eq!(found[0]["rule"], "gate-bypass");
    let help = found[0]["help"].as_str().unwrap();
    assert!(help.contains("`rework -> merging`"), "{help}");

    let arguments = "symphony --property approved-first --tasks chains:1x1";
    assert_eq!(Verified::in_folder(&folder, arguments).violated(), [""; 0]);
    let verified = Verified::in_folder(&folder, &format!("{arguments} --overlay planted.wf"));
    assert_eq!(
        (verified.status, verified.violated()),
        (1, vec!["approved-first"])
    );
}

#[test]
fn a_wait_counts_as_coordination_only_if_it_ends() {
    let overhead = |tag: &str| {
        let source = format!(
            "workflow case {{
               state open initial -> working; state working active -> finished
               state finished done
               role worker {{ pulls }}
               gate entering finished only if not tagged held
             }}
             tasks case {{ task p {{ tags {tag}; takes 1m; task c {{ created by p; takes 1h }} }} }}"
        );
        let arguments = "--workflow case --tasks case --agents 2 --runs 5";
        Simulated::of(&source, arguments).mean("coordination_overhead")
    };
    assert!(overhead("held") < 0.01);
    assert!(overhead("free") > 0.4);
}
