//! Finds the canonical form of a state: without its dead variables, and with its interchangeable
//! elements in a standard order.

use super::{Family, Symmetry};
use crate::engine::Touched;
use crate::verify::hash_index::mix;
use crate::verify::packing::{Before, Link};
use crate::verify::space::Space;
use crate::verify::state::State;

/// An odd number with mixed bits.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

pub struct Canonicaliser<'a> {
    space: &'a Space<'a>,
    symmetry: &'a Symmetry,
    vector: Vec<u64>,
    links: Vec<Link>,
    /// A digest of what each element holds and is linked to. No name has a part in it.
    colours: Vec<u64>,
    /// The element at each place, and the place of each element.
    order: Vec<usize>,
    places: Vec<usize>,
    unmoved: Vec<usize>,
    /// Buffers for sorting, kept so that no state allocates.
    keys: Vec<(u64, usize)>,
    unsorted: Vec<usize>,
}

impl<'a> Canonicaliser<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        let unmoved: Vec<_> = (0..space.packing.elements()).collect();
        Self {
            space,
            symmetry: &space.symmetry,
            vector: Vec::new(),
            links: Vec::new(),
            colours: Vec::new(),
            order: unmoved.clone(),
            places: unmoved.clone(),
            unsorted: unmoved.clone(),
            unmoved,
            keys: Vec::new(),
        }
    }

    /// Where the last call of `pack` put each element.
    pub fn places(&self) -> &[usize] {
        &self.places
    }

    /// Appends the state that stands for the world and for all that are like it. That is quicker
    /// given what it was `before`.
    #[inline]
    pub fn pack(&mut self, state: &mut State, before: Option<Before>, packed: &mut Vec<u64>) {
        let Space {
            setup,
            packing,
            symmetry,
            dead,
            ..
        } = self.space;
        let tasks = before.map_or(Touched::ALL, |_| state.world.tasks.touched());
        dead.clear(setup, &mut state.world, tasks);
        if symmetry.is_empty() {
            return packing.pack(state, before.map(|it| it.packed), packed);
        }
        packing.write_vector(state, before.map(|it| it.vector), &mut self.vector);
        self.pack_sorted(packed);
    }

    #[inline(never)]
    fn pack_sorted(&mut self, packed: &mut Vec<u64>) {
        let (packing, symmetry) = (&self.space.packing, self.symmetry);
        packing.take_links(&mut self.vector, &mut self.links);
        self.order.copy_from_slice(&self.unmoved);
        self.places.copy_from_slice(&self.unmoved);
        self.colour();
        self.sort(&symmetry.tasks);
        self.colour_by_places();
        self.sort(&symmetry.slots);
        self.sort(&symmetry.agents);
        self.place_pairs();
        packing.pack_renamed(&self.vector, &self.links, &self.places, packed);
    }

    /// Packs the world with its elements moved as given.
    pub fn pack_at(&mut self, state: &mut State, places: &[usize]) -> Vec<u64> {
        let (packing, mut packed) = (&self.space.packing, Vec::new());
        (self.space.dead).clear(self.space.setup, &mut state.world, Touched::ALL);
        packing.write_vector(state, None, &mut self.vector);
        packing.take_links(&mut self.vector, &mut self.links);
        packing.pack_renamed(&self.vector, &self.links, places, &mut packed);
        packed
    }

    fn colour(&mut self) {
        self.colours.clone_from(&self.vector);
        let (vector, colours) = (self.vector.as_slice(), self.colours.as_mut_slice());
        for &Link { from, shift, to } in &self.links {
            add_to_colour(&mut colours[from], vector[to], shift.into());
            add_to_colour(&mut colours[to], vector[from], (!shift).into());
        }
        for pair in &self.symmetry.pairs.all {
            let held = mix(colours[pair.element]);
            add_to_colour(&mut colours[pair.task], vector[pair.slot], held);
        }
    }

    /// Once the tasks have their places, those tell apart the agents that deal with them.
    fn colour_by_places(&mut self) {
        let (places, colours) = (self.places.as_slice(), self.colours.as_mut_slice());
        let is_task = self.symmetry.is_task.as_slice();
        for &Link { from, shift, to } in &self.links {
            if is_task[to] {
                add_to_colour(&mut colours[from], places[to] as u64, shift.into());
            } else if is_task[from] {
                add_to_colour(&mut colours[to], places[from] as u64, (!shift).into());
            }
        }
        for pair in &self.symmetry.pairs.all {
            let held = mix(colours[pair.element]);
            add_to_colour(&mut colours[pair.slot], places[pair.task] as u64, held);
        }
    }

    fn sort(&mut self, families: &[Family]) {
        let (colours, order) = (self.colours.as_slice(), self.order.as_mut_slice());
        let places = self.places.as_mut_slice();
        for family in families {
            let key = |block: &[usize]| {
                let colours = block.iter().map(|&place| colours[order[place]]);
                colours.fold(0u64, |key, colour| key.wrapping_mul(SPREAD) ^ colour)
            };
            self.keys.clear();
            self.keys.extend(family.blocks().map(key).zip(0..));
            if self.keys.is_sorted() {
                continue;
            }
            self.keys.sort_unstable();
            self.unsorted.copy_from_slice(order);
            for (rank, &(_, block)) in self.keys.iter().enumerate() {
                if rank == block {
                    continue;
                }
                for (&to, &from) in family.block(rank).iter().zip(family.block(block)) {
                    let element = self.unsorted[from];
                    (order[to], places[element]) = (element, to);
                }
            }
        }
    }

    /// A slot's copy of a task goes wherever the two have gone.
    fn place_pairs(&mut self) {
        let pairs = &self.symmetry.pairs;
        for pair in &pairs.all {
            let (slot, task) = (self.places[pair.slot], self.places[pair.task]);
            self.places[pair.element] = pairs.element(slot, task, pair.part);
        }
    }
}

/// Adds a labelled number to a colour. A sum does not depend on the order of its terms.
#[inline(always)]
fn add_to_colour(colour: &mut u64, number: u64, label: u64) {
    *colour = colour.wrapping_add(mix(number ^ label.rotate_right(32)));
}
