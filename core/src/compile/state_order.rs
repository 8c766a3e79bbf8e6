//! Which states come later than which, in a machine whose moves go in circles.
//!
//! This is a loop nesting forest. Each strongly connected component is a loop, whose header is the
//! entry that lies furthest from a done state. The moves from inside a loop to its header are set
//! aside, and the rest of the loop is treated in the same way. The remaining moves have no cycle.
//!
//! Distance from the initial state would be simpler, but a short cut to a late state would make the
//! ordinary way there look like a retreat, and a circle of equally distant states would have none.

use std::cmp::Reverse;
use std::collections::VecDeque;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{Machine, StateId, moves_of};
use crate::diagnostic::Diagnostic;
use crate::limits::ORDER_STEPS_MAX;
use crate::model::Kind;
use crate::source::Span;
use crate::table::Table;

/// For each state, the others that one move leads to.
pub type Successors = Table<StateId, Vec<StateId>>;

pub struct StateOrder {
    /// The exits, and the moves of actions that say where they start.
    pub moves: Successors,
    /// The same, without those that close a loop.
    pub forward: Successors,
}

#[derive(Clone, Copy, Debug)]
pub struct TooLarge;

impl TooLarge {
    pub fn at(self, span: Span) -> Diagnostic {
        let message = format!(
            "this needs the states in order, and the states times the moves are over the limit of {ORDER_STEPS_MAX}"
        );
        Diagnostic::error("limit-exceeded", span, message).help("name the states")
    }
}

impl StateOrder {
    pub fn new(machine: &Machine) -> Result<Self, TooLarge> {
        let moves = all_moves(machine);
        let size = moves.len() + moves.iter().map(Vec::len).sum::<usize>();
        if moves.len().saturating_mul(size) > ORDER_STEPS_MAX {
            return Err(TooLarge);
        }
        let predecessors = reversed(&moves);
        let to_done = distances(&predecessors, done_states(machine), |_| true);
        let is_reachable = distances(&moves, [machine.initial], |_| true).map(Option::is_some);
        let mut forward = moves.clone();
        let mut regions = vec![Vec::from_iter(moves.ids())];
        while let Some(region) = regions.pop() {
            for members in loops(&forward, &region) {
                let is_outside = |state: &StateId| members.binary_search(state).is_err();
                // A way in from the enclosing loop counts before one that jumps into both at once.
                let entry_rank = |&state: &StateId| {
                    let outside = predecessors[state].iter().filter(|it| is_outside(it));
                    let entries =
                        outside.filter(|&&from| forward[from].binary_search(&state).is_ok());
                    let rank = |&from| (is_reachable[from], region.binary_search(&from).is_ok());
                    (state == machine.initial, entries.map(rank).max())
                };
                let header = members
                    .iter()
                    .copied()
                    .max_by_key(|state| (entry_rank(state), to_done[*state], Reverse(*state)));
                for &member in &members {
                    forward[member].retain(|&to| Some(to) != header);
                }
                regions.push(members);
            }
        }
        Ok(Self { moves, forward })
    }

    /// Whether one or more forward moves lead to each state.
    pub fn later_than(&self, starts: &[StateId]) -> Table<StateId, bool> {
        let next = starts.iter().flat_map(|&it| &self.forward[it]).copied();
        distances(&self.forward, next, |_| true).map(Option::is_some)
    }

    /// Every pair of a state and an earlier one, in order. A lease or an action can make a move
    /// that is no exit.
    pub fn moves_back(&self) -> Vec<(StateId, StateId)> {
        let mut pairs = Vec::new();
        for to in self.moves.ids() {
            let is_later = self.later_than(&[to]);
            let later = is_later.ids().filter(|&from| is_later[from]);
            pairs.extend(later.map(|from| (from, to)));
        }
        for (from, moves) in self.moves.entries() {
            let closing = moves
                .iter()
                .filter(|to| self.forward[from].binary_search(to).is_err());
            pairs.extend(closing.map(|&to| (from, to)));
        }
        pairs.sort();
        pairs.dedup();
        pairs
    }

    /// Whether moves lead from each state to a done one, through states that pass the test.
    pub fn can_finish(
        &self,
        machine: &Machine,
        may_pass: impl Fn(StateId) -> bool,
    ) -> Table<StateId, bool> {
        distances(&reversed(&self.moves), done_states(machine), may_pass).map(Option::is_some)
    }
}

fn done_states(machine: &Machine) -> impl Iterator<Item = StateId> {
    let states = &machine.states;
    states.ids().filter(|&id| states[id].kind == Kind::Done)
}

fn all_moves(machine: &Machine) -> Successors {
    let states = &machine.states;
    let mut moves = states.map(|state| Vec::from_iter(state.exits.iter().map(|exit| exit.to)));
    for step in machine.actions.iter().flat_map(|it| moves_of(machine, it)) {
        for from in step.from.into_iter().flatten() {
            moves[from].push(step.to);
        }
    }
    for from in states.ids() {
        moves[from].retain(|&to| to != from);
        moves[from].sort();
        moves[from].dedup();
    }
    moves
}

fn reversed(moves: &Successors) -> Successors {
    let mut reversed = moves.map(|_| Vec::new());
    for (from, successors) in moves.entries() {
        successors.iter().for_each(|&to| reversed[to].push(from));
    }
    reversed
}

fn distances(
    moves: &Successors,
    starts: impl IntoIterator<Item = StateId>,
    may_pass: impl Fn(StateId) -> bool,
) -> Table<StateId, Option<usize>> {
    let mut distances = moves.map(|_| None);
    let mut queue = VecDeque::from_iter(starts.into_iter().map(|state| (state, 0)));
    while let Some((state, distance)) = queue.pop_front() {
        if distances[state].is_none() && may_pass(state) {
            distances[state] = Some(distance);
            queue.extend(moves[state].iter().map(|&to| (to, distance + 1)));
        }
    }
    distances
}

/// The strongly connected components of more than one state, within a sorted list of states.
fn loops(moves: &Successors, region: &[StateId]) -> Vec<Vec<StateId>> {
    let edges = region.iter().enumerate().flat_map(|(from, &state)| {
        let inside = moves[state].iter().flat_map(|to| region.binary_search(to));
        inside.map(move |to| (from, to))
    });
    let components = kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(edges));
    let components = components.into_iter().filter(|nodes| nodes.len() > 1);
    let states = components.map(|mut nodes| {
        nodes.sort();
        Vec::from_iter(nodes.into_iter().map(|node| region[node.index()]))
    });
    states.collect()
}
