//! How long steps take. The engine only states this, and the drivers keep the time.

use crate::engine::{Activity, Setup, SlotId, World};
use crate::model::DurationRange;

/// How long a slot's next step takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Instant,
    /// One step on the store.
    Store,
    Pause(DurationRange),
    Work(DurationRange),
}

#[inline(always)]
pub fn pace(setup: &Setup, world: &World, slot: SlotId) -> Pace {
    let slot = &world.slots[slot];
    match slot.activity {
        Activity::Choosing => Pace::Instant,
        Activity::Working => Pace::Work(setup.work(slot.task, slot.state)),
        Activity::Operating(operation, stage) if setup.program.has_waits => {
            setup.program.stages(operation)[usize::from(stage)]
                .wait
                .map_or(Pace::Store, Pace::Pause)
        }
        _ => Pace::Store,
    }
}
