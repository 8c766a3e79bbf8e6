//! How a team shares out its work. The topologies differ only in these declarations.

use super::{Duration, DurationRange, define_keywords};
use crate::source::{Name, Span, Spanned};

/// What a role does besides holding tasks. `R` names another role.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duties<R> {
    pub assigns: Vec<R>,
    /// Whoever gets one task of a top-level task's family gets the rest.
    pub owns_subtree: bool,
    /// Whoever gets a task gets those that share a file with it.
    pub batches_files: bool,
    /// It gives back a task that has to wait for its children.
    pub releases_parents: bool,
    pub staffing: Option<Staffing>,
}

impl<R> Default for Duties<R> {
    fn default() -> Self {
        Self {
            assigns: Vec::new(),
            owns_subtree: false,
            batches_files: false,
            releases_parents: false,
            staffing: None,
        }
    }
}

/// `staff 1`, or `staff 1 per 4` agents of the whole team.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Staffing {
    pub count: u16,
    pub per: Option<u16>,
}

/// What a workflow or an overlay asks of the whole team.
#[derive(Clone, Debug, Default)]
pub struct PracticesDefinition {
    pub timebox: Option<Spanned<Timebox>>,
    pub marks: Option<Spanned<Marks>>,
    pub worktrees: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timebox {
    pub length: Duration,
    /// The break between two boxes.
    pub pause: Duration,
}

define_keywords! {
    /// What it means that another agent has marked a file.
    Marks as "kind of mark" {
        None = "none",
        Advisory = "advisory",
        Enforced = "enforced",
    }
}

/// How an idle agent learns that there is work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wake {
    pub by_polling: bool,
    pub by_messages: bool,
}

impl Default for Wake {
    fn default() -> Self {
        Self {
            by_polling: true,
            by_messages: false,
        }
    }
}

define_keywords! {
    /// Who gets the prompts of a transition.
    Delivery as "way to deliver prompts" {
        Caller = "caller",
        Assignee = "assignee",
        /// Nobody, until the holder asks for them.
        Asked = "asked",
    }
}

/// Whom a `tell` step sends a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience<R> {
    /// The message carries the assignment. The others only wake.
    Assignee,
    Role(R),
    All,
}

/// The marker files through which a task hands over to others.
#[derive(Clone, Debug, Default)]
pub struct Markers {
    pub signals: Vec<String>,
    pub awaits: Option<String>,
    pub timeout: Option<Duration>,
}

/// What a scenario assumes about its team, besides timing and faults.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CircumstancesDefinition {
    /// Whoever watches the work takes it for finished when these tasks are.
    pub watched: Vec<Name>,
    pub offers_parents: bool,
    pub escapes_percent: Option<u8>,
    pub merge_order: Option<MergeOrder>,
    pub resolve: Option<DurationRange>,
}

define_keywords! {
    MergeOrder as "merge order" {
        AsFinished = "as-finished",
        AsStarted = "as-started",
    }
}
