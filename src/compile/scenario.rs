//! Everything that a driver needs, with flags and defaults applied.

use super::{Checked, Machine, OwnId, OwnProperty, RoleId, StateId, TaskGraph};
use crate::model::{
    Comparison, Duration, DurationRange, FaultBudget, Metric, PickPolicy, Steps, Verdict,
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
    /// At least one agent in all, and no empty crew.
    pub team: Vec<Crew>,
    pub pick: PickPolicy,
    pub timing: Timing,
    /// No fault appears twice.
    pub faults: Vec<FaultBudget>,
    pub properties: Table<OwnId, OwnProperty>,
    pub expectations: Vec<Spanned<Expectation>>,
}

/// A protocol whose steps make sense. Each operation writes exactly once. `check`, `require` and
/// `if unchanged` come after a read, and `write all` after `read all`. An `atomic` block is not
/// empty, and holds no other block, no `wait` and no write in place.
#[derive(Clone, Debug)]
pub struct Protocol {
    pub name: Name,
    pub description: Option<String>,
    pub lease: Option<Duration>,
    pub heartbeat: Option<Duration>,
    pub claim: Steps,
    pub update: Steps,
}

/// Agents that are alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Crew {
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
    Verdict(Checked, Verdict),
    /// A bound on the metric's mean.
    Bound(Metric, Comparison, f64),
}
