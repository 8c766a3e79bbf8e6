//! Notices a run in which every agent keeps failing, and no task makes progress.

use crate::compile::TaskId;
use crate::engine::{
    self, Abort, Activity, Actor, Attendant, Cause, Event, Health, Operation, Setup, SlotId, Timer,
    World,
};
use crate::table::Table;

/// How often each agent must have failed, with no progress anywhere, before a run is given up.
const FAILURES_EACH: u32 = 12;

#[derive(Clone)]
pub struct Detector {
    /// The slot that is acting, and its task.
    acting: Option<(SlotId, TaskId)>,
    is_lease_ending: bool,
    /// What last took each task away from its holder.
    reclaimed: Table<TaskId, Option<Reclaim>>,
    slots: Table<SlotId, Failures>,
    /// How many writes were progress. A task that has been reclaimed makes none until it finishes.
    progress: u64,
    writes: u64,
    /// Failures since the last progress or the last diagnosis.
    failures: u64,
    /// There is a time box, and it or a live agent's timer has run out since the last progress.
    was_unlucky: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Diagnosis {
    MayProgress,
    /// Every agent is blocked or keeps failing, but this step will come when its timer runs out.
    AwaitsTimeout(Actor),
    Livelock,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reclaim {
    Lease,
    Timebox,
}

#[derive(Clone, Copy, Default)]
struct Failures {
    count: u32,
    /// The detector's two counts of writes at the last failure.
    progress: u64,
    writes: Option<u64>,
    /// Nothing was written between its last two refusals.
    is_repeat: bool,
}

impl Detector {
    pub fn new(setup: &Setup) -> Self {
        Self {
            acting: None,
            is_lease_ending: false,
            reclaimed: setup.tasks.map(|_| None),
            slots: setup.team.slots.map(|_| Failures::default()),
            progress: 0,
            writes: 0,
            failures: 0,
            was_unlucky: false,
        }
    }

    pub fn clear(&mut self) {
        self.reclaimed.rows_mut().fill(None);
        self.slots.rows_mut().fill(Failures::default());
        (self.progress, self.writes, self.failures) = (0, 0, 0);
        self.was_unlucky = false;
    }

    #[inline(always)]
    pub fn begin_step(&mut self, setup: &Setup, world: &World, actor: Actor) {
        self.acting = actor.slot().map(|slot| (slot, world.slots[slot].task));
        self.is_lease_ending = matches!(actor, Actor::Expiry(Timer::Lease(_)));
        if let Actor::Expiry(timer) = actor {
            self.was_unlucky |=
                Timer::Timebox.exists(setup) && timer.attendant(setup, world) != Attendant::Nobody;
        }
    }

    /// Whether the failures depend on where the end of a time box falls. That drifts, and work that
    /// it cuts short is kept, so the run may get through after any number of tries.
    pub fn was_unlucky(&self) -> bool {
        self.was_unlucky
    }

    #[inline(always)]
    pub fn observe(&mut self, setup: &Setup, event: Event) {
        match event {
            Event::Wrote {
                task, after, cause, ..
            } => {
                self.writes += 1;
                if cause == Cause::Expiry {
                    self.reclaimed[task] = Some(match self.is_lease_ending {
                        true => Reclaim::Lease,
                        false => Reclaim::Timebox,
                    });
                }
                if self.reclaimed[task].is_none()
                    || setup.machine().states[after.state].kind.is_finished()
                {
                    self.note_progress();
                }
            }
            Event::Refused(abort) if abort != Abort::Chance => self.note_refusal(),
            Event::Set { .. } | Event::Restarted(_) => self.note_progress(),
            Event::Abandoned(_) => self.note_failure(),
            // Nothing refuses an assignment that is only a message, or one that a lease undoes,
            // however often it is in vain.
            Event::Ended(Operation::Assign) => {
                let is_again = |(_, task)| self.reclaimed[task] == Some(Reclaim::Lease);
                if !setup.program.assign_writes() || self.acting.is_some_and(is_again) {
                    self.note_failure();
                }
            }
            _ => {}
        }
    }

    /// Changes with each step that makes progress.
    pub fn progress(&self) -> u64 {
        self.progress
    }

    /// Forgets the failures so far.
    pub fn note_progress(&mut self) {
        self.progress += 1;
        (self.failures, self.was_unlucky) = (0, false);
    }

    fn note_refusal(&mut self) {
        if let Some((slot, _)) = self.acting {
            let failures = &mut self.slots[slot];
            failures.is_repeat = failures.writes.replace(self.writes) == Some(self.writes);
        }
        self.note_failure();
    }

    fn note_failure(&mut self) {
        if let Some((slot, _)) = self.acting {
            self.slots[slot].count = self.failures_of(slot).saturating_add(1);
            self.slots[slot].progress = self.progress;
            self.failures += 1;
        }
    }

    /// Those since the last progress.
    fn failures_of(&self, slot: SlotId) -> u32 {
        let failures = self.slots[slot];
        if failures.progress == self.progress {
            failures.count
        } else {
            0
        }
    }

    /// Whether the slot has been refused twice with no write in between.
    pub fn is_repeat(&self, slot: SlotId) -> bool {
        self.slots[slot].is_repeat
    }

    pub fn forget_repeat(&mut self, slot: SlotId) {
        self.slots[slot].is_repeat = false;
    }

    #[inline(always)]
    pub fn diagnose(&mut self, setup: &Setup, world: &World) -> Diagnosis {
        if self.failures < u64::from(FAILURES_EACH) * self.slots.len() as u64 {
            return Diagnosis::MayProgress;
        }
        self.failures = 0;
        self.examine(setup, world)
    }

    #[cold]
    fn examine(&self, setup: &Setup, world: &World) -> Diagnosis {
        let has_failed_enough = |slot| self.failures_of(slot) >= FAILURES_EACH;
        let is_possible = |&actor: &Actor| engine::picks(setup, world, actor) > 0;
        let is_timed = |actor| engine::timeouts(setup, world, actor).next().is_some();
        let untried = self
            .slots
            .ids()
            .filter(|&slot| match world.slots[slot].activity {
                // A free slot would only find what its agent's other slots have tried.
                Activity::Looking => {
                    let agent = &setup.team.agents[setup.team.slots[slot].agent];
                    !agent.slots().any(has_failed_enough)
                }
                _ => !has_failed_enough(slot),
            });
        let mut steps = untried.clone().map(Actor::Slot).filter(is_possible);
        if steps.clone().any(|actor| !is_timed(actor))
            || !engine::reliable_actors(setup, world).is_empty()
            || world.health.iter().any(|&health| health == Health::Stalled)
        {
            return Diagnosis::MayProgress;
        }
        let first_leases = world.tasks.ids().filter(|&it| self.reclaimed[it].is_none());
        let leases = first_leases.map(Timer::Lease);
        let leases = leases.filter(|lease| lease.polled_in_time_by(setup, world).is_none());
        let mut expiries = leases.chain(untried.map(Timer::Marker)).map(Actor::Expiry);
        let next = steps.next().or_else(|| expiries.find(is_possible));
        next.map_or(Diagnosis::Livelock, Diagnosis::AwaitsTimeout)
    }
}
