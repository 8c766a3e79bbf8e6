//! The shortest legal routes to a done state, worked out once for every situation of a task.

mod directory;
mod edges;
mod events;
mod plans;
mod search;

use crate::compile::Labels;
use crate::compile::{ActionId, GateId, RoleId, StateId};
use crate::engine::setup::team::GroupId;
use crate::engine::store::rules::Verb;
use crate::engine::world::evidence::EvidenceSet;
use crate::engine::world::values::Values;
use crate::table::{Table, define_id};
use directory::Directory;
pub use search::Search;

define_id!(
    /// Tasks with the same labels take the same routes.
    ClassId(u32)
);
define_id!(PlanId(u32));
define_id!(QueueId(u32));

#[derive(Debug)]
pub struct Routes {
    pub classes: Table<ClassId, Labels>,
    pub plans: Table<PlanId, Plan>,
    pub queues: Table<QueueId, Queue>,
    pub group_queues: Table<GroupId, Vec<QueueId>>,
    /// Whether a holder ever has to wait for evidence from another role.
    pub need_others_evidence: bool,
    directory: Directory,
}

/// What else tells two situations apart.
pub type Facts = (EvidenceSet, Values);

/// How to go on from one situation.
#[derive(Debug, Default)]
pub struct Plan {
    facts: Facts,
    /// Absent when no exits lead to a done state.
    distance: Option<search::Distance>,
    pub moves: Vec<Move>,
    /// The first moves of longer routes, the shortest first, for when conditions bar all of `moves`.
    pub detours: Vec<Vec<Move>>,
    /// An action by which a shortest route goes on.
    pub action: Option<ActionId>,
    /// What stops the shortest route here, if there are no moves.
    pub obstacle: Option<Obstacle>,
    /// The queues in which a task in this situation is offered.
    pub queues: Vec<QueueId>,
    /// How many more active states the route enters.
    pub work_ahead: u32,
    /// How many of those have no `takes`, and so get a share of the task's.
    pub shares_ahead: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub role: RoleId,
    /// Absent when the role only gives evidence.
    pub request: Option<(Verb, StateId)>,
    /// The role that an assignment goes to.
    pub assignee: Option<RoleId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Gate(GateId),
    /// Nobody in the team has the role.
    Unstaffed(RoleId),
}

/// The tasks on offer to a group. Those that would enter a state with a limit are kept apart, so
/// that a full state hides them all at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Queue {
    pub group: GroupId,
    pub limited: Option<StateId>,
    /// The role that they would be assigned to, which can be full too.
    pub assignee: Option<RoleId>,
}

impl Routes {
    #[inline(always)]
    pub fn find(
        &self,
        class: ClassId,
        state: StateId,
        holder: Option<RoleId>,
        facts: Facts,
    ) -> PlanId {
        self.directory
            .find(&self.plans, (class, state, holder), facts)
    }

    /// Each plan by which a task is on offer to some group, with the task's state.
    pub fn on_offer(&self) -> impl Iterator<Item = (StateId, &Plan)> {
        let places = self.directory.plans_by_state();
        let plans = places.flat_map(|(state, plans)| {
            self.plans.rows()[plans]
                .iter()
                .map(move |plan| (state, plan))
        });
        plans.filter(|(_, plan)| !plan.queues.is_empty())
    }
}
