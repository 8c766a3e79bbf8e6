//! The tasks that an agent sees when it looks for work.

use crate::compile::{StateId, TaskId};
use crate::engine::View;
use crate::engine::agent::{assignment, choices};
use crate::engine::setup::routes::{PlanId, Queue, QueueId};
use crate::engine::setup::team::SlotOwner;
use crate::engine::store;
use crate::engine::store::rules::{Rules, Store};
use crate::engine::world::Slot;
use crate::engine::world::id_set::IdSet;
use crate::engine::{AgentId, GroupId, Pick, Setup, SlotId, World};
use crate::table::Id;

/// One slot's view of the list of ready work. Its picks number the tasks on that list.
pub struct Offers<'a> {
    view: View<'a>,
    slot: SlotId,
    source: Source,
}

/// Which tasks an agent sees.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    /// Its assignments, which hide all other work.
    Assignments,
    /// None, since it holds as many as it may.
    Nothing,
    /// Those in its group's queues, one queue after another.
    Queues,
    /// Those of the same that it could go on with, in the order of their ids.
    FilteredQueues,
}

impl<'a> Offers<'a> {
    #[inline(always)]
    pub fn new(setup: &'a Setup, world: &'a World, slot: SlotId) -> Self {
        let view = View { setup, world };
        let SlotOwner { agent, group, .. } = setup.team.slots[slot];
        let source = if assignment::has_assignments(view, agent) {
            Source::Assignments
        } else if !view.can_claim_more(agent) {
            Source::Nothing
        } else if setup.filters.states[group]
            .iter()
            .any(|&it| view.occupancy(it) > 0)
        {
            Source::FilteredQueues
        } else {
            Source::Queues
        };
        Self { view, slot, source }
    }

    #[inline(always)]
    pub fn count(&self) -> Pick {
        match self.source {
            Source::Assignments => self.assigned().count() as Pick,
            Source::Nothing => 0,
            Source::Queues => self.queues().map(|queue| self.count_in(queue)).sum(),
            Source::FilteredQueues => self.filtered().count() as Pick,
        }
    }

    pub fn task(&self, pick: Pick) -> Option<TaskId> {
        match self.source {
            Source::Assignments => self.assigned().nth(pick as usize),
            Source::Nothing => None,
            Source::Queues => self.task_in_queues(pick),
            Source::FilteredQueues => self.filtered().nth(pick as usize),
        }
    }

    pub fn pick_for(&self, task: TaskId) -> Option<Pick> {
        let position = match self.source {
            Source::Assignments => self.assigned().position(|it| it == task),
            Source::Nothing => None,
            Source::Queues => return self.pick_in_queues(task),
            Source::FilteredQueues => self.filtered().position(|it| it == task),
        };
        position.map(|pick| pick as Pick)
    }

    /// Whether there is a pick for the task. To know that, it need not judge the other tasks.
    pub fn contains(&self, task: TaskId) -> bool {
        match self.source {
            Source::FilteredQueues => {
                self.queues().any(|queue| queue.contains(task)) && self.can_go_on_with(task)
            }
            _ => self.pick_for(task).is_some(),
        }
    }

    fn task_in_queues(&self, mut pick: Pick) -> Option<TaskId> {
        for queue in self.queues() {
            let count = self.count_in(queue);
            if pick < count {
                return Some(self.task_in(queue, pick));
            }
            pick -= count;
        }
        None
    }

    fn pick_in_queues(&self, task: TaskId) -> Option<Pick> {
        if self.in_other_slots().any(|other| other == task) {
            return None;
        }
        let mut earlier = 0;
        for queue in self.queues() {
            if queue.contains(task) {
                let skipped = self
                    .in_other_slots()
                    .filter(|&other| other < task && queue.contains(other));
                return Some(earlier + queue.rank(task) - skipped.count() as Pick);
            }
            earlier += self.count_in(queue);
        }
        None
    }

    /// The pick for the task that comes first in the graph.
    pub fn first(&self) -> Pick {
        if self.source != Source::Queues {
            return 0;
        }
        let mut earlier = 0;
        let heads = self.queues().filter_map(|queue| {
            let (pick, count) = (earlier, self.count_in(queue));
            earlier += count;
            (count > 0).then(|| (self.task_in(queue, 0), pick))
        });
        heads.min().map_or(0, |(_, pick)| pick)
    }

    fn assigned(&self) -> impl Iterator<Item = TaskId> {
        assignment::assignments(self.view, self.view.setup.team.slots[self.slot].agent)
    }

    fn filtered(&self) -> impl Iterator<Item = TaskId> {
        let mut start = 0;
        std::iter::from_fn(move || {
            loop {
                let task = self.queues().filter_map(|it| it.first_from(start)).min()?;
                start = task.index() + 1;
                if self.can_go_on_with(task) {
                    return Some(task);
                }
            }
        })
    }

    #[inline(always)]
    fn can_go_on_with(&self, task: TaskId) -> bool {
        let record = &self.view.world.tasks[task].record;
        let is_sure =
            record.owner.is_some() || !self.view.setup.filters.may_lack_choice[record.state];
        (self.is_only_slot() || self.in_other_slots().all(|other| other != task))
            && (is_sure || self.has_choice_with(task))
    }

    #[inline(never)]
    fn has_choice_with(&self, task: TaskId) -> bool {
        let slot = Slot::on_seeing(task, self.view.record(task));
        choices::nth(self.view, self.slot, &slot, 0).is_some()
    }

    #[inline]
    fn queues(&self) -> impl Iterator<Item = &'a IdSet<TaskId>> + use<'a> {
        open_queues(self.view, self.view.setup.team.slots[self.slot].group)
    }

    /// The tasks that the same agent is dealing with already.
    fn in_other_slots(&self) -> impl Iterator<Item = TaskId> {
        let View { setup, world } = self.view;
        let agent = &setup.team.agents[setup.team.slots[self.slot].agent];
        agent.slots().filter_map(|slot| world.slots[slot].task())
    }

    #[inline(always)]
    fn is_only_slot(&self) -> bool {
        self.view.setup.team.slots[self.slot].slots == 1
    }

    #[inline]
    fn count_in(&self, queue: &IdSet<TaskId>) -> Pick {
        if self.is_only_slot() {
            queue.len()
        } else {
            queue.len() - self.count_skipped(queue)
        }
    }

    fn task_in(&self, queue: &IdSet<TaskId>, pick: Pick) -> TaskId {
        if self.is_only_slot() {
            queue.nth(pick)
        } else {
            queue.nth(self.rank_past_skipped(queue, pick))
        }
    }

    /// The queue's tasks that the agent's other slots have.
    fn skipped(&self, queue: &IdSet<TaskId>) -> impl Iterator<Item = TaskId> {
        self.in_other_slots().filter(|&task| queue.contains(task))
    }

    #[inline(never)]
    fn count_skipped(&self, queue: &IdSet<TaskId>) -> Pick {
        self.skipped(queue).count() as Pick
    }

    #[inline(never)]
    fn rank_past_skipped(&self, queue: &IdSet<TaskId>, pick: Pick) -> Pick {
        let mut skipped: Vec<_> = self.skipped(queue).collect();
        skipped.sort_unstable();
        let pass = |rank, task| rank + Pick::from(queue.rank(task) <= rank);
        skipped.into_iter().fold(pick, pass)
    }
}

/// The plan that says which groups a task is offered to, if it is offered at all.
#[inline(always)]
pub fn plan_on_offer(view: View, task: TaskId) -> Option<PlanId> {
    let setup = view.setup;
    let record = view.record(task);
    let offered = match record.owner {
        None => !record.is_absent && setup.rules.ready(&view, task),
        Some(_) => setup.routes.need_others_evidence,
    };
    if !offered {
        return None;
    }
    let holder = record.owner.map(|owner| setup.team.agents[owner].role);
    let (class, facts) = (setup.tasks[task].class, (record.evidence, record.values));
    Some(setup.routes.find(class, record.state, holder, facts))
}

#[inline(always)]
pub fn has_room(view: View, state: StateId) -> bool {
    let limit = view.setup.states[state].occupancy_max;
    limit.is_none_or(|limit| view.occupancy(state) < limit)
}

/// A group's queues, without those that are empty, or lead into a full state or to a full role.
#[inline(always)]
fn open_queues<'a>(view: View<'a>, group: GroupId) -> impl Iterator<Item = &'a IdSet<TaskId>> {
    OpenQueues {
        view,
        rest: view.setup.routes.group_queues[group].iter(),
    }
}

/// A `filter_map` would do, but the compiler does not inline that, and every look goes through it.
struct OpenQueues<'a> {
    view: View<'a>,
    rest: std::slice::Iter<'a, QueueId>,
}

impl<'a> Iterator for OpenQueues<'a> {
    type Item = &'a IdSet<TaskId>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let View { setup, world } = self.view;
        loop {
            let queue = *self.rest.next()?;
            let tasks = &world.index.queues[queue];
            if tasks.len() > 0 && is_open(self.view, &setup.routes.queues[queue]) {
                return Some(tasks);
            }
        }
    }
}

#[inline(always)]
fn is_open(view: View, queue: &Queue) -> bool {
    (queue.limited).is_none_or(|state| has_room(view, state))
        && (queue.assignee).is_none_or(|role| assignment::has_room_in(view, role))
}

impl World {
    /// Whether some agent other than the one with this slot would find the task if it looked.
    pub fn is_offered_to_others(&self, setup: &Setup, task: TaskId, slot: SlotId) -> bool {
        let view = View { setup, world: self };
        let own_group = setup.team.slots[slot].group;
        setup.team.groups.entries().any(|(id, group)| {
            group.size > usize::from(id == own_group)
                && open_queues(view, id).any(|queue| queue.contains(task))
        })
    }

    /// Whether the agent would find an assignment if it looked.
    #[inline(always)]
    pub fn has_assignments(&self, setup: &Setup, agent: AgentId) -> bool {
        assignment::has_assignments(View { setup, world: self }, agent)
    }

    /// Whether an idle member of the group may find something if it looks, assignments aside.
    #[inline(always)]
    pub fn has_offers(&self, setup: &Setup, group: GroupId) -> bool {
        let view = View { setup, world: self };
        !store::is_readable(view) || open_queues(view, group).next().is_some()
    }
}
