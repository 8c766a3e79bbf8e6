//! What must come before what, among the tasks that are not finished.
//!
//! A task has two events: it is unblocked, and later it is worked on. Keeping them apart lets a
//! child wait for its parent's blockers while the parent waits for the child, with one constraint each.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{Link, TaskGraph, TaskId};
use crate::model::{Quirk, Relation};
use crate::source::Span;
use crate::table::{Id, Table, define_id};

define_id!(EventId(u32));

impl EventId {
    pub fn unblocking(task: TaskId) -> Self {
        Self::from_index(2 * task.index())
    }

    pub fn work(task: TaskId) -> Self {
        Self::from_index(2 * task.index() + 1)
    }

    pub fn task(self) -> TaskId {
        TaskId::from_index(self.index() / 2)
    }

    pub fn is_work(self) -> bool {
        self.index() % 2 == 1
    }
}

/// `from` must come before `to`.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    pub from: EventId,
    pub to: EventId,
    /// The edge that asks for it. The two events of one task need none.
    pub cause: Option<(Relation, Span)>,
}

pub struct Precedence {
    /// Sorted by their earlier event.
    pub constraints: Vec<Constraint>,
    /// Where the constraints of each event begin, and then where the last one's end.
    starts: Vec<u32>,
    /// The events that can happen, each after all that must come before it.
    pub order: Vec<EventId>,
    /// For each edge that waits for any one child, the child that comes first in that order.
    pub(super) first_children: BTreeMap<Span, TaskId>,
}

impl Precedence {
    pub fn new(graph: &TaskGraph, children_inherit_blockers: bool) -> Self {
        let mut constraints = Vec::new();
        for task in graph.tasks.ids().filter(|&task| !graph.is_finished(task)) {
            constraints.push(Constraint {
                from: EventId::unblocking(task),
                to: EventId::work(task),
                cause: None,
            });
        }
        for link in &graph.written.links {
            if !graph.is_finished(link.from) && !graph.is_finished(link.to) {
                let is_open =
                    graph.tasks[link.from].definition.quirk() == Some(Quirk::OpensChildren);
                add_constraints(
                    &mut constraints,
                    link,
                    children_inherit_blockers && !is_open,
                );
            }
        }
        constraints.sort_by_key(|constraint| constraint.from);
        let mut starts = vec![0; 2 * graph.tasks.len() + 1];
        for constraint in &constraints {
            starts[constraint.from.index() + 1] += 1;
        }
        for event in 1..starts.len() {
            starts[event] += starts[event - 1];
        }
        let mut precedence = Self {
            constraints,
            starts,
            order: Vec::new(),
            first_children: BTreeMap::new(),
        };
        precedence.find_order(graph);
        precedence
    }

    /// The constraints to the events that wait for this one.
    pub fn after(&self, event: EventId) -> &[Constraint] {
        let [start, end] = [0, 1].map(|next| self.starts[event.index() + next] as usize);
        &self.constraints[start..end]
    }

    /// A table with the same value for every event.
    pub fn table<T: Clone>(&self, value: T) -> Table<EventId, T> {
        std::iter::repeat_n(value, self.starts.len() - 1).collect()
    }

    fn find_order(&mut self, graph: &TaskGraph) {
        let mut awaited = self.table(0_u32);
        let mut choices = BTreeSet::new();
        for constraint in &self.constraints {
            awaited[constraint.to] +=
                u32::from(constraint.choice().is_none_or(|edge| choices.insert(edge)));
        }
        for flaw in graph.written.flaws.iter().filter(|flaw| flaw.stops) {
            awaited[EventId::unblocking(flaw.task)] += 1;
        }
        let open = graph.tasks.ids().filter(|&task| !graph.is_finished(task));
        let mut free: VecDeque<_> = (open.map(EventId::unblocking))
            .filter(|&event| awaited[event] == 0)
            .collect();
        // Work on hold comes last, so that no choice falls on it while another child can finish.
        let mut on_hold = VecDeque::new();
        let (mut order, mut first_children) = (Vec::new(), BTreeMap::new());
        while let Some(event) = free.pop_front().or_else(|| on_hold.pop_front()) {
            order.push(event);
            for constraint in self.after(event) {
                if let Some(edge) = constraint.choice() {
                    if !choices.remove(&edge) {
                        continue;
                    }
                    first_children.insert(edge, event.task());
                }
                awaited[constraint.to] -= 1;
                if awaited[constraint.to] == 0 {
                    let is_put_off = !choices.is_empty()
                        && graph.tasks[constraint.to.task()].definition.is_on_hold();
                    if is_put_off { &mut on_hold } else { &mut free }.push_back(constraint.to);
                }
            }
        }
        (self.order, self.first_children) = (order, first_children);
    }
}

impl Constraint {
    /// The place of its edge, if any one of that edge's constraints is enough.
    fn choice(&self) -> Option<Span> {
        let (relation, span) = self.cause?;
        (relation == Relation::FirstChildBlocks).then_some(span)
    }
}

fn add_constraints(constraints: &mut Vec<Constraint>, link: &Link, inherits: bool) {
    let (unblocking, work) = (EventId::unblocking, EventId::work);
    let cause = Some((link.relation, link.span));
    let mut constraint = |from, to| constraints.push(Constraint { from, to, cause });
    match link.relation {
        Relation::Contains => {
            constraint(work(link.to), work(link.from));
            if inherits {
                constraint(unblocking(link.from), unblocking(link.to));
            }
        }
        // A task is created while its creator is held, before that one is finished.
        Relation::Creates => constraint(unblocking(link.from), unblocking(link.to)),
        _ => constraint(work(link.from), unblocking(link.to)),
    }
}
