//! The verdict on one property, from what a search found.

use std::collections::{BTreeMap, BTreeSet};

use super::expansion::Reliance;
use super::graph::Graph;
use super::retrace::{self, Run};
use super::search::Search;
use super::space::Space;
use super::{End, Limit, vacuity};
use crate::engine::PropertyId;
use crate::model::Verdict;
use crate::replay::Counterexample;
use crate::timing::TimerKind;

#[derive(Debug)]
pub enum Conclusion {
    Holds,
    /// It holds because nothing in the scenario could violate it, for this reason.
    Vacuous(&'static str),
    Violated {
        counterexample: Counterexample,
        /// False if the search stopped before it could rule out a shorter one.
        is_shortest: bool,
    },
    /// It asks for an example, and there is none.
    NeverSeen,
    Inconclusive,
}

/// How a verdict depends on the timing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// It needs timeouts of these kinds, which the durations may rule out.
    Doubtful(Vec<TimerKind>),
    /// No example was seen, and the durations rule out some timeouts of these kinds.
    RuledOut(Vec<TimerKind>),
    /// In the counterexample a lease goes on for longer than the durations allow.
    Late,
    /// A goal stays within reach although some steps always outlast their lease.
    Outlasting,
    /// A goal stays within reach, and waiting for others can make a healthy agent lose its lease.
    Contended,
    /// A goal stays within reach only if some work ends before an action that may be quicker.
    Outrun,
}

impl Conclusion {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Holds | Self::Vacuous(_) => Verdict::Holds,
            Self::Violated { .. } | Self::NeverSeen => Verdict::Violated,
            Self::Inconclusive => Verdict::Inconclusive,
        }
    }

    pub fn counterexample(&self) -> Option<&Counterexample> {
        match self {
            Self::Violated { counterexample, .. } => Some(counterexample),
            _ => None,
        }
    }

    /// The steps of its counterexample, if none has fewer.
    pub fn fewest_steps(&self) -> Option<usize> {
        match self {
            Self::Violated {
                counterexample,
                is_shortest: true,
            } => Some(counterexample.steps.len()),
            _ => None,
        }
    }

    /// A counterexample that is as short as a shortest one is a shortest one too.
    fn in_place_of(mut self, other: &Self) -> Self {
        if let Self::Violated {
            counterexample,
            is_shortest,
        } = &mut self
        {
            *is_shortest |= other.fewest_steps() == Some(counterexample.steps.len());
        }
        self
    }
}

/// A search that has ended.
pub struct Judge<'a> {
    pub space: &'a Space<'a>,
    pub search: &'a Search<'a>,
    pub end: End,
    /// The properties that the world before the first step decides.
    pub decided_at_start: &'a [PropertyId],
}

/// What a search has decided by runs that need no caveat. These stand even if the search assumed
/// too little waiting, though a search with more may find shorter ones.
pub fn undoubted(space: &Space, search: &Search) -> BTreeMap<PropertyId, Conclusion> {
    let conclude = |(&property, &from)| {
        let run = Some(Run::deciding(space, &search.explored.store, property, from))
            .filter(|run| run.caveat().is_none())?;
        let conclusion = match space.setup.needs_witness(property) {
            true => Conclusion::Holds,
            false => Conclusion::Violated {
                counterexample: run.into_counterexample(property),
                is_shortest: false,
            },
        };
        Some((property, conclusion))
    };
    search.discoveries.iter().filter_map(conclude).collect()
}

impl Judge<'_> {
    /// A conclusion with a caveat gives way to an [`undoubted`] one.
    pub fn conclude_all(
        &self,
        asked: BTreeSet<PropertyId>,
        mut undoubted: BTreeMap<PropertyId, Conclusion>,
    ) -> (
        BTreeMap<PropertyId, Conclusion>,
        BTreeMap<PropertyId, Caveat>,
    ) {
        let (mut conclusions, mut caveats) = (BTreeMap::new(), BTreeMap::new());
        for property in asked {
            let (conclusion, caveat) = match (self.conclude(property), undoubted.remove(&property))
            {
                ((doubted, Some(_)), Some(undoubted)) => (undoubted.in_place_of(&doubted), None),
                (found, _) => found,
            };
            conclusions.insert(property, conclusion);
            caveats.extend(caveat.map(|caveat| (property, caveat)));
        }
        (conclusions, caveats)
    }

    fn conclude(&self, property: PropertyId) -> (Conclusion, Option<Caveat>) {
        let Self { space, search, .. } = *self;
        let discovery = search.discoveries.get(&property);
        let run = match discovery {
            _ if self.decided_at_start.contains(&property) => Some(Run::new(space)),
            Some(&from) => Some(Run::deciding(space, &search.explored.store, property, from)),
            None => None,
        };
        match (run, self.end) {
            (Some(run), _) if space.setup.needs_witness(property) => {
                (Conclusion::Holds, run.caveat())
            }
            (Some(run), _) => {
                let is_settled = search.coverage.withheld.is_empty();
                self.violated(run, property, is_settled)
            }
            (None, End::Complete) if space.setup.needs_witness(property) => {
                let kinds = search.coverage.ruled_out();
                let caveat = (!kinds.is_empty()).then_some(Caveat::RuledOut(kinds));
                (Conclusion::NeverSeen, caveat)
            }
            (None, _) if space.goals.contains(&property) => self.goal(property),
            (None, _) => (self.unviolated(property), None),
        }
    }

    fn goal(&self, property: PropertyId) -> (Conclusion, Option<Caveat>) {
        let Self { space, search, .. } = *self;
        let number = space.goals.iter().position(|&goal| goal == property);
        let Some((graph, number)) = search.explored.graph.as_ref().zip(number) else {
            return (Conclusion::Inconclusive, None);
        };
        if let Some(state) = graph.first_trap(number, Reliance::Never) {
            return self.violated(
                Run::to(space, &search.explored.store, state),
                property,
                false,
            );
        }
        if matches!(self.end, End::Limit(limit) if !matches!(limit, Limit::Interrupted | Limit::Time(_)))
            && let Some(run) = retrace::deadlock(space, &search.explored.store, property)
        {
            return self.violated(run, property, false);
        }
        let is_complete = self.end == End::Complete;
        let caveat = is_complete.then(|| self.caveat_on_goal(graph, number));
        (self.unviolated(property), caveat.flatten())
    }

    /// Why real time may keep the agents from a goal that is within reach in the search.
    fn caveat_on_goal(&self, graph: &Graph, goal: usize) -> Option<Caveat> {
        let (space, coverage) = (self.space, &self.search.coverage);
        let needs = |moves| graph.has(moves) && graph.first_trap(goal, moves).is_some();
        if needs(Reliance::Doubtful) {
            Some(Caveat::Doubtful(coverage.doubtful()))
        } else if coverage.has_late_step && space.setup.scenario.protocol.lease.is_some() {
            Some(Caveat::Outlasting)
        } else if space.analysis.is_some() && coverage.may_lapse_by_waiting() {
            Some(Caveat::Contended)
        } else if needs(Reliance::Racing) {
            Some(Caveat::Outrun)
        } else {
            None
        }
    }

    fn violated(
        &self,
        run: Run,
        property: PropertyId,
        is_settled: bool,
    ) -> (Conclusion, Option<Caveat>) {
        let caveat = run.caveat();
        // The search finds the fewest moves, and a move may have any number of steps.
        let has_fewest_moves = self.end == End::Complete || is_settled;
        let is_shortest = run.steps.is_empty() || has_fewest_moves && !self.search.has_transactions;
        let conclusion = Conclusion::Violated {
            counterexample: run.into_counterexample(property),
            is_shortest,
        };
        (conclusion, caveat)
    }

    fn unviolated(&self, property: PropertyId) -> Conclusion {
        match (self.end, vacuity::reason(self.space.setup, property)) {
            (End::Limit(_), _) | (End::Answered, None) => Conclusion::Inconclusive,
            (_, Some(reason)) => Conclusion::Vacuous(reason),
            (End::Complete, None) => Conclusion::Holds,
        }
    }
}
