//! Agents and tasks that nothing in the scenario tells apart.
//!
//! Worlds that differ only by swapping such agents or tasks have the same future, so the search
//! keeps one of them. It sorts the interchangeable rows of a packed world by a digest of what they
//! hold. Sorting only ever applies true swaps, so a tie or a collision of digests can cost a
//! repeated state, and cannot lose one.

mod sorter;
mod tasks;

use crate::engine::{Rows, Setup};
use crate::table::Id;
pub use sorter::Sorter;

/// Blocks of rows, any two of which can be swapped row for row.
#[derive(Debug, PartialEq, Eq)]
pub struct Family {
    /// The blocks, end to end.
    rows: Vec<usize>,
    pub block_length: usize,
}

/// In each list, a family comes before any family that has it inside a block.
#[derive(Debug, Default)]
pub struct Symmetry {
    pub tasks: Vec<Family>,
    pub hands: Vec<Family>,
    pub agents: Vec<Family>,
}

impl Family {
    /// Gives nothing unless there are two blocks to swap.
    fn of(blocks: &[Vec<usize>]) -> Option<Self> {
        (blocks.len() > 1).then(|| Self {
            rows: blocks.concat(),
            block_length: blocks[0].len(),
        })
    }

    pub fn blocks(&self) -> std::slice::ChunksExact<'_, usize> {
        self.rows.chunks_exact(self.block_length)
    }
}

impl Symmetry {
    pub fn new(setup: &Setup, rows: Rows) -> Self {
        let team = &setup.team;
        let mut crews = team.crews.map(|_| Vec::new());
        let mut hands = Vec::new();
        for (id, agent) in team.agents.entries() {
            let own: Vec<_> = agent.hands().map(|hand| vec![rows.hand(hand)]).collect();
            if crate::engine::hands_are_alike(setup) {
                hands.extend(Family::of(&own));
            }
            if let Some(hand) = agent.hands().next() {
                crews[team.hands[hand].crew].push([vec![rows.agent(id)], own.concat()].concat());
            }
        }
        let graph = &setup.scenario.graph;
        let key = |task| setup.task_key(Id::from_index(task));
        Self {
            tasks: tasks::families(graph, key),
            hands,
            agents: crews.iter().filter_map(|crew| Family::of(crew)).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty() && self.hands.is_empty() && self.agents.is_empty()
    }
}
