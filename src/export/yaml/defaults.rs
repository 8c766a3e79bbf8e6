//! What the server merges every workflow over, and which no file can remove.

use std::collections::{BTreeMap, BTreeSet};

use crate::export::part::name_of;
use crate::import::{self, YamlKind};
use crate::model::{Moment, PromptDefinition};
use crate::source::FileId;

#[derive(Default)]
pub struct Defaults {
    pub states: BTreeMap<String, DefaultState>,
    pub phases: BTreeSet<String>,
    /// The states and the phases that have a built-in prompt.
    pub state_prompts: BTreeSet<(String, Moment)>,
    pub phase_prompts: BTreeSet<(String, Moment)>,
}

pub struct DefaultState {
    pub exits: Vec<String>,
    pub is_timed: bool,
}

impl Defaults {
    /// They are what the importer makes of an empty file.
    pub fn new() -> Self {
        let (empty, _) = import::yaml(FileId::default(), "", "", YamlKind::Workflow);
        let mut defaults = Self::default();
        for workflow in &empty.workflows {
            for state in &workflow.states {
                let Some(name) = name_of(&state.target) else {
                    continue;
                };
                defaults
                    .state_prompts
                    .extend(occasions(name, &state.prompts));
                let exits = state
                    .exits
                    .iter()
                    .filter_map(name_of)
                    .map(str::to_owned)
                    .collect();
                let is_timed = state.kind.is_some();
                defaults
                    .states
                    .insert(name.to_owned(), DefaultState { exits, is_timed });
            }
            for phase in &workflow.phases {
                defaults
                    .phase_prompts
                    .extend(occasions(&phase.name.value, &phase.prompts));
                defaults.phases.insert(phase.name.value.clone());
            }
        }
        defaults
    }
}

fn occasions(name: &str, prompts: &[PromptDefinition]) -> impl Iterator<Item = (String, Moment)> {
    prompts
        .iter()
        .map(move |prompt| (name.to_owned(), prompt.moment))
}
