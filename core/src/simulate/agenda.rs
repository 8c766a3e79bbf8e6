//! When each action and each outcome of the world outside is due.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::slice::Iter;

use super::event_queue::Time;
use super::random::Random;
use super::timers::Timers;
use crate::compile::{ActionId, StateId, TaskId};
use crate::engine::{self, Actor, Job, Setup, World, guards};
use crate::model::ActionTrigger;

/// For each `may` action whose test is true, whether it is still to run.
type Decisions = BTreeMap<(ActionId, Option<TaskId>), bool>;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Agenda {
    /// In the order of the actors.
    planned: Vec<Entry>,
    /// Empty between updates, and kept for its memory.
    earlier: Vec<Entry>,
    decisions: Decisions,
    next_due: Option<Time>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry {
    actor: Actor,
    due: Time,
    /// The state that an outcome leads out of. In another, the wait begins anew.
    state: Option<StateId>,
}

impl Agenda {
    pub fn clear(&mut self) {
        self.planned.clear();
        self.decisions.clear();
        self.next_due = None;
    }

    pub fn next_due(&self) -> Option<Time> {
        self.next_due
    }

    pub fn next(&self) -> Option<(Time, Actor)> {
        let soonest = self.planned.iter().min_by_key(|entry| entry.due)?;
        Some((soonest.due, soonest.actor))
    }

    /// True only if an update would change nothing. It is much quicker than the update.
    #[inline(always)]
    pub fn is_surely_unchanged(&self, setup: &Setup, world: &World) -> bool {
        let unmoved = self.planned.iter().map(|entry| match entry.actor {
            Actor::Outcome(task) if entry.state == Some(world.tasks[task].record.state) => {
                Some(task)
            }
            _ => None,
        });
        self.decisions.is_empty() && engine::are_all_due_actors(setup, world, unmoved)
    }

    /// Plans the steps that have become possible, and drops those that no longer are.
    pub fn update(
        &mut self,
        setup: &Setup,
        world: &World,
        (timers, now): (&Timers, Time),
        random: &mut Random,
    ) {
        if !self.decisions.is_empty() {
            (self.decisions)
                .retain(|&(action, task), _| guards::is_true(setup, world, action, task));
        }
        std::mem::swap(&mut self.planned, &mut self.earlier);
        let mut earlier = self.earlier.iter();
        engine::each_due_actor(
            setup,
            world,
            #[inline(always)]
            |actor| {
                let (length, state) = match actor {
                    Actor::Job(job)
                        if timers.have_passed(setup, world, actor, now)
                            && is_wanted(&mut self.decisions, setup, world, job, random) =>
                    {
                        (job.length(setup, world), None)
                    }
                    Actor::Outcome(task) => {
                        let state = world.tasks[task].record.state;
                        (setup.time_until_outcome(state), Some(state))
                    }
                    _ => return,
                };
                let kept = advance_to(&mut earlier, actor).filter(|entry| entry.state == state);
                let due =
                    kept.map_or_else(|| now.saturating_add(random.millis(length)), |it| it.due);
                self.planned.push(Entry { actor, due, state });
            },
        );
        self.earlier.clear();
        self.refresh_next_due();
    }

    /// Notes that the actor's step is being taken. A `may` action runs once while its test is true.
    pub fn remove(&mut self, actor: Actor) {
        self.planned.retain(|entry| entry.actor != actor);
        self.refresh_next_due();
        if let Actor::Job(job) = actor
            && let Some(is_to_run) = self.decisions.get_mut(&(job.action, job.task))
        {
            *is_to_run = false;
        }
    }

    pub fn postpone(&mut self, pause: u64) {
        for entry in &mut self.planned {
            entry.due = entry.due.saturating_add(pause);
        }
        self.refresh_next_due();
    }

    fn refresh_next_due(&mut self) {
        self.next_due = self.planned.iter().map(|entry| entry.due).min();
    }
}

/// Passes the entries up to the actor's, and gives that if there is one.
#[inline(always)]
fn advance_to<'a>(entries: &mut Iter<'a, Entry>, actor: Actor) -> Option<&'a Entry> {
    while let Some(entry) = entries.as_slice().first() {
        match entry.actor.cmp(&actor) {
            Ordering::Less => entries.next(),
            Ordering::Equal => return entries.next(),
            Ordering::Greater => break,
        };
    }
    None
}

fn is_wanted(
    decisions: &mut Decisions,
    setup: &Setup,
    world: &World,
    job: Job,
    random: &mut Random,
) -> bool {
    match job.definition(setup).trigger {
        ActionTrigger::May(percent) if job.is_optional(setup, world) => {
            let decision = decisions.entry((job.action, job.task));
            *decision.or_insert_with(|| random.below(100) < percent.into())
        }
        _ => true,
    }
}
