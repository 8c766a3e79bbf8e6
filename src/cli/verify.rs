//! `flowlock verify`.

use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;

use super::driving::{self, Threads};
use super::options::{Format, keyword};
use super::progress::Progress;
use super::status::{Outcome, Status, Stop};
use super::{output, setup};
use crate::engine::Setup;
use crate::expect;
use crate::model::Verdict;
use crate::report::runs::verification::Report;
use crate::verify::{self, Options, Reduce, STATES_MAX, Verification};

const EXAMPLES: &str = "\
Examples:
  flowlock verify --protocol lock-file --tasks chains:3x2
  flowlock verify --protocol lease --faults stall --agents 2 --trace run.jsonl
  flowlock verify dag-race --property exclusive-claim";

/// Try every order of the agents' steps, and prove each property or show how it is violated
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A scenario, by name or path. Without one, the flags and their defaults describe the team
    scenario: Option<String>,

    /// Check only this property. Repeat it, or list several with commas [default: all]
    #[arg(long = "property", value_name = "P", value_delimiter = ',')]
    properties: Vec<String>,

    /// Whether to skip states that are just like others. The verdicts are the same
    #[arg(long, value_name = "WHICH", default_value = "all", value_parser = keyword::<Reduce>())]
    reduce: Reduce,

    /// Give up after this many states [default: as many as fit in 1 GiB]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=STATES_MAX))]
    max_states: Option<u64>,

    #[command(flatten)]
    threads: Threads,

    /// Store the first counterexample for `replay`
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
    let named = arguments.properties.iter();
    let options = Options {
        properties: named
            .map(|name| verify::property(&setup, name.trim()).map_err(Stop::Usage))
            .collect::<Result<_, _>>()?,
        reduce: arguments.reduce,
        states_max: arguments.max_states,
        threads: arguments.threads.count(),
    };
    let verification = search(&setup, options);
    let report = Report {
        setup: &setup,
        request: &request,
        verification: &verification,
    };
    driving::print(
        arguments.format,
        || report.text(output::style()),
        || report.json(),
    )?;

    let is_unexpected = |property| !expect::is_expected(&setup, property);
    if let Some(path) = &arguments.trace {
        let examples = verification.counterexamples();
        match examples.min_by_key(|example| !is_unexpected(example.property)) {
            Some(example) => {
                let (steps, property) = (example.all_steps(), Some(example.property));
                driving::store_trace(path, &setup, &bundle, steps, property)?;
            }
            None => output::note("note: there is no counterexample, so no trace was stored\n"),
        }
    }
    Ok(driving::status(
        verification
            .with_verdict(Verdict::Violated)
            .any(is_unexpected),
        &expect::of_verification(&setup, &verification),
        verification.with_verdict(Verdict::Inconclusive).count() > 0,
    ))
}

/// Shows its progress. Ctrl-C ends the search with what it has, and a second one ends the program.
pub fn search(setup: &Setup, options: Options) -> Verification {
    static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
    // This fails if an earlier search has set the handler, or if there can be none. Neither matters.
    let _ = ctrlc::set_handler(|| {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(Status::Inconclusive as i32);
        }
    });
    let display = Progress::of_search();
    verify::verify(setup, options, |progress| {
        display.show(progress);
        !IS_INTERRUPTED.load(Ordering::Relaxed)
    })
}
