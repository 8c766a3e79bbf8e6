//! Users' own properties, with their names resolved.

use std::collections::BTreeSet;

use super::{Atom, TaskId, Test};
use crate::model::{Frequency, Property};
use crate::source::Name;
use crate::table::define_id;

define_id!(OwnId(u32));

/// A property that a driver gives a verdict on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PropertyId {
    Standard(Property),
    Own(OwnId),
}

impl PropertyId {
    pub const FINISHES: Self = Self::Standard(Property::Finishes);
}

#[derive(Clone, Debug)]
pub struct OwnProperty {
    pub name: Name,
    pub frequency: Frequency,
    pub condition: Test,
}

impl OwnProperty {
    /// The tasks that it names, and the sets of tasks that its tests single out.
    pub fn distinctions(&self) -> Vec<BTreeSet<TaskId>> {
        let atoms = self.condition.all_atoms().into_iter();
        let sets = atoms.filter_map(|atom| match atom {
            Atom::Task(task, _) => Some(BTreeSet::from([*task])),
            Atom::OneOf(tasks) => Some(tasks.clone()),
            _ => None,
        });
        sets.collect()
    }
}
