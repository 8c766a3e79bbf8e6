//! The simulator against SPIN's verdicts and SimPy's figures for the same pool.

use serde_json::Value;

use super::simulated::Simulated;
use crate::support::{repository, run_in, shared};

const DOUBLE: &[&str] = &["exclusive-claim", "complete-once"];
const DOUBLE_AND_STUCK: &[&str] = &["exclusive-claim", "complete-once", "finishes"];
const STUCK: &[&str] = &["finishes"];

/// What SPIN finds violated with no fault, with a crash and with a stall.
pub const VERDICTS: [(&str, [&[&str]; 3]); 8] = [
    ("atomic", [&[], STUCK, &[]]),
    ("last-write-wins", [DOUBLE, DOUBLE_AND_STUCK, DOUBLE]),
    ("write-then-verify", [DOUBLE, DOUBLE_AND_STUCK, DOUBLE]),
    ("lock-file", [&[], STUCK, &[]]),
    ("lock-file-stale", [&[], STUCK, DOUBLE]),
    ("compare-and-swap", [&[], STUCK, &[]]),
    ("lease", [&[], &[], DOUBLE]),
    ("fenced-lease", [&[], &[], &["exclusive-claim"]]),
];

fn safe_protocols() -> impl Iterator<Item = &'static str> {
    let safe = VERDICTS
        .iter()
        .filter(|(_, [without_faults, ..])| without_faults.is_empty());
    safe.map(|&(protocol, _)| protocol)
}

#[test]
fn runs_find_exactly_what_spin_finds() {
    for (protocol, verdicts) in VERDICTS {
        for (faults, expected) in ["none", "crash", "stall"].into_iter().zip(verdicts) {
            for size in [
                "--agents 2 --tasks chains:1x2",
                "--agents 3 --tasks chains:2x2",
            ] {
                let arguments =
                    format!("--protocol {protocol} --faults {faults} {size} --runs 600");
                let simulated = Simulated::pool(&arguments);
                assert_eq!(simulated.violated(), expected, "{arguments}");
                assert_eq!(simulated.status, i32::from(!expected.is_empty()));
            }
        }
    }
}

#[test]
fn a_hundred_races_expose_every_unsafe_protocol() {
    let source = "protocol patient {
        claim { read task; check; write task; wait 2s; read task; require mine }
        update { write task }
    }";
    for protocol in ["last-write-wins", "write-then-verify", "patient"] {
        for (agents, chains) in [
            (2, "1x1"),
            (2, "1x8"),
            (2, "30x1"),
            (3, "5x3"),
            (12, "14x2"),
        ] {
            for seed in [0, 7_000, 123_456_789, u64::MAX - 50] {
                let arguments = format!(
                    "--protocol {protocol} --agents {agents} --tasks chains:{chains} \
                     --faults race --runs 100 --seed {seed}"
                );
                // With ten in a hundred, the odds that some other seed shows none are remote.
                let report = Simulated::of(source, &arguments).report;
                let found = &report["properties"]["exclusive-claim"]["violations"];
                assert!(found.as_u64().unwrap() >= 10, "{arguments}: {found}");
            }
        }
    }
    let without_races = "--protocol patient --runs 100";
    Simulated::of(source, without_races).assert_clean();
}

#[test]
fn races_never_blame_a_safe_protocol() {
    let settings = [
        "--faults race --agents 2 --tasks chains:1x3",
        "--faults race=50 --agents 6 --pick first",
        // Just inside the lease and the patience with a lock, so a hold that aged them would show.
        "--faults race=50 --work 290s --step 2s --poll 20m",
        "--faults race=9 --work 0s --step 0s",
    ];
    for protocol in safe_protocols() {
        for setting in settings {
            Simulated::pool(&format!("--protocol {protocol} {setting} --runs 50")).assert_clean();
        }
    }
}

#[test]
fn no_workflow_makes_a_safe_protocol_claim_twice() {
    for protocol in safe_protocols() {
        for workflow in super::library::names("workflows") {
            let arguments = format!(
                "--workflow {workflow} --protocol {protocol} --agents 6 --faults race=9 --runs 20"
            );
            let simulated = Simulated::of("", &arguments);
            // A lock or a version on one task does not protect a limit that spans several.
            let mut violated = simulated.violated();
            violated.retain(|&property| property != "limits-respected");
            assert!(violated.is_empty(), "{arguments}: {violated:?}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_row_of_simpy_is_matched() {
    const RUNS: f64 = 10_000.0;
    let rows = std::fs::read_to_string(shared("peers/simpy_results.jsonl")).unwrap();
    assert_eq!(rows.lines().count(), 8);
    for row in rows.lines() {
        let theirs: Value = serde_json::from_str(row).unwrap();
        let size = &theirs["size"];
        let arguments = format!(
            "--agents {} --tasks chains:{}x{} --protocol {} --pick {} --runs {RUNS}",
            size[0],
            size[1],
            size[2],
            theirs["protocol"].as_str().unwrap(),
            theirs["policy"].as_str().unwrap(),
        );
        let ours = Simulated::pool(&arguments).report;
        // Chance alone puts one of these 24 figures four standard errors out once in 600 times.
        let assert_close = |name, ours: f64, theirs: f64, error: f64| {
            println!("{arguments}: {name} {ours} against {theirs}, standard error {error:.4}");
            assert!((ours - theirs).abs() <= 4.0 * error);
        };
        let number = |value: &Value| value.as_f64().unwrap();
        for (our_name, their_name) in [
            ("wall_clock_s", "makespan_s"),
            ("double_claims", "double_claims_per_run"),
        ] {
            let (ours, theirs) = (&ours["metrics"][our_name], &theirs[their_name]);
            let error = number(&ours["ci95"]).hypot(number(&theirs["ci95"])) / 1.96;
            assert_close(
                our_name,
                number(&ours["mean"]),
                number(&theirs["mean"]),
                error,
            );
        }
        let our_share = number(&ours["properties"]["exclusive-claim"]["violations"]) / RUNS;
        let their_share = number(&theirs["double_claim_share"]);
        let pooled = our_share.midpoint(their_share);
        let error = (2.0 * pooled * (1.0 - pooled) / RUNS).sqrt();
        assert_close("share", our_share, their_share, error);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_real_task_graph_is_claimed_twice_only_without_a_transaction() {
    let tasks = shared("task-graph-mcp/snapshots/browser-parallel.json");
    for (protocol, status) in [("last-write-wins", 1), ("atomic", 0)] {
        let words = "simulate --workflow swarm --agents 4 --format json --protocol".split(' ');
        let rest = [protocol, "--tasks", tasks.to_str().unwrap()];
        let output = run_in(repository(), words.chain(rest));
        let properties = &output.json()["properties"];
        assert_eq!(
            properties["exclusive-claim"]["violations"] != 0,
            status == 1
        );
        assert_eq!(properties["finishes"]["violations"], 0);
        assert_eq!(output.status, status);
    }
}
