//! A table that grows a page at a time.
//!
//! A vector that doubles can need three times the memory of its contents while it is copied. This
//! needs at most one page more than its contents, so a search can use all of its budget.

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
        let page = self.rows.wrapping_shr(self.shift);
        if page == self.pages.len() {
            self.add_page(budget)?;
        }
        self.pages[page].extend_from_slice(row);
        self.rows += 1;
        Ok(())
    }

    #[cold]
    fn add_page(&mut self, budget: &mut Budget) -> Result<(), Limit> {
        self.pages.push(budget.allocate(self.width << self.shift)?);
        Ok(())
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[T] {
        &self.pages[row >> self.shift][self.offset(row)..][..self.width]
    }

    fn offset(&self, row: usize) -> usize {
        (row & ((1 << self.shift) - 1)) * self.width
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
    }
}
