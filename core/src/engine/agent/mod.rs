//! What an agent does between its operations: look, choose, wait and give evidence.

pub mod affinity;
pub mod assignment;
pub mod choices;
pub mod creation;
pub mod expiry;
pub mod faults;
pub mod files;
pub mod messages;
pub mod offers;
pub mod operation;
pub mod pace;
pub mod strays;
mod usual_choices;
pub mod wait_condition;
pub mod work;

use crate::engine::agent::choices::{Choice, HowMany};
use crate::engine::setup::program::Registers;
use crate::engine::store::rules::StoreMut;
use crate::engine::store::{self, locks};
use crate::engine::world::evidence::Giver;
use crate::engine::world::{Attention, Slot};
use crate::engine::{
    Abort, Activity, AgentId, Event, Health, Observer, Offers, Operation, Pick, SlotId, Timer,
};
use crate::engine::{Turn, View, timers};

#[inline]
pub fn picks(view: View, id: SlotId) -> Pick {
    match view.world.slots[id].activity {
        // Most steps are these, and a call would cost more than the answer.
        Activity::Working | Activity::Operating(..) if !view.setup.may_suspend_slots => 1,
        _ => count_picks(view, id),
    }
}

#[inline(never)]
fn count_picks(view: View, id: SlotId) -> Pick {
    let slot = &view.world.slots[id];
    match slot.activity {
        _ if view.world.health[view.setup.team.slots[id].agent] != Health::Up => 0,
        Activity::Looking => ways_to_look(view, id),
        Activity::Unlocking(..) | Activity::Attaching | Activity::Asking => 1,
        Activity::Choosing => choices::count(view, id, slot).max(1),
        Activity::Working => 1,
        Activity::Operating(..) => locks::awaited(view, id).is_none().into(),
        Activity::Waiting => choices::can_stop_waiting(view, id).into(),
        Activity::Awaiting => work::missing_marker(view, slot.task).is_none().into(),
        Activity::Marking => files::foreign_mark(view, id).is_none().into(),
    }
}

/// An agent that polls has nothing to do until there is something to find. For one that does
/// not, finding nothing is a step: it falls asleep.
fn ways_to_look(view: View, id: SlotId) -> Pick {
    let (polls, agent) = (
        view.setup.scenario.protocol.wake.by_polling,
        view.setup.team.slots[id].agent,
    );
    if !is_awake(view, agent) || view.world.runs_action(agent) {
        0
    } else if store::is_readable(view) {
        Offers::new(view.setup, view.world, id)
            .count()
            .max((!polls).into())
    } else {
        1
    }
}

pub fn is_awake(view: View, agent: AgentId) -> bool {
    view.setup.scenario.protocol.wake.by_polling || !view.world.attention[agent].is_asleep()
}

/// A step of a slot that polls renews its lease.
#[inline(always)]
pub fn show_life(turn: &mut Turn<impl Observer>, id: SlotId) {
    if let Some(lease) = Timer::kept_by(turn.setup, turn.world, id)
        && turn.world.slots[id].activity.polls()
    {
        timers::start(turn, lease);
    }
}

#[inline(always)]
pub fn act(turn: &mut Turn<impl Observer>, id: SlotId, pick: Pick) {
    show_life(turn, id);
    match turn.world.slots[id].activity {
        Activity::Looking => look_for_work(turn, id, pick),
        Activity::Choosing => {
            let choice = choices::nth(turn.view(), id, &turn.world.slots[id], pick);
            follow(turn, id, choice);
        }
        Activity::Operating(operation, stage) => operation::run_stage(turn, id, operation, stage),
        Activity::Unlocking(operation, stage) => operation::free_locks(turn, id, operation, stage),
        Activity::Asking => work::ask_for_prompts(turn, id),
        Activity::Awaiting => files::go_to_files(turn, id),
        Activity::Marking => files::mark_files(turn, id),
        Activity::Working => work::finish_work(turn, id),
        Activity::Waiting => stop_waiting(turn, id),
        Activity::Attaching => give_evidence(turn, id),
    }
}

fn look_for_work(turn: &mut Turn<impl Observer>, id: SlotId, pick: Pick) {
    if !store::is_readable(turn.view()) {
        return turn.emit(Event::Refused(Abort::Unreadable));
    }
    let agent = turn.setup.team.slots[id].agent;
    let found = Offers::new(turn.setup, turn.world, id).task(pick);
    if !turn.setup.scenario.protocol.wake.by_polling {
        turn.world.attention[agent] = found.map_or(Attention::Asleep, |_| Attention::Awake);
    }
    let Some(task) = found else {
        return turn.emit(Event::FellAsleep);
    };
    let is_assignment =
        turn.setup.teamwork.assigns && assignment::is_assignment(turn.view(), agent, task);
    let record = turn.world.tasks[task].record;
    turn.world.link(id, task);
    turn.world.slots[id] = Slot::on_seeing(task, record);
    if is_assignment {
        assignment::read_assignment(turn, id);
    } else if record.owner.is_some() {
        turn.world.slots[id] = Slot {
            activity: Activity::Attaching,
            task,
            ..Slot::default()
        };
    } else {
        choose(turn, id);
    }
}

/// Goes on at once if there is only one way, so that a choice is a step only when it matters.
#[inline(always)]
pub fn choose(turn: &mut Turn<impl Observer>, id: SlotId) {
    let may_stray = turn.setup.agents_stray && turn.world.slots[id].holds;
    let only = match choices::how_many(turn.view(), id, &turn.world.slots[id]) {
        HowMany::None if !may_stray => None,
        HowMany::One(choice) if !may_stray => Some(choice),
        _ => {
            turn.world.slots[id].activity = Activity::Choosing;
            return;
        }
    };
    follow(turn, id, only);
}

#[inline(always)]
pub fn follow(turn: &mut Turn<impl Observer>, id: SlotId, choice: Option<Choice>) {
    match choice {
        None if turn.world.slots[id].holds => turn.world.slots[id].activity = Activity::Waiting,
        None => let_go(turn, id),
        Some(Choice { target: None, .. }) => turn.world.slots[id].activity = Activity::Attaching,
        Some(Choice {
            target: Some(target),
            assignee,
            rules_pick,
        }) => {
            let evidence = choices::evidence_to_send(turn.view(), id, &turn.world.slots[id]);
            let slot = &mut turn.world.slots[id];
            let operation = match (assignee, slot.holds) {
                (Some(_), _) => Operation::Assign,
                (None, true) => Operation::Update,
                (None, false) => Operation::Claim,
            };
            (slot.activity, slot.evidence) = (Activity::Operating(operation, 0), evidence);
            (slot.target, slot.assignee, slot.rules_pick) = (target, assignee, rules_pick);
            // A refusal would tell it what is missing.
            (slot.lacks_prompts, slot.omits_evidence) = (false, false);
        }
    }
}

fn stop_waiting(turn: &mut Turn<impl Observer>, id: SlotId) {
    if !choices::still_owns(turn.view(), id) {
        return abandon(turn, id);
    }
    let slot = &mut turn.world.slots[id];
    slot.evidence = turn.world.tasks[slot.task].record.evidence;
    choose(turn, id);
}

/// Evidence is stored beside the record, so it makes no new version and needs no protocol.
fn give_evidence(turn: &mut Turn<impl Observer>, id: SlotId) {
    let (owner, task) = (turn.setup.team.slots[id], turn.world.slots[id].task);
    let record = turn.world.tasks[task].record;
    let has_task = record.owner.is_none_or(|agent| agent == owner.agent);
    let giver = Giver {
        role: owner.role,
        has_task,
    };
    turn.attach(
        task,
        record
            .evidence
            .after_giving(turn.setup.machine(), record.state, giver),
    );
    if turn.world.slots[id].holds {
        turn.world.slots[id].activity = Activity::Waiting;
    } else {
        let_go(turn, id);
    }
}

/// From now on the agent believes that it holds its task.
#[inline(always)]
pub fn take(turn: &mut Turn<impl Observer>, id: SlotId) {
    let task = turn.world.slots[id].task;
    turn.world.slots[id].holds = true;
    let agent = turn.setup.team.slots[id].agent;
    turn.emit(Event::Took { task, agent });
}

pub fn abandon(turn: &mut Turn<impl Observer>, id: SlotId) {
    if turn.world.slots[id].holds {
        turn.emit(Event::Abandoned(turn.world.slots[id].task));
    }
    let_go(turn, id);
}

pub fn let_go(turn: &mut Turn<impl Observer>, id: SlotId) {
    let slot = std::mem::take(operation::keep_registers(turn, id, Registers::NONE));
    turn.world.unlink(id, slot.task);
    if turn.setup.has_messages {
        messages::clear_message(turn, turn.setup.team.slots[id].agent, slot.task);
    }
    if turn.setup.teamwork.assigns {
        let agent = turn.setup.team.slots[id].agent;
        if assignment::is_assignment(turn.view(), agent, slot.task) {
            turn.emit(Event::StillAssigned(agent));
        }
    }
}
