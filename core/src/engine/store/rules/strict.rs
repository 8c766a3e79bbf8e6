//! The rules that an author expects: every way of moving a task passes its gates, blockers and
//! limits.

use std::collections::BTreeSet;

use super::{Refusal, Request, Rules, Store, StoreMut, Verb};
use crate::compile::{GateId, Machine, Role, State, StateId, TaskId, roll_up_target};
use crate::engine::store::gates::Attempt;
use crate::engine::store::gates::Gates;
use crate::engine::{Record, Subject};
use crate::model::Kind;

#[derive(Debug)]
pub struct Strict {
    gates: Gates,
}

impl Strict {
    pub fn new(machine: &Machine) -> Self {
        Self {
            gates: Gates::new(machine),
        }
    }

    fn barring(
        &self,
        store: &impl Store,
        task: TaskId,
        record: Record,
        to: StateId,
    ) -> Option<GateId> {
        let attempt = Attempt {
            labels: store.labels(task),
            from: record.state,
            to,
            is_claim: false,
            evidence: record.evidence,
        };
        let passes = |test: &_| store.passes(test, Subject::of(task, None), record.evidence);
        self.gates.barring(store.machine(), attempt, passes)
    }

    #[inline(never)]
    fn barring_request(
        &self,
        store: &impl Store,
        request: &Request,
        record: Record,
    ) -> Option<GateId> {
        let attempt = Attempt {
            labels: store.labels(request.task),
            from: record.state,
            to: request.to,
            is_claim: request.is_claim(),
            evidence: record.evidence.union(request.evidence),
        };
        let passes = |test: &_| store.passes(test, request.subject(), request.evidence);
        self.gates.barring(store.machine(), attempt, passes)
    }

    /// Drops each open descendant that has a way to be dropped, whoever holds it.
    #[cold]
    #[inline(never)]
    fn cascade(&self, store: &mut impl StoreMut, task: TaskId) {
        let mut seen = BTreeSet::from([task]);
        let mut descendants = store.view().children(task).to_vec();
        while let Some(descendant) = descendants.pop() {
            if !seen.insert(descendant) {
                continue;
            }
            descendants.extend_from_slice(store.view().children(descendant));
            let record = store.view().record(descendant);
            let Some(state) = self.drops_to(&store.view(), descendant) else {
                continue;
            };
            store.put(
                descendant,
                Record {
                    state,
                    owner: None,
                    ..record
                },
            );
        }
    }

    fn drops_to(&self, store: &impl Store, task: TaskId) -> Option<StateId> {
        let (record, states) = (store.record(task), &store.machine().states);
        let is_open = !record.is_absent && !states[record.state].kind.is_finished();
        let mut exits = states[record.state].exits.iter().map(|exit| exit.to);
        exits.find(|&to| {
            is_open
                && states[to].kind == Kind::Dropped
                && self.barring(store, task, record, to).is_none()
        })
    }

    /// Finishes the parents whose last open child this was, and so on upwards.
    #[cold]
    #[inline(never)]
    fn roll_up(&self, store: &mut impl StoreMut, child: TaskId) {
        let mut parents = store.view().parents(child).to_vec();
        while let Some(parent) = parents.pop() {
            let Some(state) = self.rolls_up_to(&store.view(), parent) else {
                continue;
            };
            let record = store.view().record(parent);
            store.put(parent, Record { state, ..record });
            parents.extend_from_slice(store.view().parents(parent));
        }
    }

    /// The nearest done state that a parent can reach with the evidence that it already has.
    fn rolls_up_to(&self, store: &impl Store, parent: TaskId) -> Option<StateId> {
        let record = store.record(parent);
        if record.owner.is_some()
            || record.is_absent
            || store.has_open_children(parent)
            || !self.ready(store, parent)
        {
            return None;
        }
        let is_open = |state, to| {
            self.barring(store, parent, Record { state, ..record }, to)
                .is_none()
        };
        roll_up_target(store.machine(), record.state, is_open)
    }
}

impl Rules for Strict {
    #[inline]
    fn ready(&self, store: &impl Store, task: TaskId) -> bool {
        let finished = store.machine().states[store.record(task).state]
            .kind
            .is_finished();
        !finished
            && !store.is_held_back(task)
            && (!store.has_open_children(task) || store.offers_parents())
    }

    fn judge(&self, store: &impl Store, request: &Request) -> Result<(), Refusal> {
        let &Request {
            caller,
            task,
            verb,
            from,
            to,
            ..
        } = request;
        let record = store.record(task);
        let states = &store.machine().states;
        let unless = |condition: bool, refusal| if condition { Ok(()) } else { Err(refusal) };
        let mine = record.owner == Some(caller);
        let takes = matches!(verb, Verb::Claim | Verb::Advance | Verb::Assign);

        unless(mine || record.owner.is_none(), Refusal::Owned)?;
        unless(
            record.state == from && !record.is_absent && (mine || takes),
            Refusal::Moved,
        )?;
        unless(from == to || states[from].has_exit(to), Refusal::NoSuchExit)?;
        if takes || matches!(states[to].kind, Kind::Active | Kind::Done) {
            unless(!store.is_held_back(task), Refusal::Blocked)?;
            let may_start = store.offers_parents() && states[to].kind != Kind::Done;
            unless(
                !store.has_open_children(task) || may_start,
                Refusal::OpenChildren,
            )?;
        }
        if self.gates.may_bar(record.state, to)
            && let Some(gate) = self.barring_request(store, request, record)
        {
            return Err(Refusal::Gate(gate));
        }
        let has_room = self
            .occupancy_max(&states[to])
            .is_none_or(|limit| store.occupancy(to) < limit);
        unless(from == to || has_room, Refusal::StateFull)?;
        let new_owner = request
            .options
            .assignee
            .or((verb == Verb::Claim && !mine).then_some(caller));
        unless(
            new_owner.is_none_or(|agent| store.can_claim_more(agent)),
            Refusal::TooManyClaims,
        )
    }

    #[inline(always)]
    fn commit(&self, store: &mut impl StoreMut, request: &Request) {
        let before = store.view().record(request.task);
        let owner = match request.verb {
            Verb::Claim => Some(request.caller),
            Verb::Assign => request.options.assignee,
            Verb::Continue => before.owner,
            Verb::Advance | Verb::Release => None,
        };
        let evidence = before.evidence.union(request.evidence);
        store.put(
            request.task,
            Record {
                state: request.to,
                owner,
                evidence,
                is_absent: false,
                values: before.values,
            },
        );
        self.settle(store, request.task, before.state);
    }

    #[inline(always)]
    fn settle(&self, store: &mut impl StoreMut, task: TaskId, _: StateId) {
        let state = store.view().record(task).state;
        if store.view().machine().states[state].kind == Kind::Dropped {
            self.cascade(store, task);
        }
        if !store.view().parents(task).is_empty() {
            self.roll_up(store, task);
        }
    }

    fn commit_refusal(&self, _: &mut impl StoreMut, _: &Request) {}

    fn picks(&self, _: &impl Store, _: impl FnOnce() -> Request) -> u16 {
        1
    }

    fn holds_back(&self, machine: &Machine, state: StateId) -> bool {
        !machine.states[state].unblocks
    }

    fn children_inherit_blockers(&self) -> bool {
        true
    }

    fn claims_max(&self, role: &Role) -> u32 {
        role.limit.as_ref().map_or(1, |limit| limit.value)
    }

    fn occupancy_max(&self, state: &State) -> Option<u32> {
        state.limit.as_ref().map(|limit| limit.value)
    }
}
