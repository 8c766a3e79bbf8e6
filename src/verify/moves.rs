//! Every way to go on from a world.
//!
//! A local step changes nothing that others can see, so any run can put it off until just before
//! the same hand's next step, or leave it out if there is none. Taking the two as one move spares
//! the states between them, and loses no shortest run.

use super::coverage::Coverage;
use crate::engine::{self, Actor, Checked, Event, NamedStep, Observer, Pick, Setup, World};

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub actor: Actor,
    pub pick: Pick,
    /// Whether the actor takes a local step first.
    pub is_merged: bool,
}

impl Move {
    /// How many steps it stands for.
    pub fn length(self) -> u32 {
        1 + u32::from(self.is_merged)
    }

    /// Makes the move, and names its steps.
    pub fn make(self, setup: &Setup, world: &mut World, steps: &mut Vec<NamedStep>) {
        for pick in self.is_merged.then_some(0).into_iter().chain([self.pick]) {
            steps.push(NamedStep::new(setup, world, self.actor, pick));
            engine::step(setup, world, self.actor, pick, &mut ());
        }
    }
}

pub struct Mover<'a> {
    actors: &'a [Actor],
    merges: bool,
    next: World,
    watch: Watch<'a>,
}

/// Gathers what the steps of one move show.
pub struct Watch<'a> {
    setup: &'a Setup,
    coverage: Coverage,
    /// The properties that they violate and, of those that ask for an example, give one.
    pub decided: Vec<Checked>,
    is_silent: bool,
}

impl<'a> Mover<'a> {
    pub fn new(setup: &'a Setup, actors: &'a [Actor], merges: bool, start: &World) -> Self {
        Self {
            actors,
            merges,
            next: start.clone(),
            watch: Watch::new(setup),
        }
    }

    pub fn into_coverage(self) -> Coverage {
        self.watch.coverage
    }

    /// Calls `visit` with each move, the world after it and the properties that it decides, for as
    /// long as that returns true.
    #[inline]
    pub fn each(
        &mut self,
        world: &World,
        mut visit: impl FnMut(Move, &mut World, &[Checked]) -> bool,
    ) {
        let setup = self.watch.setup;
        for &actor in self.actors {
            let mut count = engine::picks(setup, world, actor);
            if count == 0 {
                continue;
            }
            let is_merged = self.merges && self.try_local_step(world, actor);
            if is_merged {
                count = engine::picks(setup, &self.next, actor);
            }
            for pick in 0..count {
                if !is_merged {
                    self.reset(world);
                } else if pick > 0 {
                    self.try_local_step(world, actor);
                }
                self.take(actor, pick);
                let made = Move {
                    actor,
                    pick,
                    is_merged,
                };
                if !visit(made, &mut self.next, &self.watch.decided) {
                    return;
                }
            }
        }
    }

    /// Tells whether the actor's step is local. If so, it has been taken.
    #[inline]
    fn try_local_step(&mut self, world: &World, actor: Actor) -> bool {
        let setup = self.watch.setup;
        engine::local_hand(setup, world, actor).is_some_and(|hand| {
            self.reset(world);
            self.take(actor, 0);
            self.watch.is_silent && engine::went_unnoticed(setup, &self.next, hand)
        })
    }

    #[inline]
    fn reset(&mut self, world: &World) {
        self.next.clone_from(world);
        self.watch.decided.clear();
        self.watch.is_silent = true;
    }

    fn take(&mut self, actor: Actor, pick: Pick) {
        let setup = self.watch.setup;
        self.watch.coverage.note_step(&self.next, actor);
        engine::step(setup, &mut self.next, actor, pick, &mut self.watch);
    }
}

impl<'a> Watch<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        Self {
            setup,
            coverage: Coverage::new(setup),
            decided: Vec::new(),
            is_silent: true,
        }
    }
}

impl Observer for Watch<'_> {
    #[inline(always)]
    fn observe(&mut self, event: Event) {
        self.is_silent = false;
        match event {
            Event::Violated(violation) => self.decided.push(violation.property()),
            Event::Witnessed(id) => self.decided.push(Checked::Own(id)),
            _ => self.coverage.note_event(self.setup, event),
        }
    }
}
