//! One run without a clock, whose timeouts fire only where the durations may allow it.

use super::{Ages, Analysis, Effects, FOR_EVER, PerKind, Permit, TimerKind};
use crate::engine::{self, Actor, Event, NamedStep, Observer, Pick, Setup, Timer, World};

#[derive(Debug)]
pub struct TimedRun<'a> {
    pub world: World,
    pub ages: Ages,
    /// Absent if the scenario has no timer.
    analysis: Option<Analysis<'a>>,
    setup: &'a Setup,
    /// Kept one step behind `world`, which is cheaper than a copy for each step.
    before: World,
}

impl<'a> TimedRun<'a> {
    /// Only a search can bound how long timers wait, so this takes them to wait for any time.
    pub fn new(setup: &'a Setup, world: World) -> Self {
        Self::with_waits(setup, world, [FOR_EVER; TimerKind::ALL.len()])
    }

    /// Takes those of the steps that the engine offers, whatever their timers' ages.
    pub fn of(setup: &'a Setup, steps: impl IntoIterator<Item = NamedStep>) -> Self {
        let mut run = Self::new(setup, World::new(setup));
        for step in steps {
            if let Some(pick) = step.pick(setup, &run.world) {
                run.step(step.actor, pick, &mut Vec::new());
            }
        }
        run
    }

    pub fn with_waits(setup: &'a Setup, world: World, waits: PerKind) -> Self {
        let has_timers = !Timer::all(setup).is_empty();
        let analysis = has_timers.then(|| Analysis::new(setup, waits));
        Self {
            ages: (analysis.as_ref()).map_or_else(Ages::default, |it| it.start(&world)),
            analysis,
            setup,
            before: world.clone(),
            world,
        }
    }

    /// Goes back to a world in which every timer has just started.
    pub fn restart(&mut self, world: &World) {
        self.world.clone_from(world);
        if let Some(analysis) = &self.analysis {
            self.before.clone_from(world);
            self.ages = analysis.start(world);
        }
    }

    pub fn permit(&self, actor: Actor) -> Permit {
        let analysis = self.analysis.as_ref();
        analysis.map_or(Permit::Yes, |it| it.permit(&self.world, &self.ages, actor))
    }

    /// Like [`engine::picks`], with none for a step whose timeouts cannot have passed.
    pub fn picks(&self, actor: Actor) -> Pick {
        match engine::picks(self.setup, &self.world, actor) {
            picks if picks > 0 && self.permit(actor).allows() => picks,
            _ => 0,
        }
    }

    /// Whether the timer is certain to run out before its attendant's next step ends.
    pub fn must_expire(&self, timer: Timer) -> bool {
        self.ages.of(timer).shortest == FOR_EVER
    }

    /// Takes the step even if it is not permitted, and adds its events to the list.
    pub fn step(&mut self, actor: Actor, pick: Pick, events: &mut Vec<Event>) {
        let earlier = events.len();
        engine::step(self.setup, &mut self.world, actor, pick, events);
        if let Some(analysis) = &self.analysis {
            let mut effects = Effects::default();
            events[earlier..].iter().for_each(|&it| effects.observe(it));
            analysis.advance(&mut self.ages, [&self.before, &self.world], actor, &effects);
            let after = events.len();
            engine::step(self.setup, &mut self.before, actor, pick, events);
            events.truncate(after);
        }
    }
}
