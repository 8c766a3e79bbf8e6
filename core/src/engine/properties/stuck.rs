//! Who waits for what, when the work cannot be finished.

use crate::compile::{ActionId, GateId, RoleId, StateId, TaskId};
use crate::engine::View;
use crate::engine::agent::{self, assignment, choices, files, offers, work};
use crate::engine::setup::routes::{Move, Obstacle, Plan};
use crate::engine::store::rules::{Refusal, Rules, Store, Verb};
use crate::engine::store::{self, locks};
use crate::engine::world::Attention;
use crate::engine::world::evidence::Giver;
use crate::engine::{Activity, AgentId, Cell, CellId, EvidenceSet, Health, Setup, SlotId, World};
use crate::engine::{Holder, Subject, TakenLock};

/// Why an unfinished task does not move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wait {
    /// Its owner has crashed, or everyone who could move it has, this agent among them.
    Crashed(AgentId),
    /// Its lease brings it back, and it goes to a crashed agent again.
    Reassigned(AgentId),
    /// The store names an owner that does not know it.
    OwnerLeft(AgentId),
    Lock {
        waiter: AgentId,
        cell: Cell,
        holder: Holder,
    },
    Blocker(TaskId),
    /// A blocker of one of its ancestors.
    InheritedBlocker,
    Child(TaskId),
    Gate(GateId, EvidenceSet),
    /// Its route goes on by an action, which does not run.
    Action(ActionId),
    /// It is in a state that only an outcome leaves, and each is barred.
    Outcome,
    /// Only these roles can go on with it, and no live and free agent of theirs is able to.
    Roles(Vec<RoleId>),
    Unstaffed(RoleId),
    Room(StateId),
    /// The rules do not list it as ready work.
    NotListed,
    NoRoute,
    HalfWritten,
    /// It waits for a marker file, or for a file that this agent has marked.
    Marker(CellId),
    Mark(CellId, AgentId),
    /// The agent that should go on with it waits for a message.
    Asleep(AgentId),
    /// The agent that should go on with it has forgotten its team.
    Detached(AgentId),
    /// The only word of its assignment was a message, which this agent never saw.
    LostMessage(AgentId),
    /// Another agent keeps its affinity group.
    Keeper(AgentId),
    /// Nobody who could take it next has its capabilities, or can reach the store.
    Incapable,
    /// The store lists no parent, and did not roll this one up.
    ParentNotListed,
    /// Its lease ran out each time that it was tried. Only the run can tell that, not the world.
    OutlastsLease,
    /// This action has moved it again and again. Only the run can tell that, too.
    MovedBack(ActionId),
    /// Agents keep trying it.
    Retries,
}

/// Every unfinished task, with its reason.
pub fn who_waits(setup: &Setup, world: &World) -> Vec<(TaskId, Wait)> {
    let view = View { setup, world };
    let unfinished = world
        .tasks
        .ids()
        .filter(|&task| setup.is_open(view.record(task)));
    unfinished.map(|task| (task, wait_of(view, task))).collect()
}

/// Whether the agent is going on with a task that was assigned to it, or is about to.
fn is_trying(view: View, agent: AgentId, task: TaskId) -> bool {
    view.setup.team.agents[agent].slots().any(|slot| {
        let has_it = view.world.slots[slot].task() == Some(task);
        agent::picks(view, slot) > 0 && (has_it || assignment::is_assignment(view, agent, task))
    })
}

fn wait_of(view: View, task: TaskId) -> Wait {
    let agent_of = |slot| view.setup.team.slots[slot].agent;
    let lock = view
        .world
        .slots_on(task)
        .find_map(|slot| Some((agent_of(slot), locks::awaited(view, slot)?)));
    if let Some((waiter, TakenLock { cell, holder, .. })) = lock {
        return Wait::Lock {
            waiter,
            cell,
            holder,
        };
    }
    let Some(owner) = view.record(task).owner else {
        return wait_in_graph(view, task).unwrap_or_else(|| wait_of_unowned(view, task));
    };
    match view
        .world
        .slots_on(task)
        .find(|&slot| agent_of(slot) == owner)
    {
        None if view.world.health[owner] == Health::Crashed => wait_for_the_dead(view, owner),
        None if view.world.attention[owner].is_asleep() => wait_for_sleeper(view, owner),
        None if is_trying(view, owner, task) => Wait::Retries,
        None => Wait::OwnerLeft(owner),
        Some(slot) if view.world.slots[slot].activity == Activity::Waiting => {
            wait_of_holder(view, slot)
        }
        Some(slot) => match (
            view.world.slots[slot].activity,
            work::missing_marker(view, task),
            files::foreign_mark(view, slot),
        ) {
            (Activity::Awaiting, Some(marker), _) => Wait::Marker(marker),
            (Activity::Marking, _, Some((file, agent))) => Wait::Mark(file, agent),
            _ => Wait::Retries,
        },
    }
}

fn wait_for_the_dead(view: View, owner: AgentId) -> Wait {
    let duty = view.setup.teamwork.duties[view.setup.team.agents[owner].role];
    if duty.is_assigned && view.setup.scenario.protocol.lease.is_some() {
        Wait::Reassigned(owner)
    } else {
        Wait::Crashed(owner)
    }
}

fn wait_for_sleeper(view: View, agent: AgentId) -> Wait {
    match view.world.attention[agent] {
        Attention::Detached => Wait::Detached(agent),
        _ => Wait::Asleep(agent),
    }
}

fn wait_in_graph(view: View, task: TaskId) -> Option<Wait> {
    let edges = &view.setup.scenario.graph.tasks[task];
    let holds_back = |&&blocker: &&TaskId| view.setup.states[view.record(blocker).state].holds_back;
    let blocker = edges
        .blockers
        .iter()
        .find(holds_back)
        .copied()
        .map(Wait::Blocker);
    let inherited = || view.is_held_back(task).then_some(Wait::InheritedBlocker);
    let child = || {
        edges
            .children
            .iter()
            .find(|&&child| view.setup.is_open(view.record(child)))
            .copied()
            .map(Wait::Child)
    };
    blocker.or_else(inherited).or_else(child)
}

fn wait_of_unowned(view: View, task: TaskId) -> Wait {
    let Some(plan) = offers::plan_on_offer(view, task).map(|plan| &view.setup.routes.plans[plan])
    else {
        return if view.children(task).is_empty() {
            Wait::NotListed
        } else {
            Wait::ParentNotListed
        };
    };
    let mut entered = plan
        .moves
        .iter()
        .filter_map(|candidate| Some(candidate.request?.1));
    if !store::is_readable(view) {
        Wait::HalfWritten
    } else if let Some(agent) = view.world.tasks[task].message.to {
        if is_trying(view, agent, task) {
            Wait::Retries
        } else {
            Wait::LostMessage(agent)
        }
    } else if let Some(full) =
        entered.find(|&to| to != view.record(task).state && !offers::has_room(view, to))
    {
        Wait::Room(full)
    } else {
        wait_for_plan(view, task, plan)
    }
}

fn wait_of_holder(view: View, id: SlotId) -> Wait {
    let slot = choices::after_rereading(view, id);
    let task = slot.task;
    let Some(request) = choices::all(view, id, &slot)
        .into_iter()
        .find_map(|choice| choices::awaited_request(view, id, &slot, choice))
    else {
        return wait_in_graph(view, task)
            .unwrap_or_else(|| wait_for_plan(view, task, choices::plan(view, id, &slot)));
    };
    match view.setup.rules.judge(&view, &request) {
        Err(Refusal::StateFull) => Wait::Room(request.to),
        Err(Refusal::Gate(gate)) => Wait::Gate(gate, request.evidence.union(slot.evidence)),
        _ => wait_in_graph(view, task).unwrap_or(Wait::Retries),
    }
}

fn wait_for_plan(view: View, task: TaskId, plan: &Plan) -> Wait {
    let record = view.record(task);
    match plan.obstacle {
        _ if !plan.moves.is_empty() => wait_for_agents(view, task, &plan.moves),
        None if view.machine().states[record.state].has_outcomes() && plan.action.is_none() => {
            Wait::Outcome
        }
        Some(Obstacle::Unstaffed(role)) => Wait::Unstaffed(role),
        Some(Obstacle::Gate(gate)) => {
            let givers = view.setup.team.groups.iter().map(|group| Giver {
                role: group.role,
                has_task: true,
            });
            let within_reach = givers.fold(record.evidence, |evidence, giver| {
                evidence.after_giving(view.machine(), record.state, giver)
            });
            Wait::Gate(gate, within_reach)
        }
        None => plan.action.map_or(Wait::NoRoute, Wait::Action),
    }
}

fn wait_for_agents(view: View, task: TaskId, moves: &[Move]) -> Wait {
    let team = &view.setup.team;
    let mut roles: Vec<_> = moves
        .iter()
        .map(|planned| planned.assignee.unwrap_or(planned.role))
        .collect();
    roles.dedup();
    let members = |role: RoleId| team.members[role].iter().copied();
    let movers = moves.iter().flat_map(|planned| members(planned.role));
    let mut living = movers
        .clone()
        .filter(|&agent| view.world.health[agent] != Health::Crashed);
    let mut takers = roles.iter().flat_map(|&role| members(role));
    let can_try = |agent: AgentId| {
        team.agents[agent]
            .slots()
            .any(|slot| agent::picks(view, slot) > 0)
    };
    let is_able = |agent: AgentId| {
        view.is_suited(agent, task) || !view.setup.teamwork.duties[team.agents[agent].role].works
    };
    let mut keepers = view
        .setup
        .teamwork
        .extras(task)
        .affinities
        .iter()
        .filter(|(role, _)| roles.contains(role));
    if !takers.any(is_able) {
        Wait::Incapable
    } else if movers.clone().any(can_try) {
        Wait::Retries
    } else if let (None, Some(dead)) = (living.clone().next(), movers.min()) {
        Wait::Crashed(dead)
    } else if let Some(gate) = closed_gate(view, task, moves) {
        Wait::Gate(gate, view.record(task).evidence)
    } else if let Some(sleeper) = living.find(|&agent| view.world.attention[agent].is_asleep()) {
        wait_for_sleeper(view, sleeper)
    } else if let Some(keeper) = keepers.find_map(|&(_, affinity)| view.world.cells[affinity]) {
        Wait::Keeper(keeper)
    } else {
        Wait::Roles(roles)
    }
}

/// A gate whose condition keeps some living agent from one of these moves.
fn closed_gate(view: View, task: TaskId, moves: &[Move]) -> Option<GateId> {
    moves.iter().find_map(|planned| {
        let (verb, to) = planned.request?;
        let members = view.setup.team.members[planned.assignee.unwrap_or(planned.role)].iter();
        let mut living = members.filter(|&&agent| view.world.health[agent] != Health::Crashed);
        let goal = (to, !matches!(verb, Verb::Advance | Verb::Release));
        let barring = |&me| {
            view.setup.gates.barring_now(
                view,
                Subject::of(task, Some(me)),
                goal,
                EvidenceSet::default(),
            )
        };
        living.find_map(|me| barring(me).filter(|&it| view.machine().gates[it].condition.is_some()))
    })
}
