//! Holds a result against a scenario's `expect` lines.

use serde::Serialize;

use crate::compile::Expectation;
use crate::engine::{PropertyId, Setup};
use crate::model::{Comparison, Metric, Verdict};
use crate::simulate::Simulation;
use crate::verify::Verification;

#[derive(Clone, Debug, Serialize)]
pub struct Judged {
    /// As it is written after `expect`.
    pub expectation: String,
    /// Absent when a limit was reached before it could be told.
    pub met: Option<bool>,
    pub found: String,
    /// It expects a violation that no run showed. That fails a simulation, and rules nothing out.
    #[serde(skip)]
    is_unsampled: bool,
}

impl Judged {
    /// What is wrong with a line that is not met.
    pub fn shortfall(&self) -> String {
        match self.is_unsampled {
            true => {
                "not shown: no run violated it, though `verify` may find one that does".to_owned()
            }
            false => format!("not met: {}", self.found),
        }
    }
}

pub fn is_expected(setup: &Setup, property: PropertyId) -> bool {
    let mut expectations = setup.scenario.expectations.iter();
    expectations
        .any(|expectation| expectation.value == Expectation::Verdict(property, Verdict::Violated))
}

/// Gives nothing when a limit was reached, unless that is what was expected.
pub fn is_met(expected: Verdict, found: Verdict) -> Option<bool> {
    (found == expected || found != Verdict::Inconclusive).then_some(found == expected)
}

/// A bound on a time or a rate is not met by runs that left work undone, however low their mean.
pub fn is_bound_met(
    simulation: &Simulation,
    metric: Metric,
    comparison: Comparison,
    bound: f64,
) -> Option<bool> {
    let is_within = comparison.holds(simulation.metrics[&metric].mean, bound);
    simulation
        .is_conclusive()
        .then_some(is_within && !lacks_finished_runs(simulation, metric))
}

/// A run that stops early would make a time look better than it is.
fn lacks_finished_runs(simulation: &Simulation, metric: Metric) -> bool {
    metric.needs_finished_runs() && simulation.has_unfinished_run
}

/// Runs are samples: they meet `holds` by showing no violation, which proves nothing.
pub fn of_simulation(setup: &Setup, simulation: &Simulation) -> Vec<Judged> {
    let is_complete = simulation.is_conclusive();
    let judge = |expectation: &Expectation| match *expectation {
        Expectation::Verdict(property, verdict) if setup.needs_witness(property) => {
            let is_seen = simulation.witnesses.contains_key(&property);
            Judged {
                expectation: as_written(setup, expectation),
                met: is_seen.then_some(verdict == Verdict::Holds),
                found: if is_seen { "seen" } else { "never seen" }.to_owned(),
                is_unsampled: false,
            }
        }
        Expectation::Verdict(property, verdict) => {
            let is_violated = simulation.violations.contains_key(&property);
            Judged {
                expectation: as_written(setup, expectation),
                met: (is_violated || is_complete)
                    .then_some(is_violated == (verdict == Verdict::Violated)),
                found: if is_violated {
                    "violated"
                } else {
                    "no violation found"
                }
                .to_owned(),
                is_unsampled: verdict == Verdict::Violated && !is_violated,
            }
        }
        Expectation::Bound(metric, comparison, bound) => {
            let mean = simulation.metrics[&metric].mean;
            Judged {
                expectation: as_written(setup, expectation),
                met: is_bound_met(simulation, metric, comparison, bound),
                found: match lacks_finished_runs(simulation, metric) {
                    true => format!("a run did not finish, so the mean of {mean} is no measure"),
                    false => format!("the mean is {mean}"),
                },
                is_unsampled: false,
            }
        }
    };
    setup
        .scenario
        .expectations
        .iter()
        .map(|expectation| judge(&expectation.value))
        .collect()
}

/// Leaves out bounds on metrics, which need a clock, and properties that were not asked for.
pub fn of_verification(setup: &Setup, verification: &Verification) -> Vec<Judged> {
    let judge = |expectation: &Expectation| {
        let Expectation::Verdict(property, verdict) = *expectation else {
            return None;
        };
        let found = verification.conclusions.get(&property)?.verdict();
        Some(Judged {
            expectation: as_written(setup, expectation),
            met: is_met(verdict, found),
            found: found.to_string(),
            is_unsampled: false,
        })
    };
    let expectations = setup.scenario.expectations.iter();
    expectations.filter_map(|it| judge(&it.value)).collect()
}

/// The lines that nothing judges, since a flag has changed the setup that they describe.
pub fn unjudged(setup: &Setup) -> Vec<String> {
    let expectations = setup.scenario.unjudged_expectations.iter();
    expectations
        .map(|it| as_written(setup, &it.value))
        .collect()
}

fn as_written(setup: &Setup, expectation: &Expectation) -> String {
    match *expectation {
        Expectation::Verdict(property, verdict) => {
            format!("{} {verdict}", setup.property_name(property))
        }
        Expectation::Bound(metric, comparison, bound) => format!("{metric} {comparison} {bound}"),
    }
}
