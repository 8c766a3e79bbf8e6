//! `flowlock simulate`.

use clap::Args;

use super::driving::{self, Threads};
use super::options::Format;
use super::progress::Progress;
use super::status::Outcome;
use super::{output, setup};
use crate::expect;
use crate::report::runs::simulation::Report;
use crate::simulate::{self, Options};

const EXAMPLES: &str = "\
Examples:
  flowlock simulate dag-race
  flowlock simulate --protocol write-then-verify --faults race --runs 100
  flowlock simulate --workflow team.wf --tasks export.json --agents 4 --trace run.jsonl";

/// Run a team of simulated agents many times, and report races, stuck runs and timings
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A scenario, by name or path. Without one, the flags and their defaults describe the run
    scenario: Option<String>,

    /// The seed of the first run. Each later run has the next
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,

    /// How many runs to make
    #[arg(long, value_name = "N", default_value_t = 1_000, value_parser = clap::value_parser!(u64).range(1..=1 << 40))]
    runs: u64,

    #[command(flatten)]
    threads: Threads,

    /// Store a run for `replay`: the first violation, shrunk, or else the first run
    #[arg(long, value_name = "FILE")]
    trace: Option<String>,

    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    setup: setup::Setup,
}

pub fn run(arguments: Arguments) -> Outcome {
    let request = arguments.setup.into_request(arguments.scenario);
    let (setup, bundle) = driving::prepare(setup::load(&request, arguments.format)?)?;
    let options = Options {
        seed: arguments.seed,
        runs: arguments.runs,
        threads: arguments.threads.count(),
    };
    let progress = Progress::of_runs(options.runs);
    let simulation = simulate::simulate(&setup, options, |runs| progress.advance(runs));
    drop(progress);

    let report = Report {
        setup: &setup,
        request: &request,
        simulation: &simulation,
    };
    driving::print(
        arguments.format,
        || report.text(output::style()),
        || report.json(),
    )?;

    let found = simulation
        .violations
        .values()
        .map(|finding| &finding.counterexample);
    let unexpected = found
        .clone()
        .find(|example| !expect::is_expected(&setup, example.property));
    if let Some(path) = &arguments.trace {
        match unexpected.or(found.into_iter().next()) {
            Some(example) => driving::store_trace(
                path,
                &setup,
                &bundle,
                example.all_steps(),
                Some(example.property),
            )?,
            None => driving::store_trace(
                path,
                &setup,
                &bundle,
                simulate::steps_of_run(&setup, options.seed),
                None,
            )?,
        }
    }
    let judged = expect::of_simulation(&setup, &simulation);
    Ok(driving::status(
        unexpected.is_some(),
        &judged,
        simulation.cut_short.is_some(),
    ))
}
