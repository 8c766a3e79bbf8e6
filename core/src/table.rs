//! Vectors that are indexed by a typed id, so that one kind of id cannot stand in for another.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A position in a [`Table`].
pub trait Id: Copy + Ord {
    fn from_index(index: usize) -> Self;
    fn index(self) -> usize;
}

impl Id for usize {
    fn from_index(index: usize) -> Self {
        index
    }

    fn index(self) -> usize {
        self
    }
}

/// Declares an [`Id`]. Whoever fills its table checks the limit that makes the integer enough.
///
/// It holds one more than its index, so that an `Option` of it takes no more room.
#[macro_export]
macro_rules! define_id {
    ($(#[$attribute:meta])* $name:ident($integer:ty)) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(std::num::NonZero<$integer>);

        impl $crate::table::Id for $name {
            #[inline]
            fn from_index(index: usize) -> Self {
                debug_assert!(index < <$integer>::MAX as usize);
                Self(std::num::NonZero::<$integer>::MIN.saturating_add(index as $integer))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                $crate::table::Id::from_index(0)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(formatter, "{}({})", stringify!($name), $crate::table::Id::index(*self))
            }
        }
    };
}
pub use define_id;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Table<I, T> {
    rows: Vec<T>,
    id: PhantomData<I>,
}

impl<I: Id, T> Table<I, T> {
    pub fn push(&mut self, row: T) -> I {
        self.rows.push(row);
        I::from_index(self.rows.len() - 1)
    }

    /// The id that the next row will get.
    pub fn next_id(&self) -> I {
        I::from_index(self.rows.len())
    }

    /// Replaces a row, or adds one if `id` is the next id.
    pub fn put(&mut self, id: I, row: T) {
        if id == self.next_id() {
            self.rows.push(row);
        } else {
            self[id] = row;
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + Clone + use<I, T> {
        (0..self.rows.len()).map(I::from_index)
    }

    pub fn get(&self, id: I) -> Option<&T> {
        self.rows.get(id.index())
    }

    pub fn rows(&self) -> &[T] {
        &self.rows
    }

    pub fn rows_mut(&mut self) -> &mut [T] {
        &mut self.rows
    }

    pub fn iter(&self) -> std::slice::Iter<'_, T> {
        self.rows.iter()
    }

    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, T> {
        self.rows.iter_mut()
    }

    /// Every row with its id.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (I, &T)> + Clone {
        let rows = self.rows.iter().enumerate();
        rows.map(|(index, row)| (I::from_index(index), row))
    }

    /// The id of the first row that passes the test.
    pub fn find(&self, test: impl FnMut(&T) -> bool) -> Option<I> {
        self.rows.iter().position(test).map(I::from_index)
    }

    /// A table with the same ids and other rows.
    pub fn map<U>(&self, convert: impl FnMut(&T) -> U) -> Table<I, U> {
        self.rows.iter().map(convert).collect()
    }
}

impl<I, T> Default for Table<I, T> {
    fn default() -> Self {
        std::iter::empty().collect()
    }
}

impl<I, T: Clone> Clone for Table<I, T> {
    fn clone(&self) -> Self {
        self.rows.iter().cloned().collect()
    }

    // The drivers reset worlds millions of times, and the derived version would allocate.
    fn clone_from(&mut self, source: &Self) {
        self.rows.clone_from(&source.rows);
    }
}

impl<I, T> FromIterator<T> for Table<I, T> {
    fn from_iter<R: IntoIterator<Item = T>>(rows: R) -> Self {
        Self {
            rows: rows.into_iter().collect(),
            id: PhantomData,
        }
    }
}

impl<I: Id, T> Index<I> for Table<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.rows[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Table<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.rows[id.index()]
    }
}
