//! The task graph's edges, laid end to end so that a large graph stays in the cache.

use crate::compile::{Task, TaskGraph, TaskId};
use crate::table::Id;

#[derive(Debug)]
pub struct Edges {
    /// For each task, where its three lists start in `ends`, and where the last one stops.
    bounds: Vec<[u32; 4]>,
    ends: Vec<TaskId>,
    /// Whether any task has children.
    pub has_hierarchy: bool,
}

impl Edges {
    pub fn new(graph: &TaskGraph) -> Self {
        let mut ends = Vec::new();
        let lay_out = |task: &Task| {
            [&[][..], &task.dependents, &task.parents, &task.children].map(|list| {
                ends.extend_from_slice(list);
                ends.len() as u32
            })
        };
        let bounds = graph.tasks.iter().map(lay_out).collect();
        let has_hierarchy = graph.tasks.iter().any(|task| !task.children.is_empty());
        Self {
            bounds,
            ends,
            has_hierarchy,
        }
    }

    pub fn dependents(&self, task: TaskId) -> &[TaskId] {
        self.list(task, 0)
    }

    #[inline(always)]
    pub fn parents(&self, task: TaskId) -> &[TaskId] {
        if self.has_hierarchy {
            self.list(task, 1)
        } else {
            &[]
        }
    }

    pub fn children(&self, task: TaskId) -> &[TaskId] {
        self.list(task, 2)
    }

    #[inline]
    fn list(&self, task: TaskId, which: usize) -> &[TaskId] {
        let bounds = &self.bounds[task.index()];
        &self.ends[bounds[which] as usize..bounds[which + 1] as usize]
    }
}
