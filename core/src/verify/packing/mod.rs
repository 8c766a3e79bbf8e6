//! A world as a few words, from which it can be had back whole.
//!
//! Between the two lies the *state vector*: a list of elements, each a word with fields of one task, agent or
//! slot. A step changes few elements, so a state vector is cheap to keep up to date. Renaming agents and
//! tasks is moving elements and mending the ids in them. Packing is leaving out their unused bits.

mod ages;
mod fields;
mod layout;
mod row_cache;
mod vector;
mod width;

use super::state::State;
use crate::engine::{Setup, Touched};
use crate::timing::Analysis;
use ages::AgeTables;
use fields::{TableVisitor, Widths};
pub use layout::Per;
use layout::{BitOffset, BitSource, Layout};
use row_cache::RowCache;
use vector::{Reader, Writer};
use width::WORD;

#[derive(Debug)]
pub struct Packing {
    fields: Fields,
    layout: Layout,
    vector_offsets: Vec<BitOffset>,
    bit_offsets: Vec<BitOffset>,
    bit_sources: Vec<BitSource>,
    /// The element that stands for each agent, and for each task.
    targets: [Vec<usize>; 2],
    /// For such an element, what a field holds to name its agent or task.
    names: Vec<u64>,
}

/// All that a visit of a state needs to know.
#[derive(Debug)]
struct Fields {
    widths: Widths,
    ages: Option<AgeTables>,
}

/// A field in one element that names the agent or task of another.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: usize,
    pub shift: u32,
    pub to: usize,
}

/// A world beside its state vector.
pub struct Unpacked {
    pub state: State,
    pub vector: Vec<u64>,
    /// For the caller to take steps in. It is out of date after `unpack`, so restore it first.
    pub scratch: State,
    packed: Vec<u64>,
    /// For each section, the rows that differ from those of the state unpacked before.
    changed: Vec<Touched>,
    /// One for each section.
    caches: Vec<RowCache>,
}

/// The two forms that a state had before any of its rows was touched.
#[derive(Clone, Copy)]
pub struct Before<'a> {
    pub vector: &'a [u64],
    pub packed: &'a [u64],
}

impl Fields {
    #[inline(always)]
    fn visit(&self, state: &mut State, visitor: &mut impl TableVisitor) {
        fields::visit(&mut state.world, &self.widths, visitor);
        if let Some(ages) = &self.ages {
            ages.visit(state, visitor);
        }
    }

    /// For a visitor that only reads the state.
    #[inline(always)]
    fn show(&self, state: &mut State, visitor: &mut impl TableVisitor) {
        self.ages.iter().for_each(|ages| ages.spread(state));
        self.visit(state, visitor);
    }
}

impl Packing {
    /// `start` is any world of the scenario.
    pub fn new(setup: &Setup, analysis: Option<&Analysis>, start: &State) -> Self {
        let fields = Fields {
            widths: Widths::new(setup),
            ages: analysis.map(|it| AgeTables::new(setup, it.unit())),
        };
        let mut layout = Layout::default();
        fields.show(&mut start.clone(), &mut layout);
        let targets = [Per::Agent, Per::Task].map(|per| {
            let first = layout.sections.iter().filter(|it| it.per == per).take(1);
            let elements = first.flat_map(|it| it.elements.clone().step_by(it.row_length));
            elements.collect::<Vec<_>>()
        });
        let mut names = vec![0; layout.elements.len()];
        for (&element, name) in targets.iter().flat_map(|elements| elements.iter().zip(1..)) {
            names[element] = name;
        }
        let bit_offsets = layout.bit_offsets();
        Self {
            fields,
            bit_sources: layout.bit_sources(&bit_offsets),
            bit_offsets,
            vector_offsets: layout.vector_offsets(),
            layout,
            targets,
            names,
        }
    }

    /// The length of every state vector.
    pub fn elements(&self) -> usize {
        self.layout.elements.len()
    }

    /// The length of every packed world.
    pub fn words(&self) -> usize {
        (self.bit_offsets.last()).map_or(0, |offset| offset.word as usize + 1)
    }

    /// The elements of one task, agent, slot or pair, in every table that has a row for it.
    pub fn elements_of(&self, per: Per, index: usize) -> impl Iterator<Item = usize> {
        let sections = self.layout.sections.iter();
        let sections = sections.filter(move |it| it.per == per && !it.elements.is_empty());
        sections.flat_map(move |section| section.row(index))
    }

    pub fn unpacked(&self, state: &State) -> Unpacked {
        let (mut state, mut vector) = (state.clone(), Vec::new());
        self.write_vector(&mut state, None, &mut vector);
        let mut packed = Vec::new();
        self.pack(&mut state, None, &mut packed);
        let sections = &self.layout.sections;
        Unpacked {
            scratch: state.clone(),
            state,
            vector,
            packed,
            changed: vec![Touched::NONE; sections.len()],
            caches: sections.iter().map(|_| RowCache::default()).collect(),
        }
    }

    /// Makes the state vector of a world. That is quicker given the state vector that it had `before` any of its
    /// rows was touched. The world is borrowed mutably only because unpacking shares the visit.
    pub fn write_vector(&self, state: &mut State, before: Option<&[u64]>, vector: &mut Vec<u64>) {
        vector.resize(self.elements(), 0);
        if let Some(before) = before {
            vector.copy_from_slice(before);
        }
        self.write(state, vector, &self.vector_offsets, before.is_none());
    }

    /// Appends the packed world to `packed`. `before` is the packed form that it had before any of
    /// its rows was touched.
    #[inline]
    pub fn pack(&self, state: &mut State, before: Option<&[u64]>, packed: &mut Vec<u64>) {
        let start = packed.len();
        match before {
            Some(before) => packed.extend_from_slice(before),
            None => packed.resize(start + self.words(), 0),
        }
        self.write(
            state,
            &mut packed[start..],
            &self.bit_offsets,
            before.is_none(),
        );
    }

    fn write(&self, state: &mut State, words: &mut [u64], offsets: &[BitOffset], is_blank: bool) {
        let mut writer = Writer::new(&self.layout.sections, words, offsets, is_blank);
        self.fields.show(state, &mut writer);
    }

    /// Blanks the ids in a state vector, and lists them as links instead.
    pub fn take_links(&self, vector: &mut [u64], links: &mut Vec<Link>) {
        links.clear();
        for (from, (word, element)) in vector.iter_mut().zip(&self.layout.elements).enumerate() {
            if *word & element.id_bits == 0 {
                continue;
            }
            for field in &self.layout.ids[element.ids.0 as usize..element.ids.1 as usize] {
                if let Some(id) = (*word >> field.shift & field.mask).checked_sub(1) {
                    let to = self.targets[usize::from(field.names_task)][id as usize];
                    let shift = field.shift;
                    links.push(Link { from, shift, to });
                }
            }
            *word &= !element.id_bits;
        }
    }

    /// Packs a state vector whose links were taken, with each element moved to its entry in `places`.
    pub fn pack_renamed(
        &self,
        vector: &[u64],
        links: &[Link],
        places: &[usize],
        packed: &mut Vec<u64>,
    ) {
        let start = packed.len();
        packed.resize(start + self.words(), 0);
        let words = &mut packed[start..];
        let mut put = |bits: u64, place: usize| {
            let bit_offset = self.bit_offsets[place];
            words[bit_offset.word as usize] |= bits.wrapping_shl(bit_offset.shift);
        };
        for (&element, &place) in vector.iter().zip(places) {
            put(element, place);
        }
        for link in links {
            put(self.names[places[link.to]] << link.shift, places[link.from]);
        }
    }

    /// Takes time for what differs from the world that it overwrites.
    pub fn unpack(&self, setup: &Setup, packed: &[u64], into: &mut Unpacked) {
        let Unpacked {
            state,
            vector,
            scratch,
            packed: earlier,
            changed,
            caches,
        } = into;
        changed.fill(Touched::NONE);
        for (word, &now) in packed.iter().enumerate() {
            let mut different = now ^ std::mem::replace(&mut earlier[word], now);
            while different != 0 {
                let source =
                    self.bit_sources[word * WORD as usize + different.trailing_zeros() as usize];
                let BitOffset { shift, mask, .. } = self.bit_offsets[source.element as usize];
                vector[source.element as usize] = now.wrapping_shr(shift) & mask;
                changed[usize::from(source.section)].add(source.row.into());
                different &= !mask.wrapping_shl(shift);
            }
        }
        // To update the index takes a copy of the earlier world.
        scratch.restore(state);
        let mut reader = Reader::new(&self.layout.sections, changed, caches, vector);
        self.fields.visit(state, &mut reader);
        state.world.update_index(setup, &scratch.world);
        self.fields
            .ages
            .iter()
            .for_each(|it| it.gather(setup, state));
        scratch.world.take_touches(&mut state.world);
    }
}
