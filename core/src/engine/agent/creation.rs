//! The tasks that an agent creates after its work, in the order in which they are declared.

use crate::compile::TaskId;
use crate::engine::agent;
use crate::engine::store::write::write;
use crate::engine::{Activity, Cause, Observer, Operation, Record, SlotId};
use crate::engine::{Turn, View};
use crate::model::VariableHolder;

pub fn next_to_create(view: View, task: TaskId) -> Option<TaskId> {
    let mut found = view.setup.teamwork.extras(task).creates.iter().copied();
    found.find(|&new| !view.world.tasks[new].ever_created)
}

pub fn create_or_choose(turn: &mut Turn<impl Observer>, id: SlotId) {
    match next_to_create(turn.view(), turn.world.slots[id].task) {
        Some(_) => turn.world.slots[id].activity = Activity::Operating(Operation::Create, 0),
        None => agent::choose(turn, id),
    }
}

/// The new task gets the id after the highest that the agent read. If another task has been
/// given that id since, it is overwritten.
pub fn create(turn: &mut Turn<impl Observer>, id: SlotId) {
    let displaced = turn.world.slots[id].displaced.take();
    let Some(task) = next_to_create(turn.view(), turn.world.slots[id].task) else {
        return;
    };
    let new = Record {
        state: turn.setup.machine().initial,
        values: turn
            .setup
            .variables
            .first(turn.setup.machine(), VariableHolder::Task),
        ..Record::default()
    };
    turn.world.tasks[task].ever_created = true;
    write(turn, task, new, Cause::Creation);
    if let Some(lost) = displaced.filter(|&lost| !turn.world.tasks[lost].record.is_absent) {
        let gone = Record {
            is_absent: true,
            ..new
        };
        write(turn, lost, gone, Cause::IdReused { by: task });
    }
    for other in turn.world.slots.ids().filter(|&other| other != id) {
        let slot = &mut turn.world.slots[other];
        if let Activity::Operating(Operation::Create, stage) = slot.activity
            && turn.setup.program.has_read_ids(stage)
        {
            slot.displaced = slot.displaced.or(Some(task));
        }
    }
}
