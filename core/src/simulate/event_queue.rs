//! Who is due to act, and when.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::engine::SlotId;
use crate::table::Id;

/// Milliseconds since the run began.
pub type Time = u64;

#[derive(Clone, Default)]
pub struct EventQueue {
    /// The soonest entry. It is kept out of the heap, since a slot often takes several turns in a row.
    first: Option<Entry>,
    rest: BinaryHeap<Reverse<Entry>>,
    ticket: u32,
}

/// One integer, to be compared in one go: the time, then a ticket that serves ties in their order
/// of arrival, then the slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry(u128);

impl EventQueue {
    pub fn clear(&mut self) {
        self.rest.clear();
        (self.first, self.ticket) = (None, 0);
    }

    #[inline(always)]
    pub fn next(&self) -> Option<(Time, SlotId)> {
        self.first.map(Entry::parts)
    }

    /// In no particular order.
    pub fn slots(&self) -> impl Iterator<Item = SlotId> {
        let entries = self.first.iter().chain(self.rest.iter().map(|it| &it.0));
        entries.map(|entry| entry.parts().1)
    }

    pub fn add(&mut self, time: Time, slot: SlotId) {
        let entry = self.entry(time, slot);
        match self.first {
            Some(first) => {
                self.first = Some(first.min(entry));
                self.rest.push(Reverse(first.max(entry)));
            }
            None => self.first = Some(entry),
        }
    }

    /// Cheaper than removing the next entry and adding another.
    #[inline(always)]
    pub fn replace_next(&mut self, time: Time, slot: SlotId) {
        let entry = self.entry(time, slot);
        self.first = Some(match self.rest.peek_mut() {
            Some(mut second) if second.0 < entry => std::mem::replace(&mut second.0, entry),
            _ => entry,
        });
    }

    pub fn remove_next(&mut self) {
        self.first = self.rest.pop().map(|Reverse(entry)| entry);
    }

    pub fn remove(&mut self, slot: SlotId) {
        self.remove_if(|(_, it)| it == slot);
    }

    /// Takes the slot off the queue if it is due after `time`, and says whether it was.
    pub fn remove_if_after(&mut self, slot: SlotId, time: Time) -> bool {
        self.remove_if(|(due, it)| it == slot && due > time)
    }

    /// Empties the queue, soonest first.
    pub fn take_all(&mut self) -> impl Iterator<Item = (Time, SlotId)> {
        std::iter::from_fn(|| self.next().inspect(|_| self.remove_next()))
    }

    fn remove_if(&mut self, test: impl Fn((Time, SlotId)) -> bool) -> bool {
        let before = self.rest.len();
        self.rest.retain(|entry| !test(entry.0.parts()));
        let is_first = self.next().is_some_and(test);
        if is_first {
            self.remove_next();
        }
        is_first || self.rest.len() < before
    }

    #[inline(always)]
    fn entry(&mut self, time: Time, slot: SlotId) -> Entry {
        self.ticket = self.ticket.wrapping_add(1);
        Entry(u128::from(time) << 64 | u128::from(self.ticket) << 32 | slot.index() as u128)
    }
}

impl Entry {
    fn parts(self) -> (Time, SlotId) {
        let slot = SlotId::from_index(self.0 as u32 as usize);
        ((self.0 >> 64) as Time, slot)
    }
}
