//! The ages of leases, locks and waits.
//!
//! They are read off a clock of their own, which stands still while a race holds an agent: a race
//! only reorders steps, and must never make anything time out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::agenda::Time;
use crate::compile::TaskId;
use crate::engine::{self, Actor, Cell, Event, Setup, World};
use crate::model::Duration;

pub struct Timers {
    lease: Option<u64>,
    heartbeat: Option<u64>,
    pub locks_go_stale: bool,
    /// When each timeout that is running fires.
    deadlines: BTreeMap<Actor, Time>,
    /// Has an entry for every deadline, and for some that have been moved or called off.
    queue: BinaryHeap<Reverse<(Time, Actor)>>,
    /// Timeouts whose time came when the engine did not allow them.
    overdue: Vec<Actor>,
    locked_at: BTreeMap<Cell, Time>,
    stopped_since: Option<Time>,
    /// How far this clock is behind the run's.
    lag: u64,
}

impl Timers {
    pub fn new(setup: &Setup) -> Self {
        let protocol = &setup.scenario.protocol;
        let mut locks = setup.program.all_stages().flat_map(|stage| &stage.locks);
        Self {
            lease: protocol.lease.map(|lease| lease.millis),
            heartbeat: protocol
                .heartbeat
                .filter(|&beat| Some(beat) <= protocol.lease)
                .map(|beat| beat.millis),
            locks_go_stale: locks.any(|(_, stale_after)| stale_after.is_some()),
            deadlines: BTreeMap::new(),
            queue: BinaryHeap::new(),
            overdue: Vec::new(),
            locked_at: BTreeMap::new(),
            stopped_since: None,
            lag: 0,
        }
    }

    pub fn clear(&mut self) {
        self.deadlines.clear();
        self.queue.clear();
        self.overdue.clear();
        self.locked_at.clear();
        (self.stopped_since, self.lag) = (None, 0);
    }

    #[inline(always)]
    pub fn observe(&mut self, now: Time, event: Event) {
        match event {
            Event::Wrote { task, after, .. } if self.lease.is_some() => match after.owner {
                Some(_) => self.renew(task, now, 0),
                None => self.call_off(Actor::Lease(task)),
            },
            Event::Locked { cell, .. } if self.locks_go_stale => {
                self.locked_at.insert(cell, self.read(now));
            }
            _ => {}
        }
    }

    /// How far into a spell of work that begins now the last heartbeat comes. There is none if the
    /// lease runs out before the first.
    #[inline]
    pub fn last_heartbeat(&self, task: TaskId, now: Time, work: u64) -> Option<u64> {
        let beat = self.heartbeat.filter(|&beat| work >= beat)?;
        let deadline = self.deadlines.get(&Actor::Lease(task));
        if deadline.is_some_and(|&deadline| deadline <= self.read(now).saturating_add(beat)) {
            return None;
        }
        Some(work - work.checked_rem(beat)?)
    }

    /// Starts a task's lease afresh, `ahead` milliseconds from now.
    pub fn renew(&mut self, task: TaskId, now: Time, ahead: u64) {
        if let Some(lease) = self.lease {
            self.set(Actor::Lease(task), now, ahead + lease);
        }
    }

    /// A timeout fires when more than its length has passed.
    pub fn set(&mut self, timeout: Actor, now: Time, length: u64) {
        let deadline = self.read(now).saturating_add(length + 1);
        self.deadlines.insert(timeout, deadline);
        self.queue.push(Reverse((deadline, timeout)));
    }

    pub fn call_off(&mut self, timeout: Actor) {
        self.deadlines.remove(&timeout);
    }

    /// When, by the run's clock, a timeout may next fire.
    #[inline]
    pub fn next_deadline(&self) -> Option<Time> {
        let Reverse((deadline, _)) = self.queue.peek().filter(|_| self.stopped_since.is_none())?;
        Some(deadline.saturating_add(self.lag))
    }

    /// The timeout that fires at `next_deadline`, unless it has been moved.
    pub fn take_next(&mut self, setup: &Setup, world: &World) -> Option<Actor> {
        let Reverse((deadline, timeout)) = self.queue.pop()?;
        if self.deadlines.get(&timeout) != Some(&deadline) {
            return None;
        }
        let fires = engine::picks(setup, world, timeout) > 0;
        self.overdue.extend((!fires).then_some(timeout));
        fires.then_some(timeout)
    }

    /// Gives overdue timeouts another look, after a change that may allow them.
    #[inline]
    pub fn review(&mut self, setup: &Setup, world: &World, now: Time) {
        if self.overdue.is_empty() {
            return;
        }
        for timeout in std::mem::take(&mut self.overdue) {
            if self
                .deadlines
                .get(&timeout)
                .is_none_or(|&deadline| deadline > self.read(now))
            {
                continue;
            }
            match (engine::picks(setup, world, timeout), timeout) {
                (0, _) => self.overdue.push(timeout),
                // Its holder showed signs of life until now.
                (_, Actor::Lease(task)) => self.renew(task, now, 0),
                _ => self.set(timeout, now, 0),
            }
        }
    }

    /// How much longer a waiter must put up with a lock.
    pub fn patience_left(&self, cell: Cell, patience: Duration, now: Time) -> u64 {
        let age = self
            .locked_at
            .get(&cell)
            .map_or(0, |&locked| self.read(now) - locked);
        (patience.millis + 1).saturating_sub(age)
    }

    pub fn stop(&mut self, now: Time) {
        self.stopped_since = Some(now);
    }

    pub fn restart(&mut self, now: Time) {
        self.lag += self.stopped_since.take().map_or(0, |since| now - since);
    }

    /// The run's clock has jumped over a pause in which nothing ages.
    pub fn skip(&mut self, pause: u64) {
        if self.stopped_since.is_none() {
            self.lag += pause;
        }
    }

    fn read(&self, now: Time) -> Time {
        self.stopped_since.unwrap_or(now) - self.lag
    }
}
