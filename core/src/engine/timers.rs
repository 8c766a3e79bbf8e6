//! Timers, as in a timed automaton: a step starts one, and another step needs it to have run out.
//!
//! The engine says when a timer starts, whether it is running, and which steps wait for it. It
//! does not know any timer's age, so [`picks`](super::picks) offers such a step as soon as its
//! timer runs. A driver holds the step back until the [`timeouts`] have passed, by a clock or by
//! bounds on the ages.

use super::actions::guards;
use super::agent::{expiry, work};
use super::store::locks;
use super::{Activity, Actor, Cell, Event, Health, Observer, Setup, SlotId, Turn, View, World};
use super::{Holder, Job};
use crate::compile::{ActionId, TaskId};
use crate::model::{Duration, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timer {
    /// Since the last sign of life from the task's owner.
    Lease(TaskId),
    /// Since the slot began to wait for a marker file.
    Marker(SlotId),
    /// Since the start of the run, or the end of the last box.
    Timebox,
    /// Since the lock was taken. Its expiry is no step of its own: a waiter breaks the lock.
    Lock(Cell),
    /// Since the test of an action with `for` became true, or its last run ended. Its expiry is the start of that action.
    Guard(ActionId, Option<TaskId>),
}

/// The condition that a timer has run for more than this long.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeout {
    pub timer: Timer,
    pub after: Duration,
}

/// Who can stop a timer, or start it afresh, before it runs out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendant {
    Slot(SlotId),
    /// It depends on the team as a whole.
    Anybody,
    /// Its agent is down, or has left the task or the lock behind.
    Nobody,
}

impl Timer {
    /// Every timer that can run in the scenario, in a fixed order.
    pub fn all(setup: &Setup) -> Vec<Self> {
        let (tasks, slots) = (setup.tasks.ids(), setup.team.slots.ids());
        let locks = tasks.clone().map(Cell::TaskLock).chain([Cell::StoreLock]);
        let timers = (tasks.map(Self::Lease))
            .chain(slots.map(Self::Marker))
            .chain([Self::Timebox])
            .chain(locks.map(Self::Lock))
            .chain(setup.actions.timed.iter().flat_map(|&action| {
                guards::all_tasks(setup, action).map(move |task| Self::Guard(action, task))
            }));
        timers.filter(|timer| timer.exists(setup)).collect()
    }

    #[inline(always)]
    pub fn exists(self, setup: &Setup) -> bool {
        match self {
            Self::Lease(_) => setup.scenario.protocol.lease.is_some(),
            Self::Marker(_) => setup.teamwork.has_timeouts,
            Self::Timebox => setup.machine().practices.timebox.is_some(),
            Self::Lock(cell) => !patience(setup, cell).is_empty(),
            Self::Guard(action, _) => !setup.machine().actions[action].delay().is_empty(),
        }
    }

    /// The greatest length that it can have in the scenario.
    pub fn longest(self, setup: &Setup) -> Option<Duration> {
        match self {
            Self::Lease(_) => setup.scenario.protocol.lease,
            Self::Marker(_) => {
                let timeout = |task| setup.teamwork.extras(task).timeout;
                setup.tasks.ids().filter_map(timeout).max()
            }
            Self::Timebox => Some(setup.machine().practices.timebox?.0.length),
            Self::Lock(cell) => patience(setup, cell).last().copied(),
            Self::Guard(action, _) => setup.machine().actions[action].delay().last().copied(),
        }
    }

    /// The lengths that steps hold it against, shortest first. There are none while it does not
    /// run, and only a lock can have several.
    pub fn lengths<'a>(self, setup: &'a Setup, world: &World) -> &'a [Duration] {
        let (is_running, lengths) = match self {
            Self::Lease(task) => (
                world.tasks[task].record.owner.is_some(),
                setup.scenario.protocol.lease.as_slice(),
            ),
            Self::Marker(id) => (
                world.slots[id].activity == Activity::Awaiting,
                (setup.teamwork.extras(world.slots[id].task).timeout).as_slice(),
            ),
            Self::Timebox => {
                let timebox = setup.machine().practices.timebox.as_ref();
                let length = timebox.map(|(timebox, _)| std::slice::from_ref(&timebox.length));
                (true, length.unwrap_or_default())
            }
            Self::Lock(cell) => (world.holder_of(cell).is_some(), patience(setup, cell)),
            Self::Guard(action, task) => (
                guards::is_true(setup, world, action, task),
                setup.machine().actions[action].delay(),
            ),
        };
        if is_running { lengths } else { &[] }
    }

    pub fn attendant(self, setup: &Setup, world: &World) -> Attendant {
        let view = View { setup, world };
        let unless_down = |agent, attendant| match world.health[agent] {
            Health::Up => attendant,
            _ => Attendant::Nobody,
        };
        let owner = |task| world.tasks[task].record.owner;
        match self {
            Self::Lease(task) => owner(task).map_or(Attendant::Nobody, |it| {
                unless_down(it, attendant_of_lease(view, task))
            }),
            Self::Lock(cell) => match world.holder_of(cell) {
                Some(Holder::System) => Attendant::Anybody,
                Some(Holder::Agent(agent)) if world.runs_action(agent) => {
                    unless_down(agent, Attendant::Anybody)
                }
                Some(Holder::Agent(agent)) => unless_down(
                    agent,
                    locks::releasing_slot(view, cell).map_or(Attendant::Nobody, Attendant::Slot),
                ),
                None => Attendant::Nobody,
            },
            Self::Guard(_, Some(task)) => owner(task).map_or(Attendant::Anybody, |owner| {
                let own = world
                    .slots_on(task)
                    .find(|&id| setup.team.slots[id].agent == owner);
                unless_down(owner, own.map_or(Attendant::Anybody, Attendant::Slot))
            }),
            Self::Marker(_) | Self::Timebox | Self::Guard(_, None) => Attendant::Anybody,
        }
    }

    /// The slot whose polls keep starting the timer afresh, if there is one.
    pub fn polled_by(self, setup: &Setup, world: &World) -> Option<SlotId> {
        let Self::Lease(task) = self else {
            return None;
        };
        let mut polling = world
            .slots_on(task)
            .filter(|&id| world.slots[id].activity.polls());
        polling.find(|&id| Self::kept_by(setup, world, id).is_some())
    }

    /// The same, if no two polls can be so far apart that the timer runs out between them.
    pub fn polled_in_time_by(self, setup: &Setup, world: &World) -> Option<SlotId> {
        let timing = &setup.scenario.timing;
        let gap = timing.poll.longest.millis + timing.step.longest.millis;
        let length = self.lengths(setup, world).first()?;
        self.polled_by(setup, world)
            .filter(|_| gap <= length.millis)
    }

    /// The lease that the slot's polls and heartbeats start afresh.
    #[inline]
    pub fn kept_by(setup: &Setup, world: &World, id: SlotId) -> Option<Self> {
        setup.scenario.protocol.lease?;
        let (agent, task) = (setup.team.slots[id].agent, world.slots[id].task()?);
        let is_owner = world.tasks[task].record.owner == Some(agent);
        (is_owner && world.health[agent] == Health::Up).then_some(Self::Lease(task))
    }
}

/// The timeouts that must all have passed before the actor takes its next step.
#[inline(always)]
pub fn timeouts<'a>(
    setup: &'a Setup,
    world: &'a World,
    actor: Actor,
) -> impl Iterator<Item = Timeout> + 'a {
    let (own, slot) = match actor {
        Actor::Expiry(timer) => {
            let length = timer.lengths(setup, world).first();
            (length.map(|&after| Timeout { timer, after }), None)
        }
        Actor::Slot(id) => (None, Some(id)),
        Actor::Job(job) => (timeout_of_job(setup, world, job), None),
        _ => (None, None),
    };
    let taken = slot.into_iter();
    let taken = taken.flat_map(move |id| locks::taken(View { setup, world }, id));
    own.into_iter().chain(taken.filter_map(|lock| {
        let (timer, after) = (Timer::Lock(lock.cell), lock.stale_after?);
        Some(Timeout { timer, after })
    }))
}

fn timeout_of_job(setup: &Setup, world: &World, job: Job) -> Option<Timeout> {
    let (timer, after) = match job.taken_lock(setup, world) {
        Some(lock) => (Timer::Lock(lock.cell), lock.stale_after?),
        None if job.stage(setup, world) > 0 => return None,
        None => (
            Timer::Guard(job.action, job.task),
            *job.definition(setup).delay().first()?,
        ),
    };
    Some(Timeout { timer, after })
}

/// Starts the timers of the actions whose tests the step has made true.
#[inline(never)]
pub fn start_guards(turn: &mut Turn<impl Observer>, were_running: &[Timer]) {
    for timer in guards::running(turn.setup, turn.world) {
        if were_running.binary_search(&timer).is_err() {
            turn.emit(Event::TimerStarted(timer));
        }
    }
}

/// Starts a timer afresh, if the scenario has it and it is running.
#[inline(always)]
pub fn start(turn: &mut Turn<impl Observer>, timer: Timer) {
    if timer.exists(turn.setup) && !timer.lengths(turn.setup, turn.world).is_empty() {
        turn.emit(Event::TimerStarted(timer));
    }
}

/// Whether anything would come of the timer's running out now.
pub fn can_expire(view: View, timer: Timer) -> bool {
    let View { setup, world } = view;
    !timer.lengths(setup, world).is_empty()
        && match timer {
            Timer::Lease(_) => true,
            Timer::Marker(id) => {
                world.health[setup.team.slots[id].agent] == Health::Up
                    && work::missing_marker(view, world.slots[id].task).is_some()
            }
            Timer::Timebox => world.slots.ids().any(|id| expiry::is_at_work(view, id)),
            Timer::Lock(_) | Timer::Guard(..) => false,
        }
}

pub fn expire(turn: &mut Turn<impl Observer>, timer: Timer) {
    match timer {
        Timer::Lease(task) => expiry::end_lease(turn, task),
        Timer::Marker(id) => expiry::give_up(turn, id),
        Timer::Timebox => {
            expiry::end_timebox(turn);
            start(turn, timer);
        }
        Timer::Lock(_) | Timer::Guard(..) => {
            unreachable!("{timer:?} only lets another step be taken")
        }
    }
}

#[inline(always)]
fn patience(setup: &Setup, cell: Cell) -> &[Duration] {
    match cell {
        Cell::TaskLock(_) => setup.program.patience(Scope::Task),
        Cell::StoreLock => setup.program.patience(Scope::All),
        Cell::Named(_) => &[],
    }
}

/// The owner's slot that deals with the task or, for an assignment, the one that will find it.
fn attendant_of_lease(view: View, task: TaskId) -> Attendant {
    let View { setup, world } = view;
    let Some(owner) = world.tasks[task].record.owner else {
        return Attendant::Nobody;
    };
    let agent = &setup.team.agents[owner];
    let dealing_with = |task| agent.slots().find(|&id| world.slots[id].task() == task);
    match dealing_with(Some(task)) {
        Some(id) => Attendant::Slot(id),
        None if !setup.teamwork.duties[agent.role].is_assigned => Attendant::Nobody,
        None => {
            let only_slot = || agent.slots().next().filter(|_| agent.slots().count() == 1);
            let finder = dealing_with(None).or_else(only_slot);
            finder.map_or(Attendant::Anybody, Attendant::Slot)
        }
    }
}
