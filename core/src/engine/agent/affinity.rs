//! Groups of tasks that all go to the same agent of a role.

use crate::compile::TaskId;
use crate::engine::{AgentId, Health, Observer};
use crate::engine::{Turn, View};

/// Whether no other agent of the same role keeps the affinity group that the task belongs to.
#[inline(always)]
pub fn admits(view: View, agent: AgentId, task: TaskId) -> bool {
    view.setup.teamwork.extras(task).affinities.is_empty() || has_no_other_keeper(view, agent, task)
}

#[cold]
#[inline(never)]
fn has_no_other_keeper(view: View, agent: AgentId, task: TaskId) -> bool {
    let affinities = view.setup.teamwork.extras(task).affinities.iter();
    let mut keepers = affinities.filter(|(role, _)| *role == view.setup.team.agents[agent].role);
    // A lease is what tells the others that an agent is gone.
    let is_gone = |keeper| {
        view.world.health[keeper] == Health::Crashed && view.setup.scenario.protocol.lease.is_some()
    };
    keepers.all(|&(_, cell)| {
        view.world.cells[cell].is_none_or(|keeper| keeper == agent || is_gone(keeper))
    })
}

#[inline]
pub fn keep(turn: &mut Turn<impl Observer>, agent: AgentId, task: TaskId) {
    for &(role, cell) in &turn.setup.teamwork.extras(task).affinities {
        if role == turn.setup.team.agents[agent].role {
            turn.world.cells[cell] = Some(agent);
        }
    }
}
