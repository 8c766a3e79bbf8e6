//! Finds the gates on a move without going through all of them.

use super::{GateId, Machine, PhaseId, StateId, Trigger};
use crate::table::Table;

#[derive(Clone, Debug)]
pub struct GateIndex {
    /// Gates that name where the move starts. They may name its end as well.
    leaving: Table<StateId, Vec<GateId>>,
    /// Gates that name only its end.
    entering: Table<StateId, Vec<GateId>>,
    on_every_move: Vec<GateId>,
    leaving_phase: Table<PhaseId, Vec<GateId>>,
}

impl GateIndex {
    pub fn new(machine: &Machine) -> Self {
        let mut index = Self {
            leaving: machine.states.map(|_| Vec::new()),
            entering: machine.states.map(|_| Vec::new()),
            on_every_move: Vec::new(),
            leaving_phase: machine.phases.map(|_| Vec::new()),
        };
        for (id, gate) in machine.gates.entries() {
            match &gate.trigger {
                Trigger::Move {
                    from: Some(from), ..
                } => {
                    from.iter().for_each(|&state| index.leaving[state].push(id));
                }
                Trigger::Move { to: Some(to), .. } => {
                    to.iter().for_each(|&state| index.entering[state].push(id));
                }
                Trigger::Move { .. } => index.on_every_move.push(id),
                Trigger::LeavingPhase(phase) => index.leaving_phase[*phase].push(id),
            }
        }
        index
    }

    /// The gates on a change of state, whatever their tags and enforcement.
    pub fn on_move<'a>(
        &'a self,
        machine: &'a Machine,
        from: StateId,
        to: StateId,
    ) -> impl Iterator<Item = GateId> + 'a {
        let ends_there = move |&&id: &&GateId| match &machine.gates[id].trigger {
            Trigger::Move { to: Some(ends), .. } => ends.contains(&to),
            _ => true,
        };
        let leaving = self.leaving[from].iter().filter(ends_there);
        leaving
            .chain(&self.entering[to])
            .chain(&self.on_every_move)
            .copied()
    }

    pub fn on_leaving_phase(&self, phase: PhaseId) -> &[GateId] {
        &self.leaving_phase[phase]
    }
}
