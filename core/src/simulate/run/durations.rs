//! Draws how long a slot's next step takes, with its work and its merge conflicts.

use super::Runner;
use crate::engine::{self, Activity, Pace, SlotId};
use crate::model::DurationRange;
use crate::simulate::event_queue::Time;
use crate::simulate::merges::Context;

impl Runner<'_> {
    #[inline(always)]
    pub(super) fn time_of_next_step(&mut self, slot: SlotId) -> Time {
        let timing = &self.setup.scenario.timing;
        let length = match engine::pace(self.setup, &self.world, slot) {
            Pace::Instant => 0,
            Pace::Store => self.random.millis(timing.step),
            Pace::Pause(range) => self.random.millis(range),
            Pace::Work(range) => return self.end_of_work(slot, range),
        };
        self.observer.meter.coordinate(length);
        let due = self.observer.now.saturating_add(length);
        // An agent that is refused again sleeps before its next try, but not with a lock.
        let unlocks = || matches!(self.world.slots[slot].activity, Activity::Unlocking(..));
        if self.observer.livelock.is_repeat(slot) && !unlocks() {
            self.observer.livelock.forget_repeat(slot);
            return due.saturating_add(self.random.millis(timing.poll));
        }
        due
    }

    fn end_of_work(&mut self, slot: SlotId, range: DurationRange) -> Time {
        let (task, now) = (self.world.slots[slot].task, self.observer.now);
        let carried = (!self.carried_work.is_empty()).then(|| self.carried_work.remove(&task));
        let work = carried.flatten().unwrap_or_else(|| {
            let work = self
                .observer
                .shares
                .draw(self.setup, task, range, &mut self.random);
            self.observer.meter.work(task, work);
            work
        });
        let due = now.saturating_add(work);
        if self.has_timers {
            self.work_until(slot, due, true);
        }
        if let Some(merges) = &mut self.merges {
            let (random, meter) = (&mut self.random, &mut self.observer.meter);
            merges.begin(
                slot,
                due,
                &mut Context {
                    setup: self.setup,
                    world: &self.world,
                    now,
                    random,
                    meter,
                },
            );
        }
        due
    }

    /// Merges the files of work that has ended. If that has conflicts, gives when to try again.
    #[inline(always)]
    pub(super) fn merge(&mut self, slot: SlotId) -> Option<Time> {
        let merges = self.merges.as_mut()?;
        if self.world.slots[slot].activity != Activity::Working {
            return None;
        }
        let mut context = Context {
            setup: self.setup,
            world: &self.world,
            now: self.observer.now,
            random: &mut self.random,
            meter: &mut self.observer.meter,
        };
        let due = merges.end(slot, &mut context)?;
        self.work_until(slot, due, false);
        Some(due)
    }
}
