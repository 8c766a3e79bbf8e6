//! What each step of an action does to the world, and whether it would do anything.

use crate::compile::{Effect, Operand, RoleId, StateId, TaskId, VariableId};
use crate::engine::agent::{expiry, faults, messages};
use crate::engine::evaluate::{self, Subject};
use crate::engine::store::rules::{Rules, Store};
use crate::engine::store::{locks, write};
use crate::engine::world::values::agent_of;
use crate::engine::{AgentId, Attention, Cause, Cell, Event, Health, Holder, Observer, Turn, View};
use crate::model::{Audience, Scope, VariableHolder};

/// A `require` and a `wait` do nothing here: the caller acts on them.
pub fn apply(turn: &mut Turn<impl Observer>, effect: &Effect, subject: Subject) {
    let is_unconditional = matches!(
        effect,
        Effect::Lock(..) | Effect::Unlock(_) | Effect::Tell(_)
    );
    // Whether a cleared variable had this value already is not known, and makes no difference.
    let sets_cleared = matches!((effect, subject.task), (&Effect::Set(id, _), Some(task))
        if turn.world.tasks[task].cleared & turn.setup.variables.bits[id] != 0);
    if !is_unconditional && !sets_cleared && !would_change(turn.view(), effect, subject) {
        return;
    }
    match (effect, subject.task) {
        (&(Effect::Set(id, _) | Effect::Add(id) | Effect::Subtract(id)), _) => {
            set(
                turn,
                id,
                subject,
                new_value(turn.view(), effect, id, subject),
            );
        }
        (&Effect::Give(id), Some(task)) => {
            write::set_evidence(turn, task, turn.view().record(task).evidence.with(id));
        }
        (&Effect::Revoke(id), Some(task)) => {
            write::set_evidence(turn, task, turn.view().record(task).evidence.without(id));
        }
        (&Effect::Move(state), Some(task)) => force_move(turn, task, state, Cause::Action),
        (Effect::Restart(_) | Effect::RestartRole(_), _) => {
            for agent in restarted(turn.view(), effect, subject) {
                faults::restart(turn, agent);
            }
        }
        (&Effect::Lock(scope, _), _) => {
            let holder = subject.me.map_or(Holder::System, Holder::Agent);
            locks::lock(turn, lock_of(scope, subject), holder);
        }
        (&Effect::Unlock(scope), _) => locks::unlock(turn, lock_of(scope, subject)),
        (&Effect::Tell(audience), _) => messages::broadcast(turn, audience),
        (Effect::Require(_) | Effect::Wait(_), _)
        | (Effect::Give(_) | Effect::Revoke(_) | Effect::Move(_), None) => {}
    }
}

/// Taking a lock does not count, since the same run gives it back.
pub fn would_change(view: View, effect: &Effect, subject: Subject) -> bool {
    let record = subject
        .task
        .map(|task| view.record(task))
        .filter(|it| !it.is_absent);
    match *effect {
        Effect::Set(id, _) | Effect::Add(id) | Effect::Subtract(id) => {
            let now = evaluate::values(view, id, subject)
                .map(|it| it.get(view.setup.variables.fields[id]));
            now.is_some_and(|now| now != new_value(view, effect, id, subject))
        }
        Effect::Give(id) => record.is_some_and(|it| !it.evidence.contains(id)),
        Effect::Revoke(id) => record.is_some_and(|it| it.evidence.contains(id)),
        Effect::Move(state) => record.is_some_and(|it| (it.state, it.owner) != (state, None)),
        Effect::Restart(_) | Effect::RestartRole(_) => !restarted(view, effect, subject).is_empty(),
        Effect::Tell(audience) => would_wake(view, audience),
        Effect::Require(_) | Effect::Wait(_) | Effect::Lock(..) | Effect::Unlock(_) => false,
    }
}

/// Moves a task whatever its exits, gates and limits say, with all that the rules make follow.
pub fn force_move(turn: &mut Turn<impl Observer>, task: TaskId, state: StateId, cause: Cause) {
    let from = turn.view().record(task).state;
    expiry::take_back(turn, task, state, cause);
    turn.setup.rules.settle(turn, task, from);
}

pub fn lock_of(scope: Scope, subject: Subject) -> Cell {
    subject
        .task
        .map_or(Cell::StoreLock, |task| Cell::lock(scope, task))
}

fn new_value(view: View, effect: &Effect, id: VariableId, subject: Subject) -> u32 {
    let now = || evaluate::value(view, Operand::Variable(id), subject);
    let unbounded = match *effect {
        Effect::Set(_, source) => evaluate::value(view, source, subject),
        Effect::Add(_) => now() + 1,
        _ => now().saturating_sub(1),
    };
    unbounded.min(
        view.machine().variables[id]
            .top()
            .map_or(u32::MAX, u32::from),
    )
}

fn set(turn: &mut Turn<impl Observer>, variable: VariableId, subject: Subject, value: u32) {
    let field = turn.setup.variables.fields[variable];
    match (
        turn.setup.machine().variables[variable].holder,
        subject.task,
        subject.me,
    ) {
        (VariableHolder::Task, Some(task), _) => {
            let mut record = turn.view().record(task);
            record.values.set(field, value);
            turn.world.tasks[task].cleared &= !turn.setup.variables.bits[variable];
            write::amend(turn, task, record);
        }
        (VariableHolder::Agent(_), _, Some(me)) => turn.world.agents[me].values.set(field, value),
        (VariableHolder::Store, ..) => turn.world.shared.values.set(field, value),
        _ => return,
    }
    turn.world.index.has_changed = true;
    turn.emit(Event::Set {
        variable,
        subject,
        value,
    });
}

/// Leaves out those that are as good as new.
fn restarted(view: View, effect: &Effect, subject: Subject) -> Vec<AgentId> {
    let mut agents = match *effect {
        Effect::Restart(agent) => Vec::from_iter(agent_of(evaluate::value(view, agent, subject))),
        Effect::RestartRole(role) => {
            let members = view.setup.team.members[role].iter().copied();
            members
                .filter(|&it| view.world.health[it] == Health::Crashed)
                .collect()
        }
        _ => Vec::new(),
    };
    agents.retain(|&agent| !faults::is_fresh(view, agent));
    agents
}

fn would_wake(view: View, audience: Audience<RoleId>) -> bool {
    let mut agents = messages::members(view.setup, audience);
    view.setup.scenario.protocol.wake.by_messages
        && agents.any(|agent| view.world.attention[agent] == Attention::Asleep)
}
