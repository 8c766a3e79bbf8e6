//! The properties that are about the store as a whole, looked at whenever it has changed.

use super::rules::Store;
use super::store::View;
use super::{Event, Observer, Setup, Violation, World};
use crate::compile::{Fact, TaskId, Test};
use crate::model::{Formula, Frequency};

/// Tells the observer what holds of the world as it is. A driver calls it once, at the start.
pub fn observe_start(setup: &Setup, world: &World, observer: &mut impl Observer) {
    View { setup, world }.observe_conditions(observer);
}

impl View<'_> {
    #[inline]
    pub fn observe_conditions(&self, observer: &mut impl Observer) {
        let watched = &self.setup.scenario.circumstances.watched;
        let is_finished = |&task: &TaskId| self.setup.states[self.record(task).state].finished;
        if !watched.is_empty() && self.world.index.unfinished > 0 && watched.iter().all(is_finished)
        {
            observer.observe(Event::Violated(Violation::ReportedEarly));
        }
        for (id, property) in self.setup.scenario.properties.entries() {
            match (
                property.frequency,
                property.condition.is_true(&|fact| self.is_fact(fact)),
            ) {
                (Frequency::Never, true) | (Frequency::Always, false) => {
                    observer.observe(Event::Violated(Violation::Own(id)))
                }
                (Frequency::Sometimes, true) => observer.observe(Event::Witnessed(id)),
                _ => {}
            }
        }
    }

    fn is_fact(&self, fact: &Fact) -> bool {
        match fact {
            Fact::Task(task, tests) => self.passes(*task, tests),
            Fact::Count(tests, comparison, bound) => {
                let passing = self
                    .world
                    .tasks
                    .ids()
                    .filter(|&task| self.passes(task, tests));
                comparison.holds(passing.count() as u64, *bound)
            }
        }
    }

    fn passes(&self, task: TaskId, tests: &Formula<Test>) -> bool {
        let record = self.record(task);
        !record.is_absent
            && tests.is_true(&|test| match test {
                Test::In(states) => states.contains(&record.state),
                Test::Has(evidence) => record.evidence.contains(*evidence),
                Test::Among(tasks) => tasks.contains(&task),
                Test::Owned(role) => record.owner.is_some_and(|owner| {
                    role.is_none_or(|role| self.setup.team.agents[owner].role == role)
                }),
                Test::Blocked => self.is_held_back(task),
            })
    }
}
