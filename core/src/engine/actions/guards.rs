//! The tests of the actions that are steps. With `for`, a test that is true is a running timer.

use super::Job;
use crate::compile::{ActionId, TaskId};
use crate::engine::{Setup, Timer, View, World};

/// What the action can run for: each task, or the team alone.
pub fn all_tasks(setup: &Setup, action: ActionId) -> impl Iterator<Item = Option<TaskId>> + use<> {
    let is_per_task = setup.actions.plans[action].candidates.is_some();
    let tasks = is_per_task.then(|| setup.tasks.ids()).into_iter().flatten();
    tasks.map(Some).chain((!is_per_task).then_some(None))
}

/// The same, without the tasks whose own record makes its test false.
pub fn candidates<'a>(
    view: View<'a>,
    action: ActionId,
) -> impl Iterator<Item = Option<TaskId>> + use<'a> {
    let set = view.setup.actions.plans[action]
        .candidates
        .map(|id| &view.world.index.passing[id]);
    let tasks = set.into_iter().flat_map(|set| set.members());
    tasks.map(Some).chain(set.is_none().then_some(None))
}

/// False if the index rules the action out for every task.
pub fn has_candidates(view: View, action: ActionId) -> bool {
    let set = view.setup.actions.plans[action].candidates;
    set.is_none_or(|id| view.world.index.passing[id].len() > 0)
}

/// Whether the action's test is true for the system, or for some agent that could run it.
pub fn is_true(setup: &Setup, world: &World, action: ActionId, task: Option<TaskId>) -> bool {
    Job::for_each_agent(setup, action, task).any(|job| job.is_triggered(View { setup, world }))
}

/// The timers of the actions with `for` whose tests are true, in their order.
pub fn running(setup: &Setup, world: &World) -> Vec<Timer> {
    let of_action = |&action: &ActionId| {
        let tasks = candidates(View { setup, world }, action);
        let tasks = tasks.filter(move |&task| is_true(setup, world, action, task));
        tasks.map(move |task| Timer::Guard(action, task))
    };
    setup.actions.timed.iter().flat_map(of_action).collect()
}
