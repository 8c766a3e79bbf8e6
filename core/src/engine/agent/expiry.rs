//! What becomes of an agent's task when a lease, a wait or a time box runs out.

use super::choices::{self, Choice};
use super::{files, work};
use crate::compile::{StateId, TaskId};
use crate::engine::store::write::write;
use crate::engine::world::Message;
use crate::engine::{Activity, Cause, Event, Health, Observer, Record, SlotId, Turn, View, agent};
use crate::model::Kind;

/// The holder is not told, and goes on believing in its claim.
pub fn end_lease(turn: &mut Turn<impl Observer>, task: TaskId) {
    let owner = turn.world.tasks[task].record.owner;
    take_back(turn, task, turn.setup.machine().disconnect, Cause::Expiry);
    for &(_, affinity) in &turn.setup.teamwork.extras(task).affinities {
        turn.world.cells[affinity].take_if(|keeper| Some(*keeper) == owner);
    }
}

/// Drops the task whose marker did not come, or leaves it if its state has no such exit.
pub fn give_up(turn: &mut Turn<impl Observer>, id: SlotId) {
    agent::show_life(turn, id);
    turn.emit(Event::TimedOut);
    let states = &turn.setup.machine().states;
    let exits = states[turn.world.slots[id].state].exits.iter();
    let mut targets = exits.map(|exit| exit.to);
    match targets.find(|&to| states[to].kind == Kind::Dropped) {
        Some(dropped) => work::leave_route(turn, id, Choice::of_state(dropped)),
        None => agent::abandon(turn, id),
    }
}

/// Everyone who is at work stops, and puts the task back for the next box.
pub fn end_timebox(turn: &mut Turn<impl Observer>) {
    let machine = turn.setup.machine();
    for id in turn.world.slots.ids() {
        if !is_at_work(turn.view(), id) {
            continue;
        }
        let task = turn.world.slots[id].task;
        let record = turn.world.tasks[task].record;
        // Going back from a later stage would throw the earlier ones away.
        let is_first_stage = machine.states[machine.disconnect].has_exit(record.state);
        let state = if is_first_stage {
            machine.disconnect
        } else {
            record.state
        };
        take_back(turn, task, state, Cause::Expiry);
        agent::let_go(turn, id);
    }
}

pub fn is_at_work(view: View, id: SlotId) -> bool {
    let is_up = view.world.health[view.setup.team.slots[id].agent] == Health::Up;
    view.world.slots[id].activity == Activity::Working && is_up && choices::still_owns(view, id)
}

/// Frees a task and its files without asking the rules, as a timeout or an action does.
pub fn take_back(turn: &mut Turn<impl Observer>, task: TaskId, state: StateId, cause: Cause) {
    let before = turn.world.tasks[task].record;
    let after = Record {
        state,
        owner: None,
        ..before
    };
    write(turn, task, after, cause);
    turn.world.set_message(turn.setup, task, Message::default());
    if let Some(owner) = before.owner {
        files::unmark_files(turn, owner, task);
    }
}
