//! The names in a file that an importer has read.

use crate::load::Catalog;
use crate::model::{Selector, TriggerDefinition, WorkflowDefinition};
use crate::source::{Name, Span};
use crate::syntax::editing::{Mention, Sketch, Sort, Usage};

pub fn sketch(catalog: &Catalog) -> Sketch {
    let mut mentions = Vec::new();
    for (sort, table) in [
        (Sort::Workflow, &catalog.workflows),
        (Sort::Overlay, &catalog.overlays),
    ] {
        for definition in &table.all {
            let mut names = Names::of(&definition.name, sort, &mut mentions);
            names.add_items(definition);
        }
    }
    for tasks in &catalog.tasks.all {
        let mut names = Names::of(&tasks.name, Sort::Tasks, &mut mentions);
        for task in &tasks.tasks {
            names.add(&task.name, Sort::Task, Usage::Declares);
        }
    }
    mentions.sort_by_key(|mention| mention.name.span);
    Sketch {
        mentions,
        ..Sketch::default()
    }
}

struct Names<'a> {
    owner: Span,
    mentions: &'a mut Vec<Mention>,
}

impl<'a> Names<'a> {
    fn of(definition: &Name, sort: Sort, mentions: &'a mut Vec<Mention>) -> Self {
        let owner = definition.span;
        let mut names = Self { owner, mentions };
        names.add(definition, sort, Usage::Declares);
        names
    }

    fn add(&mut self, name: &Name, sort: Sort, usage: Usage) {
        let (name, owner) = (name.clone(), Some(self.owner));
        self.mentions.push(Mention {
            name,
            sort,
            other_sort: None,
            variable: None,
            usage,
            owner,
        });
    }

    /// A default of the server has no place in the file, so it gets that of the definition's name.
    fn declare(&mut self, name: &Name, sort: Sort, is_inherited: bool) {
        let span = if is_inherited { self.owner } else { name.span };
        self.add(
            &Name {
                span,
                ..name.clone()
            },
            sort,
            Usage::Declares,
        );
    }

    fn add_state(&mut self, selector: &Selector) {
        if let Selector::Named(name) = selector {
            self.add(name, Sort::State, Usage::Refers);
        }
    }

    fn add_items(&mut self, workflow: &WorkflowDefinition) {
        for state in &workflow.states {
            if let Selector::Named(name) = &state.target {
                self.declare(name, Sort::State, state.inherited);
            }
            let exits = state.exits.iter().filter(|_| !state.inherited);
            exits.for_each(|exit| self.add_state(exit));
        }
        for phase in &workflow.phases {
            self.declare(&phase.name, Sort::Phase, phase.inherited);
        }
        for role in &workflow.roles {
            let usage = if role.declared {
                Usage::Declares
            } else {
                Usage::Refers
            };
            self.add(&role.name, Sort::Role, usage);
        }
        for advisory in &workflow.advisories {
            self.add(&advisory.name, Sort::Advisory, Usage::Declares);
            advisory
                .roles
                .iter()
                .for_each(|it| self.add(it, Sort::Role, Usage::Refers));
            advisory
                .phases
                .iter()
                .for_each(|it| self.add(it, Sort::Phase, Usage::Refers));
        }
        for combo in &workflow.combos {
            self.add(&combo.phase, Sort::Phase, Usage::Refers);
            self.add_state(&combo.state);
        }
        for gate in &workflow.gates {
            match &gate.trigger {
                TriggerDefinition::LeavingPhase(name) => self.add(name, Sort::Phase, Usage::Refers),
                TriggerDefinition::Back(_) => {}
                TriggerDefinition::Claiming(state) => self.add_state(state),
                TriggerDefinition::Move { from, .. } => {
                    from.iter().for_each(|it| self.add_state(it))
                }
            }
            gate.requires
                .iter()
                .for_each(|it| self.add(it, Sort::Evidence, Usage::Declares));
        }
    }
}
