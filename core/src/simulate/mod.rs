//! The driver that runs a scenario on a clock, with seeded chance, many times over.

mod agenda;
mod blocked;
mod counts;
mod criticality;
mod event_queue;
mod fault_schedule;
mod merges;
mod meter;
mod observer;
mod race;
mod random;
mod run;
mod shares;
mod shrink;
mod statistics;
mod timers;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::engine::{NamedStep, PropertyId, Setup, World};
use crate::model::{Keyword, Metric};
use crate::replay::Counterexample;
use crate::workers::Workers;
pub use counts::Counts;
pub use criticality::critical_tasks;
use run::{Outcome, Runner};
pub use statistics::Estimate;
use statistics::Sample;

/// Under `routes any`, how many of its choices in a hundred an agent strays at, if it can.
pub const STRAY_PERCENT: u64 = 10;
/// A thread takes runs of about this many steps at a time, so that it soon notices a stop.
const BATCH_STEPS: u64 = 20_000;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The seed of the first run. Each later run has the next.
    pub seed: u64,
    pub runs: u64,
    pub threads: NonZeroUsize,
}

#[derive(Debug)]
pub struct Simulation {
    pub seed: u64,
    /// How many runs were made. Their seeds follow `seed` without a gap.
    pub runs: u64,
    /// Whether the caller stopped it before it had made all the runs that were asked for.
    pub is_interrupted: bool,
    /// The steps of all the runs together.
    pub steps: u64,
    /// The properties that some run violated.
    pub violations: BTreeMap<PropertyId, Finding>,
    /// The `sometimes` properties that came true in some run.
    pub witnesses: BTreeMap<PropertyId, Occurrence>,
    /// The runs that reached the limit on steps.
    pub cut_short: Option<Occurrence>,
    /// Whether some run left a task open, for whatever reason.
    pub has_unfinished_run: bool,
    pub metrics: BTreeMap<Metric, Estimate>,
    /// Over all the runs.
    pub counts: Counts,
    /// The metrics whose subject the scenario does not have. Compliance then reads 1, the others 0.
    pub nothing_to_count: BTreeSet<Metric>,
}

#[derive(Debug)]
pub struct Finding {
    pub occurrence: Occurrence,
    /// The first such run, without the steps that do not matter.
    pub counterexample: Counterexample,
}

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub runs: u64,
    pub first_seed: u64,
}

impl Simulation {
    /// Whether every run that was asked for was made, and none reached the limit on steps.
    pub fn is_conclusive(&self) -> bool {
        !self.is_interrupted && self.cut_short.is_none()
    }
}

/// Calls `keep_going` with the number of runs that have just ended, from any thread. If it gives
/// false, that thread starts no more runs.
pub fn simulate(
    setup: &Setup,
    options: Options,
    keep_going: impl Fn(u64) -> bool + Sync,
) -> Simulation {
    run_all(setup, options, &keep_going)
}

/// Is not generic, so that it is compiled once, and with this crate's optimisation.
fn run_all(
    setup: &Setup,
    options: Options,
    keep_going: &(dyn Fn(u64) -> bool + Sync),
) -> Simulation {
    let start = World::new(setup);
    let next_run = AtomicU64::new(0);
    let tallies = Workers::new(options.threads).each(|| {
        let mut runner = Runner::new(setup, &start);
        let (mut tally, mut batch) = (Tally::new(), 1);
        loop {
            let first = next_run.fetch_add(batch, Ordering::Relaxed);
            if first >= options.runs {
                break;
            }
            let end = options.runs.min(first + batch);
            let earlier_steps = tally.steps;
            for run in first..end {
                tally.add(run, &runner.run(options.seed.wrapping_add(run)));
            }
            // A thread ends every batch that it has taken, so the seeds have no gap.
            if !keep_going(end - first) {
                break;
            }
            let steps_each = (tally.steps - earlier_steps) / batch + 1;
            batch = (BATCH_STEPS / steps_each).clamp(1, 2 * batch);
        }
        tally.counts = runner.into_counts();
        tally
    });
    let tally = tallies.into_iter().fold(Tally::new(), Tally::merge);
    let runs = options.runs.min(next_run.into_inner());

    let occurrence = |count: Count| Occurrence {
        runs: count.runs,
        first_seed: options.seed.wrapping_add(count.first_run),
    };
    let seen = tally
        .seen
        .into_iter()
        .map(|(property, count)| (property, occurrence(count)));
    let (witnesses, violations): (BTreeMap<_, _>, BTreeMap<_, _>) =
        seen.partition(|&(property, _)| setup.needs_witness(property));
    let finding = |(property, occurrence): (PropertyId, Occurrence)| {
        let steps = steps_of_run(setup, occurrence.first_seed);
        let counterexample = shrink::shrink(setup, &start, steps, property);
        (
            property,
            Finding {
                occurrence,
                counterexample,
            },
        )
    };
    let estimate =
        |(&metric, sample): (&Metric, Sample)| (metric, sample.estimate(meter::scale(metric)));
    Simulation {
        seed: options.seed,
        runs,
        is_interrupted: runs < options.runs,
        steps: tally.steps,
        counts: tally.counts,
        violations: violations.into_iter().map(finding).collect(),
        witnesses,
        cut_short: tally.cut_short.map(occurrence),
        has_unfinished_run: tally.has_unfinished_run,
        nothing_to_count: Metric::ALL
            .iter()
            .copied()
            .filter(|&metric| meter::has_nothing_to_count(setup, metric))
            .collect::<BTreeSet<_>>(),
        metrics: Metric::ALL
            .iter()
            .zip(tally.metrics)
            .map(estimate)
            .collect::<BTreeMap<_, _>>(),
    }
}

/// Every step of the run with this seed, with the millisecond at which it took effect.
pub fn timeline(setup: &Setup, seed: u64) -> Vec<(u64, NamedStep)> {
    Runner::new(setup, &World::new(setup)).record(seed)
}

pub fn steps_of_run(setup: &Setup, seed: u64) -> Vec<NamedStep> {
    timeline(setup, seed)
        .into_iter()
        .map(|(_, step)| step)
        .collect()
}

/// Sums of integers, which come out the same however the runs are shared among threads.
struct Tally {
    seen: BTreeMap<PropertyId, Count>,
    cut_short: Option<Count>,
    has_unfinished_run: bool,
    steps: u64,
    metrics: Vec<Sample>,
    counts: Counts,
}

#[derive(Clone, Copy)]
struct Count {
    runs: u64,
    first_run: u64,
}

impl Tally {
    fn new() -> Self {
        Self {
            seen: BTreeMap::new(),
            cut_short: None,
            has_unfinished_run: false,
            steps: 0,
            counts: Counts::default(),
            metrics: vec![Sample::default(); Metric::ALL.len()],
        }
    }

    fn add(&mut self, run: u64, outcome: &Outcome) {
        let one = Count {
            runs: 1,
            first_run: run,
        };
        self.count(
            outcome.seen.iter().map(|&property| (property, one)),
            outcome.cut_short.then_some(one),
        );
        self.has_unfinished_run |= outcome.is_unfinished;
        self.steps += outcome.steps;
        for (sample, value) in self.metrics.iter_mut().zip(outcome.metrics) {
            sample.add(value);
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.count(other.seen, other.cut_short);
        self.has_unfinished_run |= other.has_unfinished_run;
        self.steps += other.steps;
        self.counts.add(&other.counts);
        self.metrics
            .iter_mut()
            .zip(other.metrics)
            .for_each(|(ours, theirs)| ours.merge(theirs));
        self
    }

    fn count(
        &mut self,
        seen: impl IntoIterator<Item = (PropertyId, Count)>,
        cut_short: Option<Count>,
    ) {
        for (property, more) in seen {
            self.seen
                .entry(property)
                .and_modify(|count| *count = count.plus(more))
                .or_insert(more);
        }
        self.cut_short = self
            .cut_short
            .into_iter()
            .chain(cut_short)
            .reduce(Count::plus);
    }
}

impl Count {
    fn plus(self, other: Self) -> Self {
        Self {
            runs: self.runs + other.runs,
            first_run: self.first_run.min(other.first_run),
        }
    }
}
