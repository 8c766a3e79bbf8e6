//! A task list while it is read. It stops at the limits, so that too much is never held in memory.

use super::json::Reader;
use crate::diagnostic::Diagnostic;
use crate::limits::{DEPENDENCIES_MAX, TASKS_MAX};
use crate::model::{EdgeDefinition, Export, Relation, TaskDefinition, TasksDefinition, Tracker};
use crate::source::{Name, Span};

pub struct List {
    name: Name,
    tasks: Vec<TaskDefinition>,
    edges: Vec<EdgeDefinition>,
    pub export: Export,
}

impl List {
    pub fn new(name: Name, tracker: Tracker) -> Self {
        Self {
            name,
            tasks: Vec::new(),
            edges: Vec::new(),
            export: Export {
                tracker,
                tag: None,
                other_readings: Vec::new(),
            },
        }
    }

    pub fn tasks(&mut self) -> &mut [TaskDefinition] {
        &mut self.tasks
    }

    pub fn add_task(&mut self, reader: &mut Reader, task: TaskDefinition) {
        reader.tasks_read += 1;
        if reader.tasks_read <= TASKS_MAX {
            self.tasks.push(task);
        } else {
            reader.fail(too_many("tasks", TASKS_MAX, task.name.span));
        }
    }

    /// The edge's place is where its other end is named.
    pub fn add_edge(&mut self, reader: &mut Reader, relation: Relation, from: Name, to: Name) {
        let is_written_on_from = relation == Relation::ClaimsToBlock;
        let span = if is_written_on_from {
            to.span
        } else {
            from.span
        };
        reader.edges_read += 1;
        if reader.edges_read <= DEPENDENCIES_MAX {
            self.edges.push(EdgeDefinition {
                relation,
                from,
                to,
                span,
            });
        } else {
            reader.fail(too_many("dependencies", DEPENDENCIES_MAX, span));
        }
    }

    pub fn finish(self) -> TasksDefinition {
        TasksDefinition {
            name: self.name,
            description: None,
            tasks: self.tasks,
            edges: self.edges,
            export: Some(self.export),
        }
    }
}

fn too_many(what: &str, limit: usize, span: Span) -> Diagnostic {
    let message = format!("there are more {what} than the limit of {limit}");
    Diagnostic::error("limit-exceeded", span, message)
}
