//! When each action and each outcome of the world outside is due.

use std::collections::BTreeMap;

use super::event_queue::Time;
use super::random::Random;
use super::timers::Timers;
use crate::compile::{ActionId, StateId, TaskId};
use crate::engine::{self, Actor, Job, Setup, World, guards};
use crate::model::ActionTrigger;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Agenda {
    /// In the order of the actors.
    planned: Vec<Entry>,
    /// Empty between updates, and kept for its memory.
    earlier: Vec<Entry>,
    /// For each `may` action whose test is true, whether it is still to run.
    decisions: BTreeMap<(ActionId, Option<TaskId>), bool>,
    next: Option<(Time, Actor)>,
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
        self.next = None;
    }

    pub fn next(&self) -> Option<(Time, Actor)> {
        self.next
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
        engine::due_actors(setup, world).for_each(|actor| {
            let (length, state) = match actor {
                Actor::Job(_) if !timers.have_passed(setup, world, actor, now) => return,
                Actor::Job(job) if self.is_wanted(setup, world, job, random) => {
                    (job.length(setup, world), None)
                }
                Actor::Outcome(task) => {
                    let state = world.tasks[task].record.state;
                    (setup.time_until_outcome(state), Some(state))
                }
                _ => return,
            };
            let place = self.earlier.binary_search_by_key(&actor, |it| it.actor);
            let kept = place.ok().map(|at| self.earlier[at]);
            let kept = kept.filter(|entry| entry.state == state);
            let fresh = || Entry {
                actor,
                due: now.saturating_add(random.millis(length)),
                state,
            };
            self.planned.push(kept.unwrap_or_else(fresh));
        });
        self.earlier.clear();
        let soonest = self.planned.iter().min_by_key(|entry| entry.due);
        self.next = soonest.map(|entry| (entry.due, entry.actor));
    }

    /// Notes that the actor's step is being taken. A `may` action runs once while its test is true.
    pub fn remove(&mut self, actor: Actor) {
        self.planned.retain(|entry| entry.actor != actor);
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
        self.next = self
            .next
            .map(|(due, actor)| (due.saturating_add(pause), actor));
    }

    fn is_wanted(&mut self, setup: &Setup, world: &World, job: Job, random: &mut Random) -> bool {
        match job.definition(setup).trigger {
            ActionTrigger::May(percent) if job.is_optional(setup, world) => {
                let decision = self.decisions.entry((job.action, job.task));
                *decision.or_insert_with(|| random.below(100) < percent.into())
            }
            _ => true,
        }
    }
}
