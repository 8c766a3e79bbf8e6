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
use crate::engine::{self, PropertyId};
use crate::timing::{Charges, TimerKind};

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

/// One thread's room to work in.
pub struct Expander<'a> {
    space: &'a Space<'a>,
    state: Unpacked,
    mover: Mover<'a>,
    canonicaliser: Canonicaliser<'a>,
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
            latest_successors: 0,
        }
    }

    pub fn into_coverage(self) -> Coverage {
        self.mover.into_coverage()
    }

    /// Expands packed states that lie end to end, and have the numbers from `first` on.
    pub fn expand(&mut self, first: StateNumber, states: &[u64], bytes_max: usize) -> Expansion {
        let space @ Space { setup, packing, .. } = self.space;
        let mut expansion = Expansion::default();
        // Growing would copy the successors several times. If there is no room, each asks again.
        let expected = self.latest_successors + self.latest_successors / 4;
        let _ = reserve(&mut expansion.words, expected * space.words)
            .and(reserve(&mut expansion.successors, expected));
        for (state, packed) in (first..).zip(states.chunks_exact(space.words)) {
            packing.unpack(setup, packed, &mut self.state);
            let before = expansion.successors.len();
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
                expansion.has_transactions |= steps.len() > 1;
                for &property in decided {
                    expansion.discoveries.push((property, state));
                }
                ControlFlow::Continue(())
            };
            if self.mover.each(source, scratch, add).is_break() {
                break;
            }
            expansion.sources.push(Source {
                state,
                successors: expansion.successors.len() - before,
                has_waited: TimerKind::ALL.map(|kind| source.ages.has_waited(kind)),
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
