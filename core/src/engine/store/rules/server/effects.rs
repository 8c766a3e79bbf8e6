//! What an accepted call does to its task, and then to others. Nothing here checks a gate.

use std::collections::{BTreeSet, VecDeque};

use super::{Server, any_is_blocking, has_exit, is_blocking, is_terminal, is_timed};
use crate::compile::{StateId, TaskId};
use crate::engine::store::rules::{Options, Request, Store, StoreMut};
use crate::engine::{AgentId, EvidenceSet, Record};

impl Server {
    pub(super) fn store_move(&self, store: &mut impl StoreMut, request: &Request, to: StateId) {
        let (task, view) = (request.task, store.view());
        let before = view.record(task);
        let after = Record {
            is_absent: false,
            state: to,
            owner: owner_after(&view, request, to),
            evidence: before.evidence.union(request.evidence),
            values: before.values,
        };
        drop(view);
        store.put(task, after);
        self.follow_move(store, task, before.state, request.pick);
    }

    pub(super) fn follow_move(
        &self,
        store: &mut impl StoreMut,
        task: TaskId,
        from: StateId,
        pick: u16,
    ) {
        let view = store.view();
        let to = view.record(task).state;
        let ends = is_terminal(view.machine(), to);
        let was_blocking = is_blocking(view.machine(), from);
        let releases = from != to && !is_blocking(view.machine(), to);
        drop(view);

        if ends {
            store.remove_marks(task);
        }
        if releases && was_blocking {
            self.advance_dependents(store, task);
        }
        if releases && self.automation.rolls_up {
            self.roll_up(store, task, pick);
        }
    }

    fn advance_dependents(&self, store: &mut impl StoreMut, blocker: TaskId) {
        let Some(state) = self.automation.advances_to else {
            return;
        };
        let dependents = store.view().dependents(blocker).to_vec();
        for task in dependents {
            if is_free_to_advance(&store.view(), task, state) {
                let record = store.view().record(task);
                store.put(task, Record { state, ..record });
            }
        }
    }

    fn roll_up(&self, store: &mut impl StoreMut, child: TaskId, pick: u16) {
        let mut parents = store.view().parents(child).to_vec();
        while let Some(parent) = parents.pop() {
            let is_due = self.is_due(&store.view(), parent);
            if is_due && self.complete(store, parent, pick).is_some() {
                parents.extend_from_slice(store.view().parents(parent));
            }
        }
    }

    /// Whether a parent is blocking and none of its children is.
    fn is_due(&self, store: &impl Store, parent: TaskId) -> bool {
        let is_empty = |&state| store.occupancy(state) == 0;
        // The store counts open children, which spares a look at each whenever the two agree.
        let has_blocking_child = if self.misleading.iter().all(is_empty) {
            store.has_open_children(parent)
        } else {
            any_is_blocking(store, store.children(parent))
        };
        is_blocking(store.machine(), store.record(parent).state) && !has_blocking_child
    }

    /// Takes a parent through a timed state to `completed`. It stays wherever an exit is missing.
    fn complete(&self, store: &mut impl StoreMut, parent: TaskId, pick: u16) -> Option<()> {
        let mut record = store.view().record(parent);
        if !is_timed(store.view().machine(), record.state) {
            record.state = exit_to(&store.view(), record.state, self.picked(pick))?;
            store.put(parent, record);
            record = store.view().record(parent);
        }
        record.state = exit_to(&store.view(), record.state, self.completed)?;
        record.owner = None;
        store.put(parent, record);
        store.remove_marks(parent);
        Some(())
    }

    /// Cancels the descendants that have an exit to `cancelled`, level by level.
    pub(super) fn cascade(&self, store: &mut impl StoreMut, request: &Request, cancelled: StateId) {
        if !is_terminal(store.view().machine(), cancelled) {
            return;
        }
        let mut seen = BTreeSet::new();
        let mut pending = VecDeque::from(store.view().children(request.task).to_vec());
        while let Some(task) = pending.pop_front() {
            // A task can be created as its own parent.
            if !seen.insert(task) {
                continue;
            }
            pending.extend(store.view().children(task));
            let state = store.view().record(task).state;
            if has_exit(store.view().machine(), state, cancelled) {
                let cancellation = Request {
                    task,
                    evidence: EvidenceSet::default(),
                    options: Options::default(),
                    ..*request
                };
                self.store_move(store, &cancellation, cancelled);
            }
        }
    }
}

/// An assignee gets the task only if neither a timed state gives it to the caller, nor an
/// untimed one takes it from its owner.
fn owner_after(store: &impl Store, request: &Request, to: StateId) -> Option<AgentId> {
    let owner = store.record(request.task).owner;
    let assignee = request.options.assignee;
    match is_timed(store.machine(), to) {
        _ if is_terminal(store.machine(), to) => None,
        true if owner == Some(request.caller) => assignee.or(owner),
        true => Some(request.caller),
        false => assignee.filter(|_| owner.is_none()),
    }
}

fn exit_to(store: &impl Store, from: StateId, to: Option<StateId>) -> Option<StateId> {
    to.filter(|&to| has_exit(store.machine(), from, to))
}

fn is_free_to_advance(store: &impl Store, task: TaskId, to: StateId) -> bool {
    let (machine, record) = (store.machine(), store.record(task));
    record.state == machine.initial
        && record.owner.is_none()
        && has_exit(machine, record.state, to)
        && !any_is_blocking(store, store.blockers(task))
}
