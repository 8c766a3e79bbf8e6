//! Puts the interchangeable rows of a world in a standard order.

use super::{Family, Symmetry};
use crate::engine::{Draft, Packing};
use crate::verify::store::mix;

pub struct Sorter<'a> {
    packing: &'a Packing,
    symmetry: &'a Symmetry,
    /// What each row holds by itself.
    digests: Vec<u64>,
    /// The same, with what it is linked to.
    colours: Vec<u64>,
    /// The row at each place, and the place of each row.
    order: Vec<usize>,
    places: Vec<usize>,
    /// Room for sorting one family.
    keys: Vec<(u64, usize)>,
    sorted: Vec<usize>,
}

impl<'a> Sorter<'a> {
    pub fn new(packing: &'a Packing, symmetry: &'a Symmetry) -> Self {
        let rows = packing.rows.originals();
        Self {
            packing,
            symmetry,
            digests: vec![0; rows],
            colours: vec![0; rows],
            order: (0..rows).collect(),
            places: (0..rows).collect(),
            keys: Vec::new(),
            sorted: Vec::new(),
        }
    }

    /// Where the last call of `pack` put each row.
    pub fn places(&self) -> &[usize] {
        &self.places
    }

    /// Appends the world that stands for the draft and for all that are like it.
    #[inline]
    pub fn pack(&mut self, draft: &Draft, packed: &mut Vec<u64>) {
        if self.symmetry.is_empty() {
            return self.packing.finish(draft, packed);
        }
        let symmetry = self.symmetry;
        for (row, (digest, place)) in self.digests.iter_mut().zip(&mut self.order).enumerate() {
            (*digest, *place) = (self.packing.digest(draft, row), row);
        }
        if !symmetry.tasks.is_empty() {
            self.colour(draft);
            self.sort(&symmetry.tasks);
        }
        // Now that the tasks have their places, those tell apart the agents that deal with them.
        for (place, &row) in self.order[..self.packing.rows.tasks].iter().enumerate() {
            self.digests[row] = place as u64;
        }
        self.colour(draft);
        self.sort(&symmetry.hands);
        self.sort(&symmetry.agents);
        for (place, &row) in self.order.iter().enumerate() {
            self.places[row] = place;
        }
        self.packing.finish_renamed(draft, &self.places, packed);
    }

    /// Sums are used because they do not depend on the order of the links.
    #[inline]
    fn colour(&mut self, draft: &Draft) {
        let (digests, colours) = (&self.digests, &mut self.colours);
        colours.copy_from_slice(digests);
        let mut join = |from: usize, label: u64, to: usize| {
            let label = label.rotate_right(16);
            colours[from] = colours[from].wrapping_add(mix(digests[to] ^ label));
            colours[to] = colours[to].wrapping_add(mix(digests[from] ^ !label));
        };
        for link in draft.links.iter().filter(|link| link.from < digests.len()) {
            join(link.from, link.offset as u64, link.to);
        }
        let rows = self.packing.rows;
        for hand in rows.copying_hands() {
            for task in 0..rows.tasks {
                join(
                    hand,
                    mix(self.packing.digest(draft, rows.copy(hand, task))),
                    task,
                );
            }
        }
    }

    #[inline]
    fn sort(&mut self, families: &[Family]) {
        for family in families {
            let key = |block: &[usize]| {
                let colours = block.iter().map(|&place| self.colours[self.order[place]]);
                colours.fold(0, |key, colour| mix(key ^ colour))
            };
            self.keys.clear();
            self.keys.extend(family.blocks().map(key).zip(0..));
            if self.keys.is_sorted() {
                continue;
            }
            self.keys.sort_unstable();
            self.sorted.clear();
            for &(_, block) in &self.keys {
                let places = &family.rows[block * family.block_length..][..family.block_length];
                self.sorted
                    .extend(places.iter().map(|&place| self.order[place]));
            }
            for (&place, &row) in family.rows.iter().zip(&self.sorted) {
                self.order[place] = row;
            }
        }
    }
}
