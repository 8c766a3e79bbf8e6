//! The actions' steps, grouped into stages. Others can act only between two stages.

use std::collections::BTreeSet;
use std::ops::Range;

use super::capacity::TooLarge;
use super::counts::Counts;
use crate::compile::{Action, ActionId, Atom, CountId, Effect, Machine};
use crate::engine::world::values::{Field, Layout};
use crate::model::{ActionTrigger, Formula, Kind};
use crate::table::Table;

#[derive(Debug, Default)]
pub struct Actions {
    pub plans: Table<ActionId, ActionPlan>,
    /// Those that run as part of a write, and those that are steps of their own.
    pub on_write: Vec<ActionId>,
    pub steps: Vec<ActionId>,
    /// Those of the steps that say `for`.
    pub timed: Vec<ActionId>,
    /// Whether some action has several stages, so that a job can be under way.
    pub has_stages: bool,
    /// The stages that the system has reached for one task, and for the team.
    pub task_stages: Layout,
    pub team_stages: Layout,
    /// The tasks that wait for the world outside, if any state has such outcomes.
    pub awaiting_outcome: Option<CountId>,
    /// Whether some job can become due, or stop being due, while nothing changes that a test sees.
    pub depend_on_more_than_tests: bool,
}

#[derive(Debug)]
pub struct ActionPlan {
    /// Ranges of its effects. Each but the first begins with a `wait` or a `lock`.
    pub stages: Vec<Range<usize>>,
    /// The tasks whose own record does not rule it out. Absent if it runs once for the team.
    pub candidates: Option<CountId>,
    /// Where the system keeps the stage that is next. It has no bits if an agent keeps that.
    pub next_stage: Field,
    /// Whether it has one stage, in which it changes a variable or some evidence twice.
    pub may_undo_itself: bool,
}

impl Actions {
    pub fn new(machine: &Machine, counts: &mut Counts) -> Result<Self, TooLarge> {
        let mut actions = Self::default();
        for (id, action) in machine.actions.entries() {
            let (stages, is_per_task) = (stages(action), action.mentions_task(machine));
            let layout = match is_per_task {
                true => &mut actions.task_stages,
                false => &mut actions.team_stages,
            };
            let next_stage = match (action.role, stages.len() as u32 - 1) {
                (Some(_), _) | (_, 0) => Field::default(),
                (None, last) => layout.add(last, false).ok_or(TooLarge::ActionStages)?,
            };
            match action.trigger {
                ActionTrigger::On(_) => actions.on_write.push(id),
                ActionTrigger::When(_) | ActionTrigger::May(_) => actions.steps.push(id),
            }
            actions
                .timed
                .extend((!action.delay().is_empty()).then_some(id));
            let candidates = (is_per_task && action.is_step()).then(|| counts.add(&action.test));
            let may_undo_itself = stages.len() == 1 && changes_twice(action);
            actions.has_stages |= stages.len() > 1;
            actions.depend_on_more_than_tests |= action.is_step()
                && (stages.len() > 1 || may_undo_itself || involves_agents_or_time(action));
            actions.plans.push(ActionPlan {
                may_undo_itself,
                stages,
                candidates,
                next_stage,
            });
        }
        let states = machine.states.entries();
        let waiting = states.filter(|(_, it)| it.kind != Kind::Active && it.has_outcomes());
        let waiting: Vec<_> = waiting.map(|(id, _)| id).collect();
        actions.awaiting_outcome =
            (!waiting.is_empty()).then(|| counts.add(&Formula::Atom(Atom::In(waiting))));
        Ok(actions)
    }

    /// Whether anything but the agents' own loop, a timer or a fault can take a step.
    pub fn has_actors(&self) -> bool {
        !self.steps.is_empty() || self.awaiting_outcome.is_some()
    }
}

fn involves_agents_or_time(action: &Action) -> bool {
    let affects_agents = |it: &Effect| {
        matches!(
            it,
            Effect::Restart(_) | Effect::RestartRole(_) | Effect::Tell(_)
        )
    };
    action.role.is_some() || !action.delay().is_empty() || action.effects().any(affects_agents)
}

fn changes_twice(action: &Action) -> bool {
    let mut changed = BTreeSet::new();
    action.effects().any(|effect| match *effect {
        Effect::Give(id) | Effect::Revoke(id) => !changed.insert((None, Some(id))),
        _ => effect
            .target()
            .is_some_and(|id| !changed.insert((Some(id), None))),
    })
}

fn stages(action: &Action) -> Vec<Range<usize>> {
    let pauses = action.effects().enumerate();
    let pauses = pauses.filter(|(_, it)| matches!(it, Effect::Wait(_) | Effect::Lock(..)));
    let mut start = 0;
    let ends = pauses.map(|(at, _)| at).chain([action.effects.len()]);
    ends.map(|end| std::mem::replace(&mut start, end)..end)
        .collect()
}
