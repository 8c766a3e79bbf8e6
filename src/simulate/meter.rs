//! The metrics of one run. `docs/simulate.md` defines them.

use super::agenda::Time;
use crate::compile::TaskId;
use crate::engine::{Event, Setup, Violation, World};
use crate::model::{Keyword, Kind, Metric};
use crate::table::Table;

/// Shares are counted in millionths, so that every sum is exact.
const WHOLE: u64 = 1_000_000;

pub type Readings = [u64; Metric::ALL.len()];

/// What a reading must be divided by.
pub fn scale(metric: Metric) -> u64 {
    match metric {
        Metric::WallClock => 1_000,
        Metric::TasksFinished | Metric::DoubleClaims | Metric::Refusals => 1,
        Metric::CoordinationOverhead | Metric::ReworkRate => WHOLE,
    }
}

pub struct Meter {
    /// How many more spells of work each task needs. Any beyond that are rework.
    work_owed: Table<TaskId, u32>,
    totals: Totals,
}

#[derive(Default)]
struct Totals {
    last_completion: Time,
    double_claims: u64,
    refusals: u64,
    coordination: u128,
    work: u128,
    rework: u128,
}

impl Meter {
    pub fn new(setup: &Setup) -> Self {
        Self {
            work_owed: setup.tasks.map(|_| 0),
            totals: Totals::default(),
        }
    }

    pub fn clear(&mut self, setup: &Setup) {
        for (owed, task) in self.work_owed.iter_mut().zip(setup.tasks.iter()) {
            *owed = task.work_periods;
        }
        self.totals = Totals::default();
    }

    #[inline]
    pub fn observe(&mut self, setup: &Setup, now: Time, event: Event) {
        match event {
            Event::Wrote { after, .. }
                if setup.machine().states[after.state].kind == Kind::Done =>
            {
                self.totals.last_completion = now;
            }
            Event::Violated(Violation::DoubleClaim { .. }) => self.totals.double_claims += 1,
            Event::Refused(_) => self.totals.refusals += 1,
            _ => {}
        }
    }

    #[inline]
    pub fn coordinate(&mut self, millis: u64) {
        self.totals.coordination += u128::from(millis);
    }

    #[inline]
    pub fn work(&mut self, task: TaskId, millis: u64) {
        self.totals.work += u128::from(millis);
        match self.work_owed[task].checked_sub(1) {
            Some(owed) => self.work_owed[task] = owed,
            None => self.totals.rework += u128::from(millis),
        }
    }

    pub fn read(&self, world: &World) -> Readings {
        let totals = &self.totals;
        let share = |part: u128, whole: u128| {
            (part * u128::from(WHOLE)).checked_div(whole).unwrap_or(0) as u64
        };
        std::array::from_fn(|index| match Metric::ALL[index] {
            Metric::WallClock => totals.last_completion,
            Metric::TasksFinished => world.finished_tasks() as u64,
            Metric::DoubleClaims => totals.double_claims,
            Metric::Refusals => totals.refusals,
            Metric::CoordinationOverhead => {
                share(totals.coordination, totals.coordination + totals.work)
            }
            Metric::ReworkRate => share(totals.rework, totals.work),
        })
    }
}
