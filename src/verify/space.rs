//! The states of one scenario, and how a run of them leads to the next.

use std::ops::Range;

use super::coverage::Coverage;
use super::moves::Mover;
use super::store::{self, StateNumber, Store};
use super::symmetry::{Sorter, Symmetry};
use crate::engine::{self, Actor, Checked, Packing, Setup, Unpacked, World};

/// The successors of one run of states may not take more words than this, which is 256 MiB.
const HARVEST_WORDS_MAX: usize = 1 << 25;

pub struct Space<'a> {
    pub setup: &'a Setup,
    pub start: World,
    pub packing: Packing,
    /// The length of a state.
    pub words: usize,
    pub symmetry: Symmetry,
    actors: Vec<Actor>,
    merges: bool,
}

/// All that follows from a run of states, in the order of the states and their moves.
#[derive(Default)]
pub struct Harvest {
    pub sources: Vec<Source>,
    pub successors: Vec<Successor>,
    /// The packed successors, end to end.
    pub words: Vec<u64>,
    pub sightings: Vec<Sighting>,
    /// Whether some successors were left out for lack of room.
    pub has_overflowed: bool,
}

pub struct Source {
    pub state: StateNumber,
    pub successors: usize,
    pub is_finished: bool,
}

#[derive(Clone, Copy)]
pub struct Successor {
    pub hash: u32,
    pub is_merged: bool,
    pub is_fault: bool,
}

/// A move that decides a property.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub property: Checked,
    pub from: StateNumber,
    pub length: u32,
}

/// One thread's room to work in.
pub struct Expander<'a> {
    space: &'a Space<'a>,
    state: Unpacked,
    mover: Mover<'a>,
    sorter: Sorter<'a>,
}

impl<'a> Space<'a> {
    pub fn new(setup: &'a Setup, reduces: bool) -> Self {
        let start = World::new(setup);
        let packing = Packing::new(setup, &start);
        let symmetry = reduces.then(|| Symmetry::new(setup, &packing));
        Self {
            setup,
            start,
            words: packing.words(),
            symmetry: symmetry.unwrap_or_default(),
            packing,
            actors: engine::actors(setup),
            merges: reduces,
        }
    }

    pub fn mover(&self) -> Mover<'_> {
        Mover::new(self.setup, &self.actors, self.merges)
    }

    pub fn sorter(&self) -> Sorter<'_> {
        Sorter::new(&self.packing, &self.symmetry)
    }

    /// Room for a state, which holds the start at first.
    pub fn unpacked(&self) -> Unpacked {
        self.packing.unpacked(&self.start)
    }

    /// The state that stands for a world, and the place that each slot has in it.
    pub fn pack(&self, world: &mut World) -> (Vec<u64>, Vec<usize>) {
        let (mut sorter, mut packed) = (self.sorter(), Vec::new());
        sorter.pack(world, None, &mut packed);
        (packed, sorter.places().to_vec())
    }

    /// A rough bound on the slots in all the successors of one state.
    pub fn slots_per_expansion(&self) -> u64 {
        let moves = self.start.hands.len() as u64 * self.start.tasks.len() as u64;
        (moves + self.actors.len() as u64) * self.packing.slots() as u64
    }
}

impl<'a> Expander<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        Self {
            space,
            state: space.unpacked(),
            mover: space.mover(),
            sorter: space.sorter(),
        }
    }

    pub fn into_coverage(self) -> Coverage {
        self.mover.into_coverage()
    }

    pub fn expand(&mut self, store: &Store, states: Range<usize>) -> Harvest {
        let Space { setup, packing, .. } = self.space;
        let mut harvest = Harvest::default();
        for state in states.map(|state| state as StateNumber) {
            packing.unpack(setup, store.get(state), &mut self.state);
            let before = harvest.successors.len();
            let Unpacked {
                world, sheet, twin, ..
            } = &mut self.state;
            self.mover.each(world, twin, |made, next, decided| {
                let start = harvest.words.len();
                self.sorter.pack(next, Some(sheet), &mut harvest.words);
                harvest.successors.push(Successor {
                    hash: store::hash(&harvest.words[start..]),
                    is_merged: made.is_merged,
                    is_fault: engine::is_fault(made.actor),
                });
                for &property in decided {
                    harvest.sightings.push(Sighting {
                        property,
                        from: state,
                        length: made.length(),
                    });
                }
                harvest.has_overflowed = harvest.words.len() > HARVEST_WORDS_MAX;
                !harvest.has_overflowed
            });
            if harvest.has_overflowed {
                break;
            }
            harvest.sources.push(Source {
                state,
                successors: harvest.successors.len() - before,
                is_finished: engine::is_finished(&self.state.world),
            });
        }
        harvest
    }
}
