//! Who is due to act, and when.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::engine::SlotId;

/// Milliseconds since the run began.
pub type Time = u64;

/// Enough for a usual team. In a larger one, it bounds how many entries a new one has to pass.
const SOONEST_MAX: usize = 32;

#[derive(Clone, Default)]
pub struct EventQueue {
    /// The entries that come before all the rest, the soonest last. It is empty only if the queue is.
    /// Most new entries belong near its end, where a sorted list is quicker than a heap.
    soonest: Vec<Entry>,
    rest: BinaryHeap<Reverse<Entry>>,
    ticket: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    time: Time,
    /// Serves ties in their order of arrival.
    ticket: u32,
    slot: SlotId,
}

impl EventQueue {
    pub fn clear(&mut self) {
        self.soonest.clear();
        self.rest.clear();
        self.ticket = 0;
    }

    #[inline(always)]
    pub fn next(&self) -> Option<(Time, SlotId)> {
        self.soonest.last().map(|entry| (entry.time, entry.slot))
    }

    /// In no particular order.
    pub fn slots(&self) -> impl Iterator<Item = SlotId> {
        let entries = self.soonest.iter().chain(self.rest.iter().map(|it| &it.0));
        entries.map(|entry| entry.slot)
    }

    pub fn add(&mut self, time: Time, slot: SlotId) {
        if self.belongs_in_rest(time) {
            return self.add_to_rest(time, slot);
        }
        let entry = self.entry(time, slot);
        // This copy only makes room, as the next entry that is then replaced.
        self.soonest.push(entry);
        self.replace_in_soonest(entry);
        if self.soonest.len() > SOONEST_MAX {
            self.rest.push(Reverse(self.soonest.remove(0)));
        }
    }

    /// Cheaper than removing the next entry and adding another.
    #[inline(always)]
    pub fn replace_next(&mut self, time: Time, slot: SlotId) {
        if self.belongs_in_rest(time) {
            self.add_to_rest(time, slot);
            self.remove_next();
        } else {
            let entry = self.entry(time, slot);
            self.replace_in_soonest(entry);
        }
    }

    pub fn remove_next(&mut self) {
        self.soonest.pop();
        self.refill();
    }

    pub fn remove(&mut self, slot: SlotId) {
        self.remove_if(|entry| entry.slot == slot);
    }

    /// Takes the slot off the queue if it is due after `time`, and says whether it was.
    pub fn remove_if_after(&mut self, slot: SlotId, time: Time) -> bool {
        self.remove_if(|entry| entry.slot == slot && entry.time > time)
    }

    /// Empties the queue, soonest first.
    pub fn take_all(&mut self) -> impl Iterator<Item = (Time, SlotId)> {
        std::iter::from_fn(|| self.next().inspect(|_| self.remove_next()))
    }

    fn remove_if(&mut self, test: impl Fn(&Entry) -> bool) -> bool {
        let before = self.soonest.len() + self.rest.len();
        self.soonest.retain(|entry| !test(entry));
        self.rest.retain(|entry| !test(&entry.0));
        self.refill();
        self.soonest.len() + self.rest.len() < before
    }

    fn belongs_in_rest(&self, time: Time) -> bool {
        self.rest.peek().is_some_and(|first| first.0.time <= time)
    }

    #[cold]
    fn add_to_rest(&mut self, time: Time, slot: SlotId) {
        let entry = self.entry(time, slot);
        self.rest.push(Reverse(entry));
    }

    fn refill(&mut self) {
        if self.soonest.is_empty() {
            self.soonest.extend(self.rest.pop().map(|it| it.0));
        }
    }

    /// Drops the next entry, and puts a new one in its place in the order.
    #[inline(always)]
    fn replace_in_soonest(&mut self, entry: Entry) {
        let mut places = self.soonest.iter_mut().rev();
        let Some(mut free) = places.next() else {
            return;
        };
        for other in places.take_while(|other| other.time <= entry.time) {
            *free = *other;
            free = other;
        }
        *free = entry;
    }

    #[inline(always)]
    fn entry(&mut self, time: Time, slot: SlotId) -> Entry {
        self.ticket = self.ticket.wrapping_add(1);
        let ticket = self.ticket;
        Entry { time, ticket, slot }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::random::Random;
    use crate::table::Id;

    #[test]
    fn entries_leave_by_their_time_and_then_in_their_order_of_arrival() {
        let mut random = Random::new(0);
        for size in [1, SOONEST_MAX, 5 * SOONEST_MAX] {
            let (mut queue, mut sorted) = (EventQueue::default(), Vec::new());
            for slot in (0..2_000).map(SlotId::from_index) {
                let time = random.below(50);
                if sorted.len() < size {
                    queue.add(time, slot);
                } else {
                    queue.replace_next(time, slot);
                    sorted.remove(0);
                }
                sorted.push((time, slot));
                sorted.sort_unstable();
                if random.below(4) == 0 {
                    let (_, removed) = sorted.remove(random.below(sorted.len() as u64) as usize);
                    queue.remove(removed);
                }
                assert_eq!(queue.next().as_ref(), sorted.first());
            }
            assert!(queue.take_all().eq(sorted));
        }
    }
}
