//! Everything that a driver needs, with flags and defaults applied.

use super::{Machine, OwnId, OwnProperty, PropertyId, RoleId, StateId, TaskGraph, TaskId};
use crate::model::{
    CircumstancesDefinition, Comparison, Delivery, Duration, DurationRange, Fault, FaultBudget,
    MergeOrder, Metric, PickPolicy, Routing, Steps, Verdict, Wake,
};
use crate::source::{Name, Spanned};
use crate::table::Table;

#[derive(Clone, Debug)]
pub struct Scenario {
    /// Absent when flags alone describe it.
    pub name: Option<Name>,
    pub description: Option<String>,
    /// The workflow with its overlays. It has at least one role.
    pub machine: Machine,
    /// The workflow alone, which is what the server calls its global configuration.
    pub base: Machine,
    /// The server's setting for whether a parent completes when its last child does.
    pub auto_rollup: bool,
    /// Where the server is set to move a task when its last blocker releases it.
    pub auto_advance: Option<StateId>,
    pub protocol: Protocol,
    pub graph: TaskGraph,
    /// At least one agent in all, and no empty group.
    pub team: Vec<AgentGroup>,
    /// The size that was asked for, if the workflow's roles made the team larger or smaller.
    pub agents_asked: Option<u64>,
    pub circumstances: Circumstances,
    /// Absent if neither the scenario nor a flag says. Agents then take the shortest routes.
    pub routes: Option<Routing>,
    pub pick: PickPolicy,
    pub timing: Timing,
    pub terms: Terms,
    /// No fault appears twice.
    pub faults: Vec<FaultBudget>,
    /// For those of the faults that may not strike just anywhere.
    pub aims: Vec<Aim>,
    pub properties: Table<OwnId, OwnProperty>,
    pub expectations: Vec<Spanned<Expectation>>,
    /// Those that were written for another setup than the one that the flags have made.
    pub unjudged_expectations: Vec<Spanned<Expectation>>,
}

/// A fault strikes only an agent of this role, which deals with a task in one of these states.
#[derive(Clone, Debug)]
pub struct Aim {
    pub fault: Fault,
    pub role: Option<RoleId>,
    pub states: Option<Vec<StateId>>,
}

/// A protocol whose steps make sense. Each operation writes exactly once. `check`, `require` and
/// `if unchanged` come after a read, and `write all` after `read all`. An `atomic` block is not
/// empty, and holds no other block, no `wait` and no write in place.
#[derive(Clone, Debug)]
pub struct Protocol {
    pub name: Name,
    pub lease: Option<Duration>,
    pub heartbeat: Option<Duration>,
    pub claim: Steps,
    pub update: Steps,
    /// Without steps of its own, an assignment takes those of `claim`. It may tell the assignee
    /// instead of writing.
    pub assign: Option<Steps>,
    /// Without steps of its own, creating a task is one write.
    pub create: Option<Steps>,
    pub wake: Wake,
    pub prompts: Delivery,
    /// An agent needs one of these capabilities to reach the store, if there are any.
    pub through: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Circumstances {
    /// Whoever watches the work takes it for finished when these tasks are.
    pub watched: Vec<TaskId>,
    /// A parent is offered while its children are open.
    pub offers_parents: bool,
    /// How often work that should be in a worktree edits the shared tree.
    pub escapes_percent: u8,
    pub merge_order: MergeOrder,
    /// How long it takes to resolve a conflict in one file, when a worktree is merged.
    pub resolve: DurationRange,
}

impl Circumstances {
    pub fn new(definition: &CircumstancesDefinition, watched: Vec<TaskId>) -> Self {
        Self {
            watched,
            offers_parents: definition.offers_parents,
            escapes_percent: definition.escapes_percent.unwrap_or(0),
            merge_order: definition.merge_order.unwrap_or(MergeOrder::AsFinished),
            resolve: definition
                .resolve
                .unwrap_or(DurationRange::from_millis(10_000, 30_000)),
        }
    }
}

/// Agents that are alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AgentGroup {
    pub role: RoleId,
    pub count: usize,
    /// Absent when they have every capability.
    pub capabilities: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// One step on the store.
    pub step: DurationRange,
    /// The work in one active state.
    pub work: DurationRange,
    /// The sleep after a look that found nothing.
    pub poll: DurationRange,
}

/// What a run is measured against. It changes nothing that happens in the run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms {
    pub deadline: Option<Duration>,
    /// What is paid for each agent and each hour, whether the agent works or waits.
    pub rate: Option<f64>,
}

impl Default for Timing {
    fn default() -> Self {
        Self {
            step: DurationRange::from_millis(50, 150),
            work: DurationRange::from_millis(30_000, 90_000),
            poll: DurationRange::from_millis(5_000, 5_000),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    Verdict(PropertyId, Verdict),
    /// A bound on the metric's mean.
    Bound(Metric, Comparison, f64),
}
