//! Resolves the phase and the tags of a task against a machine.

use std::collections::BTreeMap;

use super::{Labels, Machine, PhaseId, TagId};
use crate::model::TaskDefinition;

pub struct Labeller<'a> {
    phases: BTreeMap<&'a str, PhaseId>,
    tags: BTreeMap<&'a str, TagId>,
}

impl<'a> Labeller<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        let (phases, tags) = (machine.phases.entries(), machine.tags.entries());
        Self {
            phases: phases.map(|(id, phase)| (&*phase.name, id)).collect(),
            tags: tags.map(|(id, tag)| (&**tag, id)).collect(),
        }
    }

    /// A phase or a tag that the machine does not know has no effect, and is left out.
    pub fn labels(&self, task: &TaskDefinition) -> Labels {
        let tags = task.tags.iter().filter_map(|tag| self.tags.get(&**tag));
        let mut tags: Vec<_> = tags.copied().collect();
        tags.sort();
        tags.dedup();
        let phase = task.phase.as_deref().and_then(|it| self.phases.get(it));
        Labels {
            phase: phase.copied(),
            tags,
        }
    }
}
