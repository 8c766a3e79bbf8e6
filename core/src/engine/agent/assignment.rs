//! Work that one agent assigns to another, and the messages that go with it.

use crate::compile::{RoleId, TaskId};
use crate::engine::agent::{self, affinity, choices, work};
use crate::engine::store::rules::{Refusal, Request, Rules, Store};
use crate::engine::world::{Message, Slot};
use crate::engine::{AgentId, Event, Observer, SlotId};
use crate::engine::{Turn, View};
use crate::model::Delivery;

/// Whether an agent of the role could be given any more. A lead cannot see that one is down.
pub fn has_room_in(view: View, role: RoleId) -> bool {
    view.world.index.with_room[role] > 0
}

fn spare_slots(view: View, agent: AgentId) -> usize {
    (view.setup.claims_max[agent] as usize).saturating_sub(view.world.index.due[agent].len())
}

/// The agents of a role to whom the slot could assign its task.
pub fn assignees<'a>(
    view: View<'a>,
    id: SlotId,
    slot: &Slot,
    role: RoleId,
) -> impl Iterator<Item = AgentId> + use<'a> {
    let task = slot.task;
    let own = &view.setup.team.agents[view.setup.team.slots[id].agent];
    // Where the store keeps no owner, the message is the only sign that a task has gone out.
    let has_gone_out = !slot.holds
        && !view.setup.program.assign_writes()
        && view.world.tasks[task].message.to.is_some();
    let has_room = move |&agent: &AgentId| {
        let on_the_way = own
            .slots()
            .filter(|&other| other != id && view.world.slots[other].assignee == Some(agent));
        let spare = spare_slots(view, agent);
        spare > 0 && spare > on_the_way.count()
    };
    let works = view.setup.teamwork.duties[role].works;
    let is_able = move |&agent: &AgentId| {
        let group = &view.setup.team.groups[view.setup.team.agents[agent].group];
        if works {
            group.can_do(task)
        } else {
            group.reaches_store
        }
    };
    let members = match has_gone_out || !has_room_in(view, role) {
        true => &[],
        false => view.setup.team.members[role].as_slice(),
    };
    let able = members.iter().copied().filter(has_room).filter(is_able);
    able.filter(move |&agent| affinity::admits(view, agent, task))
}

/// The rules' verdict. A task also counts as taken if its affinity group has gone to another agent
/// since the caller chose it.
#[inline(always)]
pub fn judge(view: View, request: &Request) -> Result<(), Refusal> {
    view.setup.rules.judge(&view, request)?;
    match request.taker() {
        Some(agent) if !affinity::admits(view, agent, request.task) => Err(Refusal::Owned),
        _ => Ok(()),
    }
}

/// The assignments that an agent would find if it looked.
pub fn assignments<'a>(view: View<'a>, agent: AgentId) -> impl Iterator<Item = TaskId> + use<'a> {
    view.world.index.due[agent]
        .iter()
        .copied()
        .filter(move |&task| is_assignment(view, agent, task))
}

pub fn has_assignments(view: View, agent: AgentId) -> bool {
    view.setup.teamwork.assigns && assignments(view, agent).next().is_some()
}

pub fn is_assignment(view: View, agent: AgentId, task: TaskId) -> bool {
    let (team, polls) = (
        &view.setup.team,
        view.setup.scenario.protocol.wake.by_polling,
    );
    let is_listed = polls && view.record(task).owner == Some(agent);
    view.setup.teamwork.duties[team.agents[agent].role].is_assigned
        && (is_listed || view.world.tasks[task].message == Message::unread(agent))
        && view
            .world
            .slots_on(task)
            .all(|slot| team.slots[slot].agent != agent)
}

pub fn read_assignment(turn: &mut Turn<impl Observer>, id: SlotId) {
    let (agent, slot) = (turn.setup.team.slots[id].agent, turn.world.slots[id]);
    if turn.world.tasks[slot.task].message.to == Some(agent) {
        turn.world.tasks[slot.task].message.is_read = true;
    }
    turn.emit(Event::Assigned);
    if turn.setup.program.assign_writes() && !choices::still_owns(turn.view(), id) {
        return agent::let_go(turn, id);
    }
    agent::take(turn, id);
    // The assigner wrote this version on the agent's behalf.
    turn.world.slots[id].registers = turn.setup.program.registers_of_holder;
    if choices::works_in(turn.view(), id, slot.state) {
        miss_prompts(turn, id);
        work::start_work(turn, id);
    } else {
        agent::choose(turn, id);
    }
}

/// Somebody else made the move into the slot's state, and may have got its prompts.
pub fn miss_prompts(turn: &mut Turn<impl Observer>, id: SlotId) {
    let slot = &mut turn.world.slots[id];
    slot.lacks_prompts = turn.setup.scenario.protocol.prompts == Delivery::Caller
        && turn.setup.teamwork.prompts[slot.state] > 0;
}
