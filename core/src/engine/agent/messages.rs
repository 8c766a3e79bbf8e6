//! The messages that assign a task or wake an agent.

use crate::compile::{RoleId, TaskId};
use crate::engine::agent::affinity;
use crate::engine::world::{Attention, Message};
use crate::engine::{AgentId, Event, Observer, Setup, SlotId};
use crate::engine::{Turn, View};
use crate::model::Audience;

pub fn has_mail(view: View, agent: AgentId) -> bool {
    let mut due = view
        .setup
        .teamwork
        .assigns
        .then(|| &view.world.index.due[agent])
        .into_iter()
        .flatten();
    view.world.attention[agent] == Attention::Woken
        || due.any(|&task| view.world.tasks[task].message == Message::unread(agent))
}

pub fn send(turn: &mut Turn<impl Observer>, id: SlotId, audience: Audience<RoleId>) {
    let slot = turn.world.slots[id];
    match (audience, slot.assignee) {
        (Audience::Assignee, Some(assignee)) => {
            turn.emit(Event::Sent(audience, Some(assignee)));
            turn.world
                .set_message(turn.setup, slot.task, Message::unread(assignee));
            if !turn.setup.program.assign_writes() {
                affinity::keep(turn, assignee, slot.task);
                turn.world.slots[id].holds = false;
            }
            notify(turn, assignee);
        }
        _ => broadcast(turn, audience),
    }
}

pub fn broadcast(turn: &mut Turn<impl Observer>, audience: Audience<RoleId>) {
    turn.emit(Event::Sent(audience, None));
    members(turn.setup, audience).for_each(|agent| notify(turn, agent));
}

/// Outside an assignment there is no assignee.
pub fn members(setup: &Setup, audience: Audience<RoleId>) -> impl Iterator<Item = AgentId> {
    let agents = setup.team.agents.entries();
    let told =
        agents.filter(move |(_, it)| [Audience::All, Audience::Role(it.role)].contains(&audience));
    told.map(|(id, _)| id)
}

fn notify(turn: &mut Turn<impl Observer>, agent: AgentId) {
    if turn.setup.scenario.protocol.wake.by_messages {
        turn.emit(Event::Notified(agent));
        if turn.world.attention[agent] == Attention::Asleep {
            turn.world.attention[agent] = Attention::Woken;
        }
    }
}

/// An agent that is done with a task frees its place in the mailbox, and looks for more.
pub fn clear_message(turn: &mut Turn<impl Observer>, agent: AgentId, task: TaskId) {
    if turn.world.tasks[task].message
        == (Message {
            to: Some(agent),
            is_read: true,
        })
    {
        turn.world.set_message(turn.setup, task, Message::default());
    }
    if turn.world.attention[agent] != Attention::Detached {
        turn.world.attention[agent] = Attention::Awake;
    }
}

/// Its messages count as read, and it has seen none of them.
pub fn lose_mail(turn: &mut Turn<impl Observer>, agent: AgentId) {
    if turn.world.attention[agent] == Attention::Woken {
        turn.world.attention[agent] = Attention::Asleep;
    }
    for task in turn
        .world
        .tasks
        .iter_mut()
        .filter(|task| task.message.to == Some(agent))
    {
        task.message.is_read = true;
    }
}
