//! Resolves the names in tests, actions and scenarios, once the machine has all its parts.

mod conditions;
mod effects;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

pub use self::conditions::{Place, constant, kind_of};
use super::{
    Aim, Atom, EvidenceId, Machine, OwnId, OwnProperty, Purposes, RoleId, StateId, TagId,
    TaskGraph, TaskId,
};
use crate::diagnostic::{ADVISED_MAX, Diagnostic, advice, nearest};
use crate::model::{
    AimDefinition, Audience, Keyword, Property, PropertyDefinition, Selector, Step, Steps,
};
use crate::source::Name;
use crate::table::Table;
use crate::typo::Typo;

pub struct Resolver<'a> {
    machine: &'a Machine,
    within: Within<'a>,
    /// Built at the first use: most scenarios name no task.
    tasks: Option<BTreeMap<&'a str, TaskId>>,
    /// For a scenario, built at the first use too.
    purposes: Option<Purposes>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

enum Within<'a> {
    /// With the machine's tags, to which its tests add, and the builder's purposes.
    Workflow(&'a mut Table<TagId, String>, &'a OnceCell<Purposes>),
    Scenario(&'a TaskGraph),
}

impl<'a> Resolver<'a> {
    pub fn new(
        machine: &'a Machine,
        graph: &'a TaskGraph,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        Self {
            machine,
            within: Within::Scenario(graph),
            tasks: None,
            purposes: None,
            diagnostics,
        }
    }

    pub(super) fn of_workflow(
        machine: &'a Machine,
        tags: &'a mut Table<TagId, String>,
        purposes: &'a OnceCell<Purposes>,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        Self {
            machine,
            within: Within::Workflow(tags, purposes),
            tasks: None,
            purposes: None,
            diagnostics,
        }
    }

    pub fn properties(
        &mut self,
        definitions: &[&PropertyDefinition],
    ) -> Option<Table<OwnId, OwnProperty>> {
        let mut taken = BTreeSet::new();
        let mut property = |definition: &&PropertyDefinition| {
            let PropertyDefinition {
                name,
                frequency,
                condition,
            } = definition;
            if Property::from_name(&name.value).is_some() || !taken.insert(name.value.clone()) {
                let message = format!("there is already a property `{}`", name.value);
                let error = Diagnostic::error("duplicate-name", name.span, message);
                self.diagnostics.push(
                    error
                        .subject(&name.value)
                        .help("give this one another name"),
                );
            }
            let condition = self.test(condition, Place::PROPERTY)?;
            Some(OwnProperty {
                name: name.clone(),
                frequency: *frequency,
                condition,
            })
        };
        let properties: Vec<_> = definitions.iter().map(&mut property).collect();
        properties.into_iter().collect()
    }

    pub fn task(&mut self, name: &Name) -> Option<TaskId> {
        let Within::Scenario(graph) = self.within else {
            let message = "a workflow runs on any tasks, so it cannot name one".to_owned();
            return self.invalid(name, message, "give the task a tag, and test `tagged TAG`");
        };
        let all = graph.tasks.entries().map(|(id, task)| (task.name(), id));
        let tasks = self
            .tasks
            .get_or_insert_with(|| all.clone().collect::<BTreeMap<_, _>>());
        tasks
            .get(name.value.as_str())
            .copied()
            .or_else(|| self.find("task", name, all))
    }

    /// Reports the roles that a protocol tells and the workflow lacks.
    pub fn audiences(&mut self, steps: &Steps) {
        for step in steps {
            match &step.value {
                Step::Tell(Audience::Role(name)) => drop(self.role(name)),
                Step::Atomic(steps) => self.audiences(steps),
                _ => {}
            }
        }
    }

    pub(super) fn role(&mut self, name: &Name) -> Option<RoleId> {
        self.find(
            "role",
            name,
            self.machine
                .roles
                .entries()
                .map(|(id, role)| (role.name.as_str(), id)),
        )
    }

    pub fn aim(&mut self, aim: &AimDefinition) -> Option<Aim> {
        let role = aim.role.as_ref().map(|role| self.role(role));
        let states = aim.states.as_ref().map(|selector| {
            let states = self.states(selector)?;
            match selector {
                Selector::Any(kind) if states.is_empty() => {
                    let name = Name {
                        value: kind.value.to_string(),
                        span: kind.span,
                    };
                    let message = format!(
                        "the workflow has no {} state, so `{}` would never strike",
                        kind.value, aim.fault
                    );
                    self.invalid(
                        &name,
                        message,
                        "name a state that it has, or leave out `in`",
                    )
                }
                _ => Some(states),
            }
        });
        Some(Aim {
            fault: aim.fault,
            role: role.map_or(Some(None), |role| role.map(Some))?,
            states: states.map_or(Some(None), |states| states.map(Some))?,
        })
    }

    fn evidence(&mut self, name: &Name) -> Option<EvidenceId> {
        let known = self.machine.evidence.entries();
        self.find(
            "evidence",
            name,
            known.map(|(id, it)| (it.name.as_str(), id)),
        )
    }

    fn tagged(&mut self, name: &Name) -> Option<Atom> {
        let graph = match &mut self.within {
            Within::Scenario(graph) => *graph,
            Within::Workflow(tags, _) => {
                let known = tags.find(|tag| *tag == name.value);
                return Some(Atom::Tagged(
                    known.unwrap_or_else(|| tags.push(name.value.clone())),
                ));
            }
        };
        let tags = graph.tasks.entries().flat_map(|(id, task)| {
            let tags = task.definition.tags.iter();
            tags.map(move |tag| (tag.as_str(), id))
        });
        self.find("task with the tag", name, tags.clone())?;
        let tagged = tags.filter(|(tag, _)| *tag == name.value);
        Some(Atom::OneOf(tagged.map(|(_, id)| id).collect()))
    }

    fn invalid<T>(&mut self, name: &Name, message: String, help: impl Into<String>) -> Option<T> {
        let error = Diagnostic::error("invalid-definition", name.span, message);
        self.diagnostics.push(error.subject(&name.value).help(help));
        None
    }

    /// In a workflow or an overlay, `any active` leaves out the states that overlays add.
    fn states(&mut self, selector: &Selector) -> Option<Vec<StateId>> {
        let states = self.machine.states.entries();
        Some(match selector {
            Selector::Named(name) => vec![self.find(
                "state",
                name,
                states.map(|(id, state)| (state.name.as_str(), id)),
            )?],
            Selector::Any(kind) => states
                .filter(|(_, state)| state.kind == kind.value)
                .filter(|(_, state)| {
                    state.origin.overlay.is_none() || matches!(self.within, Within::Scenario(_))
                })
                .map(|(id, _)| id)
                .collect(),
            Selector::Purpose(purpose) => {
                let purposes = match self.within {
                    Within::Workflow(_, purposes) => purposes.get_or_init(Purposes::empty),
                    Within::Scenario(_) => self
                        .purposes
                        .get_or_insert_with(|| Purposes::new(self.machine)),
                };
                let selected = purposes.select(self.machine, purpose);
                selected
                    .map_err(|error| self.diagnostics.push(*error))
                    .ok()?
            }
            Selector::Initial(_) => vec![self.machine.initial],
        })
    }

    /// Advice for a word that is sought as a variable or as evidence, and names something else.
    fn other_meaning(&self, sought: &str, word: &str) -> Option<String> {
        let machine = self.machine;
        Some(match sought {
            "variable" if machine.evidence.iter().any(|it| it.name == word) => {
                format!("it is evidence: test it with `has {word}`, and add it with `give {word}`")
            }
            "variable" if machine.states.iter().any(|it| it.name == word) => {
                format!("it is a state: test it with `in {word}`, and go there with `move {word}`")
            }
            "variable" if machine.roles.iter().any(|it| it.name == word) => {
                format!(
                    "it is a role: test it with `by {word}`, `owned by {word}` or `some {word} (…)`"
                )
            }
            "evidence" if machine.variables.iter().any(|it| it.name == word) => {
                format!(
                    "it is a variable: test it by its name alone, and change it with `set {word}`"
                )
            }
            _ => return None,
        })
    }

    fn find<I>(
        &mut self,
        noun: &str,
        name: &Name,
        known: impl Iterator<Item = (&'a str, I)> + Clone,
    ) -> Option<I> {
        let found = known
            .clone()
            .find(|(candidate, _)| *candidate == name.value);
        if found.is_none() {
            let message = match self.within {
                Within::Workflow(..) => format!("there is no {noun} `{}`", name.value),
                Within::Scenario(_) => format!("this scenario has no {noun} `{}`", name.value),
            };
            let is_advised = self.diagnostics.len() < ADVISED_MAX;
            let mut error =
                Diagnostic::error("unknown-name", name.span, message).subject(&name.value);
            let names = known
                .map(|(candidate, _)| candidate)
                .take_while(|_| is_advised);
            if let Some(help) = self.other_meaning(noun, &name.value) {
                self.diagnostics.push(error.help(help));
                return None;
            }
            error.help = match nearest(&name.value, names.clone()) {
                None if noun == "variable" => {
                    Some(format!("declare it in the workflow: `var {}`", name.value))
                }
                _ => advice(&name.value, names.clone()),
            };
            self.diagnostics
                .push(error.typo(Typo::among_names(&name.value, names)));
        }
        found.map(|(_, id)| id)
    }
}
