//! Variables, actions, the conditions of gates, and the odds of outcomes.

use std::collections::BTreeSet;

use super::names::{IfUnknown, Names};
use super::{Abandoned, Builder, Layer};
use crate::compile::resolver::{Place, constant, kind_of};
use crate::compile::team::implicit_role;
use crate::compile::{Action, ActionId, Effect, Resolver, Variable};
use crate::limits::{ACTIONS_MAX, VALUES_MAX, VARIABLES_MAX, too_many};
use crate::model::{
    ActionDefinition, ActionTrigger, Domain, EffectDefinition, Mode, Scope, VariableDefinition,
    VariableHolder,
};
use crate::source::{Name, Span, Spanned};
use crate::table::Table;

/// The words that a test would read in place of a variable of that name.
pub const TEST_WORDS: [&str; 14] = [
    "in", "has", "tagged", "owned", "blocked", "by", "is", "not", "and", "or", "implies", "me",
    "owner", "nobody",
];

/// The positions of any `clear later evidence` among an action's steps.
type Clearings = Vec<Spanned<usize>>;

impl Builder {
    /// Comes after all else, since a test may name anything in the machine.
    pub(super) fn fill_life_cycle(&mut self, layers: &[Layer]) -> Result<(), Abandoned> {
        self.check_odds();
        let mut names = Names::new("variable");
        for &layer in layers {
            for definition in &layer.definition.variables {
                let (name, next) = (&definition.name, self.machine.variables.next_id());
                if let Some(variable) = self.variable(definition, layer)
                    && let Some(id) = names.declare(name, Mode::Declare, layer, next, &mut self.log)
                {
                    self.machine.variables.put(id, variable);
                }
                self.limit(
                    "variables",
                    self.machine.variables.len(),
                    VARIABLES_MAX,
                    name,
                )?;
            }
        }
        let (mut names, mut actions) = (Names::<ActionId>::new("action"), Table::default());
        for &layer in layers {
            for definition in &layer.definition.actions {
                let (name, next) = (&definition.name, actions.next_id());
                if let Some(id) = names.declare(name, Mode::Declare, layer, next, &mut self.log) {
                    actions.put(id, (definition, layer));
                }
                self.limit("actions", actions.len(), ACTIONS_MAX, name)?;
            }
        }
        for &(definition, layer) in actions.iter() {
            match self.action(definition, layer)? {
                Some((action, clearing)) => {
                    let id = self.machine.actions.push(action);
                    if !clearing.is_empty() {
                        self.unordered.clearing.insert(id, clearing);
                    }
                }
                None => self.is_damaged = true,
            }
        }
        for (gate, condition) in std::mem::take(&mut self.conditions) {
            let condition = self.resolving(|it| it.test(&condition, Place::WORKFLOW));
            self.is_damaged |= condition.is_none();
            self.machine.gates[gate].condition = condition;
        }
        Ok(())
    }

    fn limit(
        &mut self,
        what: &str,
        count: usize,
        most: usize,
        name: &Name,
    ) -> Result<(), Abandoned> {
        if count > most {
            self.log.push(too_many(what, most, name.span));
            return Err(Abandoned);
        }
        Ok(())
    }

    fn resolving<T>(&mut self, resolve: impl FnOnce(&mut Resolver) -> T) -> T {
        let mut tags = std::mem::take(&mut self.machine.tags);
        let diagnostics = &mut self.log.diagnostics;
        let resolved = resolve(&mut Resolver::of_workflow(
            &self.machine,
            &mut tags,
            &self.purposes,
            diagnostics,
        ));
        self.machine.tags = tags;
        resolved
    }

    fn variable(&mut self, definition: &VariableDefinition, layer: Layer) -> Option<Variable> {
        let name = &definition.name;
        let holder = match &definition.holder {
            VariableHolder::Task => VariableHolder::Task,
            VariableHolder::Store => VariableHolder::Store,
            VariableHolder::Agent(role) if self.roles.is_replaced(&role.value, layer) => {
                return None;
            }
            VariableHolder::Agent(role) => {
                VariableHolder::Agent(self.roles.resolve(role, IfUnknown::Ignore, &mut self.log)?)
            }
        };
        let clash = match name.value.as_str() {
            word if TEST_WORDS.contains(&word) => Some("a word of the tests"),
            word if word.parse::<u64>().is_ok() => Some("a number"),
            word => self.evidence.get(word).map(|_| "the name of some evidence"),
        };
        if let Some(clash) = clash {
            let message = format!(
                "`{}` is {clash}, so a variable cannot have that name",
                name.value
            );
            self.log.invalid(
                &name.value,
                name.span,
                message,
                "give the variable another name",
            );
        }
        let domain = match &definition.domain {
            Domain::Flag => Domain::Flag,
            Domain::Counter(top) => Domain::Counter(*top),
            Domain::Agent => Domain::Agent,
            Domain::Names(values) => Domain::Names(self.values(name, values)),
        };
        let first = definition.first.as_ref().map_or(0, |word| {
            constant(&domain, &word.value).unwrap_or_else(|| {
                let message = format!(
                    "`{}` is {}, so it cannot start as `{}`",
                    name.value,
                    kind_of(&domain),
                    word.value
                );
                let help = match domain {
                    Domain::Flag => "a flag starts clear: name it for the opposite, or list two names, as in `var NAME: on, off`",
                    Domain::Counter(_) => "use a number in its range",
                    Domain::Names(_) => "use one of its names",
                    Domain::Agent => "it starts as `nobody`: set it in an action",
                };
                self.log.invalid(&name.value, word.span, message, help);
                0
            })
        });
        Some(Variable {
            name: name.value.clone(),
            origin: layer.origin(name.span),
            holder,
            domain,
            first,
        })
    }

    fn values(&mut self, variable: &Name, values: &[Name]) -> Vec<String> {
        if let Some(extra) = values.get(VALUES_MAX) {
            self.log.push(too_many("values", VALUES_MAX, extra.span));
        }
        if let [only] = values {
            let message = format!("`{}` has only the value `{}`", variable.value, only.value);
            let help = "list more names, or write `var NAME` for a flag, `var NAME: 0..3` for a counter or `var NAME: agent`";
            self.log.invalid(&variable.value, only.span, message, help);
        }
        let (values, mut seen) = (values.iter().take(VALUES_MAX), BTreeSet::new());
        for value in values.clone().filter(|it| !seen.insert(&it.value)) {
            let message = format!("`{}` has the value `{}` twice", variable.value, value.value);
            self.log
                .invalid(&variable.value, value.span, message, "keep one of them");
        }
        values.map(|it| it.value.clone()).collect()
    }

    fn action(
        &mut self,
        definition: &ActionDefinition,
        layer: Layer,
    ) -> Result<Option<(Action, Clearings)>, Abandoned> {
        let trigger = match definition.trigger.value {
            ActionTrigger::On(ref trigger) => {
                let trigger = self.trigger(trigger, layer)?.map(ActionTrigger::On);
                trigger.filter(|_| self.fits_in_a_write(definition))
            }
            ActionTrigger::When(length) => Some(ActionTrigger::When(length)),
            ActionTrigger::May(percent) => Some(ActionTrigger::May(percent)),
        };
        if !matches!(definition.trigger.value, ActionTrigger::On(_)) {
            self.check_locks(definition);
            self.refuse_clearing(definition);
        }
        self.declare_role_to_restart(definition, layer)?;
        let roles = self.machine.roles.ids();
        Ok(self.resolving(|resolver| {
            let role = definition.role.as_ref().map(|role| resolver.role(role));
            let test = resolver.test(&definition.test, Place::WORKFLOW);
            let (mut effects, mut clearing) = (Vec::new(), Vec::new());
            for effect in &definition.effects {
                let span = effect.span;
                let spanned = |value| Spanned { value, span };
                match effect.value {
                    EffectDefinition::ClearLaterEvidence => {
                        let value = effects.len();
                        clearing.push(Spanned { value, span });
                    }
                    EffectDefinition::RestartAll => {
                        let restarts = roles.clone().map(Effect::RestartRole);
                        effects.extend(restarts.map(spanned).map(Some));
                    }
                    _ => effects.push(resolver.effect(effect).map(spanned)),
                }
            }
            if !matches!(trigger, Some(ActionTrigger::On(_))) && !clearing.is_empty() {
                return None;
            }
            let action = Action {
                name: definition.name.value.clone(),
                origin: layer.origin(definition.name.span),
                role: role.map_or(Some(None), |role| role.map(Some))?,
                trigger: trigger?,
                test: test?,
                effects: effects.into_iter().collect::<Option<_>>()?,
            };
            Some((action, clearing))
        }))
    }

    /// `restart all` stands for a step for each role, so the role that a workflow without roles
    /// gets for its team is needed now.
    fn declare_role_to_restart(
        &mut self,
        definition: &ActionDefinition,
        layer: Layer,
    ) -> Result<(), Abandoned> {
        for effect in &definition.effects {
            if matches!(effect.value, EffectDefinition::RestartAll) {
                let roles = &self.machine.roles;
                if roles.iter().all(|role| role.origin.overlay.is_some())
                    && let Some(role) = implicit_role(&self.machine, layer.origin(effect.span))
                {
                    self.machine.roles.push(role);
                }
                let count = self.machine.roles.len();
                self.expand(count, size_of::<Spanned<Effect>>(), effect.span)?;
            }
        }
        Ok(())
    }

    fn refuse_clearing(&mut self, definition: &ActionDefinition) {
        for effect in &definition.effects {
            if matches!(effect.value, EffectDefinition::ClearLaterEvidence) {
                let message = "`later` means after the state that a move enters, so only an `on` action can clear later evidence";
                let help = "put this step in an action such as `on entering any edits`, or name the evidence";
                let name = &definition.name.value;
                self.log
                    .invalid(name, effect.span, message.to_owned(), help);
            }
        }
    }

    /// Reports whatever an `on` action has that needs a step of its own.
    fn fits_in_a_write(&mut self, definition: &ActionDefinition) -> bool {
        use EffectDefinition::{Add, Clear, ClearLaterEvidence, Give, Set, Subtract};
        let (name, errors) = (&definition.name.value, self.log.diagnostics.len());
        if let Some(role) = &definition.role {
            let message =
                "an `on` action runs whoever makes the move, so it takes no `by`".to_owned();
            let help = format!("write `on … if by {}`", role.value);
            self.log.invalid(name, role.span, message, &help);
        }
        for effect in &definition.effects {
            if !matches!(
                effect.value,
                Set(..) | Clear(_) | ClearLaterEvidence | Add(_) | Subtract(_) | Give(_)
            ) {
                let message = "an `on` action is part of a write, so it can change only variables and evidence";
                let help = "make this a `when` action, whose test says where the task is, as in `when in STATE`";
                self.log
                    .invalid(name, effect.span, message.to_owned(), help);
            }
        }
        self.log.diagnostics.len() == errors
    }

    fn check_locks(&mut self, definition: &ActionDefinition) {
        let name = &definition.name.value;
        let mut held: Vec<(Scope, Span)> = Vec::new();
        for effect in &definition.effects {
            let (EffectDefinition::Lock(scope, _) | EffectDefinition::Unlock(scope)) = effect.value
            else {
                continue;
            };
            let (message, help) = match (&effect.value, held.iter().position(|it| it.0 == scope)) {
                (EffectDefinition::Lock(..), None) => {
                    held.push((scope, effect.span));
                    continue;
                }
                (EffectDefinition::Unlock(_), Some(at)) => {
                    held.remove(at);
                    continue;
                }
                (_, Some(_)) => (
                    "takes a lock that it holds already",
                    format!("remove this, or put `unlock {scope}` before it"),
                ),
                (_, None) => (
                    "frees a lock that it has not taken",
                    format!("remove this, or put `lock {scope}` before it"),
                ),
            };
            self.log.invalid(
                name,
                effect.span,
                format!("the action `{name}` {message}"),
                &help,
            );
        }
        for (scope, span) in held {
            let message = format!("the action `{name}` never frees this lock");
            self.log.invalid(
                name,
                span,
                message,
                &format!("end it with `unlock {scope}`"),
            );
        }
    }

    fn check_odds(&mut self) {
        for state in self.machine.states.iter() {
            let total: u32 = state.outcomes().map(|(_, odds)| u32::from(odds)).sum();
            let last = state.exits.iter().rfind(|exit| exit.odds.is_some());
            // An exit that was lost to an error took its odds with it.
            if let Some(last) = last.filter(|_| total != 100 && !self.is_damaged) {
                let message = format!(
                    "the odds of leaving `{}` add up to {total}%, not 100%",
                    state.name
                );
                let help =
                    "change them: an exit without odds is an agent's choice, and takes no share";
                self.log
                    .invalid(&state.name, last.origin.span, message, help);
            }
        }
    }
}
