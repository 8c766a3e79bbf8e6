//! Goes through the states level by level, so that the first path to each has the fewest moves.
//!
//! Threads expand a batch of states in any order. Meanwhile one of them numbers the successors of
//! the batch before, in the order of the states. The batches do not depend on the number of
//! threads, so no result does.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::coverage::Coverage;
use super::expansion::{Expander, Expansion};
use super::explored::Explored;
use super::hash_index::hash;
use super::space::Space;
use super::store::StateNumber;
use super::{End, Limit, Options, Progress};
use crate::engine::PropertyId;
use crate::workers::Workers;

/// A batch is cut into this many runs of states, for the threads to share.
const RUNS_PER_BATCH: usize = 64;
const RUN_LENGTH_MIN: usize = 16;
const BATCH_STATES_MAX: u64 = 1 << 13;
/// Keeps a batch short when states are wide or have many moves.
const BATCH_ELEMENTS_MAX: u64 = 1 << 24;
/// What the successors of one run of states may take, without `--max-memory`.
const RUN_BYTES_MAX: u64 = 1 << 29;

/// A search that has its answers goes on up to this many states while it withholds a timeout, since
/// only a complete search can show that no shorter run takes that timeout.
const WITHHOLDING_STATES_MAX: usize = 500_000;

pub struct Search<'a> {
    space: &'a Space<'a>,
    /// How many states are expanded at once.
    batch_length: usize,
    /// The latest batch, whose successors have no numbers yet.
    expanded: Vec<Expansion>,
    pub explored: Explored,
    pub coverage: Coverage,
    /// For each property, the first state that has a move which decides it.
    pub discoveries: BTreeMap<PropertyId, StateNumber>,
    /// Whether some move had several steps.
    pub has_transactions: bool,
    /// How many moves lead to the states that are being expanded.
    pub depth: u32,
}

impl<'a> Search<'a> {
    pub fn new(space: &'a Space<'a>, options: &Options) -> Self {
        let batch_length = BATCH_ELEMENTS_MAX / space.elements_per_expansion();
        // Agents that stray have many more moves, and each takes longer to find.
        let longest = BATCH_STATES_MAX / if space.setup.agents_stray { 8 } else { 1 };
        Self {
            space,
            batch_length: batch_length.clamp(1, longest) as usize,
            expanded: Vec::new(),
            explored: Explored::new(space, options),
            coverage: Coverage::new(space.setup),
            discoveries: BTreeMap::new(),
            has_transactions: false,
            depth: 0,
        }
    }

    /// Searches until it has seen everything, or has an answer for all that is `wanted`. It also
    /// stops once it finds itself unsound.
    pub fn run(
        &mut self,
        workers: &Workers,
        wanted: &BTreeSet<PropertyId>,
        mut limit_reached: impl FnMut(Progress) -> Option<Limit>,
    ) -> Result<End, Limit> {
        let (start, _) = self.space.pack(&mut self.space.start.clone());
        self.explored.admit(&start, hash(&start), 0)?;
        let mut level = 0..1;
        loop {
            while !level.is_empty() {
                if self.has_answered(wanted) || !self.is_sound() {
                    return Ok(End::Answered);
                }
                if let Some(limit) = limit_reached(self.progress(level.start)) {
                    return Err(limit);
                }
                level.start += self.expand(workers, level.clone())?;
            }
            absorb(&mut self.explored, self.space, &mut self.expanded)?;
            level.end = self.explored.store.len();
            if level.is_empty() {
                return Ok(End::Complete);
            }
            self.depth += 1;
        }
    }

    /// Whether its assumptions about fused looks and dead variables have held so far.
    pub fn is_sound(&self) -> bool {
        self.coverage.fusion.is_sound() && self.space.wrongly_cleared() == 0
    }

    fn has_answered(&self, wanted: &BTreeSet<PropertyId>) -> bool {
        let may_stop =
            self.coverage.withheld.is_empty() || self.explored.store.len() > WITHHOLDING_STATES_MAX;
        may_stop && wanted.iter().all(|it| self.discoveries.contains_key(it))
    }

    fn progress(&self, expanded: usize) -> Progress {
        let states = self.explored.store.len();
        let unnumbered = self.expanded.iter().map(|it| it.successors.len() as u64);
        Progress {
            states: states as u64,
            waiting: (states - expanded) as u64,
            moves: self.explored.moves + unnumbered.sum::<u64>(),
            depth: self.depth,
        }
    }

    /// Expands a batch from the start of these states, and gives its length. That is 0 if the batch
    /// had too many successors for `--max-memory`, and the next one is then shorter.
    fn expand(&mut self, workers: &Workers, states: Range<usize>) -> Result<usize, Limit> {
        let space = self.space;
        let batch = states.start..states.end.min(states.start + self.batch_length);
        let length = batch.len().div_ceil(RUNS_PER_BATCH).max(RUN_LENGTH_MIN);
        let packed = self.explored.store.copy(batch.clone());
        let runs: Vec<_> = packed.chunks(length * space.words).collect();
        let batch_bytes = self.explored.budget.batch_bytes();
        let run_bytes = batch_bytes.map_or(RUN_BYTES_MAX, |all| all / runs.len() as u64);
        let expand_run = |expander: &mut Expander, run: usize| {
            let first = (batch.start + run * length) as StateNumber;
            expander.expand(first, runs[run], run_bytes as usize)
        };
        let (absorbed, (expansions, expanders)) = workers.both(
            || absorb(&mut self.explored, space, &mut self.expanded),
            || workers.share(runs.len(), || Expander::new(space), expand_run),
        );
        absorbed?;
        for expander in expanders {
            self.coverage.merge(expander.into_coverage());
        }
        let is_too_long = |it: &Expansion| it.limit == Some(Limit::Capacity);
        if expansions.iter().any(is_too_long) && batch_bytes.is_some() && batch.len() > 1 {
            self.batch_length = batch.len() / 2;
            return Ok(0);
        }
        for expansion in &expansions {
            self.has_transactions |= expansion.has_transactions;
            for &(property, from) in &expansion.discoveries {
                self.discoveries.entry(property).or_insert(from);
            }
        }
        self.expanded = expansions;
        Ok(batch.len())
    }
}

fn absorb(
    explored: &mut Explored,
    space: &Space,
    expansions: &mut Vec<Expansion>,
) -> Result<(), Limit> {
    let mut expansions = expansions.drain(..);
    expansions.try_for_each(|expansion| explored.absorb(space, &expansion))
}
