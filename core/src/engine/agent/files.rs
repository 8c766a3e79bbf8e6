//! The marks with which agents keep each other from editing one file at the same time.

use crate::compile::TaskId;
use crate::engine::agent::{choices, work};
use crate::engine::{Activity, AgentId, Cell, CellId, Event, Observer, SlotId};
use crate::engine::{Turn, View};

/// A file of the slot's task that is marked already, and by whom. An agent does not wait for a
/// mark that it left behind itself.
pub fn foreign_mark(view: View, id: SlotId) -> Option<(CellId, AgentId)> {
    let (agent, task) = (view.setup.team.slots[id].agent, view.world.slots[id].task);
    let marks = view.setup.teamwork.extras(task).marks.iter();
    marks
        .filter_map(|&cell| Some((cell, view.world.cells[cell]?)))
        .find(|&(cell, by)| by != agent || edits_for_another_task(view, agent, cell, task))
}

/// A mark names only its agent, which may hold several tasks that share the file.
fn edits_for_another_task(view: View, agent: AgentId, file: CellId, task: TaskId) -> bool {
    let teamwork = &view.setup.teamwork;
    view.setup.team.agents[agent].slots().any(|id| {
        let slot = &view.world.slots[id];
        slot.activity == Activity::Working
            && slot.task != task
            && teamwork.edits[slot.state]
            && teamwork.extras(slot.task).marks.contains(&file)
            && choices::still_owns(view, id)
    })
}

pub fn go_to_files(turn: &mut Turn<impl Observer>, id: SlotId) {
    let (teamwork, slot) = (&turn.setup.teamwork, turn.world.slots[id]);
    let practice = turn
        .setup
        .machine()
        .practices
        .marks
        .map(|(_, origin)| origin);
    if teamwork.edits[slot.state]
        && !teamwork.extras(slot.task).marks.is_empty()
        && work::follows(turn.view(), id, practice)
    {
        turn.world.slots[id].activity = Activity::Marking;
    } else {
        work::work(turn, id);
    }
}

/// Marks those of the task's files that are free, all in one step.
pub fn mark_files(turn: &mut Turn<impl Observer>, id: SlotId) {
    let agent = turn.setup.team.slots[id].agent;
    for &cell in &turn.setup.teamwork.extras(turn.world.slots[id].task).marks {
        if turn.world.cells[cell].is_none() {
            turn.world.cells[cell] = Some(agent);
            turn.emit(Event::Locked {
                cell: Cell::Named(cell),
                taken_from: None,
            });
        }
    }
    work::work(turn, id);
}

pub fn unmark_files(turn: &mut Turn<impl Observer>, agent: AgentId, task: TaskId) {
    for &cell in &turn.setup.teamwork.extras(task).marks {
        if turn.world.cells[cell] == Some(agent)
            && !edits_for_another_task(turn.view(), agent, cell, task)
        {
            turn.world.cells[cell] = None;
            turn.emit(Event::Unlocked(Cell::Named(cell)));
        }
    }
}
