//! A table that grows a page at a time.
//!
//! A vector that doubles can need three times the memory of its contents while it is copied. This
//! needs at most one page more than its contents, so a search can use all of its budget.

use std::ops::Range;

use super::Limit;
use super::memory::Budget;

const PAGE_BYTES: usize = 1 << 17;

/// Rows of one width, numbered in the order in which they were added.
pub struct Paged<T> {
    width: usize,
    /// A page holds `1 << shift` rows.
    shift: u32,
    rows: usize,
    pages: Vec<Vec<T>>,
}

impl<T: Copy> Paged<T> {
    pub fn new(width: usize) -> Self {
        let rows_per_page = PAGE_BYTES / (width.max(1) * size_of::<T>());
        Self {
            width,
            shift: rows_per_page.max(1).ilog2(),
            rows: 0,
            pages: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn bytes(&self) -> u64 {
        self.rows as u64 * (self.width * size_of::<T>()) as u64
    }

    #[inline(always)]
    pub fn push(&mut self, row: &[T], budget: &mut Budget) -> Result<(), Limit> {
        self.page_for_new_row(budget)?.extend_from_slice(row);
        Ok(())
    }

    /// Adds a row to a table of width 1.
    #[inline(always)]
    pub fn push_value(&mut self, value: T, budget: &mut Budget) -> Result<(), Limit> {
        debug_assert_eq!(self.width, 1);
        self.page_for_new_row(budget)?.push(value);
        Ok(())
    }

    #[inline(always)]
    fn page_for_new_row(&mut self, budget: &mut Budget) -> Result<&mut Vec<T>, Limit> {
        let page = self.rows.wrapping_shr(self.shift);
        if page == self.pages.len() {
            self.add_page(budget)?;
        }
        self.rows += 1;
        Ok(&mut self.pages[page])
    }

    #[cold]
    fn add_page(&mut self, budget: &mut Budget) -> Result<(), Limit> {
        self.pages.push(budget.allocate(self.width << self.shift)?);
        Ok(())
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[T] {
        &self.pages[row >> self.shift][self.row_in_page(row) * self.width..][..self.width]
    }

    /// A row of a table of width 1.
    #[inline]
    pub fn value(&self, row: usize) -> T {
        debug_assert_eq!(self.width, 1);
        self.pages[row >> self.shift][self.row_in_page(row)]
    }

    /// Appends the rows to `out`, end to end.
    pub fn copy(&self, mut rows: Range<usize>, out: &mut Vec<T>) {
        while !rows.is_empty() {
            let first = self.row_in_page(rows.start);
            let count = rows.len().min((1 << self.shift) - first);
            let page = &self.pages[rows.start >> self.shift];
            out.extend_from_slice(&page[first * self.width..][..count * self.width]);
            rows.start += count;
        }
    }

    fn row_in_page(&self, row: usize) -> usize {
        row & ((1 << self.shift) - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_keep_their_numbers_across_pages() {
        let (mut table, mut budget) = (Paged::new(3), Budget::UNLIMITED);
        for row in 0..10_000u64 {
            table.push(&[7, row, row + 1], &mut budget).unwrap();
        }
        assert!((0..10_000).all(|row| table.get(row as usize) == [7, row, row + 1]));
        assert_eq!(table.pages.len(), 3);
        let mut copied = Vec::new();
        table.copy(5..9_000, &mut copied);
        assert!(copied.chunks(3).eq((5..9_000).map(|row| table.get(row))));
    }
}
