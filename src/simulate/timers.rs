//! The ages of leases and locks.
//!
//! They are read off a clock of their own, which stands still while a race holds an agent: a race
//! only reorders steps, and must never make anything time out.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::agenda::Time;
use crate::compile::TaskId;
use crate::engine::{self, Actor, Cell, Event, Setup, World};
use crate::model::Duration;
use crate::table::Table;

pub struct Timers {
    lease: Option<u64>,
    heartbeat: Option<u64>,
    locks_go_stale: bool,
    /// When each lease runs out, for the tasks that have one.
    expiries: Table<TaskId, Option<Time>>,
    /// Has an entry for every expiry, and for some that renewals have replaced.
    queue: BinaryHeap<Reverse<(Time, TaskId)>>,
    /// Leases that ran out while their holders were not silent.
    overdue: Vec<TaskId>,
    locked_at: BTreeMap<Cell, Time>,
    stopped_since: Option<Time>,
    /// How far this clock is behind the run's.
    lag: u64,
}

impl Timers {
    pub fn new(setup: &Setup) -> Self {
        let protocol = &setup.scenario.protocol;
        let mut locks = setup.program.all_stages().flat_map(|stage| &stage.locks);
        let leased = setup.tasks.iter().filter(|_| protocol.lease.is_some());
        Self {
            lease: protocol.lease.map(|lease| lease.millis),
            heartbeat: protocol
                .heartbeat
                .filter(|&beat| Some(beat) <= protocol.lease)
                .map(|beat| beat.millis),
            locks_go_stale: locks.any(|(_, stale_after)| stale_after.is_some()),
            expiries: leased.map(|_| None).collect(),
            queue: BinaryHeap::new(),
            overdue: Vec::new(),
            locked_at: BTreeMap::new(),
            stopped_since: None,
            lag: 0,
        }
    }

    pub fn clear(&mut self) {
        self.expiries.iter_mut().for_each(|expiry| *expiry = None);
        self.queue.clear();
        self.overdue.clear();
        self.locked_at.clear();
        (self.stopped_since, self.lag) = (None, 0);
    }

    #[inline]
    pub fn observe(&mut self, now: Time, event: Event) {
        match event {
            Event::Wrote { task, after, .. } if self.lease.is_some() => match after.owner {
                Some(_) => self.renew(task, now, 0),
                None => self.expiries[task] = None,
            },
            Event::Locked { cell, .. } if self.locks_go_stale => {
                self.locked_at.insert(cell, self.read(now));
            }
            _ => {}
        }
    }

    /// Counts the lease from the last heartbeat of the work that begins now.
    #[inline]
    pub fn start_work(&mut self, task: TaskId, now: Time, work: u64) {
        if let Some(beat) = self.heartbeat
            && work >= beat
        {
            self.renew(task, now, work - work.checked_rem(beat).unwrap_or(0));
        }
    }

    /// Starts a task's lease afresh, `ahead` milliseconds from now.
    pub fn renew(&mut self, task: TaskId, now: Time, ahead: u64) {
        if let Some(lease) = self.lease {
            let expiry = self.read(now).saturating_add(ahead + lease + 1);
            self.expiries[task] = Some(expiry);
            self.queue.push(Reverse((expiry, task)));
        }
    }

    /// When, by the run's clock, a lease may next run out.
    #[inline]
    pub fn next_expiry(&self) -> Option<Time> {
        let Reverse((expiry, _)) = self.queue.peek().filter(|_| self.stopped_since.is_none())?;
        Some(expiry.saturating_add(self.lag))
    }

    /// The task whose lease runs out at `next_expiry`, unless it has been renewed.
    pub fn take_expiry(&mut self, setup: &Setup, world: &World) -> Option<TaskId> {
        let Reverse((expiry, task)) = self.queue.pop()?;
        if self.expiries[task] != Some(expiry) {
            return None;
        }
        let fires = engine::picks(setup, world, Actor::Lease(task)) > 0;
        self.overdue.extend((!fires).then_some(task));
        fires.then_some(task)
    }

    /// Gives overdue leases another look, after a change that may have silenced their holders.
    #[inline]
    pub fn review(&mut self, setup: &Setup, world: &World, now: Time) {
        if self.overdue.is_empty() {
            return;
        }
        for task in std::mem::take(&mut self.overdue) {
            if self.expiries[task].is_none_or(|expiry| expiry > self.read(now)) {
                continue;
            }
            match engine::picks(setup, world, Actor::Lease(task)) {
                0 => self.overdue.push(task),
                _ => self.renew(task, now, 0),
            }
        }
    }

    #[inline]
    pub fn locks_go_stale(&self) -> bool {
        self.locks_go_stale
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

    fn read(&self, now: Time) -> Time {
        self.stopped_since.unwrap_or(now) - self.lag
    }
}
