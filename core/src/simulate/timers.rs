//! When each timer started, and when it runs out.
//!
//! Timers go by a clock of their own, which stands still while a race holds an agent: a race only
//! reorders steps, and must never make anything time out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use super::event_queue::Time;
use crate::engine::{self, Actor, Setup, Timer, World};

#[derive(Clone, Default)]
pub struct Timers {
    /// A lease's start lies ahead while heartbeats are sure to renew it until then.
    started: BTreeMap<Timer, Time>,
    /// Has an entry for each length of each running timer, and for some that have started afresh.
    deadlines: BinaryHeap<Reverse<Deadline>>,
    stopped_since: Option<Time>,
    /// How far this clock is behind the run's.
    lag: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline {
    at: Time,
    pub timer: Timer,
    started: Time,
}

impl Timers {
    pub fn clear(&mut self) {
        self.started.clear();
        self.deadlines.clear();
        (self.stopped_since, self.lag) = (None, 0);
    }

    pub fn start(&mut self, setup: &Setup, world: &World, timer: Timer, now: Time) {
        self.start_at(setup, world, timer, self.read(now));
    }

    fn start_at(&mut self, setup: &Setup, world: &World, timer: Timer, started: Time) {
        self.started.insert(timer, started);
        for length in timer.lengths(setup, world) {
            // A timer runs out when more than its length has passed.
            let at = started.saturating_add(length.millis + 1);
            self.deadlines
                .push(Reverse(Deadline { at, timer, started }));
        }
    }

    /// Moves a lease's start to the last heartbeat of some work, if each comes in time. The work
    /// is given by this clock.
    pub fn beat(&mut self, setup: &Setup, world: &World, lease: Timer, work: Range<Time>) {
        let protocol = &setup.scenario.protocol;
        let (Some(length), Some(beat), Some(&started)) =
            (protocol.lease, protocol.heartbeat, self.started.get(&lease))
        else {
            return;
        };
        let beat = beat.millis.max(1);
        let beat_up_to = |time: Time| time.max(work.start) - time.saturating_sub(work.start) % beat;
        let next = beat_up_to(started).saturating_add(beat);
        if next <= work.end && next - started <= length.millis {
            let all_in_time = beat <= length.millis;
            let last = if all_in_time {
                beat_up_to(work.end)
            } else {
                next
            };
            self.start_at(setup, world, lease, last);
        }
    }

    /// Takes back the heartbeats that were still to come.
    pub fn stop_beating(&mut self, setup: &Setup, world: &World, lease: Timer, now: Time) {
        if self.started.get(&lease) > Some(&self.read(now)) {
            self.start(setup, world, lease, now);
        }
    }

    /// Whether all the timeouts that the actor's next step waits for have passed.
    #[inline(always)]
    pub fn have_passed(&self, setup: &Setup, world: &World, actor: Actor, now: Time) -> bool {
        engine::timeouts(setup, world, actor).all(|timeout| {
            let started = self.started.get(&timeout.timer).copied().unwrap_or(0);
            self.read(now).saturating_sub(started) > timeout.after.millis
        })
    }

    /// When, by the run's clock, a timer may next run out.
    pub fn next_deadline(&self) -> Option<Time> {
        let Reverse(next) = self
            .deadlines
            .peek()
            .filter(|_| self.stopped_since.is_none())?;
        Some(next.at.saturating_add(self.lag))
    }

    /// Removes the next deadline, and gives it if it still stands.
    pub fn take_next(&mut self, setup: &Setup, world: &World) -> Option<Deadline> {
        let Reverse(next) = self.deadlines.pop()?;
        self.stands(setup, world, next).then_some(next)
    }

    /// Whether its timer has neither stopped nor started afresh.
    pub fn stands(&self, setup: &Setup, world: &World, deadline: Deadline) -> bool {
        self.started.get(&deadline.timer) == Some(&deadline.started)
            && !deadline.timer.lengths(setup, world).is_empty()
    }

    pub fn put_back(&mut self, deadline: Deadline) {
        self.deadlines.push(Reverse(deadline));
    }

    pub fn stop(&mut self, now: Time) {
        self.stopped_since = Some(now);
    }

    pub fn restart(&mut self, now: Time) {
        self.lag += self.stopped_since.take().map_or(0, |since| now - since);
    }

    /// The run's clock has jumped over a pause in which nothing ages.
    pub fn skip(&mut self, pause: u64) {
        self.lag = self.lag.saturating_add(pause);
    }

    /// The time by this clock.
    pub fn read(&self, now: Time) -> Time {
        self.stopped_since.unwrap_or(now).saturating_sub(self.lag)
    }
}
