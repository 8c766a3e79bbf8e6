//! The programs whose task lists can be read, and where their rules differ.

use super::define_keywords;
use crate::source::Name;

define_keywords! {
    Tracker as "tracker" {
        ClaudeCode = "claude-code",
        Beads = "beads",
        BeadsRust = "beads-rust",
        Taskmaster = "taskmaster",
        TaskGraphMcp = "task-graph-mcp",
        SpecKit = "spec-kit",
        Gsd = "gsd",
        Kiro = "kiro",
    }
}

impl Tracker {
    /// What it is called in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Beads => "beads",
            Self::BeadsRust => "beads_rust",
            Self::Taskmaster => "Taskmaster",
            Self::SpecKit => "spec-kit",
            Self::Gsd => "GSD",
            Self::Kiro => "Kiro",
            Self::TaskGraphMcp => "task-graph-mcp",
        }
    }

    /// Whether a task waits for ever for a blocker that does not exist.
    pub fn waits_for_absent_blockers(self) -> bool {
        matches!(self, Self::Taskmaster | Self::BeadsRust)
    }

    /// Whether it writes beads' `issues.jsonl`.
    pub fn is_beads(self) -> bool {
        matches!(self, Self::Beads | Self::BeadsRust)
    }

    pub fn children_inherit_blockers(self) -> bool {
        self != Self::TaskGraphMcp
    }

    /// Whether, of two tasks with one id, the later counts.
    pub fn later_rows_win(self) -> bool {
        self.is_beads()
    }
}

/// Where a task list came from.
#[derive(Clone, Debug)]
pub struct Export {
    pub tracker: Tracker,
    /// Which of its file's lists it is, if the format has several.
    pub tag: Option<String>,
    /// Blockers that are written so that they could also name these tasks, in the file's order.
    pub other_readings: Vec<Name>,
    /// The listing leaves out finished tasks, so a blocker that it lacks is taken to be finished.
    pub omits_finished: bool,
    pub rejections: Vec<Rejection>,
}

/// A field that the tracker's own validation does not accept.
#[derive(Clone, Debug)]
pub struct Rejection {
    /// With the place of the field's value or, if it has none, of the task.
    pub task: Name,
    pub field: &'static str,
}
