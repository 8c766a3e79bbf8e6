//! Task graphs, as a `tasks` block or an importer gives them.

use super::{Date, DurationRange, Export, Kind, Markers};
use crate::source::{Name, Span};

#[derive(Clone, Debug)]
pub struct TasksDefinition {
    pub name: Name,
    pub description: Option<String>,
    /// Nested tasks are listed flat, in the order in which they were written.
    pub tasks: Vec<TaskDefinition>,
    pub edges: Vec<EdgeDefinition>,
    /// Absent for a list that a person wrote.
    pub export: Option<Export>,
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
    /// False for what a tracker keeps among its tasks but gives to no agent, such as a message.
    pub is_work: bool,
    pub hold: Option<Hold>,
    /// In a plan, the tasks of one step may run together, and wait for those of every earlier step.
    pub step: Option<u32>,
}

impl TaskDefinition {
    pub fn new(name: Name) -> Self {
        Self {
            name,
            title: None,
            status: None,
            owner: None,
            phase: None,
            points: None,
            takes: None,
            tags: Vec::new(),
            needs: Vec::new(),
            wants: Vec::new(),
            files: Vec::new(),
            markers: None,
            is_work: true,
            hold: None,
            step: None,
        }
    }

    pub fn kind(&self) -> Option<Kind> {
        self.status
            .as_ref()
            .map_or(Some(Kind::Waiting), |it| it.kind)
    }

    pub fn is_finished(&self) -> bool {
        self.kind().is_some_and(Kind::is_finished)
    }

    pub fn quirk(&self) -> Option<Quirk> {
        self.status.as_ref()?.quirk
    }

    /// Whether its tracker does not offer it for now, or is not known to.
    pub fn is_on_hold(&self) -> bool {
        let is_held_up = self.hold.is_some() && self.kind() == Some(Kind::Waiting);
        is_held_up || self.kind().is_none() || self.quirk().is_some_and(Quirk::is_on_hold)
    }
}

/// Why a tracker does not offer a task, apart from its status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    /// It is deferred until this day.
    Until(Date),
    /// It waits for something that is not in the list.
    Outside,
    /// The tracker does not see its file.
    Hidden,
}

/// A status in a tracker's own words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub name: String,
    /// What the tracker means by it, if the importer knows.
    pub kind: Option<Kind>,
    pub quirk: Option<Quirk>,
}

/// How a tracker treats a status differently from others of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    /// The task is not offered for now.
    Withheld,
    /// It is not offered, and nothing suggests that it will be.
    Shelved,
    /// It is finished, and still blocks.
    KeepsBlocking,
    /// It is finished, but only its siblings see that. Any other task waits for its parent.
    FinishedWithinParent,
    /// It is not finished, and no longer blocks.
    Releases,
    /// Its children are offered whatever it waits for itself.
    OpensChildren,
}

impl Quirk {
    /// Whether the task waits for a person to change its status.
    pub fn is_on_hold(self) -> bool {
        matches!(self, Self::Withheld | Self::Shelved | Self::Releases)
    }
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
    /// `from` says that it blocks `to`, but the tracker asks only `to`.
    ClaimsToBlock,
    /// The edge's type sounds as if `to` had to wait, but the tracker gives that type no meaning.
    SeemsToBlock,
    /// The author seems to mean `Blocks`, in words that the tracker does not resolve.
    ProbablyBlocks,
    /// Every child of `from` blocks `to`.
    ChildrenBlock,
    /// `to` cannot start until any one child of `from` releases it.
    FirstChildBlocks,
}
