//! Leaves out of a run every step that its violation does not need.

use std::collections::BTreeMap;

use crate::engine::{self, Event, NamedStep, Pick, PropertyId, Setup, StepKind, World};
use crate::livelock::wind_down;
use crate::replay::{Counterexample, Playback};
use crate::timing::TimedRun;

/// Shrinking stops after replaying this many steps, and keeps the best that it has.
const EFFORT_MAX: usize = 3_000_000;

pub fn shrink(
    setup: &Setup,
    start: &World,
    steps: Vec<NamedStep>,
    property: PropertyId,
) -> Counterexample {
    let mut shrinker = Shrinker {
        setup,
        start,
        property,
        run: TimedRun::new(setup, start.clone()),
        effort: 0,
    };
    let Some(mut best) = shrinker.attempt(&steps) else {
        return Counterexample {
            property,
            steps,
            aftermath: Vec::new(),
        };
    };
    let mut chunk = best.steps.len();
    while chunk > 0 {
        let before = best.steps.len();
        best = shrinker.without_chunks(best, chunk);
        // Single steps are tried again for as long as that helps.
        if chunk > 1 || best.steps.len() == before {
            chunk /= 2;
        }
    }
    let mut best = shrinker.attempt(&task_by_task(&best.steps)).unwrap_or(best);
    let mut playback = Playback::of(setup, []);
    best.steps.retain(|&step| playback.play(step).is_some());
    best
}

struct Shrinker<'a> {
    setup: &'a Setup,
    start: &'a World,
    property: PropertyId,
    /// Keeps the steps that make a timeout possible, such as the stall before a lease ends.
    run: TimedRun<'a>,
    effort: usize,
}

impl Shrinker<'_> {
    fn without_chunks(&mut self, mut best: Counterexample, chunk: usize) -> Counterexample {
        let mut end = best.steps.len();
        while end > 0 && self.effort < EFFORT_MAX {
            let start = end.saturating_sub(chunk);
            if let Some(shorter) =
                self.attempt(&[&best.steps[..start], &best.steps[end..]].concat())
            {
                best = shorter;
            }
            end = start.min(best.steps.len());
        }
        best
    }

    /// Takes those of the steps that can still be taken, and sees whether they show the violation.
    /// A choice that made itself is listed too: without other steps, it may have to be made.
    fn attempt(&mut self, candidates: &[NamedStep]) -> Option<Counterexample> {
        self.effort += candidates.len() + self.run.world.tasks.len();
        self.run.restart(self.start);
        let (property, mut steps, mut events) = (self.property, Vec::new(), Vec::new());
        engine::observe_start(self.setup, &self.run.world, &mut events);
        let mut candidates = candidates.iter();
        loop {
            if events
                .drain(..)
                .filter_map(Event::violation)
                .any(|found| found.property() == property)
            {
                return Some(Counterexample {
                    property,
                    steps,
                    aftermath: Vec::new(),
                });
            }
            let Some((step, pick)) = candidates.find_map(|step| Some((step, self.pick(step)?)))
            else {
                break;
            };
            self.run.step(step.actor, pick, &mut events);
            steps.push(*step);
            if !matches!(step.kind, StepKind::Choose(_)) {
                steps.extend(NamedStep::choice_made(&self.run.world, step.actor));
            }
        }
        if !self.setup.is_goal(property) {
            return None;
        }
        let (aftermath, is_stuck) = wind_down(self.setup, &mut self.run, property);
        self.effort += aftermath.len();
        is_stuck.then_some(Counterexample {
            property,
            steps,
            aftermath,
        })
    }

    fn pick(&self, step: &NamedStep) -> Option<Pick> {
        let pick = step.pick(self.setup, &self.run.world)?;
        self.run.permit(step.actor).allows().then_some(pick)
    }
}

/// The same steps with each task's kept together, which reads better where it is possible.
fn task_by_task(steps: &[NamedStep]) -> Vec<NamedStep> {
    let last_mention = steps
        .iter()
        .enumerate()
        .map(|(at, step)| (step.task, at))
        .collect::<BTreeMap<_, _>>();
    let mut numbered: Vec<_> = steps.iter().copied().enumerate().collect();
    numbered.sort_by_key(|&(at, step)| step.task.map_or(at, |_| last_mention[&step.task]));
    numbered.into_iter().map(|(_, step)| step).collect()
}
