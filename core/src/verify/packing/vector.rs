//! Moves fields between a world and its state vector, in just the rows that have changed.
//!
//! Each row gets a small visitor of its own, which the compiler can keep in registers.

use std::iter::Zip;
use std::slice::{Iter, IterMut};

use super::fields::{Plain, Row, Rows, TableVisitor, Visitor};
use super::layout::{BitOffset, Per, Section};
use super::row_cache::RowCache;
use super::width::{WORD, Width};
use crate::compile::TaskId;
use crate::engine::AgentId;
use crate::engine::Touched;
use crate::table::Id;

/// Brings the elements of an earlier world up to date, in a state vector or in a packed world.
pub struct Writer<'a> {
    sections: &'a [Section],
    tables_seen: usize,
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
            sections,
            tables_seen: 0,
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
    type RowVisitor<'r> = RowWriter<'r>;

    #[inline(always)]
    fn table<T: Row>(
        &mut self,
        _: Per,
        table: Rows<T>,
        visit_row: impl Fn(&mut T, &mut RowWriter),
    ) {
        let (rows, touched) = table;
        let number = self.tables_seen;
        self.tables_seen += 1;
        let wanted = touched.with(self.forced);
        if wanted == Touched::NONE {
            return;
        }
        let section = &self.sections[number];
        // A debug build visits such rows too, to notice a value that they were not to have.
        if section.elements.is_empty() && !cfg!(debug_assertions) {
            return;
        }
        wanted.each(rows.len(), |index| {
            let offsets = &self.offsets[section.row(index)];
            write_row(&mut rows[index], self.words, offsets, &visit_row);
        });
    }
}

/// As a function of its own, it has the registers to itself.
#[inline(never)]
fn write_row<T>(
    row: &mut T,
    words: &mut [u64],
    offsets: &[BitOffset],
    visit_row: &impl Fn(&mut T, &mut RowWriter),
) {
    let mut writer = RowWriter {
        words,
        offsets,
        bits: 0,
        used: 0,
    };
    visit_row(row, &mut writer);
    if let Some(current) = writer.offsets.first() {
        current.write(writer.words, writer.bits);
    }
}

pub struct RowWriter<'r> {
    words: &'r mut [u64],
    /// The offsets of the element that is being filled, and of the row's later ones.
    offsets: &'r [BitOffset],
    /// What the element holds so far, and in how many bits.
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
            self.offsets = write_full(self.words, self.offsets, self.bits);
            (self.bits, self.used) = (0, 0);
        }
        self.bits |= number.wrapping_shl(self.used);
        self.used = self.used.wrapping_add(width.bits);
    }

    #[inline(always)]
    fn put_id(&mut self, id: Option<impl Id>, width: Width) {
        self.put(id.map_or(0, |id| id.index() as u64 + 1), width);
    }
}

/// Writes the first element, and gives the other offsets. Most rows fit in one element, so this
/// is kept out of the code for each field.
#[cold]
#[inline(never)]
fn write_full<'a>(words: &mut [u64], offsets: &'a [BitOffset], bits: u64) -> &'a [BitOffset] {
    offsets[0].write(words, bits);
    &offsets[1..]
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
    /// Each with its rows that have changed, and its cache.
    sections: Zip<Zip<Iter<'a, Section>, Iter<'a, Touched>>, IterMut<'a, RowCache>>,
    vector: &'a [u64],
}

impl<'a> Reader<'a> {
    pub fn new(
        sections: &'a [Section],
        changed: &'a [Touched],
        caches: &'a mut [RowCache],
        vector: &'a [u64],
    ) -> Self {
        Self {
            sections: sections.iter().zip(changed).zip(caches),
            vector,
        }
    }
}

impl TableVisitor for Reader<'_> {
    type RowVisitor<'r> = RowReader<'r>;

    #[inline(always)]
    fn table<T: Row>(
        &mut self,
        _: Per,
        table: Rows<T>,
        visit_row: impl Fn(&mut T, &mut RowReader),
    ) {
        let (rows, touched) = table;
        let ((section, &changed), cache) = self.sections.next().expect("each table has a section");
        if changed == Touched::NONE {
            return;
        }
        changed.each(rows.len(), |index| {
            let elements = &self.vector[section.row(index)];
            let unpack = || read_row(rows[index], elements, &visit_row);
            rows[index] = match *elements {
                [only] => cache.get_or_insert_with(only, unpack),
                _ => unpack(),
            };
        });
        *touched = touched.with(changed);
    }
}

fn read_row<T>(mut row: T, elements: &[u64], visit_row: impl Fn(&mut T, &mut RowReader)) -> T {
    let mut reader = RowReader {
        elements,
        element: 0,
        rest: elements[0],
        bits_left: WORD,
    };
    visit_row(&mut row, &mut reader);
    row
}

pub struct RowReader<'r> {
    elements: &'r [u64],
    /// The one that is being read.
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
            (self.rest, self.bits_left) = (self.elements[self.element], WORD);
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
