//! A request's tasks, for drawing.

use serde_json::{Value, json};

use super::{Error, Project, Request};
use crate::compile::{Link, TaskGraph, TaskId};
use crate::lint::tasks::{self, Subject};
use crate::load;
use crate::model::Relation;
use crate::table::Id;

impl Project {
    /// The request's `tasks` with their edges and their standing, and the `summary` that `check`
    /// gives of them. The tasks are in the order of a [`moment`](super::Session::moment)'s `store`.
    pub fn task_graph(&self, request: &Request) -> Result<Value, Error> {
        let request: load::Request = self.parse(request)?;
        let mut loaded = load::scenario(&self.files, &request)?;
        if loaded.scenario.graph.written.place.is_none() {
            write_out_edges(&mut loaded.scenario.graph);
        }
        let (graph, sources) = (&loaded.scenario.graph, &loaded.sources);
        let (_, mut summary) = tasks::run(Subject {
            graph,
            rules: request.rules,
            team: None,
            alive: None,
        });
        if let Some(place) = graph.written.place {
            summary.file.clone_from(&sources[place.file].name);
        }
        let tasks = graph.tasks.entries().map(|(id, task)| {
            // To the engine, a task that waits for ever is its own blocker.
            let others = |ids: &[TaskId]| {
                let others = ids.iter().filter(|&&other| other != id);
                others.map(|other| other.index()).collect::<Value>()
            };
            let name = &task.definition.name;
            let at = sources.position(name.span);
            json!({
                "name": name.value,
                "title": task.definition.title,
                "standing": summary.standings[id],
                "blockers": others(&task.blockers),
                "children": others(&task.children),
                "file": sources[name.span.file].name,
                "line": at.line,
                "column": at.column,
            })
        });
        Ok(json!({
            "tasks": tasks.collect::<Value>(),
            "summary": summary,
            "left_out": graph.written.left_out,
        }))
    }
}

/// The summary follows the edges as they were written, and nobody wrote those of `chains:CxL`.
fn write_out_edges(graph: &mut TaskGraph) {
    for (to, task) in graph.tasks.entries() {
        graph
            .written
            .links
            .extend(task.blockers.iter().map(|&from| Link {
                relation: Relation::Blocks,
                from,
                to,
                span: task.definition.name.span,
            }));
    }
    graph.written.counts.tasks = graph.tasks.len();
    graph.written.counts.blocking_edges = graph.written.links.len();
}
