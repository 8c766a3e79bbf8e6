//! Resolves the steps of actions.

use super::Resolver;
use super::conditions::{Place, kind_of};
use crate::compile::{Effect, Operand, VariableId};
use crate::model::{Audience, Domain, EffectDefinition};
use crate::source::{Name, Spanned};

impl Resolver<'_> {
    pub fn effect(&mut self, effect: &Spanned<EffectDefinition>) -> Option<Effect> {
        let machine = self.machine;
        Some(match &effect.value {
            EffectDefinition::Set(name, value) => self.set(name, value.as_ref())?,
            EffectDefinition::Clear(name) => {
                let variables = machine.variables.entries();
                let variables = variables
                    .map(|(id, it)| (it.name.as_str(), Effect::Set(id, Operand::Constant(0))));
                let evidence = machine.evidence.entries();
                let evidence = evidence.map(|(id, it)| (it.name.as_str(), Effect::Revoke(id)));
                self.find("variable or evidence", name, variables.chain(evidence))?
            }
            EffectDefinition::Add(name) => Effect::Add(self.counter(name)?),
            EffectDefinition::Subtract(name) => Effect::Subtract(self.counter(name)?),
            EffectDefinition::Give(name) => Effect::Give(self.evidence(name)?),
            EffectDefinition::Move(selector) => match self.states(selector)?[..] {
                [state] => Effect::Move(state),
                ref states => {
                    let message =
                        format!("`move` needs one state, and this selects {}", states.len());
                    return self.invalid(&at(effect, "move"), message, "name the state");
                }
            },
            EffectDefinition::Restart(name) => {
                let is_agent = matches!(name.value.as_str(), "owner" | "me")
                    || machine.variables.iter().any(|it| it.name == name.value);
                match is_agent {
                    true => Effect::Restart(self.agent(name, Place::WORKFLOW)?),
                    false => Effect::RestartRole(self.role(name)?),
                }
            }
            EffectDefinition::ClearLaterEvidence | EffectDefinition::RestartAll => {
                unreachable!("the builder spells out a step that stands for several")
            }
            EffectDefinition::Require(test) => Effect::Require(self.test(test, Place::WORKFLOW)?),
            &EffectDefinition::Wait(length) => Effect::Wait(length),
            &EffectDefinition::Lock(scope, patience) => Effect::Lock(scope, patience),
            &EffectDefinition::Unlock(scope) => Effect::Unlock(scope),
            EffectDefinition::Tell(Audience::All) => Effect::Tell(Audience::All),
            EffectDefinition::Tell(Audience::Role(name)) => {
                Effect::Tell(Audience::Role(self.role(name)?))
            }
            EffectDefinition::Tell(Audience::Assignee) => {
                let message = "only an assignment has an assignee to tell".to_owned();
                return self.invalid(&at(effect, "assignee"), message, "tell a role, or `all`");
            }
        })
    }

    fn set(&mut self, name: &Name, value: Option<&Name>) -> Option<Effect> {
        let id = self.variable(name)?;
        let domain = &self.machine.variables[id].domain;
        let value = match value {
            Some(word) => self.value(name, domain, word, Place::WORKFLOW)?,
            None if *domain == Domain::Flag => Operand::Constant(1),
            None => {
                let message = format!(
                    "`{}` is {}, so `set` needs a value",
                    name.value,
                    kind_of(domain)
                );
                return self.invalid(name, message, format!("write `set {} = …`", name.value));
            }
        };
        Some(Effect::Set(id, value))
    }

    fn counter(&mut self, name: &Name) -> Option<VariableId> {
        let id = self.variable(name)?;
        let domain = &self.machine.variables[id].domain;
        if matches!(domain, Domain::Counter(_)) {
            return Some(id);
        }
        let message = format!("`{}` is {}, not a counter", name.value, kind_of(domain));
        self.invalid(
            name,
            message,
            format!("use `set`, or declare it as `var {}: 0..3`", name.value),
        )
    }
}

/// A word of a step, at the place of the whole step.
fn at(effect: &Spanned<EffectDefinition>, word: &str) -> Name {
    Name {
        value: word.to_owned(),
        span: effect.span,
    }
}
