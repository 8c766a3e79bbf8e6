//! The states of one scenario: where they start, how they are packed, and who can act in them.

use std::collections::BTreeSet;

use super::moves::Mover;
use super::packing::{Packing, Unpacked};
use super::state::State;
use super::symmetry::{Canonicaliser, Symmetry};
use super::transactions::Transactions;
use super::{Options, Reduce};
use crate::engine::{
    self, Actor, ClaimKind, DeadVariables, PropertyId, Setup, Timer, VariableSet, World,
};
use crate::timing::{Ages, Analysis, PerKind, Timeouts};

pub struct Space<'a> {
    pub setup: &'a Setup,
    pub start: State,
    /// Absent if there is no timer, or if each may run out at any moment.
    pub analysis: Option<Analysis<'a>>,
    pub assumptions: Assumptions,
    pub packing: Packing,
    /// The length of a state.
    pub words: usize,
    pub symmetry: Symmetry,
    pub dead: DeadVariables,
    pub actors: Vec<Actor>,
    /// Those of the properties that were asked for which must stay within reach.
    pub goals: Vec<PropertyId>,
    /// Absent if each step is a move of its own.
    pub transactions: Option<Transactions<'a>>,
}

/// What a search takes for granted. It checks that as it goes, and is made again if that was wrong.
#[derive(Clone, Debug, Default)]
pub struct Assumptions {
    /// The longest that each kind of timer waits for other agents.
    pub waits: PerKind,
    /// No other kind of claim depends on when the agent saw its task.
    pub unfused: BTreeSet<ClaimKind>,
    /// No other variable is read after it seems dead.
    pub kept: VariableSet,
}

/// Which reductions a search uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reductions {
    None,
    /// It also clears dead variables. Neither changes the number of steps in a run.
    Symmetry,
    SymmetryAndTransactions,
}

impl From<Reduce> for Reductions {
    fn from(reduce: Reduce) -> Self {
        match reduce {
            Reduce::All => Self::SymmetryAndTransactions,
            Reduce::None => Self::None,
        }
    }
}

impl<'a> Space<'a> {
    pub fn new(
        setup: &'a Setup,
        options: &Options,
        reductions: Reductions,
        assumptions: Assumptions,
    ) -> Self {
        let is_timed = options.timeouts == Timeouts::Declared && !Timer::all(setup).is_empty();
        let analysis = is_timed.then(|| Analysis::new(setup, assumptions.waits));
        let world = World::new(setup);
        let ages = (analysis.as_ref()).map_or_else(Ages::default, |it| it.start(&world));
        let start = State::new(world, ages);
        let packing = Packing::new(setup, analysis.as_ref(), &start);
        let symmetry = (reductions >= Reductions::Symmetry)
            .then(|| Symmetry::new(setup, analysis.as_ref(), &packing));
        let actors = engine::actors(setup);
        Self {
            setup,
            start,
            words: packing.words(),
            symmetry: symmetry.unwrap_or_default(),
            dead: match reductions {
                Reductions::None => DeadVariables::default(),
                _ => DeadVariables::new(setup, assumptions.kept),
            },
            packing,
            transactions: (reductions == Reductions::SymmetryAndTransactions)
                .then(|| Transactions::new(setup, &actors, analysis.as_ref())),
            actors,
            goals: setup
                .goals()
                .filter(|goal| options.properties.is_empty() || options.properties.contains(goal))
                .collect(),
            analysis,
            assumptions,
        }
    }

    pub fn mover(&self) -> Mover<'_> {
        Mover::new(self)
    }

    pub fn canonicaliser(&self) -> Canonicaliser<'_> {
        Canonicaliser::new(self)
    }

    /// Room for a state, which holds the start at first.
    pub fn unpacked(&self) -> Unpacked {
        self.packing.unpacked(&self.start)
    }

    /// The packed state that stands for this one, and the place that each element has in it.
    pub fn pack(&self, state: &mut State) -> (Vec<u64>, Vec<usize>) {
        let (mut canonicaliser, mut packed) = (self.canonicaliser(), Vec::new());
        canonicaliser.pack(state, None, &mut packed);
        (packed, canonicaliser.places().to_vec())
    }

    /// The variables that were read after the search had cleared them, which makes it worthless.
    pub fn wrongly_cleared(&self) -> VariableSet {
        self.start.world.cleared_reads.variables()
    }

    /// A rough bound on the elements in all the successors of one state.
    pub fn elements_per_expansion(&self) -> u64 {
        let moves = self.setup.team.slots.len() as u64 * self.setup.tasks.len() as u64;
        (moves + self.actors.len() as u64) * self.packing.elements() as u64
    }
}
