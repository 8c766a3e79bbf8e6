//! The graph of all that can happen to one task, and the searches through it.
//!
//! Where a workflow has actions, `only if` or `claiming`, a node is a situation: the task's labels,
//! its abstract record, and the actions that are under way on it. Elsewhere the exits say all that
//! the searches here need, and a node is just a state.

mod bypass;
mod explore;
mod implication;
mod offers;
mod stale;
mod steps;
mod traps;

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

pub use bypass::{Bypass, bypasses};
pub use stale::{Mark, stale_uses};
pub use traps::{Fate, Obstacle, Trap, traps};

use super::context::Context;
use super::{Outcome, Rule};
use crate::compile::{
    AbstractRecord, ActionId, Gate, GateId, Labels, Machine, StateId, Transition, Trigger,
};
use crate::diagnostic::Severity;
use crate::model::{Enforcement, Kind};
use crate::table::{Id, Table, define_id};

define_id!(NodeId(u32));
define_id!(
    /// A set of actions. Many steps share one.
    RunId(u32)
);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Situation {
    pub labels: Rc<Labels>,
    pub record: AbstractRecord,
    /// The actions that have paused, each with the position of its next step.
    under_way: BTreeSet<(ActionId, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// An agent takes an exit, or claims the task where it lies.
    Request,
    Outcome,
    /// An agent gives evidence.
    Evidence,
    /// An agent gives it a phase.
    Phase,
    Action(ActionId),
    /// A lease or a time box takes the task from its holder. See [`Graph::with_releases`].
    Release,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub to: NodeId,
    pub cause: Cause,
    /// It depends on no unknown test.
    is_certain: bool,
    ran: RunId,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Table<NodeId, Rc<Situation>>,
    /// One for each set of labels that makes a difference.
    starts: Vec<NodeId>,
    /// The nodes that the limit left unexplored have no row.
    steps: Table<NodeId, Vec<Step>>,
    runs: Table<RunId, BTreeSet<ActionId>>,
    /// Whether the nodes say more than the state.
    has_records: bool,
    /// How many situations the search had visited when it gave up, if it did.
    pub gave_up_after: Option<usize>,
}

/// What a rule has found within its limit on steps.
pub struct Judged<T> {
    pub found: Vec<T>,
    /// False if the limit left some gates unjudged.
    pub is_complete: bool,
}

impl<T> Judged<T> {
    const NOTHING: Self = Self {
        found: Vec::new(),
        is_complete: true,
    };

    /// Gives what was found, after a note if that may not be all.
    pub fn noting_limit(self, rule: &Rule, context: &Context<'_>, outcome: &mut Outcome) -> Vec<T> {
        if !self.is_complete {
            let name = &context.machine.name;
            let message = format!(
                "this rule stopped at its limit, and has not judged every gate of `{}`",
                name.value
            );
            let note = rule
                .finding(name.span, &name.value, message)
                .severity(Severity::Note);
            outcome.add(note.help("`verify --routes any` tries every route of a scenario"));
        }
        self.found
    }
}

/// Shortest ways from some nodes: for each node that they reach, the one before it and the step.
struct Ways(Table<NodeId, Option<Option<(NodeId, Step)>>>);

/// Whether a task's moves depend on more than evidence that it never loses.
pub fn needs_records(machine: &Machine) -> bool {
    let is_plain =
        |gate: &Gate| gate.condition.is_none() && !matches!(gate.trigger, Trigger::Claiming(_));
    !machine.actions.is_empty() || !machine.gates.iter().all(is_plain)
}

/// Whether a task can have an owner in the state. An assignment gives it one in `assigned`.
pub fn can_be_held(machine: &Machine, state: StateId) -> bool {
    let state = &machine.states[state];
    state.kind == Kind::Active || state.kind == Kind::Waiting && state.name == "assigned"
}

impl Graph {
    pub fn new(context: &Context<'_>, situations_max: usize) -> Self {
        match needs_records(context.machine) {
            true => explore::explore(context, situations_max, false),
            false => Self::of_states(context),
        }
    }

    /// Also has what follows when a holder loses its task, which can be far more.
    pub fn with_releases(context: &Context<'_>, situations_max: usize) -> Self {
        explore::explore(context, situations_max, true)
    }

    fn of_states(context: &Context<'_>) -> Self {
        let (states, labels) = (&context.machine.states, Rc::default());
        let node = |state: StateId| NodeId::from_index(state.index());
        let situation = |state| Situation {
            labels: Rc::clone(&labels),
            record: AbstractRecord {
                state,
                holder: None,
                evidence: Default::default(),
                values: Vec::new(),
            },
            under_way: BTreeSet::new(),
        };
        let steps = |from: StateId| {
            let exits = states[from].exits.iter().filter(|exit| exit.to != from);
            let steps = exits.map(|exit| Step {
                to: node(exit.to),
                cause: exit.odds.map_or(Cause::Request, |_| Cause::Outcome),
                is_certain: true,
                ran: RunId::default(),
            });
            steps.collect()
        };
        Self {
            nodes: states.ids().map(situation).map(Rc::new).collect(),
            starts: vec![node(context.machine.initial)],
            steps: states.ids().map(steps).collect(),
            runs: Table::from_iter([BTreeSet::new()]),
            ..Self::default()
        }
    }

    pub fn state(&self, node: NodeId) -> StateId {
        self.nodes[node].record.state
    }

    pub fn steps(&self, node: NodeId) -> &[Step] {
        self.steps.get(node).map_or(&[], Vec::as_slice)
    }

    pub fn all_steps(&self) -> impl Iterator<Item = (NodeId, Step)> {
        let rows = self.steps.entries();
        rows.flat_map(|(from, steps)| steps.iter().map(move |&step| (from, step)))
    }

    /// The actions that may run in a step.
    pub fn ran(&self, step: Step) -> impl Iterator<Item = ActionId> {
        self.runs[step.ran].iter().copied()
    }

    /// The actions that run in some step.
    pub fn fired(&self) -> BTreeSet<ActionId> {
        self.runs.iter().flatten().copied().collect()
    }

    /// The rejecting gates on a step, whatever their tags.
    pub fn gates(&self, context: &Context<'_>, from: NodeId, step: Step) -> Vec<GateId> {
        if !matches!(step.cause, Cause::Request | Cause::Outcome) {
            return Vec::new();
        }
        rejecting_gates(context, self.transition(context.machine, from, step)).collect()
    }

    pub fn transition(&self, machine: &Machine, from: NodeId, step: Step) -> Transition<'_> {
        let (here, there) = (&self.nodes[from], &self.nodes[step.to].record);
        let has_moved = (here.record.state, here.record.holder) != (there.state, there.holder);
        Transition {
            is_claim: there.holder.is_some() && has_moved,
            ..Transition::new(machine, &here.labels, here.record.state, there.state)
        }
    }

    /// The nodes that a task reaches.
    pub fn reached(&self) -> impl Fn(NodeId) -> bool + use<> {
        let ways = self.ways(&self.starts, |_, _| true);
        move |node| ways.reach(node)
    }

    /// A breadth-first search over the steps that pass the test.
    fn ways(&self, starts: &[NodeId], mut may_take: impl FnMut(NodeId, Step) -> bool) -> Ways {
        let mut before = self.nodes.map(|_| None);
        starts.iter().for_each(|&start| before[start] = Some(None));
        let mut queue: VecDeque<_> = starts.iter().copied().collect();
        while let Some(from) = queue.pop_front() {
            for &step in self.steps(from) {
                if before[step.to].is_none() && may_take(from, step) {
                    before[step.to] = Some(Some((from, step)));
                    queue.push_back(step.to);
                }
            }
        }
        Ways(before)
    }

    /// The states that some nodes pass through.
    fn states_of(&self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<StateId> {
        let mut states: Vec<_> = nodes.into_iter().map(|node| self.state(node)).collect();
        states.dedup();
        states
    }

    /// What one search through the graph costs.
    fn size(&self) -> usize {
        self.nodes.len() + self.steps.iter().map(Vec::len).sum::<usize>()
    }
}

impl Ways {
    fn reach(&self, node: NodeId) -> bool {
        self.0[node].is_some()
    }

    /// The nodes from a start to this one.
    fn path(&self, end: NodeId) -> Vec<NodeId> {
        let back = std::iter::successors(Some(end), |&node| Some(self.0[node]??.0));
        let mut path: Vec<_> = back.collect();
        path.reverse();
        path
    }

    /// The steps to this node, last first, each with the node that it leaves.
    fn steps_back(&self, end: NodeId) -> impl Iterator<Item = (NodeId, Step)> {
        std::iter::successors(self.0[end].flatten(), |&(node, _)| self.0[node]?)
    }
}

/// The rejecting gates on a transition, whatever their tags.
fn rejecting_gates<'a>(
    context: &'a Context<'_>,
    transition: Transition<'a>,
) -> impl Iterator<Item = GateId> + 'a {
    let gates = context.gates.covering(context.machine, transition);
    gates.filter(|&id| context.machine.gates[id].enforcement == Enforcement::Reject)
}
