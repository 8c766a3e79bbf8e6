//! Whoever or whatever can take a step.

use super::{AgentId, Job, Setup, SlotId, Timer};
use crate::compile::TaskId;
use crate::model::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Actor {
    /// An agent, going on with one of its tasks or looking for one.
    Slot(SlotId),
    /// The same, leaving the shortest routes.
    Stray(SlotId),
    Job(Job),
    /// The world outside, moving a task on.
    Outcome(TaskId),
    /// A timer, running out.
    Expiry(Timer),
    Resume(AgentId),
    Crash(AgentId),
    Stall(AgentId),
    Forget(AgentId),
    LoseMessage(AgentId),
    /// These three take the place of a slot's own step.
    Fail(SlotId),
    SkipStep(SlotId),
    IgnoreWarning(SlotId),
}

impl Actor {
    /// The fault as it would strike this slot or its agent. A race is no step, so it has no actor.
    pub fn of_fault(setup: &Setup, fault: Fault, slot: SlotId) -> Option<Self> {
        let agent = setup.team.slots[slot].agent;
        Some(match fault {
            Fault::Race => return None,
            Fault::Crash => Self::Crash(agent),
            Fault::Stall => Self::Stall(agent),
            Fault::Forget => Self::Forget(agent),
            Fault::LoseMessage => Self::LoseMessage(agent),
            Fault::Fail => Self::Fail(slot),
            Fault::SkipStep => Self::SkipStep(slot),
            Fault::IgnoreWarning => Self::IgnoreWarning(slot),
        })
    }

    /// The fault whose budget its steps spend.
    #[inline]
    pub fn fault(self) -> Option<Fault> {
        Some(match self {
            Self::Slot(_)
            | Self::Stray(_)
            | Self::Job(_)
            | Self::Outcome(_)
            | Self::Expiry(_)
            | Self::Resume(_) => {
                return None;
            }
            Self::Crash(_) => Fault::Crash,
            Self::Stall(_) => Fault::Stall,
            Self::Forget(_) => Fault::Forget,
            Self::LoseMessage(_) => Fault::LoseMessage,
            Self::Fail(_) => Fault::Fail,
            Self::SkipStep(_) => Fault::SkipStep,
            Self::IgnoreWarning(_) => Fault::IgnoreWarning,
        })
    }

    #[inline(always)]
    pub fn slot(self) -> Option<SlotId> {
        match self {
            Self::Slot(slot)
            | Self::Stray(slot)
            | Self::Expiry(Timer::Marker(slot))
            | Self::Fail(slot)
            | Self::SkipStep(slot)
            | Self::IgnoreWarning(slot) => Some(slot),
            _ => None,
        }
    }

    #[inline]
    pub fn agent(self, setup: &Setup) -> Option<AgentId> {
        match self {
            Self::Resume(agent)
            | Self::Crash(agent)
            | Self::Stall(agent)
            | Self::Forget(agent)
            | Self::LoseMessage(agent) => Some(agent),
            Self::Job(job) => job.agent,
            _ => self.slot().map(|slot| setup.team.slots[slot].agent),
        }
    }
}

/// Everyone who may ever act, in a fixed order.
pub fn actors(setup: &Setup) -> Vec<Actor> {
    let slots = setup.team.slots.ids();
    let stalling = setup
        .team
        .agents
        .ids()
        .filter(|_| setup.budget(Fault::Stall) > 0);
    let mut actors: Vec<_> = slots.clone().map(Actor::Slot).collect();
    let timers = Timer::all(setup).into_iter();
    let expiring = timers.filter(|timer| !matches!(timer, Timer::Lock(_) | Timer::Guard(..)));
    actors.extend(expiring.map(Actor::Expiry));
    actors.extend(
        slots
            .clone()
            .filter(|_| setup.agents_stray)
            .map(Actor::Stray),
    );
    actors.extend(Job::all(setup).map(Actor::Job));
    let tasks = setup
        .tasks
        .ids()
        .filter(|_| setup.actions.awaiting_outcome.is_some());
    actors.extend(tasks.map(Actor::Outcome));
    actors.extend(stalling.map(Actor::Resume));
    for budget in &setup.scenario.faults {
        actors.extend(
            slots
                .clone()
                .filter_map(|slot| Actor::of_fault(setup, budget.fault, slot)),
        );
    }
    actors.sort_unstable();
    actors.dedup();
    actors
}

/// Whether the actor's steps are things that go wrong. `finishes` must not depend on them.
#[inline]
pub fn is_fault(actor: Actor) -> bool {
    actor.fault().is_some()
}
