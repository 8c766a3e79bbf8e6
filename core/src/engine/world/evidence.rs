//! The evidence that a task has collected, and what a role can add to it.

use crate::compile::{Evidence, EvidenceId, Gate, Machine, RoleId, StateId};
use crate::table::{Id, Table};

/// The width of an [`EvidenceSet`].
pub const EVIDENCE_MAX: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct EvidenceSet(pub u64);

impl EvidenceSet {
    pub fn contains(self, evidence: EvidenceId) -> bool {
        self.0 >> evidence.index() & 1 == 1
    }

    /// Whether it has all that the gate requires.
    pub fn meets(self, gate: &Gate) -> bool {
        gate.requires.iter().all(|&needed| self.contains(needed))
    }

    pub fn with(self, evidence: EvidenceId) -> Self {
        Self(self.0 | 1 << evidence.index())
    }

    pub fn without(self, evidence: EvidenceId) -> Self {
        Self(self.0 & !(1 << evidence.index()))
    }

    pub fn includes(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The members that `other` lacks.
    pub fn beyond(self, other: Self) -> impl Iterator<Item = EvidenceId> {
        let mut rest = self.0 & !other.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| rest.trailing_zeros())?;
            rest &= rest - 1;
            Some(EvidenceId::from_index(lowest as usize))
        })
    }

    /// What `giver` can give in `state` to a task with this evidence, whether it has that or not.
    pub fn next_to_give(self, machine: &Machine, state: StateId, giver: Giver) -> Self {
        let givable = machine.evidence.entries().filter(|(_, evidence)| {
            evidence.can_be_given_by(giver.role, giver.has_task)
                && evidence.can_be_given_in(state)
                && evidence
                    .after
                    .iter()
                    .all(|first| self.contains(first.evidence))
        });
        givable.fold(Self::default(), |set, (id, _)| set.with(id))
    }

    /// The same, with all that it can give after that in turn.
    pub fn all_to_give(mut self, machine: &Machine, state: StateId, giver: Giver) -> Self {
        loop {
            let given = self.next_to_give(machine, state, giver);
            if self.includes(given) {
                return given;
            }
            self = self.union(given);
        }
    }

    /// This set, with all that `giver` can add to it in `state`.
    pub fn after_giving(self, machine: &Machine, state: StateId, giver: Giver) -> Self {
        self.union(self.all_to_give(machine, state, giver))
    }
}

#[derive(Clone, Copy)]
pub struct Giver {
    pub role: RoleId,
    /// False while another agent holds the task.
    pub has_task: bool,
}

/// The evidence that can be given by whoever has a task, worked out once for each role and state.
#[derive(Debug)]
pub struct Givable {
    by_role: Table<RoleId, EvidenceSet>,
    in_state: Table<StateId, EvidenceSet>,
    with_prerequisites: EvidenceSet,
}

impl Givable {
    pub fn new(machine: &Machine) -> Self {
        let such_that = |test: &dyn Fn(&Evidence) -> bool| {
            let chosen = machine.evidence.entries().filter(|(_, it)| test(it));
            chosen.fold(EvidenceSet::default(), |set, (id, _)| set.with(id))
        };
        let by_role = |role| such_that(&|it| it.can_be_given_by(role, true));
        let in_state = |state| such_that(&|it| it.can_be_given_in(state));
        Self {
            by_role: machine.roles.ids().map(by_role).collect(),
            in_state: machine.states.ids().map(in_state).collect(),
            with_prerequisites: such_that(&|it| !it.after.is_empty()),
        }
    }

    /// The answer of [`EvidenceSet::all_to_give`], if it does not depend on what the task has.
    #[inline(always)]
    pub fn without_prerequisites(&self, role: RoleId, state: StateId) -> Option<EvidenceSet> {
        let all = self.by_role[role].intersection(self.in_state[state]);
        (all.intersection(self.with_prerequisites) == EvidenceSet::default()).then_some(all)
    }
}
