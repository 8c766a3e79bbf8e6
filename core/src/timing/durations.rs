//! The least and the most that a step can take, with all that a simulated run can add to it.

use std::collections::BTreeMap;

use super::FOR_EVER;
use crate::compile::{Action, Effect, TaskId};
use crate::engine::{self, Activity, Actor, Pace, Setup, SlotId, Timer, World};
use crate::model::{DurationRange, MergeOrder};
use crate::table::Table;

/// All lengths are in milliseconds.
#[derive(Debug)]
pub struct Durations<'a> {
    setup: &'a Setup,
    /// Whether a task edits a file that another one edits too, and so can have merge conflicts.
    pub shares_files: Table<TaskId, bool>,
    /// Divides every length that this gives, except for [`FOR_EVER`].
    pub unit: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub shortest: u64,
    pub longest: u64,
}

impl From<DurationRange> for Bounds {
    fn from(range: DurationRange) -> Self {
        Self {
            shortest: range.shortest.millis,
            longest: range.longest.millis,
        }
    }
}

impl<'a> Durations<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let (scenario, tasks) = (&setup.scenario, &setup.scenario.graph.tasks);
        let mut editors: BTreeMap<&str, u32> = BTreeMap::new();
        for file in tasks.iter().flat_map(|task| &task.definition.files) {
            *editors.entry(file).or_default() += 1;
        }
        let is_shared = |file: &String| editors[file.as_str()] > 1;
        let (timing, resolve) = (scenario.timing, scenario.circumstances.resolve);
        let ranges = (setup.tasks.iter().map(|task| task.work))
            .chain(setup.program.all_stages().filter_map(|stage| stage.wait))
            .chain(
                setup
                    .machine()
                    .states
                    .iter()
                    .filter_map(|state| Some(state.takes.as_ref()?.value)),
            )
            .chain(
                setup
                    .machine()
                    .actions
                    .iter()
                    .flat_map(Action::effects)
                    .filter_map(Effect::length),
            )
            .chain([timing.step, timing.poll, resolve]);
        let lengths = ranges.flat_map(|range| [range.shortest, range.longest]);
        let lengths = lengths
            .chain(scenario.protocol.heartbeat)
            .chain(Timer::Timebox.longest(setup));
        Self {
            setup,
            shares_files: tasks.map(|task| task.definition.files.iter().any(is_shared)),
            unit: lengths.map(|length| length.millis).fold(0, gcd).max(1),
        }
    }

    /// The longest sleep between two tries.
    pub fn poll(&self) -> u64 {
        self.setup.scenario.timing.poll.longest.millis
    }

    /// The slot's next step, if nothing has kept it waiting. Only an idle agent sleeps first.
    pub fn of_step(&self, world: &World, id: SlotId) -> Bounds {
        let (setup, slot) = (self.setup, &world.slots[id]);
        let mut bounds = Bounds::from(match engine::pace(setup, world, id) {
            Pace::Instant => DurationRange::from_millis(0, 0),
            Pace::Store => setup.scenario.timing.step,
            Pace::Pause(range) | Pace::Work(range) => range,
        });
        match slot.activity {
            Activity::Looking => bounds.longest += self.poll(),
            Activity::Working => {
                bounds.longest = bounds.longest.saturating_add(self.resolving(slot.task));
            }
            _ => {}
        }
        bounds
    }

    /// The part of the slot's next step that can age the timer. The end of a time box takes a task
    /// away from its holder at work, and so stops its lease.
    pub fn within_timebox(&self, world: &World, timer: Timer, id: SlotId, step: Bounds) -> Bounds {
        let is_cut = matches!(timer, Timer::Lease(_)) && engine::is_at_work(self.setup, world, id);
        match Timer::Timebox.longest(self.setup).filter(|_| is_cut) {
            Some(length) => Bounds {
                shortest: step.shortest.min(length.millis),
                longest: step.longest.min(length.millis + self.unit),
            },
            None => step,
        }
    }

    /// The most that the slot's next step takes, counted from any moment at which it is possible.
    pub fn until_next_step(&self, world: &World, id: SlotId) -> u64 {
        let polls = world.slots[id].activity.polls();
        let sleep = if polls { self.poll() } else { 0 };
        self.of_step(world, id).longest.saturating_add(sleep)
    }

    /// The most that can pass before the actor's step, counted from when it became possible.
    pub fn until_step_of(&self, world: &World, actor: Actor) -> u64 {
        let setup = self.setup;
        // A timeout fires in the millisecond after its length.
        let timeouts = engine::timeouts(setup, world, actor).map(|it| it.after.millis + 1);
        let own = match (actor, actor.slot(), actor.agent(setup)) {
            (Actor::Resume(_), ..) => FOR_EVER,
            (Actor::Job(job), ..) => job.length(setup, world).longest.millis,
            (Actor::Outcome(task), ..) => {
                setup
                    .time_until_outcome(world.tasks[task].record.state)
                    .longest
                    .millis
            }
            (Actor::Expiry(_), ..) | (_, None, None) => 0,
            (_, Some(id), _) => self.until_next_step(world, id),
            // A fault of the whole agent strikes in the course of any of its steps.
            (_, None, Some(agent)) => {
                let slots = setup.team.agents[agent].slots();
                let lengths = slots.map(|id| self.until_next_step(world, id));
                let job = world
                    .job_of(agent)
                    .map(|job| job.length(setup, world).longest.millis);
                lengths.chain(job).max().unwrap_or(0)
            }
        };
        own.saturating_add(timeouts.max().unwrap_or(0))
    }

    /// The longest that an action keeps the timer's lock, if one has it and none can be kept waiting
    /// for a second lock.
    pub fn hold_by_action(&self, world: &World, timer: Timer) -> Option<u64> {
        let Timer::Lock(cell) = timer else {
            return None;
        };
        let holder = world.holder_of(cell)?.agent();
        let hold = |action: &Action| {
            let locks = action
                .effects()
                .filter(|it| matches!(it, Effect::Lock(..)))
                .count();
            let waits = action
                .effects()
                .filter_map(Effect::length)
                .map(|it| it.longest.millis);
            (locks < 2).then(|| waits.fold(0, u64::saturating_add) * locks as u64)
        };
        let longest = self
            .setup
            .machine()
            .actions
            .iter()
            .try_fold(0, |most, action| Some(hold(action)?.max(most)));
        longest.filter(|_| holder.is_none_or(|agent| world.runs_action(agent)))
    }

    /// The time between the heartbeats that start the timer afresh during the slot's next step.
    pub fn heartbeat(&self, world: &World, timer: Timer, id: SlotId) -> Option<u64> {
        let beat = self.setup.scenario.protocol.heartbeat?;
        let renews = Timer::kept_by(self.setup, world, id) == Some(timer);
        (renews && world.slots[id].activity == Activity::Working).then_some(beat.millis)
    }

    /// What merge conflicts add to the slot's work when the actor takes its step. Absent if no
    /// other agent can lengthen that work at present.
    pub fn rework(&self, world: &World, id: SlotId, actor: Option<Actor>) -> Option<u64> {
        let (setup, task) = (self.setup, world.slots[id].task);
        let is_editing = |id: SlotId| {
            let slot = &world.slots[id];
            slot.activity == Activity::Working
                && setup.teamwork.edits[slot.state]
                && self.shares_files[slot.task]
        };
        if !is_editing(id) {
            return None;
        }
        // Branches that queue to be merged, or that outlive a time box, can fall behind without end.
        let practices = &setup.machine().practices;
        let queues = setup.scenario.circumstances.merge_order == MergeOrder::AsStarted;
        if practices.worktrees.is_some() && (queues || practices.timebox.is_some()) {
            return Some(FOR_EVER);
        }
        let agent_of = |id: SlotId| setup.team.slots[id].agent;
        let files = |task: TaskId| &setup.scenario.graph.tasks[task].definition.files;
        let is_rival = |&other: &SlotId| {
            let mut theirs = files(world.slots[other].task).iter();
            is_editing(other)
                && agent_of(other) != agent_of(id)
                && theirs.any(|file| files(task).contains(file))
        };
        let once = self.of_step(world, id).longest;
        let merges = |other| actor.and_then(|it| it.agent(setup)) == Some(agent_of(other));
        let rivals = world.slots.ids().filter(is_rival);
        rivals.map(|other| once * u64::from(merges(other))).max()
    }

    /// The time that a worktree needs for a conflict in each of the task's files.
    fn resolving(&self, task: TaskId) -> u64 {
        let scenario = &self.setup.scenario;
        if !self.shares_files[task] || scenario.machine.practices.worktrees.is_none() {
            return 0;
        }
        let files = scenario.graph.tasks[task].definition.files.len() as u64;
        files.saturating_mul(scenario.circumstances.resolve.longest.millis)
    }
}

fn gcd(one: u64, other: u64) -> u64 {
    if other == 0 {
        one
    } else {
        gcd(other, one % other)
    }
}
