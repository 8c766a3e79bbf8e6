//! What is known in advance about a task in each state, so that the usual step asks few questions.

use super::teamwork::Teamwork;
use crate::compile::{Machine, StateId};
use crate::engine::EvidenceSet;
use crate::engine::store::gates::Gates;
use crate::engine::store::rules::{AnyRules, Rules};
use crate::model::ActionTrigger;
use crate::table::Table;

#[derive(Clone, Copy, Debug)]
pub struct StateSetup {
    pub holds_back: bool,
    pub finished: bool,
    /// How many tasks the rules let into it.
    pub occupancy_max: Option<u32>,
    /// A planned request from here is one choice as it stands: no outcome replaces it, no gate or
    /// affinity holds it back, and the rules can settle it in only one way.
    pub follows_plan: bool,
    /// If it has outcomes, the evidence with which each is one choice as it stands.
    pub evidence_for_outcomes: Option<EvidenceSet>,
    /// It has an outcome that no gate and no limit can bar.
    pub has_sure_outcome: bool,
    /// A write that ends here may set off an `on` action.
    pub may_run_actions: bool,
}

pub fn set_up_states(
    machine: &Machine,
    rules: &AnyRules,
    gates: &Gates,
    teamwork: &Teamwork,
) -> Table<StateId, StateSetup> {
    let looks_at_gates = gates.has_conditions || machine.states.iter().any(|it| it.has_outcomes());
    let is_plain = matches!(rules, AnyRules::Strict(_)) && !teamwork.has_affinities();
    let may_run_actions = targets_of_actions(machine);
    let states = machine.states.entries().map(|(id, state)| {
        let follows_plan = is_plain
            && !state.has_outcomes()
            && !(looks_at_gates && gates.may_bar_a_move_from(machine, id));
        let is_sure = |(to, _)| !gates.may_bar(id, to) && machine.states[to].limit.is_none();
        let add_needs =
            |all: EvidenceSet, (to, _)| Some(all.union(gates.evidence_for(machine, id, to)?));
        let needs = state.outcomes().try_fold(EvidenceSet::default(), add_needs);
        StateSetup {
            holds_back: rules.holds_back(machine, id),
            finished: state.kind.is_finished(),
            occupancy_max: rules.occupancy_max(state),
            follows_plan,
            evidence_for_outcomes: needs.filter(|_| is_plain && state.has_outcomes()),
            has_sure_outcome: state.outcomes().any(is_sure),
            may_run_actions: may_run_actions[id],
        }
    });
    states.collect()
}

/// Whether some `on` action names a move that can end in each state.
fn targets_of_actions(machine: &Machine) -> Table<StateId, bool> {
    let mut is_target = machine.states.map(|_| false);
    for action in machine.actions.iter() {
        if let ActionTrigger::On(trigger) = &action.trigger {
            match trigger.targets() {
                Some(targets) => targets.into_iter().for_each(|to| is_target[to] = true),
                None => is_target.rows_mut().fill(true),
            }
        }
    }
    is_target
}
