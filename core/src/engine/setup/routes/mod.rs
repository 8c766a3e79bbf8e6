//! The shortest legal routes to a done state, worked out once for every situation of a task.

mod edges;
mod events;
mod plans;
mod search;

use std::ops::Range;

use crate::compile::Labels;
use crate::compile::{ActionId, GateId, RoleId, StateId};
use crate::engine::setup::team::GroupId;
use crate::engine::store::rules::Verb;
use crate::engine::world::evidence::EvidenceSet;
use crate::engine::world::values::Values;
use crate::table::{Id, Table, define_id};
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
    /// The evidence and the variables that gates and actions depend on. No other changes a route.
    tracked: EvidenceSet,
    tracked_values: Values,
    /// The plans for each class, state and holder, in the order of their facts.
    places: Vec<Range<u32>>,
    states: usize,
    roles: usize,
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
        (evidence, values): Facts,
    ) -> PlanId {
        let place = &self.places[self.place(class, state, holder)];
        if place.len() == 1 {
            return PlanId::from_index(place.start as usize);
        }
        self.find_among(
            place.start as usize..place.end as usize,
            (
                evidence.intersection(self.tracked),
                values.only(self.tracked_values),
            ),
        )
    }

    /// Races can give a task a mix of facts that no route would. It then gets the best plan for a
    /// part of its evidence, with the same variables if there is one.
    #[inline(never)]
    fn find_among(&self, place: Range<usize>, facts: Facts) -> PlanId {
        let plans = &self.plans.iter().as_slice()[place.clone()];
        // Few plans share a place unless variables multiply them, and a scan of a few is quicker.
        let exact = match plans.len() {
            ..=8 => plans.iter().position(|plan| plan.facts == facts),
            _ => plans.binary_search_by_key(&facts, |plan| plan.facts).ok(),
        };
        let offset = exact.unwrap_or_else(|| {
            let parts = (0..plans.len()).filter(|&at| facts.0.includes(plans[at].facts.0));
            let rank = |plan: &Plan| {
                (
                    plan.facts.1 != facts.1,
                    plan.distance.is_none(),
                    plan.distance,
                )
            };
            parts.min_by_key(|&at| rank(&plans[at])).unwrap_or(0)
        });
        PlanId::from_index(place.start + offset)
    }

    #[inline]
    fn place(&self, class: ClassId, state: StateId, holder: Option<RoleId>) -> usize {
        let holder = holder.map_or(0, |role| role.index() + 1);
        (class.index() * self.states + state.index()) * (self.roles + 1) + holder
    }
}
