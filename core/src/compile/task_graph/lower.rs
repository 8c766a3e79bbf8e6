//! Turns each tracker's rule for when a task is ready into plain edges.

use std::collections::BTreeSet;

use super::{Flaw, FlawKind, Link, Precedence, TaskGraph, TaskId, steps};
use crate::diagnostic::Diagnostic;
use crate::limits::{DEPENDENCIES_MAX, too_many};
use crate::model::{Hold, Kind, Quirk, Relation};
use crate::table::Table;

/// Leaves only links that block, contain or create, and only those that still matter.
pub fn lower(mut graph: TaskGraph) -> Result<TaskGraph, Box<Diagnostic>> {
    let written = std::mem::take(&mut graph.written.links);
    let mut children = graph.tasks.map(|_| Vec::new());
    let mut parents = graph.tasks.map(|_| None);
    for link in written
        .iter()
        .filter(|it| it.relation == Relation::Contains)
    {
        children[link.from].push(link.to);
        parents[link.to] = Some(link.from);
    }
    let has_open_child = children.map(|all| all.iter().any(|&it| !graph.is_finished(it)));
    let mut blocking: Vec<_> = (written.iter())
        .filter(|link| link.relation == Relation::Blocks)
        .map(|link| (link.from, link.to))
        .collect();
    blocking.sort_unstable();

    let mut expanded = 0;
    for link in written {
        match link.relation {
            // A finished task must not hand blockers on to children that are still open.
            Relation::Contains if graph.is_finished(link.to) && has_open_child[link.to] => {}
            Relation::Contains | Relation::Creates => graph.written.links.push(link),
            Relation::Blocks if is_finished_early(&graph, link) => {
                add_flaw(&mut graph, link, FlawKind::FinishedEarly(link.from), false);
            }
            _ if graph.is_finished(link.to) => {}
            Relation::Blocks | Relation::ProbablyBlocks => add_blocker(&mut graph, link, &parents),
            Relation::ClaimsToBlock | Relation::SeemsToBlock => {
                let is_answered = blocking.binary_search(&(link.from, link.to)).is_ok();
                if !is_answered && !graph.is_finished(link.from) {
                    let kind = match link.relation {
                        Relation::ClaimsToBlock => FlawKind::OneSided(link.from),
                        _ => FlawKind::IgnoredType(link.from),
                    };
                    add_flaw(&mut graph, link, kind, false);
                }
            }
            Relation::ChildrenBlock | Relation::FirstChildBlocks => {
                expanded += children[link.from].len();
                if expanded > DEPENDENCIES_MAX {
                    return Err(too_many("dependencies", DEPENDENCIES_MAX, link.span).into());
                }
                wait_for_children(&mut graph, link, &children[link.from]);
            }
        }
    }
    choose_first_children(&mut graph);
    steps::lower(&mut graph);
    Ok(graph)
}

fn is_finished_early(graph: &TaskGraph, link: Link) -> bool {
    let [blocker, waiter] = [link.from, link.to].map(|task| &graph.tasks[task].definition);
    let blocks =
        blocker.is_work && !blocker.is_finished() && blocker.quirk() != Some(Quirk::Releases);
    blocks && waiter.is_work && waiter.kind() == Some(Kind::Done)
}

fn add_blocker(graph: &mut TaskGraph, mut link: Link, parents: &Table<TaskId, Option<TaskId>>) {
    if graph.tasks[link.from].definition.quirk() == Some(Quirk::FinishedWithinParent) {
        let is_outsider = |&parent: &TaskId| parent != link.to && parents[link.to] != Some(parent);
        link.from = parents[link.from].filter(is_outsider).unwrap_or(link.from);
    }
    let blocker = &graph.tasks[link.from].definition;
    match blocker.quirk() {
        // The tracker cannot see that it is finished.
        _ if blocker.hold == Some(Hold::Hidden) && blocker.is_finished() => {
            graph.tasks[link.to]
                .definition
                .hold
                .get_or_insert(Hold::Outside);
        }
        Some(Quirk::Releases) => {}
        Some(Quirk::KeepsBlocking) if link.relation == Relation::Blocks => {
            add_flaw(graph, link, FlawKind::KeepsBlocking(link.from), true);
        }
        _ => graph.written.links.push(link),
    }
}

pub(super) fn add_flaw(graph: &mut TaskGraph, link: Link, kind: FlawKind, stops: bool) {
    graph.written.flaws.push(Flaw {
        task: link.to,
        span: link.span,
        kind,
        stops,
    });
}

/// Adds a link from each child. Those of which one is enough keep their relation for now.
fn wait_for_children(graph: &mut TaskGraph, link: Link, children: &[TaskId]) {
    let relation = match link.relation {
        Relation::ChildrenBlock => Relation::Blocks,
        _ if children.iter().any(|&child| graph.is_finished(child)) => return,
        relation => relation,
    };
    let links = children.iter().map(|&from| Link {
        relation,
        from,
        ..link
    });
    graph.written.links.extend(links);
}

/// A plain edge cannot say "any of these children", so one child is chosen: the first that can
/// finish. The waiting task is then stuck only if every child is.
fn choose_first_children(graph: &mut TaskGraph) {
    let is_choice = |link: &Link| link.relation == Relation::FirstChildBlocks;
    if !graph.written.links.iter().any(is_choice) {
        return;
    }
    let first = Precedence::new(graph, true).first_children;
    let mut settled = BTreeSet::new();
    graph.written.links.retain_mut(|link| {
        if !is_choice(link) {
            return true;
        }
        link.relation = Relation::Blocks;
        first.get(&link.span).is_none_or(|&it| it == link.from) && settled.insert(link.span)
    });
}
