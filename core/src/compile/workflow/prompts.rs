//! Phases, combos and advisories, which exist to carry prompts.

use super::names::IfUnknown;
use super::{Abandoned, Builder, Layer};
use crate::compile::{Advisory, Occasion, Origin, Phase, PhaseId, Prompt, StateId};
use crate::diagnostic::{ADVISED_MAX, Diagnostic, Severity};
use crate::model::{ComboDefinition, Moment, PromptDefinition, Selector, TriggerDefinition};
use crate::source::Name;

fn prompt(definition: &PromptDefinition, occasion: Occasion, layer: Layer) -> Prompt {
    Prompt {
        origin: Origin {
            inherited: definition.inherited,
            ..layer.origin(definition.text.span)
        },
        occasion,
        text: definition.text.value.clone(),
    }
}

impl Builder {
    pub(super) fn add_prompts(
        &mut self,
        states: &[StateId],
        definitions: &[PromptDefinition],
        layer: Layer,
        occasion: impl Fn(StateId, Moment) -> Occasion,
    ) -> Result<(), Abandoned> {
        for definition in definitions {
            let bytes = size_of::<Prompt>() + definition.text.value.len();
            self.expand(states.len(), bytes, definition.text.span)?;
            for &state in states {
                let occasion = occasion(state, definition.moment);
                self.machine
                    .prompts
                    .push(prompt(definition, occasion, layer));
            }
        }
        Ok(())
    }

    pub(super) fn declare_phases(&mut self, layer: Layer) {
        let phase = |name: &Name, inherited, declared| Phase {
            name: name.value.clone(),
            origin: Origin {
                inherited,
                ..layer.origin(name.span)
            },
            declared,
        };
        for definition in &layer.definition.phases {
            let (name, next) = (&definition.name, self.machine.phases.next_id());
            let declared = self
                .phases
                .declare(name, definition.mode, layer, next, &mut self.log);
            if let Some(id) = declared {
                self.machine
                    .phases
                    .put(id, phase(name, definition.inherited, true));
            }
        }
        if !layer.is_yaml() {
            return;
        }
        let gated = layer
            .definition
            .gates
            .iter()
            .filter_map(|gate| match &gate.trigger {
                TriggerDefinition::LeavingPhase(name) => Some(name),
                _ => None,
            });
        let combos = layer.definition.combos.iter();
        let combined: Vec<_> = combos.map(|it| self.combo_parts(it, layer).1).collect();
        for name in gated.chain(&combined) {
            if self
                .phases
                .imply(name, layer, self.machine.phases.next_id())
            {
                self.machine.phases.push(phase(name, false, false));
            }
        }
    }

    /// The phase that a gate or a combo names.
    pub(super) fn phase(&mut self, name: &Name, layer: Layer) -> Option<PhaseId> {
        let id = self
            .phases
            .resolve(name, IfUnknown::Refuse, &mut self.log)?;
        if !self.machine.phases[id].declared && layer.if_key_is_unknown() == IfUnknown::Warn {
            let is_advised = self.log.diagnostics.len() < ADVISED_MAX;
            let typo = is_advised
                .then(|| self.phases.typo_of_declared(&name.value))
                .flatten();
            let help = match typo.as_ref().and_then(|typo| typo.meant.first()) {
                Some(close) => format!("did you mean `{close}`?"),
                None => "declare it under `phases`".to_owned(),
            };
            let message = format!("there is no phase `{}`", name.value);
            let warning = Diagnostic::error("unknown-name", name.span, message)
                .severity(Severity::Warning)
                .label("this applies only to a task that is given an unknown phase");
            self.log
                .push(warning.subject(&name.value).help(help).typo(typo));
        }
        Some(id)
    }

    pub(super) fn fill_phases(&mut self, layer: Layer) {
        for phase in &layer.definition.phases {
            let Some(id) = self.phases.target(&phase.name, layer, &mut self.log) else {
                continue;
            };
            for definition in &phase.prompts {
                let occasion = Occasion::Phase(id, definition.moment);
                self.machine
                    .prompts
                    .push(prompt(definition, occasion, layer));
            }
        }
    }

    fn combo_parts(&self, combo: &ComboDefinition, layer: Layer) -> (Selector, Name) {
        let is_state = |name: &str| self.states.get(name).is_some();
        combo.parts(layer.definition.dialect, &is_state)
    }

    pub(super) fn fill_combos(&mut self, layer: Layer) -> Result<(), Abandoned> {
        for combo in &layer.definition.combos {
            let (state, phase) = self.combo_parts(combo, layer);
            let states = self.select(&state, layer.if_key_is_unknown())?;
            if let Some((states, phase)) = states.zip(self.phase(&phase, layer)) {
                let occasion = |state, moment| Occasion::Combo(state, phase, moment);
                self.add_prompts(&states, &combo.prompts, layer, occasion)?;
            }
        }
        Ok(())
    }

    pub(super) fn declare_advisories(&mut self, layer: Layer) {
        for definition in &layer.definition.advisories {
            let (name, mode) = (&definition.name, definition.mode);
            let next = self.machine.advisories.len();
            let Some(index) = self
                .advisories
                .declare(name, mode, layer, next, &mut self.log)
            else {
                continue;
            };
            let advisory = Advisory {
                name: name.value.clone(),
                origin: layer.origin(name.span),
                levels: Vec::new(),
                phases: Vec::new(),
                roles: Vec::new(),
                domains: Vec::new(),
                texts: Vec::new(),
            };
            match self.machine.advisories.get_mut(index) {
                Some(replaced) => *replaced = advisory,
                None => self.machine.advisories.push(advisory),
            }
        }
    }

    pub(super) fn fill_advisories(&mut self, layer: Layer) {
        for definition in &layer.definition.advisories {
            let Some(index) = self
                .advisories
                .target(&definition.name, layer, &mut self.log)
            else {
                continue;
            };
            let advisory = &mut self.machine.advisories[index];
            advisory.levels.extend_from_slice(&definition.levels);
            advisory.phases.extend_from_slice(&definition.phases);
            advisory.roles.extend_from_slice(&definition.roles);
            advisory.domains.extend_from_slice(&definition.domains);
            if let Some(text) = definition
                .text
                .as_ref()
                .filter(|text| !text.value.is_empty())
            {
                advisory
                    .texts
                    .push((text.value.clone(), layer.origin(text.span)));
            }
        }
    }
}
