//! One period of work in an active state, with what comes before and after it: prompts, marker
//! files, file marks and the tasks that the work turns up.

use crate::compile::{Origin, TaskId};
use crate::engine::agent::choices::Choice;
use crate::engine::agent::{self, choices, creation, files};
use crate::engine::{Activity, Cell, CellId, Event, Observer, Setup, SlotId, Timer, World};
use crate::engine::{Turn, View, timers};
use crate::model::Delivery;

pub fn missing_marker(view: View, task: TaskId) -> Option<CellId> {
    view.setup
        .teamwork
        .extras(task)
        .awaits
        .filter(|&cell| view.world.cells[cell].is_none())
}

/// An agent follows an overlay only if it was told.
pub fn follows(view: View, id: SlotId, practice: Option<Origin>) -> bool {
    practice.is_some_and(|origin| origin.overlay.is_none() || !view.world.slots[id].lacks_prompts)
}

#[inline]
pub fn start_work(turn: &mut Turn<impl Observer>, id: SlotId) {
    let slot = &mut turn.world.slots[id];
    if !turn.setup.teamwork.has_setup_steps {
        work(turn, id);
    } else if turn.setup.scenario.protocol.prompts == Delivery::Asked
        && turn.setup.teamwork.prompts[slot.state] > 0
    {
        (slot.activity, slot.lacks_prompts) = (Activity::Asking, true);
    } else {
        go_to_marker(turn, id);
    }
}

pub fn ask_for_prompts(turn: &mut Turn<impl Observer>, id: SlotId) {
    turn.world.slots[id].lacks_prompts = false;
    go_to_marker(turn, id);
}

pub fn go_to_marker(turn: &mut Turn<impl Observer>, id: SlotId) {
    let slot = &mut turn.world.slots[id];
    match turn.setup.teamwork.extras(slot.task).awaits {
        Some(_) => {
            slot.activity = Activity::Awaiting;
            timers::start(turn, Timer::Marker(id));
        }
        None => files::go_to_files(turn, id),
    }
}

pub fn work(turn: &mut Turn<impl Observer>, id: SlotId) {
    let slot = &mut turn.world.slots[id];
    slot.activity = Activity::Working;
    let (task, state, lacks_prompts) = (slot.task, slot.state, slot.lacks_prompts);
    let agent = turn.setup.team.slots[id].agent;
    turn.emit(Event::Started {
        agent,
        task,
        state,
        lacks_prompts,
    });
}

#[inline(always)]
pub fn finish_work(turn: &mut Turn<impl Observer>, id: SlotId) {
    if turn.setup.teamwork.has_setup_steps {
        wrap_up(turn, id);
    } else {
        agent::choose(turn, id);
    }
}

#[inline(never)]
fn wrap_up(turn: &mut Turn<impl Observer>, id: SlotId) {
    let (agent, slot) = (turn.setup.team.slots[id].agent, turn.world.slots[id]);
    files::unmark_files(turn, agent, slot.task);
    if !slot.omits_evidence && choices::plan(turn.view(), id, &slot).work_ahead == 0 {
        for &cell in &turn.setup.teamwork.extras(slot.task).signals {
            turn.world.cells[cell] = Some(agent);
            turn.emit(Event::Locked {
                cell: Cell::Named(cell),
                taken_from: None,
            });
        }
    }
    creation::create_or_choose(turn, id);
}

/// Takes an exit without the evidence of work that was done.
pub fn leave_route(turn: &mut Turn<impl Observer>, id: SlotId, choice: Choice) {
    turn.world.slots[id].omits_evidence = true;
    agent::follow(turn, id, Some(choice));
}

/// Whether the slot's agent has been given a worktree for its task, and knows it.
pub fn has_worktree(setup: &Setup, world: &World, slot: SlotId) -> bool {
    follows(
        View { setup, world },
        slot,
        setup.machine().practices.worktrees,
    )
}
