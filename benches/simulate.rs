//! The speed and memory of `simulate`, beside a SimPy model of the same pool.
//!
//! Needs `python3` with the package `simpy`.

mod support;

use std::process::{Command, ExitCode};

use support::{
    Measured, Table, Target, flowlock, measure, measure_best, measure_in_rounds, median, repository,
};

const POOL: &str = "simulate --workflow examples/pool.wf --pick random --format json";
const SMALL_RACE: &str = "--protocol last-write-wins --agents 3 --tasks chains:5x3";

/// How often each of the commands in a close comparison is run.
const ROUNDS: usize = 11;

fn main() -> ExitCode {
    let mut table = Table::default();
    beside_simpy(&mut table);
    as_the_pool_grows(&mut table);
    as_the_runs_grow(&mut table);
    under_each_workflow(&mut table);
    whole_teams(&mut table);
    table.finish()
}

fn beside_simpy(table: &mut Table) {
    const RUNS: u32 = 200_000;
    table.heading("3 agents, chains:5x3, last-write-wins, random picks");

    // The script times itself, which leaves Python's start out of its figure.
    let mut simpy = Command::new("python3");
    simpy.arg(repository().join("benches/peers/pool_simpy.py"));
    simpy.args(["--agents=3", "--chains=5", "--length=3", "--runs=10000"]);
    simpy.args(["--protocol=last-write-wins", "--pick=random"]);
    let command = |threads| {
        flowlock(&format!(
            "{POOL} {SMALL_RACE} --runs {RUNS} --threads {threads}"
        ))
    };
    // The runs have double claims, for which flowlock exits with 1.
    let rounds = measure_in_rounds(
        ROUNDS,
        [
            (&mut simpy, &[0]),
            (&mut command(1), &[1]),
            (&mut command(2), &[1]),
        ],
    );
    let their_speed = |theirs: &Measured| number(&theirs.json()["runs_per_cpu_s"]);
    let our_speed = |ours: &Measured| f64::from(RUNS) / ours.cpu_seconds;
    let (ratio, [theirs, ours, _]) = median(&rounds, |[theirs, ours, _]| {
        our_speed(ours) / their_speed(theirs)
    });
    table.row("SimPy", their_speed(theirs), "runs/CPU s");
    table.row("flowlock", our_speed(ours), "runs/CPU s");
    table.row_with_target("flowlock over SimPy", ratio, "times", Target::AtLeast(40.0));

    let (gain, _) = median(&rounds, |[_, one, two]| one.wall_seconds / two.wall_seconds);
    table.row("two threads over one", gain, "times");

    // A speed is worth comparing only if both ran the same model.
    let (ours, theirs) = (
        &ours.json()["metrics"]["wall_clock_s"],
        &theirs.json()["makespan_s"],
    );
    let gap = (number(&ours["mean"]) - number(&theirs["mean"])).abs();
    let error = number(&ours["ci95"]).hypot(number(&theirs["ci95"])) / 1.96;
    table.row_with_target(
        "gap between the mean makespans",
        gap / error,
        "std. errors",
        Target::AtMost(4.0),
    );
}

fn as_the_pool_grows(table: &mut Table) {
    table.heading("The cost of a step, with last-write-wins and random picks");
    let cost = |label, size| {
        let arguments = format!("{POOL} --protocol last-write-wins --threads 1 {size}");
        let nanoseconds = cost_of_a_step(&measure_best(&mut flowlock(&arguments), &[0, 1]));
        table.row(label, nanoseconds, "CPU ns");
        nanoseconds
    };
    let small = cost(
        "1,000 tasks, 10 agents",
        "--tasks chains:100x10 --agents 10 --runs 4000",
    );
    let large = cost(
        "10,000 tasks, 100 agents",
        "--tasks chains:1000x10 --agents 100 --runs 400",
    );
    table.row_with_target(
        "the larger over the smaller",
        large / small,
        "times",
        Target::AtMost(3.0),
    );
}

fn as_the_runs_grow(table: &mut Table) {
    table.heading("Peak memory, for the first model");
    let peak = |label, runs| {
        let arguments = format!("{POOL} {SMALL_RACE} --threads 2 --runs {runs}");
        let megabytes = measure(&mut flowlock(&arguments), &[1]).peak_megabytes;
        table.row(label, megabytes, "MB");
        megabytes
    };
    let (few, many) = (peak("1,000 runs", 1_000), peak("1,000,000 runs", 1_000_000));
    // One byte kept for each run would show.
    table.row_with_target("growth", many - few, "MB", Target::AtMost(0.9));
}

fn under_each_workflow(table: &mut Table) {
    // In a short round, the speed of the machine is less likely to change.
    const STEPS: f64 = 3e6;
    table.heading("The cost of a step on `benchmark`");
    let with_runs = |workflow: &str, runs: f64| {
        let arguments = "simulate benchmark --threads 1 --format json";
        flowlock(&format!("{arguments} --workflow {workflow} --runs {runs}"))
    };
    let command = |workflow: &str| {
        let trial = measure(&mut with_runs(workflow, 100.0), &[0, 1]).json();
        let steps_per_run = number(&trial["steps"]) / number(&trial["runs"]);
        with_runs(workflow, (STEPS / steps_per_run).round())
    };
    let standard = measure(&mut flowlock("list --format json"), &[0]).json();
    let workflows = standard["workflows"]
        .as_array()
        .expect("it lists workflows");
    let names = workflows
        .iter()
        .map(|it| it["name"].as_str().expect("each has a name"));
    for name in names.filter(|&name| name != "swarm") {
        let rounds = measure_in_rounds(
            ROUNDS,
            [
                (&mut command(name), &[0, 1]),
                (&mut command("swarm"), &[0, 1]),
            ],
        );
        let (ratio, [own, swarm]) = median(&rounds, |[own, swarm]| {
            cost_of_a_step(own) / cost_of_a_step(swarm)
        });
        table.row(name, cost_of_a_step(own), "CPU ns");
        table.row("swarm, in the same round", cost_of_a_step(swarm), "CPU ns");
        let label = format!("{name} over swarm");
        table.row_with_target(&label, ratio, "times", Target::AtMost(1.5));
    }
}

fn whole_teams(table: &mut Table) {
    table.heading("The standard workflows on `benchmark`, 1,000 runs each");
    let arguments = "compare --scenario benchmark --runs 1000 --threads 1";
    let seconds = measure_best(&mut flowlock(arguments), &[0]).cpu_seconds;
    table.row_with_target("compare", seconds, "CPU s", Target::AtMost(10.0));
}

/// In nanoseconds of CPU time.
fn cost_of_a_step(measured: &Measured) -> f64 {
    measured.cpu_seconds * 1e9 / number(&measured.json()["steps"])
}

fn number(value: &serde_json::Value) -> f64 {
    value.as_f64().expect("the report has this figure")
}
