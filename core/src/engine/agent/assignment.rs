//! Work that one agent assigns to another, and the messages that go with it.

use crate::compile::{RoleId, TaskId};
use crate::engine::agent::{self, affinity, choices, work};
use crate::engine::store::rules::{Refusal, Request, Rules, Store};
use crate::engine::world::{Message, Slot};
use crate::engine::{AgentId, Event, Observer, SlotId, Touched};
use crate::engine::{Turn, View};
use crate::model::Delivery;
use crate::table::Id;

/// Whether an agent of the role could be given any more. A lead cannot see that one is down.
pub fn has_room_in(view: View, role: RoleId) -> bool {
    view.world.index.with_room[role].len() > 0
}

/// The agents of a role to whom the slot could assign its task.
#[inline(always)]
pub fn assignees<'a>(
    view: View<'a>,
    id: SlotId,
    slot: &Slot,
    role: RoleId,
) -> impl Iterator<Item = AgentId> + use<'a> {
    let (View { setup, world }, task) = (view, slot.task);
    // Where the store keeps no owner, the message is the only sign that a task has gone out.
    let has_gone_out =
        !slot.holds && world.tasks[task].message.to.is_some() && !setup.program.assign_writes();
    let assigner = &setup.team.agents[setup.team.slots[id].agent];
    // The set may hold too many agents, such as this slot's own, which only sends those to the full test.
    let mut on_the_way = Touched::NONE;
    for agent in assigner
        .rows_in(&world.slots)
        .iter()
        .filter_map(|it| it.assignee)
    {
        on_the_way.add(agent.index());
    }
    // Usually the index's word that an agent has room is enough.
    let needs_only_room = move |agent: AgentId| {
        setup.agents_are_unrestricted && !on_the_way.meets(Touched::of(agent.index()))
    };
    let with_room = world.index.with_room[role].members();
    with_room.filter(move |&agent| {
        !has_gone_out && (needs_only_room(agent) || can_be_given(view, id, agent, task))
    })
}

#[inline(never)]
fn can_be_given(view: View, by: SlotId, agent: AgentId, task: TaskId) -> bool {
    let View { setup, world } = view;
    let assigner = &setup.team.agents[setup.team.slots[by].agent];
    let others = assigner.slots().filter(|&other| other != by);
    let on_the_way = others.filter(|&other| world.slots[other].assignee == Some(agent));
    let group = &setup.team.groups[setup.team.agents[agent].group];
    let is_able = match setup.teamwork.duties[group.role].works {
        true => group.can_do(task),
        false => group.reaches_store,
    };
    world.index.due[agent].len() + on_the_way.count() < setup.claims_max[agent] as usize
        && is_able
        && affinity::admits(view, agent, task)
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

#[inline(always)]
pub fn has_assignments(view: View, agent: AgentId) -> bool {
    let due = view.world.index.due.get(agent);
    due.is_some_and(|due| !due.is_empty()) && assignments(view, agent).next().is_some()
}

#[inline(always)]
pub fn is_assignment(view: View, agent: AgentId, task: TaskId) -> bool {
    let View { setup, world } = view;
    let is_listed =
        || setup.scenario.protocol.wake.by_polling && view.record(task).owner == Some(agent);
    (world.slots_on(task)).all(|slot| setup.team.slots[slot].agent != agent)
        && (is_listed() || world.tasks[task].message == Message::unread(agent))
        && setup.teamwork.duties[setup.team.agents[agent].role].is_assigned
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
