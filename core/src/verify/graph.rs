//! The moves that can be relied on, kept to decide whether each goal always stays within reach.
//!
//! The successors of a state are mostly numbered close together. So each is stored as its distance
//! from the one before, in as few bytes as that needs.

use fixedbitset::FixedBitSet;

use super::Limit;
use super::expansion::Reliance;
use super::memory::Budget;
use super::paged::Paged;
use super::store::StateNumber;

/// A byte holds seven bits of a number, and says in this one whether more follow.
const MORE: u8 = 1 << 7;

/// Covers the states that have been expanded, in the order of their numbers.
pub struct Graph {
    /// Where each state's list in `edges` ends.
    ends: Paged<u32>,
    edges: Paged<u8>,
    /// What the next edge's distance is measured from.
    previous: StateNumber,
    /// For each goal, the states that have reached it.
    reached: Vec<FixedBitSet>,
    /// Has a bit for each `Reliance` that some edge has.
    reliances: u8,
}

struct Edge {
    target: StateNumber,
    /// A `Reliance`, as a number.
    reliance: u8,
}

impl Graph {
    pub fn new(goals: usize) -> Self {
        Self {
            reached: vec![FixedBitSet::new(); goals],
            ends: Paged::new(1),
            edges: Paged::new(1),
            previous: 0,
            reliances: 0,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.ends.bytes() + self.edges.bytes()
    }

    /// Adds a move from the state that is being expanded.
    pub fn add(
        &mut self,
        target: StateNumber,
        reliance: Reliance,
        budget: &mut Budget,
    ) -> Result<(), Limit> {
        let from = std::mem::replace(&mut self.previous, target);
        let mut code =
            u64::from(target.abs_diff(from)) << 3 | u64::from(target < from) << 2 | reliance as u64;
        self.reliances |= 1 << reliance as u8;
        while code >= u64::from(MORE) {
            self.edges.push_value(code as u8 | MORE, budget)?;
            code >>= 7;
        }
        self.edges.push_value(code as u8, budget)
    }

    pub fn end_state(&mut self, reached: &[bool], budget: &mut Budget) -> Result<(), Limit> {
        let end = u32::try_from(self.edges.len()).map_err(|_| Limit::Capacity)?;
        for (states, &is_reached) in self.reached.iter_mut().zip(reached) {
            if is_reached {
                states.grow_and_insert(self.ends.len());
            }
        }
        self.ends.push_value(end, budget)?;
        self.previous = self.ends.len() as StateNumber;
        Ok(())
    }

    pub fn has(&self, reliance: Reliance) -> bool {
        self.reliances & 1 << reliance as u8 != 0
    }

    /// The first state from which no moves lead to the goal of that number, or to a state that
    /// has not been expanded. The moves of the reliance `left_out` do not count.
    ///
    /// Most moves lead to a later state, so a few sweeps from the last to the first settle all of
    /// them, and the moves need not be stored a second time in reverse.
    pub fn first_trap(&self, goal: usize, left_out: Reliance) -> Option<StateNumber> {
        let mut traps = FixedBitSet::with_capacity(self.ends.len());
        traps.insert_range(..);
        traps.difference_with(&self.reached[goal]);
        loop {
            let mut has_changed = false;
            for state in (0..self.ends.len()).rev() {
                let may_finish = |edge: Edge| {
                    !traps.contains(edge.target as usize) && edge.reliance != left_out as u8
                };
                if traps.contains(state) && self.edges_of(state).any(may_finish) {
                    traps.remove(state);
                    has_changed = true;
                }
            }
            if !has_changed {
                return traps.minimum().map(|state| state as StateNumber);
            }
        }
    }

    fn edges_of(&self, state: usize) -> impl Iterator<Item = Edge> {
        let end = |state| self.ends.value(state) as usize;
        let places = state.checked_sub(1).map_or(0, end)..end(state);
        let mut bytes = places.map(|place| self.edges.value(place));
        let mut target = state as StateNumber;
        std::iter::from_fn(move || {
            let mut code = 0;
            for shift in (0..).step_by(7) {
                let byte = bytes.next()?;
                code |= u64::from(byte & !MORE) << shift;
                if byte & MORE == 0 {
                    break;
                }
            }
            let distance = (code >> 3) as StateNumber;
            target = match code & 4 {
                0 => target + distance,
                _ => target - distance,
            };
            Some(Edge {
                target,
                reliance: code as u8 & 3,
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(targets: &[&[StateNumber]], finished: usize) -> Graph {
        let (mut graph, mut budget) = (Graph::new(1), Budget::UNLIMITED);
        for (state, targets) in targets.iter().enumerate() {
            for &target in *targets {
                graph.add(target, Reliance::Sure, &mut budget).unwrap();
            }
            graph.end_state(&[state == finished], &mut budget).unwrap();
        }
        graph
    }

    fn first_trap(targets: &[&[StateNumber]], finished: usize) -> Option<StateNumber> {
        graph(targets, finished).first_trap(0, Reliance::Never)
    }

    #[test]
    fn edges_come_back_whatever_their_distance() {
        let targets = [1, 0, 32, 31, 4_127, StateNumber::MAX, 0, 1 << 30];
        let graph = graph(&[&[], &targets, &[1]], 0);
        let of = |state| Vec::from_iter(graph.edges_of(state).map(|edge| edge.target));
        assert_eq!([of(0), of(1), of(2)], [&[][..], &targets, &[1]]);
    }

    #[test]
    fn a_cycle_is_a_trap_unless_it_has_a_way_out() {
        assert_eq!(first_trap(&[&[1, 2], &[], &[3], &[2]], 1), Some(2));
        assert_eq!(first_trap(&[&[1, 2], &[], &[3], &[2, 0]], 1), None);
    }

    #[test]
    fn a_state_that_was_not_expanded_is_given_the_benefit_of_the_doubt() {
        assert_eq!(first_trap(&[&[1, 2], &[5], &[7]], 9), None);
        assert_eq!(first_trap(&[&[1, 2], &[5], &[]], 9), Some(2));
    }
}
