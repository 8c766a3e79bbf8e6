//! Where a task is when an action's steps apply to it, as far as the action's tests say.

use super::{Action, Atom, Effect, Machine, StateId, Test};
use crate::model::ActionTrigger;

/// One `move` step.
pub struct ActionMove {
    /// Where the action's tests expect the task to be, or `None` if they leave that open. While an
    /// action waits the task can go elsewhere, and is moved all the same.
    pub from: Option<Vec<StateId>>,
    pub to: StateId,
}

pub fn moves_of(machine: &Machine, action: &Action) -> Vec<ActionMove> {
    let moves = places_of(machine, action, |effect| matches!(effect, Effect::Move(_)));
    let moves = moves
        .into_iter()
        .filter_map(|(effect, from)| match *effect {
            Effect::Move(to) => Some(ActionMove { from, to }),
            _ => None,
        });
    moves.collect()
}

/// The wanted steps, each with the states in which it expects the task, unless that is left open.
pub(super) fn places_of<'a>(
    machine: &Machine,
    action: &'a Action,
    is_wanted: impl Fn(&Effect) -> bool,
) -> Vec<(&'a Effect, Option<Vec<StateId>>)> {
    if !action.effects().any(&is_wanted) {
        return Vec::new();
    }
    let (mut place, mut has_waited) = (starting_states(machine, action), false);
    let mut places = Vec::new();
    for effect in action.effects() {
        if is_wanted(effect) {
            places.push((effect, place.clone()));
        }
        match effect {
            Effect::Wait(_) | Effect::Lock(..) => has_waited = true,
            Effect::Require(test) => {
                if let Some(mut passing) = states_passing(machine, test) {
                    if let Some(earlier) = place.filter(|_| !has_waited) {
                        passing.retain(|id| earlier.binary_search(id).is_ok());
                    }
                    (place, has_waited) = (Some(passing), false);
                }
            }
            &Effect::Move(to) => (place, has_waited) = (Some(vec![to]), false),
            _ => {}
        }
    }
    places
}

/// The states in which an action can start, in order, unless it leaves that open.
pub(super) fn starting_states(machine: &Machine, action: &Action) -> Option<Vec<StateId>> {
    let passing = states_passing(machine, &action.test);
    let entered = match &action.trigger {
        ActionTrigger::On(trigger) => trigger.targets(),
        ActionTrigger::When(_) | ActionTrigger::May(_) => None,
    };
    match (entered, passing) {
        (Some(mut entered), Some(passing)) => {
            entered.retain(|id| passing.binary_search(id).is_ok());
            Some(entered)
        }
        (entered, passing) => entered.or(passing),
    }
}

/// The states in which a test can be true, in order, unless that is all of them.
fn states_passing(machine: &Machine, test: &Test) -> Option<Vec<StateId>> {
    let can_pass = |state: &StateId| {
        let truth = test.truth(&|atom| match atom {
            Atom::In(states) => Some(states.contains(state)),
            _ => None,
        });
        truth != Some(false)
    };
    let passing: Vec<_> = machine.states.ids().filter(can_pass).collect();
    (passing.len() < machine.states.len()).then_some(passing)
}
