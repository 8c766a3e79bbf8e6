//! Hands that cannot go on until somebody else has acted.
//!
//! A poll that finds nothing changes nothing, so it is not simulated. When there is something to
//! find, the sleeper's polls are counted forward to the first one that finds it.

use super::agenda::{Agenda, Time};
use super::dice::Dice;
use super::meter::Meter;
use crate::compile::Timing;
use crate::engine::{self, Activity, Actor, AgentId, CrewId, HandId, Health, Setup, World};
use crate::table::Table;

pub struct Sleepers {
    /// Polling for work that their whole crew sees alike, so that one question wakes them all.
    idle: Table<CrewId, Vec<Sleeper>>,
    /// Each of these is asked on its own.
    blocked: Vec<Sleeper>,
    crews_see_alike: bool,
}

#[derive(Clone, Copy)]
struct Sleeper {
    hand: HandId,
    since: Time,
    /// What it was doing, if the wait is part of the cost of that.
    delayed: Option<Activity>,
}

/// What waking needs from the run.
pub struct Alarm<'a> {
    pub setup: &'a Setup,
    pub world: &'a World,
    pub now: Time,
    pub agenda: &'a mut Agenda,
    pub dice: &'a mut Dice,
    pub meter: &'a mut Meter,
}

impl Sleepers {
    pub fn new(setup: &Setup) -> Self {
        Self {
            idle: setup.team.crews.map(|_| Vec::new()),
            blocked: Vec::new(),
            crews_see_alike: !setup.teamwork.assigns && !setup.scenario.protocol.wake.by_messages,
        }
    }

    pub fn clear(&mut self) {
        self.idle.iter_mut().for_each(Vec::clear);
        self.blocked.clear();
    }

    #[inline]
    pub fn add(&mut self, setup: &Setup, world: &World, hand: HandId, since: Time) {
        let (owner, activity) = (setup.team.hands[hand], world.hands[hand].activity);
        let sleeper = Sleeper {
            hand,
            since,
            delayed: None,
        };
        match (world.health[owner.agent], activity) {
            (Health::Crashed, _) => {}
            (Health::Up, Activity::Looking) if self.crews_see_alike => {
                self.idle[owner.crew].push(sleeper)
            }
            (Health::Up, _) if activity.polls() || engine::needs_lock(setup, world, hand) => {
                self.blocked.push(Sleeper {
                    delayed: Some(activity),
                    ..sleeper
                });
            }
            _ => self.blocked.push(sleeper),
        }
    }

    /// Puts those who can go on back on the agenda.
    #[inline]
    pub fn wake(&mut self, alarm: &mut Alarm) {
        let Alarm { setup, world, .. } = *alarm;
        for crew in self.idle.ids() {
            if !self.idle[crew].is_empty() && world.has_offers(setup, crew) {
                self.idle[crew]
                    .drain(..)
                    .for_each(|sleeper| alarm.wake(sleeper, true));
            }
        }
        self.blocked.retain(|&sleeper| {
            let can_go_on = engine::picks(setup, world, Actor::Hand(sleeper.hand)) > 0;
            if can_go_on {
                let activity = world.hands[sleeper.hand].activity;
                alarm.wake(
                    sleeper,
                    activity.polls()
                        || activity == Activity::Looking && setup.scenario.protocol.wake.by_polling,
                );
            }
            !can_go_on
        });
    }

    /// An agent that gets a message does not wait for its next poll.
    pub fn ring(agent: AgentId, alarm: &mut Alarm) {
        let step = alarm.setup.scenario.timing.step;
        for hand in alarm.setup.team.agents[agent].hands() {
            let is_polling = matches!(
                alarm.world.hands[hand].activity,
                Activity::Looking | Activity::Waiting
            );
            if is_polling
                && alarm
                    .agenda
                    .remove_if_after(hand, alarm.now.saturating_add(step.longest.millis))
            {
                alarm
                    .agenda
                    .add(alarm.now.saturating_add(alarm.dice.millis(step)), hand);
            }
        }
    }
}

impl Alarm<'_> {
    fn wake(&mut self, sleeper: Sleeper, polls: bool) {
        let timing = &self.setup.scenario.timing;
        let time = match polls {
            true => self.next_poll(timing, sleeper.since),
            false => self.now.saturating_add(self.dice.millis(timing.step)),
        };
        sleeper
            .delayed
            .into_iter()
            .for_each(|activity| self.meter.wait(activity, time - sleeper.since));
        self.agenda.add(time, sleeper.hand);
    }

    fn next_poll(&mut self, timing: &Timing, mut time: Time) -> Time {
        /// Fewer polls than the square of this are drawn one by one.
        const ROOT_MIN: u64 = 4;
        let period_max = (timing.poll.longest.millis + timing.step.longest.millis).max(1);
        while self.now.saturating_sub(time) >= ROOT_MIN * ROOT_MIN * period_max {
            let root = ((self.now - time) / period_max).isqrt();
            time = time.saturating_add(
                self.dice.millis_of_many(timing.poll, root)
                    + self.dice.millis_of_many(timing.step, root),
            );
        }
        loop {
            time =
                time.saturating_add(self.dice.millis(timing.poll) + self.dice.millis(timing.step));
            if time >= self.now {
                return time;
            }
        }
    }
}
