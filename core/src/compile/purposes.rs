//! The states in which a task's files are edited, and those in which the edits are reviewed.

use super::state_order::{StateOrder, TooLarge};
use super::{Machine, StateId};
use crate::diagnostic::Diagnostic;
use crate::model::{Kind, Purpose};
use crate::source::Spanned;
use crate::table::Table;

/// What `any edits` and `any review` select.
#[derive(Clone, Debug)]
pub struct Purposes {
    edits: Vec<StateId>,
    review: Result<Vec<StateId>, TooLarge>,
    /// No state says `edits`, and several come after the first: any of them may be rework.
    is_ambiguous: bool,
}

impl Purposes {
    pub fn new(machine: &Machine) -> Self {
        let (states, is_edit) = (&machine.states, editing_states(machine));
        let edits: Vec<_> = states.ids().filter(|&id| is_edit[id]).collect();
        let review = StateOrder::new(machine).map(|order| {
            let is_after = after_last_edit(machine, &order);
            let active = states.ids().filter(|&id| states[id].kind == Kind::Active);
            active.filter(|&id| is_after[id]).collect()
        });
        let active = states.iter().filter(|state| state.kind == Kind::Active);
        let is_ambiguous =
            !states.iter().any(|state| state.edits) && active.count() > edits.len() + 1;
        Self {
            edits,
            review,
            is_ambiguous,
        }
    }

    /// Stands in while the machine that they follow from is being built.
    pub(super) fn empty() -> Self {
        Self {
            edits: Vec::new(),
            review: Ok(Vec::new()),
            is_ambiguous: false,
        }
    }

    pub fn states(&self, purpose: Purpose) -> &[StateId] {
        match purpose {
            _ if self.is_ambiguous => &[],
            Purpose::Edits => &self.edits,
            Purpose::Review => self.review.as_deref().unwrap_or_default(),
        }
    }

    /// It is an error to select nothing, or to guess: a rule about reviews would seem to hold where
    /// there are none, or where it guards the wrong state.
    pub fn select(
        &self,
        machine: &Machine,
        purpose: &Spanned<Purpose>,
    ) -> Result<Vec<StateId>, Box<Diagnostic>> {
        if self.is_ambiguous {
            let error = machine.lacks("state that says `edits`", purpose.span);
            let label = format!("`any {}` cannot tell edits from reviews", purpose.value);
            let help = "write `edits` in the block of each state in which files are changed";
            return Err(Box::new(error.label(label).help(help)));
        }
        let states = self.states(purpose.value);
        if !states.is_empty() {
            return Ok(states.to_vec());
        }
        let (lack, help) = match (purpose.value, &self.review) {
            (Purpose::Review, Err(too_large)) => return Err(Box::new(too_large.at(purpose.span))),
            (Purpose::Review, Ok(_)) => (
                "review state",
                "a review state is an active state between the last one that edits and a done one: add one, or leave out what needs it",
            ),
            (Purpose::Edits, _) => (
                "state in which files are edited",
                "write `edits` in the block of an active state",
            ),
        };
        let label = format!("`any {}` selects nothing", purpose.value);
        let error = machine.lacks(lack, purpose.span).label(label);
        Err(Box::new(error.help(help)))
    }
}

/// The states that are later than one that edits, and lead to a done one with no more edits.
pub(super) fn after_last_edit(machine: &Machine, order: &StateOrder) -> Table<StateId, bool> {
    let is_edit = editing_states(machine);
    let edits: Vec<_> = is_edit.ids().filter(|&id| is_edit[id]).collect();
    let is_later = order.later_than(&edits);
    let can_finish = order.can_finish(machine, |id| !is_edit[id]);
    is_edit
        .ids()
        .map(|id| is_later[id] && can_finish[id])
        .collect()
}

/// The states that say `edits` or, if none does, the first active ones.
pub fn editing_states(machine: &Machine) -> Table<StateId, bool> {
    let mut edits = machine.states.map(|state| state.edits);
    if !edits.iter().any(|&edits| edits) {
        let unworked = unworked_states(machine);
        let starts = machine.states.entries().filter(|&(id, _)| unworked[id]);
        let first = starts
            .flat_map(|(_, state)| &state.exits)
            .map(|exit| exit.to)
            .chain([machine.initial]);
        first.for_each(|state| edits[state] = machine.states[state].kind == Kind::Active);
    }
    edits
}

/// The waiting states that a task can reach before anyone has worked on it.
pub fn unworked_states(machine: &Machine) -> Table<StateId, bool> {
    let mut unworked = machine.states.map(|_| false);
    let mut pending = vec![machine.initial];
    while let Some(id) = pending.pop() {
        let state = &machine.states[id];
        if state.kind == Kind::Waiting && !std::mem::replace(&mut unworked[id], true) {
            pending.extend(state.exits.iter().map(|exit| exit.to));
        }
    }
    unworked
}
