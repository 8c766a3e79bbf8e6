//! How often each outcome was taken, each action ran, and the agents strayed.

use std::collections::BTreeMap;

use crate::compile::{ActionId, StateId};
use crate::engine::{Cause, Event, Setup};

#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// By the state that is left, and the one that is entered.
    pub outcomes: BTreeMap<(StateId, StateId), u64>,
    pub actions: BTreeMap<ActionId, u64>,
    /// The moments at which an agent was free to stray, and those at which it did.
    pub choices: u64,
    pub strays: u64,
}

impl Counts {
    #[inline(always)]
    pub fn observe(&mut self, setup: &Setup, event: Event) {
        match event {
            Event::Wrote {
                before,
                after,
                cause: Cause::Request | Cause::Outcome,
                ..
            } if setup.has_outcomes
                && setup.machine().states[before.state].has_outcome(after.state) =>
            {
                *self
                    .outcomes
                    .entry((before.state, after.state))
                    .or_default() += 1;
            }
            Event::Began(action) => *self.actions.entry(action).or_default() += 1,
            Event::Strayed { .. } => self.strays += 1,
            _ => {}
        }
    }

    pub fn add(&mut self, other: &Self) {
        for (&outcome, count) in &other.outcomes {
            *self.outcomes.entry(outcome).or_default() += count;
        }
        for (&action, count) in &other.actions {
            *self.actions.entry(action).or_default() += count;
        }
        self.choices += other.choices;
        self.strays += other.strays;
    }
}
