//! The tests whose sets of tasks the world's index keeps, so that no step looks at every task.

use std::sync::OnceLock;

use crate::compile::{Atom, CountId, Effect, Machine, Scenario, StateId, Test, VariableId};
use crate::engine::evaluate;
use crate::table::Table;

#[derive(Debug)]
pub struct Counts {
    /// A task is in a test's set unless its own record and blockers make the test false.
    pub tests: Table<CountId, Test>,
    /// Filled when first asked for, since a large machine has many states that no task enters.
    by_state: Table<StateId, OnceLock<Table<CountId, Option<bool>>>>,
}

impl Counts {
    /// Indexes each `count` in the scenario that asks only about the task that it counts.
    pub fn new(scenario: &mut Scenario) -> Self {
        let mut counts = Self {
            tests: Table::default(),
            by_state: scenario.machine.states.map(|_| OnceLock::new()),
        };
        let Machine {
            variables,
            gates,
            actions,
            ..
        } = &mut scenario.machine;
        let is_of_task: Table<VariableId, bool> = variables.map(|it| it.is_of_task());
        let mut index = |test: &mut Test| counts.index(test, &|id| is_of_task[id]);
        scenario
            .properties
            .iter_mut()
            .for_each(|it| index(&mut it.condition));
        gates
            .iter_mut()
            .flat_map(|it| &mut it.condition)
            .for_each(&mut index);
        for action in actions.iter_mut() {
            index(&mut action.test);
            for effect in &mut action.effects {
                if let Effect::Require(test) = &mut effect.value {
                    index(test);
                }
            }
        }
        counts
    }

    pub fn add(&mut self, test: &Test) -> CountId {
        let known = self.tests.find(|known| known == test);
        known.unwrap_or_else(|| self.tests.push(test.clone()))
    }

    /// The result of each test for a task in this state, if the state alone decides it.
    pub fn decided_by(&self, state: StateId) -> &Table<CountId, Option<bool>> {
        self.by_state[state].get_or_init(|| self.tests.map(|test| test.truth_in(state)))
    }

    /// False if a task in this state is in no test's set.
    #[inline(always)]
    pub fn may_count(&self, state: StateId) -> bool {
        !self.tests.is_empty() && self.decided_by(state).iter().any(|&it| it != Some(false))
    }

    fn index(&mut self, test: &mut Test, is_of_task: &dyn Fn(VariableId) -> bool) {
        test.for_each_atom(&mut |atom| match atom {
            Atom::Count(count) => {
                let atoms = count.test.atoms();
                let is_local = atoms
                    .iter()
                    .all(|atom| evaluate::is_local(atom, is_of_task));
                count.index = is_local.then(|| self.add(&count.test));
                self.index(&mut count.test, is_of_task);
            }
            Atom::Related(_, test) | Atom::Agent(_, test) | Atom::Task(_, test) => {
                self.index(test, is_of_task);
            }
            _ => {}
        });
    }
}
