//! Races between an action and the work, which the ages of timers do not decide.
//!
//! A driver with no clock lets an hour's work end before an action that takes a second. In real
//! time the action wins that race on every try, so a goal should not rest on its losing.

use crate::compile::{Action, Effect, TaskId, Test};
use crate::engine::{Actor, Job, Setup, World};
use crate::model::{ActionTrigger, Kind};

/// Whether the job may change something before even the shortest work ends.
pub fn may_outrun_work(setup: &Setup, world: &World, job: Job) -> bool {
    let action = job.definition(setup);
    if !matches!(action.trigger, ActionTrigger::When(_)) {
        return false;
    }
    let (time, tests) = match job.next_change(setup, world) {
        Some(change) => lead_up(action, change),
        // What is left of this run is all that holds back the next.
        None if job.stage(setup, world) > 0 => {
            let to_come = action.effects().skip(job.next_effect(setup, world));
            (pauses(to_come), Vec::new())
        }
        None => return false,
    };
    let work = |task| shortest_work(setup, task, &tests);
    let shortest = match job.task {
        Some(task) if setup.scenario.graph.tasks[task].children.is_empty() => work(task),
        // The tests can stay true while one task is done after another.
        _ => setup.tasks.ids().map(work).fold(0, u64::saturating_add),
    };
    time <= shortest
}

/// Whether the actor's step is part of the work on a task, or of the move that follows it.
pub fn is_work(setup: &Setup, world: &World, actor: Actor) -> bool {
    match actor {
        Actor::Slot(id) | Actor::Stray(id) => world.slots[id]
            .task()
            .is_some_and(|task| world.tasks[task].record.owner == actor.agent(setup)),
        _ => matches!(actor, Actor::Outcome(_)),
    }
}

/// The longest that the action pauses before its effect of that number, in milliseconds, and the
/// tests that are true when it gets there.
fn lead_up(action: &Action, effect: usize) -> (u64, Vec<&Test>) {
    let earlier = || action.effects().take(effect);
    let mut tests = vec![&action.test];
    for effect in earlier() {
        match effect {
            Effect::Wait(_) => tests.clear(),
            Effect::Require(test) => tests.push(test),
            _ => {}
        }
    }
    let delay = action.delay().first().map_or(0, |delay| delay.millis);
    (delay.saturating_add(pauses(earlier())), tests)
}

fn pauses<'a>(effects: impl Iterator<Item = &'a Effect>) -> u64 {
    let lengths = effects.map(|effect| match effect {
        Effect::Wait(length) => length.longest.millis,
        _ => 0,
    });
    lengths.fold(0, u64::saturating_add)
}

/// The task's shortest times, added up over the states in which all the tests may be true.
fn shortest_work(setup: &Setup, task: TaskId, tests: &[&Test]) -> u64 {
    let states = setup.machine().states.entries();
    let spanned = states.filter(|&(id, _)| tests.iter().all(|it| it.truth_in(id) != Some(false)));
    let times = spanned.map(|(id, state)| match state.kind {
        Kind::Active => setup.work(task, id).shortest.millis,
        _ if state.has_outcomes() => setup.time_until_outcome(id).shortest.millis,
        _ => 0,
    });
    times.fold(0, u64::saturating_add)
}
