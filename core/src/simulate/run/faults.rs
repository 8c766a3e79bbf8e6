//! Lets the scheduled faults strike, and ends the stalls.

use super::Runner;
use crate::engine::{self, Actor, AgentId, Pick, SlotId, Timer};
use crate::simulate::event_queue::Time;

impl Runner<'_> {
    /// Lets a fault strike instead of the step of the slot at the head of the queue, if one can.
    #[cold]
    pub(super) fn strike(&mut self, slot: SlotId, can_step: bool) -> bool {
        let (setup, step) = (self.setup, self.own_steps);
        let Some(fault) = self.faults.take(setup, &self.world, slot, step, can_step) else {
            return false;
        };
        if let Actor::Stall(agent) = fault {
            let task = self.world.slots[slot].task();
            let work = task.map_or(setup.scenario.timing.work, |task| {
                setup.work(task, self.world.slots[slot].state)
            });
            self.faults
                .plan_resumption(setup, agent, work, self.observer.now, &mut self.random);
        }
        let agent = setup.team.slots[slot].agent;
        let busy = self.busy_slots(agent);
        let pick = self
            .random
            .below(engine::picks(setup, &self.world, fault).into());
        self.step(fault, pick as Pick);
        if fault.slot().is_some() {
            let time = self.time_of_next_step(slot);
            self.queue.replace_next(time, slot);
        } else {
            self.interrupt_slots(busy);
        }
        true
    }

    /// The agent's slots that have a task, each with the lease that it keeps.
    fn busy_slots(&self, agent: AgentId) -> Vec<(SlotId, Option<Timer>)> {
        let slots = self.setup.team.agents[agent].slots();
        let busy = slots.filter(|&slot| self.world.slots[slot].task().is_some());
        busy.map(|slot| (slot, Timer::kept_by(self.setup, &self.world, slot)))
            .collect()
    }

    /// After a fault of a whole agent, each slot that has lost its task finds that out at once, and
    /// no heartbeats come from an agent that is down.
    fn interrupt_slots(&mut self, busy: Vec<(SlotId, Option<Timer>)>) {
        let (setup, now) = (self.setup, self.observer.now);
        for (slot, lease) in busy {
            if let Some(lease) = lease
                && Timer::kept_by(setup, &self.world, slot).is_none()
            {
                self.timers.stop_beating(setup, &self.world, lease, now);
            }
            if self.world.slots[slot].task().is_none() && self.queue.remove_if_after(slot, now) {
                self.queue.add(now, slot);
            }
        }
    }

    pub(super) fn resume(&mut self, time: Time) {
        if let Some(agent) = self.faults.take_resumption() {
            self.observer.now = self.observer.now.max(time);
            self.step(Actor::Resume(agent), 0);
            self.observer.may_unblock = true;
        }
    }
}
