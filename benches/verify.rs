//! The speed and memory of `verify`, beside SPIN and Stateright on models of the same pool.
//!
//! Needs SPIN, a C compiler and GNU time. Builds the Stateright model with Cargo.

mod support;

use std::path::Path;
use std::process::{Command, ExitCode};

use support::{
    Measured, Table, Target, flowlock, measure, measure_best, measure_in_rounds, median, repository,
};

const POOL: &str =
    "verify --workflow examples/pool.wf --protocol lock-file --routes shortest --format json";

fn main() -> ExitCode {
    let mut table = Table::default();
    beside_stateright(&mut table);
    beside_spin(&mut table);
    on_a_life_cycle(&mut table);
    without_peers(&table);
    table.finish()
}

fn beside_stateright(table: &mut Table) {
    table.heading("3 agents, chains:5x3, lock-file, one thread");
    let theirs = measure(stateright().args(["3", "5", "3", "--symmetry"]), &[0]);
    let their_states = field(&theirs, "states");
    show(table, "Stateright with symmetry", their_states, &theirs);
    let mut compare = |label, flags: &str, least_gain| {
        let ours = measure_best(&mut pool(&format!("{flags} --threads 1")), &[0]);
        show(table, label, states(&ours), &ours);
        let gain = theirs.cpu_seconds / ours.cpu_seconds;
        let target = Target::AtLeast(least_gain);
        table.row_with_target("Stateright's time over this", gain, "times", target);
        ours.peak_megabytes
    };
    compare("flowlock", "--agents 3", 150.0);
    compare(
        "flowlock, on dag-race's tasks",
        "--agents 3 --tasks dag-race",
        15.0,
    );
    let megabytes = compare("flowlock, 5 agents", "--agents 5", 4.0);
    table.row_with_target("its memory", megabytes, "MB", Target::AtMost(100.0));
}

fn beside_spin(table: &mut Table) {
    table.heading("3 agents, chains:4x3, lock-file, no reductions");
    let mut spin = Command::new(repository().join("benches/peers/spin-verdict"));
    spin.args(["lock-file", "none", "all", "3", "4", "3"]);
    spin.envs([
        ("MODEL", "-DLITERAL"),
        ("PAN", "-DNOREDUCE"),
        ("CPU", "300"),
    ]);
    let plain = |threads| {
        let flags = "--agents 3 --tasks chains:4x3 --reduce none --max-states 100000000";
        pool(&format!("{flags} --threads {threads}"))
    };
    let mut rounds = measure_in_rounds(
        5,
        [
            (&mut spin, &[0]),
            (&mut plain(1), &[0]),
            (&mut plain(2), &[0]),
        ],
    );
    // The script reports the search apart from the time that its model takes to compile.
    for [theirs, ..] in &mut rounds {
        theirs.cpu_seconds = field(theirs, "pan_cpu_s");
    }
    let (gain, [theirs, ours, _]) = median(&rounds, |[theirs, ours, _]| {
        (states(ours) / ours.cpu_seconds) / (field(theirs, "states") / theirs.cpu_seconds)
    });
    show(
        table,
        "SPIN, literal model",
        field(theirs, "states"),
        theirs,
    );
    show(table, "flowlock", states(ours), ours);
    table.row_with_target(
        "flowlock's states a second over SPIN's",
        gain,
        "times",
        Target::AtLeast(1.5),
    );
    let (gain, _) = median(&rounds, |[_, one, two]| one.wall_seconds / two.wall_seconds);
    table.row_with_target(
        "two threads over one, on the wall clock",
        gain,
        "times",
        Target::AtLeast(1.6),
    );
}

/// The Promela model has no step for looking or working. With `-DKEEP_DEAD` it has the variables
/// of the workflow, and without that it also forgets each as soon as its author knows it to be dead.
fn on_a_life_cycle(table: &mut Table) {
    table.heading("reviewed-change, 3 agents, chains:3x1, one thread");
    let arguments = "verify reviewed-change --use benches/peers/reviewed-change.wf --agents 3 \
        --tasks chains:3x1 --routes shortest --threads 1 --format json";
    let ours = measure_best(&mut flowlock(arguments), &[0]);
    show(table, "flowlock", states(&ours), &ours);
    for (label, switches) in [
        ("SPIN", "-DKEEP_DEAD"),
        ("SPIN, dead variables cleared", ""),
    ] {
        let mut spin = Command::new(repository().join("benches/peers/spin-reviewed-change"));
        spin.args(["shortest", "3", "3", "1"])
            .env("MODEL", switches);
        // Both end with status 0 only if every property holds.
        let mut theirs = measure(&mut spin, &[0]);
        theirs.cpu_seconds = field(&theirs, "pan_cpu_s");
        show(table, label, field(&theirs, "states"), &theirs);
        let gain = theirs.cpu_seconds / ours.cpu_seconds;
        table.row_with_target(
            "its time over flowlock's",
            gain,
            "times",
            Target::AtLeast(10.0),
        );
    }
}

fn without_peers(table: &Table) {
    table.heading("7 agents, chains:5x3, lock-file, one thread");
    let ours = measure(&mut pool("--agents 7 --threads 1"), &[0]);
    show(table, "flowlock", states(&ours), &ours);
}

fn pool(flags: &str) -> Command {
    flowlock(&format!("{POOL} {flags}"))
}

fn stateright() -> Command {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stateright-pool");
    let mut build = Command::new(env!("CARGO"));
    build.current_dir(repository().join("benches/peers/stateright-pool"));
    build.args(["build", "--release", "--locked", "--quiet"]);
    build.args(["--examples", "--target-dir"]);
    measure(build.arg(&folder), &[0]);
    Command::new(folder.join("release/examples/stateright-pool"))
}

fn show(table: &Table, label: &str, states: f64, measured: &Measured) {
    table.row(label, states, "states");
    table.row("", measured.cpu_seconds, "CPU s");
    table.row("", measured.peak_megabytes, "MB at the peak");
}

fn states(ours: &Measured) -> f64 {
    ours.json()["states"]
        .as_f64()
        .expect("the report has a count")
}

/// A figure that a peer prints as `name=value`.
fn field(theirs: &Measured, name: &str) -> f64 {
    let mut pairs = theirs
        .stdout
        .split_whitespace()
        .filter_map(|word| word.split_once('='));
    let value = pairs
        .find(|&(key, _)| key == name)
        .and_then(|(_, value)| value.parse().ok());
    value.expect("the peer prints this figure")
}
