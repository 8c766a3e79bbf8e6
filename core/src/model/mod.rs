//! Definitions as their authors wrote them, whatever the file format. Names are not yet resolved.

mod action;
mod condition;
mod date;
mod duration;
mod keyword;
mod metric;
mod protocol;
mod scenario;
mod tasks;
mod teamwork;
mod tracker;
mod workflow;

pub use action::*;
pub use condition::*;
pub use date::Date;
pub use duration::{Duration, DurationRange};
pub use keyword::Keyword;
pub use keyword::define_keywords;
pub use metric::{Metric, Unit};
pub use protocol::*;
pub use scenario::*;
pub use tasks::*;
pub use teamwork::*;
pub use tracker::{Export, Rejection, Tracker};
pub use workflow::*;

use crate::source::Spanned;

/// Everything that one file defines.
#[derive(Clone, Debug, Default)]
pub struct Definitions {
    /// The paths after `use`.
    pub uses: Vec<Spanned<String>>,
    pub workflows: Vec<WorkflowDefinition>,
    pub overlays: Vec<WorkflowDefinition>,
    pub protocols: Vec<ProtocolDefinition>,
    pub tasks: Vec<TasksDefinition>,
    pub scenarios: Vec<ScenarioDefinition>,
}
