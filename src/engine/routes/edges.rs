//! The moves that each role can make from one situation.

use super::search::{Distance, Edge, Search, Situation, Terrain};
use super::{Move, Obstacle};
use crate::compile::{RoleId, StateId};
use crate::engine::evidence::Giver;
use crate::engine::gates::Passage;
use crate::engine::rules::Verb;
use crate::model::Kind;

/// A request, and the role that holds the task after it.
struct Step {
    verb: Verb,
    to: StateId,
    holder: Option<RoleId>,
}

impl Search<'_> {
    pub(super) fn edges(&self, terrain: &Terrain, from: Situation) -> Vec<Edge> {
        let mut edges = Vec::new();
        if self.machine.states[from.state].kind.is_finished() {
            return edges;
        }
        for (role, post) in self.posts.entries() {
            let has_task = from
                .holder
                .map_or(post.pulls || post.leads, |holder| holder == role)
                && self.is_in_phase(terrain, from, role);
            let given =
                from.evidence
                    .after_giving(self.machine, from.state, Giver { role, has_task });
            let prepared = Situation {
                evidence: given.intersection(terrain.tracked),
                ..from
            };
            if self.team.is_staffed(role) && prepared != from {
                edges.push(Edge {
                    by: Move {
                        role,
                        request: None,
                        assignee: None,
                    },
                    to: prepared,
                    cost: Distance {
                        errands: 1,
                        ..Distance::default()
                    },
                    obstacle: None,
                });
            }
            if has_task {
                let steps = self
                    .own_steps(from, role)
                    .into_iter()
                    .chain(self.assignments(terrain, from, role));
                edges.extend(steps.map(|step| self.edge(terrain, prepared, role, &step)));
            }
        }
        edges
    }

    fn edge(&self, terrain: &Terrain, from: Situation, role: RoleId, step: &Step) -> Edge {
        let &Step { verb, to, holder } = step;
        let passage = Passage {
            labels: &terrain.classes[from.class],
            from: from.state,
            to,
            evidence: from.evidence,
        };
        let unstaffed = [Some(role), holder]
            .into_iter()
            .flatten()
            .find(|&role| !self.team.is_staffed(role) && from.holder != Some(role));
        let obstacle = unstaffed.map(Obstacle::Unstaffed).or_else(|| {
            self.gates
                .barring(self.machine, passage)
                .map(Obstacle::Gate)
        });
        let finishes = self.machine.states[to].kind == Kind::Done;
        let delegates = verb == Verb::Assign
            && to == from.state
            && !holder.is_some_and(|holder| self.works_in(holder, to));
        Edge {
            by: Move {
                role,
                request: Some((verb, to)),
                assignee: holder.filter(|_| verb == Verb::Assign),
            },
            to: Situation {
                state: to,
                holder,
                ..from
            },
            cost: Distance {
                obstacles: obstacle.is_some().into(),
                shortcuts: (finishes && terrain.unworked[from.state]).into(),
                moves: (!delegates).into(),
                errands: delegates.into(),
            },
            obstacle,
        }
    }

    /// What a role can ask for on its own behalf, gates aside.
    fn own_steps(&self, from: Situation, role: RoleId) -> Vec<Step> {
        let states = &self.machine.states;
        let step = |verb, to| Step {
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
            Some(_) if !self.posts[role].works => Vec::new(),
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
                    .filter(|_| self.posts[role].pulls);
                let advances = exits.filter(|&to| {
                    states[from.state].kind != Kind::Active && states[to].kind != Kind::Active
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
    fn assignments(&self, terrain: &Terrain, from: Situation, role: RoleId) -> Vec<Step> {
        let mut steps = Vec::new();
        let may_assign = from.holder.is_some() || self.posts[role].leads;
        for &assignee in self.machine.roles[role]
            .duties
            .assigns
            .iter()
            .filter(|_| may_assign)
        {
            if !self.is_in_phase(terrain, from, assignee) {
                continue;
            }
            let passes_on = !self.machine.roles[assignee].duties.assigns.is_empty()
                && !self.works_in(assignee, from.state);
            let targets = self
                .claims(from.state, assignee)
                .chain(passes_on.then_some(from.state));
            steps.extend(targets.map(|to| Step {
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
            .map(|exit| exit.to)
            .filter(|_| state.kind != Kind::Active);
        exits
            .chain([from])
            .filter(move |&to| self.works_in(role, to))
    }

    fn works_in(&self, role: RoleId, state: StateId) -> bool {
        self.posts[role].works && self.machine.states[state].may_be_held_by(role)
    }

    fn is_in_phase(&self, terrain: &Terrain, from: Situation, role: RoleId) -> bool {
        let phases = &self.machine.roles[role].phases;
        terrain.classes[from.class]
            .phase
            .is_none_or(|phase| phases.is_empty() || phases.contains(&phase))
    }
}
