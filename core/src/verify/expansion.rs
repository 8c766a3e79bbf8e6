//! Finds the successors of a run of stored states.

use std::ops::ControlFlow;

use super::Limit;
use super::coverage::Coverage;
use super::hash_index::hash;
use super::memory::reserve;
use super::moves::Mover;
use super::packing::{Before, Unpacked};
use super::space::Space;
use super::state::State;
use super::stepper::{Findings, Step};
use super::store::StateNumber;
use super::symmetry::Canonicaliser;
use crate::engine::{self, Actor, Job, PropertyId, World};
use crate::timing::{self, Charges, TimerKind};

/// All that follows from a run of states, in the order of the states and their moves.
#[derive(Default)]
pub struct Expansion {
    pub sources: Vec<Source>,
    pub successors: Vec<Successor>,
    /// The packed successors, end to end.
    pub words: Vec<u64>,
    /// One for each successor, if the space has an analysis.
    pub charges: Vec<Charges>,
    /// The properties that moves decide, each with the move's source.
    pub discoveries: Vec<(PropertyId, StateNumber)>,
    /// Whether some move has several steps.
    pub has_transactions: bool,
    /// For each source in turn, whether it has reached each of the space's goals.
    pub reached: Vec<bool>,
    /// Why some successors were left out, if any were.
    pub limit: Option<Limit>,
}

impl Expansion {
    /// Makes room for one more successor, of so many words and discoveries.
    fn reserve(&mut self, words: usize, discoveries: usize, bytes_max: usize) -> Result<(), Limit> {
        let bytes = size_of_val(&*self.words)
            + size_of_val(&*self.successors)
            + size_of_val(&*self.charges)
            + size_of_val(&*self.discoveries);
        if bytes > bytes_max {
            return Err(Limit::Capacity);
        }
        reserve(&mut self.words, words)?;
        reserve(&mut self.successors, 1)?;
        reserve(&mut self.discoveries, discoveries)
    }
}

pub struct Source {
    pub state: StateNumber,
    pub successors: usize,
    /// For each kind of timer, whether one that runs in this state has waited for others.
    pub has_waited: [bool; TimerKind::ALL.len()],
}

#[derive(Clone, Copy)]
pub struct Successor {
    pub hash: u32,
    pub reliance: Reliance,
}

/// Whether `finishes` and `eventually` may count on a move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reliance {
    Sure,
    /// It is work that ends ahead of an action, which in real time may always come first.
    Racing,
    /// It is a timeout that the durations may rule out.
    Doubtful,
    /// It is a fault, is optional, or comes later than a timeout that must fire first.
    Never,
}

impl Reliance {
    fn of(steps: &[Step], next: &State, findings: &Findings) -> Self {
        let is_fault = |step: &Step| engine::is_fault(step.actor);
        let is_doubtful = |step: &Step| step.doubt.is_some();
        if findings.is_optional || next.ages.is_late || steps.iter().any(is_fault) {
            Self::Never
        } else if steps.iter().any(is_doubtful) {
            Self::Doubtful
        } else {
            Self::Sure
        }
    }
}

/// Has the buffers that one thread reuses from state to state.
pub struct Expander<'a> {
    space: &'a Space<'a>,
    state: Unpacked,
    mover: Mover<'a>,
    canonicaliser: Canonicaliser<'a>,
    /// The actor that begins each move from the present state, if it may be part of a race.
    first_actors: Vec<Actor>,
    /// How many successors the last run of states had.
    latest_successors: usize,
}

impl<'a> Expander<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        Self {
            space,
            state: space.unpacked(),
            mover: space.mover(),
            canonicaliser: space.canonicaliser(),
            first_actors: Vec::new(),
            latest_successors: 0,
        }
    }

    pub fn into_coverage(self) -> Coverage {
        self.mover.into_coverage()
    }

    /// Expands packed states that lie end to end, and have the numbers from `first` on.
    pub fn expand(&mut self, first: StateNumber, states: &[u64], bytes_max: usize) -> Expansion {
        let space @ Space { setup, packing, .. } = self.space;
        let count = states.len() / space.words;
        let mut expansion = Expansion {
            sources: Vec::with_capacity(count),
            reached: Vec::with_capacity(count * space.goals.len()),
            ..Expansion::default()
        };
        // Growing would copy the successors several times. If there is no room, each asks again.
        let expected = self.latest_successors + self.latest_successors / 4;
        let _ = reserve(&mut expansion.words, expected * space.words)
            .and(reserve(&mut expansion.successors, expected));
        let has_races = !space.goals.is_empty() && !setup.actions.steps.is_empty();
        for (state, packed) in (first..).zip(states.chunks_exact(space.words)) {
            packing.unpack(setup, packed, &mut self.state);
            let before = expansion.successors.len();
            self.first_actors.clear();
            let Unpacked {
                state: source,
                vector,
                scratch,
                ..
            } = &mut self.state;
            let add = |steps: &[Step], next: &mut State, findings: &Findings| {
                let decided = &findings.decided;
                if let Err(limit) = expansion.reserve(space.words, decided.len(), bytes_max) {
                    expansion.limit = Some(limit);
                    return ControlFlow::Break(());
                }
                let start = expansion.words.len();
                self.canonicaliser.pack(
                    next,
                    Some(Before { vector, packed }),
                    &mut expansion.words,
                );
                expansion.successors.push(Successor {
                    hash: hash(&expansion.words[start..]),
                    reliance: Reliance::of(steps, next, findings),
                });
                if space.analysis.is_some() {
                    expansion.charges.push(findings.charges);
                }
                if has_races {
                    self.first_actors.push(steps[0].actor);
                }
                expansion.has_transactions |= steps.len() > 1;
                for &property in decided {
                    expansion.discoveries.push((property, state));
                }
                ControlFlow::Continue(())
            };
            if self.mover.each(source, scratch, add).is_break() {
                break;
            }
            if has_races {
                let successors = &mut expansion.successors[before..];
                mark_races(space, &source.world, &self.first_actors, successors);
            }
            expansion.sources.push(Source {
                state,
                successors: expansion.successors.len() - before,
                has_waited: source.ages.have_waited(),
            });
            // A run that the durations rule out need not reach anything.
            let is_reached =
                |&goal| source.ages.is_late || engine::is_reached(setup, &source.world, goal);
            expansion.reached.extend(space.goals.iter().map(is_reached));
        }
        self.latest_successors = expansion.successors.len();
        expansion
    }
}

/// Marks the work among the moves from one world, if an action that can go on there may outrun it.
fn mark_races(space: &Space, world: &World, actors: &[Actor], successors: &mut [Successor]) {
    let setup = space.setup;
    // Under `--timeouts any`, no `for` has to run out.
    let is_certain =
        |job: Job| space.analysis.is_some() || job.definition(setup).delay().is_empty();
    let may_win = |&actor: &Actor| match actor {
        Actor::Job(job) => is_certain(job) && timing::may_outrun_work(setup, world, job),
        _ => false,
    };
    if !actors.iter().any(may_win) {
        return;
    }
    for (&actor, successor) in actors.iter().zip(successors) {
        if successor.reliance == Reliance::Sure && timing::is_work(setup, world, actor) {
            successor.reliance = Reliance::Racing;
        }
    }
}
