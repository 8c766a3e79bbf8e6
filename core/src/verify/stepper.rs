//! Takes steps from a state, and gathers what they show.

use super::coverage::Coverage;
use super::space::Space;
use super::state::State;
use crate::engine::{self, Accesses, Actor, Event, Observer, Pick, PropertyId, Setup};
use crate::model::ActionTrigger;
use crate::timing::{Charges, Effects, Permit, TimerKind};

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub actor: Actor,
    pub pick: Pick,
    /// The kind of timeout that it needs, if the durations may rule that out.
    pub doubt: Option<TimerKind>,
}

pub struct Stepper<'a> {
    space: &'a Space<'a>,
    /// Of the steps since the last [`reset`](Self::reset).
    pub findings: Findings<'a>,
    steps_taken: usize,
    /// The state before the latest step, if that was not the first and timers have ages.
    earlier: State,
}

pub struct Findings<'a> {
    setup: &'a Setup,
    /// Of every step so far. A reset leaves it alone.
    pub coverage: Coverage,
    effects: Effects,
    pub accesses: Accesses,
    /// The properties that they violate and, of those that ask for an example, give one.
    pub decided: Vec<PropertyId>,
    /// Those of the latest step.
    pub charges: Charges,
    /// Whether one is a `may` action or an agent's choice to drop a task, which no goal relies on.
    pub is_optional: bool,
}

impl<'a> Stepper<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        Self {
            space,
            findings: Findings::new(space.setup),
            steps_taken: 0,
            earlier: space.start.clone(),
        }
    }

    /// The steps that the actor can take, as far as the timers let it.
    #[inline(always)]
    pub fn steps_of(&mut self, state: &State, actor: Actor) -> impl Iterator<Item = Step> + use<> {
        let mut picks = engine::picks(self.space.setup, &state.world, actor);
        let mut doubt = None;
        if let Some(analysis) = self.space.analysis.as_ref().filter(|_| picks > 0) {
            let permit = analysis.permit(&state.world, &state.ages, actor);
            self.findings.coverage.note_permit(permit);
            match permit {
                Permit::Yes => {}
                Permit::Doubtful(kind) => doubt = Some(kind),
                Permit::Withheld(..) | Permit::No(_) => picks = 0,
            }
        }
        (0..picks).map(move |pick| Step { actor, pick, doubt })
    }

    /// Makes `next` equal to `source` again. They may differ only in the rows that either has touched.
    #[inline]
    pub fn reset(&mut self, source: &State, next: &mut State) {
        next.restore(source);
        self.steps_taken = 0;
        self.findings.decided.clear();
        self.findings.is_optional = false;
        self.findings.accesses = Accesses::default();
    }

    /// Takes the step in `next`, which was last reset to `source`.
    #[inline]
    pub fn take(&mut self, source: &State, next: &mut State, step: &Step) {
        let (setup, findings) = (self.space.setup, &mut self.findings);
        let mut before = source;
        if self.steps_taken > 0 && self.space.analysis.is_some() {
            self.earlier.copy_from(next);
            before = &self.earlier;
        }
        self.steps_taken += 1;
        findings.coverage.note_step(setup, &next.world, step.actor);
        findings.effects.clear();
        engine::step(setup, &mut next.world, step.actor, step.pick, findings);
        if let Some(analysis) = &self.space.analysis {
            let worlds = [&before.world, &next.world];
            findings.charges =
                analysis.advance(&mut next.ages, worlds, step.actor, &findings.effects);
            findings.coverage.has_holder_waited |=
                findings.charges[TimerKind::Lease as usize].is_some();
            // A run that cannot happen may show a violation, but never an example.
            if next.ages.is_late {
                findings.decided.retain(|&it| !setup.needs_witness(it));
                next.ages.drop_lower_bounds();
                findings.coverage.has_late_step = true;
            }
        }
    }

    /// Resets, and takes steps that are known to be possible from `source`.
    pub fn replay(&mut self, source: &State, next: &mut State, steps: &[Step]) {
        self.reset(source, next);
        for step in steps {
            self.take(source, next, step);
        }
    }

    /// Takes steps that were possible in another state, and tells whether they all are here.
    pub fn try_to_take(&mut self, source: &State, next: &mut State, steps: &[Step]) -> bool {
        steps.iter().all(|step| {
            let is_possible = step.pick < engine::picks(self.space.setup, &next.world, step.actor);
            if is_possible {
                self.take(source, next, step);
            }
            is_possible
        })
    }
}

impl<'a> Findings<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        Self {
            setup,
            coverage: Coverage::new(setup),
            effects: Effects::default(),
            accesses: Accesses::default(),
            decided: Vec::new(),
            charges: Charges::default(),
            is_optional: false,
        }
    }
}

impl Observer for Findings<'_> {
    #[inline(always)]
    fn observe(&mut self, event: Event) {
        self.effects.observe(event);
        self.accesses.observe(event);
        match event {
            Event::Violated(violation) => self.decided.push(violation.property()),
            Event::Witnessed(id) => self.decided.push(PropertyId::Own(id)),
            Event::Strayed { gives_up } => self.is_optional |= gives_up,
            Event::Began(id) => {
                self.is_optional |= matches!(
                    self.setup.machine().actions[id].trigger,
                    ActionTrigger::May(_)
                );
                self.coverage.note_event(self.setup, event);
            }
            _ => self.coverage.note_event(self.setup, event),
        }
    }
}
