//! Which roles and agents can take which tasks.

use super::{AgentGroup, Machine, PhaseId, Protocol, Role, RoleId};
use crate::model::TaskDefinition;
use crate::table::Table;

/// How a role gets its tasks, and what it does with them.
#[derive(Clone, Copy, Debug)]
pub struct WorkMode {
    /// It holds tasks in active states.
    pub works: bool,
    /// It claims ready tasks for itself.
    pub pulls: bool,
    /// It assigns ready tasks.
    pub leads: bool,
    pub is_assigned: bool,
}

pub fn work_modes(machine: &Machine) -> Table<RoleId, WorkMode> {
    let mut by_others = machine.roles.map(|_| false);
    for (id, role) in machine.roles.entries() {
        for &assignee in &role.duties.assigns {
            by_others[assignee] |= assignee != id;
        }
    }
    let mut runs_actions = machine.roles.map(|_| false);
    for role in machine.actions.iter().filter_map(|action| action.role) {
        runs_actions[role] = true;
    }
    let mode = |(id, role): (RoleId, &Role)| {
        let assigns = !role.duties.assigns.is_empty();
        WorkMode {
            works: role.pulls || !assigns && (by_others[id] || !runs_actions[id]),
            pulls: role.pulls || !assigns && !by_others[id] && !runs_actions[id],
            leads: assigns && !by_others[id],
            is_assigned: by_others[id] || role.duties.assigns.contains(&id),
        }
    };
    machine.roles.entries().map(mode).collect()
}

impl Role {
    /// A task without a phase suits every role.
    pub fn works_in_phase(&self, phase: Option<PhaseId>) -> bool {
        phase.is_none_or(|phase| self.phases.is_empty() || self.phases.contains(&phase))
    }
}

impl AgentGroup {
    pub fn reaches_store(&self, protocol: &Protocol) -> bool {
        self.has_any(&protocol.through)
    }

    /// Whether its agents have all that the task `needs`, and one thing that it `wants`.
    pub fn is_capable_of(&self, task: &TaskDefinition) -> bool {
        task.needs.iter().all(|needed| self.has(needed)) && self.has_any(&task.wants)
    }

    fn has(&self, capability: &String) -> bool {
        (self.capabilities.as_ref()).is_none_or(|all| all.contains(capability))
    }

    /// An empty list asks for nothing.
    fn has_any(&self, capabilities: &[String]) -> bool {
        capabilities.is_empty() || capabilities.iter().any(|it| self.has(it))
    }
}
