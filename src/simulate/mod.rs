//! The driver that runs a scenario on a clock, with seeded chance, many times over.

mod agenda;
mod dice;
mod meter;
mod race;
mod run;
mod shrink;
mod sleepers;
mod statistics;
mod strikes;
mod timers;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::engine::{NamedStep, Setup, World};
use crate::model::{Keyword, Metric, Property};
use crate::replay::Counterexample;
use crate::workers::Workers;
use run::{Outcome, Runner};
pub use statistics::Estimate;
use statistics::Sample;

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
    pub runs: u64,
    /// The properties that some run violated.
    pub violations: BTreeMap<Property, Finding>,
    /// The runs that reached the limit on steps.
    pub cut_short: Option<Occurrence>,
    pub metrics: BTreeMap<Metric, Estimate>,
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

/// Calls `progress` with the number of runs that have just ended, from any thread.
pub fn simulate(setup: &Setup, options: Options, progress: impl Fn(u64) + Sync) -> Simulation {
    let start = World::new(setup);
    let next_run = AtomicU64::new(0);
    let batch = (4_096 / (setup.tasks.len() as u64 + 1)).max(1);
    let tallies = Workers::new(options.threads).each(|| {
        let mut runner = Runner::new(setup, &start);
        let mut tally = Tally::new();
        loop {
            let first = next_run.fetch_add(batch, Ordering::Relaxed);
            if first >= options.runs {
                return tally;
            }
            let end = options.runs.min(first + batch);
            for run in first..end {
                tally.add(run, &runner.run(options.seed.wrapping_add(run)));
            }
            progress(end - first);
        }
    });
    let tally = tallies.into_iter().fold(Tally::new(), Tally::merge);

    let occurrence = |count: Count| {
        let first_seed = options.seed.wrapping_add(count.first_run?);
        Some(Occurrence {
            runs: count.runs,
            first_seed,
        })
    };
    let finding = |(&property, count): (&Property, Count)| {
        let occurrence = occurrence(count)?;
        let steps = steps_of_run(setup, occurrence.first_seed);
        let counterexample = shrink::shrink(setup, &start, steps, property);
        Some((
            property,
            Finding {
                occurrence,
                counterexample,
            },
        ))
    };
    let estimate =
        |(&metric, sample): (&Metric, Sample)| (metric, sample.estimate(meter::scale(metric)));
    Simulation {
        seed: options.seed,
        runs: options.runs,
        violations: Property::ALL
            .iter()
            .zip(tally.violations)
            .filter_map(finding)
            .collect(),
        cut_short: occurrence(tally.cut_short),
        metrics: Metric::ALL
            .iter()
            .zip(tally.metrics)
            .map(estimate)
            .collect(),
    }
}

/// Every step of the run with this seed.
pub fn steps_of_run(setup: &Setup, seed: u64) -> Vec<NamedStep> {
    Runner::new(setup, &World::new(setup)).record(seed)
}

/// Sums of integers, which come out the same however the runs are shared among threads.
struct Tally {
    violations: Vec<Count>,
    cut_short: Count,
    metrics: Vec<Sample>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    runs: u64,
    first_run: Option<u64>,
}

impl Tally {
    fn new() -> Self {
        Self {
            violations: vec![Count::default(); Property::ALL.len()],
            cut_short: Count::default(),
            metrics: vec![Sample::default(); Metric::ALL.len()],
        }
    }

    fn add(&mut self, run: u64, outcome: &Outcome) {
        let one = Count {
            runs: 1,
            first_run: Some(run),
        };
        for (count, _) in self
            .violations
            .iter_mut()
            .zip(outcome.violated)
            .filter(|&(_, violated)| violated)
        {
            count.merge(one);
        }
        if outcome.cut_short {
            self.cut_short.merge(one);
        }
        for (sample, value) in self.metrics.iter_mut().zip(outcome.metrics) {
            sample.add(value);
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.violations
            .iter_mut()
            .zip(other.violations)
            .for_each(|(ours, theirs)| ours.merge(theirs));
        self.cut_short.merge(other.cut_short);
        self.metrics
            .iter_mut()
            .zip(other.metrics)
            .for_each(|(ours, theirs)| ours.merge(theirs));
        self
    }
}

impl Count {
    fn merge(&mut self, other: Self) {
        self.runs += other.runs;
        self.first_run = self.first_run.into_iter().chain(other.first_run).min();
    }
}
