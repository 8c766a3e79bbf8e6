//! When a lease or a lock may run out, and when it must.
//!
//! The engine has no clock, so it goes by the declared durations. A timeout may fire against an
//! agent that is down or has left its task, and wherever the longest durations exceed it. A lease
//! must fire where the shortest do. A driver with a clock chooses among the timeouts that may fire.

use super::lock_times::LockTimes;
use super::program::{Program, Stage};
use super::setup::TaskSetup;
use super::store::{Turn, View};
use super::teamwork::Teamwork;
use super::world::Letter;
use super::{
    Activity, AgentId, Cell, Event, HandId, Health, Observer, Operation, Record, Setup, World,
};
use crate::compile::{Scenario, StateId, TaskId};
use crate::model::{Duration, DurationRange, Fault, Keyword, Scope};
use crate::table::Table;

#[derive(Debug)]
pub struct Timeouts {
    lease: Option<Lease>,
    locks: LockTimes,
    /// No run in which each task is done once takes longer than this, in milliseconds.
    pub longest_run: u64,
    /// What it can add to that when a task has to be done again.
    longest_setback: u64,
    /// Whether some healthy holder may lose its lease, which can happen any number of times.
    has_endless_setbacks: bool,
    /// The longest lease or patience with a lock.
    pub longest: Duration,
}

/// The lengths, in milliseconds, that make up a holder's silence.
#[derive(Debug)]
struct Lease {
    length: u64,
    /// Absent if it comes too seldom to renew the lease.
    heartbeat: Option<u64>,
    /// A time box can leave any part of the work to the next holder.
    work_may_be_cut: bool,
    /// From a write to the start of the work.
    after_write: Bounds,
    /// From the end of the work to the end of each stage of the update, as far as its write.
    until_stage: Vec<Bounds>,
    /// What other agents can add to that, by having the locks that the update needs.
    queue: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Bounds {
    shortest: u64,
    longest: u64,
}

impl Timeouts {
    pub fn new(
        scenario: &Scenario,
        program: &Program,
        teamwork: &Teamwork,
        tasks: &Table<TaskId, TaskSetup>,
        hands: usize,
    ) -> Self {
        let step = scenario.timing.step;
        let patience = program
            .all_stages()
            .flat_map(|stage| &stage.locks)
            .filter_map(|lock| lock.1);
        let all_work = |task: &TaskSetup| task.work.longest.millis * u64::from(task.work_periods);
        let longest_work = tasks.iter().map(all_work).max().unwrap_or(0);
        let marker_timeouts = tasks.ids().filter_map(|task| teamwork.extras(task).timeout);
        let operations: u64 = Operation::ALL
            .iter()
            .map(|&each| Bounds::of(program.stages(each), step).longest)
            .sum();
        // Each role that the task passes through may have to poll for it, and then take every step.
        let around_work =
            (operations + ceremony(scenario)).saturating_mul(scenario.machine.roles.len() as u64);
        let one_go = |task: &TaskSetup| {
            all_work(task).saturating_add(around_work.saturating_mul(task.work_periods.into()))
        };
        let locks = LockTimes::new(program, step, longest_work, hands);
        let lease = scenario
            .protocol
            .lease
            .map(|length| Lease::new(length, scenario, program, teamwork, &locks));
        let longest_go = tasks.iter().map(one_go).max().unwrap_or(0);
        Self {
            longest_run: tasks.iter().map(one_go).fold(0, u64::saturating_add),
            longest_setback: longest_go.saturating_add(lease.as_ref().map_or(0, |it| it.length)),
            has_endless_setbacks: lease
                .as_ref()
                .is_some_and(|lease| tasks.iter().any(|task| lease.may_lapse(task.work, true))),
            lease,
            locks,
            longest: patience
                .chain(scenario.protocol.lease)
                .chain(marker_timeouts)
                .max()
                .unwrap_or_default(),
        }
    }
}

impl Lease {
    fn new(
        length: Duration,
        scenario: &Scenario,
        program: &Program,
        teamwork: &Teamwork,
        locks: &LockTimes,
    ) -> Self {
        let step = scenario.timing.step;
        let split = |operation| {
            let stages = program.stages(operation);
            stages.split_at(
                stages
                    .iter()
                    .position(Stage::writes)
                    .map_or(0, |write| write + 1),
            )
        };
        let is_plain = !teamwork.assigns && !teamwork.has_ceremony;
        let creations = scenario
            .graph
            .tasks
            .ids()
            .map(|task| teamwork.extras(task).creates.len())
            .max()
            .unwrap_or(0);
        let team_steps = Bounds::of(program.stages(Operation::Assign), step).longest
            + Bounds::of(program.stages(Operation::Create), step).longest * creations as u64;
        let [claim, update] =
            [Operation::Claim, Operation::Update].map(|each| Bounds::of(split(each).1, step));
        let (until_write, _) = split(Operation::Update);
        Self {
            length: length.millis,
            work_may_be_cut: scenario.machine.practices.timebox.is_some(),
            heartbeat: scenario
                .protocol
                .heartbeat
                .filter(|&beat| beat <= length)
                .map(|beat| beat.millis),
            after_write: Bounds {
                shortest: if is_plain {
                    claim.shortest.min(update.shortest)
                } else {
                    0
                },
                longest: claim.longest.max(update.longest)
                    + if is_plain {
                        0
                    } else {
                        team_steps + ceremony(scenario)
                    },
            },
            until_stage: (1..=until_write.len())
                .map(|end| Bounds::of(&until_write[..end], step))
                .collect(),
            queue: locks.longest_wait(until_write),
        }
    }

    fn may_lapse(&self, work: DurationRange, has_queued: bool) -> bool {
        let (before, after) = (
            self.after_write.longest,
            self.until_stage.last().map_or(0, |stage| stage.longest),
        );
        let silence = match self.heartbeat {
            Some(beat) if beat <= work.longest.millis => beat + before + after,
            _ => before + work.longest.millis + after,
        };
        silence.saturating_add(if has_queued { self.queue } else { 0 }) > self.length
    }

    /// Whether the lease is certain to have run out by the end of the work, or of a later stage.
    fn has_lapsed(&self, work: DurationRange, stage: Option<usize>) -> bool {
        let until_work_ends = match self.heartbeat {
            Some(beat) if beat <= work.longest.millis => 0,
            _ if self.work_may_be_cut => 0,
            _ => self.after_write.shortest + work.shortest.millis,
        };
        let since = stage.map_or(Some(0), |stage| {
            self.until_stage.get(stage).map(|until| until.shortest)
        });
        since.is_some_and(|since| until_work_ends + since > self.length)
    }
}

impl Bounds {
    fn of(stages: &[Stage], step: DurationRange) -> Self {
        let lengths = stages.iter().map(|stage| stage.wait.unwrap_or(step));
        lengths.fold(Self::default(), |sum, length| Self {
            shortest: sum.shortest + length.shortest.millis,
            longest: sum.longest + length.longest.millis,
        })
    }
}

/// The longest that it takes to notice a task and get ready for it: a poll, and then a step each
/// to look, to ask for prompts, to see a marker and to mark the files.
fn ceremony(scenario: &Scenario) -> u64 {
    scenario.timing.poll.longest.millis + 4 * scenario.timing.step.longest.millis
}

impl<'a> View<'a> {
    pub fn lease_may_expire(&self, task: TaskId) -> bool {
        let (Some(lease), Some(owner)) = (
            &self.setup.timeouts.lease,
            self.world.tasks[task].record.owner,
        ) else {
            return false;
        };
        let Some(hand) = self
            .world
            .hands_on(task)
            .find(|&hand| self.setup.team.hands[hand].agent == owner)
        else {
            let will_find_it = self.setup.teamwork.assigns
                && self.is_assignment(owner, task)
                && !self.world.attention[owner].is_asleep();
            return !will_find_it
                || self.is_held_up(owner)
                || lease.may_lapse(self.setup.tasks[task].work, false);
        };
        let activity = self.world.hands[hand].activity;
        let is_updating = matches!(activity, Activity::Operating(Operation::Update, _));
        // A holder that waits for its task to be let through polls it, and so is not silent.
        self.is_held_up(owner)
            || !activity.polls() && lease.may_lapse(self.setup.tasks[task].work, is_updating)
    }

    #[inline]
    pub fn must_lose_lease_first(&self, id: HandId) -> bool {
        let Some(lease) = &self.setup.timeouts.lease else {
            return false;
        };
        let hand = &self.world.hands[id];
        let stage = match hand.activity {
            Activity::Working => None,
            Activity::Operating(Operation::Update, stage) => Some(usize::from(stage)),
            _ => return false,
        };
        let is_owner =
            self.world.tasks[hand.task].record.owner == Some(self.setup.team.hands[id].agent);
        is_owner && lease.has_lapsed(self.setup.tasks[hand.task].work, stage)
    }

    /// When the wait began is not in the world, so this timeout never has to fire. It cannot in a
    /// healthy run that is shorter than it, as long as somebody can still act.
    pub fn wait_may_time_out(&self, id: HandId) -> bool {
        let hand = &self.world.hands[id];
        let is_waiting =
            hand.activity == Activity::Awaiting && self.missing_marker(hand.task).is_some();
        let Some(timeout) = self
            .setup
            .teamwork
            .extras(hand.task)
            .timeout
            .filter(|_| is_waiting)
        else {
            return false;
        };
        let is_healthy = || self.world.health.iter().all(|&health| health == Health::Up);
        let somebody_can_act = || self.world.hands.ids().any(|other| self.picks(other) > 0);
        self.world.health[self.setup.team.hands[id].agent] == Health::Up
            && (self.longest_run() > timeout.millis || !is_healthy() || !somebody_can_act())
    }

    pub fn timebox_may_end(&self) -> bool {
        let timebox = self.setup.machine().practices.timebox;
        timebox.is_some_and(|(timebox, _)| self.longest_run() > timebox.length.millis)
            && self.world.hands.ids().any(|id| self.is_at_work(id))
    }

    /// Grows with each fault that has made work be done again.
    fn longest_run(&self) -> u64 {
        let timeouts = &self.setup.timeouts;
        if timeouts.has_endless_setbacks {
            return u64::MAX;
        }
        let strikes = |fault: Fault| {
            u64::from(self.setup.budget(fault) - self.world.shared.faults_left[fault as usize])
        };
        let setbacks = [Fault::Fail, Fault::Forget, Fault::SkipStep].map(strikes);
        let delay = timeouts
            .longest_setback
            .saturating_mul(setbacks.iter().sum());
        timeouts.longest_run.saturating_add(delay)
    }

    pub fn is_at_work(&self, id: HandId) -> bool {
        let is_up = self.world.health[self.setup.team.hands[id].agent] == Health::Up;
        self.world.hands[id].activity == Activity::Working && is_up && self.still_owns(id)
    }

    /// A lock that the hand's next stage needs and cannot take.
    #[inline]
    pub fn awaited_lock(&self, id: HandId) -> Option<(Cell, AgentId)> {
        let mut taken = self.taken_locks(id);
        let awaited = taken.find(|lock| {
            !lock
                .stale_after
                .is_some_and(|patience| self.may_be_stale(lock, patience))
        });
        awaited.map(|lock| (lock.cell, lock.holder))
    }

    #[inline]
    fn next_locks(self, id: HandId) -> &'a [(Scope, Option<Duration>)] {
        match self.world.hands[id].activity {
            Activity::Operating(operation, stage) => {
                &self.setup.program.stages(operation)[usize::from(stage)].locks
            }
            _ => &[],
        }
    }

    /// The locks of the hand's next stage that are not free.
    #[inline]
    fn taken_locks(self, id: HandId) -> impl Iterator<Item = TakenLock> + use<'a> {
        let hand = &self.world.hands[id];
        let locks = self.next_locks(id);
        locks.iter().filter_map(move |&(scope, stale_after)| {
            let cell = Cell::lock(scope, hand.task);
            self.world.holder_of(cell).map(|holder| TakenLock {
                cell,
                scope,
                holder,
                stale_after,
            })
        })
    }

    fn may_be_stale(&self, lock: &TakenLock, patience: Duration) -> bool {
        self.setup.timeouts.locks.longest_hold(lock.scope) > patience.millis
            || self.is_held_up(lock.holder)
    }

    /// Whether an agent is down, or waits for a lock behind agents that are down or in a circle.
    fn is_held_up(&self, mut agent: AgentId) -> bool {
        for _ in 0..=self.world.health.len() {
            if self.world.health[agent] != Health::Up {
                return true;
            }
            let mut locks = self.setup.team.agents[agent]
                .hands()
                .flat_map(|hand| self.taken_locks(hand));
            let is_worth_following =
                |lock: &TakenLock| lock.holder != agent || self.setup.claims_max[agent] == 1;
            match locks.find(is_worth_following) {
                Some(lock) => agent = lock.holder,
                None => return false,
            }
        }
        true
    }
}

struct TakenLock {
    cell: Cell,
    scope: Scope,
    holder: AgentId,
    stale_after: Option<Duration>,
}

impl<O: Observer> Turn<'_, O> {
    pub fn expire_lease(&mut self, task: TaskId) {
        let owner = self.world.tasks[task].record.owner;
        self.take_back(task, self.setup.machine().disconnect);
        for &(_, bundle) in &self.setup.teamwork.extras(task).bundles {
            self.world.cells[bundle].take_if(|keeper| Some(*keeper) == owner);
        }
    }

    /// Frees a task and its files without asking the rules.
    pub fn take_back(&mut self, task: TaskId, state: StateId) {
        let before = self.world.tasks[task].record;
        let after = Record {
            state,
            owner: None,
            ..before
        };
        self.overwrite(task, after);
        self.world.set_letter(task, Letter::default());
        self.tell(Event::Wrote {
            task,
            before,
            after,
        });
        before
            .owner
            .into_iter()
            .for_each(|owner| self.unmark_files(owner, task));
    }
}

/// The locks that the hand's next step would take from their holders, and how old each must be.
pub fn stale_locks<'a>(
    setup: &'a Setup,
    world: &'a World,
    hand: HandId,
) -> impl Iterator<Item = (Cell, Duration)> + 'a {
    View { setup, world }
        .taken_locks(hand)
        .filter_map(|lock| Some((lock.cell, lock.stale_after?)))
}

/// Whether the hand's next step takes a lock.
pub fn needs_lock(setup: &Setup, world: &World, hand: HandId) -> bool {
    !View { setup, world }.next_locks(hand).is_empty()
}

/// Whether the work on a task is sometimes, but not always, done within the lease.
pub fn lease_is_a_gamble(setup: &Setup, task: TaskId) -> bool {
    let lease = setup.timeouts.lease.as_ref();
    lease.is_some_and(|lease| lease.may_lapse(setup.tasks[task].work, true))
        && !outlasts_lease(setup, task)
}

/// Whether the work on a task is certain to take longer than the lease.
pub fn outlasts_lease(setup: &Setup, task: TaskId) -> bool {
    let lease = setup.timeouts.lease.as_ref();
    lease.is_some_and(|lease| {
        lease.has_lapsed(
            setup.tasks[task].work,
            lease.until_stage.len().checked_sub(1),
        )
    })
}
