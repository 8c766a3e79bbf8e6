//! Which rejecting gate, if any, stands in the way of a move.

use crate::compile::{Gate, GateId, GateIndex, Labels, Machine, StateId, TaskId, Test, Transition};
use crate::engine::evaluate::{self, Subject};
use crate::engine::store::rules::Store;
use crate::engine::{EvidenceSet, View};
use crate::model::Enforcement;
use crate::table::Table;

/// A task's attempt to change its state or its holder.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub labels: &'a Labels,
    pub from: StateId,
    pub to: StateId,
    pub is_claim: bool,
    pub evidence: EvidenceSet,
}

/// The rejecting gates, as their author meant them.
#[derive(Debug)]
pub struct Gates {
    /// Absent if there are none, as is common.
    index: Option<GateIndex>,
    /// Whether any says `only if`.
    pub has_conditions: bool,
    /// For each state, the usual moves from it whose gates have no conditions, each with evidence
    /// that meets them all. Most attempts are settled by this, without a look at any gate.
    sufficient: Table<StateId, Vec<(StateId, EvidenceSet)>>,
}

impl<'a> Attempt<'a> {
    pub fn transition(self, machine: &Machine) -> Transition<'a> {
        Transition {
            is_claim: self.is_claim,
            ..Transition::new(machine, self.labels, self.from, self.to)
        }
    }
}

impl Gates {
    pub fn new(machine: &Machine) -> Self {
        let rejects = |gate: &Gate| gate.enforcement == Enforcement::Reject;
        let index = (machine.gates.iter().any(rejects)).then(|| GateIndex::of(machine, rejects));
        let of_states = |index| {
            let states = machine.states.ids();
            states
                .map(|from| sufficient(machine, index, from))
                .collect()
        };
        Self {
            sufficient: index.as_ref().map(of_states).unwrap_or_default(),
            index,
            has_conditions: machine
                .gates
                .iter()
                .any(|it| rejects(it) && it.condition.is_some()),
        }
    }

    /// False if no gate can stand between these states. That is usual, and quick to tell.
    #[inline(always)]
    pub fn may_bar(&self, from: StateId, to: StateId) -> bool {
        self.index.as_ref().is_some_and(|it| it.may_apply(from, to))
    }

    /// The first rejecting gate that the attempt does not meet. `passes` judges their conditions.
    pub fn barring(
        &self,
        machine: &Machine,
        attempt: Attempt,
        passes: impl Fn(&Test) -> bool,
    ) -> Option<GateId> {
        let index = self.index.as_ref()?;
        if self.is_sure_to_pass(machine, attempt) {
            return None;
        }
        first_unmet(index, machine, attempt, &passes)
    }

    /// Whether a gate can stand in the way of any exit from the state, or of a claim within it.
    pub fn may_bar_a_move_from(&self, machine: &Machine, state: StateId) -> bool {
        self.index.is_some() && {
            let free = self.sufficient[state]
                .iter()
                .filter(|it| it.1 == EvidenceSet::default());
            !machine.phases.is_empty() || free.count() <= machine.states[state].exits.len()
        }
    }

    /// Evidence with which any task can make this move. Absent if a condition or the task's phase
    /// may matter too.
    pub fn evidence_for(
        &self,
        machine: &Machine,
        from: StateId,
        to: StateId,
    ) -> Option<EvidenceSet> {
        if !self.may_bar(from, to) {
            return Some(EvidenceSet::default());
        }
        let &(_, needed) = self.sufficient[from].iter().find(|it| it.0 == to)?;
        machine.phases.is_empty().then_some(needed)
    }

    /// Whether the task can move there as it is, whoever asks. If not, `barring_now` has to tell.
    #[inline(always)]
    pub fn is_ungated(&self, view: View, task: TaskId, to: StateId) -> bool {
        !self.may_bar(view.record(task).state, to) || self.has_enough_evidence(view, task, to)
    }

    fn has_enough_evidence(&self, view: View, task: TaskId, to: StateId) -> bool {
        let record = view.record(task);
        let attempt = Attempt {
            labels: view.labels(task),
            from: record.state,
            to,
            is_claim: true,
            evidence: record.evidence,
        };
        self.is_sure_to_pass(view.machine(), attempt)
    }

    fn is_sure_to_pass(&self, machine: &Machine, attempt: Attempt) -> bool {
        let suffices = |&(to, needed): &_| to == attempt.to && attempt.evidence.includes(needed);
        attempt.transition(machine).left_phase.is_none()
            && self.sufficient[attempt.from].iter().any(suffices)
    }

    /// The same for a move of the subject's task from where it is, with the evidence that it brings.
    pub fn barring_now(
        &self,
        view: View,
        subject: Subject,
        (to, is_claim): (StateId, bool),
        brought: EvidenceSet,
    ) -> Option<GateId> {
        let task = subject.task?;
        let record = view.record(task);
        let evidence = record.evidence.union(brought);
        let attempt = Attempt {
            labels: view.labels(task),
            from: record.state,
            to,
            is_claim,
            evidence,
        };
        self.barring(view.machine(), attempt, |test| {
            evaluate::passes_with(view, test, subject, brought)
        })
    }
}

/// Covers the exits, and a claim that stays in the state. It counts the gates of every tag.
fn sufficient(machine: &Machine, index: &GateIndex, from: StateId) -> Vec<(StateId, EvidenceSet)> {
    let add = |needed: EvidenceSet, id| {
        let gate: &Gate = &machine.gates[id];
        let required = gate.requires.iter().copied();
        (gate.condition.is_none()).then(|| required.fold(needed, EvidenceSet::with))
    };
    let of_move = |to| {
        let claim = Transition {
            from,
            to,
            is_claim: true,
            left_phase: None,
            tags: &[],
        };
        let mut gates = index.covering(machine, claim);
        Some((to, gates.try_fold(EvidenceSet::default(), add)?))
    };
    let exits = machine.states[from].exits.iter().map(|exit| exit.to);
    exits.chain([from]).filter_map(of_move).collect()
}

#[inline(never)]
fn first_unmet(
    index: &GateIndex,
    machine: &Machine,
    attempt: Attempt,
    passes: &dyn Fn(&Test) -> bool,
) -> Option<GateId> {
    let is_met =
        |gate: &Gate| attempt.evidence.meets(gate) && gate.condition.as_ref().is_none_or(passes);
    let mut gates = index.applying_to(machine, attempt.transition(machine));
    gates.find(|&id| !is_met(&machine.gates[id]))
}
