//! Lays out a task's situations as a graph, and measures it backwards from the done states.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::directory::Directory;
use super::plans::plan;
use super::{ClassId, Move, Obstacle, Queue, QueueId, Routes};
use crate::compile::Labels;
use crate::compile::WorkMode;
use crate::compile::{
    Abstraction, ActionId, Atom, Machine, RoleId, StateId, Test, Watch, unworked_states,
};
use crate::engine::Values;
use crate::engine::setup::team::Team;
use crate::engine::setup::variables::Variables;
use crate::engine::store::gates::Gates;
use crate::engine::store::rules::{AnyRules, Rules};
use crate::engine::world::evidence::EvidenceSet;
use crate::limits::SITUATIONS_MAX;
use crate::model::{Enforcement, Kind};
use crate::table::Table;

pub struct Search<'a> {
    pub machine: &'a Machine,
    pub gates: &'a Gates,
    pub rules: &'a AnyRules,
    pub team: &'a Team,
    pub duties: &'a Table<RoleId, WorkMode>,
    /// Whether a lease can send a task back with its evidence.
    pub leases: bool,
    pub variables: &'a Variables,
    pub abstraction: Abstraction<'a>,
}

/// The fields are in order of weight. A route with an obstacle is taken only when there is no
/// other, and then only as far as the obstacle, which shows the author where the trouble is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    pub obstacles: u32,
    /// Moves that finish a task on which nobody has worked.
    pub shortcuts: u32,
    /// Actions that `finishes` may not count on: a `may`, or one that needs a fault.
    pub optional_actions: u32,
    /// Actions whose running or result depends on more than the situation.
    pub uncertain_actions: u32,
    /// Actions that wait out the time after `for`.
    pub delayed_actions: u32,
    pub moves: u32,
    /// Steps that only give evidence.
    pub side_steps: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Situation {
    pub class: ClassId,
    pub state: StateId,
    pub holder: Option<RoleId>,
    pub evidence: EvidenceSet,
    pub values: Values,
}

/// What leads from one situation to the next.
#[derive(Clone, Copy)]
pub enum Mover {
    Agent(Move),
    Action(ActionId),
    Outcome,
}

#[derive(Clone, Copy)]
pub struct Edge {
    pub by: Mover,
    /// Whether it passes a gate whose condition depends on more than the situation.
    pub is_conditional: bool,
    pub to: Situation,
    pub cost: Distance,
    pub obstacle: Option<Obstacle>,
}

type Graph = BTreeMap<Situation, Vec<Edge>>;

pub type Measures = BTreeMap<Situation, Measure>;

/// The shortest route from a situation.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Measure {
    pub distance: Distance,
    /// The periods of work on the way, and those of them in states without `takes`.
    pub work: u32,
    pub shares: u32,
    pub next: Option<Situation>,
}

/// What every situation's edges depend on.
pub struct RouteContext<'a> {
    pub classes: &'a Table<ClassId, Labels>,
    pub tracked: EvidenceSet,
    pub unworked: Table<StateId, bool>,
    /// Bounds the results of actions.
    pub watch: RefCell<Watch>,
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
        let graph = self.explore(&RouteContext {
            classes: &classes,
            tracked,
            unworked: unworked_states(self.machine),
            watch: Watch::new(100 * SITUATIONS_MAX).into(),
        })?;
        let measures = self.measure(&graph);
        let variables = self.abstraction.tracked.iter();
        let tracked = (
            tracked,
            Values::mask_of(variables.map(|&id| self.variables.fields[id])),
        );
        let mut routes = Routes {
            directory: Directory::new(classes.len(), states, roles, tracked),
            classes,
            plans: Table::default(),
            queues: Table::default(),
            group_queues: self.team.groups.map(|_| Vec::new()),
            need_others_evidence: false,
        };
        let mut queue_ids = BTreeMap::new();
        for (situation, edges) in &graph {
            let mut plan = plan(situation, edges, &measures);
            let moves = [plan.moves.clone(), plan.detours.concat()].concat();
            plan.queues = self.queues(situation, &moves, &mut routes, &mut queue_ids);
            routes.need_others_evidence |= situation.holder.is_some() && !plan.queues.is_empty();
            let place = (situation.class, situation.state, situation.holder);
            routes.directory.add(place, routes.plans.push(plan));
        }
        routes.directory.tabulate(&routes.plans);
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
        let atoms = self.machine.tests().flat_map(Test::all_atoms);
        pending.extend(atoms.filter_map(|atom| match *atom {
            Atom::Has(id) => Some(id),
            _ => None,
        }));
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

    /// Starts from everywhere, because races and faults can leave a task anywhere.
    fn explore(&self, context: &RouteContext) -> Option<Graph> {
        let mut pending = Vec::new();
        for class in context.classes.ids() {
            for state in self.machine.states.ids() {
                let holders = std::iter::once(None).chain(self.machine.roles.ids().map(Some));
                let Situation {
                    evidence, values, ..
                } = self.situation(context, class, &self.abstraction.fresh(state));
                pending.extend(holders.map(|holder| Situation {
                    class,
                    state,
                    holder,
                    evidence,
                    values,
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
            let edges = self.edges(context, situation);
            pending.extend(edges.iter().map(|edge| edge.to));
            if self.leases && situation.holder.is_some() {
                pending.extend(self.after_write(
                    context,
                    situation,
                    None,
                    (self.machine.disconnect, None),
                ));
            }
            if context.watch.borrow().is_cut_short() {
                return None;
            }
            graph.insert(situation, edges);
        }
        Some(graph)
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
                frontier.push(Reverse((Measure::default(), from)));
            }
        }
        let mut measures = Measures::new();
        while let Some(Reverse((measure, situation))) = frontier.pop() {
            if measures.contains_key(&situation) {
                continue;
            }
            measures.insert(situation, measure);
            let state = &self.machine.states[situation.state];
            let is_worked = state.kind == Kind::Active
                && situation.holder.is_some_and(|role| self.duties[role].works);
            for (from, edge) in arriving.remove(&situation).unwrap_or_default() {
                let works = is_worked
                    && matches!(
                        edge.by,
                        Mover::Agent(Move {
                            request: Some(_),
                            ..
                        })
                    );
                let longer = Measure {
                    distance: measure.distance.plus(edge.cost),
                    work: measure.work + u32::from(works),
                    shares: measure.shares + u32::from(works && state.takes.is_none()),
                    next: Some(situation),
                };
                frontier.push(Reverse((longer, from)));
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
            for (group, _) in self
                .team
                .groups
                .entries()
                .filter(|(_, group)| group.role == offered.role)
            {
                let queue = Queue {
                    group,
                    limited,
                    assignee: offered.assignee,
                };
                queues.push(*ids.entry(queue).or_insert_with(|| {
                    let id = routes.queues.push(queue);
                    routes.group_queues[group].push(id);
                    id
                }));
            }
        }
        queues.sort();
        queues.dedup();
        queues
    }
}

impl Distance {
    pub fn plus(self, other: Self) -> Self {
        Self {
            obstacles: self.obstacles + other.obstacles,
            shortcuts: self.shortcuts + other.shortcuts,
            optional_actions: self.optional_actions + other.optional_actions,
            uncertain_actions: self.uncertain_actions + other.uncertain_actions,
            delayed_actions: self.delayed_actions + other.delayed_actions,
            moves: self.moves + other.moves,
            side_steps: self.side_steps + other.side_steps,
        }
    }
}
