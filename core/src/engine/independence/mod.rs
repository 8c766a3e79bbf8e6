//! What steps read and write, so that a search can tell which of their orders cannot matter.
//!
//! What a step writes is taken from the rows that it has touched, so a new kind of step needs
//! nothing here. What steps read is declared, and must stay true as they change. The tests that
//! compare the reduced search with the plain one hold it to that.

mod futile;
mod looks;

pub use futile::FutileClaims;
pub use looks::{Claim, ClaimKind, FusedLooks};

use super::evaluate::is_local;
use super::setup::program::action_locks;
use super::store::locks;
use super::{
    Abort, Activity, AnyRules, Cell, Event, Instruction, Observer, Operation, Setup, Shared, Slot,
    SlotId, Timer, Touched, View, World,
};
use crate::compile::{Atom, Effect, TaskId};
use crate::model::{Keyword, Scope};
use crate::table::{Id, Table};

/// The answers that depend only on the scenario.
#[derive(Debug)]
pub struct Independence<'a> {
    setup: &'a Setup,
    /// Whether a slot's steps may read any task or agent, and not only its own.
    reads_everything: bool,
    /// Whether an agent's slots read more of each other than which task each has.
    slots_read_siblings: bool,
    /// Whether no time can be lost at a lock: none is broken, and no timer's attendant waits for one.
    may_hide_locking: bool,
    actions_lock: bool,
    /// The tasks whose work can be lengthened by merge conflicts, if the search keeps time.
    may_conflict: Option<Table<TaskId, bool>>,
}

/// What some steps of one agent have done that a look at the world afterwards would miss.
#[derive(Clone, Copy, Debug, Default)]
pub struct Accesses {
    is_visible: bool,
    has_locked: bool,
    has_unlocked: bool,
    uses_store_lock: bool,
    /// The tasks for which a `for` has begun. A write to any task can start one.
    newly_timed: Touched,
}

/// The parts of the world that some steps read, or write. It may name more than they do.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    tasks: Touched,
    agents: Touched,
    /// What belongs to no one task or agent, the store's lock aside.
    shared: bool,
    store_lock: bool,
    /// Anything at all, the slots aside.
    everything: bool,
}

impl Observer for Accesses {
    #[inline(always)]
    fn observe(&mut self, event: Event) {
        match event {
            Event::Locked { cell, .. } => {
                self.has_locked = true;
                self.uses_store_lock |= cell == Cell::StoreLock;
            }
            Event::Unlocked(cell) => {
                self.has_unlocked = true;
                self.uses_store_lock |= cell == Cell::StoreLock;
            }
            Event::TimerStarted(Timer::Guard(_, Some(task))) => {
                self.is_visible = true;
                self.newly_timed.add(task.index());
            }
            // A write of the same record is still a new version. An unlucky request is made again
            // at once, and could go round unseen for ever.
            Event::Wrote { .. }
            | Event::TimerStarted(_)
            | Event::Violated(_)
            | Event::Witnessed(_)
            | Event::Refused(Abort::Chance) => self.is_visible = true,
            _ => {}
        }
    }
}

impl Footprint {
    pub fn overlaps(self, other: Self) -> bool {
        self.tasks.meets(other.tasks)
            || self.agents.meets(other.agents)
            || self.shared && other.shared
            || self.store_lock && other.store_lock
            || self.everything && other.everything
    }
}

impl<'a> Independence<'a> {
    /// `may_conflict` is given if the search keeps the ages of timers. Symmetry must tell tasks apart
    /// by the same table, or like worlds would have different moves.
    pub fn new(setup: &'a Setup, may_conflict: Option<Table<TaskId, bool>>) -> Self {
        let is_timed = may_conflict.is_some();
        let (teamwork, program) = (&setup.teamwork, &setup.program);
        let gates = setup.machine().gates.iter();
        let mut atoms = gates.flat_map(|gate| gate.condition.iter().flat_map(|it| it.atoms()));
        let is_about_the_mover = |atom: &Atom| {
            matches!(atom, Atom::Compare(..) | Atom::By(_)) || is_local(atom, &|_| true)
        };
        let breaks_locks = [Scope::Task, Scope::All].map(|it| !program.patience(it).is_empty());
        Self {
            setup,
            reads_everything: !atoms.all(is_about_the_mover)
                || teamwork.assigns
                || teamwork.creates
                || !teamwork.cells.is_empty()
                || Operation::ALL.iter().any(|&it| program.reads_all(it))
                || matches!(setup.rules, AnyRules::Server(_)),
            slots_read_siblings: teamwork.assigns || !teamwork.cells.is_empty(),
            may_hide_locking: breaks_locks == [false; 2] && !(is_timed && owner_may_lock(setup)),
            actions_lock: action_locks(setup.machine()).next().is_some(),
            may_conflict,
        }
    }

    /// Whether the slot's steps from one world to the other are *invisible*: they change no
    /// property, and give no other actor a step that it lacked. They may take a lock.
    pub fn is_invisible(
        &self,
        id: SlotId,
        [before, after]: [&World; 2],
        accesses: Accesses,
    ) -> bool {
        let (was, is) = (&before.slots[id], &after.slots[id]);
        let is_alone = || after.slots_on(is.task).all(|other| other == id);
        let hides_locking = || {
            // Two agents that each wait for the other's lock must be seen to.
            let needs_another = !locks::needed(self.view(after), id).is_empty();
            self.may_hide_locking && !needs_another
        };
        !accesses.is_visible
            && was.task().is_some()
            && was.task() == is.task()
            && !self.is_watched(id, was)
            && !self.is_watched(id, is)
            && (was.holds == is.holds || is_alone())
            && (!accesses.has_locked || hides_locking())
            && (!accesses.has_unlocked
                || is_alone() && !accesses.uses_store_lock && !self.actions_lock)
            && changes_only_slot_and_locks(id, before, after)
    }

    /// All that the slot's invisible steps can depend on.
    pub fn reads(&self, id: SlotId, world: &World, accesses: Accesses) -> Footprint {
        Footprint {
            tasks: Touched::of(world.slots[id].task.index()),
            agents: Touched::of(self.setup.team.slots[id].agent.index()),
            shared: true,
            store_lock: accesses.uses_store_lock,
            everything: self.reads_everything,
        }
    }

    /// What the steps from one world to the other have written. `after` was a copy of `before`.
    pub fn writes(&self, [before, after]: [&World; 2], accesses: Accesses) -> Footprint {
        let mut tasks = after.tasks.touched().with(accesses.newly_timed);
        let mut agents = (after.health.touched())
            .with(after.attention.touched())
            .with(after.agents.touched());
        let mut shared = unlocked(before.shared) != unlocked(after.shared)
            || after.cells.touched() != Touched::NONE;
        let everything = shared || tasks.with(agents) != Touched::NONE;
        let slots = &self.setup.team.slots;
        after.slots.touched().each(slots.len(), |row| {
            agents.add(slots[SlotId::from_index(row)].agent.index());
        });
        let mut has_moved = false;
        after.tasks.touched().each(after.tasks.len(), |row| {
            let [was, is] = [before, after].map(|world| world.tasks.rows()[row].record);
            if was != is {
                has_moved = true;
                let owners = was.owner.into_iter().chain(is.owner);
                owners.for_each(|owner| agents.add(owner.index()));
                let states = &self.setup.machine().states;
                shared |= [was, is].iter().any(|it| states[it.state].limit.is_some());
            }
        });
        if has_moved {
            tasks = tasks.with(after.index.tasks_with_other_counts(&before.index));
        }
        Footprint {
            tasks,
            agents,
            shared,
            store_lock: accesses.uses_store_lock,
            everything,
        }
    }

    /// Whether another actor's step, or its timer, depends on whether the slot is at this activity.
    fn is_watched(&self, id: SlotId, slot: &Slot) -> bool {
        // Two agents that work on one file at once lengthen each other's work.
        let may_conflict = self
            .may_conflict
            .as_ref()
            .is_some_and(|tasks| tasks[slot.task]);
        self.slots_read_siblings && self.setup.team.slots[id].slots > 1
            || match slot.activity {
                Activity::Working => may_conflict || Timer::Timebox.exists(self.setup),
                Activity::Operating(Operation::Create, _) => true,
                activity => activity.polls(),
            }
    }

    fn view<'b>(&'b self, world: &'b World) -> View<'b> {
        View {
            setup: self.setup,
            world,
        }
    }
}

/// Whether a refused claim changes nothing but its slot and its locks, and no action can cut it short.
fn are_refusals_harmless(setup: &Setup) -> bool {
    let truncates = |scope| setup.program.uses(Instruction::Truncate(scope));
    let mut effects = setup.machine().actions.iter().flat_map(|it| it.effects());
    let restarts = effects.any(|it| matches!(it, Effect::Restart(_)));
    let writes_more = setup.copies_store || setup.teamwork.creates;
    let tears = [Scope::Task, Scope::All].into_iter().any(truncates);
    matches!(setup.rules, AnyRules::Strict(_)) && !(restarts || writes_more || tears)
}

/// Whether a slot can need a lock while its agent owns a task, and so keep that task's timers waiting.
fn owner_may_lock(setup: &Setup) -> bool {
    let mut claim = setup.program.stages(Operation::Claim).iter();
    claim.find(|stage| stage.writes());
    let later = [Operation::Update, Operation::Create].map(|it| setup.program.stages(it));
    let mut as_owner = claim.chain(later.into_iter().flatten());
    setup.teamwork.assigns || setup.copies_store || as_owner.any(|stage| !stage.locks.is_empty())
}

/// The slot's copy of the store counts as a part of it.
fn changes_only_slot_and_locks(id: SlotId, before: &World, after: &World) -> bool {
    let World {
        tasks,
        slots,
        health,
        attention,
        agents,
        stages,
        cells,
        shared,
        copies: _,
        index: _,
        cleared_reads: _,
    } = after;
    tasks.agrees_with(&before.tasks, |_, was, is| was.equals_but_for_lock(is))
        && slots.agrees_with(&before.slots, |row, was, is| row == id || was == is)
        && (unlocked(*shared), shared.faults_left)
            == (unlocked(before.shared), before.shared.faults_left)
        && [
            health.touched(),
            attention.touched(),
            agents.touched(),
            stages.touched(),
            cells.touched(),
        ] == [Touched::NONE; 5]
}

/// No step of a slot reads the faults' budgets, so those are left out too.
fn unlocked(shared: Shared) -> Shared {
    Shared {
        lock: None,
        faults_left: Default::default(),
        ..shared
    }
}
