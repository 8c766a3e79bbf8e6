//! What comes after what. Many exact answers would take quadratic time, so they share a budget.

use crate::compile::{EventId, Precedence};
use crate::table::Table;

/// All the searches of one kind may follow this many ties, and some more for each that there is.
const STEPS_MIN: usize = 1_000_000;
const STEPS_FOR_EACH_TIE: usize = 20;
/// What one count may still take once the budget is spent.
const STEPS_OF_A_GLANCE: usize = 64;

/// Searches forwards, without clearing its marks between two searches.
struct Walker<'a> {
    precedence: &'a Precedence,
    seen_in: Table<EventId, u32>,
    search: u32,
    steps_left: usize,
}

impl<'a> Walker<'a> {
    fn new(precedence: &'a Precedence) -> Self {
        Self {
            precedence,
            seen_in: precedence.table(0),
            search: 0,
            steps_left: STEPS_MIN + STEPS_FOR_EACH_TIE * precedence.ties.len(),
        }
    }

    /// Shows `visit` each event after these, and goes on from it if told to. It gives whether the
    /// budget was enough.
    fn walk(&mut self, firsts: &[EventId], visit: &mut dyn FnMut(EventId) -> bool) -> bool {
        self.search += 1;
        firsts.iter().for_each(|&it| self.seen_in[it] = self.search);
        let mut pending = firsts.to_vec();
        while let Some(event) = pending.pop() {
            for tie in self.precedence.after(event) {
                let Some(steps_left) = self.steps_left.checked_sub(1) else {
                    return false;
                };
                self.steps_left = steps_left;
                let is_new =
                    std::mem::replace(&mut self.seen_in[tie.to], self.search) != self.search;
                if is_new && visit(tie.to) {
                    pending.push(tie.to);
                }
            }
        }
        true
    }
}

/// Counts the tasks that cannot finish before some events have happened.
pub struct Followers<'a>(Walker<'a>);

impl<'a> Followers<'a> {
    pub fn new(precedence: &'a Precedence) -> Self {
        Self(Walker::new(precedence))
    }

    /// The events' own tasks do not count. If the count is not exact, it is too low.
    pub fn count(&mut self, events: &[EventId]) -> (usize, bool) {
        let own = events.iter().map(|event| EventId::work(event.task()));
        let mut firsts: Vec<_> = own.chain(events.iter().copied()).collect();
        firsts.sort_unstable();
        firsts.dedup();
        self.0.steps_left = self.0.steps_left.max(STEPS_OF_A_GLANCE);
        let mut count = 0;
        let is_exact = self.0.walk(&firsts, &mut |event| {
            count += usize::from(event.is_work());
            true
        });
        (count, is_exact)
    }
}

/// Tells whether one event must come before another.
pub struct Order<'a> {
    walker: Walker<'a>,
    /// The longest way to each event. Those that never happen have none.
    depths: Table<EventId, Option<u32>>,
    /// Those ways form a tree. Its events are numbered so that a subtree is a range.
    subtrees: Table<EventId, (u32, u32)>,
}

impl<'a> Order<'a> {
    pub fn new(precedence: &'a Precedence) -> Self {
        let (mut depths, mut parents) = (precedence.table(None), precedence.table(None));
        let mut longest = precedence.table(0);
        for &event in &precedence.order {
            depths[event] = Some(longest[event]);
            for tie in precedence.after(event) {
                if longest[tie.to] <= longest[event] {
                    (longest[tie.to], parents[tie.to]) = (longest[event] + 1, Some(event));
                }
            }
        }
        let mut sizes = precedence.table(1);
        for &event in precedence.order.iter().rev() {
            if let Some(parent) = parents[event] {
                sizes[parent] += sizes[event];
            }
        }
        // A range ends where its next child goes, until all the children have their places.
        let (mut subtrees, mut next_root) = (precedence.table((0, 0)), 0);
        for &event in &precedence.order {
            let next = parents[event].map_or(&mut next_root, |parent| &mut subtrees[parent].1);
            let start = std::mem::replace(next, *next + sizes[event]);
            subtrees[event] = (start, start + 1);
        }
        Self {
            walker: Walker::new(precedence),
            depths,
            subtrees,
        }
    }

    /// An event's depth is greater than that of every event that must come before it.
    pub fn depth(&self, event: EventId) -> Option<u32> {
        self.depths[event]
    }

    /// Nothing, if the budget was spent before the answer was found.
    pub fn is_before(&mut self, earlier: EventId, later: EventId) -> Option<bool> {
        let (depths, subtrees) = (&self.depths, &self.subtrees);
        let is_near = |event| depths[event].is_some() && depths[event] < depths[later];
        let leads_there = |event| {
            let (start, end) = subtrees[event];
            depths[event].is_some() && (start..end).contains(&subtrees[later].0)
        };
        let mut is_found = leads_there(earlier);
        if is_found || !is_near(earlier) {
            return Some(is_found);
        }
        let is_whole = self.walker.walk(&[earlier], &mut |event| {
            is_found |= leads_there(event);
            !is_found && is_near(event)
        });
        (is_found || is_whole).then_some(is_found)
    }
}
