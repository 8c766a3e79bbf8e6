//! What the declared durations say about timers, for drivers that have no clock.
//!
//! Such a driver carries bounds on the age of each running timer from step to step. It takes a
//! step that waits for a timeout unless the bounds show that the timer is too young. Nothing here
//! knows the order of an agent's steps: the bounds grow by the [`engine::pace`] of whichever step
//! the engine takes, and start afresh when the engine says so. `simulate` keeps real time and does
//! not ask here, which makes it an independent check.

mod ages;
mod durations;
mod races;
mod run;

pub use ages::{Age, Ages, Charges, Charging, Effects};
pub use races::{is_work, may_outrun_work};
pub use run::TimedRun;

use crate::compile::TaskId;
use crate::engine::{self, Actor, Health, Setup, Timeout, Timer, World};
use crate::model::define_keywords;
use crate::table::Table;
use durations::Durations;

define_keywords! {
    /// Where a search lets a timer run out.
    Timeouts as "way to treat timeouts" {
        /// Wherever the declared durations do not rule it out
        Declared = "declared",
        /// At any moment, and never by force
        Any = "any",
    }
}

/// The timers that share a bound on their waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TimerKind {
    Lease,
    StaleLock,
    Marker,
    Timebox,
    /// The `for` of an action.
    Guard,
}

/// Milliseconds for each kind of timer, in the order of [`TimerKind::ALL`].
pub type PerKind = [u64; TimerKind::ALL.len()];

/// Longer than any timeout.
pub const FOR_EVER: u64 = u64::MAX;

/// Whether the timeouts that a step waits for can have passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permit {
    /// They can, or there are none.
    Yes,
    /// The bounds do not rule it out, but they are loose here, so the durations may.
    Doubtful(TimerKind),
    /// Not unless timers of this kind wait for longer than this.
    Withheld(TimerKind, u64),
    /// Not at this age, and the timer has not waited.
    No(TimerKind),
}

/// The analysis of one scenario's timers.
#[derive(Debug)]
pub struct Analysis<'a> {
    setup: &'a Setup,
    durations: Durations<'a>,
    /// The longest that a timer is taken to wait for other agents between two of its starts.
    waits: PerKind,
}

impl TimerKind {
    pub const ALL: [Self; 5] = [
        Self::Lease,
        Self::StaleLock,
        Self::Marker,
        Self::Timebox,
        Self::Guard,
    ];

    pub fn of(timer: Timer) -> Self {
        match timer {
            Timer::Lease(_) => Self::Lease,
            Timer::Lock(_) => Self::StaleLock,
            Timer::Marker(_) => Self::Marker,
            Timer::Timebox => Self::Timebox,
            Timer::Guard(..) => Self::Guard,
        }
    }
}

/// Whether the timer ends what it times without any agent, and so has to end it in time: a lease,
/// or the delay of an action that the system runs.
pub fn is_forced(setup: &Setup, timer: Timer) -> bool {
    match timer {
        Timer::Lease(_) => true,
        Timer::Guard(action, Some(_)) => setup.machine().actions[action].role.is_none(),
        _ => false,
    }
}

impl Permit {
    pub fn allows(self) -> bool {
        matches!(self, Self::Yes | Self::Doubtful(_))
    }
}

impl<'a> Analysis<'a> {
    pub fn new(setup: &'a Setup, waits: PerKind) -> Self {
        Self {
            setup,
            durations: Durations::new(setup),
            waits,
        }
    }

    /// Every age is a multiple of this many milliseconds, unless it is past all its timeouts.
    pub fn unit(&self) -> u64 {
        self.durations.unit
    }

    /// Whether each task can have merge conflicts.
    pub fn may_conflict(&self) -> &Table<TaskId, bool> {
        &self.durations.shares_files
    }

    /// What tells a task apart from others here, and not in the engine: its files, if it can have
    /// merge conflicts.
    pub fn task_key(&self, task: TaskId) -> Option<&'a [String]> {
        let files = &self.setup.scenario.graph.tasks[task].definition.files;
        self.durations.shares_files[task].then_some(files.as_slice())
    }

    /// For a step that the engine offers.
    pub fn permit(&self, world: &World, ages: &Ages, actor: Actor) -> Permit {
        let mut least = match self.needs_carried_work(world, ages, actor) {
            true => Permit::Doubtful(TimerKind::Timebox),
            false => Permit::Yes,
        };
        for timeout in engine::timeouts(self.setup, world, actor) {
            match self.permit_for(world, ages, timeout) {
                Permit::Yes => {}
                permit if permit.allows() => least = permit,
                refusal => return refusal,
            }
        }
        least
    }

    /// Whether a time box can leave less work to do than was declared.
    fn carries_work(&self) -> bool {
        Timer::Timebox.exists(self.setup)
    }

    /// Whether the step is in time for its lease only if an earlier box did part of the work.
    fn needs_carried_work(&self, world: &World, ages: &Ages, actor: Actor) -> bool {
        let slot = actor.slot().filter(|_| self.carries_work());
        let lease = slot.and_then(|id| Timer::kept_by(self.setup, world, id));
        lease.is_some_and(|lease| ages.of(lease).shortest == FOR_EVER)
    }

    fn permit_for(&self, world: &World, ages: &Ages, timeout: Timeout) -> Permit {
        let (age, kind) = (ages.of(timeout.timer), TimerKind::of(timeout.timer));
        if age.shortest == FOR_EVER {
            return Permit::Yes;
        }
        let Some(slack) = timeout.after.millis.checked_sub(age.longest) else {
            // It can have run out before the holder's first poll, but not if that has come already.
            let poller = timeout.timer.polled_in_time_by(self.setup, world);
            let is_blocked =
                poller.is_some_and(|id| engine::picks(self.setup, world, Actor::Slot(id)) == 0);
            return if is_blocked {
                Permit::Doubtful(kind)
            } else {
                Permit::Yes
            };
        };
        let is_freed_in_time = self
            .durations
            .hold_by_action(world, timeout.timer)
            .is_some_and(|hold| hold <= slack);
        if age.charging == Charging::OwnSteps || is_freed_in_time {
            Permit::No(kind)
        } else if self.is_next_in_idle_world(world, ages, timeout) {
            Permit::Yes
        } else if self.waits[kind as usize] > slack {
            Permit::Doubtful(kind)
        } else {
            Permit::Withheld(kind, slack)
        }
    }

    /// When every agent is blocked, time passes until the shortest timeout ends the wait. A longer
    /// one can come first only by having waited before, which `waits` covers.
    fn is_next_in_idle_world(&self, world: &World, ages: &Ages, timeout: Timeout) -> bool {
        let setup = self.setup;
        let is_being_renewed = |timer: Timer| timer.polled_in_time_by(setup, world).is_some();
        let timers = ages.running().filter(|&timer| !is_being_renewed(timer));
        let slots = world.slots.ids().map(Actor::Slot);
        let mut actors = slots
            .chain(timers.map(Actor::Expiry))
            .chain(engine::reliable_actors(setup, world));
        let comes_sooner = |actor| {
            let longest = engine::timeouts(setup, world, actor).map(|it| it.after);
            engine::picks(setup, world, actor) > 0 && longest.max() < Some(timeout.after)
        };
        !is_being_renewed(timeout.timer)
            && !world.health.iter().any(|&it| it == Health::Stalled)
            && !actors.any(comes_sooner)
    }
}
