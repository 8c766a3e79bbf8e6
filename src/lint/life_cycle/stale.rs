//! Evidence and flags that outlast an edit, and then open a gate.

use std::collections::BTreeSet;

use super::{Cause, Graph, Judged, NodeId, Step, Ways};
use crate::compile::{
    AbstractRecord, Abstraction, Effect, EvidenceId, GateId, RoleId, Setting, StateId, Test,
    VariableId,
};
use crate::limits::ROUTE_STEPS_MAX;
use crate::lint::context::Context;
use crate::model::{Domain, Kind};
use crate::table::Id;

/// What a task can have that vouches for its work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Evidence(EvidenceId),
    Flag(VariableId),
}

pub struct StaleUse {
    pub mark: Mark,
    pub gate: GateId,
    /// The state in which the files change after the mark was made.
    pub edit: StateId,
    /// From where it was made to past the gate.
    pub path: Vec<StateId>,
}

struct Search<'a> {
    context: &'a Context<'a>,
    graph: &'a Graph,
    abstraction: Abstraction<'a>,
    /// From each first edit. What is given before one, such as a plan, is not about the files.
    edited: Ways,
}

/// At most one for each mark.
pub fn stale_uses(context: &Context<'_>) -> Judged<StaleUse> {
    let machine = context.machine;
    if machine.gates.is_empty() || !machine.states.iter().any(|state| state.edits) {
        return Judged::NOTHING;
    }
    let (graph, abstraction) = (context.life_cycle(), Abstraction::new(machine));
    let is_reached = graph.reached();
    let edits = graph
        .nodes
        .ids()
        .filter(|&it| is_reached(it) && machine.states[graph.state(it)].edits);
    let search = Search {
        context,
        graph,
        abstraction,
        edited: graph.ways(&edits.collect::<Vec<_>>(), |_, _| true),
    };
    let (marks, affordable) = (search.suspects(), 1 + ROUTE_STEPS_MAX / graph.size());
    Judged {
        is_complete: marks.len() <= affordable,
        found: (marks.into_iter().take(affordable))
            .filter_map(|mark| search.stale_use(mark))
            .collect(),
    }
}

impl Search<'_> {
    /// The marks that some gate asks for on a move whose request cannot bring them afresh.
    fn suspects(&self) -> BTreeSet<Mark> {
        let machine = self.context.machine;
        let is_flag = |id: &VariableId| {
            machine.variables[*id].domain == Domain::Flag && self.abstraction.tracked.contains(id)
        };
        let asked = machine.gates.map(|gate| {
            let tested = gate.condition.iter().flat_map(Test::evidence);
            let evidence = gate
                .requires
                .iter()
                .copied()
                .chain(tested)
                .map(Mark::Evidence);
            let variables = gate.condition.iter().flat_map(Test::variables);
            Vec::from_iter(evidence.chain(variables.filter(is_flag).map(Mark::Flag)))
        });
        let mut marks = BTreeSet::new();
        for (from, step) in self.graph.all_steps() {
            let gates = self.graph.gates(self.context, from, step).into_iter();
            let asked = gates.flat_map(|id| &asked[id]).copied();
            marks.extend(asked.filter(|&mark| !self.can_bring(mark, from, step)));
        }
        marks
    }

    fn stale_use(&self, mark: Mark) -> Option<StaleUse> {
        let (machine, graph) = (self.context.machine, self.graph);
        let writes = machine.actions.map(|action| {
            action.effects().any(|effect| match (mark, effect) {
                (Mark::Evidence(id), Effect::Give(it) | Effect::Revoke(it)) => id == *it,
                (Mark::Flag(id), _) => effect.target() == Some(id),
                _ => false,
            })
        });
        let keeps = |_, step| !graph.ran(step).any(|id| writes[id]);
        let by_agents = graph
            .nodes
            .ids()
            .filter(|&it| self.edited.reach(it) && self.can_be_given(mark, it));
        let by_actions = graph
            .all_steps()
            .filter(|&(from, step)| self.edited.reach(from) && !keeps(from, step));
        let made = by_agents.chain(by_actions.map(|(_, step)| step.to));
        let made: Vec<_> = made.filter(|&it| self.has(mark, it)).collect();
        let fresh = graph.ways(&made, keeps);

        let is_edit = |from, step: Step| {
            let (from, to) = (graph.state(from), graph.state(step.to));
            from != to && machine.states[to].edits
        };
        let edits = graph
            .all_steps()
            .filter(|&(from, step)| fresh.reach(from) && keeps(from, step) && is_edit(from, step));
        let edits: Vec<_> = edits.map(|(from, step)| (from, step.to)).collect();
        let stale = graph.ways(&edits.iter().map(|it| it.1).collect::<Vec<_>>(), keeps);

        let mut steps = graph.all_steps().filter(|&(from, _)| stale.reach(from));
        let (at, to, gate) =
            steps.find_map(|(at, step)| Some((at, step.to, self.opened(mark, at, step)?)))?;
        let after = stale.path(at);
        let &(before, edit) = edits.iter().find(|it| it.1 == after[0])?;
        Some(StaleUse {
            mark,
            gate,
            edit: graph.state(edit),
            path: graph.states_of([fresh.path(before), after, vec![to]].concat()),
        })
    }

    fn can_be_given(&self, mark: Mark, node: NodeId) -> bool {
        let Mark::Evidence(id) = mark else {
            return false;
        };
        let evidence = &self.context.machine.evidence[id];
        evidence.can_be_given_in(self.graph.state(node))
            && (!evidence.is_external || !evidence.givers.is_empty())
    }

    fn has(&self, mark: Mark, node: NodeId) -> bool {
        let record = &self.graph.nodes[node].record;
        !self.graph.has_records || self.without(mark, record) != *record
    }

    fn without(&self, mark: Mark, record: &AbstractRecord) -> AbstractRecord {
        let mut record = record.clone();
        match mark {
            Mark::Evidence(id) => record.evidence.remove(id.index()),
            Mark::Flag(id) => {
                let values = self.abstraction.tracked.iter().zip(&mut record.values);
                values
                    .filter(|(it, _)| **it == id)
                    .for_each(|(_, value)| *value = 0);
            }
        }
        record
    }

    /// Whether whoever asks for a step can give the mark with the request.
    fn can_bring(&self, mark: Mark, at: NodeId, step: Step) -> bool {
        let machine = self.context.machine;
        let [from, to] = [at, step.to].map(|node| &machine.states[self.graph.state(node)]);
        let Mark::Evidence(id) = mark else {
            return false;
        };
        let givers = &machine.evidence[id].givers;
        let asks = |&role: &_| match (from.kind, to.kind) {
            (Kind::Active, _) => from.may_be_held_by(role),
            (_, Kind::Active) => to.may_be_held_by(role),
            _ => true,
        };
        let has_asker = from.kind == Kind::Active || step.cause == Cause::Request;
        self.can_be_given(mark, at) && has_asker && (givers.is_empty() || givers.iter().any(asks))
    }

    /// The gate on a step that the mark opens, if the request could not bring the mark afresh.
    fn opened(&self, mark: Mark, at: NodeId, step: Step) -> Option<GateId> {
        let (machine, here) = (self.context.machine, &self.graph.nodes[at]);
        let to = &machine.states[self.graph.state(step.to)];
        if to.edits || to.kind == Kind::Dropped || self.can_bring(mark, at, step) {
            return None;
        }
        let holder = (here.record.holder).or(self.graph.nodes[step.to].record.holder);
        // The graph does not say who moved a task that nobody holds. No roles means one for all.
        let movers = match (holder, step.cause) {
            (None, Cause::Request) => (0..machine.roles.len().max(1))
                .map(|index| Some(RoleId::from_index(index)))
                .collect(),
            _ => vec![holder],
        };
        let opens = |test, role| {
            // Only a graph of a workflow with conditions has records.
            let (labels, lacking) = (&*here.labels, self.without(mark, &here.record));
            let truth = |record| {
                self.abstraction
                    .truth(record, Setting { labels, role }, test)
            };
            truth(&here.record) != Some(false) && truth(&lacking) == Some(false)
        };
        let mut gates = self.graph.gates(self.context, at, step).into_iter();
        gates.find(|&id| match &machine.gates[id].condition {
            Some(test) => movers.iter().any(|&role| opens(test, role)),
            None => machine.gates[id]
                .requires
                .iter()
                .any(|&it| mark == Mark::Evidence(it)),
        })
    }
}
