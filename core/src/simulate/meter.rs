//! The metrics of one run. [`Metric::meaning`] defines them.

use super::event_queue::Time;
use crate::compile::TaskId;
use crate::engine::{Activity, AgentId, Event, NamedCell, Setup, Violation, World};
use crate::model::{Delivery, Keyword, Kind, Metric};
use crate::table::Table;

/// Shares and other fractions are counted in millionths, so that every sum is exact.
const WHOLE: u64 = 1_000_000;
const MONEY_PARTS: u64 = 10_000;
const MILLIS_PER_HOUR: u128 = 3_600_000;

pub type Readings = [u64; Metric::ALL.len()];

/// What a reading must be divided by.
pub fn scale(metric: Metric) -> u64 {
    use Metric::*;
    match metric {
        WallClock | CycleTime | FileWait | MarkerWait => 1_000,
        PromptCompliance | CoordinationOverhead | ReworkRate | Throughput | WorkInProgress
        | OnTime => WHOLE,
        Cost => MONEY_PARTS,
        MergeConflicts | TasksFinished | TasksDone | TasksDropped | DoubleClaims | Refusals
        | AgentsUsed | MisdirectedPrompts | EscapedEdits | CarriedOver | Timeouts => 1,
    }
}

/// Whether the scenario has none of what the metric counts, so that every run reads the same.
pub fn has_nothing_to_count(setup: &Setup, metric: Metric) -> bool {
    let (scenario, teamwork) = (&setup.scenario, &setup.teamwork);
    let has_files = || {
        scenario
            .graph
            .tasks
            .iter()
            .any(|task| !task.definition.files.is_empty())
    };
    let has_prompts = || teamwork.prompts.iter().any(|&count| count > 0);
    !match metric {
        Metric::MergeConflicts => has_files(),
        Metric::PromptCompliance => has_prompts(),
        Metric::MisdirectedPrompts => {
            has_prompts() && scenario.protocol.prompts == Delivery::Caller
        }
        Metric::FileWait => teamwork
            .cells
            .iter()
            .any(|cell| matches!(cell, NamedCell::Mark(_))),
        Metric::EscapedEdits => has_files() && scenario.machine.practices.worktrees.is_some(),
        Metric::CarriedOver => scenario.machine.practices.timebox.is_some(),
        Metric::MarkerWait => teamwork
            .cells
            .iter()
            .any(|cell| matches!(cell, NamedCell::Marker(_))),
        Metric::Timeouts => teamwork.has_timeouts,
        Metric::OnTime => scenario.terms.deadline.is_some(),
        Metric::Cost => scenario.terms.rate.is_some(),
        _ => true,
    }
}

#[derive(Clone)]
pub struct Meter {
    tasks: Table<TaskId, Progress>,
    has_worked: Table<AgentId, bool>,
    pub totals: Totals,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// How many more periods of work it needs. Any beyond that are rework.
    periods_owed: u32,
    begun_at: Option<Time>,
    /// When it last got an owner, until that owner knows of it.
    given_at: Option<Time>,
}

#[derive(Clone, Default)]
pub struct Totals {
    pub merge_conflicts: u64,
    pub escaped_edits: u64,
    last_finish: Time,
    completions: u64,
    cycle_time: u128,
    double_claims: u64,
    refusals: u64,
    prompts_due: u64,
    prompts_missed: u64,
    carried_over: u64,
    timeouts: u64,
    file_wait: u64,
    marker_wait: u64,
    coordination: u128,
    work: u128,
    rework: u128,
}

impl Meter {
    pub fn new(setup: &Setup) -> Self {
        Self {
            tasks: setup.tasks.map(|_| Progress::default()),
            has_worked: setup.team.agents.map(|_| false),
            totals: Totals::default(),
        }
    }

    pub fn clear(&mut self, setup: &Setup) {
        for (progress, task) in self.tasks.iter_mut().zip(setup.tasks.iter()) {
            *progress = Progress {
                periods_owed: task.work_periods,
                ..Progress::default()
            };
        }
        self.has_worked
            .iter_mut()
            .for_each(|worked| *worked = false);
        self.totals = Totals::default();
    }

    #[inline(always)]
    pub fn observe(&mut self, setup: &Setup, now: Time, event: Event) {
        let totals = &mut self.totals;
        match event {
            Event::Wrote { task, after, .. }
                if setup.machine().states[after.state].kind.is_finished() =>
            {
                totals.last_finish = now;
                if setup.machine().states[after.state].kind == Kind::Done
                    && let Some(begun) = self.tasks[task].begun_at.take()
                {
                    totals.completions += 1;
                    totals.cycle_time += u128::from(now - begun);
                }
            }
            Event::Wrote { task, after, .. } if setup.teamwork.assigns => {
                self.tasks[task].given_at = after.owner.map(|_| now)
            }
            Event::Took { task, .. } if setup.teamwork.assigns => {
                totals.coordination += u128::from(
                    self.tasks[task]
                        .given_at
                        .take()
                        .map_or(0, |given| now - given),
                );
            }
            Event::Started {
                agent,
                task,
                state,
                lacks_prompts,
            } => {
                self.tasks[task].begun_at.get_or_insert(now);
                self.has_worked[agent] = true;
                let prompts = u64::from(setup.teamwork.prompts[state]);
                totals.prompts_due += prompts;
                totals.prompts_missed += if lacks_prompts { prompts } else { 0 };
            }
            Event::Violated(Violation::DoubleClaim { .. }) => totals.double_claims += 1,
            Event::Refused(_) => totals.refusals += 1,
            Event::TimedOut => totals.timeouts += 1,
            _ => {}
        }
    }

    pub fn coordinate(&mut self, millis: u64) {
        self.totals.coordination += u128::from(millis);
    }

    /// Counts the time that a slot could not go on with what it was doing.
    pub fn wait(&mut self, activity: Activity, millis: u64) {
        match activity {
            Activity::Marking => {
                self.totals.file_wait = self.totals.file_wait.saturating_add(millis)
            }
            Activity::Awaiting => {
                self.totals.marker_wait = self.totals.marker_wait.saturating_add(millis)
            }
            _ => {}
        }
        self.coordinate(millis);
    }

    pub fn work(&mut self, task: TaskId, millis: u64) {
        match self.tasks[task].periods_owed.checked_sub(1) {
            Some(owed) => {
                self.tasks[task].periods_owed = owed;
                self.totals.work += u128::from(millis);
            }
            None => self.rework(millis),
        }
    }

    pub fn rework(&mut self, millis: u64) {
        self.totals.work += u128::from(millis);
        self.totals.rework += u128::from(millis);
    }

    pub fn carry_over(&mut self) {
        self.totals.carried_over += 1;
    }

    pub fn read(&self, setup: &Setup, world: &World) -> Readings {
        let totals = &self.totals;
        let ratio = |part: u128, whole: u128| {
            let millionths = part.saturating_mul(WHOLE.into()).checked_div(whole);
            u64::try_from(millionths.unwrap_or(0)).unwrap_or(u64::MAX)
        };
        let (span, completions) = (
            u128::from(totals.last_finish),
            u128::from(totals.completions),
        );
        let terms = setup.scenario.terms;
        let [done, dropped] = finished_tasks(setup, world);
        std::array::from_fn(|index| match Metric::ALL[index] {
            Metric::WallClock => totals.last_finish,
            Metric::MergeConflicts => totals.merge_conflicts,
            Metric::PromptCompliance => {
                WHOLE - ratio(totals.prompts_missed.into(), totals.prompts_due.into())
            }
            Metric::CoordinationOverhead => {
                ratio(totals.coordination, totals.coordination + totals.work)
            }
            Metric::ReworkRate => ratio(totals.rework, totals.work),
            Metric::TasksFinished => done + dropped,
            Metric::TasksDone => done,
            Metric::TasksDropped => dropped,
            Metric::DoubleClaims => totals.double_claims,
            Metric::Refusals => totals.refusals,
            Metric::AgentsUsed => self.has_worked.iter().filter(|&&worked| worked).count() as u64,
            Metric::CycleTime => totals.cycle_time.checked_div(completions).unwrap_or(0) as u64,
            Metric::Throughput => ratio(completions * MILLIS_PER_HOUR, span),
            Metric::WorkInProgress => ratio(totals.cycle_time, span),
            Metric::MisdirectedPrompts if setup.scenario.protocol.prompts == Delivery::Caller => {
                totals.prompts_missed
            }
            Metric::MisdirectedPrompts => 0,
            Metric::FileWait => totals.file_wait,
            Metric::EscapedEdits => totals.escaped_edits,
            Metric::CarriedOver => totals.carried_over,
            Metric::MarkerWait => totals.marker_wait,
            Metric::Timeouts => totals.timeouts,
            Metric::OnTime => {
                let is_in_time = terms
                    .deadline
                    .is_some_and(|it| totals.last_finish <= it.millis);
                WHOLE * u64::from(is_in_time && world.unfinished_tasks() == 0)
            }
            Metric::Cost => {
                let hours =
                    (span * setup.team.agents.len() as u128) as f64 / MILLIS_PER_HOUR as f64;
                (hours * terms.rate.unwrap_or(0.0) * MONEY_PARTS as f64).round() as u64
            }
        })
    }
}

/// How many of the list's own tasks are done, and how many are dropped.
fn finished_tasks(setup: &Setup, world: &World) -> [u64; 2] {
    let graph = &setup.scenario.graph;
    let count = |kind| {
        let milestones = graph.tasks.ids().rev().take(graph.written.milestones);
        let is_of_kind =
            |&task: &TaskId| setup.machine().states[world.tasks[task].record.state].kind == kind;
        u64::from(world.tasks_in(setup, kind)) - milestones.filter(is_of_kind).count() as u64
    };
    [
        count(Kind::Done).saturating_sub(graph.written.left_out as u64),
        count(Kind::Dropped),
    ]
}
