//! Agents and tasks that nothing in the scenario tells apart.
//!
//! Worlds that differ only by swapping such agents or tasks have the same future, so the search
//! keeps one of them. It sorts the interchangeable elements of a world's state vector by a digest of what
//! they hold. Sorting only ever applies true swaps, so a tie or a collision of digests can cost a
//! repeated state, and cannot lose one.

mod canonicaliser;
mod tasks;

use super::packing::{Packing, Per};
use crate::engine::Setup;
use crate::table::Id;
use crate::timing::Analysis;
pub use canonicaliser::Canonicaliser;

/// Blocks of elements, any two of which can be swapped element for element.
#[derive(Debug)]
pub struct Family {
    /// The blocks, end to end.
    elements: Vec<usize>,
    block_length: usize,
    /// How many blocks there are, and how many tasks, slots or agents each stands for.
    pub shape: (usize, usize),
}

/// In each list, a family comes before any family that has it inside a block.
#[derive(Debug, Default)]
pub struct Symmetry {
    pub tasks: Vec<Family>,
    pub slots: Vec<Family>,
    pub agents: Vec<Family>,
    /// For each element, whether it is a task's.
    is_task: Vec<bool>,
    pairs: Pairs,
}

/// The elements that belong to a slot and a task together.
#[derive(Debug, Default)]
struct Pairs {
    /// By slot, then by task.
    all: Vec<Pair>,
    /// For the first element of a slot or a task, its share of an index into `all`.
    offsets: Vec<usize>,
}

#[derive(Debug)]
struct Pair {
    element: usize,
    /// The first elements of the two.
    slot: usize,
    task: usize,
    /// Which of their elements this is.
    part: usize,
}

impl Symmetry {
    pub fn new(setup: &Setup, analysis: Option<&Analysis>, packing: &Packing) -> Self {
        let team = &setup.team;
        let elements_of = |per, index| packing.elements_of(per, index).collect::<Vec<_>>();
        let slots_of = |agent| team.agents[Id::from_index(agent)].slots().map(Id::index);
        let mut groups = team.groups.map(|_| Vec::new());
        for (id, agent) in team.agents.entries() {
            if let Some(slot) = agent.slots().next() {
                groups[team.slots[slot].group].push(vec![id.index()]);
            }
        }
        let with_slots = |agent| {
            let slots = slots_of(agent).flat_map(|slot| elements_of(Per::Slot, slot));
            packing
                .elements_of(Per::Agent, agent)
                .chain(slots)
                .collect()
        };
        let slots = 0..team.agents.len();
        let slots = slots.map(|agent| slots_of(agent).map(|slot| vec![slot]).collect());
        let key = |index| {
            let task = Id::from_index(index);
            (
                setup.task_key(task),
                analysis.and_then(|it| it.task_key(task)),
            )
        };
        let tasks = tasks::families(&setup.scenario.graph, key);
        let mut is_task = vec![false; packing.elements()];
        for element in (0..setup.tasks.len()).flat_map(|task| packing.elements_of(Per::Task, task))
        {
            is_task[element] = true;
        }
        Self {
            tasks: families(tasks, |task| elements_of(Per::Task, task)),
            slots: families(slots, |slot| elements_of(Per::Slot, slot)),
            agents: families(groups.iter().cloned(), with_slots),
            is_task,
            pairs: Pairs::new(setup, packing),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.tasks.is_empty() && self.slots.is_empty() && self.agents.is_empty()
    }
}

/// Each group is a list of like blocks of tasks, slots or agents. One of a single block is dropped.
fn families(
    groups: impl IntoIterator<Item = Vec<Vec<usize>>>,
    elements_of: impl Fn(usize) -> Vec<usize>,
) -> Vec<Family> {
    let family = |blocks: Vec<Vec<usize>>| {
        let elements: Vec<_> = blocks.concat().into_iter().flat_map(&elements_of).collect();
        Family {
            block_length: elements.len() / blocks.len(),
            elements,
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
    fn block(&self, index: usize) -> &[usize] {
        &self.elements[index * self.block_length..][..self.block_length]
    }

    fn blocks(&self) -> impl Iterator<Item = &[usize]> {
        (0..self.shape.0).map(|index| self.block(index))
    }
}

impl Pairs {
    fn new(setup: &Setup, packing: &Packing) -> Self {
        let parts = packing.elements_of(Per::SlotAndTask, 0).count();
        if parts == 0 {
            return Self::default();
        }
        let tasks = setup.tasks.len();
        let first_element = |per, index| packing.elements_of(per, index).next().unwrap_or(0);
        let (mut all, mut offsets) = (Vec::new(), vec![0; packing.elements()]);
        for index in 0..setup.team.slots.len() * tasks {
            let slot = first_element(Per::Slot, index / tasks);
            let task = first_element(Per::Task, index % tasks);
            (offsets[slot], offsets[task]) = (index / tasks * tasks * parts, index % tasks * parts);
            let elements = packing.elements_of(Per::SlotAndTask, index).enumerate();
            all.extend(elements.map(|(part, element)| Pair {
                element,
                slot,
                task,
                part,
            }));
        }
        Self { all, offsets }
    }

    fn element(&self, slot: usize, task: usize, part: usize) -> usize {
        self.all[self.offsets[slot] + self.offsets[task] + part].element
    }
}
