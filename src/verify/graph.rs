//! The steps between states that are not faults, kept to decide whether the work always finishes.

use fixedbitset::FixedBitSet;

use super::store::{StateNumber, UNKNOWN};

/// Covers the states that have been expanded, in the order of their numbers.
#[derive(Default)]
pub struct Graph {
    /// Where each state's list in `targets` ends.
    ends: Vec<u32>,
    targets: Vec<StateNumber>,
}

/// The place of one step in the graph.
#[derive(Clone, Copy)]
pub struct Edge(u32);

impl Graph {
    /// More could not be numbered. A batch of states adds far fewer than the margin.
    pub fn is_full(&self) -> bool {
        self.targets.len() as u64 > u64::from(u32::MAX - (1 << 28))
    }

    pub fn bytes(&self) -> u64 {
        (self.ends.len() as u64 + self.targets.len() as u64) * 4
    }

    /// Adds a step from the state that is being expanded. One to `UNKNOWN` is taken to finish.
    #[inline]
    pub fn add(&mut self, target: StateNumber) -> Edge {
        self.targets.push(target);
        Edge(self.targets.len() as u32 - 1)
    }

    #[inline]
    pub fn redirect(&mut self, edge: Edge, target: StateNumber) {
        self.targets[edge.0 as usize] = target;
    }

    #[inline]
    pub fn end_state(&mut self, is_finished: bool) {
        if is_finished {
            self.add(UNKNOWN);
        }
        self.ends.push(self.targets.len() as u32);
    }

    /// The first state from which no steps lead to a finished one, or to one not yet expanded.
    ///
    /// Most steps lead to a later state, so a few sweeps from the last to the first settle all of
    /// them, and the steps need not be stored a second time in reverse.
    pub fn first_doomed(&self) -> Option<StateNumber> {
        let mut doomed = FixedBitSet::with_capacity(self.ends.len());
        doomed.insert_range(..);
        loop {
            let mut has_changed = false;
            for state in (0..self.ends.len()).rev() {
                let is_hopeful = |&target: &StateNumber| !doomed.contains(target as usize);
                if doomed.contains(state) && self.targets_of(state).iter().any(is_hopeful) {
                    doomed.remove(state);
                    has_changed = true;
                }
            }
            if !has_changed {
                return doomed.minimum().map(|state| state as StateNumber);
            }
        }
    }

    fn targets_of(&self, state: usize) -> &[StateNumber] {
        let start = state.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.targets[start as usize..self.ends[state] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_doomed(targets: &[&[StateNumber]], finished: usize) -> Option<StateNumber> {
        let mut graph = Graph::default();
        for (state, targets) in targets.iter().enumerate() {
            for &target in *targets {
                graph.add(target);
            }
            graph.end_state(state == finished);
        }
        graph.first_doomed()
    }

    #[test]
    fn a_circle_is_doomed_unless_it_has_a_way_out() {
        assert_eq!(first_doomed(&[&[1, 2], &[], &[3], &[2]], 1), Some(2));
        assert_eq!(first_doomed(&[&[1, 2], &[], &[3], &[2, 0]], 1), None);
    }

    #[test]
    fn a_state_that_was_not_expanded_is_given_the_benefit_of_the_doubt() {
        assert_eq!(first_doomed(&[&[1, 2], &[5], &[UNKNOWN]], 9), None);
        assert_eq!(first_doomed(&[&[1, 2], &[5], &[]], 9), Some(2));
    }
}
