//! The critical path method: the earliest time of each event, and the chain that sets the last.

use super::{EventId, Precedence, TaskId};
use crate::table::Table;

/// When each event happens, if none waits for an agent.
pub struct Schedule {
    starts: Table<EventId, u64>,
    lengths: Table<EventId, u64>,
    /// The event whose end it had to wait for.
    latest_before: Table<EventId, Option<EventId>>,
}

impl Schedule {
    pub fn new(precedence: &Precedence, lengths: Table<EventId, u64>) -> Self {
        let (mut starts, mut latest_before) = (precedence.table(0), precedence.table(None));
        for &event in &precedence.order {
            let end = starts[event] + lengths[event];
            for constraint in precedence.after(event) {
                if end > starts[constraint.to] {
                    (starts[constraint.to], latest_before[constraint.to]) = (end, Some(event));
                }
            }
        }
        Self {
            starts,
            lengths,
            latest_before,
        }
    }

    fn end(&self, event: EventId) -> u64 {
        self.starts[event] + self.lengths[event]
    }

    pub fn critical_path(&self, worked: &[TaskId]) -> Vec<TaskId> {
        // Backwards, so that the first of several equal paths is taken.
        let events = worked.iter().rev().map(|&task| EventId::work(task));
        let last = events.max_by_key(|&event| self.end(event));
        let events = std::iter::successors(last, |&event| self.latest_before[event]);
        let work = events.filter(|&event| self.lengths[event] > 0);
        let mut path: Vec<_> = work.map(EventId::task).collect();
        path.reverse();
        path
    }

    pub fn most_at_once(&self, worked: &[TaskId]) -> usize {
        let events = worked.iter().map(|&task| EventId::work(task));
        let mut starts: Vec<_> = events.clone().map(|event| self.starts[event]).collect();
        let mut ends: Vec<_> = events.map(|event| self.end(event)).collect();
        starts.sort_unstable();
        ends.sort_unstable();
        let under_way = |(started, &now)| started - ends.partition_point(|&end| end <= now);
        (1_usize..).zip(&starts).map(under_way).max().unwrap_or(0)
    }
}
