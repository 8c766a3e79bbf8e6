//! Hands that cannot go on until somebody else has acted.
//!
//! A poll that finds nothing changes nothing, so it is not simulated. When there is something to
//! find, the sleeper's polls are counted forward to the first one that finds it.

use super::agenda::{Agenda, Time};
use super::dice::Dice;
use crate::compile::Timing;
use crate::engine::{self, Activity, Actor, CrewId, HandId, Health, Setup, World};
use crate::table::Table;

pub struct Sleepers {
    /// Looking for work. One question wakes a whole crew.
    idle: Table<CrewId, Vec<Sleeper>>,
    /// In the middle of a task.
    blocked: Vec<Sleeper>,
}

#[derive(Clone, Copy)]
struct Sleeper {
    hand: HandId,
    since: Time,
}

/// What waking needs from the run.
pub struct Alarm<'a> {
    pub now: Time,
    pub agenda: &'a mut Agenda,
    pub dice: &'a mut Dice,
}

impl Sleepers {
    pub fn new(setup: &Setup) -> Self {
        Self {
            idle: setup.team.crews.map(|_| Vec::new()),
            blocked: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.idle.iter_mut().for_each(Vec::clear);
        self.blocked.clear();
    }

    #[inline]
    pub fn add(&mut self, setup: &Setup, world: &World, hand: HandId, since: Time) {
        let owner = setup.team.hands[hand];
        match (world.health[owner.agent], world.hands[hand].activity) {
            (Health::Crashed, _) => {}
            (Health::Up, Activity::Looking) => self.idle[owner.crew].push(Sleeper { hand, since }),
            _ => self.blocked.push(Sleeper { hand, since }),
        }
    }

    /// Puts those who can go on back on the agenda, and gives the time that they spent waiting
    /// for locks.
    #[inline]
    pub fn wake(&mut self, setup: &Setup, world: &World, mut alarm: Alarm) -> u64 {
        let timing = &setup.scenario.timing;
        for crew in self.idle.ids() {
            if !self.idle[crew].is_empty() && world.has_offers(setup, crew) {
                self.idle[crew]
                    .drain(..)
                    .for_each(|sleeper| alarm.at_next_poll(timing, sleeper));
            }
        }
        let mut waited = 0;
        self.blocked.retain(|&sleeper| {
            let health = world.health[setup.team.hands[sleeper.hand].agent];
            match world.hands[sleeper.hand].activity {
                Activity::Looking if health == Health::Up => alarm.at_next_poll(timing, sleeper),
                _ if engine::picks(setup, world, Actor::Hand(sleeper.hand)) == 0 => return true,
                Activity::Waiting => alarm.at_next_poll(timing, sleeper),
                _ => {
                    waited += (alarm.now - sleeper.since)
                        * u64::from(engine::needs_lock(setup, world, sleeper.hand));
                    let time = alarm.now.saturating_add(alarm.dice.millis(timing.step));
                    alarm.agenda.add(time, sleeper.hand);
                }
            }
            false
        });
        waited
    }
}

impl Alarm<'_> {
    fn at_next_poll(&mut self, timing: &Timing, sleeper: Sleeper) {
        /// Fewer polls than the square of this are drawn one by one.
        const ROOT_MIN: u64 = 4;
        let period_max = (timing.poll.longest.millis + timing.step.longest.millis).max(1);
        let mut time = sleeper.since;
        while self.now.saturating_sub(time) >= ROOT_MIN * ROOT_MIN * period_max {
            let root = ((self.now - time) / period_max).isqrt();
            time += self.dice.millis_of_many(timing.poll, root)
                + self.dice.millis_of_many(timing.step, root);
        }
        loop {
            time =
                time.saturating_add(self.dice.millis(timing.poll) + self.dice.millis(timing.step));
            if time >= self.now {
                return self.agenda.add(time, sleeper.hand);
            }
        }
    }
}
