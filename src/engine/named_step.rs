//! A step described by what it does. Unlike a pick, it keeps its meaning when other steps are
//! left out, and from one version to the next.

use super::agent::Choice;
use super::store::View;
use super::{Activity, Actor, Offers, Operation, Pick, Setup, World, picks};
use crate::compile::TaskId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedStep {
    pub actor: Actor,
    pub task: Option<TaskId>,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Look,
    /// Absent when no way on is left.
    Choose(Option<Choice>),
    Stage(Operation, u16),
    Unlock,
    Work,
    StopWaiting,
    Attach,
    /// The actor is a fault or a lease, and says all there is to say.
    Happen,
}

impl NamedStep {
    /// Names the step that this pick would take.
    pub fn new(setup: &Setup, world: &World, actor: Actor, pick: Pick) -> Self {
        let view = View { setup, world };
        let (task, action) = match actor {
            Actor::Hand(id) => {
                let hand = &world.hands[id];
                let found = || {
                    view.is_readable()
                        .then(|| Offers::new(setup, world, id).task(pick))
                };
                let action = match hand.activity {
                    Activity::Looking => Action::Look,
                    Activity::Choosing => Action::Choose(view.choices(id).nth(pick as usize)),
                    Activity::Operating(operation, stage) => Action::Stage(operation, stage),
                    Activity::Unlocking(..) => Action::Unlock,
                    Activity::Working => Action::Work,
                    Activity::Waiting => Action::StopWaiting,
                    Activity::Attaching => Action::Attach,
                };
                (hand.task().or_else(found), action)
            }
            Actor::Lease(task) => (Some(task), Action::Happen),
            Actor::Crash(_) | Actor::Stall(_) | Actor::Resume(_) => (None, Action::Happen),
        };
        Self {
            actor,
            task,
            action,
        }
    }

    /// The pick that takes this step, if it can be taken now.
    pub fn pick(&self, setup: &Setup, world: &World) -> Option<Pick> {
        let count = picks(setup, world, self.actor);
        let mut candidates = match (self.actor, self.task) {
            (Actor::Hand(hand), Some(task)) if world.hands[hand].activity == Activity::Looking => {
                let pick = Offers::new(setup, world, hand).pick_for(task)?;
                pick..count.min(pick + 1)
            }
            (Actor::Hand(hand), None) if world.hands[hand].activity == Activity::Looking => {
                0..count.min(1)
            }
            _ => 0..count,
        };
        candidates.find(|&pick| Self::new(setup, world, self.actor, pick) == *self)
    }
}
