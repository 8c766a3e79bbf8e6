//! Finds the plan for a situation, which nearly every step does.

use std::ops::Range;

use super::{ClassId, Facts, Plan, PlanId};
use crate::compile::{RoleId, StateId};
use crate::engine::world::evidence::EvidenceSet;
use crate::engine::world::values::Values;
use crate::table::{Id, Table};

/// More answers than this are not worked out in advance.
const ANSWERS_MAX: usize = 1 << 12;
const _: () = assert!(
    ANSWERS_MAX <= u16::MAX as usize,
    "a stride must fit in a u16"
);

/// A situation without its facts: the task's class and state, and the role that holds it.
pub type Place = (ClassId, StateId, Option<RoleId>);

#[derive(Debug)]
pub struct Directory {
    states: usize,
    /// The roles, and nobody.
    holders: usize,
    /// The evidence and the variables that gates and actions depend on. No other changes a route.
    tracked: Facts,
    /// The plans for each place, in the order of their facts.
    places: Vec<Range<u32>>,
    /// The plan for each place, variables and evidence. It is empty if there would be too many.
    answers: Vec<PlanId>,
    /// How far apart two answers lie that differ by one in the class, the state, the holder or the
    /// variables. They are short integers, so that no sum of them needs a check for overflow.
    strides: [u16; 4],
}

impl Directory {
    pub fn new(classes: usize, states: usize, roles: usize, tracked: Facts) -> Self {
        Self {
            states,
            holders: roles + 1,
            tracked,
            places: vec![0..0; classes * states * (roles + 1)],
            answers: Vec::new(),
            strides: [0; 4],
        }
    }

    /// The plans of one place must be added in a row, in the order of their facts.
    pub fn add(&mut self, place: Place, plan: PlanId) {
        let place = self.number_of(place);
        let (plans, at) = (&mut self.places[place], plan.index() as u32);
        let start = if plans.start == plans.end {
            at
        } else {
            plans.start
        };
        *plans = start..at + 1;
    }

    /// Works out every answer, once all the plans have been added.
    pub fn tabulate(&mut self, plans: &Table<PlanId, Plan>) {
        let span = |bits: u64| u64::BITS - bits.leading_zeros();
        let evidence_width = span(self.tracked.0.0);
        let width = evidence_width + span(self.tracked.1.0);
        if self.places.len() > ANSWERS_MAX.checked_shr(width).unwrap_or(0) {
            return;
        }
        let answer = |key: u64| {
            let facts = (EvidenceSet(key), Values(key >> evidence_width));
            self.search(plans, (key >> width) as usize, self.only_tracked(facts))
        };
        self.answers = (0..(self.places.len() as u64) << width)
            .map(answer)
            .collect();
        let [class, state, holder] =
            [self.states * self.holders, self.holders, 1].map(|it| it << width);
        self.strides = [class, state, holder, 1 << evidence_width].map(|it| it as u16);
    }

    #[inline(always)]
    pub fn find(&self, plans: &Table<PlanId, Plan>, place: Place, facts: Facts) -> PlanId {
        let (evidence, values) = self.only_tracked(facts);
        if self.answers.is_empty() {
            return self.search(plans, self.number_of(place), (evidence, values));
        }
        let [class, state, holder] = coordinates(place);
        let strides = self.strides.map(usize::from);
        let start = class * strides[0] + state * strides[1] + holder * strides[2];
        let offset = usize::from(values.0 as u16) * strides[3] + usize::from(evidence.0 as u16);
        self.answers[start + offset]
    }

    pub fn plans_by_state(&self) -> impl Iterator<Item = (StateId, Range<usize>)> {
        self.places.iter().enumerate().map(|(place, plans)| {
            let state = StateId::from_index(place / self.holders % self.states);
            (state, plans.start as usize..plans.end as usize)
        })
    }

    fn number_of(&self, place: Place) -> usize {
        let [class, state, holder] = coordinates(place);
        (class * self.states + state) * self.holders + holder
    }

    #[inline(always)]
    fn only_tracked(&self, (evidence, values): Facts) -> Facts {
        (
            evidence.intersection(self.tracked.0),
            values.only(self.tracked.1),
        )
    }

    /// Races can give a task a mix of facts that no route would. It then gets the best plan for a
    /// part of its evidence, with the same variables if there is one.
    #[cold]
    #[inline(never)]
    fn search(&self, plans: &Table<PlanId, Plan>, place: usize, facts: Facts) -> PlanId {
        let Range { start, end } = self.places[place];
        let plans = &plans.rows()[start as usize..end as usize];
        let exact = plans.binary_search_by_key(&facts, |plan| plan.facts);
        let offset = exact.unwrap_or_else(|_| {
            let parts = (0..plans.len()).filter(|&at| facts.0.includes(plans[at].facts.0));
            let rank = |plan: &Plan| {
                (
                    plan.facts.1 != facts.1,
                    plan.distance.is_none(),
                    plan.distance,
                )
            };
            parts.min_by_key(|&at| rank(&plans[at])).unwrap_or(0)
        });
        PlanId::from_index(start as usize + offset)
    }
}

#[inline(always)]
fn coordinates((class, state, holder): Place) -> [usize; 3] {
    let holder = holder.map_or(0, |role| role.index() + 1);
    [class.index(), state.index(), holder]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_state(index: usize) -> Place {
        (ClassId::default(), StateId::from_index(index), None)
    }

    /// The second place has a plan for no evidence, and one for the evidence `bit` with a value of 1.
    fn directory(bit: u64) -> (Directory, Table<PlanId, Plan>) {
        let mut directory = Directory::new(1, 2, 0, (EvidenceSet(bit), Values(1)));
        let mut plans = Table::default();
        for (place, evidence, value) in [(0, 0, 0), (1, 0, 0), (1, bit, 1)] {
            let facts = (EvidenceSet(evidence), Values(value));
            directory.add(
                in_state(place),
                plans.push(Plan {
                    facts,
                    ..Plan::default()
                }),
            );
        }
        directory.tabulate(&plans);
        (directory, plans)
    }

    #[test]
    fn the_answers_are_the_same_whether_or_not_they_are_tabulated() {
        for (bit, is_tabulated) in [(2, true), (1 << 63, false)] {
            let (directory, plans) = directory(bit);
            assert_eq!(!directory.answers.is_empty(), is_tabulated);
            let find = |place, evidence, value| {
                let facts = (EvidenceSet(evidence), Values(value));
                directory.find(&plans, in_state(place), facts).index()
            };
            assert_eq!([find(0, bit, 1), find(1, 0, 0), find(1, bit, 1)], [0, 1, 2]);
            // Facts that are not tracked change nothing, and a mix without a plan gets the nearest.
            assert_eq!(
                [find(1, bit | 1, 3), find(1, bit, 0), find(1, 0, 1)],
                [2, 1, 1]
            );
        }
    }
}
