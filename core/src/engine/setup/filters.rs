//! When a task in a group's queues may be no use to the member who looks, so that each has to be
//! judged by itself. That is slow, and seldom needed.

use std::collections::BTreeSet;

use super::program::Program;
use super::routes::{Plan, Routes};
use super::team::{Group, GroupId, Team};
use super::teamwork::Teamwork;
use crate::compile::{Machine, StateId};
use crate::engine::EvidenceSet;
use crate::engine::store::gates::Gates;
use crate::table::Table;

#[derive(Debug)]
pub struct Filters {
    /// Whether an agent may have no way to go on with a task that is on offer in this state.
    pub may_lack_choice: Table<StateId, bool>,
    /// The states in which a task makes the group filter its queues.
    pub states: Table<GroupId, Vec<StateId>>,
}

impl Filters {
    /// `vary_by_agent` is the result of [`offers_vary_by_agent`].
    pub fn new(machine: &Machine, gates: &Gates, routes: &Routes, vary_by_agent: bool) -> Self {
        let may_be_barred = |from, plan: &Plan| {
            let moves = plan.moves.iter().chain(plan.detours.iter().flatten());
            let mut requests = moves.filter_map(|it| it.request);
            requests.any(|(_, to)| {
                gates.evidence_for(machine, from, to) != Some(EvidenceSet::default())
            })
        };
        let mut may_lack_choice = machine.states.map(|_| vary_by_agent);
        for (state, plan) in routes.on_offer() {
            may_lack_choice[state] |= gates.has_conditions && may_be_barred(state, plan);
        }
        let mut filtered = routes.group_queues.map(|_| Vec::new());
        for (state, plan) in routes.on_offer() {
            let mut seen = BTreeSet::new();
            for group in plan.queues.iter().map(|&queue| routes.queues[queue].group) {
                // A task with two ways on can be in two queues, and must be offered only once.
                if !seen.insert(group) || may_lack_choice[state] {
                    filtered[group].push(state);
                }
            }
        }
        for states in filtered.iter_mut() {
            states.sort_unstable();
            states.dedup();
        }
        Self {
            may_lack_choice,
            states: filtered,
        }
    }
}

/// Whether the agents of one group may differ in the tasks that they can go on with.
pub fn offers_vary_by_agent(team: &Team, teamwork: &Teamwork, program: &Program) -> bool {
    let leads_with_many_slots = team
        .slots
        .iter()
        .any(|owner| owner.slots > 1 && teamwork.duties[owner.role].leads);
    let may_lack_assignee = !program.assign_writes()
        || leads_with_many_slots
        || !team.groups.iter().all(Group::can_do_all);
    teamwork.has_affinities() || teamwork.assigns && may_lack_assignee
}
