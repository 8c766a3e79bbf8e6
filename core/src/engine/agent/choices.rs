//! The ways in which an agent can go on with a task, and the requests that they make.

use std::cell::Cell;
use std::ops::ControlFlow::{self, Break, Continue};

use crate::compile::StateId;
use crate::engine::View;
use crate::engine::agent::usual_choices::UsualChoices;
use crate::engine::agent::{affinity, assignment, offers};
use crate::engine::setup::routes::{Move, Plan};
use crate::engine::store::rules::{Options, Request, Rules, Store, Verb};
use crate::engine::world::Slot;
use crate::engine::world::evidence::Giver;
use crate::engine::{AgentId, EvidenceSet, Pick, SlotId};
use crate::model::Kind;

/// One way to go on with a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    /// Absent when the agent only gives evidence.
    pub target: Option<StateId>,
    pub assignee: Option<AgentId>,
    pub rules_pick: u16,
}

impl Choice {
    pub fn of_state(target: StateId) -> Self {
        Self {
            target: Some(target),
            ..Self::default()
        }
    }
}

/// The plan for a slot's task, if the task is as `slot` describes it.
#[inline(always)]
pub fn plan<'a>(view: View<'a>, id: SlotId, slot: &Slot) -> &'a Plan {
    let (routes, class) = (&view.setup.routes, view.setup.tasks[slot.task].class);
    let holder = slot.holds.then_some(view.setup.team.slots[id].role);
    let values = view.record(slot.task).values;
    &routes.plans[routes.find(class, slot.state, holder, (slot.evidence, values))]
}

pub fn count(view: View, id: SlotId, slot: &Slot) -> Pick {
    let mut count = 0;
    let _ = each_choice(view, id, slot, |_| {
        count += 1;
        Continue(())
    });
    count
}

pub fn nth(view: View, id: SlotId, slot: &Slot, pick: Pick) -> Option<Choice> {
    let mut earlier = 0..pick;
    let found = each_choice(view, id, slot, |choice| match earlier.next() {
        Some(_) => Continue(()),
        None => Break(choice),
    });
    found.break_value()
}

/// How many choices a slot has, counted only as far as two.
pub enum HowMany {
    None,
    One(Choice),
    Several,
}

#[inline(always)]
pub fn how_many(view: View, id: SlotId, slot: &Slot) -> HowMany {
    match usual(view, id, slot) {
        Some(UsualChoices::Move(target)) => HowMany::One(Choice::of_state(target)),
        usual => how_many_one_by_one(view, id, slot, usual),
    }
}

#[inline(never)]
fn how_many_one_by_one(
    view: View,
    id: SlotId,
    slot: &Slot,
    usual: Option<UsualChoices>,
) -> HowMany {
    let mut first = None;
    let visited = list_or_search(view, id, slot, usual, |choice| {
        match first.replace(choice) {
            None => Continue(()),
            Some(_) => Break(choice),
        }
    });
    match visited {
        Continue(()) => first.map_or(HowMany::None, HowMany::One),
        Break(_) => HowMany::Several,
    }
}

pub fn all(view: View, id: SlotId, slot: &Slot) -> Vec<Choice> {
    collect(view, id, slot, usual(view, id, slot))
}

fn collect(view: View, id: SlotId, slot: &Slot, usual: Option<UsualChoices>) -> Vec<Choice> {
    let mut choices = Vec::new();
    let _ = list_or_search(view, id, slot, usual, |choice| {
        choices.push(choice);
        Continue(())
    });
    choices
}

/// Visits the choices in the order of their picks, until `visit` breaks off.
pub fn each_choice(
    view: View,
    id: SlotId,
    slot: &Slot,
    visit: impl FnMut(Choice) -> ControlFlow<Choice>,
) -> ControlFlow<Choice> {
    list_or_search(view, id, slot, usual(view, id, slot), visit)
}

fn usual(view: View, id: SlotId, slot: &Slot) -> Option<UsualChoices> {
    let usual = UsualChoices::of(view, id, slot);
    debug_assert!(
        usual.is_none() || collect(view, id, slot, usual) == collect(view, id, slot, None)
    );
    usual
}

/// Visits the usual choices if there are any, and otherwise searches.
#[inline(always)]
fn list_or_search(
    view: View,
    id: SlotId,
    slot: &Slot,
    usual: Option<UsualChoices>,
    mut visit: impl FnMut(Choice) -> ControlFlow<Choice>,
) -> ControlFlow<Choice> {
    match usual {
        Some(usual) => usual.each(view, id, slot, visit),
        None => search(view, id, slot, &mut visit),
    }
}

/// Visits the choices by the general method, which asks the gates and the rules about each move.
fn search(
    view: View,
    id: SlotId,
    slot: &Slot,
    mut visit: &mut dyn FnMut(Choice) -> ControlFlow<Choice>,
) -> ControlFlow<Choice> {
    if slot.holds && view.has_open_children(slot.task) && works_in(view, id, slot.state) {
        return way_to_release(view, id, slot).map_or(Continue(()), visit);
    }
    if view.setup.has_outcomes || view.setup.gates.has_conditions {
        return each_open_choice(view, id, slot, &mut visit);
    }
    for planned in &plan(view, id, slot).moves {
        each_way_to_make(view, id, slot, planned, &mut visit)?;
    }
    Continue(())
}

/// The outcomes of a holder's work or, without any, the shortest routes. No gate bars any of them.
#[inline(never)]
fn each_open_choice(
    view: View,
    id: SlotId,
    slot: &Slot,
    visit: &mut impl FnMut(Choice) -> ControlFlow<Choice>,
) -> ControlFlow<Choice> {
    let has_found = Cell::new(false);
    let mut visit_if_open = |choice| {
        if is_barred(view, id, slot, choice) {
            return Continue(());
        }
        has_found.set(true);
        visit(choice)
    };
    if slot.holds && works_in(view, id, slot.state) {
        for (target, _) in view.machine().states[slot.state].outcomes() {
            variants(view, id, &Slot { target, ..*slot }).try_for_each(&mut visit_if_open)?;
        }
    }
    if has_found.get() {
        return Continue(());
    }
    let plan = plan(view, id, slot);
    for moves in std::iter::once(&plan.moves).chain(&plan.detours) {
        for planned in moves {
            each_way_to_make(view, id, slot, planned, &mut visit_if_open)?;
        }
        if has_found.get() {
            break;
        }
    }
    Continue(())
}

#[inline(always)]
fn is_barred(view: View, id: SlotId, slot: &Slot, choice: Choice) -> bool {
    let is_ungated = |to| view.setup.gates.is_ungated(view, slot.task, to);
    !choice.target.is_none_or(is_ungated) && fails_a_gate(view, id, slot, choice)
}

#[inline(never)]
fn fails_a_gate(view: View, id: SlotId, slot: &Slot, choice: Choice) -> bool {
    let gates = &view.setup.gates;
    // An agent that leaves out its evidence does not notice, and asks as if it had given it.
    let diligent = Slot {
        omits_evidence: false,
        lacks_prompts: false,
        ..*slot
    };
    request_for(view, id, &diligent, choice).is_some_and(|request| {
        let goal = (request.to, request.is_claim());
        gates
            .barring_now(view, request.subject(), goal, request.evidence)
            .is_some()
    })
}

#[inline(always)]
fn each_way_to_make(
    view: View,
    id: SlotId,
    slot: &Slot,
    planned: &Move,
    visit: &mut impl FnMut(Choice) -> ControlFlow<Choice>,
) -> ControlFlow<Choice> {
    let owner = view.setup.team.slots[id];
    if planned.role != owner.role {
        return Continue(());
    }
    let Some((verb, target)) = planned.request else {
        return visit(Choice::default());
    };
    // The list of ready work shows which states are full, but a worker does not look at it.
    if matches!(verb, Verb::Claim | Verb::Advance | Verb::Assign)
        && target != slot.state
        && !offers::has_room(view, target)
    {
        return Continue(());
    }
    let asking = |assignee| Slot {
        target,
        assignee,
        ..*slot
    };
    match planned.assignee {
        Some(role) => assignment::assignees(view, id, slot, role).try_for_each(|agent| {
            variants(view, id, &asking(Some(agent))).try_for_each(&mut *visit)
        }),
        None if slot.holds || affinity::admits(view, owner.agent, slot.task) => {
            variants(view, id, &asking(None)).try_for_each(visit)
        }
        None => Continue(()),
    }
}

/// One choice for each way in which the rules may settle the slot's request.
#[inline(always)]
pub fn variants(view: View, id: SlotId, slot: &Slot) -> impl Iterator<Item = Choice> + use<> {
    let (target, assignee) = (Some(slot.target), slot.assignee);
    let rules_picks = 0..view.setup.rules.picks(&view, || request(view, id, slot));
    rules_picks.map(move |rules_pick| Choice {
        target,
        assignee,
        rules_pick,
    })
}

/// A holder whose task has open children waits for them, unless its role gives the task back.
pub fn way_to_release(view: View, id: SlotId, slot: &Slot) -> Option<Choice> {
    let machine = view.machine();
    let releases = machine.roles[view.setup.team.slots[id].role]
        .duties
        .releases_parents;
    (releases && machine.states[slot.state].has_exit(machine.disconnect))
        .then(|| Choice::of_state(machine.disconnect))
}

/// Whether the slot's agent does the work on a task that it holds in this state.
#[inline(always)]
pub fn works_in(view: View, id: SlotId, state: StateId) -> bool {
    view.setup.works_in(view.setup.team.slots[id].role, state)
}

#[inline(always)]
pub fn request(view: View, id: SlotId, slot: &Slot) -> Request {
    let verb = match (slot.holds, works_in(view, id, slot.target)) {
        _ if slot.assignee.is_some() => Verb::Assign,
        (false, true) => Verb::Claim,
        (false, false) => Verb::Advance,
        (true, true) => Verb::Continue,
        (true, false) => Verb::Release,
    };
    Request {
        caller: view.setup.team.slots[id].agent,
        task: slot.task,
        verb,
        from: slot.state,
        to: slot.target,
        evidence: slot.evidence,
        pick: slot.rules_pick,
        // task-graph-mcp gives the task to the caller if an assignment names an active state.
        options: Options {
            assignee: slot.assignee,
            omits_state: verb == Verb::Assign,
            cascade: true,
            ..Options::default()
        },
    }
}

/// The request that a choice leads to, unless it only gives evidence.
pub fn request_for(view: View, id: SlotId, slot: &Slot, choice: Choice) -> Option<Request> {
    let asking = Slot {
        target: choice.target?,
        assignee: choice.assignee,
        rules_pick: choice.rules_pick,
        evidence: evidence_to_send(view, id, slot),
        ..*slot
    };
    Some(request(view, id, &asking))
}

/// The evidence that the agent can give and knows that it should. What it has only seen is not sent.
pub fn evidence_to_send(view: View, id: SlotId, slot: &Slot) -> EvidenceSet {
    if view.machine().evidence.is_empty() || slot.omits_evidence {
        EvidenceSet::default()
    } else {
        with_own_evidence(view, id, slot)
    }
}

#[inline(never)]
fn with_own_evidence(view: View, id: SlotId, slot: &Slot) -> EvidenceSet {
    let role = view.setup.team.slots[id].role;
    let givable = &view.setup.teamwork.givable;
    let possible = givable
        .without_prerequisites(role, slot.state)
        .unwrap_or_else(|| {
            let giver = Giver {
                role,
                has_task: true,
            };
            slot.evidence.all_to_give(view.machine(), slot.state, giver)
        });
    match slot.lacks_prompts {
        true => possible.intersection(view.setup.teamwork.own_evidence),
        false => possible,
    }
}

pub fn still_owns(view: View, id: SlotId) -> bool {
    let slot = &view.world.slots[id];
    let record = view.record(slot.task);
    record.owner == Some(view.setup.team.slots[id].agent) && record.state == slot.state
}

/// A waiting holder's slot, as it would be if it read its task now.
pub fn after_rereading(view: View, id: SlotId) -> Slot {
    let slot = view.world.slots[id];
    Slot {
        evidence: view.record(slot.task).evidence,
        ..slot
    }
}

/// The request that a waiting holder would make for a choice, unless it only gives evidence.
pub fn awaited_request(view: View, id: SlotId, slot: &Slot, choice: Choice) -> Option<Request> {
    let rules_pick = slot.rules_pick;
    request_for(
        view,
        id,
        slot,
        Choice {
            rules_pick,
            ..choice
        },
    )
}

pub fn can_stop_waiting(view: View, id: SlotId) -> bool {
    let slot = after_rereading(view, id);
    let stop_if_accepted = |choice| match awaited_request(view, id, &slot, choice) {
        Some(request) if view.setup.rules.judge(&view, &request).is_err() => Continue(()),
        _ => Break(choice),
    };
    !still_owns(view, id) || each_choice(view, id, &slot, stop_if_accepted).is_break()
}

/// The exits from the slot's state that lead off its route, and neither to a done state nor to an
/// outcome.
pub fn other_exits<'a>(view: View<'a>, id: SlotId) -> impl Iterator<Item = StateId> + use<'a> {
    let (states, slot) = (&view.setup.machine().states, &view.world.slots[id]);
    let moves = &plan(view, id, slot).moves;
    let is_on_route = move |to| {
        moves
            .iter()
            .any(|planned| planned.request.is_some_and(|(_, target)| target == to))
    };
    let from = slot.state;
    let exits = states[from].exits.iter().map(|exit| exit.to);
    exits.filter(move |&to| {
        to != from
            && states[to].kind != Kind::Done
            && !is_on_route(to)
            && !states[from].has_outcome(to)
    })
}
