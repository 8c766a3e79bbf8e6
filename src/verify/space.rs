//! The states of one scenario, and how a run of them leads to the next.

use std::ops::Range;

use super::coverage::Coverage;
use super::moves::Mover;
use super::store::{self, StateNumber, Store};
use super::symmetry::{Sorter, Symmetry};
use crate::engine::{self, Actor, Checked, Draft, Packing, Setup, World};

/// The successors of one run of states may not take more words than this, which is 256 MiB.
const HARVEST_WORDS_MAX: usize = 1 << 25;

pub struct Space<'a> {
    pub setup: &'a Setup,
    pub start: World,
    pub packing: Packing,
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
    world: World,
    mover: Mover<'a>,
    draft: Draft,
    sorter: Sorter<'a>,
}

impl<'a> Space<'a> {
    pub fn new(setup: &'a Setup, reduces: bool) -> Self {
        let packing = Packing::new(setup);
        let symmetry = reduces.then(|| Symmetry::new(setup, packing.rows));
        Self {
            setup,
            start: World::new(setup),
            symmetry: symmetry.unwrap_or_default(),
            packing,
            actors: engine::actors(setup),
            merges: reduces,
        }
    }

    pub fn mover(&self) -> Mover<'_> {
        Mover::new(self.setup, &self.actors, self.merges, &self.start)
    }

    pub fn sorter(&self) -> Sorter<'_> {
        Sorter::new(&self.packing, &self.symmetry)
    }

    /// The state that stands for a world, and the place that each row has in it.
    pub fn pack(&self, world: &mut World) -> (Vec<u64>, Vec<usize>) {
        let (mut draft, mut sorter, mut packed) = (Draft::default(), self.sorter(), Vec::new());
        self.packing.draft(world, &mut draft);
        sorter.pack(&draft, &mut packed);
        (packed, sorter.places().to_vec())
    }

    /// A rough bound on the words in all the successors of one state.
    pub fn words_per_expansion(&self) -> u64 {
        let moves = self.start.hands.len() as u64 * self.start.tasks.len() as u64;
        (moves + self.actors.len() as u64) * self.packing.words() as u64
    }
}

impl<'a> Expander<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        Self {
            space,
            world: space.start.clone(),
            mover: space.mover(),
            draft: Draft::default(),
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
            packing.unpack(setup, store.get(state), &mut self.world);
            let before = harvest.successors.len();
            self.mover.each(&self.world, |made, next, decided| {
                let start = harvest.words.len();
                packing.draft(next, &mut self.draft);
                self.sorter.pack(&self.draft, &mut harvest.words);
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
                is_finished: engine::is_finished(&self.world),
            });
        }
        harvest
    }
}
