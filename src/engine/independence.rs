//! What a search may assume about the steps, in order to try fewer orders of them.
//!
//! These answers must stay true as the steps change. The tests that compare the reduced search with
//! the plain one hold them to that.

use super::{Activity, Actor, HandId, Setup, World, needs_lock};
use crate::compile::TaskId;
use crate::model::Fault;

/// The hand whose step this is, if that step has one pick, can always be taken, and neither reads
/// nor writes anything but the hand itself.
#[inline]
pub fn local_hand(setup: &Setup, world: &World, actor: Actor) -> Option<HandId> {
    let Actor::Hand(hand) = actor else {
        return None;
    };
    let is_local = match world.hands[hand].activity {
        Activity::Working => is_work_private(setup, world.hands[hand].task),
        Activity::Operating(operation, stage) => {
            let stages = &setup.program.stages(operation)[usize::from(stage)..];
            stages.len() > 1 && stages[0].instructions.is_empty()
        }
        _ => false,
    };
    // Whether a lease may run out, or must, depends on how far its holder has come.
    (is_local && setup.scenario.protocol.lease.is_none()).then_some(hand)
}

/// Whether nobody else can tell that the hand has just taken a local step.
#[inline]
pub fn went_unnoticed(setup: &Setup, world: &World, hand: HandId) -> bool {
    // The locks of an agent that waits, for another lock or for anything else, can go stale.
    let may_wait = || world.hands[hand].activity.polls() || needs_lock(setup, world, hand);
    world.hands[hand].task().is_some() && !(has_timeouts(setup) && may_wait())
}

/// Whether it makes no difference which of its hands an agent uses for a task.
pub fn hands_are_alike(setup: &Setup) -> bool {
    // A timeout asks what an agent is waiting for, and goes by its first hand that waits.
    !has_timeouts(setup) || setup.program.all_stages().all(|it| it.locks.is_empty())
}

/// Whether the end of the work reads nothing shared, and nothing can strike in its place.
#[inline]
fn is_work_private(setup: &Setup, task: TaskId) -> bool {
    let strikes_work = |fault| matches!(fault, Fault::Fail | Fault::SkipStep);
    !setup.teamwork.has_ceremony
        && setup.machine().practices.timebox.is_none()
        && setup.edges.children(task).is_empty()
        && !setup
            .scenario
            .faults
            .iter()
            .any(|budget| strikes_work(budget.fault))
        && setup
            .machine()
            .roles
            .iter()
            .zip(setup.teamwork.posts.iter())
            .all(|(role, post)| !post.works || role.duties.assigns.is_empty())
}

#[inline]
fn has_timeouts(setup: &Setup) -> bool {
    setup.timeouts.longest.millis > 0
}
