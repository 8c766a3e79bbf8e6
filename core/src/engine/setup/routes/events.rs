//! The edges that no agent's request makes, and what actions make of the others.

use fixedbitset::FixedBitSet;

use super::search::{Distance, Edge, Mover, RouteContext, Search, Situation};
use super::{ClassId, Obstacle};
use crate::compile::{AbstractRecord, Action, Atom, EvidenceId, RoleId, Setting, StateId, Test};
use crate::engine::store::gates::Attempt;
use crate::engine::{EvidenceSet, Values};
use crate::model::{ActionTrigger, Kind};
use crate::table::Id;

/// The state of a task after a write, and the role that holds it.
pub type Target = (StateId, Option<RoleId>);

impl Search<'_> {
    /// The outcomes of the world outside, and the runs of actions.
    pub(super) fn events(&self, context: &RouteContext, from: Situation) -> Vec<Edge> {
        let (state, mut edges) = (&self.machine.states[from.state], Vec::new());
        let one_move = Distance {
            moves: 1,
            ..Distance::default()
        };
        for (to, _) in state.outcomes().filter(|_| state.kind != Kind::Active) {
            let edge = Edge {
                by: Mover::Outcome,
                to: from,
                cost: one_move,
                obstacle: None,
                is_conditional: false,
            };
            edges.extend(self.through_gates(context, edge, None, (to, None)));
        }
        for (id, action) in self
            .machine
            .actions
            .entries()
            .filter(|(_, it)| it.is_step())
        {
            if action.role.is_some_and(|role| !self.team.is_staffed(role)) {
                continue;
            }
            let (record, setting) = (self.record(from), setting(context, from, action.role));
            let results =
                self.abstraction
                    .run(&record, setting, action, &mut context.watch.borrow_mut());
            let is_certain = results.len() == 1
                && self.abstraction.truth(&record, setting, &action.test) == Some(true);
            let cost = Distance {
                optional_actions: is_optional(action).into(),
                uncertain_actions: (!is_certain).into(),
                delayed_actions: (!action.delay().is_empty()).into(),
                ..one_move
            };
            let results = results
                .iter()
                .map(|after| self.situation(context, from.class, after));
            edges.extend(results.filter(|&to| to != from).map(|to| Edge {
                by: Mover::Action(id),
                to,
                cost,
                obstacle: None,
                is_conditional: false,
            }));
        }
        edges
    }

    /// Completes an edge that has yet to leave its situation, with the gates that the write meets and
    /// each result of its `on` actions. `me` is the role of the agent that the tests call so.
    pub(super) fn through_gates(
        &self,
        context: &RouteContext,
        edge: Edge,
        me: Option<RoleId>,
        target: Target,
    ) -> Vec<Edge> {
        let from = edge.to;
        let attempt = Attempt {
            labels: &context.classes[from.class],
            from: from.state,
            to: target.0,
            is_claim: target.1.is_some() && target != (from.state, from.holder),
            evidence: from.evidence,
        };
        let barring = |if_unknown| {
            self.gates.barring(self.machine, attempt, |test| {
                let truth =
                    self.abstraction
                        .truth(&self.record(from), setting(context, from, me), test);
                truth.unwrap_or(if_unknown)
            })
        };
        let obstacle = edge.obstacle.or_else(|| barring(true).map(Obstacle::Gate));
        let edge = Edge {
            obstacle,
            cost: Distance {
                obstacles: obstacle.is_some().into(),
                ..edge.cost
            },
            is_conditional: self.gates.has_conditions && barring(false).is_some(),
            ..edge
        };
        let results = self.after_write(context, from, me, target).into_iter();
        results.map(|to| Edge { to, ..edge }).collect()
    }

    pub(super) fn after_write(
        &self,
        context: &RouteContext,
        from: Situation,
        me: Option<RoleId>,
        (state, holder): Target,
    ) -> Vec<Situation> {
        if self.machine.actions.is_empty() {
            return vec![Situation {
                state,
                holder,
                ..from
            }];
        }
        let results = self.abstraction.write(
            &self.record(from),
            setting(context, from, me),
            (state, holder),
            &mut context.watch.borrow_mut(),
        );
        results
            .iter()
            .map(|it| self.situation(context, from.class, it))
            .collect()
    }

    fn record(&self, situation: Situation) -> AbstractRecord {
        let mut evidence = FixedBitSet::with_capacity(self.machine.evidence.len());
        evidence.extend(
            situation
                .evidence
                .beyond(EvidenceSet::default())
                .map(Id::index),
        );
        let fields = self
            .abstraction
            .tracked
            .iter()
            .map(|&id| self.variables.fields[id]);
        AbstractRecord {
            state: situation.state,
            holder: situation.holder,
            evidence,
            values: fields
                .map(|field| situation.values.get(field) as u8)
                .collect(),
        }
    }

    pub(super) fn situation(
        &self,
        context: &RouteContext,
        class: ClassId,
        record: &AbstractRecord,
    ) -> Situation {
        let evidence = record.evidence.ones().map(EvidenceId::from_index);
        let mut values = Values::default();
        for (&id, &value) in self.abstraction.tracked.iter().zip(&record.values) {
            values.set(self.variables.fields[id], value.into());
        }
        Situation {
            class,
            state: record.state,
            holder: record.holder,
            evidence: evidence
                .fold(EvidenceSet::default(), EvidenceSet::with)
                .intersection(context.tracked),
            values,
        }
    }
}

/// Whether it is a `may`, or cannot get through its tests while every agent is up.
fn is_optional(action: &Action) -> bool {
    let without_faults =
        |atom: &Atom| matches!(atom, Atom::Down(_) | Atom::Silent(_)).then_some(false);
    let needs_fault = |test: &Test| test.truth(&without_faults) == Some(false);
    matches!(action.trigger, ActionTrigger::May(_)) || action.tests().any(needs_fault)
}

fn setting<'a>(context: &RouteContext<'a>, from: Situation, role: Option<RoleId>) -> Setting<'a> {
    Setting {
        labels: &context.classes[from.class],
        role,
    }
}
