//! The properties that are about the store as a whole, judged after each step that changes it.

use crate::compile::TaskId;
use crate::engine::evaluate::{self, Subject};
use crate::engine::store::rules::Store;
use crate::engine::{Event, Health, Observer, PropertyId, Setup, View, Violation, World};
use crate::model::Frequency;

/// Tells the observer what holds of the world as it is. A driver calls it once, at the start.
pub fn observe_start(setup: &Setup, world: &World, observer: &mut impl Observer) {
    check(View { setup, world }, observer);
}

pub fn check(view: View, observer: &mut impl Observer) {
    let setup = view.setup;
    let watched = &setup.scenario.circumstances.watched;
    let is_finished = |&task: &TaskId| setup.states[view.record(task).state].finished;
    if !watched.is_empty() && view.world.index.unfinished > 0 && watched.iter().all(is_finished) {
        observer.observe(Event::Violated(Violation::ReportedEarly));
    }
    for (id, property) in setup.scenario.properties.entries() {
        let is_true = || evaluate::passes(view, &property.condition, Subject::default());
        match property.frequency {
            Frequency::Never if is_true() => observer.observe(Event::Violated(Violation::Own(id))),
            Frequency::Always if !is_true() => {
                observer.observe(Event::Violated(Violation::Own(id)))
            }
            Frequency::Sometimes if is_true() => observer.observe(Event::Witnessed(id)),
            _ => {}
        }
    }
}

/// Whether one of [`Setup::goals`] is true now. Nothing is owed once every agent has crashed.
pub fn is_reached(setup: &Setup, world: &World, goal: PropertyId) -> bool {
    let is_true = match goal {
        PropertyId::Own(id) => {
            let condition = &setup.scenario.properties[id].condition;
            evaluate::passes(View { setup, world }, condition, Subject::default())
        }
        PropertyId::Standard(_) => world.index.unfinished == 0,
    };
    is_true || world.health.iter().all(|&health| health == Health::Crashed)
}
