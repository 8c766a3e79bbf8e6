//! Who is due to act, and when.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::engine::HandId;
use crate::table::Id;

/// Milliseconds since the run began.
pub type Time = u64;

/// Each entry is one integer, to be compared in one go: the time, then a ticket that serves ties
/// in their order of arrival, then the hand.
#[derive(Default)]
pub struct Agenda {
    entries: BinaryHeap<Reverse<u128>>,
    ticket: u32,
}

impl Agenda {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.ticket = 0;
    }

    #[inline]
    pub fn next(&self) -> Option<(Time, HandId)> {
        let &Reverse(entry) = self.entries.peek()?;
        Some((
            (entry >> 64) as Time,
            HandId::from_index(entry as u32 as usize),
        ))
    }

    #[inline]
    pub fn add(&mut self, time: Time, hand: HandId) {
        let entry = self.entry(time, hand);
        self.entries.push(entry);
    }

    /// Cheaper than removing the next entry and adding another.
    #[inline]
    pub fn replace_next(&mut self, time: Time, hand: HandId) {
        let entry = self.entry(time, hand);
        if let Some(mut next) = self.entries.peek_mut() {
            *next = entry;
        }
    }

    #[inline]
    pub fn remove_next(&mut self) {
        self.entries.pop();
    }

    #[inline]
    fn entry(&mut self, time: Time, hand: HandId) -> Reverse<u128> {
        self.ticket = self.ticket.wrapping_add(1);
        Reverse(u128::from(time) << 64 | u128::from(self.ticket) << 32 | hand.index() as u128)
    }
}
