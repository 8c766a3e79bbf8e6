//! Looks again, a step at a time, for the counterexamples that were found with transactions.

use std::collections::BTreeMap;

use super::space::Reductions;
use super::{Conclusion, End, Limit, Options, Progress, Verification, explore};
use crate::engine::Setup;

/// It may store this many states, or as many as the first search if that is more.
const STATES_MIN: u64 = 500_000;

/// Replaces each counterexample by the one that the second search finds, unless that is worse.
pub fn shorten(
    setup: &Setup,
    options: Options,
    first: &mut Verification,
    limit_reached: &mut dyn FnMut(Progress) -> Option<Limit>,
) {
    let properties: Vec<_> = first.counterexamples().map(|it| it.property).collect();
    let is_stopped = matches!(first.end, End::Limit(Limit::Interrupted | Limit::Time(_)));
    if !first.has_transactions || properties.is_empty() || is_stopped {
        return;
    }
    let options = Options {
        properties,
        ..options
    };
    let (states_max, earlier_moves) = (STATES_MIN.max(first.states), first.moves);
    let mut second = explore(setup, &options, Reductions::Symmetry, &mut |so_far| {
        let moves = earlier_moves + so_far.moves;
        limit_reached(Progress { moves, ..so_far })
            .or((so_far.states > states_max).then_some(Limit::States(states_max)))
    });
    for (property, found) in second.conclusions {
        // One that needs no caveat is better than a shorter one that does.
        let rank = |it: &Conclusion, caveats: &BTreeMap<_, _>| {
            let length = it.counterexample()?.steps.len();
            Some((caveats.contains_key(&property), length))
        };
        let earlier = rank(&first.conclusions[&property], &first.caveats);
        if rank(&found, &second.caveats).is_some_and(|it| Some(it) <= earlier) {
            first.conclusions.insert(property, found);
            first.caveats.remove(&property);
            first.caveats.extend(second.caveats.remove_entry(&property));
        }
    }
}
