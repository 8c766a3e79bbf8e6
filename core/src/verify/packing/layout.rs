//! Where each field of a scenario's worlds lies in a state vector.

use std::ops::Range;

use super::fields::{Plain, Row, Rows, TableVisitor, Visitor};
use super::width::{WORD, Width};
use crate::compile::TaskId;
use crate::engine::AgentId;

/// What a table of the world has one row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Per {
    Task,
    Agent,
    Slot,
    /// The first slot's row for each task, then the second's, and so on.
    SlotAndTask,
    /// Nothing that is ever renamed.
    World,
}

/// The elements of one table. One that the scenario does not use may have none.
#[derive(Debug)]
pub struct Section {
    pub per: Per,
    pub elements: Range<usize>,
    /// How many elements each row has. It is 0 if the rows hold nothing.
    pub row_length: usize,
}

/// A word of a state vector. It holds whole fields of one row.
#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub width: Width,
    /// The bits that hold ids.
    pub id_bits: u64,
    /// Where its entries in `Layout::ids` start and end.
    pub ids: (u32, u32),
}

/// Where an element lies in a packed world. None lies across two words, which keeps packing quick.
#[derive(Clone, Copy, Debug)]
pub struct BitOffset {
    pub word: u32,
    pub shift: u32,
    pub mask: u64,
}

/// What lies at one bit of a packed world.
#[derive(Clone, Copy, Debug, Default)]
pub struct BitSource {
    pub element: u32,
    pub section: u16,
    /// As far as [`Touched`](crate::engine::Touched) tells rows apart.
    pub row: u8,
}

/// A field that holds zero for none, or one more than an id.
#[derive(Clone, Copy, Debug)]
pub struct IdField {
    pub names_task: bool,
    pub shift: u32,
    pub mask: u64,
}

#[derive(Debug, Default)]
pub struct Layout {
    pub sections: Vec<Section>,
    pub elements: Vec<Element>,
    pub ids: Vec<IdField>,
}

impl Section {
    pub fn row(&self, index: usize) -> Range<usize> {
        let first = self.elements.start + index * self.row_length;
        first..first + self.row_length
    }
}

impl BitOffset {
    #[inline(always)]
    pub fn write(self, words: &mut [u64], bits: u64) {
        let word = &mut words[self.word as usize];
        *word = *word & !self.mask.wrapping_shl(self.shift) | bits.wrapping_shl(self.shift);
    }
}

impl Layout {
    /// In a state vector each element has a word to itself.
    pub fn vector_offsets(&self) -> Vec<BitOffset> {
        let whole = |word| BitOffset {
            word,
            shift: 0,
            mask: u64::MAX,
        };
        (0..self.elements.len() as u32).map(whole).collect()
    }

    pub fn bit_offsets(&self) -> Vec<BitOffset> {
        let (mut word, mut used) = (0, 0);
        let bit_offset = |&Element { width, .. }: &Element| {
            if used + width.bits > WORD {
                (word, used) = (word + 1, 0);
            }
            let (shift, mask) = (used % WORD, width.mask);
            used += width.bits;
            BitOffset { word, shift, mask }
        };
        self.elements.iter().map(bit_offset).collect()
    }

    /// Has an entry for each bit of a packed world.
    pub fn bit_sources(&self, offsets: &[BitOffset]) -> Vec<BitSource> {
        let mut bit_sources = Vec::new();
        for (number, section) in (0..).zip(&self.sections) {
            for element in section.elements.clone() {
                let BitOffset { word, shift, mask } = offsets[element];
                let row = (element - section.elements.start) / section.row_length;
                let source = BitSource {
                    element: element as u32,
                    section: number,
                    row: (row % 64) as u8,
                };
                let end = word as usize * WORD as usize + (shift + mask.count_ones()) as usize;
                bit_sources.resize(end.max(bit_sources.len()), source);
            }
        }
        bit_sources
    }

    fn open_element(&mut self) {
        let next = self.ids.len() as u32;
        self.elements.push(Element {
            width: Width::NONE,
            id_bits: 0,
            ids: (next, next),
        });
    }

    /// Makes room for a field, and gives its element and its place there.
    fn add(&mut self, width: Width) -> (usize, u32) {
        if self.elements[self.elements.len() - 1].width.bits + width.bits > WORD {
            self.open_element();
        }
        let element = self.elements.len() - 1;
        let shift = self.elements[element].width.bits;
        self.elements[element].width = Width::of_bits((shift + width.bits) as usize);
        (element, shift)
    }

    fn add_id(&mut self, names_task: bool, width: Width) {
        let (element, shift) = self.add(width);
        if width.bits > 0 {
            self.elements[element].id_bits |= width.mask << shift;
            self.elements[element].ids.1 += 1;
            self.ids.push(IdField {
                names_task,
                shift,
                mask: width.mask,
            });
        }
    }
}

impl TableVisitor for Layout {
    type RowVisitor<'r> = Self;

    fn table<T: Row>(
        &mut self,
        per: Per,
        (rows, _): Rows<T>,
        visit_row: impl Fn(&mut T, &mut Self),
    ) {
        let first = self.elements.len();
        self.open_element();
        if let Some(sample) = rows.first_mut() {
            visit_row(sample, self);
        }
        let mut row = self.elements.split_off(first);
        // A link needs an element to lead to, even if that holds nothing.
        let is_target = per != Per::World && self.sections.iter().all(|it| it.per != per);
        if !is_target && row[0].width.bits == 0 {
            row.clear();
        }
        self.elements.extend(rows.iter().flat_map(|_| &row));
        self.sections.push(Section {
            per,
            elements: first..self.elements.len(),
            row_length: row.len(),
        });
    }
}

impl Visitor for Layout {
    fn plain<T: Plain>(&mut self, _: &mut T, width: Width) {
        self.add(width);
    }

    fn agent(&mut self, _: &mut Option<AgentId>, width: Width) {
        self.add_id(false, width);
    }

    fn task(&mut self, _: &mut Option<TaskId>, width: Width) {
        self.add_id(true, width);
    }
}
