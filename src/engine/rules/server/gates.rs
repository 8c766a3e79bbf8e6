//! The three kinds of gate that the server has. All are gates on leaving.

use super::row;
use crate::compile::{GateId, Machine, PhaseId, StateId, TagId, Trigger};
use crate::engine::gates::Labels;
use crate::table::Table;

#[derive(Debug)]
pub struct ExitGates {
    on_status: Table<StateId, Vec<GateId>>,
    on_phase: Table<PhaseId, Vec<GateId>>,
    on_tag: Table<TagId, Vec<GateId>>,
}

impl ExitGates {
    /// Leaves out a gate that names where the move ends, or a tag together with a state or a
    /// phase. The server has no way to say those.
    pub fn new(machine: &Machine) -> Self {
        let mut gates = Self {
            on_status: machine.states.map(|_| Vec::new()),
            on_phase: machine.phases.map(|_| Vec::new()),
            on_tag: machine.tags.map(|_| Vec::new()),
        };
        for (id, gate) in machine.gates.entries() {
            match (&gate.trigger, gate.tag) {
                (Trigger::LeavingPhase(phase), None) => gates.on_phase[*phase].push(id),
                (Trigger::Move { from, to: None }, None) => {
                    for &state in from.iter().flatten() {
                        gates.on_status[state].push(id);
                    }
                }
                (
                    Trigger::Move {
                        from: None,
                        to: None,
                    },
                    Some(tag),
                ) => gates.on_tag[tag].push(id),
                _ => {}
            }
        }
        gates
    }

    /// The gates on an update, in the order in which the server checks them.
    pub fn on_update<'a>(
        &'a self,
        labels: &'a Labels,
        left_state: Option<StateId>,
        leaves_phase: bool,
    ) -> impl Iterator<Item = GateId> + 'a {
        let status = left_state.and_then(|state| row(&self.on_status, state));
        let left_phase = labels.phase.filter(|_| leaves_phase);
        let phase = left_phase.and_then(|phase| row(&self.on_phase, phase));
        let tags = labels.tags.iter().filter(move |_| left_state.is_some());
        let tags = tags.filter_map(|&tag| row(&self.on_tag, tag));
        let lists = status.into_iter().chain(phase).chain(tags);
        lists.flatten().copied()
    }
}
