//! What `simulate` measures in each run.

use super::{Keyword, define_keywords};

define_keywords! {
    Metric as "metric" {
        WallClock = "wall_clock_s",
        MergeConflicts = "merge_conflicts",
        PromptCompliance = "prompt_compliance",
        CoordinationOverhead = "coordination_overhead",
        ReworkRate = "rework_rate",
        TasksFinished = "tasks_finished",
        TasksDone = "tasks_done",
        TasksDropped = "tasks_dropped",
        DoubleClaims = "double_claims",
        Refusals = "refusals",
        AgentsUsed = "agents_used",
        CycleTime = "cycle_time_s",
        Throughput = "throughput_per_h",
        WorkInProgress = "work_in_progress",
        MisdirectedPrompts = "misdirected_prompts",
        FileWait = "file_wait_s",
        EscapedEdits = "escaped_edits",
        CarriedOver = "carried_over",
        MarkerWait = "marker_wait_s",
        Timeouts = "timeouts",
        OnTime = "on_time",
        Cost = "cost",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Seconds,
    /// From 0 to 1.
    Share,
    /// In the currency of the rate.
    Money,
    Count,
}

impl Metric {
    /// The metrics by which workflows are compared.
    pub const HEADLINE: [Self; 7] = [
        Self::WallClock,
        Self::Cost,
        Self::OnTime,
        Self::MergeConflicts,
        Self::PromptCompliance,
        Self::CoordinationOverhead,
        Self::ReworkRate,
    ];

    /// What it is called in a heading.
    pub fn title(self) -> String {
        let name = match self {
            Self::WallClock => "time",
            Self::Throughput => "tasks an hour",
            Self::CarriedOver => "tasks carried over",
            _ => self.name().trim_end_matches("_s"),
        };
        name.replace('_', " ")
    }

    pub fn unit(self) -> Unit {
        match self {
            Self::WallClock | Self::CycleTime | Self::FileWait | Self::MarkerWait => Unit::Seconds,
            Self::PromptCompliance
            | Self::CoordinationOverhead
            | Self::ReworkRate
            | Self::OnTime => Unit::Share,
            Self::Cost => Unit::Money,
            _ => Unit::Count,
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::WallClock => "the time from the start until the last task is done or dropped",
            Self::MergeConflicts => "files that another agent changed while one was editing them",
            Self::PromptCompliance => {
                "the share of the prompts meant for a task's holder that reached it"
            }
            Self::CoordinationOverhead => {
                "the share of the agents' busy time that is not work: store steps, and waiting with a task"
            }
            Self::ReworkRate => {
                "the share of the work that repeats earlier work or resolves a conflict"
            }
            Self::TasksFinished => "tasks that are done or dropped at the end",
            Self::TasksDone => "tasks that are done at the end",
            Self::TasksDropped => "tasks that are dropped at the end",
            Self::DoubleClaims => "times that an agent took a task which another believed it held",
            Self::Refusals => "operations that ended in a refusal",
            Self::AgentsUsed => "agents that worked on at least one task",
            Self::CycleTime => "the mean time from the first work on a task to its completion",
            Self::Throughput => "tasks worked on and completed in an hour",
            Self::WorkInProgress => "mean number of tasks that are begun and not yet completed",
            Self::MisdirectedPrompts => {
                "prompts that landed with a caller and were meant for another agent"
            }
            Self::FileWait => "the time that agents waited for files which others had marked",
            Self::EscapedEdits => {
                "periods of work that edited the shared tree instead of their worktree"
            }
            Self::CarriedOver => "times that the end of a time box interrupted a task",
            Self::MarkerWait => "the time that agents waited for marker files",
            Self::Timeouts => "waits for a marker file that were given up",
            Self::OnTime => "the share of runs that finish every task within `--deadline`",
            Self::Cost => "the agents, times the hours of the run, times `--rate`",
        }
    }

    /// Whether it is a time or a rate of time. A run that gets stuck leaves out the time that its
    /// open tasks would have taken, which flatters such a metric.
    pub fn needs_finished_runs(self) -> bool {
        matches!(
            self,
            Self::WallClock
                | Self::CycleTime
                | Self::Throughput
                | Self::WorkInProgress
                | Self::CoordinationOverhead
                | Self::ReworkRate
                | Self::FileWait
                | Self::MarkerWait
                | Self::Cost
        )
    }
}
