//! The task graph's edges, laid end to end so that a large graph stays in the cache.

use crate::compile::{Task, TaskGraph, TaskId};
use crate::table::Id;

#[derive(Debug)]
pub struct Edges {
    /// For each task, where its three lists start in `ends`, and where the last one stops.
    bounds: Vec<[u32; 4]>,
    ends: Vec<TaskId>,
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
        Self { bounds, ends }
    }

    pub fn dependents(&self, task: TaskId) -> &[TaskId] {
        self.list(task, 0)
    }

    #[inline(always)]
    pub fn parents(&self, task: TaskId) -> &[TaskId] {
        self.list(task, 1)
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
