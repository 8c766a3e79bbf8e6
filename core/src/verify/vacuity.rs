//! Properties that hold only because the scenario has nothing that could violate them.

use crate::engine::{Instruction, PropertyId, Setup};
use crate::model::{Delivery, Enforcement, Property, Scope};

/// Why no step could violate the property, if that is plain without a search.
pub fn reason(setup: &Setup, property: PropertyId) -> Option<&'static str> {
    let PropertyId::Standard(property) = property else {
        return None;
    };
    let (machine, program) = (setup.machine(), &setup.program);
    // The server's rules offer a task in the initial state, whatever its kind.
    let is_settled = |start| start != machine.initial && machine.states[start].kind.is_finished();
    let can_reopen = setup.agents_stray || setup.actions.has_actors();
    if !can_reopen && setup.tasks.iter().all(|task| is_settled(task.start)) {
        return Some("there is no task to do");
    }
    let tasks = &setup.scenario.graph.tasks;
    let (is_out_of_reach, reason) = match property {
        Property::ExclusiveClaim => (setup.team.agents.len() == 1, "there is only one agent"),
        Property::DependencyOrder => (
            tasks.iter().all(|task| task.blockers.is_empty()),
            "no task has a blocker",
        ),
        Property::NoLostUpdate => (
            !program.uses(Instruction::Write(Scope::All)) && !setup.teamwork.creates,
            "the protocol has no `write all`, and no task is created",
        ),
        Property::ReadableStore => (
            ![Scope::Task, Scope::All]
                .into_iter()
                .any(|it| program.uses(Instruction::Truncate(it))),
            "the protocol has no write `in place`",
        ),
        Property::GatesRespected => (
            machine
                .gates
                .iter()
                .all(|gate| gate.enforcement != Enforcement::Reject),
            "the workflow has no rejecting gate",
        ),
        Property::LimitsRespected => (
            machine.states.iter().all(|state| state.limit.is_none())
                && machine.roles.iter().all(|role| role.limit.is_none()),
            "the workflow has no limit",
        ),
        Property::PromptsDelivered => (
            setup.teamwork.prompts.iter().all(|&count| count == 0)
                || setup.scenario.protocol.prompts == Delivery::Assignee,
            "no prompt goes anywhere but to the holder",
        ),
        Property::ReportedDone => (
            setup.scenario.circumstances.watched.is_empty(),
            "the scenario watches no task",
        ),
        _ => return None,
    };
    is_out_of_reach.then_some(reason)
}
