//! The kind of each state, and whether it releases dependents. YAML says neither outright.

use super::{Builder, Layer};
use crate::compile::StateId;
use crate::model::{Kind, Mode, Selector, StateDefinition};

/// The blocking states of a YAML overlay that lists none.
const BLOCKING_DEFAULT: [&str; 3] = ["pending", "assigned", "working"];

/// What is known about a state until every layer has been applied.
pub struct Draft {
    is_yaml: bool,
    /// Its kind is still to be inferred.
    is_open: bool,
    pub unblocks: Option<bool>,
}

impl Draft {
    pub(super) fn new(definition: &StateDefinition, layer: Layer) -> Self {
        Self {
            is_yaml: layer.is_yaml(),
            is_open: layer.is_yaml() && definition.kind.is_none(),
            unblocks: None,
        }
    }
}

impl Builder {
    /// Applies the kinds that a layer gives to states that it does not declare.
    pub(super) fn change_kinds(&mut self, layer: Layer) {
        for definition in &layer.definition.states {
            let Some(kind) = &definition.kind else {
                continue;
            };
            let is_replaced = matches!(&definition.target,
                Selector::Named(name) if self.states.is_replaced(&name.value, layer));
            if definition.mode == Mode::Declare || is_replaced {
                continue;
            }
            for id in self.selected(&definition.target) {
                let state = &mut self.machine.states[id];
                let only_adds = state.kind == kind.value || kind.value == Kind::Active;
                if layer.overlay.is_some() && !only_adds {
                    let message = format!(
                        "an overlay only adds, so it cannot make the {} state `{}` {}",
                        state.kind, state.name, kind.value
                    );
                    let help = "change it in a workflow that starts `from` this one";
                    self.log.invalid(&state.name, kind.span, message, help);
                    break;
                }
                state.kind = kind.value;
                self.drafts[id].is_open = false;
            }
        }
    }

    /// The server unites the lists of blocking states of a workflow and its overlays.
    pub(super) fn fill_blocking(&mut self, layer: Layer) {
        let mut blocking = Vec::new();
        match &layer.definition.settings.blocking {
            None if !layer.is_yaml() => {}
            None => blocking.extend(BLOCKING_DEFAULT.map(|name| self.states.get(name))),
            Some(names) => {
                for name in &names.value {
                    blocking.push(if self.states.is_replaced(&name.value, layer) {
                        None
                    } else if BLOCKING_DEFAULT.contains(&name.value.as_str()) {
                        // The author may not have written these, and a `.wf` base may lack them.
                        self.states.get(&name.value)
                    } else {
                        self.states
                            .resolve(name, layer.if_state_is_unknown(), &mut self.log)
                    });
                }
            }
        }
        for id in blocking.into_iter().flatten() {
            self.drafts[id].unblocks = Some(false);
        }
    }

    /// Fixes what selectors stand for: the workflow's own states, by their present kinds.
    pub(super) fn settle_selections(&mut self) {
        self.settle_kinds();
        self.selections.clear();
        for (id, state) in self.machine.states.entries() {
            if state.origin.overlay.is_none() {
                self.selections.entry(state.kind).or_default().push(id);
            }
        }
    }

    pub(super) fn settle_kinds(&mut self) {
        let can_be_done = self.reaches(|id| self.is_done_by_name(id));
        for id in self.machine.states.ids() {
            let is_done = self.is_done_by_name(id);
            let (state, draft) = (&mut self.machine.states[id], &self.drafts[id]);
            if draft.is_open {
                state.kind = match state.exits.is_empty() {
                    _ if is_done => Kind::Done,
                    false => Kind::Waiting,
                    true if can_be_done || state.name == "cancelled" => Kind::Dropped,
                    true => Kind::Done,
                };
            }
            let by_default = draft.is_yaml || state.kind.is_finished();
            state.unblocks = draft.unblocks.unwrap_or(by_default);
        }
    }

    /// Whether a state's name alone makes it a done state.
    fn is_done_by_name(&self, id: StateId) -> bool {
        let state = &self.machine.states[id];
        if self.drafts[id].is_open {
            matches!(state.name.as_str(), "completed" | "done")
        } else {
            state.kind == Kind::Done
        }
    }

    fn reaches(&self, is_goal: impl Fn(StateId) -> bool) -> bool {
        let mut seen = self.machine.states.map(|_| false);
        let mut stack = vec![self.machine.initial];
        while let Some(id) = stack.pop() {
            if is_goal(id) {
                return true;
            }
            if !std::mem::replace(&mut seen[id], true) {
                stack.extend(self.machine.states[id].exits.iter().map(|exit| exit.to));
            }
        }
        false
    }
}
