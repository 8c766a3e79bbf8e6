//! Lays out a task's situations as a graph, and measures it backwards from the done states.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use super::{ClassId, Move, Obstacle, Plan, Queue, QueueId, Routes};
use crate::compile::{Machine, RoleId, StateId};
use crate::engine::evidence::{EvidenceSet, Giver};
use crate::engine::gates::{Gates, Labels, Passage};
use crate::engine::rules::{AnyRules, Rules, Verb};
use crate::engine::team::Team;
use crate::limits::SITUATIONS_MAX;
use crate::model::{Enforcement, Kind};
use crate::table::Table;

pub struct Search<'a> {
    pub machine: &'a Machine,
    pub gates: &'a Gates,
    pub rules: &'a AnyRules,
    pub team: &'a Team,
    /// Whether a lease can send a task back with its evidence.
    pub leases: bool,
}

/// The fields are in order of weight. A route with an obstacle is taken only when there is no
/// other, and then only as far as the obstacle, which shows the author where the trouble is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    obstacles: u32,
    /// Moves that finish a task on which nobody has worked.
    shortcuts: u32,
    moves: u32,
    /// Steps that only give evidence.
    errands: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Situation {
    class: ClassId,
    state: StateId,
    holder: Option<RoleId>,
    evidence: EvidenceSet,
}

struct Edge {
    by: Move,
    to: Situation,
    cost: Distance,
    obstacle: Option<Obstacle>,
}

type Graph = BTreeMap<Situation, Vec<Edge>>;

/// The distance from a situation, and the number of active states on the way.
type Measures = BTreeMap<Situation, (Distance, u32)>;

/// What every situation's edges depend on.
struct Terrain<'a> {
    classes: &'a Table<ClassId, Labels>,
    tracked: EvidenceSet,
    unworked: BTreeSet<StateId>,
}

impl Search<'_> {
    /// Gives nothing if there are more situations than the limit.
    pub fn routes(&self, classes: Table<ClassId, Labels>) -> Option<Routes> {
        let (states, roles) = (self.machine.states.len(), self.machine.roles.len());
        let places = classes.len().checked_mul(states)?.checked_mul(roles + 1)?;
        if places > SITUATIONS_MAX {
            return None;
        }
        let tracked = self.tracked_evidence();
        let graph = self.explore(&Terrain {
            classes: &classes,
            tracked,
            unworked: self.unworked_states(),
        })?;
        let measures = self.measure(&graph);
        let mut routes = Routes {
            classes,
            plans: Table::default(),
            queues: Table::default(),
            crew_queues: self.team.crews.map(|_| Vec::new()),
            need_others_evidence: false,
            tracked,
            places: vec![0..0; places],
            states,
            roles,
        };
        let mut queue_ids = BTreeMap::new();
        for (situation, edges) in &graph {
            let mut plan = plan(situation, edges, &measures);
            plan.queues = self.queues(situation, &plan.moves, &mut routes, &mut queue_ids);
            routes.need_others_evidence |= situation.holder.is_some() && !plan.queues.is_empty();
            let place = routes.place(situation.class, situation.state, situation.holder);
            routes.plans.push(plan);
            let end = routes.plans.len() as u32;
            routes.places[place] = end - 1 - routes.places[place].len() as u32..end;
        }
        Some(routes)
    }

    fn tracked_evidence(&self) -> EvidenceSet {
        let rejecting = self
            .machine
            .gates
            .iter()
            .filter(|gate| gate.enforcement == Enforcement::Reject);
        let mut pending: Vec<_> = rejecting
            .flat_map(|gate| gate.requires.iter().copied())
            .collect();
        let mut tracked = EvidenceSet::default();
        while let Some(id) = pending.pop() {
            if !tracked.contains(id) {
                tracked = tracked.with(id);
                pending.extend(
                    self.machine.evidence[id]
                        .after
                        .iter()
                        .map(|first| first.evidence),
                );
            }
        }
        tracked
    }

    /// The waiting states that a task can reach before anyone has held it.
    fn unworked_states(&self) -> BTreeSet<StateId> {
        let mut unworked = BTreeSet::new();
        let mut pending = vec![self.machine.initial];
        while let Some(id) = pending.pop() {
            let state = &self.machine.states[id];
            if state.kind == Kind::Waiting && unworked.insert(id) {
                pending.extend(state.exits.iter().map(|exit| exit.to));
            }
        }
        unworked
    }

    /// Starts from everywhere, because races and faults can leave a task anywhere.
    fn explore(&self, terrain: &Terrain) -> Option<Graph> {
        let mut pending = Vec::new();
        for class in terrain.classes.ids() {
            for state in self.machine.states.ids() {
                let holders = std::iter::once(None).chain(self.machine.roles.ids().map(Some));
                let evidence = EvidenceSet::default();
                pending.extend(holders.map(|holder| Situation {
                    class,
                    state,
                    holder,
                    evidence,
                }));
            }
        }
        let mut graph = Graph::new();
        while let Some(situation) = pending.pop() {
            if graph.contains_key(&situation) {
                continue;
            }
            if graph.len() == SITUATIONS_MAX {
                return None;
            }
            let edges = self.edges(terrain, situation);
            pending.extend(edges.iter().map(|edge| edge.to));
            if self.leases && situation.holder.is_some() {
                pending.push(Situation {
                    state: self.machine.disconnect,
                    holder: None,
                    ..situation
                });
            }
            graph.insert(situation, edges);
        }
        Some(graph)
    }

    fn edges(&self, terrain: &Terrain, from: Situation) -> Vec<Edge> {
        let mut edges = Vec::new();
        if self.machine.states[from.state].kind.is_finished() {
            return edges;
        }
        let labels = &terrain.classes[from.class];
        for (role, declared) in self.machine.roles.entries() {
            let staffed = self.team.is_staffed(role);
            let in_phase = |phase| declared.phases.is_empty() || declared.phases.contains(&phase);
            let has_task = from.holder.is_none_or(|holder| holder == role)
                && labels.phase.is_none_or(in_phase);
            let given =
                from.evidence
                    .after_giving(self.machine, from.state, Giver { role, has_task });
            let evidence = given.intersection(terrain.tracked);
            if staffed && evidence != from.evidence {
                edges.push(Edge {
                    by: Move {
                        role,
                        request: None,
                    },
                    to: Situation { evidence, ..from },
                    cost: Distance {
                        errands: 1,
                        ..Distance::default()
                    },
                    obstacle: None,
                });
            }
            for (verb, state) in self.requests(from, role).filter(|_| has_task) {
                let passage = Passage {
                    labels,
                    from: from.state,
                    to: state,
                    evidence,
                };
                let obstacle = match from.holder {
                    None if !staffed => Some(Obstacle::Unstaffed(role)),
                    _ => self
                        .gates
                        .barring(self.machine, passage)
                        .map(Obstacle::Gate),
                };
                let finishes = self.machine.states[state].kind == Kind::Done;
                let holder = matches!(verb, Verb::Claim | Verb::Continue).then_some(role);
                edges.push(Edge {
                    by: Move {
                        role,
                        request: Some((verb, state)),
                    },
                    to: Situation {
                        class: from.class,
                        state,
                        holder,
                        evidence,
                    },
                    cost: Distance {
                        obstacles: obstacle.is_some().into(),
                        shortcuts: (finishes && terrain.unworked.contains(&from.state)).into(),
                        moves: 1,
                        errands: 0,
                    },
                    obstacle,
                });
            }
        }
        edges
    }

    /// What a role can ask for, gates aside.
    fn requests(&self, from: Situation, role: RoleId) -> impl Iterator<Item = (Verb, StateId)> {
        let states = &self.machine.states;
        let here = &states[from.state];
        // A task that was handed over into an active state is claimed where it stands.
        let handed_over = from.holder.is_none() && here.kind == Kind::Active;
        let in_place =
            (handed_over && here.may_be_held_by(role)).then_some((Verb::Claim, from.state));
        let exits = here
            .exits
            .iter()
            .filter(move |exit| !handed_over && exit.to != from.state);
        in_place.into_iter().chain(exits.filter_map(move |exit| {
            let there = &states[exit.to];
            let verb = match (from.holder, there.may_be_held_by(role)) {
                (Some(_), true) => Verb::Continue,
                (Some(_), false) => Verb::Release,
                (None, true) => Verb::Claim,
                (None, false) if there.kind == Kind::Active => return None,
                (None, false) => Verb::Advance,
            };
            Some((verb, exit.to))
        }))
    }

    /// Dijkstra's algorithm.
    fn measure(&self, graph: &Graph) -> Measures {
        let mut arriving: BTreeMap<Situation, Vec<(Situation, &Edge)>> = BTreeMap::new();
        let mut frontier = BinaryHeap::new();
        for (&from, edges) in graph {
            edges
                .iter()
                .for_each(|edge| arriving.entry(edge.to).or_default().push((from, edge)));
            if self.machine.states[from.state].kind == Kind::Done {
                frontier.push(Reverse((Distance::default(), 0, from)));
            }
        }
        let mut measures = Measures::new();
        while let Some(Reverse((distance, work, situation))) = frontier.pop() {
            if measures.contains_key(&situation) {
                continue;
            }
            measures.insert(situation, (distance, work));
            for (from, edge) in arriving.remove(&situation).unwrap_or_default() {
                let works = edge.by.request.is_some() && situation.holder.is_some();
                frontier.push(Reverse((
                    distance.plus(edge.cost),
                    work + u32::from(works),
                    from,
                )));
            }
        }
        measures
    }

    fn queues(
        &self,
        situation: &Situation,
        moves: &[Move],
        routes: &mut Routes,
        ids: &mut BTreeMap<Queue, QueueId>,
    ) -> Vec<QueueId> {
        let mut queues = Vec::new();
        for offered in moves
            .iter()
            .filter(|offered| situation.holder != Some(offered.role))
        {
            let entered = offered
                .request
                .map(|(_, to)| to)
                .filter(|&to| to != situation.state);
            let limited =
                entered.filter(|&to| self.rules.occupancy_max(&self.machine.states[to]).is_some());
            for (crew, _) in self
                .team
                .crews
                .entries()
                .filter(|(_, crew)| crew.role == offered.role)
            {
                let queue = Queue { crew, limited };
                queues.push(*ids.entry(queue).or_insert_with(|| {
                    let id = routes.queues.push(queue);
                    routes.crew_queues[crew].push(id);
                    id
                }));
            }
        }
        queues.sort_unstable();
        queues.dedup();
        queues
    }
}

fn plan(situation: &Situation, edges: &[Edge], measures: &Measures) -> Plan {
    let mut plan = Plan {
        evidence: situation.evidence,
        ..Plan::default()
    };
    let Some(&(shortest, work_ahead)) = measures.get(situation) else {
        return plan;
    };
    (plan.distance, plan.work_ahead) = (Some(shortest), work_ahead);
    let through = |edge: &Edge| measures.get(&edge.to).map(|(rest, _)| rest.plus(edge.cost));
    // A role that could save an errand by taking the task must not keep it from all the others.
    let is_equal_claim = |edge: &Edge| {
        let ignoring_errands = |distance| Distance {
            errands: 0,
            ..distance
        };
        matches!(edge.by.request, Some((Verb::Claim, _)))
            && through(edge).map(ignoring_errands) == Some(ignoring_errands(shortest))
    };
    for edge in edges
        .iter()
        .filter(|edge| through(edge) == Some(shortest) || is_equal_claim(edge))
    {
        match edge.obstacle {
            None => plan.moves.push(edge.by),
            obstacle => plan.obstacle = plan.obstacle.or(obstacle),
        }
    }
    plan
}

impl Distance {
    fn plus(self, other: Self) -> Self {
        Self {
            obstacles: self.obstacles + other.obstacles,
            shortcuts: self.shortcuts + other.shortcuts,
            moves: self.moves + other.moves,
            errands: self.errands + other.errands,
        }
    }
}
