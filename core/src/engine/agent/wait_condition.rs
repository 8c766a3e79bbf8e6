//! What a blocked slot waits for, as a condition that is much cheaper to test than its picks.

use super::{assignment, choices, files, work};
use crate::compile::RoleId;
use crate::engine::store::locks;
use crate::engine::store::rules::Store;
use crate::engine::{
    Activity, AgentId, Cell, CellId, Health, Holder, Record, Setup, SlotId, View, World, agent,
};

/// A slot has no picks until its condition is met. It may still have none then, for another cause.
#[derive(Clone, Copy, Debug)]
pub enum WaitCondition {
    /// The agent is up again.
    Resumption(AgentId),
    /// The agent, which does not poll, has been woken.
    Message(AgentId),
    /// This holder no longer has the lock or the file mark.
    Release(Cell, Holder),
    /// The marker file has been written.
    Marker(CellId),
    /// The last open child of the slot's task has finished, or the task's record has changed.
    Children(Record),
    /// An agent of the role has room for a task, or the record of the slot's task has changed.
    Assignee(RoleId, Record),
    /// No single cause is known, so this one is always met.
    Anything,
}

impl WaitCondition {
    /// The condition for a slot that cannot go on now. It is valid until the slot's next step.
    pub fn of(setup: &Setup, world: &World, id: SlotId) -> Self {
        let view = View { setup, world };
        let (owner, slot) = (setup.team.slots[id], &world.slots[id]);
        let known = match slot.activity {
            _ if world.health[owner.agent] != Health::Up => Some(Self::Resumption(owner.agent)),
            Activity::Looking if !setup.scenario.protocol.wake.by_polling => {
                Some(Self::Message(owner.agent))
            }
            Activity::Operating(..) => {
                locks::awaited(view, id).map(|lock| Self::Release(lock.cell, lock.holder))
            }
            Activity::Awaiting => work::missing_marker(view, slot.task).map(Self::Marker),
            // An agent's own mark stops being in the way when its other work ends, released or not.
            Activity::Marking => files::foreign_mark(view, id)
                .filter(|&(_, by)| by != owner.agent)
                .map(|(cell, by)| Self::Release(Cell::Named(cell), Holder::Agent(by))),
            Activity::Waiting => Self::of_holder(view, id),
            _ => None,
        };
        known.unwrap_or(Self::Anything)
    }

    fn of_holder(view: View, id: SlotId) -> Option<Self> {
        let slot = choices::after_rereading(view, id);
        let record = view.record(slot.task);
        if choices::works_in(view, id, slot.state) {
            let has_to_wait = view.has_open_children(slot.task)
                && choices::way_to_release(view, id, &slot).is_none();
            return has_to_wait.then_some(Self::Children(record));
        }
        let (plan, role) = (
            choices::plan(view, id, &slot),
            view.setup.team.slots[id].role,
        );
        let moves = plan.moves.iter().chain(plan.detours.iter().flatten());
        let mut assignees = moves.filter(|it| it.role == role).map(|it| it.assignee);
        let first = assignees.next()??;
        assignees
            .all(|other| other == Some(first))
            .then_some(Self::Assignee(first, record))
    }

    #[inline(always)]
    pub fn is_met(&self, setup: &Setup, world: &World, id: SlotId) -> bool {
        let (view, slot) = (View { setup, world }, &world.slots[id]);
        match *self {
            Self::Resumption(agent) => world.health[agent] == Health::Up,
            Self::Message(agent) => agent::is_awake(view, agent),
            // A fault or a restart has made the agent forget the task that it was waiting with.
            _ if slot.activity == Activity::Looking => true,
            Self::Release(cell, holder) => world.holder_of(cell) != Some(holder),
            Self::Marker(cell) => world.cells[cell].is_some(),
            Self::Children(record) => {
                view.record(slot.task) != record || !view.has_open_children(slot.task)
            }
            Self::Assignee(role, record) => {
                view.record(slot.task) != record || assignment::has_room_in(view, role)
            }
            Self::Anything => true,
        }
    }
}
