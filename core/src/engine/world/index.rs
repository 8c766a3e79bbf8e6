//! What follows from the world, kept up to date so that no step has to look at every task.

use crate::compile::{CountId, RoleId, StateId, TaskId};
use crate::engine::View;
use crate::engine::agent::offers;
use crate::engine::evaluate;
use crate::engine::setup::routes::{PlanId, Queue, QueueId};
use crate::engine::setup::team::{AgentId, SlotId};
use crate::engine::store::rules::Rules;
use crate::engine::world::id_set::IdSet;
use crate::engine::world::tracked::{Touched, Tracked};
use crate::engine::world::{Message, Task};
use crate::engine::{Record, Setup, World};
use crate::table::{Id, Table};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Index {
    pub(in crate::engine) tasks: Table<TaskId, TaskIndex>,
    /// The slots that deal with one task form a list, in the order of their ids.
    pub(in crate::engine) next_slot: Tracked<SlotId, Option<SlotId>>,
    /// The tasks on offer.
    pub(in crate::engine) queues: Table<QueueId, IdSet<TaskId>>,
    /// The tasks that pass each of the tests in `Counts`.
    pub(in crate::engine) passing: Table<CountId, IdSet<TaskId>>,
    /// How many tasks are in each state.
    pub(in crate::engine) occupancy: Table<StateId, u32>,
    /// How many tasks the store says that each agent owns.
    pub(in crate::engine) load: Table<AgentId, u32>,
    /// The tasks that each agent owns or has a message about, in order. Kept only if roles assign.
    pub(in crate::engine) due: Table<AgentId, Vec<TaskId>>,
    /// The agents of each role who have fewer of those than they can hold. Kept with `due`.
    pub(in crate::engine) with_room: Table<RoleId, IdSet<AgentId>>,
    pub(in crate::engine) unfinished: u32,
    pub(in crate::engine) half_written: u32,
    /// Whether the present step has changed anything that a test can see.
    pub(in crate::engine) has_changed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TaskIndex {
    /// Blockers that hold it back now. A parent that is held back counts as one.
    pub held_back_by: u32,
    /// The same for blockers that have never finished.
    pub never_finished: u32,
    pub open_children: u32,
    first_slot: Option<SlotId>,
    /// The plan whose queues it is in.
    offered: Option<PlanId>,
}

/// One of the two counts of blockers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Count {
    HeldBackBy,
    NeverFinished,
}

impl World {
    pub(in crate::engine) fn rebuild_index(&mut self, setup: &Setup) {
        self.index = Index {
            tasks: self.tasks.map(|_| TaskIndex::default()),
            next_slot: self.slots.map(|_| None).into(),
            queues: setup.routes.queues.map(|_| IdSet::new(self.tasks.len())),
            passing: setup.counts.tests.map(|_| IdSet::new(self.tasks.len())),
            occupancy: setup.machine().states.map(|_| 0),
            load: self.health.map(|_| 0),
            due: self
                .health
                .iter()
                .filter(|_| setup.teamwork.assigns)
                .map(|_| Vec::new())
                .collect(),
            with_room: (setup.team.members.iter())
                .filter(|_| setup.teamwork.assigns)
                .map(|members| {
                    let mut set = IdSet::new(self.health.len());
                    for &agent in members {
                        set.set(agent, setup.claims_max[agent] > 0);
                    }
                    set
                })
                .collect(),
            unfinished: 0,
            has_changed: false,
            half_written: 0,
        };
        for task in self.tasks.ids() {
            self.add_task(setup, task);
        }
        for task in self.tasks.ids() {
            self.reclassify(setup, task);
        }
        for slot in self.slots.ids().rev() {
            if let Some(task) = self.slots[slot].task() {
                self.link(slot, task);
            }
        }
    }

    /// Brings up to date an index that was made for `earlier`, before some rows were touched.
    #[inline]
    pub fn update_index(&mut self, setup: &Setup, earlier: &World) {
        self.tasks.touched().each(self.tasks.len(), |row| {
            let task = TaskId::from_index(row);
            self.recount_task(setup, task, &earlier.tasks[task]);
        });
        self.slots.touched().each(self.slots.len(), |row| {
            let slot = SlotId::from_index(row);
            let (before, after) = (earlier.slots[slot].task(), self.slots[slot].task());
            if before != after {
                before.inspect(|&task| self.unlink(slot, task));
                after.inspect(|&task| self.link(slot, task));
            }
        });
    }

    /// Panics unless the index is what the rest of the world implies.
    #[cfg(feature = "self-checks")]
    pub fn check_index(&self, setup: &Setup) {
        let mut rebuilt = self.clone();
        rebuilt.rebuild_index(setup);
        assert_eq!(self.index, rebuilt.index);
    }

    fn add_task(&mut self, setup: &Setup, id: TaskId) {
        let task = self.tasks[id];
        self.count(task.record, 1);
        self.update_due(setup, id, None, task.record.owner);
        self.update_due(setup, id, None, task.message.to);
        if setup.states[task.record.state].holds_back {
            self.count_blocker(setup, id, Count::HeldBackBy, 1);
        }
        if !task.ever_finished {
            self.count_blocker(setup, id, Count::NeverFinished, 1);
        }
        if setup.is_open(task.record) {
            self.count_open(setup, id, 1);
        }
        self.index.half_written += u32::from(task.half_written);
    }

    fn recount_task(&mut self, setup: &Setup, id: TaskId, before: &Task) {
        let after = self.tasks[id];
        if after.ever_finished != before.ever_finished {
            let change = sign(before.ever_finished);
            self.count_blocker(setup, id, Count::NeverFinished, change);
        }
        if after.half_written != before.half_written {
            shift(&mut self.index.half_written, sign(after.half_written));
        }
        self.update_due(setup, id, before.message.to, after.message.to);
        if after.record != before.record {
            self.recount_record(setup, id, before.record, after.record);
        }
    }

    /// Gives the record that it replaces. Steps go through `store::write`, which emits the event.
    pub(in crate::engine) fn set_record(
        &mut self,
        setup: &Setup,
        task: TaskId,
        after: Record,
    ) -> Record {
        let before = std::mem::replace(&mut self.tasks[task].record, after);
        self.index.has_changed = true;
        if setup.states[after.state].finished {
            self.set_ever_finished(setup, task, true);
        }
        self.recount_record(setup, task, before, after);
        before
    }

    #[inline(always)]
    fn recount_record(&mut self, setup: &Setup, task: TaskId, before: Record, after: Record) {
        self.count(before, -1);
        self.count(after, 1);
        let holds_back = setup.states[after.state].holds_back;
        if setup.states[before.state].holds_back != holds_back {
            let change = sign(holds_back);
            self.count_blocker(setup, task, Count::HeldBackBy, change);
        }
        if setup.is_open(before) != setup.is_open(after) {
            self.count_open(setup, task, sign(setup.is_open(after)));
        }
        self.update_due(setup, task, before.owner, after.owner);
        if setup.counts.may_count(before.state) || setup.counts.may_count(after.state) {
            self.update_passing(setup, task);
        }
        self.update_offers(setup, task);
    }

    #[inline(always)]
    pub(in crate::engine) fn set_ever_finished(
        &mut self,
        setup: &Setup,
        task: TaskId,
        finished: bool,
    ) {
        if std::mem::replace(&mut self.tasks[task].ever_finished, finished) != finished {
            let change = sign(!finished);
            self.count_blocker(setup, task, Count::NeverFinished, change);
        }
    }

    pub(in crate::engine) fn set_message(&mut self, setup: &Setup, task: TaskId, message: Message) {
        let before = std::mem::replace(&mut self.tasks[task].message, message);
        self.update_due(setup, task, before.to, message.to);
    }

    /// Follows a change in the task's owner, or in the agent that its message is to.
    #[inline(always)]
    fn update_due(
        &mut self,
        setup: &Setup,
        task: TaskId,
        before: Option<AgentId>,
        after: Option<AgentId>,
    ) {
        if !self.index.due.is_empty() && before != after {
            before.inspect(|&agent| self.update_due_to(setup, task, agent));
            after.inspect(|&agent| self.update_due_to(setup, task, agent));
        }
    }

    fn update_due_to(&mut self, setup: &Setup, task: TaskId, agent: AgentId) {
        let Task {
            record, message, ..
        } = self.tasks[task];
        let is_due = record.owner == Some(agent) || message.to == Some(agent);
        let (due, most) = (&mut self.index.due[agent], setup.claims_max[agent] as usize);
        match (due.binary_search(&task), is_due) {
            (Err(place), true) => due.insert(place, task),
            (Ok(place), false) => drop(due.remove(place)),
            _ => return,
        }
        self.index.with_room[setup.team.agents[agent].role].set(agent, due.len() < most);
    }

    #[inline(always)]
    pub(in crate::engine) fn set_half_written(&mut self, task: TaskId, half_written: bool) {
        if self.tasks[task].half_written != half_written {
            self.tasks[task].half_written = half_written;
            shift(&mut self.index.half_written, sign(half_written));
        }
    }

    /// The slots that are dealing with a task.
    #[inline]
    pub fn slots_on(&self, task: TaskId) -> impl Iterator<Item = SlotId> {
        std::iter::successors(self.index.tasks[task].first_slot, |&slot| {
            self.index.next_slot[slot]
        })
    }

    #[inline(always)]
    pub(in crate::engine) fn link(&mut self, slot: SlotId, task: TaskId) {
        let link = self.link_to(slot, task);
        self.index.next_slot[slot] = link.replace(slot);
    }

    #[inline(always)]
    pub(in crate::engine) fn unlink(&mut self, slot: SlotId, task: TaskId) {
        let next = self.index.next_slot[slot].take();
        *self.link_to(slot, task) = next;
    }

    /// Calls `visit` on each slot that is dealing with a task.
    #[inline]
    pub(in crate::engine) fn for_slots_on(
        &mut self,
        task: TaskId,
        visit: impl Fn(&mut super::Slot),
    ) {
        let mut next = self.index.tasks[task].first_slot;
        while let Some(slot) = next {
            visit(&mut self.slots[slot]);
            next = self.index.next_slot[slot];
        }
    }

    /// The link that points to `slot` in the task's list, or would.
    #[inline(always)]
    fn link_to(&mut self, slot: SlotId, task: TaskId) -> &mut Option<SlotId> {
        match self.slots_on(task).take_while(|&other| other < slot).last() {
            Some(previous) => &mut self.index.next_slot[previous],
            None => &mut self.index.tasks[task].first_slot,
        }
    }

    #[inline]
    fn count(&mut self, record: Record, change: i32) {
        if record.is_absent {
            return;
        }
        shift(&mut self.index.occupancy[record.state], change);
        if let Some(owner) = record.owner {
            shift(&mut self.index.load[owner], change);
        }
    }

    #[inline(always)]
    fn count_open(&mut self, setup: &Setup, task: TaskId, change: i32) {
        shift(&mut self.index.unfinished, change);
        for &parent in setup.edges.parents(task) {
            if shift(&mut self.index.tasks[parent].open_children, change) {
                self.reclassify(setup, parent);
            }
        }
    }

    /// Counts `blocker` for or against its dependents, and their descendants if those inherit it.
    #[inline(always)]
    fn count_blocker(&mut self, setup: &Setup, blocker: TaskId, count: Count, change: i32) {
        for &task in setup.edges.dependents(blocker) {
            if self.shift_blockers(setup, task, count, change) && setup.edges.has_hierarchy {
                self.pass_down(setup, task, count, change);
            }
        }
    }

    /// Counts a parent that is now held back, or no longer is, for or against its descendants.
    #[cold]
    #[inline(never)]
    fn pass_down(&mut self, setup: &Setup, parent: TaskId, count: Count, change: i32) {
        if !setup.rules.children_inherit_blockers() {
            return;
        }
        let mut heirs = setup.edges.children(parent).to_vec();
        while let Some(task) = heirs.pop() {
            if self.shift_blockers(setup, task, count, change) {
                heirs.extend_from_slice(setup.edges.children(task));
            }
        }
    }

    /// Tells whether the count went to or from zero.
    #[inline(always)]
    fn shift_blockers(&mut self, setup: &Setup, task: TaskId, count: Count, change: i32) -> bool {
        let counts = &mut self.index.tasks[task];
        match count {
            // Only a property reads this one, so no set depends on it.
            Count::NeverFinished => shift(&mut counts.never_finished, change),
            Count::HeldBackBy => {
                let has_flipped = shift(&mut counts.held_back_by, change);
                if has_flipped {
                    self.reclassify(setup, task);
                }
                has_flipped
            }
        }
    }

    /// Puts a task in the right sets, after a change to its blockers or its children.
    #[inline]
    fn reclassify(&mut self, setup: &Setup, task: TaskId) {
        if !setup.counts.tests.is_empty() {
            self.update_passing(setup, task);
        }
        self.update_offers(setup, task);
    }

    #[inline(never)]
    fn update_passing(&mut self, setup: &Setup, task: TaskId) {
        let Record {
            state, is_absent, ..
        } = self.tasks[task].record;
        for (id, decided) in setup.counts.decided_by(state).entries() {
            let view = View { setup, world: self };
            let passes = !is_absent
                && decided
                    .unwrap_or_else(|| evaluate::may_pass(view, &setup.counts.tests[id], task));
            self.index.passing[id].set(task, passes);
        }
    }

    fn update_offers(&mut self, setup: &Setup, task: TaskId) {
        let plan = offers::plan_on_offer(View { setup, world: self }, task);
        let previous = std::mem::replace(&mut self.index.tasks[task].offered, plan);
        if previous == plan {
            return;
        }
        let queues =
            |plan: Option<PlanId>| plan.map_or(&[][..], |it| &setup.routes.plans[it].queues);
        for &queue in queues(previous) {
            self.index.queues[queue].set(task, false);
        }
        for &queue in queues(plan) {
            let Queue {
                group, assignee, ..
            } = setup.routes.queues[queue];
            let group = &setup.team.groups[group];
            // To assign a task takes none of the capabilities that doing it does.
            let is_able = if assignee.is_some() {
                group.reaches_store
            } else {
                group.can_do(task)
            };
            self.index.queues[queue].set(task, is_able);
        }
    }
}

/// What it adds to a count that a task now does, or no longer does, belong in it.
fn sign(belongs: bool) -> i32 {
    if belongs { 1 } else { -1 }
}

/// Changes a count by one, and tells whether it went to or from zero.
fn shift(count: &mut u32, change: i32) -> bool {
    let before = *count;
    *count = before.wrapping_add_signed(change);
    debug_assert!(before > 0 || change > 0);
    before == 0 || *count == 0
}

impl Index {
    /// The tasks whose blockers or children stand otherwise than in `earlier`.
    pub(in crate::engine) fn tasks_with_other_counts(&self, earlier: &Self) -> Touched {
        let counts = |it: &TaskIndex| (it.held_back_by, it.never_finished, it.open_children);
        let pairs = self.tasks.iter().zip(earlier.tasks.iter()).enumerate();
        let changed = pairs.filter(|(_, (is, was))| counts(is) != counts(was));
        changed.fold(Touched::NONE, |all, (row, _)| all.with(Touched::of(row)))
    }

    /// Undoes the changes to the lists of slots. The rest of the index follows from the tasks
    /// alone, so this is all that there is to restore after a step that changed at most their locks.
    #[inline]
    pub(in crate::engine) fn restore_links(&mut self, source: &Self) {
        if self.next_slot.restore(&source.next_slot) {
            self.tasks.clone_from(&source.tasks);
        }
    }
}

impl Clone for Index {
    fn clone(&self) -> Self {
        let mut index = Self::default();
        index.clone_from(self);
        index
    }

    fn clone_from(&mut self, source: &Self) {
        self.tasks.clone_from(&source.tasks);
        self.next_slot.clone_from(&source.next_slot);
        self.queues.clone_from(&source.queues);
        self.occupancy.clone_from(&source.occupancy);
        self.load.clone_from(&source.load);
        // A search does this after most steps, and most scenarios leave these empty.
        if !(self.passing.is_empty() && source.passing.is_empty()) {
            self.passing.clone_from(&source.passing);
        }
        if !(self.due.is_empty() && source.due.is_empty()) {
            self.due.clone_from(&source.due);
            self.with_room.clone_from(&source.with_room);
        }
        self.unfinished = source.unfinished;
        self.half_written = source.half_written;
    }
}
