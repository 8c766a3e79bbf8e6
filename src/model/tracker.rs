//! The programs whose task lists can be read, and where their rules differ.

use super::define_keywords;
use crate::source::Name;

define_keywords! {
    Tracker as "tracker" {
        ClaudeCode = "claude-code",
        Beads = "beads",
        Taskmaster = "taskmaster",
        TaskGraphMcp = "task-graph-mcp",
    }
}

impl Tracker {
    /// What it is called in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Beads => "beads",
            Self::Taskmaster => "Taskmaster",
            Self::TaskGraphMcp => "task-graph-mcp",
        }
    }

    /// Whether a task waits for ever for a blocker that does not exist.
    pub fn waits_for_absent_blockers(self) -> bool {
        self == Self::Taskmaster
    }

    pub fn children_inherit_blockers(self) -> bool {
        self != Self::TaskGraphMcp
    }

    /// Whether, of two tasks with one id, the later counts.
    pub fn later_rows_win(self) -> bool {
        self == Self::Beads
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
}
