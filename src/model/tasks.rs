//! Task graphs, as a `tasks` block or an importer gives them.

use super::{DurationRange, Kind, Markers};
use crate::source::{Name, Span};

#[derive(Clone, Debug)]
pub struct TasksDefinition {
    pub name: Name,
    pub description: Option<String>,
    /// Nested tasks are listed flat, in the order in which they were written.
    pub tasks: Vec<TaskDefinition>,
    pub edges: Vec<EdgeDefinition>,
}

#[derive(Clone, Debug)]
pub struct TaskDefinition {
    pub name: Name,
    pub title: Option<String>,
    /// Absent for a task that has not been started.
    pub status: Option<Status>,
    pub owner: Option<String>,
    pub phase: Option<String>,
    pub points: Option<u32>,
    pub takes: Option<DurationRange>,
    pub tags: Vec<String>,
    /// An agent must have all of these capabilities.
    pub needs: Vec<String>,
    /// An agent must have one of these capabilities, if there are any.
    pub wants: Vec<String>,
    pub files: Vec<String>,
    /// Boxed because few tasks have any.
    pub markers: Option<Box<Markers>>,
}

/// A status in a tracker's own words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub name: String,
    /// What the tracker means by it, if the importer knows.
    pub kind: Option<Kind>,
}

#[derive(Clone, Debug)]
pub struct EdgeDefinition {
    pub relation: Relation,
    pub from: Name,
    pub to: Name,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relation {
    /// `to` cannot start until `from` releases it.
    Blocks,
    /// `from` is a parent of `to`.
    Contains,
    /// `to` does not exist until the holder of `from` creates it.
    Creates,
}
