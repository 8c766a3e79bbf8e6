//! Moves fields between a world and its state vector, in just the rows that have changed.

use super::fields::{Plain, Rows, Visitor};
use super::layout::{Per, Section};
use super::width::{WORD, Width};
use crate::compile::TaskId;
use crate::engine::AgentId;
use crate::engine::Touched;
use crate::table::Id;

/// Brings the state vector of an earlier world up to date.
pub struct Writer<'a> {
    sections: std::slice::Iter<'a, Section>,
    vector: &'a mut [u64],
    /// False if the state vector is blank.
    skips_untouched: bool,
    /// The element that is being filled, what it holds so far, and in how many bits.
    element: usize,
    word: u64,
    used: u32,
}

impl<'a> Writer<'a> {
    pub fn new(sections: &'a [Section], vector: &'a mut [u64], skips_untouched: bool) -> Self {
        Self {
            sections: sections.iter(),
            vector,
            skips_untouched,
            element: 0,
            word: 0,
            used: 0,
        }
    }

    #[inline(always)]
    fn put(&mut self, number: u64, width: Width) {
        assert!(number <= width.mask, "a field is wider than was declared");
        if self.used.wrapping_add(width.bits) > WORD {
            self.vector[self.element] = self.word;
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

impl Visitor for Writer<'_> {
    #[inline(always)]
    fn table<T>(&mut self, _: Per, table: Rows<T>, visit_row: impl Fn(&mut T, &mut Self)) {
        let (rows, &mut touched) = table;
        let section = self.sections.next().expect("each table has a section");
        // A debug build visits such rows too, to notice a value that they were not to have.
        if section.elements.is_empty() && !cfg!(debug_assertions) {
            return;
        }
        let wanted = if self.skips_untouched {
            touched
        } else {
            Touched::ALL
        };
        wanted.each(rows.len(), |index| {
            (self.element, self.word, self.used) = (section.row(index).start, 0, 0);
            visit_row(&mut rows[index], self);
            if !section.elements.is_empty() {
                self.vector[self.element] = self.word;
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
    sections: std::slice::Iter<'a, Section>,
    vector: &'a [u64],
    earlier: &'a [u64],
    element: usize,
    used: u32,
}

impl<'a> Reader<'a> {
    pub fn new(sections: &'a [Section], vector: &'a [u64], earlier: &'a [u64]) -> Self {
        Self {
            sections: sections.iter(),
            vector,
            earlier,
            element: 0,
            used: 0,
        }
    }

    #[inline(always)]
    fn take(&mut self, width: Width) -> u64 {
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
        let section = self.sections.next().expect("each table has a section");
        if section.elements.is_empty() {
            return;
        }
        let [now, earlier] = [self.vector, self.earlier].map(|it| &it[section.elements.clone()]);
        for (element, (now, earlier)) in now.iter().zip(earlier).enumerate() {
            if now != earlier {
                let index = element / section.row_length;
                (self.element, self.used) = (section.row(index).start, 0);
                visit_row(&mut rows[index], self);
                touched.add(index);
            }
        }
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
