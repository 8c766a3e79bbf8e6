//! Where the `strict` rules put a parent when its last child finishes.

use std::collections::{BTreeSet, VecDeque};

use super::{Machine, StateId};
use crate::model::Kind;

/// The nearest done state to which `may_move` allows both a route and the direct jump. Without
/// one the parent does not roll up, and is offered to the agents.
pub fn roll_up_target(
    machine: &Machine,
    start: StateId,
    may_move: impl Fn(StateId, StateId) -> bool,
) -> Option<StateId> {
    let mut seen = BTreeSet::from([start]);
    let mut frontier = VecDeque::from([start]);
    while let Some(id) = frontier.pop_front() {
        let state = &machine.states[id];
        match state.kind {
            Kind::Done if may_move(start, id) => return Some(id),
            Kind::Done | Kind::Dropped => {}
            Kind::Waiting | Kind::Active => {
                let exits = state.exits.iter().map(|exit| exit.to);
                frontier.extend(exits.filter(|&to| may_move(id, to) && seen.insert(to)));
            }
        }
    }
    None
}
