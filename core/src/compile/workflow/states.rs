//! States, their exits, and the selectors that name them.

use std::collections::BTreeSet;

use super::kinds::Draft;
use super::names::IfUnknown;
use super::{Abandoned, Builder, Layer};
use crate::compile::{Exit, Occasion, Origin, Purposes, State, StateId};
use crate::diagnostic::Diagnostic;
use crate::limits::STATES_MAX;
use crate::model::{Kind, Mode, Selector, StateDefinition};
use crate::source::{Span, Spanned};

pub fn span_of(selector: &Selector) -> Span {
    match selector {
        Selector::Named(name) => name.span,
        Selector::Any(kind) => kind.span,
        Selector::Purpose(purpose) => purpose.span,
        Selector::Initial(span) => *span,
    }
}

/// A state's own limit, or the stricter one if an overlay adds another.
pub fn add_limit(limit: &mut Option<Spanned<u32>>, added: Option<&Spanned<u32>>, layer: Layer) {
    let Some(added) = added else { return };
    let is_stricter = limit.as_ref().is_none_or(|limit| added.value < limit.value);
    if is_stricter || layer.overlay.is_none() {
        *limit = Some(added.clone());
    }
}

impl Builder {
    pub(super) fn declare_states(&mut self, layer: Layer) -> Result<(), Abandoned> {
        for definition in &layer.definition.states {
            let Selector::Named(name) = &definition.target else {
                continue;
            };
            let next = self.machine.states.next_id();
            let declared = self
                .states
                .declare(name, definition.mode, layer, next, &mut self.log);
            let Some(id) = declared else { continue };
            if id == next && self.machine.states.len() == STATES_MAX {
                let message = format!("there are more states than the limit of {STATES_MAX}");
                self.log
                    .push(Diagnostic::error("limit-exceeded", name.span, message));
                return Err(Abandoned);
            }
            let state = State {
                name: name.value.clone(),
                origin: Origin {
                    inherited: definition.inherited,
                    ..layer.origin(name.span)
                },
                kind: definition
                    .kind
                    .as_ref()
                    .map_or(Kind::Waiting, |kind| kind.value),
                unblocks: false,
                exits: Vec::new(),
                holders: Vec::new(),
                edits: false,
                limit: None,
                takes: None,
            };
            self.machine.states.put(id, state);
            self.drafts.put(id, Draft::new(definition, layer));
        }
        Ok(())
    }

    pub(super) fn fill_states(&mut self, layer: Layer) -> Result<(), Abandoned> {
        for definition in &layer.definition.states {
            let targets = match &definition.target {
                Selector::Named(name) if self.states.is_replaced(&name.value, layer) => continue,
                target => self.select(target, IfUnknown::Refuse)?,
            };
            let Some(targets) = targets else {
                self.is_damaged |= !definition.exits.is_empty();
                continue;
            };
            self.add_exits(&targets, definition, layer)?;
            self.add_holding(&targets, definition, layer)?;
            self.add_prompts(&targets, &definition.prompts, layer, Occasion::State)?;
            if let Some(unblocks) = &definition.unblocks {
                for &id in &targets {
                    self.drafts[id].unblocks = Some(unblocks.value);
                }
            }
        }
        Ok(())
    }

    /// The states that a selector stands for, or nothing if it is an unknown name or a purpose that
    /// the workflow lacks.
    pub(super) fn select(
        &mut self,
        selector: &Selector,
        if_unknown: IfUnknown,
    ) -> Result<Option<Vec<StateId>>, Abandoned> {
        if let Selector::Named(name) = selector {
            let id = self.states.resolve(name, if_unknown, &mut self.log);
            return Ok(id.map(|id| vec![id]));
        }
        if let Selector::Purpose(purpose) = selector {
            let purposes = self.purposes.get_or_init(Purposes::empty);
            if let Err(error) = purposes.select(&self.machine, purpose) {
                self.log.push(*error);
                self.is_damaged = true;
                return Ok(None);
            }
        }
        let states = self.selected(selector);
        self.expand(states.len(), size_of::<Exit>(), span_of(selector))?;
        Ok(Some(states))
    }

    /// Like `select`, where another pass reports an unknown name.
    pub(super) fn selected(&self, selector: &Selector) -> Vec<StateId> {
        match selector {
            Selector::Named(name) => self.states.get(&name.value).into_iter().collect(),
            Selector::Any(kind) => self
                .selections
                .get(&kind.value)
                .cloned()
                .unwrap_or_default(),
            Selector::Purpose(purpose) => {
                let purposes = self.purposes.get_or_init(Purposes::empty);
                purposes.states(purpose.value).to_vec()
            }
            Selector::Initial(_) => vec![self.machine.initial],
        }
    }

    fn add_exits(
        &mut self,
        sources: &[StateId],
        definition: &StateDefinition,
        layer: Layer,
    ) -> Result<(), Abandoned> {
        let if_unknown = layer.if_state_is_unknown();
        self.refuse_second_odds(definition);
        for (position, exit) in definition.exits.iter().enumerate() {
            let odds = definition
                .odds
                .binary_search_by_key(&position, |odds| odds.0);
            let odds = odds.ok().map(|at| definition.odds[at].1.value);
            let Some(ends) = self.select(exit, if_unknown)? else {
                self.is_damaged |= if_unknown == IfUnknown::Refuse;
                continue;
            };
            let origin = Origin {
                inherited: definition.inherited,
                ..layer.origin(span_of(exit))
            };
            self.expand(sources.len() * ends.len(), size_of::<Exit>(), origin.span)?;
            // `extend any waiting -> on-hold` does not mean that `on-hold` leads to itself.
            let is_named = |selector| matches!(selector, &Selector::Named(_));
            let may_loop = is_named(&definition.target) && is_named(exit);
            for &from in sources {
                for &to in ends.iter().filter(|&&to| may_loop || to != from) {
                    let exits = &mut self.machine.states[from].exits;
                    if self.exits.insert((from, to)) {
                        exits.push(Exit { to, odds, origin });
                    } else if odds.is_some() {
                        // A later layer makes room for an outcome of its own by giving new odds.
                        exits
                            .iter_mut()
                            .filter(|it| it.to == to)
                            .for_each(|it| it.odds = odds);
                    }
                }
            }
        }
        Ok(())
    }

    /// A later layer may change an exit's odds, but within one list that would drop the first.
    fn refuse_second_odds(&mut self, definition: &StateDefinition) {
        let mut seen = BTreeSet::new();
        for (position, odds) in &definition.odds {
            if let Some(Selector::Named(name)) = definition.exits.get(*position)
                && !seen.insert(&name.value)
            {
                let message = format!("the exit to `{}` has odds twice", name.value);
                self.log.invalid(
                    &name.value,
                    odds.span,
                    message,
                    "list it once, with their sum",
                );
                self.is_damaged = true;
            }
        }
    }

    /// Applies `by`, `limit`, `edits` and `takes`.
    fn add_holding(
        &mut self,
        targets: &[StateId],
        definition: &StateDefinition,
        layer: Layer,
    ) -> Result<(), Abandoned> {
        let holders = self
            .roles
            .resolve_all(&definition.by, IfUnknown::Refuse, &mut self.log);
        let span = span_of(&definition.target);
        self.expand(targets.len(), size_of_val(holders.as_slice()), span)?;
        let mut limit = definition.limit.as_ref();
        if let Some(zero) = limit.take_if(|limit| limit.value == 0) {
            let subject = targets
                .first()
                .map_or("", |&id| &self.machine.states[id].name);
            let message = "a limit of 0 lets no task in".to_owned();
            let help = "raise the limit, or remove it to have none";
            self.log.invalid(subject, zero.span, message, help);
        }
        for &id in targets {
            let state = &mut self.machine.states[id];
            state.holders.extend(&holders);
            state.takes = definition.takes.clone().or(state.takes.take());
            state.edits |= definition.edits;
            add_limit(&mut state.limit, limit, layer);
        }
        let mut states = targets.iter().map(|&id| &self.machine.states[id]);
        let inactive = states.find(|state| state.kind != Kind::Active);
        if let Some((role, state)) = definition.by.first().zip(inactive) {
            let message = format!(
                "nobody holds a task in `{}`, so it takes no `by`",
                state.name
            );
            let help = match definition.mode {
                Mode::Declare => "make the state `active`, or remove `by`",
                Mode::Extend | Mode::Merge => "give `by` to an active state",
            };
            self.log.invalid(&state.name, role.span, message, help);
        }
        Ok(())
    }
}
