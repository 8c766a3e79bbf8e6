//! What an agent could do under `routes any`, besides following a shortest route.

use std::cell::LazyCell;

use super::choices::{self, Choice};
use super::{assignment, offers::Offers};
use crate::compile::{EvidenceId, StateId, TaskId};
use crate::engine::store::rules::{Store, StoreMut};
use crate::engine::world::evidence::Giver;
use crate::engine::{
    Activity, Event, EvidenceSet, Health, Observer, Operation, Pick, Slot, SlotId, Turn, View,
    agent, store,
};
use crate::model::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stray {
    /// Asks for a move, with all the evidence that it can give or with none.
    Ask { choice: Choice, withholds: bool },
    /// Gives one piece of evidence. So any part of its evidence can come before a move.
    Give(EvidenceId),
}

/// Every stray that the slot can make now, with its task.
pub fn all(view: View, id: SlotId) -> Vec<(TaskId, Stray)> {
    at_least(view, id, usize::MAX)
}

pub fn nth(view: View, id: SlotId, pick: Pick) -> (TaskId, Stray) {
    at_least(view, id, pick as usize + 1)[pick as usize]
}

/// The first of [`all`]. It goes on to no further task once it has `wanted`.
fn at_least(view: View, id: SlotId, wanted: usize) -> Vec<(TaskId, Stray)> {
    let View { setup, world } = view;
    let (agent, slot) = (setup.team.slots[id].agent, world.slots[id]);
    let mut strays = Vec::new();
    if !setup.agents_stray || world.health[agent] != Health::Up || world.runs_action(agent) {
        return strays;
    }
    match slot.activity {
        Activity::Choosing | Activity::Waiting if slot.holds => add(view, id, &slot, &mut strays),
        Activity::Looking if agent::is_awake(view, agent) && store::is_readable(view) => {
            let is_in_hand = |task| {
                world
                    .slots_on(task)
                    .any(|it| setup.team.slots[it].agent == agent)
            };
            let tasks = world.tasks.ids();
            for task in tasks.filter(|&it| !view.record(it).is_absent && !is_in_hand(it)) {
                let known = Slot::on_seeing(task, view.record(task));
                add(view, id, &known, &mut strays);
                if strays.len() >= wanted {
                    break;
                }
            }
        }
        _ => {}
    }
    strays
}

/// Whether the agent chooses to drop the task, which `finishes` may not rely on.
pub fn gives_up(view: View, id: SlotId, task: TaskId, stray: Stray) -> bool {
    let (states, slot) = (&view.machine().states, slot_for(view, id, task));
    let Stray::Ask {
        choice: Choice {
            target: Some(to), ..
        },
        ..
    } = stray
    else {
        return false;
    };
    states[to].kind == Kind::Dropped && !states[slot.state].has_outcome(to)
}

/// The picks that `finishes` may rely on, and that would not be refused at once.
pub fn fruitful_picks(view: View, id: SlotId) -> Vec<Pick> {
    let is_fruitful = |&(task, stray): &(TaskId, Stray)| {
        let slot = slot_for(view, id, task);
        let is_checked = view.setup.program.checks(operation(&slot));
        !(gives_up(view, id, task, stray) || is_checked && is_refused(view, id, &slot, stray))
    };
    let strays = all(view, id);
    (0..)
        .zip(&strays)
        .filter(|(_, it)| is_fruitful(it))
        .map(|(pick, _)| pick)
        .collect()
}

pub fn make(turn: &mut Turn<impl Observer>, id: SlotId, pick: Pick) {
    let (task, stray) = nth(turn.view(), id, pick);
    let slot = slot_for(turn.view(), id, task);
    agent::show_life(turn, id);
    turn.emit(Event::Strayed {
        gives_up: gives_up(turn.view(), id, task, stray),
    });
    match stray {
        Stray::Give(evidence) => {
            turn.attach(task, EvidenceSet::default().with(evidence));
            if slot.holds {
                turn.world.slots[id].evidence = slot.evidence.with(evidence);
            }
        }
        Stray::Ask { choice, withholds } => {
            if !slot.holds {
                turn.world.link(id, task);
            }
            turn.world.slots[id] = Slot {
                omits_evidence: withholds,
                ..slot
            };
            agent::follow(turn, id, Some(choice));
        }
    }
}

fn slot_for(view: View, id: SlotId, task: TaskId) -> Slot {
    let own = view.world.slots[id];
    match own.holds {
        true => Slot {
            evidence: view.record(task).evidence,
            omits_evidence: false,
            ..own
        },
        false => Slot::on_seeing(task, view.record(task)),
    }
}

/// `known` is the task as the slot knows it.
fn add(view: View, id: SlotId, known: &Slot, strays: &mut Vec<(TaskId, Stray)>) {
    let (task, owner) = (known.task, view.setup.team.slots[id]);
    if !known.holds && !view.is_suited(owner.agent, task) {
        return;
    }
    let pulls = view.setup.teamwork.duties[owner.role].pulls
        && view.machine().roles[owner.role].works_in_phase(view.labels(task).phase);
    let has_task = match known.holds {
        true => choices::still_owns(view, id),
        false => pulls && view.record(task).owner.is_none(),
    };
    // One that has lost its task asks all the same, but cannot give evidence without a move.
    if has_task || !known.holds {
        let (record, giver) = (
            view.record(task),
            Giver {
                role: owner.role,
                has_task,
            },
        );
        let next = record
            .evidence
            .next_to_give(view.machine(), record.state, giver);
        strays.extend(
            next.beyond(record.evidence)
                .map(|it| (task, Stray::Give(it))),
        );
    }
    if has_task || known.holds {
        add_requests(view, id, known, strays);
    }
}

fn add_requests(view: View, id: SlotId, known: &Slot, strays: &mut Vec<(TaskId, Stray)>) {
    let slot = slot_for(view, id, known.task);
    let planned = LazyCell::new(|| planned(view, id, known));
    let has_new_evidence = !slot
        .evidence
        .includes(choices::evidence_to_send(view, id, &slot));
    // A request that is refused in its first step changes nothing, so it need not be tried.
    let checks_first = view.setup.program.checks_first(operation(&slot));
    let is_in_vain = |stray| checks_first && is_refused(view, id, &slot, stray);
    for target in targets(view, id, &slot) {
        for choice in choices::variants(view, id, &Slot { target, ..slot }) {
            let ask = |withholds| Stray::Ask { choice, withholds };
            if !is_in_vain(ask(false)) && !planned.contains(&choice) {
                strays.push((slot.task, ask(false)));
            }
            if has_new_evidence && !is_in_vain(ask(true)) {
                strays.push((slot.task, ask(true)));
            }
        }
    }
}

/// The choices that the slot's own step would offer.
fn planned(view: View, id: SlotId, slot: &Slot) -> Vec<Choice> {
    let is_seen = slot.holds || Offers::new(view.setup, view.world, id).contains(slot.task);
    // A holder that waits goes on only if it is let through, so what it would ask for is a stray.
    if is_seen && slot.activity != Activity::Waiting {
        choices::all(view, id, slot)
    } else {
        Vec::new()
    }
}

fn targets(view: View, id: SlotId, slot: &Slot) -> impl Iterator<Item = StateId> {
    let (states, from, holds) = (&view.setup.machine().states, slot.state, slot.holds);
    let works = view.setup.teamwork.duties[view.setup.team.slots[id].role].works;
    // An active task without an owner is claimed where it is.
    let stays = !holds && states[from].kind == Kind::Active;
    let exits = states[from].exits.iter();
    let exits =
        exits.filter(move |exit| exit.to != from && (holds || !stays && exit.odds.is_none()));
    let may_enter = move |&to: &StateId| match holds {
        true => works,
        false => states[to].kind != Kind::Active || choices::works_in(view, id, to),
    };
    let targets = exits.map(|exit| exit.to).chain(stays.then_some(from));
    targets.filter(may_enter)
}

fn operation(slot: &Slot) -> Operation {
    if slot.holds {
        Operation::Update
    } else {
        Operation::Claim
    }
}

fn is_refused(view: View, id: SlotId, slot: &Slot, stray: Stray) -> bool {
    let Stray::Ask { choice, withholds } = stray else {
        return false;
    };
    let slot = Slot {
        omits_evidence: withholds,
        ..*slot
    };
    choices::request_for(view, id, &slot, choice)
        .is_some_and(|it| assignment::judge(view, &it).is_err())
}
