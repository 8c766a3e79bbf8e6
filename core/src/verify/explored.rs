//! What a search keeps of the states and the moves that it has seen.

use super::expansion::{Expansion, Reliance};
use super::graph::Graph;
use super::memory::{Budget, Size};
use super::space::Space;
use super::store::{StateNumber, Store};
use super::waits::{WaitGraph, Withheld};
use super::{Limit, MEMORY_MAX, Options, STATES_MAX};
use crate::timing::PerKind;

pub struct Explored {
    states_max: Option<u64>,
    memory_max: Option<Size>,
    pub budget: Budget,
    pub store: Store,
    /// Absent when no goal is asked for.
    pub graph: Option<Graph>,
    waits: WaitGraph,
    pub moves: u64,
}

impl Explored {
    pub fn new(space: &Space, options: &Options) -> Self {
        Self {
            states_max: options.states_max,
            memory_max: options.memory_max,
            budget: Budget::new(options.memory_max, space.setup),
            store: Store::new(space.words),
            graph: (!space.goals.is_empty()).then(|| Graph::new(space.goals.len())),
            waits: WaitGraph::new(space.assumptions.waits),
            moves: 0,
        }
    }

    /// Numbers the successors that are new, and notes the moves to all of them.
    pub fn absorb(&mut self, space: &Space, expansion: &Expansion) -> Result<(), Limit> {
        self.store
            .prefetch(expansion.successors.iter().map(|it| it.hash));
        let states = expansion.words.chunks_exact(space.words);
        let mut successors = expansion.successors.iter().zip(states);
        let mut charges = expansion.charges.iter();
        let mut reached = expansion.reached.chunks_exact(space.goals.len().max(1));
        for source in &expansion.sources {
            for (successor, state) in successors.by_ref().take(source.successors) {
                let target = self.admit(state, successor.hash, source.state)?;
                if let Some(graph) = &mut self.graph
                    && successor.reliance != Reliance::Never
                {
                    graph.add(target, successor.reliance, &mut self.budget)?;
                }
                if let Some(&charges) = charges.next() {
                    self.waits.add(source, target, charges, &mut self.budget)?;
                }
                self.moves += 1;
            }
            if let Some((graph, reached)) = self.graph.as_mut().zip(reached.next()) {
                graph.end_state(reached, &mut self.budget)?;
            }
        }
        let has_default = self.states_max.is_none() && self.memory_max.is_none();
        match (expansion.limit, self.memory_max) {
            (Some(Limit::Capacity), Some(max)) => Err(Limit::Memory(max)),
            (Some(limit), _) => Err(limit),
            _ if has_default && self.bytes() > MEMORY_MAX => Err(Limit::DefaultMemory),
            _ => Ok(()),
        }
    }

    pub fn admit(
        &mut self,
        state: &[u64],
        hash: u32,
        from: StateNumber,
    ) -> Result<StateNumber, Limit> {
        let count = self.store.len() as u64;
        match (self.store.find(state, hash), self.states_max) {
            (Ok(known), _) => Ok(known),
            (Err(_), Some(states_max)) if count >= states_max => Err(Limit::States(states_max)),
            (Err(_), None) if count >= STATES_MAX => Err(Limit::Capacity),
            (Err(bucket), _) => self
                .store
                .insert(bucket, state, hash, from, &mut self.budget),
        }
    }

    /// The bounds on the timers' waiting to search again with, if this search assumed too little.
    pub fn longer_waits(&mut self, withheld: Withheld) -> Option<PerKind> {
        let states = self.store.len();
        self.waits.longer_bounds(withheld, states, &mut self.budget)
    }

    pub fn bytes(&self) -> u64 {
        self.store.bytes() + self.waits.bytes() + self.graph.as_ref().map_or(0, Graph::bytes)
    }
}
