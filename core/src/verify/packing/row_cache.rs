//! Remembers the rows of one table that were unpacked lately.
//!
//! A search meets the same few rows again and again, and to copy one is quicker than to take its
//! element apart field by field.

use std::any::Any;

use crate::verify::hash_index::mix;

const LENGTH: usize = 256;

/// A direct-mapped cache from elements to their rows.
type Entries<T> = [Option<(u64, T)>; LENGTH];

/// Takes the type of its rows from its first use, so that one list can serve every table.
#[derive(Default)]
pub struct RowCache(Option<Box<dyn Any + Send>>);

impl RowCache {
    /// The row of an element. What `unpack` gives must follow from the element alone.
    pub fn get_or_insert_with<T: Copy + Send + 'static>(
        &mut self,
        element: u64,
        unpack: impl FnOnce() -> T,
    ) -> T {
        let entries = (self.0).get_or_insert_with(|| Box::new([None::<(u64, T)>; LENGTH]));
        let entries: &mut Entries<T> = entries.downcast_mut().expect("a table has one type of row");
        match &mut entries[mix(element) as usize % LENGTH] {
            Some((known, row)) if *known == element => *row,
            entry => entry.insert((element, unpack())).1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_that_has_just_been_unpacked_is_not_unpacked_again() {
        let mut cache = RowCache::default();
        assert_eq!(cache.get_or_insert_with(0, || "first"), "first");
        assert_eq!(cache.get_or_insert_with(0, || "second"), "first");
    }

    #[test]
    fn elements_that_share_a_place_keep_their_own_rows() {
        let mut cache = RowCache::default();
        let elements = 0..4 * LENGTH as u64;
        for element in elements.clone().chain(elements.rev()) {
            assert_eq!(cache.get_or_insert_with(element, || !element), !element);
        }
    }
}
