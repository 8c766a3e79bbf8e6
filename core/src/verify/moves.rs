//! Every way to go on from a state. A move is one step, or one of the [transactions].

use std::ops::{ControlFlow, Range};

use super::coverage::Coverage;
use super::space::Space;
use super::state::State;
use super::stepper::{Findings, Step, Stepper};
use super::transactions::{self, Transactions};
use crate::engine::{Actor, Claim, ClaimKind, Footprint, SlotId};

/// Bounds the recursion, whatever the length of a protocol.
const PREFIX_STEPS_MAX: usize = 16;

/// Is shown the steps of a move, the state after it and what it has found.
pub trait Visit: FnMut(&[Step], &mut State, &Findings) -> ControlFlow<()> {}

impl<F: FnMut(&[Step], &mut State, &Findings) -> ControlFlow<()>> Visit for F {}

pub struct Mover<'a> {
    space: &'a Space<'a>,
    stepper: Stepper<'a>,
    /// Whether it also gives the prefixes that no move conflicts with.
    gives_every_prefix: bool,
    /// The steps of the move that is being made.
    path: Vec<Step>,
    /// A stack of the steps that are still to be tried after each part of the path.
    branches: Vec<Step>,
    /// The prefixes and the moves from the present state, and their steps end to end.
    prefixes: Vec<(SlotId, Recorded)>,
    moves: Vec<Recorded>,
    steps: Vec<Step>,
    /// The claims that a look in the present state leads to, and the looks that are fused with them.
    claims: Vec<Claim>,
    fused: Vec<(SlotId, Recorded)>,
    /// Room to try a second order in, and whether it has been made a copy of the present state.
    spare: (State, bool),
}

struct Recorded {
    steps: Range<usize>,
    /// What a prefix reads, and what a move writes.
    footprint: Footprint,
}

/// The start of a move of several steps: a prefix, or a look that is fused with its claim.
struct Opening {
    slot: SlotId,
    fused_claim: Option<ClaimKind>,
}

impl Recorded {
    /// Whether this move is another thread's, and writes some of what the thread reads.
    fn may_disturb(&self, thread: &[Actor], reads: Footprint, steps: &[Step]) -> bool {
        self.footprint.overlaps(reads) && !thread.contains(&steps[self.steps.start].actor)
    }
}

impl<'a> Mover<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        Self {
            space,
            stepper: Stepper::new(space),
            gives_every_prefix: false,
            path: Vec::new(),
            branches: Vec::new(),
            prefixes: Vec::new(),
            moves: Vec::new(),
            steps: Vec::new(),
            claims: Vec::new(),
            fused: Vec::new(),
            spare: (space.start.clone(), false),
        }
    }

    /// A conflict is assumed where picks are numbered anew, which depends on the agents' names. With
    /// every prefix, a state has all the moves of the one that stands for it.
    pub fn with_every_prefix(self) -> Self {
        Self {
            gives_every_prefix: true,
            ..self
        }
    }

    pub fn into_coverage(self) -> Coverage {
        self.stepper.findings.coverage
    }

    /// Visits each move. They are made in `next`, which is a copy of `source` but for the rows that
    /// it has touched.
    pub fn each(
        &mut self,
        source: &State,
        next: &mut State,
        mut visit: impl Visit,
    ) -> ControlFlow<()> {
        let Some(transactions) = &self.space.transactions else {
            return self.each_step(source, next, visit);
        };
        self.path.clear();
        self.branches.clear();
        self.prefixes.clear();
        self.moves.clear();
        self.steps.clear();
        self.claims.clear();
        self.fused.clear();
        self.spare.1 = false;
        for &actor in &self.space.actors {
            for step in self.stepper.steps_of(source, actor) {
                self.stepper.reset(source, next);
                self.extend(transactions, source, next, step, &mut visit)?;
            }
        }
        if let Some(looks) = &transactions.fused_looks {
            let unprompted = &mut self.stepper.findings.coverage.fusion.unprompted;
            looks.unprompted(&source.world, &self.claims, |kind| {
                unprompted.insert(kind);
            });
            self.seek_refusal(transactions, source, next);
        }
        for prefix in 0..self.prefixes.len() {
            if self.gives_every_prefix || self.has_conflict(transactions, source, next, prefix) {
                let steps = &self.steps[self.prefixes[prefix].1.steps.clone()];
                self.stepper.replay(source, next, steps);
                visit(steps, next, &self.stepper.findings)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn each_step(
        &mut self,
        source: &State,
        next: &mut State,
        mut visit: impl Visit,
    ) -> ControlFlow<()> {
        for &actor in &self.space.actors {
            for step in self.stepper.steps_of(source, actor) {
                self.stepper.reset(source, next);
                self.stepper.take(source, next, &step);
                visit(std::slice::from_ref(&step), next, &self.stepper.findings)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Visits each move that begins with the path and this step. `next` is at the end of the path.
    fn extend(
        &mut self,
        transactions: &Transactions,
        source: &State,
        next: &mut State,
        step: Step,
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        let length = self.path.len();
        self.stepper.take(source, next, &step);
        self.path.push(step);
        let (first_branch, accesses) = (self.branches.len(), self.stepper.findings.accesses);
        let worlds = [&source.world, &next.world];
        let opening = self.opening(transactions, [source, next], step);
        if let Some(opening) = opening.filter(|it| self.branch_out(transactions, next, it.slot)) {
            let (slot, independence) = (opening.slot, &transactions.independence);
            let reads = independence.reads(slot, &next.world, accesses);
            let recorded = (slot, self.record(reads));
            if let Some(kind) = opening.fused_claim {
                self.stepper.findings.coverage.fusion.fused.insert(kind);
                self.fused.push(recorded);
            } else {
                self.prefixes.push(recorded);
            }
            for branch in first_branch..self.branches.len() {
                if branch > first_branch {
                    self.stepper.replay(source, next, &self.path);
                }
                self.extend(transactions, source, next, self.branches[branch], visit)?;
            }
            self.branches.truncate(first_branch);
        } else {
            let made = self.record(transactions.independence.writes(worlds, accesses));
            self.moves.push(made);
            self.end_futile_claims(transactions, source, next);
            visit(&self.path, next, &self.stepper.findings)?;
        }
        self.path.truncate(length);
        ControlFlow::Continue(())
    }

    fn end_futile_claims(&mut self, transactions: &Transactions, source: &State, next: &mut State) {
        let Some(futile) = &transactions.futile_claims else {
            return;
        };
        loop {
            let first_step = |slot| self.stepper.steps_of(next, Actor::Slot(slot)).next();
            let Some(step) = futile.slots(&next.world).find_map(first_step) else {
                return;
            };
            self.stepper.take(source, next, &step);
            self.path.push(step);
        }
    }

    /// Tells whether the path may go on within the same move.
    fn opening(
        &mut self,
        transactions: &Transactions,
        [source, next]: [&State; 2],
        last: Step,
    ) -> Option<Opening> {
        let (Actor::Slot(slot) | Actor::Stray(slot)) = last.actor else {
            return None;
        };
        let looks = transactions.fused_looks.as_ref();
        let claim = (looks.filter(|_| self.path.len() == 1))
            .and_then(|it| it.claim_after_look(slot, [&source.world, &next.world]));
        self.claims.extend(claim);
        let unfused = &self.space.assumptions.unfused;
        let fused_claim = claim.map(|it| it.kind).filter(|it| !unfused.contains(it));
        let is_prefix = || {
            self.path.len() <= PREFIX_STEPS_MAX
                && last.doubt.is_none()
                && transactions.is_prefix(slot, [source, next], &self.stepper.findings)
        };
        (fused_claim.is_some() || is_prefix()).then_some(Opening { slot, fused_claim })
    }

    /// Stacks the steps that can follow the path, if the slot has one that a goal can rely on.
    fn branch_out(&mut self, transactions: &Transactions, next: &State, slot: SlotId) -> bool {
        let first = self.branches.len();
        for &actor in &transactions.threads[slot] {
            for step in self.stepper.steps_of(next, actor) {
                self.branches.push(step);
            }
        }
        let is_reliable = |step: &Step| step.actor == Actor::Slot(slot) && step.doubt.is_none();
        let can_go_on = self.branches.get(first).is_some_and(is_reliable);
        if !can_go_on {
            self.branches.truncate(first);
        }
        can_go_on
    }

    /// Lets each move come between a fused look and its claim, until some request has been refused.
    /// Only the coverage needs to see that.
    fn seek_refusal(&mut self, transactions: &Transactions, source: &State, next: &mut State) {
        for (slot, look) in &self.fused {
            let thread = &transactions.threads[*slot];
            let disturbs = |it: &&Recorded| it.may_disturb(thread, look.footprint, &self.steps);
            for other in self.moves.iter().filter(disturbs) {
                if self.stepper.findings.coverage.refusal {
                    return;
                }
                let [look, other] = [look, other].map(|it| &self.steps[it.steps.clone()]);
                self.stepper.replay(source, next, look);
                if self.stepper.try_to_take(source, next, other)
                    && let Some(claim) = self.stepper.steps_of(next, Actor::Slot(*slot)).next()
                {
                    self.stepper.take(source, next, &claim);
                }
            }
        }
    }

    fn record(&mut self, footprint: Footprint) -> Recorded {
        let start = self.steps.len();
        self.steps.extend_from_slice(&self.path);
        Recorded {
            steps: start..self.steps.len(),
            footprint,
        }
    }

    /// Whether some move of another thread does not commute with the prefix of that number.
    fn has_conflict(
        &mut self,
        transactions: &Transactions,
        source: &State,
        next: &mut State,
        prefix: usize,
    ) -> bool {
        let ((slot, prefix), (spare, is_copy)) = (&self.prefixes[prefix], &mut self.spare);
        let thread = &transactions.threads[*slot];
        let mut overlapping =
            (self.moves.iter()).filter(|it| it.may_disturb(thread, prefix.footprint, &self.steps));
        overlapping.any(|other| {
            if !std::mem::replace(is_copy, true) {
                spare.copy_from(source);
            }
            let both = [prefix, other].map(|it| &self.steps[it.steps.clone()]);
            !transactions::commutes(&mut self.stepper, source, both, [next, spare])
        })
    }
}
