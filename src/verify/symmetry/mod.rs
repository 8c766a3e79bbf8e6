//! Agents and tasks that nothing in the scenario tells apart.
//!
//! Worlds that differ only by swapping such agents or tasks have the same future, so the search
//! keeps one of them. It sorts the interchangeable slots of a world's sheet by a digest of what
//! they hold. Sorting only ever applies true swaps, so a tie or a collision of digests can cost a
//! repeated state, and cannot lose one.

mod sorter;
mod tasks;

use crate::engine::{self, Packing, Per, Setup};
use crate::table::Id;
pub use sorter::Sorter;

/// Blocks of slots, any two of which can be swapped slot for slot.
#[derive(Debug)]
pub struct Family {
    /// The blocks, end to end.
    slots: Vec<usize>,
    block_length: usize,
    /// How many blocks there are, and how many tasks, hands or agents each stands for.
    pub shape: (usize, usize),
}

/// In each list, a family comes before any family that has it inside a block.
#[derive(Debug, Default)]
pub struct Symmetry {
    pub tasks: Vec<Family>,
    pub hands: Vec<Family>,
    pub agents: Vec<Family>,
    /// For each slot, whether it is a task's.
    is_task: Vec<bool>,
    pairs: Pairs,
}

/// The slots that belong to a hand and a task together.
#[derive(Debug, Default)]
struct Pairs {
    /// By hand, then by task.
    all: Vec<Pair>,
    /// For the first slot of a hand or a task, its share of an index into `all`.
    offsets: Vec<usize>,
}

#[derive(Debug)]
struct Pair {
    slot: usize,
    /// The first slots of the two.
    hand: usize,
    task: usize,
    /// Which of their slots this is.
    part: usize,
}

impl Symmetry {
    pub fn new(setup: &Setup, packing: &Packing) -> Self {
        let team = &setup.team;
        let slots_of = |per, index| packing.slots_of(per, index).collect::<Vec<_>>();
        let hands_of = |agent| team.agents[Id::from_index(agent)].hands().map(Id::index);
        let mut crews = team.crews.map(|_| Vec::new());
        for (id, agent) in team.agents.entries() {
            if let Some(hand) = agent.hands().next() {
                crews[team.hands[hand].crew].push(vec![id.index()]);
            }
        }
        let with_hands = |agent| {
            let hands = hands_of(agent).flat_map(|hand| slots_of(Per::Hand, hand));
            packing.slots_of(Per::Agent, agent).chain(hands).collect()
        };
        let hands = (0..team.agents.len()).filter(|_| engine::hands_are_alike(setup));
        let hands = hands.map(|agent| hands_of(agent).map(|hand| vec![hand]).collect());
        let key = |task| setup.task_key(Id::from_index(task));
        let tasks = tasks::families(&setup.scenario.graph, key);
        let mut is_task = vec![false; packing.slots()];
        for slot in (0..setup.tasks.len()).flat_map(|task| packing.slots_of(Per::Task, task)) {
            is_task[slot] = true;
        }
        Self {
            tasks: families(tasks, |task| slots_of(Per::Task, task)),
            hands: families(hands, |hand| slots_of(Per::Hand, hand)),
            agents: families(crews.iter().cloned(), with_hands),
            is_task,
            pairs: Pairs::new(setup, packing),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty() && self.hands.is_empty() && self.agents.is_empty()
    }
}

/// Each group is a list of like blocks of tasks, hands or agents. One of a single block is dropped.
fn families(
    groups: impl IntoIterator<Item = Vec<Vec<usize>>>,
    slots_of: impl Fn(usize) -> Vec<usize>,
) -> Vec<Family> {
    let family = |blocks: Vec<Vec<usize>>| {
        let slots: Vec<_> = blocks.concat().into_iter().flat_map(&slots_of).collect();
        Family {
            block_length: slots.len() / blocks.len(),
            slots,
            shape: (blocks.len(), blocks[0].len()),
        }
    };
    groups
        .into_iter()
        .filter(|blocks| blocks.len() > 1)
        .map(family)
        .collect()
}

impl Family {
    #[inline]
    fn block(&self, index: usize) -> &[usize] {
        &self.slots[index * self.block_length..][..self.block_length]
    }

    #[inline]
    fn blocks(&self) -> impl Iterator<Item = &[usize]> {
        (0..self.shape.0).map(|index| self.block(index))
    }
}

impl Pairs {
    fn new(setup: &Setup, packing: &Packing) -> Self {
        let parts = packing.slots_of(Per::HandAndTask, 0).count();
        if parts == 0 {
            return Self::default();
        }
        let tasks = setup.tasks.len();
        let first_slot = |per, index| packing.slots_of(per, index).next().unwrap_or(0);
        let (mut all, mut offsets) = (Vec::new(), vec![0; packing.slots()]);
        for index in 0..setup.team.hands.len() * tasks {
            let hand = first_slot(Per::Hand, index / tasks);
            let task = first_slot(Per::Task, index % tasks);
            (offsets[hand], offsets[task]) = (index / tasks * tasks * parts, index % tasks * parts);
            let slots = packing.slots_of(Per::HandAndTask, index).enumerate();
            all.extend(slots.map(|(part, slot)| Pair {
                slot,
                hand,
                task,
                part,
            }));
        }
        Self { all, offsets }
    }

    #[inline]
    fn slot(&self, hand: usize, task: usize, part: usize) -> usize {
        self.all[self.offsets[hand] + self.offsets[task] + part].slot
    }
}
