//! A world as a few words, from which it can be had back whole.
//!
//! Between the two lies the *state vector*: a list of elements, each a word with fields of one task, agent or
//! slot. A step changes few elements, so a state vector is cheap to keep up to date. Renaming agents and
//! tasks is moving elements and mending the ids in them. Packing is leaving out their unused bits.

mod ages;
mod fields;
mod layout;
mod vector;
mod width;

use super::state::State;
use crate::engine::Setup;
use crate::timing::Analysis;
use ages::AgeTables;
use fields::{Visitor, Widths};
pub use layout::Per;
use layout::{BitOffset, Layout};
use vector::{Reader, Writer};

#[derive(Debug)]
pub struct Packing {
    fields: Fields,
    layout: Layout,
    bit_offsets: Vec<BitOffset>,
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
    /// A copy of the world, for the caller to take steps in.
    pub scratch: State,
    earlier_vector: Vec<u64>,
}

impl Fields {
    #[inline(always)]
    fn visit(&self, state: &mut State, visitor: &mut impl Visitor) {
        fields::visit(&mut state.world, &self.widths, visitor);
        if let Some(ages) = &self.ages {
            ages.visit(state, visitor);
        }
    }

    /// For a visitor that only reads the state.
    #[inline(always)]
    fn show(&self, state: &mut State, visitor: &mut impl Visitor) {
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
        Self {
            fields,
            bit_offsets: layout.bit_offsets(),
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
        self.bit_offsets
            .last()
            .map_or(0, |bit_offset| bit_offset.word as usize + 1)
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
        Unpacked {
            scratch: state.clone(),
            state,
            earlier_vector: vector.clone(),
            vector,
        }
    }

    /// Makes the state vector of a world. That is quicker given the state vector that it had `before` any of its
    /// rows was touched. The world is borrowed mutably only because unpacking shares the visit.
    pub fn write_vector(&self, state: &mut State, before: Option<&[u64]>, vector: &mut Vec<u64>) {
        vector.resize(self.elements(), 0);
        if let Some(before) = before {
            vector.copy_from_slice(before);
        }
        let mut writer = Writer::new(&self.layout.sections, vector, before.is_some());
        self.fields.show(state, &mut writer);
    }

    /// Appends the packed world to `packed`.
    pub fn pack(&self, vector: &[u64], packed: &mut Vec<u64>) {
        let words = self.append_blank(packed);
        for (&element, bit_offset) in vector.iter().zip(&self.bit_offsets) {
            words[bit_offset.word as usize] |= element.wrapping_shl(bit_offset.shift);
        }
    }

    fn append_blank<'a>(&self, packed: &'a mut Vec<u64>) -> &'a mut [u64] {
        let start = packed.len();
        packed.resize(start + self.words(), 0);
        &mut packed[start..]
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
        let words = self.append_blank(packed);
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
            earlier_vector,
        } = into;
        std::mem::swap(vector, earlier_vector);
        for (element, bit_offset) in vector.iter_mut().zip(&self.bit_offsets) {
            *element =
                packed[bit_offset.word as usize].wrapping_shr(bit_offset.shift) & bit_offset.mask;
        }
        scratch.restore(state);
        let mut reader = Reader::new(&self.layout.sections, vector, earlier_vector);
        self.fields.visit(state, &mut reader);
        state.world.update_index(setup, &scratch.world);
        self.fields
            .ages
            .iter()
            .for_each(|it| it.gather(setup, state));
        scratch.restore(state);
        state.world.forget_touches();
    }
}
