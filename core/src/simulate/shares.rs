//! A task's estimate is drawn once and shared among its active states. Drawn afresh for each, it
//! would vary less under a longer workflow, and so miss a deadline less often.

use super::random::Random;
use crate::compile::TaskId;
use crate::engine::Setup;
use crate::model::DurationRange;
use crate::table::Table;

/// It is empty if no task has several shares.
#[derive(Clone)]
pub struct Shares(Table<TaskId, Share>);

#[derive(Clone, Copy)]
struct Share {
    /// How many shares the task's estimate has.
    parts: u64,
    /// How many more periods of work take `millis`. Rework then draws again.
    uses_left: u64,
    millis: u64,
}

impl Shares {
    pub fn new(setup: &Setup) -> Self {
        let tasks = setup.scenario.graph.tasks.iter().zip(setup.tasks.iter());
        let shares = tasks.map(|(task, own)| {
            let whole = task.definition.takes.unwrap_or(own.work).longest.millis;
            Share {
                parts: whole.checked_div(own.work.longest.millis).unwrap_or(1),
                uses_left: 0,
                millis: 0,
            }
        });
        let is_needed = shares.clone().any(|share| share.parts > 1);
        Self(shares.filter(|_| is_needed).collect())
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|share| share.uses_left = 0);
    }

    /// The length of a period of work. A `range` that is not the task's is its state's own `takes`.
    pub fn draw(
        &mut self,
        setup: &Setup,
        task: TaskId,
        range: DurationRange,
        random: &mut Random,
    ) -> u64 {
        if self.0.is_empty() || range != setup.tasks[task].work || random.takes_shortest {
            return random.millis(range);
        }
        let share = &mut self.0[task];
        if share.uses_left == 0 {
            (share.millis, share.uses_left) = (random.millis(range), share.parts);
        }
        share.uses_left -= 1;
        share.millis
    }
}
