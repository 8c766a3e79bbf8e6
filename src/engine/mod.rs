//! The one definition of what agents and their store can do.
//!
//! A driver asks how many [`picks`] an [`Actor`] has, chooses one, and calls [`step`]. The engine
//! has no clock and no chance of its own, and tells what happened to an [`Observer`].

mod agent;
mod conditions;
mod edges;
mod event;
mod evidence;
mod faults;
mod gates;
mod independence;
mod index;
mod named_step;
mod offers;
mod operation;
mod packing;
mod program;
mod routes;
mod rules;
mod setup;
mod store;
mod stuck;
mod task_set;
mod team;
#[cfg(test)]
mod tests;
mod timeouts;
mod world;

pub use crate::compile::Checked;
pub use agent::{Pace, pace};
pub use conditions::observe_start;
pub use event::{Event, Hindrance, Observer, Violation};
pub use evidence::{EVIDENCE_MAX, EvidenceSet};
pub use gates::Labels;
pub use independence::{hands_are_alike, local_hand, went_unnoticed};
pub use named_step::{Action, NamedStep};
pub use offers::Offers;
pub use packing::{Draft, Packing, Rows};
pub use program::{Instruction, Operation};
pub use rules::{
    AnyRules, Automation, CLAIM_KEYS, COMPLETION_KEYS, Force, Options, Refusal, Request, Rules,
    Standing, Store, StoreMut, Verb, occasions_between, prompt_source,
};
pub use setup::Setup;
pub use stuck::{Wait, is_finished, who_waits};
pub use team::{AgentId, CrewId, HandId};
pub use timeouts::{lease_is_a_gamble, needs_lock, stale_locks};
pub use world::{Activity, Cell, Health, Record, World};

use crate::compile::TaskId;
use crate::model::Fault;
use store::{Turn, View};

/// Whoever or whatever can take the next step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Actor {
    /// An agent, going on with one of its tasks or looking for one.
    Hand(HandId),
    /// The lease on a task, running out.
    Lease(TaskId),
    Crash(AgentId),
    Stall(AgentId),
    Resume(AgentId),
}

impl Actor {
    /// The fault that its steps are, if they are one.
    pub fn fault(self) -> Option<Fault> {
        match self {
            Self::Hand(_) | Self::Lease(_) | Self::Resume(_) => None,
            Self::Crash(_) => Some(Fault::Crash),
            Self::Stall(_) => Some(Fault::Stall),
        }
    }

    pub fn agent(self, setup: &Setup) -> Option<AgentId> {
        match self {
            Self::Hand(hand) => Some(setup.team.hands[hand].agent),
            Self::Lease(_) => None,
            Self::Crash(agent) | Self::Stall(agent) | Self::Resume(agent) => Some(agent),
        }
    }
}

/// Everyone who may ever act, in a fixed order.
pub fn actors(setup: &Setup) -> Vec<Actor> {
    let leased = setup
        .tasks
        .ids()
        .filter(|_| setup.scenario.protocol.lease.is_some());
    let victims = |fault| {
        setup
            .team
            .agents
            .ids()
            .filter(move |_| setup.budget(fault) > 0)
    };
    (setup.team.hands.ids().map(Actor::Hand))
        .chain(leased.map(Actor::Lease))
        .chain(victims(Fault::Stall).map(Actor::Resume))
        .chain(victims(Fault::Stall).map(Actor::Stall))
        .chain(victims(Fault::Crash).map(Actor::Crash))
        .collect()
}

/// Whether the actor's steps are things that go wrong. `finishes` must not depend on them.
pub fn is_fault(actor: Actor) -> bool {
    actor.fault().is_some()
}

/// One of an actor's ways to go on, counted from zero.
pub type Pick = u32;

/// How many ways the actor has to go on. With none, it must wait for somebody else.
#[inline]
pub fn picks(setup: &Setup, world: &World, actor: Actor) -> Pick {
    let view = View { setup, world };
    match actor {
        Actor::Hand(hand) => view.picks(hand),
        Actor::Lease(task) => view.lease_may_expire(task).into(),
        Actor::Crash(agent) => view.can_crash(agent).into(),
        Actor::Stall(agent) => view.can_stall(agent).into(),
        Actor::Resume(agent) => (world.health[agent] == Health::Stalled).into(),
    }
}

/// Takes one step. `pick` must be less than [`picks`].
#[inline]
pub fn step(
    setup: &Setup,
    world: &mut World,
    actor: Actor,
    pick: Pick,
    observer: &mut impl Observer,
) {
    debug_assert!(pick < picks(setup, world, actor));
    let mut turn = Turn {
        setup,
        world,
        observer,
    };
    match actor {
        Actor::Hand(hand) => turn.act(hand, pick),
        Actor::Lease(task) => turn.expire_lease(task),
        Actor::Crash(agent) => turn.crash(agent),
        Actor::Stall(agent) => turn.stall(agent),
        Actor::Resume(agent) => turn.resume(agent),
    }
    if std::mem::take(&mut world.index.has_changed) {
        View { setup, world }.observe_conditions(observer);
    }
}
