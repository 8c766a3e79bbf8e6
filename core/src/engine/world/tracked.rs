//! A table that knows which rows may have changed. A step changes few, so a search can pack and
//! undo it without a look at the rest.

use std::ops::{Deref, Index, IndexMut, Range};

use crate::table::{Id, Table};

#[derive(Debug)]
pub struct Tracked<I, T> {
    table: Table<I, T>,
    /// The rows that were lent out for writing since the table was made, copied or restored.
    touched: Touched,
}

/// A set of rows. Those that lie 64 apart share a bit, so it may hold more than were added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Touched(u64);

impl Touched {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    pub fn of(row: usize) -> Self {
        Self(1 << (row % 64))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn add(&mut self, row: usize) {
        *self = self.with(Self::of(row));
    }

    /// Calls `visit` with each member, in a table of this length.
    #[inline(always)]
    pub fn each(mut self, length: usize, mut visit: impl FnMut(usize)) {
        while self.0 != 0 && (self.0.trailing_zeros() as usize) < length {
            let mut row = self.0.trailing_zeros() as usize;
            while row < length {
                visit(row);
                row = row.wrapping_add(64);
            }
            self.0 &= self.0 - 1;
        }
    }
}

impl<I: Id, T: Copy> Tracked<I, T> {
    pub fn touched(&self) -> Touched {
        self.touched
    }

    /// Whether each row that was touched since the table was a copy of `source` passes the test,
    /// which gets the row as it was and as it is.
    pub fn agrees_with(&self, source: &Self, test: impl Fn(I, &T, &T) -> bool) -> bool {
        let mut agrees = true;
        self.touched.each(self.table.len(), |row| {
            let id = I::from_index(row);
            agrees &= test(id, &source[id], &self[id]);
        });
        agrees
    }

    pub fn range_mut(&mut self, range: Range<usize>) -> &mut [T] {
        range.clone().take(64).for_each(|row| self.touched.add(row));
        &mut self.table.rows_mut()[range]
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.range_mut(0..self.table.len()).iter_mut()
    }

    /// Whoever changes a row through this must add it to the set.
    pub fn parts_mut(&mut self) -> (&mut [T], &mut Touched) {
        (self.table.rows_mut(), &mut self.touched)
    }

    /// Makes it equal to a table from which it differs only in the rows that either has touched,
    /// and tells whether there were any.
    #[inline(always)]
    pub fn restore(&mut self, source: &Self) -> bool {
        self.restore_noting(source, |_, _| true)
    }

    /// The same, and tells whether some row and its original pass the test.
    #[inline(always)]
    pub fn restore_noting(&mut self, source: &Self, test: impl Fn(&T, &T) -> bool) -> bool {
        let touched = self.touched.with(source.touched);
        if touched == Touched::NONE {
            return false;
        }
        let (rows, originals) = (self.table.rows_mut(), source.table.rows());
        let mut has_passed = false;
        touched.each(rows.len(), |row| {
            has_passed |= test(&rows[row], &originals[row]);
            rows[row] = originals[row];
        });
        self.touched = Touched::NONE;
        has_passed
    }

    /// Moves the touches of `source` to this table.
    pub fn take_touches(&mut self, source: &mut Self) {
        self.touched = self.touched.with(std::mem::take(&mut source.touched));
    }
}

impl<I, T> From<Table<I, T>> for Tracked<I, T> {
    fn from(table: Table<I, T>) -> Self {
        Self {
            table,
            touched: Touched::NONE,
        }
    }
}

impl<I, T> Default for Tracked<I, T> {
    fn default() -> Self {
        Table::default().into()
    }
}

impl<I, T> Deref for Tracked<I, T> {
    type Target = Table<I, T>;

    fn deref(&self) -> &Table<I, T> {
        &self.table
    }
}

impl<I: Id, T> Index<I> for Tracked<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.table[id]
    }
}

impl<I: Id, T> IndexMut<I> for Tracked<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        self.touched.add(id.index());
        &mut self.table[id]
    }
}

impl<I, T: Clone> Clone for Tracked<I, T> {
    fn clone(&self) -> Self {
        self.table.clone().into()
    }

    fn clone_from(&mut self, source: &Self) {
        self.table.clone_from(&source.table);
        self.touched = Touched::NONE;
    }
}

impl<I: PartialEq, T: PartialEq> PartialEq for Tracked<I, T> {
    fn eq(&self, other: &Self) -> bool {
        self.table == other.table
    }
}

impl<I: Eq, T: Eq> Eq for Tracked<I, T> {}

#[cfg(test)]
mod tests {
    use super::*;

    fn touched(table: &Tracked<usize, u32>) -> Vec<usize> {
        let mut rows = Vec::new();
        table.touched().each(table.len(), |row| rows.push(row));
        rows
    }

    #[test]
    fn written_rows_are_touched_until_they_are_restored() {
        let original = Tracked::from((0..130).collect::<Table<usize, u32>>());
        let mut table = original.clone();
        table[65] = 0;
        table.range_mut(127..129).fill(0);
        assert_eq!(touched(&table), [0, 64, 128, 1, 65, 129, 63, 127]);
        assert!(table.restore(&original));
        assert_eq!(table, original);
        assert!(!table.restore(&original));
    }
}
