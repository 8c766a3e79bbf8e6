//! A run that its caller steers, one step at a time.

mod moment;
mod timeline;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Error;
use crate::engine::{self, NamedStep, Setup, World};
use crate::replay::{Playback, PlayedStep};
use crate::report::runs::narration::Narrator;
use crate::simulate;
use crate::trace::Line;

/// Of a longer simulated run, only the beginning is kept.
const FOLLOWED_STEPS_MAX: usize = 20_000;

/// A list of steps, and a position in it. There is no clock: any possible step may come next.
#[derive(Debug)]
pub struct Session {
    setup: Setup,
    entries: Vec<Entry>,
    position: usize,
    /// The world once the steps before `position` have been taken.
    world: World,
    /// The steps that the simulated run has beyond `entries`.
    left_out: usize,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    step: NamedStep,
    /// When the simulator took it.
    millis: Option<u64>,
}

impl Session {
    pub(super) fn new(setup: Setup) -> Self {
        Self {
            world: World::new(&setup),
            setup,
            entries: Vec::new(),
            position: 0,
            left_out: 0,
        }
    }

    /// Takes a step at the position, in place of all the steps after it. The step is one of the
    /// `choices` of a [`moment`](Self::moment), or an entry of a report's `trace`.
    pub fn step(&mut self, step: &Value) -> Result<(), Error> {
        let line = Line::deserialize(step)
            .map_err(|error| Error::Usage(format!("that is not a step: {error}")))?;
        let Some(step) = self.possible(&line) else {
            let (number, label) = (self.position + 1, json!(line.label));
            let message = format!("step {number} cannot be taken at this point: {label}");
            return Err(Error::Usage(message));
        };
        self.cut();
        self.entries.push(Entry { step, millis: None });
        self.seek(self.entries.len());
        Ok(())
    }

    /// Removes the step before the position, if there is one, and all the steps after it.
    pub fn undo(&mut self) {
        self.seek(self.position.saturating_sub(1));
        self.cut();
    }

    /// Replaces the steps with those of the simulated run with this seed, and goes to the start.
    pub fn follow(&mut self, seed: u64) {
        self.seek(0);
        let run = simulate::timeline(&self.setup, seed);
        self.left_out = run.len().saturating_sub(FOLLOWED_STEPS_MAX);
        let entries = run.into_iter().map(|(millis, step)| Entry {
            step,
            millis: Some(millis),
        });
        self.entries = entries.take(FOLLOWED_STEPS_MAX).collect();
    }

    /// Goes to just after this many steps, or to the end if there are fewer. It removes none.
    pub fn seek(&mut self, position: usize) {
        let position = position.min(self.entries.len());
        if position < self.position {
            (self.world, self.position) = (World::new(&self.setup), 0);
        }
        for entry in &self.entries[self.position..position] {
            let pick = entry.step.pick(&self.setup, &self.world);
            let pick = pick.expect("it was taken from this world before");
            engine::step(
                &self.setup,
                &mut self.world,
                entry.step.actor,
                pick,
                &mut Vec::new(),
            );
        }
        self.position = position;
    }

    fn cut(&mut self) {
        self.entries.truncate(self.position);
        self.left_out = 0;
    }

    fn possible(&self, Line { label, .. }: &Line) -> Option<NamedStep> {
        let (setup, world) = (&self.setup, &self.world);
        let mut actors = engine::actors(setup);
        actors.retain(|actor| {
            actor.agent(setup).map(|agent| setup.agent_name(agent)) == label.agent.as_deref()
        });
        let mut steps = actors.into_iter().flat_map(|actor| {
            let picks = 0..engine::picks(setup, world, actor);
            picks.map(move |pick| NamedStep::new(setup, world, actor, pick))
        });
        steps.find(|&step| {
            let events = Vec::new();
            Line::new(
                setup,
                &PlayedStep {
                    step,
                    events,
                    odds: None,
                },
            )
            .label
                == *label
        })
    }

    /// A playback that goes on from the position, and leaves the session as it is.
    fn fork(&self) -> Playback<'_> {
        let mut playback = Playback::of(&self.setup, []);
        playback.world.clone_from(&self.world);
        playback
    }
}

/// A step as a report's `trace` has it, with a sentence for each violation that it brings about.
fn step_json(setup: &Setup, taken: &PlayedStep) -> Value {
    let narrator = Narrator { setup };
    let violations = taken.events.iter().filter_map(|event| event.violation());
    let mut step = json!(Line::new(setup, taken));
    step["text"] = narrator.phrases(taken).join(", ").into();
    step["fault"] = engine::is_fault(taken.step.actor).into();
    step["explanation"] = violations.map(|it| narrator.violation(it)).collect();
    step
}
