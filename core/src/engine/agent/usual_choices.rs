//! The common cases in which a slot's choices can be listed without asking any gate or the rules.
//!
//! They are a short cut only. A debug build checks each against the full search in [`choices`].

use std::ops::ControlFlow;

use super::choices::{self, Choice};
use super::{assignment, offers};
use crate::compile::{RoleId, StateId};
use crate::engine::store::rules::Store;
use crate::engine::world::Slot;
use crate::engine::{SlotId, View};

#[derive(Clone, Copy)]
pub enum UsualChoices {
    /// The plan's only move, to this state.
    Move(StateId),
    /// The plan's only move, with each agent of the role who can be given the task.
    Assignments(StateId, RoleId),
    /// Every outcome of the work that the slot has done.
    Outcomes,
}

impl UsualChoices {
    #[inline]
    pub fn of(view: View, id: SlotId, slot: &Slot) -> Option<Self> {
        if view.record(slot.task).state != slot.state || view.has_open_children(slot.task) {
            return None;
        }
        if !view.setup.states[slot.state].follows_plan {
            return (slot.holds && has_every_outcome(view, id, slot)).then_some(Self::Outcomes);
        }
        let [planned] = choices::plan(view, id, slot).moves.as_slice() else {
            return None;
        };
        let (_, target) = planned.request?;
        let is_open =
            planned.role == view.setup.team.slots[id].role && offers::has_room(view, target);
        is_open.then_some(match planned.assignee {
            Some(role) => Self::Assignments(target, role),
            None => Self::Move(target),
        })
    }

    /// Visits them in the order of their picks, until `visit` breaks off.
    #[inline(always)]
    pub fn each(
        self,
        view: View,
        id: SlotId,
        slot: &Slot,
        mut visit: impl FnMut(Choice) -> ControlFlow<Choice>,
    ) -> ControlFlow<Choice> {
        match self {
            Self::Move(target) => visit(Choice::of_state(target)),
            Self::Assignments(target, role) => assignment::assignees(view, id, slot, role)
                .try_for_each(|agent| {
                    visit(Choice {
                        assignee: Some(agent),
                        ..Choice::of_state(target)
                    })
                }),
            Self::Outcomes => (view.machine().states[slot.state].outcomes())
                .try_for_each(|(target, _)| visit(Choice::of_state(target))),
        }
    }
}

/// Whether the holder has worked in a state with outcomes, and can itself meet the gates of them all.
#[inline(never)]
fn has_every_outcome(view: View, id: SlotId, slot: &Slot) -> bool {
    let (setup, role) = (view.setup, view.setup.team.slots[id].role);
    let needed = setup.states[slot.state].evidence_for_outcomes;
    let givable = (setup.teamwork.givable).without_prerequisites(role, slot.state);
    setup.works_in(role, slot.state)
        && (needed.zip(givable)).is_some_and(|(needed, givable)| givable.includes(needed))
}
