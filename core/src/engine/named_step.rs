//! A step described by what it does. Unlike a pick, it keeps its meaning when other steps are
//! left out, and from one version to the next.

use crate::compile::{StateId, TaskId};
use crate::engine::actions::outcomes;
use crate::engine::agent::choices::Choice;
use crate::engine::agent::strays::{self, Stray};
use crate::engine::agent::{choices, faults};
use crate::engine::world::Slot;
use crate::engine::{Activity, Actor, Offers, Omission, Operation, Pick, Setup, World, picks};
use crate::engine::{Timer, View, store};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedStep {
    pub actor: Actor,
    pub task: Option<TaskId>,
    pub kind: StepKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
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
    Stray(Stray),
    /// The stage of that number of an action.
    Act(u16),
    Outcome(StateId),
    /// The actor is a fault or a timeout, and says all there is to say.
    Happen,
}

impl NamedStep {
    /// Names the step that this pick would take.
    pub fn new(setup: &Setup, world: &World, actor: Actor, pick: Pick) -> Self {
        let view = View { setup, world };
        let kind = match actor {
            Actor::Slot(id) => match world.slots[id].activity {
                Activity::Looking => StepKind::Look,
                Activity::Choosing => {
                    StepKind::Choose(choices::nth(view, id, &world.slots[id], pick))
                }
                Activity::Operating(operation, stage) => StepKind::Stage(operation, stage),
                Activity::Unlocking(..) => StepKind::Unlock,
                Activity::Asking => StepKind::Ask,
                Activity::Awaiting => StepKind::SeeMarker,
                Activity::Marking => StepKind::Mark,
                Activity::Working => StepKind::Work,
                Activity::Waiting => StepKind::StopWaiting,
                Activity::Attaching => StepKind::Attach,
            },
            Actor::Fail(id) => StepKind::Choose(
                choices::other_exits(view, id)
                    .nth(pick as usize)
                    .map(Choice::of_state),
            ),
            Actor::SkipStep(id) => StepKind::Omit(faults::omissions(view, id)[pick as usize]),
            Actor::Stray(id) => {
                let (task, stray) = strays::nth(view, id, pick);
                return Self {
                    actor,
                    task: Some(task),
                    kind: StepKind::Stray(stray),
                };
            }
            Actor::Job(job) => StepKind::Act(job.stage(setup, world)),
            Actor::Outcome(task) => outcomes::open(view, task)
                .nth(pick as usize)
                .map_or(StepKind::Happen, StepKind::Outcome),
            _ => StepKind::Happen,
        };
        let task = match (actor, actor.slot()) {
            (Actor::Expiry(Timer::Lease(task)) | Actor::Outcome(task), _) => Some(task),
            (Actor::Job(job), _) => job.task,
            (_, Some(id)) if kind == StepKind::Look => Offers::new(setup, world, id)
                .task(pick)
                .filter(|_| store::is_readable(view)),
            (_, slot) => slot.and_then(|id| world.slots[id].task()),
        };
        Self { actor, task, kind }
    }

    /// The step that would have led a slot to the request that it is about to begin.
    pub fn choice_made(world: &World, actor: Actor) -> Option<Self> {
        let id = actor.slot()?;
        let Slot {
            activity,
            task,
            target,
            assignee,
            rules_pick,
            ..
        } = world.slots[id];
        let choice = Choice {
            target: Some(target),
            assignee,
            rules_pick,
        };
        let begins =
            matches!(activity, Activity::Operating(operation, 0) if operation != Operation::Create);
        begins.then_some(Self {
            actor: Actor::Slot(id),
            task: Some(task),
            kind: StepKind::Choose(Some(choice)),
        })
    }

    /// The odds of the outcome that it takes or asks for, if it is one.
    pub fn odds(&self, setup: &Setup, world: &World) -> Option<u8> {
        let to = match self.kind {
            StepKind::Outcome(to) => to,
            StepKind::Choose(choice) => choice?.target?,
            _ => return None,
        };
        let from = match self.actor.slot() {
            Some(slot) => world.slots[slot].state,
            None => world.tasks[self.task?].record.state,
        };
        setup.machine().states[from].odds_of(to)
    }

    /// The pick that takes this step, if it can be taken now.
    pub fn pick(&self, setup: &Setup, world: &World) -> Option<Pick> {
        let count = picks(setup, world, self.actor);
        let mut candidates = match (self.actor, self.task) {
            (Actor::Slot(slot), Some(task)) if world.slots[slot].activity == Activity::Looking => {
                let pick = Offers::new(setup, world, slot).pick_for(task)?;
                pick..count.min(pick + 1)
            }
            (Actor::Slot(slot), None) if world.slots[slot].activity == Activity::Looking => {
                0..count.min(1)
            }
            _ => 0..count,
        };
        candidates.find(|&pick| Self::new(setup, world, self.actor, pick) == *self)
    }
}
