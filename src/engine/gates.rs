//! Which gate, if any, stands in the way of a move.

use super::evidence::EvidenceSet;
use crate::compile::{GateId, GateIndex, Machine, PhaseId, StateId, TagId};
use crate::model::{Enforcement, Kind};

/// All that gates and roles can tell about a task, apart from its record.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Labels {
    pub phase: Option<PhaseId>,
    pub tags: Vec<TagId>,
}

/// A task's attempt to change its state.
#[derive(Clone, Copy)]
pub struct Passage<'a> {
    pub labels: &'a Labels,
    pub from: StateId,
    pub to: StateId,
    pub evidence: EvidenceSet,
}

/// The rejecting gates, as their author meant them.
#[derive(Debug)]
pub struct Gates {
    index: GateIndex,
    any_rejects: bool,
    finishing_leaves_phase: bool,
}

impl Gates {
    pub fn new(machine: &Machine, finishing_leaves_phase: bool) -> Self {
        Self {
            index: GateIndex::new(machine),
            any_rejects: machine
                .gates
                .iter()
                .any(|gate| gate.enforcement == Enforcement::Reject),
            finishing_leaves_phase,
        }
    }

    /// The first rejecting gate that the passage does not meet.
    #[inline]
    pub fn barring(&self, machine: &Machine, passage: Passage) -> Option<GateId> {
        if !self.any_rejects || passage.from == passage.to {
            return None;
        }
        self.search(machine, passage)
    }

    #[inline(never)]
    fn search(&self, machine: &Machine, passage: Passage) -> Option<GateId> {
        let Passage {
            labels,
            from,
            to,
            evidence,
        } = passage;
        let leaves_phase = self.finishing_leaves_phase && machine.states[to].kind == Kind::Done;
        let phase = labels.phase.filter(|_| leaves_phase);
        let on_phase = phase.map_or(&[][..], |phase| self.index.on_leaving_phase(phase));
        let mut gates = self
            .index
            .on_move(machine, from, to)
            .chain(on_phase.iter().copied());
        gates.find(|&id| {
            let gate = &machine.gates[id];
            gate.enforcement == Enforcement::Reject
                && gate.tag.is_none_or(|tag| labels.tags.contains(&tag))
                && !gate
                    .requires
                    .iter()
                    .all(|&needed| evidence.contains(needed))
        })
    }
}
