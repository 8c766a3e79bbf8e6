//! Gates and the evidence that they need.

use super::names::IfUnknown;
use super::states::span_of;
use super::{Abandoned, Builder, Layer, keep_first};
use crate::compile::{Evidence, Gate, Prerequisite, TagId, Trigger};
use crate::model::{Selector, TriggerDefinition};
use crate::source::Name;

impl Builder {
    pub(super) fn declare_evidence(&mut self, layer: Layer) {
        let blank = |name: &Name| Evidence {
            name: name.value.clone(),
            origin: layer.origin(name.span),
            givers: Vec::new(),
            is_external: false,
            states: None,
            after: Vec::new(),
            forbidden: None,
        };
        for definition in &layer.definition.evidence {
            let (name, mode) = (&definition.name, definition.mode);
            let next = self.machine.evidence.next_id();
            if let Some(id) = self
                .evidence
                .declare(name, mode, layer, next, &mut self.log)
            {
                self.machine.evidence.put(id, blank(name));
            }
        }
        if !layer.is_yaml() {
            return;
        }
        for name in layer
            .definition
            .gates
            .iter()
            .flat_map(|gate| &gate.requires)
        {
            if self
                .evidence
                .imply(name, layer, self.machine.evidence.next_id())
            {
                self.machine.evidence.push(blank(name));
            }
        }
    }

    pub(super) fn fill_evidence(&mut self, layer: Layer) -> Result<(), Abandoned> {
        for definition in &layer.definition.evidence {
            let Some(id) = self.evidence.target(&definition.name, layer, &mut self.log) else {
                continue;
            };
            // A workflow may have a role of that name.
            let is_nobody =
                |name: &Name| name.value == "nobody" && self.roles.get("nobody").is_none();
            let (nobody, roles): (Vec<_>, Vec<_>) =
                definition.by.iter().cloned().partition(is_nobody);
            self.machine.evidence[id].is_external |= !nobody.is_empty();
            let givers = self
                .roles
                .resolve_all(&roles, IfUnknown::Refuse, &mut self.log);
            self.machine.evidence[id].givers.extend(givers);
            for selector in &definition.states {
                if let Some(states) = self.select(selector, IfUnknown::Refuse)? {
                    let places = self.machine.evidence[id].states.get_or_insert_default();
                    places.extend(states);
                }
            }
            for name in &definition.after {
                let origin = layer.origin(name.span);
                let earlier = self
                    .evidence
                    .resolve(name, IfUnknown::Refuse, &mut self.log);
                let earlier = earlier.map(|evidence| Prerequisite { evidence, origin });
                self.machine.evidence[id].after.extend(earlier);
            }
        }
        Ok(())
    }

    pub(super) fn fill_gates(&mut self, layer: Layer) -> Result<(), Abandoned> {
        for definition in &layer.definition.gates {
            let trigger = self.trigger(&definition.trigger, layer)?;
            let names = &definition.requires;
            let mut requires = self
                .evidence
                .resolve_all(names, IfUnknown::Refuse, &mut self.log);
            keep_first(&mut requires, |&evidence| evidence);
            let Some(trigger) =
                trigger.filter(|_| !requires.is_empty() || definition.condition.is_some())
            else {
                continue;
            };
            let tag = definition.tag.as_ref().map(|tag| self.tag(&tag.value));
            let id = self.machine.gates.push(Gate {
                origin: layer.origin(definition.span),
                trigger,
                tag,
                requires,
                condition: None,
                enforcement: definition.enforcement,
                description: definition.description.clone(),
            });
            self.conditions
                .extend(definition.condition.clone().map(|test| (id, test)));
        }
        Ok(())
    }

    /// There is no trigger if it has an unknown name.
    pub(super) fn trigger(
        &mut self,
        definition: &TriggerDefinition,
        layer: Layer,
    ) -> Result<Option<Trigger>, Abandoned> {
        let ends = match definition {
            TriggerDefinition::LeavingPhase(name) => {
                return Ok(self.phase(name, layer).map(Trigger::LeavingPhase));
            }
            TriggerDefinition::Claiming(selector) => return self.claiming(selector),
            &TriggerDefinition::Back(span) => {
                self.unordered.moving_back.push(span);
                return Ok(Some(Trigger::Back(Vec::new())));
            }
            TriggerDefinition::Move { from, to } => [from, to],
        };
        let mut states = [None, None];
        let mut is_known = true;
        for (end, states) in ends.into_iter().zip(&mut states) {
            if let Some(selector) = end {
                *states = self.select(selector, layer.if_key_is_unknown())?;
                is_known &= states.is_some();
            }
        }
        let [from, to] = states;
        Ok(is_known.then_some(Trigger::Move { from, to }))
    }

    fn claiming(&mut self, selector: &Selector) -> Result<Option<Trigger>, Abandoned> {
        let states = self.select(selector, IfUnknown::Refuse)?;
        let mut all = states.iter().flatten().map(|&id| &self.machine.states[id]);
        if let Some(state) = all.find(|state| state.kind.is_finished()) {
            let message = format!(
                "nobody holds a task in `{}`, so it is never claimed there",
                state.name
            );
            self.log.invalid(
                &state.name,
                span_of(selector),
                message,
                "write `entering`, or name an active state",
            );
        }
        Ok(states.map(Trigger::Claiming))
    }

    fn tag(&mut self, name: &str) -> TagId {
        let entry = self.tags.entry(name.to_owned());
        *entry.or_insert_with(|| self.machine.tags.push(name.to_owned()))
    }
}
