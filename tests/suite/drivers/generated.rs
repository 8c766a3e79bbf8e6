//! Generated workflows, task graphs and protocols.

use std::cell::Cell;

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

use super::simulated::Simulated;
use crate::support::Folder;

/// The states are `s0`, which is initial, to `s4`, which is done.
const LAST: usize = 4;

fn clause(
    keyword: &'static str,
    values: impl Strategy<Value = String>,
    odds: f64,
) -> impl Strategy<Value = String> {
    weighted(odds, values).prop_map(move |value| {
        value.map_or_else(String::new, |value| format!("{keyword} {value}\n"))
    })
}

fn named(prefix: &'static str, numbers: std::ops::Range<usize>) -> impl Strategy<Value = String> {
    numbers.prop_map(move |number| format!("{prefix}{number}"))
}

fn state(number: usize) -> impl Strategy<Value = String> {
    let extra_exit = weighted(0.5, 0..=LAST);
    let block = (
        clause("by", named("r", 0..2), 0.5),
        clause("limit", named("", 1..3), 0.2),
    );
    (any::<bool>(), extra_exit, block).prop_map(move |(is_active, extra_exit, (by, limit))| {
        let extra_exit = extra_exit.filter(|&to| to != number && to != number + 1);
        let extra_exit = extra_exit.map_or_else(String::new, |to| format!(", s{to}"));
        let exits = format!("-> s{}{extra_exit}", number + 1);
        match number {
            0 => format!("state s0 initial {exits}\n"),
            _ if is_active || number == 1 => {
                format!("state s{number} active {exits} {{\n{by}{limit}}}\n")
            }
            _ => format!("state s{number} {exits}\n"),
        }
    })
}

fn evidence(number: usize) -> impl Strategy<Value = String> {
    let by = clause("by", named("r", 0..2), 0.4);
    let place = clause("in", named("s", 0..LAST), 0.5);
    let after = clause("after", Just(format!("e{}", 1 - number)), 0.15);
    (by, place, after).prop_map(move |(by, place, after)| {
        format!("evidence e{number} {{\n{by}{place}{after}}}\n")
    })
}

fn gate() -> impl Strategy<Value = String> {
    let trigger = prop_oneof![
        named("entering s", 1..LAST + 1),
        named("leaving s", 0..LAST)
    ];
    let tag = select(&["", "", "when tagged code"][..]);
    let otherwise = select(&["", "", "", "else warn"][..]);
    (trigger, tag, 0..2, otherwise).prop_map(|(trigger, tag, evidence, otherwise)| {
        format!("gate {trigger} {tag} requires e{evidence} {otherwise}\n")
    })
}

pub fn workflow() -> impl Strategy<Value = String> {
    let states: Vec<_> = (0..LAST).map(state).collect();
    (states, [evidence(0), evidence(1)], vec(gate(), 0..3), 1..3).prop_map(|(states, evidence, gates, limit)| {
        let items = [states.concat(), evidence.concat(), gates.concat()].concat();
        format!(
            "workflow case {{\n{items}state s{LAST} done\nrole r0 {{ pulls; limit {limit} }}\nrole r1 {{ pulls }}\n}}\n"
        )
    })
}

/// Blockers come earlier in the list, and are never relatives, so there is no circle.
pub fn tasks() -> impl Strategy<Value = String> {
    let task = (
        any::<u8>(),
        0..4,
        clause("tags", Just("code".to_owned()), 0.3),
    );
    vec(task, 1..5).prop_map(|tasks| {
        let mut text = String::new();
        for (number, (blocker, shape, tags)) in tasks.into_iter().enumerate() {
            let blocker = Some(usize::from(blocker) % 5).filter(|&blocker| blocker < number);
            let after = blocker.map_or_else(String::new, |blocker| format!("after t{blocker}\n"));
            let child = if shape == 0 {
                format!("task child{number}\n")
            } else {
                String::new()
            };
            text += &format!("task t{number} {{\n{after}{tags}{child}}}\n");
        }
        format!("tasks case {{\n{text}}}\n")
    })
}

fn operation() -> impl Strategy<Value = String> {
    let scope = || select(&["task", "task", "all"][..]);
    let lock = weighted(0.4, (scope(), select(&["", "stale after 10s"][..])));
    let check = select(&["check;", "check;", "check; wait 1s;", "require mine;", ""][..]);
    let manner = select(&["", "", "", "if unchanged", "in place"][..]);
    let ending = select(&["", "", "; read task; require mine"][..]);
    (scope(), lock, check, manner, ending).prop_map(|(scope, lock, check, manner, ending)| {
        let steps = format!("read {scope}; {check} write {scope} {manner}{ending}");
        match lock {
            Some((scope, stale)) => format!("lock {scope} {stale}; {steps}; unlock {scope}"),
            None => steps,
        }
    })
}

pub fn protocol() -> impl Strategy<Value = String> {
    let timeouts = select(&["", "", "lease 5m", "lease 1m", "lease 20s; heartbeat 5s"][..]);
    (timeouts, operation(), operation()).prop_map(|(timeouts, claim, update)| {
        format!("protocol case {{\n{timeouts}\nclaim {{ {claim} }}\nupdate {{ {update} }}\n}}\n")
    })
}

/// `test` tells whether a case reached what it is about, and a quarter of them must.
pub fn for_cases<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value) -> bool) {
    let mut runner = TestRunner::new(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 100,
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let reached = Cell::new(0);
    let outcome = runner.run(&strategy, |value| {
        reached.set(reached.get() + u32::from(test(value)));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(
        reached.get() >= cases / 4,
        "only {} of {cases}",
        reached.get()
    );
}

#[test]
fn every_stored_run_replays() {
    let faults = select(&["none", "race=2", "crash", "stall=2", "race,crash,stall"][..]);
    let rules = select(&["strict", "strict", "task-graph-mcp"][..]);
    let source = (workflow(), tasks(), protocol()).prop_map(|(a, b, c)| a + &b + &c);
    for_cases(
        64,
        (source, faults, rules, 1..5),
        |(source, faults, rules, agents)| {
            let folder = Folder::new().with("case.wf", source);
            let output = folder.run(&format!(
            "simulate --use case.wf --workflow case --tasks case --protocol case --rules {rules} \
             --faults {faults} --agents {agents} --runs 4 --trace run.jsonl"
        ));
            assert!([0, 1, 3].contains(&output.status), "{output:?}");
            // Some of these protocols are refused for steps that make no sense together.
            if !folder.path().join("run.jsonl").exists() {
                assert_eq!(output.status, 1);
                return false;
            }
            let replayed = folder.run("replay run.jsonl");
            assert_eq!(replayed.status, 0, "{}", replayed.stdout);
            output.status == 1
        },
    );
}

#[test]
fn what_checks_clean_finishes_with_transactions() {
    for_cases(
        96,
        (workflow(), tasks(), 2..5),
        |(workflow, tasks, agents)| {
            let folder = Folder::new().with("case.wf", workflow + &tasks);
            let is_clean = folder.run("check case.wf").status == 0;
            if is_clean {
                let arguments = format!(
                    "--use case.wf --workflow case --tasks case --agents {agents} --faults race --runs 8"
                );
                Simulated::in_folder(&folder, &arguments).assert_clean();
            }
            is_clean
        },
    );
}
