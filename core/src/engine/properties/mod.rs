//! The safety properties. They watch the events of each step, and no step knows of them.

pub mod conditions;
pub mod stuck;

use super::store::gates::Attempt;
use super::{
    Abort, AgentId, Cause, Event, EvidenceSet, Observer, Record, Turn, Violation, evaluate,
};
use crate::compile::{StateId, TaskId};
use crate::model::Kind;

#[inline(always)]
pub fn check(turn: &mut Turn<impl Observer>, event: Event) {
    match event {
        Event::Wrote {
            task,
            before,
            after,
            cause,
        } => check_write(turn, task, before, after, cause),
        Event::Writing(task, after) => {
            let before = turn.world.tasks[task].record;
            if turn.setup.gates.may_bar(before.state, after.state) {
                check_gate_conditions(turn, task, before, after);
            }
        }
        Event::Took { task, agent } => check_claim(turn, task, agent),
        Event::Started {
            agent,
            task,
            state,
            lacks_prompts,
        } => check_start(turn, task, lacks_prompts.then_some((agent, state))),
        Event::Refused(Abort::Unreadable) => violate(turn, Violation::ReadHalfWritten),
        _ => {}
    }
}

fn violate(turn: &mut Turn<impl Observer>, violation: Violation) {
    turn.observer.observe(Event::Violated(violation));
}

#[inline(always)]
fn check_write(
    turn: &mut Turn<impl Observer>,
    task: TaskId,
    before: Record,
    after: Record,
    cause: Cause,
) {
    let (setup, machine) = (turn.setup, turn.setup.machine());
    if let Cause::StaleCopy { by } | Cause::IdReused { by } = cause
        && by != task
    {
        violate(turn, Violation::LostUpdate { lost: task, by });
    }
    if after.is_absent {
        return;
    }
    let enters = before.state != after.state || before.is_absent;
    let left = &machine.states[before.state];
    let is_by_exit =
        || matches!(cause, Cause::Request | Cause::Outcome) && left.has_exit(after.state);
    if left.kind == Kind::Done && enters && (is_by_exit() || cause == Cause::Action) {
        // It is open again, and may be completed once more.
        turn.world.tasks[task].ever_completed = false;
    }
    // The writer's own change has an event of its own, which has counted its completion.
    let is_counted = cause == Cause::StaleCopy { by: task };
    if machine.states[after.state].kind == Kind::Done
        && (cause == Cause::Request || enters && !is_counted)
        && std::mem::replace(&mut turn.world.tasks[task].ever_completed, true)
    {
        violate(turn, Violation::SecondCompletion(task));
    }
    if setup.gates.may_bar(before.state, after.state) {
        check_evidence(turn, task, before, after);
    }
    if let Some(limit) = &machine.states[after.state].limit
        && enters
        && turn.world.index.occupancy[after.state] > limit.value
    {
        violate(turn, Violation::StateOverLimit(after.state));
    }
    if let Some(owner) = after.owner
        && before.owner != after.owner
        && let Some(limit) = &machine.roles[setup.team.agents[owner].role].limit
        && turn.world.index.load[owner] > limit.value
    {
        violate(turn, Violation::AgentOverLimit(owner));
    }
}

#[inline(never)]
fn check_evidence(turn: &mut Turn<impl Observer>, task: TaskId, before: Record, after: Record) {
    let setup = turn.setup;
    let attempt = Attempt {
        labels: setup.labels(task),
        from: before.state,
        to: after.state,
        is_claim: after.is_claim_after(before),
        evidence: after.evidence,
    };
    // Conditions are judged before the write.
    if let Some(gate) = setup.gates.barring(setup.machine(), attempt, |_| true) {
        violate(turn, Violation::PassedGate(task, gate));
    }
}

#[inline(never)]
fn check_gate_conditions(
    turn: &mut Turn<impl Observer>,
    task: TaskId,
    before: Record,
    after: Record,
) {
    let setup = turn.setup;
    let attempt = Attempt {
        labels: setup.labels(task),
        from: before.state,
        to: after.state,
        is_claim: after.is_claim_after(before),
        evidence: EvidenceSet(u64::MAX),
    };
    let passes =
        |test: &_| evaluate::passes_with(turn.view(), test, turn.subject(task), after.evidence);
    let is_move = !before.is_absent && !after.is_absent;
    if let Some(gate) = setup
        .gates
        .barring(setup.machine(), attempt, passes)
        .filter(|_| is_move)
    {
        violate(turn, Violation::PassedGate(task, gate));
    }
}

#[inline(always)]
fn check_claim(turn: &mut Turn<impl Observer>, task: TaskId, second: AgentId) {
    let world = &*turn.world;
    let holders = world.slots_on(task).filter(|&id| world.slots[id].holds);
    let mut holders = holders.map(|id| turn.setup.team.slots[id].agent);
    let rival = holders.find(|&agent| agent != second);
    drop(holders);
    if let Some(first) = rival {
        let violation = Violation::DoubleClaim {
            task,
            first,
            second,
        };
        violate(turn, violation);
    }
}

#[inline(always)]
fn check_start(
    turn: &mut Turn<impl Observer>,
    task: TaskId,
    without_prompts: Option<(AgentId, StateId)>,
) {
    if turn.world.index.tasks[task].never_finished > 0 {
        let mut blockers = turn.setup.scenario.graph.tasks[task].blockers.iter();
        let blocker = blockers.find(|&&blocker| !turn.world.tasks[blocker].ever_finished);
        violate(turn, Violation::StartedEarly(task, blocker.copied()));
    }
    if let Some((agent, state)) = without_prompts {
        violate(turn, Violation::WithoutPrompts(agent, state));
    }
}
