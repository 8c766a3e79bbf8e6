//! Moves fields between a world and its state vector, in just the rows that have changed.

use std::iter::Zip;
use std::slice::Iter;

use super::fields::{Plain, Rows, Visitor};
use super::layout::{BitOffset, Per, Section};
use super::width::{WORD, Width};
use crate::compile::TaskId;
use crate::engine::AgentId;
use crate::engine::Touched;
use crate::table::Id;

/// The elements of a state, in either of their forms.
pub trait Elements {
    fn set(&mut self, element: usize, bits: u64);
}

impl Elements for &mut [u64] {
    #[inline(always)]
    fn set(&mut self, element: usize, bits: u64) {
        self[element] = bits;
    }
}

pub struct PackedElements<'a> {
    pub words: &'a mut [u64],
    pub offsets: &'a [BitOffset],
}

impl Elements for PackedElements<'_> {
    #[inline(always)]
    fn set(&mut self, element: usize, bits: u64) {
        let BitOffset { word, shift, mask } = self.offsets[element];
        let word = &mut self.words[word as usize];
        *word = *word & !mask.wrapping_shl(shift) | bits.wrapping_shl(shift);
    }
}

/// Brings the elements of an earlier world up to date.
pub struct Writer<'a, E> {
    sections: Iter<'a, Section>,
    elements: E,
    /// False if the elements are blank.
    skips_untouched: bool,
    /// The element that is being filled, what it holds so far, and in how many bits.
    element: usize,
    word: u64,
    used: u32,
}

impl<'a, E: Elements> Writer<'a, E> {
    pub fn new(sections: &'a [Section], elements: E, skips_untouched: bool) -> Self {
        Self {
            sections: sections.iter(),
            elements,
            skips_untouched,
            element: 0,
            word: 0,
            used: 0,
        }
    }

    #[inline(always)]
    fn put(&mut self, number: u64, width: Width) {
        assert!(number <= width.mask, "a field is wider than was declared");
        // Most scenarios give most fields no bits.
        if width.bits == 0 {
            return;
        }
        if self.used.wrapping_add(width.bits) > WORD {
            self.elements.set(self.element, self.word);
            (self.element, self.word, self.used) = (self.element + 1, 0, 0);
        }
        self.word |= number.wrapping_shl(self.used);
        self.used = self.used.wrapping_add(width.bits);
    }

    #[inline(always)]
    fn put_id(&mut self, id: Option<impl Id>, width: Width) {
        self.put(id.map_or(0, |id| id.index() as u64 + 1), width);
    }
}

impl<E: Elements> Visitor for Writer<'_, E> {
    #[inline(always)]
    fn table<T>(&mut self, _: Per, table: Rows<T>, visit_row: impl Fn(&mut T, &mut Self)) {
        let (rows, &mut touched) = table;
        let section = self.sections.next().expect("each table has a section");
        let wanted = if self.skips_untouched {
            touched
        } else {
            Touched::ALL
        };
        // A debug build visits such rows too, to notice a value that they were not to have.
        if wanted == Touched::NONE || section.elements.is_empty() && !cfg!(debug_assertions) {
            return;
        }
        wanted.each(rows.len(), |index| {
            (self.element, self.word, self.used) = (section.row(index).start, 0, 0);
            visit_row(&mut rows[index], self);
            if !section.elements.is_empty() {
                self.elements.set(self.element, self.word);
            }
        });
    }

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
    element: usize,
    used: u32,
}

impl<'a> Reader<'a> {
    pub fn new(sections: &'a [Section], changed: &'a [Touched], vector: &'a [u64]) -> Self {
        Self {
            sections: sections.iter().zip(changed),
            vector,
            element: 0,
            used: 0,
        }
    }

    #[inline(always)]
    fn take(&mut self, width: Width) -> u64 {
        if width.bits == 0 {
            return 0;
        }
        if self.used.wrapping_add(width.bits) > WORD {
            (self.element, self.used) = (self.element + 1, 0);
        }
        let number = self.vector[self.element].wrapping_shr(self.used) & width.mask;
        self.used = self.used.wrapping_add(width.bits);
        number
    }

    #[inline(always)]
    fn take_id<I: Id>(&mut self, width: Width) -> Option<I> {
        (self.take(width) as usize)
            .checked_sub(1)
            .map(I::from_index)
    }
}

impl Visitor for Reader<'_> {
    #[inline(always)]
    fn table<T>(&mut self, _: Per, table: Rows<T>, visit_row: impl Fn(&mut T, &mut Self)) {
        let (rows, touched) = table;
        let (section, &changed) = self.sections.next().expect("each table has a section");
        changed.each(rows.len(), |index| {
            (self.element, self.used) = (section.row(index).start, 0);
            visit_row(&mut rows[index], self);
        });
        *touched = touched.with(changed);
    }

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
