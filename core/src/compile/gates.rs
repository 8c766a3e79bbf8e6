//! Which gates apply to a move. The rules, the properties, the lints and the exports all ask here.

use std::collections::BTreeSet;

use super::{Gate, GateId, Machine, PhaseId, StateId, TagId, Trigger};
use crate::model::{Kind, RuleSet};
use crate::table::Table;

/// All that gates and roles can tell about a task, apart from its record.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Labels {
    pub phase: Option<PhaseId>,
    pub tags: Vec<TagId>,
}

/// What a write does to a task, as far as gates can tell.
#[derive(Clone, Copy, Debug)]
pub struct Transition<'a> {
    pub from: StateId,
    pub to: StateId,
    /// An agent holds the task afterwards, and did not hold it in that state before.
    pub is_claim: bool,
    pub left_phase: Option<PhaseId>,
    pub tags: &'a [TagId],
}

impl<'a> Transition<'a> {
    /// A move that names no new phase, and is no claim.
    pub fn new(machine: &Machine, labels: &'a Labels, from: StateId, to: StateId) -> Self {
        let finishes = || from != to && machine.states[to].kind == Kind::Done;
        Self {
            from,
            to,
            is_claim: false,
            left_phase: (labels.phase).filter(|_| machine.finishing_leaves_phase() && finishes()),
            tags: &labels.tags,
        }
    }
}

impl Machine {
    /// On the server a task keeps its phase as it finishes, so a phase gate does not stop it.
    pub fn finishing_leaves_phase(&self) -> bool {
        self.rules == RuleSet::Strict
    }
}

impl Trigger {
    /// The lists of states that it names.
    pub fn ends(&self) -> impl Iterator<Item = &[StateId]> {
        let ends = match self {
            Self::Move { from, to } => [from.as_deref(), to.as_deref()],
            Self::Claiming(states) => [None, Some(states.as_slice())],
            Self::LeavingPhase(_) | Self::Back(_) => [None, None],
        };
        ends.into_iter().flatten()
    }

    /// The states in which its moves end, in order, unless that can be any.
    pub fn targets(&self) -> Option<Vec<StateId>> {
        let targets: BTreeSet<_> = match self {
            Self::Move { to: None, .. } | Self::LeavingPhase(_) => return None,
            Self::Move { to: Some(to), .. } | Self::Claiming(to) => to.iter().copied().collect(),
            Self::Back(pairs) => pairs.iter().map(|&(_, to)| to).collect(),
        };
        Some(targets.into_iter().collect())
    }

    pub fn covers(&self, transition: Transition) -> bool {
        let is_among = |states: &Option<Vec<StateId>>, state| {
            states.as_ref().is_none_or(|all| all.contains(&state))
        };
        match self {
            Self::Move { from, to } => {
                transition.from != transition.to
                    && is_among(from, transition.from)
                    && is_among(to, transition.to)
            }
            Self::Claiming(states) => transition.is_claim && states.contains(&transition.to),
            Self::Back(pairs) => pairs
                .binary_search(&(transition.from, transition.to))
                .is_ok(),
            Self::LeavingPhase(phase) => transition.left_phase == Some(*phase),
        }
    }
}

impl Gate {
    pub fn applies_to(&self, transition: Transition) -> bool {
        self.trigger.covers(transition) && self.tag.is_none_or(|tag| transition.tags.contains(&tag))
    }
}

/// Finds the gates on a move without going through all of them.
#[derive(Clone, Debug)]
pub struct GateIndex {
    /// Gates that name where the move starts. They may name its end as well.
    leaving: Table<StateId, Vec<GateId>>,
    /// Gates that name only its end.
    entering: Table<StateId, Vec<GateId>>,
    on_every_move: Vec<GateId>,
    leaving_phase: Table<PhaseId, Vec<GateId>>,
    /// Whether `on_every_move` or `leaving_phase` has any gate.
    ignores_states: bool,
}

impl GateIndex {
    pub fn new(machine: &Machine) -> Self {
        Self::of(machine, |_| true)
    }

    /// An index of the gates that pass the test.
    pub fn of(machine: &Machine, test: impl Fn(&Gate) -> bool) -> Self {
        let mut index = Self {
            leaving: machine.states.map(|_| Vec::new()),
            entering: machine.states.map(|_| Vec::new()),
            on_every_move: Vec::new(),
            leaving_phase: machine.phases.map(|_| Vec::new()),
            ignores_states: false,
        };
        for (id, gate) in machine.gates.entries().filter(|(_, gate)| test(gate)) {
            match &gate.trigger {
                Trigger::Move {
                    from: Some(from), ..
                } => {
                    from.iter().for_each(|&state| index.leaving[state].push(id));
                }
                Trigger::Move { to: Some(to), .. } | Trigger::Claiming(to) => {
                    to.iter().for_each(|&state| index.entering[state].push(id));
                }
                Trigger::Move { .. } | Trigger::Back(_) => index.on_every_move.push(id),
                Trigger::LeavingPhase(phase) => index.leaving_phase[*phase].push(id),
            }
        }
        index.ignores_states =
            !index.on_every_move.is_empty() || index.leaving_phase.iter().any(|it| !it.is_empty());
        index
    }

    /// The gates that apply to one task's transition.
    pub fn applying_to<'a>(
        &'a self,
        machine: &'a Machine,
        transition: Transition<'a>,
    ) -> impl Iterator<Item = GateId> + 'a {
        self.candidates(transition)
            .filter(move |&id| machine.gates[id].applies_to(transition))
    }

    /// The gates on a change of state, whatever their tags.
    pub fn on_move<'a>(
        &'a self,
        machine: &'a Machine,
        from: StateId,
        to: StateId,
    ) -> impl Iterator<Item = GateId> + 'a {
        let transition = Transition {
            from,
            to,
            is_claim: false,
            left_phase: None,
            tags: &[],
        };
        self.covering(machine, transition)
    }

    /// The gates on a transition, whatever their tags.
    pub fn covering<'a>(
        &'a self,
        machine: &'a Machine,
        transition: Transition<'a>,
    ) -> impl Iterator<Item = GateId> + 'a {
        self.candidates(transition)
            .filter(move |&id| machine.gates[id].trigger.covers(transition))
    }

    /// False if no gate can apply to a transition between these states, whatever the task.
    #[inline(always)]
    pub fn may_apply(&self, from: StateId, to: StateId) -> bool {
        let has_any = |gates: Option<&Vec<GateId>>| gates.is_some_and(|it| !it.is_empty());
        self.ignores_states || has_any(self.leaving.get(from)) || has_any(self.entering.get(to))
    }

    /// On the server a task can have a state or a phase from another worker's overlay, which has
    /// no row here.
    pub fn on_leaving_phase(&self, phase: PhaseId) -> &[GateId] {
        self.leaving_phase.get(phase).map_or(&[], Vec::as_slice)
    }

    fn candidates(&self, transition: Transition) -> impl Iterator<Item = GateId> + use<'_> {
        let leaving = self
            .leaving
            .get(transition.from)
            .map_or(&[][..], Vec::as_slice);
        let entering = self
            .entering
            .get(transition.to)
            .map_or(&[][..], Vec::as_slice);
        let of_phase = (transition.left_phase).map_or(&[][..], |it| self.on_leaving_phase(it));
        (leaving.iter().chain(entering).chain(of_phase))
            .chain(&self.on_every_move)
            .copied()
    }
}
