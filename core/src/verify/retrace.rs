//! Turns a path through stored states into steps of the scenario's own agents and tasks.
//!
//! A stored state stands for a world with some elements swapped, and the swaps change from each
//! state to the next. The run is played from the real start, keeping track of where each element
//! has gone.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::conclusion::Caveat;
use super::space::Space;
use super::state::State;
use super::stepper::{Findings, Step, Stepper};
use super::store::{StateNumber, Store};
use super::symmetry::Canonicaliser;
use crate::engine::{self, NamedStep, PropertyId, Touched};
use crate::livelock::wind_down;
use crate::replay::Counterexample;
use crate::timing::{TimedRun, TimerKind};

const SYMMETRY_IS_SOUND: &str = "a world has every move of the state that stands for it";

pub struct Run<'a> {
    space: &'a Space<'a>,
    state: State,
    pub steps: Vec<NamedStep>,
    /// The kinds of the timeouts among the steps that the durations may rule out.
    doubtful: BTreeSet<TimerKind>,
    /// The place that each element of `state` has in the stored state that stands for it.
    places: Vec<usize>,
}

/// Looks past the end of an unfinished search, by letting the agents run on from its first states.
/// A world in which nobody can act proves a violation, however much was left unseen.
pub fn deadlock<'a>(space: &'a Space<'a>, store: &Store, goal: PropertyId) -> Option<Run<'a>> {
    const STEPS_MAX: usize = 200_000;
    let setup = space.setup;
    let is_deadlock = |run: &TimedRun| {
        let picks = |actor| match space.analysis {
            Some(_) => run.picks(actor),
            None => engine::picks(setup, &run.world, actor),
        };
        let can_act = |&actor| !engine::is_fault(actor) && picks(actor) > 0;
        !engine::is_reached(setup, &run.world, goal) && !space.actors.iter().any(can_act)
    };
    let (mut stored, mut effort) = (space.unpacked(), 0);
    let mut trial = TimedRun::new(setup, space.start.world.clone());
    for number in 0..store.len() as StateNumber {
        space.packing.unpack(setup, &store.get(number), &mut stored);
        trial.restart(&stored.state.world);
        effort += wind_down(setup, &mut trial, goal).0.len() + setup.tasks.len();
        if is_deadlock(&trial) && !stored.state.ages.is_late {
            let mut run = Run::to(space, store, number);
            let mut real = TimedRun::of(setup, run.steps.iter().copied());
            run.steps.extend(wind_down(setup, &mut real, goal).0);
            if is_deadlock(&real) {
                return Some(run);
            }
        }
        if effort > STEPS_MAX / space.goals.len() {
            break;
        }
    }
    None
}

impl<'a> Run<'a> {
    /// The run of no steps.
    pub fn new(space: &'a Space<'a>) -> Self {
        let mut state = space.start.clone();
        Self {
            space,
            places: space.pack(&mut state).1,
            state,
            steps: Vec::new(),
            doubtful: BTreeSet::new(),
        }
    }

    pub fn to(space: &'a Space<'a>, store: &Store, state: StateNumber) -> Self {
        let mut run = Self::new(space);
        for pair in store.path_to(state).windows(2) {
            run.follow(&store.get(pair[0]), &store.get(pair[1]));
        }
        run
    }

    /// The run to a state, and on by its move that decides the property.
    pub fn deciding(
        space: &'a Space<'a>,
        store: &Store,
        property: PropertyId,
        from: StateNumber,
    ) -> Self {
        let mut run = Self::to(space, store, from);
        let last = first_move(space, &run.state, |_, decided| {
            decided.contains(&property).then_some(())
        });
        run.make(&last.expect(SYMMETRY_IS_SOUND).0, Some(property));
        run
    }

    pub fn caveat(&self) -> Option<Caveat> {
        let kinds: Vec<_> = self.doubtful.iter().copied().collect();
        let doubt = (!kinds.is_empty()).then_some(Caveat::Doubtful(kinds));
        self.state.ages.is_late.then_some(Caveat::Late).or(doubt)
    }

    /// For a goal, adds what the agents can still do once it is too late.
    pub fn into_counterexample(self, property: PropertyId) -> Counterexample {
        let setup = self.space.setup;
        let aftermath = setup.is_goal(property).then(|| {
            wind_down(
                setup,
                &mut TimedRun::of(setup, self.steps.iter().copied()),
                property,
            )
            .0
        });
        Counterexample {
            property,
            steps: self.steps,
            aftermath: aftermath.unwrap_or_default(),
        }
    }

    /// Leaves out the steps after one that decides the property.
    fn make(&mut self, steps: &[Step], until: Option<PropertyId>) {
        let (source, mut stepper) = (self.state.clone(), Stepper::new(self.space));
        for step in steps {
            self.doubtful.extend(step.doubt);
            let (setup, world) = (self.space.setup, &self.state.world);
            self.steps
                .push(NamedStep::new(setup, world, step.actor, step.pick));
            stepper.take(&source, &mut self.state, step);
            if until.is_some_and(|it| stepper.findings.decided.contains(&it)) {
                break;
            }
        }
    }

    fn follow(&mut self, from: &[u64], to: &[u64]) {
        let (space, mut canonicaliser) = (self.space, self.space.canonicaliser());
        let mut stored = space.unpacked();
        space.packing.unpack(space.setup, from, &mut stored);
        let sorted_into_goal = |canonicaliser: &mut Canonicaliser, state: &mut State| {
            let mut packed = Vec::new();
            canonicaliser.pack(state, None, &mut packed);
            (packed == to).then(|| canonicaliser.places().to_vec())
        };
        let found = first_move(space, &stored.state, |next, _| {
            sorted_into_goal(&mut canonicaliser, next)
        });
        let (_, swaps) = found.expect("a state is a successor of its parent");
        let places: Vec<_> = self.places.iter().map(|&place| swaps[place]).collect();

        // Any move to a like world will do, and the first has the lowest agents and tasks. Where
        // sorting leaves a tie, only the swaps that the search made are sure to reach the goal.
        let found = first_move(space, &self.state, |next, _| {
            sorted_into_goal(&mut canonicaliser, next)
                .or_else(|| (canonicaliser.pack_at(next, &places) == to).then(|| places.clone()))
        });
        let made;
        (made, self.places) = found.expect(SYMMETRY_IS_SOUND);
        self.make(&made, None);
        (space.dead).clear(space.setup, &mut self.state.world, Touched::ALL);
    }
}

/// The first move for which `test` gives something.
fn first_move<T>(
    space: &Space,
    state: &State,
    mut test: impl FnMut(&mut State, &[PropertyId]) -> Option<T>,
) -> Option<(Vec<Step>, T)> {
    let mut first = None;
    let visit = |steps: &[Step], next: &mut State, findings: &Findings| {
        first = test(next, &findings.decided).map(|found| (steps.to_vec(), found));
        match first {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    };
    let mut mover = space.mover().with_every_prefix();
    let _ = mover.each(state, &mut state.clone(), visit);
    first
}
