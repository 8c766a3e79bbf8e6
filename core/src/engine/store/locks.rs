//! The locks on the store and on its tasks: who has them, and who waits for them.

use crate::engine::{Activity, Cell, Event, Holder, Observer, SlotId, Timer, Turn, View, timers};
use crate::model::{Duration, Scope};

/// A lock that a slot's next step needs, and that is not free.
#[derive(Clone, Copy)]
pub struct TakenLock {
    pub cell: Cell,
    pub holder: Holder,
    /// The age past which the slot breaks it, if it ever does.
    pub stale_after: Option<Duration>,
}

/// The locks that the slot's next step takes.
pub fn needed<'a>(view: View<'a>, id: SlotId) -> &'a [(Scope, Option<Duration>)] {
    match view.world.slots[id].activity {
        Activity::Operating(operation, stage) => {
            &view.setup.program.stages(operation)[usize::from(stage)].locks
        }
        _ => &[],
    }
}

pub fn taken<'a>(view: View<'a>, id: SlotId) -> impl Iterator<Item = TakenLock> + use<'a> {
    let locks = needed(view, id).iter();
    locks.filter_map(move |&(scope, stale_after)| {
        let cell = Cell::lock(scope, view.world.slots[id].task);
        view.world.holder_of(cell).map(|holder| TakenLock {
            cell,
            holder,
            stale_after,
        })
    })
}

/// A lock that the slot waits for however long it is held.
#[inline]
pub fn awaited(view: View, id: SlotId) -> Option<TakenLock> {
    taken(view, id).find(|lock| lock.stale_after.is_none())
}

/// The slot of the lock's holder that is on its way to the `unlock`, if exactly one is.
pub fn releasing_slot(view: View, cell: Cell) -> Option<SlotId> {
    let program = &view.setup.program;
    let scope = match cell {
        Cell::StoreLock => Scope::All,
        _ => Scope::Task,
    };
    let will_release = |&id: &SlotId| {
        let slot = &view.world.slots[id];
        let stage = |operation, number| &program.stages(operation)[usize::from(number)];
        let is_inside = match slot.activity {
            Activity::Operating(operation, at) => stage(operation, at).locks_held.contains(&scope),
            Activity::Unlocking(operation, at) => {
                stage(operation, at).locks_to_free.contains(&scope)
            }
            _ => false,
        };
        Cell::lock(scope, slot.task) == cell
            && (is_inside || slot.holds && program.keeps_through_work(scope))
    };
    let holder = &view.setup.team.agents[view.world.holder_of(cell)?.agent()?];
    let mut slots = holder.slots().filter(will_release);
    slots.next().filter(|_| slots.next().is_none())
}

/// Takes the lock, from its holder if it has one.
pub fn lock(turn: &mut Turn<impl Observer>, cell: Cell, holder: Holder) {
    let taken_from = turn.world.holder_of(cell);
    turn.world.set_holder(cell, Some(holder));
    turn.emit(Event::Locked { cell, taken_from });
    timers::start(turn, Timer::Lock(cell));
}

/// Does not ask whose lock it is, like removing a lock file.
pub fn unlock(turn: &mut Turn<impl Observer>, cell: Cell) {
    turn.world.set_holder(cell, None);
    turn.emit(Event::Unlocked(cell));
}
