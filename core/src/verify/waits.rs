//! Checks what a search assumed about how long timers wait for other agents.
//!
//! A search begins by assuming that they never wait long enough to run out. It notes the waiting
//! on each move, and the longest path through those moves then bounds the real wait. If that is
//! too long for a timeout that was withheld, the search is made again with the longer bound. If
//! not, no real run can leave the states that were searched: its first step out would be such a
//! timeout, after a wait that lies within them.

use super::Limit;
use super::expansion::Source;
use super::memory::Budget;
use super::paged::Paged;
use super::store::StateNumber;
use crate::timing::{Charges, FOR_EVER, PerKind, TimerKind};

/// A path that still grows after this many sweeps is taken to contain a cycle.
const SWEEPS_MAX: usize = 256;

const NO_STATE: StateNumber = StateNumber::MAX;

/// For each kind of timer, the least and the most waiting that a withheld timeout lacked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Withheld([Option<(u64, u64)>; TimerKind::ALL.len()]);

/// The moves during which some timer has waited, for each kind of timer.
pub struct WaitGraph {
    assumed: PerKind,
    edges: [Paged<Edge>; TimerKind::ALL.len()],
}

#[derive(Clone, Copy)]
struct Edge {
    /// [`NO_STATE`] if no timer of its kind had waited before the move, so that a path begins here.
    from: StateNumber,
    to: StateNumber,
    millis: u64,
}

impl Withheld {
    pub fn note(&mut self, kind: TimerKind, slack: u64) {
        let (least, most) = self.0[kind as usize].get_or_insert((slack, slack));
        (*least, *most) = (slack.min(*least), slack.max(*most));
    }

    pub fn merge(&mut self, other: Self) {
        for (kind, range) in TimerKind::ALL.into_iter().zip(other.0) {
            range
                .into_iter()
                .flat_map(<[u64; 2]>::from)
                .for_each(|it| self.note(kind, it));
        }
    }

    pub fn is_empty(self) -> bool {
        self.0.iter().all(Option::is_none)
    }
}

impl WaitGraph {
    pub fn new(assumed: PerKind) -> Self {
        Self {
            assumed,
            edges: std::array::from_fn(|_| Paged::new(1)),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.edges.iter().map(Paged::bytes).sum()
    }

    pub fn add(
        &mut self,
        source: &Source,
        to: StateNumber,
        charges: Charges,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        for (kind, edges) in self.edges.iter_mut().enumerate() {
            if let Some(millis) = charges[kind].filter(|_| self.assumed[kind] != FOR_EVER) {
                let from = if source.has_waited[kind] {
                    source.state
                } else {
                    NO_STATE
                };
                edges.push_value(Edge { from, to, millis }, budget)?;
            }
        }
        Ok(())
    }

    /// The bounds to search again with, if those that were assumed are too short. A bound that is
    /// too short a second time is dropped, so that there are few searches.
    pub fn longer_bounds(
        &self,
        withheld: Withheld,
        states: usize,
        budget: &mut Budget,
    ) -> Option<PerKind> {
        let mut bounds = self.assumed;
        for ((bound, edges), slack) in bounds.iter_mut().zip(&self.edges).zip(withheld.0) {
            let Some((least, most)) = slack else {
                continue;
            };
            let longest = longest_path(edges, states, most, budget);
            if longest > least {
                *bound = if *bound == 0 { longest } else { FOR_EVER };
            }
        }
        (bounds != self.assumed).then_some(bounds)
    }
}

/// Gives [`FOR_EVER`] for anything over `enough`. Most edges lead to a later state, and they are in
/// the order of their sources, so a few sweeps settle a graph that has no cycle.
fn longest_path(edges: &Paged<Edge>, states: usize, enough: u64, budget: &mut Budget) -> u64 {
    let Ok(mut ending_at) = budget.allocate::<u64>(states) else {
        return FOR_EVER;
    };
    ending_at.resize(states, 0);
    let (mut longest, mut has_grown) = (0, true);
    for _ in 0..SWEEPS_MAX {
        if !has_grown || longest > enough {
            break;
        }
        has_grown = false;
        for Edge { from, to, millis } in (0..edges.len()).map(|row| edges.value(row)) {
            let length = ending_at
                .get(from as usize)
                .map_or(millis, |it| it.saturating_add(millis));
            if length > ending_at[to as usize] {
                (ending_at[to as usize], has_grown) = (length, true);
                longest = longest.max(length);
            }
        }
    }
    budget.free(ending_at);
    if has_grown || longest > enough {
        FOR_EVER
    } else {
        longest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn longest(edges: &[(StateNumber, StateNumber, u64)], enough: u64) -> u64 {
        let (mut table, mut budget) = (Paged::new(1), Budget::UNLIMITED);
        for &(from, to, millis) in edges {
            table
                .push_value(Edge { from, to, millis }, &mut budget)
                .unwrap();
        }
        longest_path(&table, 4, enough, &mut budget)
    }

    #[test]
    fn a_path_may_lead_back_to_an_earlier_state() {
        let edges = [(0, 1, 1), (0, 2, 5), (1, 3, 10), (2, 1, 2)];
        assert_eq!(longest(&edges, 17), 17);
        assert_eq!(longest(&edges, 16), FOR_EVER);
    }

    #[test]
    fn a_wait_that_has_ended_is_not_added_to_the_next() {
        assert_eq!(longest(&[(0, 1, 3), (NO_STATE, 0, 2)], 1 << 40), 5);
    }

    #[test]
    fn only_a_cycle_that_takes_time_is_endless() {
        assert_eq!(longest(&[(0, 1, 3), (1, 2, 0), (2, 1, 0)], 1 << 40), 3);
        assert_eq!(
            longest(&[(0, 1, 3), (1, 2, 1), (2, 1, 0)], 1 << 40),
            FOR_EVER
        );
    }
}
