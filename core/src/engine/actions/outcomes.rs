//! The moves that the world outside makes: the outcomes of a state in which nobody works.

use super::effects;
use crate::compile::{StateId, TaskId};
use crate::engine::agent::offers;
use crate::engine::evaluate::Subject;
use crate::engine::store::rules::Store;
use crate::engine::{Cause, EvidenceSet, Observer, Pick, Turn, View};
use crate::model::Kind;

#[inline(always)]
pub fn has_open(view: View, task: TaskId) -> bool {
    let is_sure = view.setup.states[view.record(task).state].has_sure_outcome
        && !view.is_held_back(task)
        && !view.has_open_children(task);
    debug_assert!(!is_sure || finds_open(view, task));
    is_sure || finds_open(view, task)
}

#[inline(never)]
fn finds_open(view: View, task: TaskId) -> bool {
    open(view, task).next().is_some()
}

/// The outcomes that the strict rules would let an agent take.
pub fn open<'a>(view: View<'a>, task: TaskId) -> impl Iterator<Item = StateId> + use<'a> {
    let (record, states) = (view.record(task), &view.setup.machine().states);
    let is_due =
        states[record.state].kind != Kind::Active && !record.is_absent && !view.is_held_back(task);
    let is_open = move |&to: &StateId| {
        let may_start = view.offers_parents() && states[to].kind != Kind::Done;
        let (gates, subject) = (&view.setup.gates, Subject::of(task, None));
        is_due
            && (!view.has_open_children(task) || may_start)
            && (to == record.state || offers::has_room(view, to))
            && (!gates.may_bar(record.state, to)
                || gates
                    .barring_now(view, subject, (to, false), EvidenceSet::default())
                    .is_none())
    };
    states[record.state]
        .outcomes()
        .map(|(to, _)| to)
        .filter(is_open)
}

pub fn happen(turn: &mut Turn<impl Observer>, task: TaskId, pick: Pick) {
    let outcome = open(turn.view(), task).nth(pick as usize);
    if let Some(to) = outcome {
        effects::force_move(turn, task, to, Cause::Outcome);
    }
}
