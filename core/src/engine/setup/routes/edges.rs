//! The moves that each role can make from one situation.

use super::search::{Distance, Edge, Mover, RouteContext, Search, Situation};
use super::{Move, Obstacle};
use crate::compile::{RoleId, StateId};
use crate::engine::store::rules::Verb;
use crate::engine::world::evidence::Giver;
use crate::model::Kind;

/// A request that a role might make, and the role that holds the task after it.
struct Candidate {
    verb: Verb,
    to: StateId,
    holder: Option<RoleId>,
}

impl Search<'_> {
    pub(super) fn edges(&self, context: &RouteContext, from: Situation) -> Vec<Edge> {
        let mut edges = Vec::new();
        if self.machine.states[from.state].kind.is_finished() {
            return edges;
        }
        for (role, duty) in self.duties.entries() {
            let has_task = from
                .holder
                .map_or(duty.pulls || duty.leads, |holder| holder == role)
                && self.is_in_phase(context, from, role);
            let given =
                from.evidence
                    .after_giving(self.machine, from.state, Giver { role, has_task });
            let prepared = Situation {
                evidence: given.intersection(context.tracked),
                ..from
            };
            if self.team.is_staffed(role) && prepared != from {
                edges.push(Edge {
                    by: Mover::Agent(Move {
                        role,
                        request: None,
                        assignee: None,
                    }),
                    is_conditional: false,
                    to: prepared,
                    cost: Distance {
                        side_steps: 1,
                        ..Distance::default()
                    },
                    obstacle: None,
                });
            }
            if has_task {
                let steps = self
                    .own_steps(from, role)
                    .into_iter()
                    .chain(self.assignments(context, from, role));
                let own = steps.flat_map(|step| self.edges_of(context, prepared, role, &step));
                edges.extend(self.outcomes_first(from, own.collect()));
            }
        }
        edges.extend(self.events(context, from));
        edges
    }

    /// A holder has no say in how it leaves a state with outcomes, unless all of them are barred.
    fn outcomes_first(&self, from: Situation, mut edges: Vec<Edge>) -> Vec<Edge> {
        let is_outcome = |edge: &Edge| self.machine.states[from.state].has_outcome(edge.to.state);
        if edges
            .iter()
            .any(|edge| is_outcome(edge) && edge.obstacle.is_none() && !edge.is_conditional)
        {
            edges.retain(is_outcome);
        }
        edges
    }

    fn edges_of(
        &self,
        context: &RouteContext,
        from: Situation,
        role: RoleId,
        step: &Candidate,
    ) -> Vec<Edge> {
        let &Candidate { verb, to, holder } = step;
        let unstaffed = [Some(role), holder]
            .into_iter()
            .flatten()
            .find(|&role| !self.team.is_staffed(role) && from.holder != Some(role));
        let finishes = self.machine.states[to].kind == Kind::Done;
        let delegates = verb == Verb::Assign
            && to == from.state
            && !holder.is_some_and(|holder| self.works_in(holder, to));
        let assignee = holder.filter(|_| verb == Verb::Assign);
        let edge = Edge {
            by: Mover::Agent(Move {
                role,
                request: Some((verb, to)),
                assignee,
            }),
            to: from,
            cost: Distance {
                shortcuts: (finishes && context.unworked[from.state]).into(),
                moves: (!delegates).into(),
                side_steps: delegates.into(),
                ..Distance::default()
            },
            obstacle: unstaffed.map(Obstacle::Unstaffed),
            is_conditional: false,
        };
        self.through_gates(context, edge, assignee.or(Some(role)), (to, holder))
    }

    /// What a role can ask for on its own behalf, gates aside.
    fn own_steps(&self, from: Situation, role: RoleId) -> Vec<Candidate> {
        let states = &self.machine.states;
        let step = |verb, to| Candidate {
            verb,
            to,
            holder: matches!(verb, Verb::Claim | Verb::Continue).then_some(role),
        };
        let exits = states[from.state]
            .exits
            .iter()
            .map(|exit| exit.to)
            .filter(|&to| to != from.state);
        match from.holder {
            Some(_) if !self.duties[role].works => Vec::new(),
            Some(_) => exits
                .map(|to| {
                    step(
                        if self.works_in(role, to) {
                            Verb::Continue
                        } else {
                            Verb::Release
                        },
                        to,
                    )
                })
                .collect(),
            None => {
                let claims = self
                    .claims(from.state, role)
                    .filter(|_| self.duties[role].pulls);
                let advances = exits.filter(|&to| {
                    states[from.state].kind != Kind::Active
                        && states[to].kind != Kind::Active
                        && !states[from.state].has_outcome(to)
                });
                claims
                    .map(|to| step(Verb::Claim, to))
                    .chain(advances.map(|to| step(Verb::Advance, to)))
                    .collect()
            }
        }
    }

    /// An assignment is a claim on another's behalf. To a role that assigns in its turn, the task
    /// is passed on where it stands.
    fn assignments(&self, context: &RouteContext, from: Situation, role: RoleId) -> Vec<Candidate> {
        let mut steps = Vec::new();
        let may_assign = from.holder.is_some() || self.duties[role].leads;
        for &assignee in self.machine.roles[role]
            .duties
            .assigns
            .iter()
            .filter(|_| may_assign)
        {
            if !self.is_in_phase(context, from, assignee) {
                continue;
            }
            let passes_on = !self.machine.roles[assignee].duties.assigns.is_empty()
                && !self.works_in(assignee, from.state);
            let targets = self
                .claims(from.state, assignee)
                .chain(passes_on.then_some(from.state));
            steps.extend(targets.map(|to| Candidate {
                verb: Verb::Assign,
                to,
                holder: Some(assignee),
            }));
        }
        steps
    }

    /// The states into which a role can take a task. One that was handed over into an active state
    /// is claimed where it stands.
    fn claims(&self, from: StateId, role: RoleId) -> impl Iterator<Item = StateId> {
        let state = &self.machine.states[from];
        let exits = state
            .exits
            .iter()
            .filter(|exit| state.kind != Kind::Active && exit.odds.is_none())
            .map(|exit| exit.to);
        exits
            .chain([from])
            .filter(move |&to| self.works_in(role, to))
    }

    fn works_in(&self, role: RoleId, state: StateId) -> bool {
        self.duties[role].works && self.machine.states[state].may_be_held_by(role)
    }

    fn is_in_phase(&self, context: &RouteContext, from: Situation, role: RoleId) -> bool {
        self.machine.roles[role].works_in_phase(context.classes[from.class].phase)
    }
}
