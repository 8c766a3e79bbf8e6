//! How the ages of timers are packed: in whole units, beside the task that each belongs to.

use std::slice;

use super::fields::{TableVisitor, Visitor};
use super::layout::Per;
use super::width::Width;
use crate::engine::{Cell, Setup, Timer, Touched, guards};
use crate::timing::{Age, Charging, FOR_EVER, is_forced};
use crate::verify::state::State;

#[derive(Debug)]
pub struct AgeTables {
    /// Every timer, with its row in the state unless its age is always [`Age::UNATTENDED`].
    timers: Vec<(Timer, Option<usize>)>,
    tables: Vec<AgeTable>,
    unit: u64,
}

#[derive(Debug)]
struct AgeTable {
    per: Per,
    timers: Vec<Timer>,
    width: Width,
    has_shortest: bool,
}

impl AgeTables {
    /// Every finite age must be a multiple of `unit`.
    pub fn new(setup: &Setup, unit: u64) -> Self {
        let table = |per, timers: Vec<Timer>| {
            let longest = timers.first()?.longest(setup)?.millis;
            let width = Width::of_bits((longest / unit + 1).ilog2() as usize + 1);
            let has_shortest = is_forced(setup, timers[0]);
            Some(AgeTable {
                per,
                timers,
                width,
                has_shortest,
            })
        };
        let for_tasks = |timer: fn(_) -> Timer| setup.tasks.ids().map(timer).collect();
        let tables = [
            table(Per::Task, for_tasks(Timer::Lease)),
            table(Per::Task, for_tasks(|it| Timer::Lock(Cell::TaskLock(it)))),
            table(Per::World, vec![Timer::Lock(Cell::StoreLock)]),
        ];
        let guards = setup.actions.timed.iter().map(|&action| {
            let timers = guards::all_tasks(setup, action).flatten();
            table(
                Per::Task,
                timers
                    .map(|task| Timer::Guard(action, Some(task)))
                    .collect(),
            )
        });
        let tables: Vec<_> = tables.into_iter().chain(guards).flatten().collect();
        let mut timers: Vec<_> = Timer::all(setup).into_iter().map(|it| (it, None)).collect();
        timers.sort_unstable();
        for (row, timer) in tables.iter().flat_map(|it| &it.timers).enumerate() {
            if let Ok(at) = timers.binary_search_by_key(timer, |entry| entry.0) {
                timers[at].1 = Some(row);
            }
        }
        Self {
            timers,
            tables,
            unit,
        }
    }

    /// Fills the state's rows from its ages.
    pub fn spread(&self, state: &mut State) {
        let encode = |millis: u64| match millis {
            FOR_EVER => 1,
            0 => 0,
            _ => {
                debug_assert_eq!(millis % self.unit, 0);
                millis / self.unit + 1
            }
        };
        let ages = self.tables.iter().flat_map(|it| &it.timers);
        let ages = ages.map(|&timer| state.ages.of(timer));
        state.age_rows.clear();
        state.age_rows.extend(ages.map(|age| {
            [
                encode(age.longest),
                encode(age.shortest),
                age.charging as u64,
            ]
        }));
    }

    /// Makes the state's ages from its rows.
    pub fn gather(&self, setup: &Setup, state: &mut State) {
        let decode = |number: u64| match number {
            1 => FOR_EVER,
            _ => number.saturating_sub(1) * self.unit,
        };
        let age = |[longest, shortest, charging]: [u64; 3]| Age {
            longest: decode(longest),
            shortest: decode(shortest),
            charging: [Charging::OwnSteps, Charging::Waited, Charging::Retrying][charging as usize],
        };
        state.ages.timers.clear();
        for &(timer, row) in &self.timers {
            if !timer.lengths(setup, &state.world).is_empty() {
                let age = row.map_or(Age::UNATTENDED, |row| age(state.age_rows[row]));
                state.ages.timers.push((timer, age));
            }
        }
    }

    pub fn visit(&self, state: &mut State, visitor: &mut impl TableVisitor) {
        let (mut rows, mut all) = (state.age_rows.as_mut_slice(), Touched::ALL);
        for table in &self.tables {
            let own;
            (own, rows) = rows.split_at_mut(table.timers.len());
            visitor.table(table.per, (own, &mut all), |row, visitor| {
                let [longest, shortest, charging] = row;
                visitor.plain(longest, table.width);
                visitor.plain(shortest, table.width.only_if(table.has_shortest));
                visitor.plain(charging, Width::of_bits(2));
            });
        }
        let is_late = (slice::from_mut(&mut state.ages.is_late), &mut all);
        visitor.table(Per::World, is_late, |row, visitor| {
            visitor.plain(row, Width::FLAG);
        });
    }
}
