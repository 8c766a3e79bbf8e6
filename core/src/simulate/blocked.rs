//! Slots that cannot go on until somebody else has acted.
//!
//! Their polls are not simulated one by one. When there may be something to find, the waiter's
//! polls are counted forward to the next one.
//!
//! Idle slots are woken when their group has offers or their agent has an assignment. Each other
//! slot keeps the condition that it waits for, and is asked for its picks only when that is met.

use super::event_queue::{EventQueue, Time};
use super::meter::Meter;
use super::random::Random;
use super::timers::Timers;
use crate::compile::Timing;
use crate::engine::{
    self, Activity, Actor, AgentId, GroupId, Health, Setup, SlotId, Touched, WaitCondition, World,
};
use crate::table::{Id, Table};

#[derive(Clone)]
pub struct BlockedSlots {
    /// Polling for work. A group sees the same offers, so one question about those serves them all.
    idle: Table<GroupId, Vec<Waiter>>,
    /// Each of these has a condition of its own.
    blocked: Vec<(Waiter, WaitCondition)>,
}

#[derive(Clone, Copy)]
struct Waiter {
    slot: SlotId,
    agent: AgentId,
    since: Time,
    /// What it was doing, if the wait is part of the cost of that.
    delayed: Option<Activity>,
}

/// What waking needs from the run.
pub struct Waker<'a> {
    pub setup: &'a Setup,
    pub world: &'a World,
    pub now: Time,
    /// Absent if the scenario has none.
    pub timers: Option<&'a Timers>,
    pub queue: &'a mut EventQueue,
    pub random: &'a mut Random,
    pub meter: &'a mut Meter,
}

impl BlockedSlots {
    pub fn new(setup: &Setup) -> Self {
        Self {
            idle: setup.team.groups.map(|_| Vec::new()),
            blocked: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.idle.iter_mut().for_each(Vec::clear);
        self.blocked.clear();
    }

    pub fn add(&mut self, setup: &Setup, world: &World, slot: SlotId, since: Time) {
        let (owner, activity) = (setup.team.slots[slot], world.slots[slot].activity);
        let waiter = Waiter {
            slot,
            agent: owner.agent,
            since,
            delayed: None,
        };
        match (world.health[owner.agent], activity) {
            (Health::Crashed, _) => {}
            (Health::Up, Activity::Looking) if setup.scenario.protocol.wake.by_polling => {
                self.idle[owner.group].push(waiter)
            }
            (health, _) => {
                let awaits_lock = || {
                    matches!(activity, Activity::Operating(..))
                        && engine::lock_in_the_way(setup, world, slot).is_some()
                };
                let is_delayed = health == Health::Up && (activity.polls() || awaits_lock());
                let delayed = is_delayed.then_some(activity);
                let condition = WaitCondition::of(setup, world, slot);
                self.blocked.push((Waiter { delayed, ..waiter }, condition));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.blocked.is_empty() && self.idle.iter().all(Vec::is_empty)
    }

    pub fn slots(&self) -> impl Iterator<Item = SlotId> {
        let blocked = self.blocked.iter().map(|(waiter, _)| waiter);
        self.idle.iter().flatten().chain(blocked).map(|it| it.slot)
    }

    pub fn remove(&mut self, slot: SlotId, now: Time, meter: &mut Meter) {
        for idle in self.idle.iter_mut() {
            idle.retain(|waiter| waiter.slot != slot);
        }
        for (waiter, _) in self.blocked.extract_if(.., |(it, _)| it.slot == slot) {
            waiter.end(now, meter);
        }
    }

    /// Puts those who can go on back on the queue. Only `assignees` can have a new assignment.
    pub fn wake(&mut self, assignees: Touched, waker: &mut Waker) {
        let Waker { setup, world, .. } = *waker;
        for (group, idle) in self.idle.ids().zip(self.idle.iter_mut()) {
            if idle.is_empty() {
                continue;
            } else if world.has_offers(setup, group) {
                idle.drain(..).for_each(|waiter| waker.wake(waiter, true));
            } else if setup.teamwork.assigns && assignees != Touched::NONE {
                let has_work = |it: &mut Waiter| {
                    assignees.meets(Touched::of(it.agent.index()))
                        && world.has_assignments(setup, it.agent)
                };
                idle.extract_if(.., has_work)
                    .for_each(|waiter| waker.wake(waiter, true));
            }
        }
        let wakes = |(waiter, condition): &mut (Waiter, WaitCondition)| {
            condition.is_met(setup, world, waiter.slot) && waker.try_to_wake(*waiter, condition)
        };
        self.blocked.extract_if(.., wakes).for_each(drop);
    }

    /// An agent that gets a message does not wait for its next poll.
    pub fn notify(agent: AgentId, waker: &mut Waker) {
        let step = waker.setup.scenario.timing.step;
        for slot in waker.setup.team.agents[agent].slots() {
            let is_polling = matches!(
                waker.world.slots[slot].activity,
                Activity::Looking | Activity::Waiting
            );
            if is_polling
                && waker
                    .queue
                    .remove_if_after(slot, waker.now.saturating_add(step.longest.millis))
            {
                waker
                    .queue
                    .add(waker.now.saturating_add(waker.random.millis(step)), slot);
            }
        }
    }
}

impl Waiter {
    fn end(self, time: Time, meter: &mut Meter) {
        if let Some(activity) = self.delayed {
            meter.wait(activity, time - self.since);
        }
    }
}

impl Waker<'_> {
    /// Wakes the slot if it can go on. If not, notes what it is waiting for now.
    #[inline(never)]
    fn try_to_wake(&mut self, waiter: Waiter, condition: &mut WaitCondition) -> bool {
        let (setup, world, slot) = (self.setup, self.world, waiter.slot);
        let can_go_on =
            engine::picks(setup, world, Actor::Slot(slot)) > 0 && self.has_waited_for_timers(slot);
        if can_go_on {
            let activity = world.slots[slot].activity;
            let polls = activity.polls()
                || activity == Activity::Looking && setup.scenario.protocol.wake.by_polling;
            self.wake(waiter, polls);
        } else {
            *condition = WaitCondition::of(setup, world, waiter.slot);
        }
        can_go_on
    }

    fn has_waited_for_timers(&self, slot: SlotId) -> bool {
        let have_passed =
            |it: &Timers| it.have_passed(self.setup, self.world, Actor::Slot(slot), self.now);
        self.timers.is_none_or(have_passed)
    }

    fn wake(&mut self, waiter: Waiter, polls: bool) {
        let timing = &self.setup.scenario.timing;
        // With the best of luck, an idle agent polls just when there is work.
        let is_lucky = self.random.takes_shortest && waiter.delayed.is_none();
        let time = match polls && !is_lucky {
            true => next_poll(timing, waiter.since, self.now, self.random),
            false => self.now.saturating_add(self.random.millis(timing.step)),
        };
        waiter.end(time, self.meter);
        self.queue.add(time, waiter.slot);
    }
}

/// The first poll that is not before `now`, of an agent that polled at `time`.
fn next_poll(timing: &Timing, mut time: Time, now: Time, random: &mut Random) -> Time {
    /// Fewer polls than the square of this are drawn one by one.
    const ROOT_MIN: u64 = 4;
    let Timing { poll, step, .. } = *timing;
    let period_max = (poll.longest.millis + step.longest.millis).max(1);
    while now.saturating_sub(time) >= ROOT_MIN * ROOT_MIN * period_max {
        let root = ((now - time) / period_max).isqrt();
        time = time
            .saturating_add(random.millis_of_many(poll, root) + random.millis_of_many(step, root));
    }
    loop {
        time = time.saturating_add(random.millis(poll) + random.millis(step));
        if time >= now {
            return time;
        }
    }
}
