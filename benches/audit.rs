//! The speed of `audit` on a million events, beside a Python script that only counts and times moves.
//!
//! Needs `python3`.

#![allow(clippy::disallowed_methods, reason = "the inputs are real files")]

#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod support;

use std::fmt::Write;
use std::path::Path;
use std::process::{Command, ExitCode};

use support::{Measured, Table, Target, flowlock, measure_best};

const EVENTS: usize = 1_000_000;
/// The states that each task goes through in the workflow `swarm`.
const ROUTE: [&str; 5] = ["pending", "working", "pending", "working", "completed"];

const PEER: &str = r#"
import collections, csv, datetime, json, statistics, sys
file = open(sys.argv[1])
records = csv.DictReader(file) if sys.argv[1].endswith("csv") else map(json.loads, file)
tasks = collections.defaultdict(list)
for it in records:
    tasks[it["task"]].append((datetime.datetime.fromisoformat(it["time"]), it["state"]))
moves, stays = collections.Counter(), collections.defaultdict(list)
for events in tasks.values():
    events.sort(key=lambda it: it[0])
    for (start, old), (end, new) in zip(events, events[1:]):
        moves[old, new] += 1
        stays[old].append((end - start).total_seconds())
print(json.dumps({"moves": len(moves), "median_s": statistics.median(stays["working"])}))
"#;

fn main() -> ExitCode {
    let mut table = Table::default();
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    for (heading, name) in [("JSON lines", "log.jsonl"), ("CSV", "log.csv")] {
        table.heading(&format!("A million events as {heading}"));
        let path = folder.path().join(name);
        let small = audit(&path, EVENTS / 10);
        let large = audit(&path, EVENTS);
        let peer = measure_best(Command::new("python3").args(["-c", PEER]).arg(&path), &[0]);
        assert_same_results(&large, &peer);
        table.row("flowlock, with a workflow", large.cpu_seconds, "CPU s");
        table.row("", large.peak_megabytes, "MB at the peak");
        table.row("Python, without one", peer.cpu_seconds, "CPU s");
        let speed = peer.cpu_seconds / large.cpu_seconds;
        table.row_with_target(
            "Python's time over flowlock's",
            speed,
            "times",
            Target::AtLeast(1.0),
        );
        let growth = large.cpu_seconds / small.cpu_seconds;
        table.row_with_target(
            "the time, over that for a tenth",
            growth,
            "times",
            Target::AtMost(15.0),
        );
    }
    table.finish()
}

fn audit(path: &Path, events: usize) -> Measured {
    let is_csv = path.extension().is_some_and(|it| it == "csv");
    std::fs::write(path, log(events, is_csv)).expect("the input can be written");
    let measured = measure_best(
        flowlock("audit --workflow swarm --format json").arg(path),
        &[0],
    );
    assert_eq!(measured.json()["events"], events);
    measured
}

fn assert_same_results(ours: &Measured, peer: &Measured) {
    let (ours, peer) = (ours.json(), peer.json());
    assert_eq!(peer["moves"], ours["moves"].as_array().map_or(0, Vec::len));
    assert_eq!(ours["states"][1]["median_s"], peer["median_s"]);
}

/// One event a second, of a thousand tasks at a time whose names are in no order.
fn log(events: usize, is_csv: bool) -> String {
    let mut text = String::from(if is_csv {
        "task,time,state,agent\n"
    } else {
        ""
    });
    for second in 0..events {
        let number = second / (1_000 * ROUTE.len()) * 1_000 + second % 1_000;
        let task = format!("app-{:08x}", (number as u32).wrapping_mul(0x9e37_79b9));
        let (day, hour, minute) = (1 + second / 86_400, second / 3_600 % 24, second / 60 % 60);
        let time = format!(
            "2026-03-{day:02}T{hour:02}:{minute:02}:{:02}+00:00",
            second % 60
        );
        let (state, agent) = (ROUTE[second / 1_000 % ROUTE.len()], number % 50);
        let _ = match is_csv {
            true => writeln!(text, "{task},{time},{state},worker-{agent}"),
            false => writeln!(
                text,
                r#"{{"task":"{task}","time":"{time}","state":"{state}","agent":"worker-{agent}"}}"#
            ),
        };
    }
    text
}
