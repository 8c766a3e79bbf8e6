//! The ways in which an agent goes wrong, and its restart.

use crate::compile::StateId;
use crate::engine::agent::choices::Choice;
use crate::engine::agent::{self, choices, files, messages, work};
use crate::engine::world::{Attention, Slot};
use crate::engine::{Activity, Actor, AgentId, Health, Observer, Pick, SlotId};
use crate::engine::{AgentState, Event, Setup, Turn, View, World, actions};
use crate::model::{Fault, Marks, define_keywords};

define_keywords! {
    /// What an agent leaves out when it skips a step.
    Omission as "step to skip" {
        /// It ends its turn with the work done and the task not moved.
        Update = "update",
        /// It moves the task without its evidence, and writes no marker file.
        Evidence = "evidence",
        Asking = "asking",
        Marking = "marking",
    }
}

pub fn fault_picks(view: View, actor: Actor) -> Pick {
    let (Some(fault), Some(agent)) = (actor.fault(), actor.agent(view.setup)) else {
        return 0;
    };
    if view.world.shared.faults_left[fault as usize] == 0 || view.world.health[agent] != Health::Up
    {
        return 0;
    }
    if !is_aimed_at(view.setup, view.world, fault, agent, actor.slot()) {
        return 0;
    }
    match actor {
        Actor::Forget(_) => has_something_to_forget(view, agent).into(),
        Actor::LoseMessage(_) => messages::has_mail(view, agent).into(),
        Actor::Fail(id) if is_working(view, id) => choices::other_exits(view, id).count() as Pick,
        Actor::Fail(_) => 0,
        Actor::SkipStep(id) => omissions(view, id).len() as Pick,
        Actor::IgnoreWarning(id) => {
            (may_skip_marks(view, id) && files::foreign_mark(view, id).is_some()).into()
        }
        _ => 1,
    }
}

/// Whether the fault may strike the agent now: in this slot, or else in any of its slots.
pub fn is_aimed_at(
    setup: &Setup,
    world: &World,
    fault: Fault,
    agent: AgentId,
    slot: Option<SlotId>,
) -> bool {
    let (agent, mut aims) = (&setup.team.agents[agent], setup.scenario.aims.iter());
    let is_in = |states: &Vec<StateId>| {
        let slots = agent
            .slots()
            .filter(|&id| slot.is_none_or(|slot| slot == id));
        slots
            .map(|id| &world.slots[id])
            .any(|it| it.task().is_some() && states.contains(&it.state))
    };
    aims.all(|aim| {
        aim.fault != fault
            || aim.role.is_none_or(|role| role == agent.role)
                && aim.states.as_ref().is_none_or(is_in)
    })
}

pub fn omissions(view: View, id: SlotId) -> &'static [Omission] {
    let slot = &view.world.slots[id];
    match slot.activity {
        Activity::Asking => &[Omission::Asking],
        Activity::Marking if may_skip_marks(view, id) => &[Omission::Marking],
        _ if !is_working(view, id) => &[],
        _ if has_something_to_show(view, id, slot) => &[Omission::Update, Omission::Evidence],
        _ => &[Omission::Update],
    }
}

fn has_something_to_show(view: View, id: SlotId, slot: &Slot) -> bool {
    !slot
        .evidence
        .includes(choices::evidence_to_send(view, id, slot))
        || !view.setup.teamwork.extras(slot.task).signals.is_empty()
}

fn is_working(view: View, id: SlotId) -> bool {
    view.world.slots[id].activity == Activity::Working
}

fn may_skip_marks(view: View, id: SlotId) -> bool {
    let marks = view.setup.machine().practices.marks;
    view.world.slots[id].activity == Activity::Marking
        && marks.is_some_and(|(marks, _)| marks == Marks::Advisory)
}

/// Whether it has work out with its team, and only their messages would make it look again.
fn awaits_reports(view: View, agent: AgentId) -> bool {
    let team = &view.setup.team;
    let duties = &view.setup.machine().roles[team.agents[agent].role].duties;
    let mut members = duties.assigns.iter().flat_map(|&role| &team.members[role]);
    !view.setup.scenario.protocol.wake.by_polling
        && view.world.attention[agent] != Attention::Detached
        && members.any(|&member| !view.world.index.due[member].is_empty())
}

fn has_something_to_forget(view: View, agent: AgentId) -> bool {
    awaits_reports(view, agent) || !actions::has_nothing_in_hand(view, agent)
}

pub fn strike(turn: &mut Turn<impl Observer>, actor: Actor, pick: Pick) {
    match actor {
        Actor::Crash(agent) => {
            turn.world.set_health(agent, Health::Crashed);
            drop_everything(turn, agent);
        }
        Actor::Stall(agent) => turn.world.set_health(agent, Health::Stalled),
        Actor::Forget(agent) => {
            drop_everything(turn, agent);
            if awaits_reports(turn.view(), agent) {
                turn.world.attention[agent] = Attention::Detached;
            }
        }
        Actor::LoseMessage(agent) => messages::lose_mail(turn, agent),
        Actor::Fail(id) => {
            let exit = choices::other_exits(turn.view(), id).nth(pick as usize);
            files::unmark_files(
                turn,
                turn.setup.team.slots[id].agent,
                turn.world.slots[id].task,
            );
            exit.into_iter()
                .for_each(|exit| work::leave_route(turn, id, Choice::of_state(exit)));
        }
        Actor::SkipStep(id) => omit(turn, id, omissions(turn.view(), id)[pick as usize]),
        Actor::IgnoreWarning(id) => files::mark_files(turn, id),
        _ => unreachable!("{actor:?} is no fault"),
    }
    if let Some(fault) = actor.fault() {
        turn.world.shared.faults_left[fault as usize] -= 1;
    }
}

/// The agent starts afresh, whatever has become of it.
pub fn restart(turn: &mut Turn<impl Observer>, agent: AgentId) {
    drop_everything(turn, agent);
    turn.world.set_health(agent, Health::Up);
    turn.world.attention[agent] = Attention::Awake;
    if !turn.world.agents.is_empty() {
        turn.world.agents[agent] = AgentState::fresh(turn.setup, agent);
    }
    turn.emit(Event::Restarted(agent));
}

/// Whether a restart would change nothing.
pub fn is_fresh(view: View, agent: AgentId) -> bool {
    let world = view.world;
    (world.health[agent], world.attention[agent]) == (Health::Up, Attention::Awake)
        && actions::has_nothing_in_hand(view, agent)
        && world
            .agents
            .get(agent)
            .is_none_or(|it| *it == AgentState::fresh(view.setup, agent))
}

/// The store keeps the agent's claims, locks and marks. What the agent knew is gone.
fn drop_everything(turn: &mut Turn<impl Observer>, agent: AgentId) {
    if turn.world.runs_action(agent) {
        turn.world.agents[agent].under_way = None;
    }
    for slot in turn.setup.team.agents[agent].slots() {
        if turn.world.slots[slot].task().is_some() {
            agent::let_go(turn, slot);
        }
    }
}

fn omit(turn: &mut Turn<impl Observer>, id: SlotId, omission: Omission) {
    match omission {
        Omission::Update => {
            files::unmark_files(
                turn,
                turn.setup.team.slots[id].agent,
                turn.world.slots[id].task,
            );
            agent::let_go(turn, id);
        }
        Omission::Evidence => {
            turn.world.slots[id].omits_evidence = true;
            work::finish_work(turn, id);
        }
        Omission::Asking => work::go_to_marker(turn, id),
        Omission::Marking => work::work(turn, id),
    }
}
