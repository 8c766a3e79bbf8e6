//! Who is due to act, and when.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::engine::SlotId;
use crate::table::Id;

/// Milliseconds since the run began.
pub type Time = u64;

/// Each entry is one integer, to be compared in one go: the time, then a ticket that serves ties
/// in their order of arrival, then the slot.
#[derive(Clone, Default)]
pub struct EventQueue {
    entries: BinaryHeap<Reverse<u128>>,
    ticket: u32,
}

impl EventQueue {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.ticket = 0;
    }

    pub fn next(&self) -> Option<(Time, SlotId)> {
        self.entries.peek().copied().map(parts)
    }

    pub fn add(&mut self, time: Time, slot: SlotId) {
        let entry = self.entry(time, slot);
        self.entries.push(entry);
    }

    /// Cheaper than removing the next entry and adding another.
    #[inline]
    pub fn replace_next(&mut self, time: Time, slot: SlotId) {
        let entry = self.entry(time, slot);
        if let Some(mut next) = self.entries.peek_mut() {
            *next = entry;
        }
    }

    pub fn remove_next(&mut self) {
        self.entries.pop();
    }

    pub fn remove(&mut self, slot: SlotId) {
        self.entries.retain(|&entry| parts(entry).1 != slot);
    }

    /// Takes the slot off the queue if it is due after `time`, and says whether it was.
    pub fn remove_if_after(&mut self, slot: SlotId, time: Time) -> bool {
        let before = self.entries.len();
        self.entries
            .retain(|&entry| parts(entry).1 != slot || parts(entry).0 <= time);
        self.entries.len() < before
    }

    /// Empties the queue, soonest first.
    pub fn take_all(&mut self) -> impl Iterator<Item = (Time, SlotId)> + use<> {
        std::mem::take(&mut self.entries)
            .into_sorted_vec()
            .into_iter()
            .rev()
            .map(parts)
    }

    fn entry(&mut self, time: Time, slot: SlotId) -> Reverse<u128> {
        self.ticket = self.ticket.wrapping_add(1);
        Reverse(u128::from(time) << 64 | u128::from(self.ticket) << 32 | slot.index() as u128)
    }
}

fn parts(Reverse(entry): Reverse<u128>) -> (Time, SlotId) {
    (
        (entry >> 64) as Time,
        SlotId::from_index(entry as u32 as usize),
    )
}
