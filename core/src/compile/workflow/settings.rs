//! Where a task starts, and where it goes when its holder is gone.

use super::names::IfUnknown;
use super::{Abandoned, Builder, Layer};
use crate::compile::StateId;
use crate::diagnostic::Diagnostic;
use crate::model::Kind;
use crate::source::Span;

impl Builder {
    pub(super) fn require_a_state(&mut self) -> Result<(), Abandoned> {
        if !self.machine.states.is_empty() {
            return Ok(());
        }
        let name = &self.machine.name;
        let message = format!("workflow `{}` has no states", name.value);
        let help = "begin with `state pending initial -> working`";
        self.log.invalid(&name.value, name.span, message, help);
        Err(Abandoned)
    }

    /// The nearest layer that names an initial or a disconnect state decides it.
    pub(super) fn choose_start(&mut self, workflow: &[Layer]) {
        let nearest_first = workflow.iter().rev();
        let initial = nearest_first
            .clone()
            .find_map(|&layer| self.initial_of(layer));
        if initial.is_none() && !self.is_damaged {
            let name = &self.machine.name;
            let message = format!("workflow `{}` has no initial state", name.value);
            let help = "write `initial` after the name of the state in which tasks start";
            self.log.invalid(&name.value, name.span, message, help);
            self.is_damaged = true;
        }
        self.machine.initial = initial.unwrap_or_default();

        let mut names = nearest_first.flat_map(|layer| &layer.definition.settings.disconnect);
        let name = names.next();
        // The importer has checked this for YAML, where the server refuses it too.
        let is_checked = workflow.iter().all(|layer| layer.is_yaml());
        let id = name.and_then(|name| self.states.resolve(name, IfUnknown::Refuse, &mut self.log));
        self.machine.disconnect = id.unwrap_or(self.machine.initial);
        let state = &self.machine.states[self.machine.disconnect];
        if let Some(name) = name.filter(|_| !is_checked && state.kind == Kind::Active) {
            let message = format!(
                "a task whose holder is gone cannot go to the active state `{}`",
                state.name
            );
            let help = "name a state in which nobody holds the task";
            self.log.invalid(&state.name, name.span, message, help);
        }
    }

    fn initial_of(&mut self, layer: Layer) -> Option<StateId> {
        if let Some(name) = &layer.definition.settings.initial {
            let id = self.states.resolve(name, IfUnknown::Refuse, &mut self.log);
            self.is_damaged |= id.is_none();
            return id;
        }
        let mut first: Option<(StateId, Span)> = None;
        for state in &layer.definition.states {
            let Some(span) = state.initial else { continue };
            let Some(&id) = self.selected(&state.target).first() else {
                continue;
            };
            let (first_id, first_span) = *first.get_or_insert((id, span));
            if id != first_id {
                let [one, other] = [first_id, id].map(|id| &self.machine.states[id].name);
                let message = format!("both `{one}` and `{other}` are initial");
                let error = Diagnostic::error("invalid-definition", span, message)
                    .subject(other)
                    .help("every task starts in the same state: keep one `initial`")
                    .related(first_span, "the first initial state");
                self.log.push(error);
                self.is_damaged = true;
            }
        }
        first.map(|(id, _)| id)
    }

    /// The server ignores these settings in a YAML overlay. In `.wf` they are mistakes.
    pub(super) fn refuse_settings(&mut self, overlay: Layer) {
        if overlay.is_yaml() {
            return;
        }
        let definition = overlay.definition;
        let settings = &definition.settings;
        let initial = definition.states.iter().find_map(|state| state.initial);
        let disconnect = settings.disconnect.as_ref().map(|name| name.span);
        let unknown_phase = settings.unknown_phase.as_ref().map(|setting| setting.span);
        for (span, setting) in [
            (initial, "the initial state"),
            (disconnect, "where a task goes when its holder is gone"),
            (unknown_phase, "what an unknown phase does"),
        ] {
            let Some(span) = span else { continue };
            let message = format!("an overlay only adds, so it cannot change {setting}");
            let help = "change it in a workflow that starts `from` this one";
            self.log
                .invalid(&definition.name.value, span, message, help);
        }
    }
}
