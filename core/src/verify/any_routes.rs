//! Looks past a pass on the shortest routes, at what the agents' other legal moves can do.

use super::{End, Limit, Options, Progress, Verification, verify};
use crate::engine::{PropertyId, Setup};
use crate::expect;
use crate::model::{Routing, Verdict};
use crate::replay::Counterexample;

/// It may try this many moves, or a share of those of the first search if that is more. A move
/// costs more here, so the share is well below one.
const MOVES_MIN: u64 = 100_000;
const SHARE: u64 = 8;

/// A search of the same scenario under `routes any`. What it finds are warnings.
#[derive(Debug)]
pub struct AnyRoutes {
    pub setup: Setup,
    pub counterexamples: Vec<Counterexample>,
    /// Whether it has a verdict on every property that it was asked about.
    pub is_conclusive: bool,
    pub states: u64,
    pub moves_max: u64,
    /// Whether that is what stopped it, and not a limit of the caller's.
    pub is_over_budget: bool,
}

impl AnyRoutes {
    /// `options` names the properties that hold on the shortest routes, by a search of so many
    /// moves. Gives nothing if the scenario says which routes it wants.
    pub fn search(
        setup: &Setup,
        mut options: Options,
        moves: u64,
        mut limit_reached: impl FnMut(Progress) -> Option<Limit>,
    ) -> Option<Self> {
        // More runs cannot take an example away.
        options
            .properties
            .retain(|&property| !setup.needs_witness(property));
        if setup.scenario.routes.is_some() || options.properties.is_empty() {
            return None;
        }
        let mut scenario = setup.scenario.clone();
        scenario.routes = Some(Routing::Any);
        let setup = Setup::new(scenario).expect("the routes have no part in any limit");
        let (moves_max, asked) = (MOVES_MIN.max(moves / SHARE), options.properties.len());
        let mut is_over_budget = false;
        let found = verify(&setup, options, |so_far| {
            // An interruption is the one limit after which a search does nothing more.
            is_over_budget = so_far.moves > moves_max;
            let stops = is_over_budget || limit_reached(so_far).is_some();
            stops.then_some(Limit::Interrupted)
        });
        let counterexamples: Vec<_> = found.counterexamples().cloned().collect();
        Some(Self {
            is_conclusive: !matches!(found.end, End::Limit(_)) || counterexamples.len() == asked,
            counterexamples,
            states: found.states,
            moves_max,
            is_over_budget,
            setup,
        })
    }

    /// The search that follows a verification in which nothing unexpected was found.
    pub fn after(
        setup: &Setup,
        first: &Verification,
        options: Options,
        limit_reached: impl FnMut(Progress) -> Option<Limit>,
    ) -> Option<Self> {
        let is_unexpected = |property: PropertyId| !expect::is_expected(setup, property);
        let passes = !matches!(first.end, End::Limit(_))
            && !first.with_verdict(Verdict::Violated).any(is_unexpected);
        let properties = first
            .with_verdict(Verdict::Holds)
            .filter(|_| passes)
            .collect();
        Self::search(
            setup,
            Options {
                properties,
                ..options
            },
            first.moves,
            limit_reached,
        )
    }
}
