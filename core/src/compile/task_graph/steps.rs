//! Turns the steps of a plan into edges. What is only inferred gives way to what is written, so
//! that it never closes a circle.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::lower::add_flaw;
use super::{FlawKind, Link, Task, TaskGraph, TaskId};
use crate::model::{DurationRange, Relation, TaskDefinition, Tracker};
use crate::source::Name;
use crate::table::Id;

pub fn lower(graph: &mut TaskGraph) {
    if graph
        .tasks
        .iter()
        .all(|task| task.definition.step.is_none())
    {
        return;
    }
    settle_inferred_links(graph);
    move_behind_blockers(graph);
    let steps = open_steps(graph);
    let steps: Vec<_> = steps.iter().filter(|tasks| !tasks.is_empty()).collect();
    for pair in steps.windows(2) {
        link_steps(graph, pair[0], pair[1]);
    }
}

/// The unfinished tasks of each step. Work gets ticked out of order, so any step may have none.
fn open_steps(graph: &TaskGraph) -> Vec<Vec<TaskId>> {
    let mut steps = Vec::new();
    for (id, task) in graph
        .tasks
        .entries()
        .filter(|&(id, _)| !graph.is_finished(id))
    {
        if let Some(step) = task.definition.step.map(|step| step as usize) {
            steps.resize(steps.len().max(step + 1), Vec::new());
            steps[step].push(id);
        }
    }
    steps
}

fn is_pending(graph: &TaskGraph, link: &Link) -> bool {
    link.relation != Relation::Contains && !graph.is_finished(link.from)
}

/// Makes each inferred link a plain one, or drops it if it lies on a cycle.
fn settle_inferred_links(graph: &mut TaskGraph) {
    let is_inferred = |link: &Link| link.relation == Relation::ProbablyBlocks;
    if !graph.written.links.iter().any(is_inferred) {
        return;
    }
    let links = std::mem::take(&mut graph.written.links);
    let mut network = DiGraph::<(), ()>::new();
    let nodes = graph.tasks.map(|_| network.add_node(()));
    for link in links.iter().filter(|link| is_pending(graph, link)) {
        network.add_edge(nodes[link.from], nodes[link.to], ());
    }
    let mut component_of = graph.tasks.map(|_| 0);
    for (number, component) in kosaraju_scc(&network).into_iter().enumerate() {
        for task in component.into_iter().map(NodeIndex::index) {
            component_of[TaskId::from_index(task)] = number;
        }
    }
    for link in links {
        if !is_inferred(&link) {
            graph.written.links.push(link);
        } else if component_of[link.from] == component_of[link.to] {
            add_flaw(graph, link, FlawKind::InferredCircle(link.from), false);
        } else {
            let relation = Relation::Blocks;
            graph.written.links.push(Link { relation, ..link });
        }
    }
}

/// Moves each task to the latest step of any task that it waits for, directly or through others.
fn move_behind_blockers(graph: &mut TaskGraph) {
    let mut dependents = graph.tasks.map(|_| Vec::new());
    let mut links = graph.written.links.clone();
    links.retain(|link| is_pending(graph, link));
    for link in links {
        dependents[link.from].push(link.to);
        let [blocker, waiter] = [link.from, link.to].map(|it| graph.tasks[it].definition.step);
        // GSD starts all the plans of a wave at once, whatever they depend on.
        let is_same_wave = blocker == waiter && graph.written.tracker == Some(Tracker::Gsd);
        if link.from != link.to && (blocker > waiter || is_same_wave) {
            add_flaw(graph, link, FlawKind::AgainstSteps(link.from), false);
        }
    }
    // From the last step back, so that the first visit to a task gives it its final step.
    for (step, mut pending) in open_steps(graph).into_iter().enumerate().rev() {
        while let Some(task) = pending.pop() {
            for dependent in std::mem::take(&mut dependents[task]) {
                let own = &mut graph.tasks[dependent].definition.step;
                *own = (*own).max(Some(step as u32));
                pending.push(dependent);
            }
        }
    }
}

/// Between two wide steps a milestone stands in for the edges, whose number would be quadratic.
fn link_steps(graph: &mut TaskGraph, earlier: &[TaskId], later: &[TaskId]) {
    let pairs = earlier.len().saturating_mul(later.len());
    if pairs <= 4 * (earlier.len() + later.len()) + 100 {
        return link_all(graph, earlier, later);
    }
    let first = &graph.tasks[later[0]].definition.name;
    let name = Name {
        value: format!("before-{}", first.value),
        span: first.span,
    };
    let milestone = graph.tasks.push(Task::new(TaskDefinition {
        is_work: false,
        takes: Some(DurationRange::default()),
        ..TaskDefinition::new(name)
    }));
    graph.written.milestones += 1;
    link_all(graph, earlier, &[milestone]);
    link_all(graph, &[milestone], later);
}

fn link_all(graph: &mut TaskGraph, blockers: &[TaskId], waiters: &[TaskId]) {
    for &to in waiters {
        let (relation, span) = (Relation::Blocks, graph.tasks[to].definition.name.span);
        let links = blockers.iter().map(|&from| Link {
            relation,
            from,
            to,
            span,
        });
        graph.written.links.extend(links);
    }
}
