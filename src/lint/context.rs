//! What several rules need to know about their subject, worked out once.

use std::ops::Deref;

use super::Subject;
use super::flow::Flow;
use crate::compile::{GateIndex, StateId};

pub struct Context<'a> {
    subject: Subject<'a>,
    pub flow: Flow,
    pub gates: GateIndex,
}

impl<'a> Context<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        Self {
            flow: Flow::new(subject.machine, subject.config),
            gates: GateIndex::new(subject.machine),
            subject,
        }
    }

    pub fn name(&self, state: StateId) -> &'a str {
        &self.subject.machine.states[state].name
    }
}

impl<'a> Deref for Context<'a> {
    type Target = Subject<'a>;

    fn deref(&self) -> &Subject<'a> {
        &self.subject
    }
}
