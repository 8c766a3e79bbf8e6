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
        self.entries.peek().copied().map(parts)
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

    /// Takes the hand off the agenda if it is due after `time`, and says whether it was.
    pub fn remove_if_after(&mut self, hand: HandId, time: Time) -> bool {
        let before = self.entries.len();
        self.entries
            .retain(|&entry| parts(entry).1 != hand || parts(entry).0 <= time);
        self.entries.len() < before
    }

    /// Empties the agenda, soonest first.
    pub fn take_all(&mut self) -> impl Iterator<Item = (Time, HandId)> + use<> {
        std::mem::take(&mut self.entries)
            .into_sorted_vec()
            .into_iter()
            .rev()
            .map(parts)
    }

    #[inline]
    fn entry(&mut self, time: Time, hand: HandId) -> Reverse<u128> {
        self.ticket = self.ticket.wrapping_add(1);
        Reverse(u128::from(time) << 64 | u128::from(self.ticket) << 32 | hand.index() as u128)
    }
}

#[inline]
fn parts(Reverse(entry): Reverse<u128>) -> (Time, HandId) {
    (
        (entry >> 64) as Time,
        HandId::from_index(entry as u32 as usize),
    )
}
