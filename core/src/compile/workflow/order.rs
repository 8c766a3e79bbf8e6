//! `moving back` and `clear later evidence`, which follow from the order of the finished machine's states.

use std::collections::{BTreeMap, BTreeSet};

use super::{Abandoned, Builder};
use crate::compile::action_moves::{places_of, starting_states};
use crate::compile::purposes::{after_last_edit, editing_states};
use crate::compile::state_order::StateOrder;
use crate::compile::{Action, ActionId, Atom, Effect, EvidenceId, Machine, StateId, Trigger};
use crate::limits::{ACTIONS_MAX, too_many};
use crate::model::{ActionTrigger, Formula};
use crate::source::{Span, Spanned};
use crate::table::Table;

/// What waits for the order of the states.
#[derive(Default)]
pub struct Unordered {
    /// The place of each `moving back`.
    pub moving_back: Vec<Span>,
    /// Each `clear later evidence`, with the number of its action's other steps that come before it.
    pub clearing: BTreeMap<ActionId, Vec<Spanned<usize>>>,
}

/// For each kind of evidence, the states in which it can be given, unless that is anywhere.
struct Places {
    by_agents: Table<EvidenceId, Option<Vec<StateId>>>,
    by_actions: Table<EvidenceId, Option<BTreeSet<StateId>>>,
}

impl Builder {
    pub(super) fn apply_order(&mut self) -> Result<(), Abandoned> {
        let Unordered {
            moving_back,
            clearing,
        } = std::mem::take(&mut self.unordered);
        let clearing_spans = clearing.values().flatten().map(|step| step.span);
        let Some(first) = moving_back.iter().copied().chain(clearing_spans).next() else {
            return Ok(());
        };
        let order = StateOrder::new(&self.machine).map_err(|too_large| {
            self.log.push(too_large.at(first));
            Abandoned
        })?;
        self.fill_moves_back(&order, &moving_back)?;
        self.fill_later_evidence(&order, &clearing)
    }

    fn fill_moves_back(&mut self, order: &StateOrder, spans: &[Span]) -> Result<(), Abandoned> {
        if spans.is_empty() {
            return Ok(());
        }
        let pairs = order.moves_back();
        for &span in spans {
            self.expand(1, size_of_val(pairs.as_slice()), span)?;
        }
        let gates = self.machine.gates.iter_mut().map(|gate| &mut gate.trigger);
        let actions = self.machine.actions.iter_mut();
        let actions = actions.filter_map(|action| match &mut action.trigger {
            ActionTrigger::On(trigger) => Some(trigger),
            ActionTrigger::When(_) | ActionTrigger::May(_) => None,
        });
        for trigger in gates.chain(actions) {
            if let Trigger::Back(blank) = trigger {
                blank.clone_from(&pairs);
            }
        }
        Ok(())
    }

    fn fill_later_evidence(
        &mut self,
        order: &StateOrder,
        clearing: &BTreeMap<ActionId, Vec<Spanned<usize>>>,
    ) -> Result<(), Abandoned> {
        if clearing.is_empty() {
            return Ok(());
        }
        let places = Places::new(&self.machine);
        let is_edit = editing_states(&self.machine);
        let is_after_edits = after_last_edit(&self.machine, order);
        let later_than = |state| {
            let mut is_later = order.later_than(&[state]);
            // A state for amending lies beyond the review, which its edits must go through again.
            for id in is_after_edits.ids().filter(|_| is_edit[state]) {
                is_later[id] |= is_after_edits[id];
            }
            is_later
        };
        let mut later = self.machine.states.map(|_| None);
        let actions = std::mem::take(&mut self.machine.actions);
        let mut names: BTreeSet<_> = actions.iter().map(|it| it.name.clone()).collect();
        for (id, action) in actions.entries() {
            let Some(steps) = clearing.get(&id) else {
                self.machine.actions.push(action.clone());
                continue;
            };
            let span = steps[0].span;
            let states = starting_states(&self.machine, action);
            let mut groups = BTreeMap::<Vec<EvidenceId>, Vec<StateId>>::new();
            for state in states.unwrap_or_else(|| self.machine.states.ids().collect()) {
                let most = self.machine.evidence.len() * steps.len();
                self.expand(most, size_of::<Spanned<Effect>>(), span)?;
                let evidence = later[state]
                    .get_or_insert_with(|| places.only_in(&later_than(state), &self.machine));
                groups.entry(evidence.clone()).or_default().push(state);
            }
            if let Some(states) = groups.get(&Vec::new()).filter(|_| groups.len() == 1) {
                self.refuse_idle_clearing(states, span);
            }
            for copy in copies(action, steps, groups, &mut names) {
                self.machine.actions.push(copy);
            }
            if self.machine.actions.len() > ACTIONS_MAX {
                self.log.push(too_many("actions", ACTIONS_MAX, span));
                return Err(Abandoned);
            }
        }
        Ok(())
    }

    fn refuse_idle_clearing(&mut self, states: &[StateId], span: Span) {
        let place = match *states {
            [only] => format!("`{}`", self.machine.states[only].name),
            _ => "the states that this action's move enters".to_owned(),
        };
        let lack = format!("evidence that can be given only after {place}");
        let help = "say where an approval is given, as in `evidence approval { in reviewing }`, or leave out what needs one";
        let error = self.machine.lacks(&lack, span);
        let error = error.label("there is nothing to clear").help(help);
        // An earlier error may have cost the machine the exit that leads to the evidence.
        if !std::mem::replace(&mut self.is_damaged, true) {
            self.log.push(error);
        }
    }
}

/// The action with its steps spelt out. Where the evidence depends on the state that the task
/// enters, there is a numbered copy for each group of states.
fn copies(
    action: &Action,
    steps: &[Spanned<usize>],
    mut groups: BTreeMap<Vec<EvidenceId>, Vec<StateId>>,
    names: &mut BTreeSet<String>,
) -> Vec<Action> {
    let depends_on_state = groups.len() > 1;
    if action.effects.is_empty() {
        groups.remove(&Vec::new());
    } else if groups.is_empty() {
        return vec![action.clone()];
    }
    let is_split = groups.len() > 1;
    let numbered = (1..).map(|number| format!("{}-{number}", action.name));
    let mut numbered = numbered.filter(|name| names.insert(name.clone()));
    let copy = |(evidence, states): (Vec<EvidenceId>, Vec<StateId>)| {
        let mut copy = action.clone();
        for &Spanned { value: at, span } in steps.iter().rev() {
            let revokes = evidence.iter().map(|&id| Effect::Revoke(id));
            copy.effects
                .splice(at..at, revokes.map(|value| Spanned { value, span }));
        }
        if depends_on_state {
            let place = Formula::Atom(Atom::In(states));
            copy.test = match copy.test == Formula::TRUE {
                true => place,
                false => Formula::All(vec![place, copy.test]),
            };
        }
        if is_split && let Some(name) = numbered.next() {
            copy.name = name;
        }
        copy
    };
    groups.into_iter().map(copy).collect()
}

impl Places {
    fn new(machine: &Machine) -> Self {
        let by_agents = machine
            .evidence
            .map(|it| match it.is_external && it.givers.is_empty() {
                true => Some(Vec::new()),
                false => it.states.clone(),
            });
        let mut by_actions = machine.evidence.map(|_| Some(BTreeSet::new()));
        let is_gift = |effect: &Effect| matches!(effect, Effect::Give(_));
        for action in machine.actions.iter() {
            for (effect, states) in places_of(machine, action, is_gift) {
                let &Effect::Give(id) = effect else { continue };
                match (&mut by_actions[id], states) {
                    (Some(known), Some(states)) => known.extend(states),
                    (known, _) => *known = None,
                }
            }
        }
        Self {
            by_agents,
            by_actions,
        }
    }

    /// The evidence that cannot be given until a task has reached one of the later states.
    fn only_in(&self, is_later: &Table<StateId, bool>, machine: &Machine) -> Vec<EvidenceId> {
        let mut late = BTreeSet::new();
        let mut dependents = machine.evidence.map(|_| Vec::new());
        let mut found = Vec::new();
        for (id, evidence) in machine.evidence.entries() {
            let by_actions = self.by_actions[id].as_ref();
            if !by_actions.is_some_and(|all| all.iter().all(|&it| is_later[it])) {
                continue;
            }
            let by_agents = self.by_agents[id].as_ref();
            if by_agents.is_some_and(|all| all.iter().all(|&it| is_later[it])) {
                found.push(id);
            }
            // An agent can give it only once what it comes `after` has been given.
            for earlier in &evidence.after {
                dependents[earlier.evidence].push(id);
            }
        }
        while let Some(id) = found.pop() {
            if late.insert(id) {
                found.extend(&dependents[id]);
            }
        }
        late.into_iter().collect()
    }
}
