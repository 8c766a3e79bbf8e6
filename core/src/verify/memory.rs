//! Keeps a search within `--max-memory`, and within what the system will give.

use std::fmt;
use std::str::FromStr;

use super::Limit;
use crate::engine::Setup;

/// Set aside for the program's code and stacks, and for the report.
const PROGRAM_BYTES: u64 = 12 << 20;
/// Set aside for each task: its definition, and its part of the worlds that are being worked on.
const TASK_BYTES: u64 = 2 << 10;
/// What must still be free after a large allocation. Small allocations abort when they fail, and
/// ending the search and writing its report takes many of them.
const HEADROOM_BYTES: usize = 16 << 20;
/// A batch has too few vectors of less than this to use up the headroom.
const LARGE_BYTES: usize = 64 << 10;

/// An amount of memory, as in `200M` or `1.5GiB`. Each unit is 1,024 of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(u64);

/// Counts what the tables of a search have allocated. It counts and does not measure, so that a
/// search stops at the same state on every platform and on any number of threads.
pub struct Budget {
    max: Option<Size>,
    taken: u64,
}

impl Budget {
    #[cfg(test)]
    pub const UNLIMITED: Self = Self {
        max: None,
        taken: 0,
    };

    pub fn new(max: Option<Size>, setup: &Setup) -> Self {
        let mut budget = Self { max, taken: 0 };
        // A vector of successors may be half empty, and is copied when it grows.
        let batch = budget.batch_bytes().map_or(0, |bytes| 4 * bytes);
        budget.taken = PROGRAM_BYTES + TASK_BYTES * setup.tasks.len() as u64 + batch;
        budget
    }

    /// What the successors of one batch of states may take.
    pub fn batch_bytes(&self) -> Option<u64> {
        self.max.map(|max| (max.0 / 32).min(64 << 20))
    }

    /// An empty vector with room for `length` items.
    pub fn allocate<T>(&mut self, length: usize) -> Result<Vec<T>, Limit> {
        let taken = self.taken + length as u64 * size_of::<T>() as u64;
        if let Some(max) = self.max.filter(|max| taken > max.0) {
            return Err(Limit::Memory(max));
        }
        let mut vector = Vec::new();
        reserve(&mut vector, length)?;
        self.taken = taken;
        Ok(vector)
    }

    /// Takes back a vector that came from [`allocate`](Self::allocate).
    pub fn free<T>(&mut self, vector: Vec<T>) {
        let bytes = vector.capacity() as u64 * size_of::<T>() as u64;
        self.taken = self.taken.saturating_sub(bytes);
    }
}

/// Makes room for `more` items, unless the system refuses or would have too little left.
#[inline(always)]
pub fn reserve<T>(vector: &mut Vec<T>, more: usize) -> Result<(), Limit> {
    match vector.capacity() - vector.len() >= more {
        true => Ok(()),
        false => grow(vector, more),
    }
}

#[cold]
fn grow<T>(vector: &mut Vec<T>, more: usize) -> Result<(), Limit> {
    let mut outcome = vector.try_reserve(more);
    if vector.capacity() * size_of::<T>() >= LARGE_BYTES {
        let mut probe = Vec::<u8>::new();
        outcome = outcome.and(probe.try_reserve_exact(HEADROOM_BYTES));
        // The optimiser may remove an allocation that is never used.
        std::hint::black_box(&probe);
    }
    outcome.map_err(|_| Limit::Allocation)
}

impl Size {
    const MIN: Self = Self(16 << 20);
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match parse_size::Config::new()
            .with_binary()
            .parse_size(text.trim())
        {
            Ok(bytes) if bytes >= Self::MIN.0 => Ok(Self(bytes)),
            Ok(_) => Err(format!(
                "`{text}` is less than a search needs to start: give at least `{}`",
                Self::MIN
            )),
            Err(_) => Err(format!(
                "`{text}` is not a size: write a number and a unit, as in `200M` or `4G`"
            )),
        }
    }
}

/// Uses the largest unit that leaves no remainder.
impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        const UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];
        let unit = (self.0.trailing_zeros() as usize / 10).min(UNITS.len() - 1);
        write!(formatter, "{}{}", self.0 >> (10 * unit), UNITS[unit])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_has_many_spellings() {
        for text in ["1536M", "1536m", "1536 MB", "1.5GiB", "1610612736"] {
            assert_eq!(text.parse::<Size>().unwrap().to_string(), "1536MiB");
        }
        for text in ["", "200", "15M", "-1G", "1,5G", "much", "99999999999T"] {
            assert!(text.parse::<Size>().is_err(), "{text}");
        }
    }

    #[test]
    fn what_is_freed_can_be_allocated_again() {
        let max = Some(Size(100));
        let mut budget = Budget { max, taken: 0 };
        let first = budget.allocate::<u64>(10).unwrap();
        assert_eq!(budget.allocate::<u64>(10), Err(Limit::Memory(Size(100))));
        budget.free(first);
        assert!(budget.allocate::<u64>(10).is_ok());
    }

    #[test]
    fn an_allocation_that_the_system_refuses_is_a_limit() {
        let mut budget = Budget::UNLIMITED;
        let refused = budget.allocate::<u8>(isize::MAX as usize);
        assert_eq!(refused, Err(Limit::Allocation));
    }
}
