//! Whoever or whatever can take a step.

use super::{AgentId, HandId, Setup};
use crate::compile::TaskId;
use crate::model::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Actor {
    /// An agent, going on with one of its tasks or looking for one.
    Hand(HandId),
    /// The lease on a task, running out.
    Lease(TaskId),
    /// The timeout on a wait for a marker file.
    GiveUp(HandId),
    /// The end of a time box.
    Timebox,
    Resume(AgentId),
    Crash(AgentId),
    Stall(AgentId),
    Forget(AgentId),
    LoseMessage(AgentId),
    /// These three take the place of a hand's own step.
    Fail(HandId),
    SkipStep(HandId),
    IgnoreWarning(HandId),
}

impl Actor {
    /// The fault as it would strike this hand or its agent. A race is no step, so it has no actor.
    pub fn of_fault(setup: &Setup, fault: Fault, hand: HandId) -> Option<Self> {
        let agent = setup.team.hands[hand].agent;
        Some(match fault {
            Fault::Race => return None,
            Fault::Crash => Self::Crash(agent),
            Fault::Stall => Self::Stall(agent),
            Fault::Forget => Self::Forget(agent),
            Fault::LoseMessage => Self::LoseMessage(agent),
            Fault::Fail => Self::Fail(hand),
            Fault::SkipStep => Self::SkipStep(hand),
            Fault::IgnoreWarning => Self::IgnoreWarning(hand),
        })
    }

    /// The fault whose budget its steps spend.
    #[inline]
    pub fn fault(self) -> Option<Fault> {
        Some(match self {
            Self::Hand(_) | Self::Lease(_) | Self::GiveUp(_) | Self::Timebox | Self::Resume(_) => {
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

    #[inline]
    pub fn hand(self) -> Option<HandId> {
        match self {
            Self::Hand(hand)
            | Self::GiveUp(hand)
            | Self::Fail(hand)
            | Self::SkipStep(hand)
            | Self::IgnoreWarning(hand) => Some(hand),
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
            _ => self.hand().map(|hand| setup.team.hands[hand].agent),
        }
    }
}

/// Everyone who may ever act, in a fixed order.
pub fn actors(setup: &Setup) -> Vec<Actor> {
    let hands = setup.team.hands.ids();
    let leased = setup
        .tasks
        .ids()
        .filter(|_| setup.scenario.protocol.lease.is_some());
    let stalling = setup
        .team
        .agents
        .ids()
        .filter(|_| setup.budget(Fault::Stall) > 0);
    let mut actors: Vec<_> = hands.clone().map(Actor::Hand).collect();
    actors.extend(leased.map(Actor::Lease));
    actors.extend(
        hands
            .clone()
            .filter(|_| setup.teamwork.has_timeouts)
            .map(Actor::GiveUp),
    );
    actors.extend(setup.machine().practices.timebox.map(|_| Actor::Timebox));
    actors.extend(stalling.map(Actor::Resume));
    for budget in &setup.scenario.faults {
        actors.extend(
            hands
                .clone()
                .filter_map(|hand| Actor::of_fault(setup, budget.fault, hand)),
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
