//! The driver that takes steps that are already known.

use crate::engine::{self, Event, NamedStep, PropertyId, Setup, Violation, World};
use crate::timing::TimedRun;

/// Steps that lead from the start to a violation.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub property: PropertyId,
    pub steps: Vec<NamedStep>,
    /// For `finishes` and `eventually`: what the agents can still do afterwards, until they stop or go in circles.
    pub aftermath: Vec<NamedStep>,
}

impl Counterexample {
    pub fn all_steps(&self) -> impl Iterator<Item = NamedStep> {
        self.steps.iter().chain(&self.aftermath).copied()
    }
}

/// A step, and what came of it.
#[derive(Clone, Debug)]
pub struct PlayedStep {
    pub step: NamedStep,
    pub events: Vec<Event>,
    /// In percent, if chance picked an outcome in it.
    pub odds: Option<u8>,
}

/// A run, played from the start.
pub struct Playback<'a> {
    pub setup: &'a Setup,
    pub world: World,
    pub played: Vec<PlayedStep>,
}

impl<'a> Playback<'a> {
    /// Stops at a step that cannot be taken.
    pub fn of(setup: &'a Setup, steps: impl IntoIterator<Item = NamedStep>) -> Self {
        let mut playback = Self {
            setup,
            world: World::new(setup),
            played: Vec::new(),
        };
        for step in steps {
            if playback.play(step).is_none() {
                break;
            }
        }
        playback
    }

    pub fn violations(&self) -> impl Iterator<Item = Violation> {
        let mut at_start = Vec::new();
        engine::observe_start(self.setup, &World::new(self.setup), &mut at_start);
        let later = self
            .played
            .iter()
            .flat_map(|taken| taken.events.iter().copied());
        at_start
            .into_iter()
            .chain(later)
            .filter_map(Event::violation)
    }

    /// The same run, with bounds on the ages of its timers.
    pub fn timed(&self) -> TimedRun<'a> {
        TimedRun::of(self.setup, self.played.iter().map(|taken| taken.step))
    }

    /// Takes the step, if it can be taken now.
    pub fn play(&mut self, step: NamedStep) -> Option<&PlayedStep> {
        let pick = step.pick(self.setup, &self.world)?;
        let (mut events, odds) = (Vec::new(), step.odds(self.setup, &self.world));
        engine::step(self.setup, &mut self.world, step.actor, pick, &mut events);
        self.played.push(PlayedStep { step, events, odds });
        self.played.last()
    }
}
