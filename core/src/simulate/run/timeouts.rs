//! Fires each timer when its time has come, and renews the leases of agents that show life.

use super::Runner;
use crate::engine::{self, Activity, Actor, SlotId, Timer};
use crate::simulate::event_queue::Time;
use crate::simulate::merges::Context;

impl Runner<'_> {
    /// Starts the timers that the last step named.
    #[inline(never)]
    pub(super) fn start_timers(&mut self, acting: Option<SlotId>) {
        if let Some(slot) = acting {
            self.has_polled[slot] = false;
        }
        while let Some(timer) = self.observer.started.pop() {
            self.timers
                .start(self.setup, &self.world, timer, self.observer.now);
            // Somebody else's write has interrupted the holder's row of heartbeats.
            if let Timer::Lease(task) = timer {
                let others = self.world.slots_on(task).filter(|&it| Some(it) != acting);
                others
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|it| self.send_heartbeats(it));
            }
        }
    }

    /// Deals with the soonest deadline, which is at this time.
    pub(super) fn reach_deadline(&mut self, time: Time) {
        let Some(deadline) = self.timers.take_next(self.setup, &self.world) else {
            return;
        };
        self.observer.now = self.observer.now.max(time);
        self.observer.may_unblock = true;
        match deadline.timer {
            // Its waiters are woken, and one of them breaks it.
            Timer::Lock(_) => {}
            // The agenda takes up its action.
            Timer::Guard(..) => {}
            timer if !self.can_fire(timer) => self.overdue.push(deadline),
            Timer::Timebox => self.end_timebox(),
            timer @ Timer::Marker(slot) => {
                self.step(Actor::Expiry(timer), 0);
                self.reschedule(slot);
            }
            timer => self.step(Actor::Expiry(timer), 0),
        }
    }

    fn can_fire(&self, timer: Timer) -> bool {
        if timer == Timer::Timebox {
            // Boxes follow each other for ever, so they alone must not keep a run going. Nor may
            // the looks that each box prompts, if those will find nothing.
            let looks_in_vain = |slot| {
                self.world.slots[slot].activity == Activity::Looking
                    && engine::picks(self.setup, &self.world, Actor::Slot(slot)) == 0
            };
            return !self.queue.slots().all(looks_in_vain);
        }
        // Polls that find nothing are not simulated one by one while each comes in time.
        let poller = timer.polled_in_time_by(self.setup, &self.world);
        !poller.is_some_and(|slot| self.has_polled[slot])
            && engine::picks(self.setup, &self.world, Actor::Expiry(timer)) > 0
    }

    /// Looks again at the timers that could not fire when their time came.
    #[inline(never)]
    pub(super) fn review_overdue(&mut self) {
        let (setup, now) = (self.setup, self.observer.now);
        for deadline in std::mem::take(&mut self.overdue) {
            match deadline.timer {
                _ if !self.timers.stands(setup, &self.world, deadline) => {}
                timer if !self.can_fire(timer) => self.overdue.push(deadline),
                // Its holder was polling until now.
                lease @ Timer::Lease(_) => self.timers.start(setup, &self.world, lease, now),
                _ => self.timers.put_back(deadline),
            }
        }
    }

    /// A poll has found nothing. Gives the time of the next one, if that may be too late for the
    /// slot's lease and so has to be simulated.
    pub(super) fn poll_in_vain(&mut self, slot: SlotId) -> Option<Time> {
        let (setup, now) = (self.setup, self.observer.now);
        let activity = self.world.slots[slot].activity;
        self.has_polled[slot] = activity.polls();
        let lease = Timer::kept_by(setup, &self.world, slot).filter(|_| activity.polls())?;
        self.timers.start(setup, &self.world, lease, now);
        if lease.polled_in_time_by(setup, &self.world).is_some() {
            return None;
        }
        let timing = &setup.scenario.timing;
        let gap = self.random.millis(timing.poll) + self.random.millis(timing.step);
        self.observer.meter.wait(activity, gap);
        Some(now.saturating_add(gap))
    }

    /// Notes that the slot works until `due`. Heartbeats are counted from when it began.
    #[inline(never)]
    pub(super) fn work_until(&mut self, slot: SlotId, due: Time, has_just_begun: bool) {
        let now = self.timers.read(self.observer.now);
        if has_just_begun {
            self.work[slot].start = now;
        }
        self.work[slot].end = now.saturating_add(due - self.observer.now);
        self.send_heartbeats(slot);
    }

    fn send_heartbeats(&mut self, slot: SlotId) {
        if self.world.slots[slot].activity == Activity::Working
            && let Some(lease) = Timer::kept_by(self.setup, &self.world, slot)
        {
            let work = self.work[slot].clone();
            self.timers.beat(self.setup, &self.world, lease, work);
        }
    }

    /// Work that is cut short keeps its progress. Everyone sits out the pause.
    fn end_timebox(&mut self) {
        let (setup, now, actor) = (self.setup, self.observer.now, Actor::Expiry(Timer::Timebox));
        let planned = self.queue.take_all();
        let planned: Vec<_> = planned
            .map(|(due, id)| (due, id, self.world.slots[id]))
            .collect();
        if engine::picks(setup, &self.world, actor) > 0 {
            self.step(actor, 0);
        } else {
            // A box in which nobody works counts too, so that an endless row of them is cut short.
            self.steps += 1;
            self.timers.start(setup, &self.world, Timer::Timebox, now);
        }
        let timebox = setup.machine().practices.timebox;
        let pause = timebox.map_or(0, |(timebox, _)| timebox.pause.millis);
        self.observer.now = now.saturating_add(pause);
        self.timers.skip(pause);
        self.agenda.postpone(pause);
        for (due, slot, before) in planned {
            let mut due = due.saturating_add(pause);
            if before.activity == Activity::Working
                && self.world.slots[slot].activity != Activity::Working
            {
                let left = due.saturating_sub(self.observer.now);
                let rework = self.interrupt_edits(slot, now);
                self.carried_work
                    .insert(before.task, left.saturating_add(rework));
                self.observer.meter.carry_over();
                due = self.time_of_next_step(slot);
            }
            self.queue.add(due, slot);
        }
    }

    /// Gives the work that the conflicts of a period cut short leave for the task's next holder.
    fn interrupt_edits(&mut self, slot: SlotId, now: Time) -> u64 {
        let mut context = Context {
            setup: self.setup,
            world: &self.world,
            now,
            random: &mut self.random,
            meter: &mut self.observer.meter,
        };
        let merges = self.merges.as_mut();
        merges.map_or(0, |merges| merges.interrupt(slot, &mut context))
    }
}
