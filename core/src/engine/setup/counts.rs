//! The tests whose sets of tasks the world's index keeps, so that no step looks at every task.

use crate::compile::{Atom, CountId, Effect, Machine, Scenario, Test, VariableId};
use crate::engine::evaluate;
use crate::table::Table;

#[derive(Debug, Default)]
pub struct Counts {
    /// A task is in a test's set unless its own record and blockers make the test false.
    pub tests: Table<CountId, Test>,
}

impl Counts {
    /// Indexes each `count` in the scenario that asks only about the task that it counts.
    pub fn new(scenario: &mut Scenario) -> Self {
        let mut counts = Self::default();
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
