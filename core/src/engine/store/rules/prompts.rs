//! Which prompts a move delivers, in which order and under which names.

use crate::compile::{Machine, Occasion, PhaseId, StateId};
use crate::model::Moment;

/// The keys of the role prompts that follow those of a claim.
pub const CLAIM_KEYS: &[&str] = &["claiming", "reporting"];
/// The same for an update that leaves a task completed.
pub const COMPLETION_KEYS: &[&str] = &["completing"];

/// Where a task stands. A worker that has seen no task yet remembers neither part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    pub state: Option<StateId>,
    pub phase: Option<PhaseId>,
}

/// What is left from the inside out, then what is entered from the outside in.
pub fn occasions_between(old: Standing, new: Standing) -> impl Iterator<Item = Occasion> {
    let outside_in = |Standing { state, phase }, moment| {
        let combo = state.zip(phase).filter(|_| old != new);
        let state = state.filter(|_| old.state != new.state);
        let phase = phase.filter(|_| old.phase != new.phase);
        [
            state.map(|state| Occasion::State(state, moment)),
            phase.map(|phase| Occasion::Phase(phase, moment)),
            combo.map(|(state, phase)| Occasion::Combo(state, phase, moment)),
        ]
    };
    let left = outside_in(old, Moment::Exit).into_iter().rev();
    left.chain(outside_in(new, Moment::Enter)).flatten()
}

/// The server's name for where a prompt comes from. It does not tell entering from leaving.
pub fn prompt_source(machine: &Machine, occasion: &Occasion) -> String {
    match *occasion {
        Occasion::State(state, _) => format!("state:{}", machine.states[state].name),
        Occasion::Phase(phase, _) => format!("phase:{}", machine.phases[phase].name),
        Occasion::Combo(state, phase, _) => {
            let (state, phase) = (&machine.states[state].name, &machine.phases[phase].name);
            format!("combo:{state}+{phase}")
        }
        Occasion::Role(role, _) => format!("role:{}", machine.roles[role].name),
    }
}
