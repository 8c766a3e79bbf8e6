//! Tasks with their edges resolved.

use crate::model::TaskDefinition;
use crate::table::{Table, define_id};

define_id!(TaskId(u32));

/// It may contain cycles: they are findings, not malformed input.
#[derive(Clone, Debug)]
pub struct TaskGraph {
    /// A name, a path or `chains:CxL`.
    pub name: String,
    pub tasks: Table<TaskId, Task>,
}

/// Each list is sorted and has no repeats.
#[derive(Clone, Debug)]
pub struct Task {
    pub definition: TaskDefinition,
    pub blockers: Vec<TaskId>,
    pub dependents: Vec<TaskId>,
    pub parents: Vec<TaskId>,
    pub children: Vec<TaskId>,
}

impl Task {
    pub fn name(&self) -> &str {
        &self.definition.name.value
    }
}
