//! The task store that the agents share: what its rules allow, its locks, and the one write.

pub mod gates;
pub mod locks;
pub mod rules;
pub mod write;

use self::rules::Store;
use super::{AgentId, EvidenceSet, Record, Subject, View, evaluate};
use crate::compile::{Labels, Machine, StateId, TaskId, Test};

/// Whether the list of tasks can be read.
pub fn is_readable(view: View) -> bool {
    !view.world.shared.half_written && view.world.index.half_written == 0
}

impl Store for View<'_> {
    fn machine(&self) -> &Machine {
        self.setup.machine()
    }

    #[inline]
    fn record(&self, task: TaskId) -> Record {
        self.world.tasks[task].record
    }

    fn labels(&self, task: TaskId) -> &Labels {
        self.setup.labels(task)
    }

    fn parents(&self, task: TaskId) -> &[TaskId] {
        self.setup.edges.parents(task)
    }

    fn children(&self, task: TaskId) -> &[TaskId] {
        self.setup.edges.children(task)
    }

    fn blockers(&self, task: TaskId) -> &[TaskId] {
        &self.setup.scenario.graph.tasks[task].blockers
    }

    fn dependents(&self, task: TaskId) -> &[TaskId] {
        self.setup.edges.dependents(task)
    }

    #[inline(always)]
    fn is_held_back(&self, task: TaskId) -> bool {
        self.world.index.tasks[task].held_back_by > 0
    }

    fn has_open_children(&self, task: TaskId) -> bool {
        self.world.index.tasks[task].open_children > 0
    }

    fn occupancy(&self, state: StateId) -> u32 {
        self.world.index.occupancy[state]
    }

    #[inline]
    fn can_claim_more(&self, agent: AgentId) -> bool {
        self.world.index.load[agent] < self.setup.claims_max[agent]
    }

    fn passes(&self, test: &Test, subject: Subject, brought: EvidenceSet) -> bool {
        evaluate::passes_with(*self, test, subject, brought)
    }

    fn offers_parents(&self) -> bool {
        self.setup.scenario.circumstances.offers_parents
    }

    fn is_registered(&self, _: AgentId) -> bool {
        true
    }

    fn is_suited(&self, agent: AgentId, task: TaskId) -> bool {
        let team = &self.setup.team;
        team.groups[team.agents[agent].group].can_do(task)
    }
}
