//! Turns numbers of agents into groups with roles.

use std::collections::VecDeque;

use super::{AgentGroup, Machine, Origin, Role, RoleId, StateId};
use crate::limits::AGENTS_MAX;
use crate::model::{Kind, Staffing};

const AGENTS_DEFAULT: usize = 3;

/// Agents that a scenario or a flag asks for.
#[derive(Clone, Debug)]
pub struct AgentRequest {
    pub count: usize,
    /// Without one, they take the roles in turn.
    pub role: Option<RoleId>,
    pub capabilities: Option<Vec<String>>,
}

/// Gives a workflow without roles the role `agent`, so that a team can work on it.
pub fn add_implicit_role(machine: &mut Machine, base: &mut Machine) {
    let origin = Origin {
        span: machine.name.span,
        overlay: None,
        inherited: true,
    };
    let Some(role) = implicit_role(machine, origin).filter(|_| base.roles.is_empty()) else {
        return;
    };
    // If an overlay has added roles, the two machines could not give this one the same id.
    if machine.roles.is_empty() {
        base.roles.push(role.clone());
    }
    machine.roles.push(role);
}

/// The role of the agents of a workflow that declares none, unless the machine has it already.
pub(super) fn implicit_role(machine: &Machine, origin: Origin) -> Option<Role> {
    const NAME: &str = "agent";
    let is_lacking = machine.roles.iter().all(|role| role.name != NAME);
    is_lacking.then(|| Role {
        pulls: true,
        ..Role::new(NAME, origin)
    })
}

/// The groups for the requests. With none, there are three agents or one for each role.
pub fn team(machine: &Machine, requests: &[AgentRequest]) -> Vec<AgentGroup> {
    let default = [AgentRequest {
        count: AGENTS_DEFAULT.max(machine.roles.len()),
        role: None,
        capabilities: None,
    }];
    let requests = if requests.is_empty() {
        &default
    } else {
        requests
    };
    let unnamed = requests.iter().filter(|request| request.role.is_none());
    let is_whole_team = unnamed.clone().count() == requests.len();
    let mut allocated = allocate_roles(
        machine,
        unnamed.map(|request| request.count).sum(),
        is_whole_team,
    )
    .into_iter();
    let mut groups: Vec<AgentGroup> = Vec::new();
    for (number, request) in (1..).zip(requests) {
        let mut roles: Vec<_> = match request.role {
            Some(role) => vec![role; request.count],
            None if number == requests.len() => allocated.by_ref().collect(),
            None => allocated.by_ref().take(request.count).collect(),
        };
        roles.sort();
        groups.extend(roles.chunk_by(RoleId::eq).map(|alike| AgentGroup {
            role: alike[0],
            count: alike.len(),
            capabilities: request.capabilities.clone(),
        }));
    }
    groups
}

/// The roles for `size` agents. Those that say `staff` get their number, and the others take roles_in_turn
/// at the rest. A whole team has every role at least once, even if that makes it larger.
fn allocate_roles(machine: &Machine, size: usize, is_whole_team: bool) -> Vec<RoleId> {
    let staffing = |role: RoleId| machine.roles[role].duties.staffing;
    let (fixed, shared): (Vec<_>, Vec<_>) = roles_in_turn(machine)
        .into_iter()
        .partition(|&role| staffing(role).is_some());
    let mut allocated = Vec::new();
    for role in fixed
        .iter()
        .copied()
        .filter(|_| is_whole_team || shared.is_empty())
    {
        let count = staffing(role).map_or(0, |Staffing { count, per }| {
            per.map_or(count.into(), |per| {
                (size * usize::from(count) / usize::from(per)).max(1)
            })
        });
        allocated.extend(std::iter::repeat_n(
            role,
            count.min(size).min(AGENTS_MAX - allocated.len()),
        ));
    }
    let least = if is_whole_team {
        shared.len().min(AGENTS_MAX - allocated.len())
    } else {
        0
    };
    let rest = size.saturating_sub(allocated.len()).max(least);
    allocated.extend(shared.into_iter().cycle().take(rest));
    allocated
}

/// Every role, beginning with those that can start a task.
fn roles_in_turn(machine: &Machine) -> Vec<RoleId> {
    let first = first_active_state(machine).map(|state| &machine.states[state]);
    let mut roles: Vec<_> = machine.roles.ids().collect();
    roles.sort_by_key(|&role| {
        let holds = first.is_some_and(|state| state.may_be_held_by(role));
        (!holds, !machine.roles[role].pulls)
    });
    roles
}

fn first_active_state(machine: &Machine) -> Option<StateId> {
    let mut seen = machine.states.map(|_| false);
    let mut queue = VecDeque::from([machine.initial]);
    while let Some(id) = queue.pop_front() {
        let state = &machine.states[id];
        if state.kind == Kind::Active {
            return Some(id);
        }
        if !std::mem::replace(&mut seen[id], true) {
            queue.extend(state.exits.iter().map(|exit| exit.to));
        }
    }
    None
}
