//! Where the work stands, and how fast it could go with an agent for every ready task.

use serde::Serialize;

use crate::compile::{EventId, GraphCounts, Precedence, Schedule, TaskGraph, TaskId};
use crate::model::{DurationRange, Kind, Tracker};
use crate::table::Table;

/// JSON reports hold this, so its names are stable.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub name: String,
    /// The file or folder, which whoever has the sources fills in.
    pub file: String,
    pub tracker: Option<Tracker>,
    pub tag: Option<String>,
    pub from_scratch: bool,
    pub graph: GraphCounts,
    pub standing: Standing,
    pub ready: Vec<String>,
    pub on_hold: Vec<String>,
    /// The chain of work that takes longest, among the tasks that can finish.
    pub critical_path: Vec<String>,
    /// Absent if no task has an estimate, when each is taken to last as long as any other.
    pub critical_path_s: Option<f64>,
    /// The most tasks under way at once, if each starts as soon as it can.
    pub useful_team: usize,
    /// How many of the tasks to be worked on have no estimate.
    pub unestimated: usize,
    /// What they are taken to last: the median of the others' estimates.
    pub assumed_s: Option<f64>,
    /// What `--takes` gave the tasks that had no estimate, and how many those were.
    #[serde(skip)]
    pub takes: Option<(DurationRange, usize)>,
    #[serde(skip)]
    pub standings: Table<TaskId, TaskStanding>,
}

/// Where one task stands. [`Standing`] counts all of these but the milestones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStanding {
    Finished,
    InProgress,
    Ready,
    Waiting,
    Stuck,
    OnHold,
    NotWork,
    Milestone,
}

/// Each task is counted once.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Standing {
    pub finished: usize,
    pub in_progress: usize,
    pub ready: usize,
    /// For blockers or children that can finish.
    pub waiting: usize,
    /// A finding keeps them from ever finishing.
    pub stuck: usize,
    /// The tracker does not offer them in their present status.
    pub on_hold: usize,
    pub not_work: usize,
}

impl Summary {
    pub(super) fn new(graph: &TaskGraph, precedence: &Precedence, stopped: &[EventId]) -> Self {
        let can_happen = can_happen(precedence, stopped);
        let standings = standings(graph, precedence, &can_happen);
        let with = |wanted: TaskStanding| {
            Vec::from_iter(graph.tasks.ids().filter(|&task| standings[task] == wanted))
        };
        let is_worked_on = |task: TaskId| can_happen[EventId::work(task)] && graph.needs_work(task);
        let worked: Vec<_> = graph.tasks.ids().filter(|&it| is_worked_on(it)).collect();
        let estimate = |task: TaskId| {
            let takes = graph.tasks[task].definition.takes?;
            Some(takes.shortest.millis.midpoint(takes.longest.millis))
        };
        let mut estimates: Vec<_> = worked.iter().filter_map(|&it| estimate(it)).collect();
        estimates.sort_unstable();
        let median = estimates.get(estimates.len() / 2).copied();
        let mut lengths = precedence.table(0);
        for &task in &worked {
            // Even work that takes no time needs an agent, and has its place on a path.
            lengths[EventId::work(task)] = estimate(task).or(median).unwrap_or(0).max(1);
        }
        let schedule = Schedule::new(precedence, lengths);
        let path = schedule.critical_path(&worked);
        let millis = path.iter().filter_map(|&it| estimate(it).or(median));
        let seconds = |millis: u64| millis as f64 / 1_000.0;
        let names = |tasks: &[TaskId]| {
            let names = tasks.iter().map(|&task| graph.tasks[task].name());
            names.map(str::to_owned).collect()
        };
        let unestimated = worked.len() - estimates.len();
        Self {
            name: graph.name.clone(),
            file: String::new(),
            tracker: graph.written.tracker,
            tag: graph.written.tag.clone(),
            from_scratch: graph.written.is_from_scratch,
            graph: graph.written.counts,
            standing: Standing::of(&standings),
            ready: names(&with(TaskStanding::Ready)),
            on_hold: names(&with(TaskStanding::OnHold)),
            critical_path: names(&path),
            critical_path_s: median.map(|_| seconds(millis.sum())),
            useful_team: schedule.most_at_once(&worked),
            unestimated,
            assumed_s: median.filter(|_| unestimated > 0).map(seconds),
            takes: graph.written.assumed.filter(|it| it.1 > 0),
            standings,
        }
    }
}

impl Standing {
    fn of(standings: &Table<TaskId, TaskStanding>) -> Self {
        let count = |wanted| standings.iter().filter(|&&it| it == wanted).count();
        Self {
            finished: count(TaskStanding::Finished),
            in_progress: count(TaskStanding::InProgress),
            ready: count(TaskStanding::Ready),
            waiting: count(TaskStanding::Waiting),
            stuck: count(TaskStanding::Stuck),
            on_hold: count(TaskStanding::OnHold),
            not_work: count(TaskStanding::NotWork),
        }
    }
}

fn can_happen(precedence: &Precedence, stopped: &[EventId]) -> Table<EventId, bool> {
    let mut can_happen = precedence.table(false);
    precedence
        .order
        .iter()
        .for_each(|&it| can_happen[it] = true);
    stopped.iter().for_each(|&it| can_happen[it] = false);
    for &event in &precedence.order {
        if !can_happen[event] {
            let later = precedence.after(event).iter();
            later.for_each(|constraint| can_happen[constraint.to] = false);
        }
    }
    can_happen
}

fn standings(
    graph: &TaskGraph,
    precedence: &Precedence,
    can_happen: &Table<EventId, bool>,
) -> Table<TaskId, TaskStanding> {
    let mut has_to_wait = graph.tasks.map(|task| task.creator.is_some());
    let mut awaits_work = precedence.table(false);
    for &event in &precedence.order {
        for constraint in precedence.after(event) {
            awaits_work[constraint.to] |= event.is_work() || awaits_work[event];
        }
        has_to_wait[event.task()] |= awaits_work[event];
    }
    let standing = |id: TaskId| {
        let task = &graph.tasks[id].definition;
        if graph.is_milestone(id) {
            TaskStanding::Milestone
        } else if task.is_finished() {
            TaskStanding::Finished
        } else if !task.is_work {
            TaskStanding::NotWork
        } else if !can_happen[EventId::work(id)] {
            TaskStanding::Stuck
        } else if task.kind() == Some(Kind::Active) {
            TaskStanding::InProgress
        } else if task.is_on_hold() {
            TaskStanding::OnHold
        } else if has_to_wait[id] {
            TaskStanding::Waiting
        } else {
            TaskStanding::Ready
        }
    };
    graph.tasks.ids().map(standing).collect()
}
