//! A step described by what it does. Unlike a pick, it keeps its meaning when other steps are
//! left out, and from one version to the next.

use super::choices::Choice;
use super::store::View;
use super::world::Hand;
use super::{Activity, Actor, Offers, Omission, Operation, Pick, Setup, World, picks};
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
    Ask,
    SeeMarker,
    Mark,
    Omit(Omission),
    /// The actor is a fault or a timeout, and says all there is to say.
    Happen,
}

impl NamedStep {
    /// Names the step that this pick would take.
    pub fn new(setup: &Setup, world: &World, actor: Actor, pick: Pick) -> Self {
        let view = View { setup, world };
        let action = match actor {
            Actor::Hand(id) => match world.hands[id].activity {
                Activity::Looking => Action::Look,
                Activity::Choosing => Action::Choose(view.choice(id, &world.hands[id], pick).1),
                Activity::Operating(operation, stage) => Action::Stage(operation, stage),
                Activity::Unlocking(..) => Action::Unlock,
                Activity::Asking => Action::Ask,
                Activity::Awaiting => Action::SeeMarker,
                Activity::Marking => Action::Mark,
                Activity::Working => Action::Work,
                Activity::Waiting => Action::StopWaiting,
                Activity::Attaching => Action::Attach,
            },
            Actor::Fail(id) => Action::Choose(
                view.other_exits(id)
                    .nth(pick as usize)
                    .map(Choice::of_state),
            ),
            Actor::SkipStep(id) => Action::Omit(view.omissions(id)[pick as usize]),
            _ => Action::Happen,
        };
        let task = match (actor, actor.hand()) {
            (Actor::Lease(task), _) => Some(task),
            (_, Some(id)) if action == Action::Look => Offers::new(setup, world, id)
                .task(pick)
                .filter(|_| view.is_readable()),
            (_, hand) => hand.and_then(|id| world.hands[id].task()),
        };
        Self {
            actor,
            task,
            action,
        }
    }

    /// The step that would have led a hand to the request that it is about to begin.
    pub fn choice_made(world: &World, actor: Actor) -> Option<Self> {
        let id = actor.hand()?;
        let Hand {
            activity,
            task,
            target,
            assignee,
            rules_pick,
            ..
        } = world.hands[id];
        let choice = Choice {
            target: Some(target),
            assignee,
            rules_pick,
        };
        let begins =
            matches!(activity, Activity::Operating(operation, 0) if operation != Operation::Create);
        begins.then_some(Self {
            actor: Actor::Hand(id),
            task: Some(task),
            action: Action::Choose(Some(choice)),
        })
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
