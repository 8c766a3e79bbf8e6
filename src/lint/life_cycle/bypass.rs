//! Routes to a done state that skip a rejecting gate on the way to it.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::Direction;
use petgraph::algo::dominators::{Dominators, simple_fast};
use petgraph::graph::NodeIndex;

use super::implication::Demand;
use super::{Cause, Graph, Judged, NodeId, Step, Ways};
use crate::compile::{ActionId, Atom, Effect, EvidenceId, Gate, GateId, StateId, Test, Trigger};
use crate::limits::ROUTE_STEPS_MAX;
use crate::lint::context::Context;
use crate::lint::flow::{self, Distances, action_moves, distances, exits, moves};
use crate::model::{Enforcement, Kind};
use crate::table::Id;

pub struct Bypass {
    pub gate: GateId,
    /// What the gate requires. Absent if it has a test.
    pub evidence: Option<EvidenceId>,
    pub path: Vec<StateId>,
    pub end: StateId,
    /// The move by which that path joins the way on from the gate.
    pub joins: Move,
    /// The action that makes that move, unless it is an exit.
    pub action: Option<ActionId>,
}

type Move = (StateId, StateId);

struct Search<'a> {
    context: &'a Context<'a>,
    graph: &'a Graph,
    /// The moves that each gate is on.
    guarded: BTreeMap<GateId, Vec<Move>>,
    /// Leads from evidence to that which must come after it.
    later: petgraph::graph::DiGraph<(), ()>,
    dominators: Option<Dominators<NodeIndex>>,
}

/// At most one for each piece of evidence, and for each gate with a test.
pub fn bypasses(context: &Context<'_>) -> Judged<Bypass> {
    let machine = context.machine;
    let mut guarded = BTreeMap::<_, Vec<_>>::new();
    for (from, to) in exits(machine).filter(|&(from, _)| context.flow.is_reachable(from)) {
        let gates = context.gates.on_move(machine, from, to);
        for id in gates.filter(|&id| is_checkpoint(context, &machine.gates[id], to)) {
            guarded.entry(id).or_default().push((from, to));
        }
    }
    if !guarded.is_empty() {
        let unavoidable = unavoidable_exits(context);
        guarded.retain(|_, moves| !moves.iter().any(|it| unavoidable.contains(it)));
    }
    if guarded.is_empty() {
        return Judged::NOTHING;
    }
    let evidence = machine.evidence.entries();
    let later =
        evidence.flat_map(|(id, it)| it.after.iter().map(move |earlier| (earlier.evidence, id)));
    let demands = guarded.keys().flat_map(|&id| {
        let gate = &machine.gates[id];
        let test = gate.condition.as_ref().map(|_| None);
        gate.requires
            .iter()
            .copied()
            .map(Some)
            .chain(test)
            .map(move |evidence| (id, evidence))
    });
    let demands: Vec<_> = demands.collect();
    let mut search = Search {
        context,
        graph: context.life_cycle(),
        guarded,
        later: flow::graph(machine.evidence.len(), later),
        dominators: None,
    };
    let cost = search.graph.size() + machine.evidence.len() + machine.gates.len();
    let mut found: Vec<Bypass> = Vec::new();
    let affordable = 1 + ROUTE_STEPS_MAX / cost;
    let is_complete = demands.len() <= affordable;
    for (gate, evidence) in demands.into_iter().take(affordable) {
        if evidence.is_none() || found.iter().all(|it| it.evidence != evidence) {
            found.extend(search.bypass(gate, evidence));
        }
    }
    Judged { found, is_complete }
}

/// The exits that every route to a done state takes. Their gates need no search.
fn unavoidable_exits(context: &Context<'_>) -> BTreeSet<Move> {
    let machine = context.machine;
    // Each exit is a node of its own, after the states, and one more node stands for the end.
    let exits: Vec<_> = exits(machine).collect();
    let (first, end) = (machine.states.len(), machine.states.len() + exits.len());
    let by_exits = exits.iter().zip(first..);
    let by_exits =
        by_exits.flat_map(|((from, to), exit)| [(from.index(), exit), (exit, to.index())]);
    let by_actions = action_moves(machine).map(|(from, to)| (from.index(), to.index()));
    let done = machine
        .states
        .ids()
        .filter(|&id| context.kind(id) == Kind::Done);
    let edges = by_exits
        .chain(by_actions)
        .chain(done.map(|id| (id.index(), end)));
    let dominators = simple_fast(
        &flow::graph(end + 1, edges),
        NodeIndex::new(machine.initial.index()),
    );
    let nodes = dominators
        .dominators(NodeIndex::new(end))
        .into_iter()
        .flatten();
    nodes
        .filter_map(|node| exits.get(node.index().checked_sub(first)?))
        .copied()
        .collect()
}

/// Whether a gate on a move may be meant for every task that is completed. A test elsewhere than
/// before a done state says who may go where, and not what finished work has.
fn is_checkpoint(context: &Context<'_>, gate: &Gate, to: StateId) -> bool {
    let is_on_every_move = gate.trigger
        == Trigger::Move {
            from: None,
            to: None,
        };
    gate.enforcement == Enforcement::Reject
        && !is_on_every_move
        && (gate.condition.is_none() || context.kind(to) == Kind::Done)
}

fn has(evidence: EvidenceId) -> Test {
    Test::Atom(Atom::Has(evidence))
}

/// A gate's test, and each of its conjuncts that reads a variable or evidence. To ask for one of
/// these counts as asking for the same.
fn parts(test: &Test) -> Vec<Test> {
    let conjuncts = match test {
        Test::All(conjuncts) => conjuncts.iter().flat_map(parts).collect(),
        _ => Vec::new(),
    };
    let reads = |it: &Test| it.variables().next().is_some() || it.evidence().next().is_some();
    let conjuncts = conjuncts.into_iter().filter(reads);
    conjuncts.chain([test.clone()]).collect()
}

impl Search<'_> {
    fn bypass(&mut self, gate: GateId, evidence: Option<EvidenceId>) -> Option<Bypass> {
        let (context, graph) = (self.context, self.graph);
        let is_done = |node| context.kind(graph.state(node)) == Kind::Done;
        let ways = self.unguarded_ways(gate, evidence);
        let mut ends = BTreeMap::new();
        for node in graph
            .nodes
            .ids()
            .filter(|&node| is_done(node) && ways.reach(node))
        {
            ends.entry(graph.state(node)).or_insert(node);
        }
        if ends.is_empty() {
            return None;
        }
        let mut guarded = self.guarded[&gate].clone();
        guarded.sort_by_key(|&(_, to)| context.flow.moves_to_done(to).unwrap_or(u32::MAX));
        let (from, to) = guarded[0];
        let ahead = self.ahead(from, to, &[]);
        let (&end, &node) = ends.iter().find(|(end, _)| ahead[**end].is_some())?;
        let path = graph.states_of(ways.path(node));
        let (joins, cause) = self.junction(&ways, node, &ahead)?;
        let action = match cause {
            Cause::Action(id) => Some(id),
            _ => None,
        };
        // A gate on one of several ways on only admits tasks to that way, unless the others lead
        // to the same place or are shorter.
        let other_way = self.ahead(from, from, &guarded)[end];
        let admits = other_way.is_some_and(|length| match evidence {
            Some(_) => !path.contains(&to) && Some(length) > ahead[end],
            None => true,
        });
        (!admits).then_some(Bypass {
            gate,
            evidence,
            path,
            end,
            joins,
            action,
        })
    }

    /// The ways on which no gate and no action's move asks for the same as this gate, or for more.
    fn unguarded_ways(&self, id: GateId, evidence: Option<EvidenceId>) -> Ways {
        let (context, graph, machine) = (self.context, self.graph, self.context.machine);
        let gate = &machine.gates[id];
        let wanted = match evidence {
            Some(evidence) => vec![has(evidence)],
            None => gate.condition.iter().flat_map(parts).collect(),
        };
        let later = |id| (id, distances(&self.later, [id], Direction::Outgoing));
        let later: BTreeMap<_, _> = wanted.iter().flat_map(Test::evidence).map(later).collect();
        let comes_after = |second, first| later[&first][second].is_some();
        let demands: Vec<_> = (wanted.iter())
            .map(|test| Demand::new(machine, test, &comes_after))
            .collect();
        let asks = |test: &Test, state| demands.iter().any(|it| it.is_implied_by(test, state));
        let gate_asks = |other: &Gate, state| {
            (other.tag.is_none() || other.tag == gate.tag)
                && (other.requires.iter().any(|&it| asks(&has(it), state))
                    || other.condition.iter().any(|it| asks(it, state)))
        };
        let action_asks = |id: ActionId, state| {
            let action = &machine.actions[id];
            let gives = |it: &Effect| matches!(*it, Effect::Give(id) if asks(&has(id), state));
            asks(&Test::All(action.tests().cloned().collect()), state)
                || action.effects().any(gives)
        };
        // Many situations share a state, and with it the answers.
        let (mut gates, mut actions) = (BTreeMap::new(), BTreeMap::new());
        graph.ways(&graph.starts, |from: NodeId, step: Step| {
            let state = graph.state(from);
            let is_guarded = match step.cause {
                Cause::Action(id) => {
                    state != graph.state(step.to)
                        && *(actions.entry((id, state))).or_insert_with(|| action_asks(id, state))
                }
                _ => graph.gates(context, from, step).into_iter().any(|id| {
                    *(gates.entry((id, state)))
                        .or_insert_with(|| gate_asks(&machine.gates[id], state))
                }),
            };
            context.kind(state) != Kind::Done && !is_guarded
        })
    }

    /// The last move on the way to a node that joins a shortest route from the gate to that node.
    fn junction(&self, ways: &Ways, node: NodeId, ahead: &Distances) -> Option<(Move, Cause)> {
        let (machine, graph, end) = (self.context.machine, self.graph, self.graph.state(node));
        let by_exits = flow::graph(machine.states.len(), exits(machine));
        let to_end = distances(&by_exits, [end], Direction::Incoming);
        let is_on_route = |state| {
            let length = ahead[state].zip(to_end[state]);
            length.is_some_and(|(before, after)| Some(before + after) <= ahead[end])
        };
        let mut steps = ways.steps_back(node);
        let (from, step) = steps.find(|&(from, _)| !is_on_route(graph.state(from)))?;
        Some(((graph.state(from), graph.state(step.to)), step.cause))
    }

    /// The exits from `start` to each state, for a task that has come to `from` and goes back to no
    /// state that it had to pass on the way.
    fn ahead(&mut self, from: StateId, start: StateId, closed: &[Move]) -> Distances {
        let machine = self.context.machine;
        let (count, node) = (machine.states.len(), |state: StateId| {
            NodeIndex::new(state.index())
        });
        let dominators = (self.dominators).get_or_insert_with(|| {
            simple_fast(&flow::graph(count, moves(machine)), node(machine.initial))
        });
        let behind: BTreeSet<_> = dominators
            .dominators(node(from))
            .into_iter()
            .flatten()
            .collect();
        let closed: BTreeSet<_> = closed.iter().collect();
        let open =
            exits(machine).filter(|it| !behind.contains(&node(it.1)) && !closed.contains(it));
        let start = (start == from || !behind.contains(&node(start))).then_some(start);
        distances(&flow::graph(count, open), start, Direction::Outgoing)
    }
}
