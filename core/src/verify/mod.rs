//! The driver that tries every order of steps and every pick.

mod any_routes;
mod conclusion;
mod coverage;
mod expansion;
mod explored;
mod fusion;
mod graph;
mod hash_index;
mod memory;
mod moves;
mod packing;
mod paged;
mod retrace;
mod search;
#[cfg(feature = "self-checks")]
pub mod self_checks;
mod shortening;
mod space;
mod state;
mod stepper;
mod store;
mod symmetry;
mod transactions;
mod vacuity;
mod waits;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use crate::compile::{StateId, VariableId};
use crate::engine::{self, PropertyId, Setup, World};
use crate::model::{Duration, Verdict, define_keywords};
use crate::replay::Counterexample;
use crate::timing::{PerKind, Timeouts};
use crate::workers::Workers;
pub use any_routes::AnyRoutes;
use conclusion::Judge;
pub use conclusion::{Caveat, Conclusion};
pub use coverage::Unfired;
pub use memory::Size;
use search::Search;
use space::{Assumptions, Reductions, Space};
use stepper::Findings;
pub use symmetry::Symmetry;

/// What a search may store, in bytes, unless it is given a limit on states or on memory.
pub const MEMORY_MAX: u64 = 1 << 30;
/// The most states that a search can be asked to number.
pub const STATES_MAX: u64 = 3_000_000_000;

define_keywords! {
    Reduce as "set of reductions" {
        All = "all",
        None = "none",
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Empty for all that the scenario has.
    pub properties: Vec<PropertyId>,
    pub reduce: Reduce,
    pub timeouts: Timeouts,
    /// At most [`STATES_MAX`]. Takes the place of [`MEMORY_MAX`].
    pub states_max: Option<u64>,
    /// What the whole process may need. Takes the place of [`MEMORY_MAX`] too.
    pub memory_max: Option<Size>,
    pub threads: NonZeroUsize,
}

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub states: u64,
    /// Those whose moves have not been tried yet.
    pub waiting: u64,
    /// Those of any earlier attempt too.
    pub moves: u64,
    pub depth: u32,
}

#[derive(Debug)]
pub struct Verification {
    /// One for each property that was asked for.
    pub conclusions: BTreeMap<PropertyId, Conclusion>,
    pub caveats: BTreeMap<PropertyId, Caveat>,
    pub end: End,
    pub states: u64,
    pub moves: u64,
    /// Every run of up to this many steps was tried.
    pub depth: u32,
    /// What it took to store the states and moves.
    pub bytes: u64,
    pub reduce: Reduce,
    pub timeouts: Timeouts,
    pub symmetry: Symmetry,
    /// The variables that it cleared where they were dead.
    pub cleared: Vec<VariableId>,
    /// Whether some move was several steps.
    pub has_transactions: bool,
    /// The longest that it let each kind of timer wait for other agents.
    pub waits: PerKind,
    /// Known only after a complete search.
    pub unfired: Option<Vec<Unfired>>,
    /// The exits that no task took from a state that it was in. Empty after any other search.
    pub untaken: Vec<(StateId, StateId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Complete,
    /// No state that is left could change a verdict.
    Answered,
    Limit(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    States(u64),
    Memory(Size),
    /// [`MEMORY_MAX`].
    DefaultMemory,
    /// The system would give no more memory.
    Allocation,
    Time(Duration),
    /// One state has more successors, or all have more moves, than any search can hold.
    Capacity,
    Interrupted,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            properties: Vec::new(),
            reduce: Reduce::All,
            timeouts: Timeouts::Declared,
            states_max: None,
            memory_max: None,
            threads: NonZeroUsize::MIN,
        }
    }
}

impl Verification {
    pub fn counterexamples(&self) -> impl Iterator<Item = &Counterexample> {
        self.conclusions
            .values()
            .filter_map(Conclusion::counterexample)
    }

    /// The properties with this verdict.
    pub fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = PropertyId> {
        let all = self.conclusions.iter();
        all.filter_map(move |(&property, found)| (found.verdict() == verdict).then_some(property))
    }
}

/// Calls `limit_reached` many times a second, and stops if it gives a limit. Only the caller has a
/// clock, and sees signals.
pub fn verify(
    setup: &Setup,
    options: Options,
    mut limit_reached: impl FnMut(Progress) -> Option<Limit>,
) -> Verification {
    let mut found = explore(setup, &options, options.reduce.into(), &mut limit_reached);
    shortening::shorten(setup, options, &mut found, &mut limit_reached);
    found
}

fn explore(
    setup: &Setup,
    options: &Options,
    reductions: Reductions,
    limit_reached: &mut dyn FnMut(Progress) -> Option<Limit>,
) -> Verification {
    let mut asked = options.properties.iter().copied().collect::<BTreeSet<_>>();
    if asked.is_empty() {
        asked.extend(setup.properties());
    }
    let mut at_start = Findings::new(setup);
    engine::observe_start(setup, &World::new(setup), &mut at_start);
    let mut open = asked.clone();
    open.retain(|it| vacuity::reason(setup, *it).is_none() && !at_start.decided.contains(it));

    let workers = Workers::new(options.threads);
    let (mut assumptions, mut earlier_moves) = (Assumptions::default(), 0);
    // A search with no waiting has no doubtful timeouts, so its counterexamples are the better ones.
    let mut undoubted = BTreeMap::new();
    loop {
        let space = Space::new(setup, options, reductions, assumptions.clone());
        let mut search = Search::new(&space, options);
        let end = search.run(&workers, &open, |so_far| {
            limit_reached(Progress {
                moves: earlier_moves + so_far.moves,
                ..so_far
            })
        });
        let end = end.unwrap_or_else(End::Limit);
        if !search.is_sound() {
            assumptions.kept |= space.wrongly_cleared();
            (assumptions.unfused).extend(search.coverage.fusion.unprompted);
            earlier_moves += search.explored.moves;
            continue;
        }
        if let Some(longer) = search.explored.longer_waits(search.coverage.withheld) {
            if !matches!(end, End::Limit(Limit::Interrupted | Limit::Time(_))) {
                if assumptions.waits == PerKind::default() {
                    undoubted = conclusion::undoubted(&space, &search);
                }
                assumptions.waits = longer;
                earlier_moves += search.explored.moves;
                continue;
            }
            // A timeout that was withheld may be the way out of what looks like a trap.
            search.explored.graph = None;
        }
        let judge = Judge {
            space: &space,
            search: &search,
            end,
            decided_at_start: &at_start.decided,
        };
        let (conclusions, caveats) = judge.conclude_all(asked, undoubted);
        return Verification {
            conclusions,
            caveats,
            end,
            states: search.explored.store.len() as u64,
            moves: search.explored.moves,
            depth: search.depth,
            bytes: search.explored.bytes(),
            reduce: options.reduce,
            timeouts: options.timeouts,
            has_transactions: search.has_transactions,
            waits: assumptions.waits,
            untaken: if end == End::Complete {
                search.coverage.untaken(setup)
            } else {
                Vec::new()
            },
            unfired: (end == End::Complete).then(|| search.coverage.unfired(setup)),
            cleared: space.dead.variables(setup),
            symmetry: space.symmetry,
        };
    }
}
