//! Moves fields between a world and its state vector, in just the rows that have changed.
//!
//! Each row gets a small visitor of its own, which the compiler can keep in registers.

use std::iter::Zip;
use std::slice::Iter;

use super::fields::{Plain, Rows, TableVisitor, Visitor};
use super::layout::{BitOffset, Per, Section};
use super::width::{WORD, Width};
use crate::compile::TaskId;
use crate::engine::AgentId;
use crate::engine::Touched;
use crate::table::Id;

/// Brings the elements of an earlier world up to date, in a state vector or in a packed world.
pub struct Writer<'a> {
    sections: Iter<'a, Section>,
    words: &'a mut [u64],
    /// Where each element lies in those.
    offsets: &'a [BitOffset],
    /// The rows to write even if they were not touched: all of them, if the words are blank.
    forced: Touched,
}

impl<'a> Writer<'a> {
    pub fn new(
        sections: &'a [Section],
        words: &'a mut [u64],
        offsets: &'a [BitOffset],
        is_blank: bool,
    ) -> Self {
        Self {
            sections: sections.iter(),
            words,
            offsets,
            forced: if is_blank {
                Touched::ALL
            } else {
                Touched::NONE
            },
        }
    }
}

impl TableVisitor for Writer<'_> {
    type Row<'r> = RowWriter<'r>;

    #[inline(always)]
    fn table<T>(&mut self, _: Per, table: Rows<T>, visit_row: impl Fn(&mut T, &mut RowWriter)) {
        let (rows, touched) = table;
        let section = self.sections.next().expect("each table has a section");
        let wanted = touched.with(self.forced);
        // A debug build visits such rows too, to notice a value that they were not to have.
        if wanted == Touched::NONE || section.elements.is_empty() && !cfg!(debug_assertions) {
            return;
        }
        let (words, offsets) = (&mut *self.words, self.offsets);
        wanted.each(rows.len(), |index| {
            let mut row = RowWriter {
                words,
                offsets,
                element: section.row(index).start,
                bits: 0,
                used: 0,
            };
            visit_row(&mut rows[index], &mut row);
            if !section.elements.is_empty() {
                offsets[row.element].write(row.words, row.bits);
            }
        });
    }
}

pub struct RowWriter<'r> {
    words: &'r mut [u64],
    offsets: &'r [BitOffset],
    /// The element that is being filled, what it holds so far, and in how many bits.
    element: usize,
    bits: u64,
    used: u32,
}

impl RowWriter<'_> {
    #[inline(always)]
    fn put(&mut self, number: u64, width: Width) {
        assert!(number <= width.mask, "a field is wider than was declared");
        // Most scenarios give most fields no bits.
        if width.bits == 0 {
            return;
        }
        if self.used.wrapping_add(width.bits) > WORD {
            write_full(self.words, self.offsets, self.element, self.bits);
            (self.element, self.bits, self.used) = (self.element + 1, 0, 0);
        }
        self.bits |= number.wrapping_shl(self.used);
        self.used = self.used.wrapping_add(width.bits);
    }

    #[inline(always)]
    fn put_id(&mut self, id: Option<impl Id>, width: Width) {
        self.put(id.map_or(0, |id| id.index() as u64 + 1), width);
    }
}

/// Most rows fit in one element, so this is kept out of the code for each field.
#[cold]
#[inline(never)]
fn write_full(words: &mut [u64], offsets: &[BitOffset], element: usize, bits: u64) {
    offsets[element].write(words, bits);
}

impl Visitor for RowWriter<'_> {
    #[inline(always)]
    fn plain<T: Plain>(&mut self, field: &mut T, width: Width) {
        debug_assert_eq!(T::from_bits(field.to_bits()), *field);
        self.put(field.to_bits(), width);
    }

    #[inline(always)]
    fn agent(&mut self, field: &mut Option<AgentId>, width: Width) {
        self.put_id(*field, width);
    }

    #[inline(always)]
    fn task(&mut self, field: &mut Option<TaskId>, width: Width) {
        self.put_id(*field, width);
    }
}

/// Brings the world of an earlier state vector up to date.
pub struct Reader<'a> {
    /// Each with its rows that have changed.
    sections: Zip<Iter<'a, Section>, Iter<'a, Touched>>,
    vector: &'a [u64],
}

impl<'a> Reader<'a> {
    pub fn new(sections: &'a [Section], changed: &'a [Touched], vector: &'a [u64]) -> Self {
        Self {
            sections: sections.iter().zip(changed),
            vector,
        }
    }
}

impl TableVisitor for Reader<'_> {
    type Row<'r> = RowReader<'r>;

    #[inline(always)]
    fn table<T>(&mut self, _: Per, table: Rows<T>, visit_row: impl Fn(&mut T, &mut RowReader)) {
        let (rows, touched) = table;
        let (section, &changed) = self.sections.next().expect("each table has a section");
        if changed == Touched::NONE {
            return;
        }
        let vector = self.vector;
        changed.each(rows.len(), |index| {
            let element = section.row(index).start;
            let mut row = RowReader {
                vector,
                element,
                rest: vector[element],
                bits_left: WORD,
            };
            visit_row(&mut rows[index], &mut row);
        });
        *touched = touched.with(changed);
    }
}

pub struct RowReader<'r> {
    vector: &'r [u64],
    element: usize,
    /// What has not been taken from that element.
    rest: u64,
    bits_left: u32,
}

impl RowReader<'_> {
    #[inline(always)]
    fn take(&mut self, width: Width) -> u64 {
        if width.bits == 0 {
            return 0;
        }
        if width.bits > self.bits_left {
            self.element += 1;
            (self.rest, self.bits_left) = (self.vector[self.element], WORD);
        }
        let number = self.rest & width.mask;
        self.rest = self.rest.wrapping_shr(width.bits);
        self.bits_left = self.bits_left.wrapping_sub(width.bits);
        number
    }

    #[inline(always)]
    fn take_id<I: Id>(&mut self, width: Width) -> Option<I> {
        (self.take(width) as usize)
            .checked_sub(1)
            .map(I::from_index)
    }
}

impl Visitor for RowReader<'_> {
    #[inline(always)]
    fn plain<T: Plain>(&mut self, field: &mut T, width: Width) {
        *field = T::from_bits(self.take(width));
    }

    #[inline(always)]
    fn agent(&mut self, field: &mut Option<AgentId>, width: Width) {
        *field = self.take_id(width);
    }

    #[inline(always)]
    fn task(&mut self, field: &mut Option<TaskId>, width: Width) {
        *field = self.take_id(width);
    }
}
