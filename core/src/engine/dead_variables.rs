//! Dead-variable reduction: a search clears the variables of a task that nothing will read again,
//! so that states which differ only in those are one.
//!
//! No verdict rests on the liveness analysis here, which is a guess. A cleared variable stays marked
//! until it is set, and reading it is noted in the world's [`ClearedReads`]. A search that has no
//! such read took just the steps that it would have taken with the true values. Any other starts
//! again, and keeps the variables that were read.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use super::{Setup, Touched, World};
use crate::compile::{
    Action, Atom, Effect, Operand, StateId, TaskId, Test, Transition, VariableId,
};
use crate::model::{ActionTrigger, Kind};
use crate::table::{Id, Table};

/// The analysis takes time for each pair of states, so a larger machine keeps its variables.
const STATES_MAX: usize = 1_000;

/// A set of the variables that may be cleared. `Variables::bits` has the bit of each.
pub type VariableSet = u8;

/// The cleared variables that were read, in a world or in any copy of it.
#[derive(Clone, Debug, Default)]
pub struct ClearedReads(Arc<AtomicU8>);

/// The variables to clear in each state. It is empty if there are none.
#[derive(Debug, Default)]
pub struct DeadVariables(Table<StateId, VariableSet>);

impl ClearedReads {
    #[cold]
    pub(super) fn note(&self, bits: VariableSet) {
        self.0.fetch_or(bits, Ordering::Relaxed);
    }

    pub fn variables(&self) -> VariableSet {
        self.0.load(Ordering::Relaxed)
    }
}

/// Always equal, since two worlds are the same state whatever the search has read in them.
impl PartialEq for ClearedReads {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for ClearedReads {}

impl DeadVariables {
    pub fn new(setup: &Setup, kept: VariableSet) -> Self {
        let states = &setup.machine().states;
        // These two copy and compare whole records, which would read variables unnoticed.
        if setup.copies_store || setup.teamwork.creates || states.len() > STATES_MAX {
            return Self::default();
        }
        let mut dead = states.map(|_| 0);
        for (variable, &bit) in setup.variables.bits.entries() {
            if bit & !kept != 0 {
                let live = Liveness { setup, variable }.states();
                (states.ids().filter(|&it| !live[it])).for_each(|it| dead[it] |= bit);
            }
        }
        match dead.iter().any(|&bits| bits != 0) {
            true => Self(dead),
            false => Self::default(),
        }
    }

    /// Those that are cleared in some state.
    pub fn variables(&self, setup: &Setup) -> Vec<VariableId> {
        let (bits, all) = (
            &setup.variables.bits,
            self.0.iter().fold(0, |all, it| all | it),
        );
        bits.ids().filter(|&id| bits[id] & all != 0).collect()
    }

    /// Clears the dead variables of these tasks.
    #[inline]
    pub fn clear(&self, setup: &Setup, world: &mut World, tasks: Touched) {
        if !self.0.is_empty() {
            self.clear_each(setup, world, tasks);
        }
    }

    fn clear_each(&self, setup: &Setup, world: &mut World, tasks: Touched) {
        tasks.each(world.tasks.len(), |row| {
            let task = world.tasks.rows()[row];
            let newly_dead = self.0[task.record.state] & !task.cleared;
            if newly_dead == 0 {
                return;
            }
            let (id, mut record) = (TaskId::from_index(row), task.record);
            for (variable, bit) in setup.variables.bits.entries() {
                if bit & newly_dead != 0 {
                    record.values.set(setup.variables.fields[variable], 0);
                }
            }
            world.tasks[id].cleared |= newly_dead;
            // This updates the index, which counts as a read of any variable that the index uses.
            world.set_record(setup, id, record);
            world.index.has_changed = false;
        });
    }
}

/// Where a variable may be read before it is next set, if tasks keep to the workflow's moves.
#[derive(Clone, Copy)]
struct Liveness<'a> {
    setup: &'a Setup,
    variable: VariableId,
}

impl Liveness<'_> {
    fn states(self) -> Table<StateId, bool> {
        let states = &self.setup.machine().states;
        let mut live: Table<_, _> = states.ids().map(|it| self.is_read_in(it)).collect();
        let mut keeping_moves = Vec::new();
        for from in states.ids() {
            for to in self.successors(from) {
                match self.first_use(from, to) {
                    Some(Use::Read) => live[from] = true,
                    Some(Use::Write) => {}
                    None => keeping_moves.push((from, to)),
                }
            }
        }
        loop {
            let mut has_changed = false;
            for &(from, to) in keeping_moves.iter().rev() {
                has_changed |= live[to] && !std::mem::replace(&mut live[from], true);
            }
            if !has_changed {
                return live;
            }
        }
    }

    fn successors(self, from: StateId) -> Vec<StateId> {
        let machine = self.setup.machine();
        let mut targets: Vec<_> = machine.states[from].exits.iter().map(|it| it.to).collect();
        if machine.states[from].kind == Kind::Active {
            targets.extend([from, machine.disconnect]);
        }
        for effect in self.steps_in(from).flat_map(Action::effects) {
            if let &Effect::Move(to) = effect {
                targets.push(to);
            }
        }
        targets
    }

    /// The actions that are steps, and whose tests the state does not make false.
    fn steps_in(&self, state: StateId) -> impl Iterator<Item = &Action> {
        let actions = self.setup.machine().actions.iter();
        actions.filter(move |it| it.is_step() && it.test.truth_in(state) != Some(false))
    }

    fn is_read_in(self, state: StateId) -> bool {
        let (machine, properties) = (self.setup.machine(), &self.setup.scenario.properties);
        let tests = (properties.iter().map(|it| &it.condition))
            .chain(machine.gates.iter().flat_map(|it| &it.condition))
            .chain(machine.actions.iter().flat_map(Action::tests));
        let mut about_other_tasks = (tests.flat_map(Test::all_atoms))
            .filter(|atom| !matches!(atom, Atom::Agent(..)))
            .filter_map(Atom::inner);
        // To know whether a step would change anything is to read what it sets.
        let sets = |action: &Action| {
            action
                .effects()
                .any(|it| it.target() == Some(self.variable))
        };
        about_other_tasks.any(|test| test.truth_in(state).is_none() && self.is_in(test))
            || self
                .steps_in(state)
                .any(|it| self.is_read_by(it) || sets(it))
    }

    fn first_use(self, from: StateId, to: StateId) -> Option<Use> {
        let machine = self.setup.machine();
        let transition = Transition {
            from,
            to,
            is_claim: machine.states[to].kind == Kind::Active,
            left_phase: None,
            tags: &[],
        };
        let gates = machine
            .gates
            .iter()
            .filter(|it| it.trigger.covers(transition));
        if gates.flat_map(|it| &it.condition).any(|it| self.is_in(it)) {
            return Some(Use::Read);
        }
        let follows =
            |it: &&Action| matches!(&it.trigger, ActionTrigger::On(on) if on.covers(transition));
        machine.actions.iter().filter(follows).find_map(|action| {
            let sets = |it: &Effect| matches!(it, &Effect::Set(id, _) if id == self.variable);
            match self.is_read_by(action) {
                true => Some(Use::Read),
                false => {
                    (action.test == Test::TRUE && action.effects().any(sets)).then_some(Use::Write)
                }
            }
        })
    }

    fn is_read_by(self, action: &Action) -> bool {
        let reads = |effect: &Effect| match *effect {
            Effect::Add(id) | Effect::Subtract(id) => id == self.variable,
            _ => effect.source() == Some(Operand::Variable(self.variable)),
        };
        action.tests().any(|it| self.is_in(it)) || action.effects().any(reads)
    }

    /// Whether the test names the variable of the task that it is about.
    fn is_in(self, test: &Test) -> bool {
        test.atoms().into_iter().any(|atom| match atom {
            Atom::Agent(_, inner) => self.is_in(inner),
            _ => (atom.operands()).any(|it| it == Operand::Variable(self.variable)),
        })
    }
}

enum Use {
    Read,
    Write,
}
