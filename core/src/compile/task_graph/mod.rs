//! Tasks with their edges resolved.

mod holds;
mod lower;
mod precedence;
mod resolve;
mod schedule;
mod steps;

pub use self::precedence::{Constraint, EventId, Precedence};
pub use self::schedule::Schedule;

use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::limits::TASKS_MAX;
use crate::model::{
    Date, DurationRange, Rejection, Relation, TaskDefinition, TasksDefinition, Tracker,
};
use crate::source::{Name, Span};
use crate::table::{Id, Table, define_id};

define_id!(TaskId(u32));

/// It may contain cycles: they are findings, not malformed input.
#[derive(Clone, Debug)]
pub struct TaskGraph {
    /// A name, a path or `chains:CxL`.
    pub name: String,
    pub tasks: Table<TaskId, Task>,
    /// It is empty for chains, which nobody wrote.
    pub written: Written,
}

/// What reports need besides the plain edges: where each came from, and what was left out.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// Where the list is defined.
    pub place: Option<Span>,
    pub tracker: Option<Tracker>,
    pub tag: Option<String>,
    pub is_from_scratch: bool,
    pub counts: GraphCounts,
    /// The edges that bear on the work that is left.
    pub links: Vec<Link>,
    pub flaws: Vec<Flaw>,
    pub rejections: Vec<Rejection>,
    /// The listing leaves out finished tasks, so the blockers that it lacks were taken for those.
    pub omits_finished: bool,
    /// Whether some unfinished task is deferred until a date, so that the day matters.
    pub has_dates: bool,
    /// The day by which those dates were judged. Without one, all of them lie ahead.
    pub today: Option<Date>,
    /// How many tasks at the end of the table are milestones, which the list does not have.
    pub milestones: usize,
    /// How many tasks were marked as finished to leave them out.
    pub left_out: usize,
    /// What `--takes` gave the tasks that had no estimate, and how many those were.
    pub assumed: Option<(DurationRange, usize)>,
}

/// What is taken to be true of a list's progress.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// Every task is new, and has no holder.
    pub from_scratch: bool,
    pub today: Option<Date>,
}

/// The tasks and edges as the file has them, whatever their statuses.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct GraphCounts {
    pub tasks: usize,
    pub blocking_edges: usize,
    pub parent_child_edges: usize,
    /// Edges with an end that is not in the list. The other counts leave them out.
    pub dangling_references: usize,
}

impl std::ops::Add for GraphCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            tasks: self.tasks + other.tasks,
            blocking_edges: self.blocking_edges + other.blocking_edges,
            parent_child_edges: self.parent_child_edges + other.parent_child_edges,
            dangling_references: self.dangling_references + other.dangling_references,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub relation: Relation,
    pub from: TaskId,
    pub to: TaskId,
    pub span: Span,
}

/// An edge into a task that does not do what it seems to.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub task: TaskId,
    pub span: Span,
    pub kind: FlawKind,
    /// The task waits for ever. To the engine, it is then its own blocker.
    pub stops: bool,
}

#[derive(Clone, Debug)]
pub enum FlawKind {
    AbsentBlocker {
        name: String,
        /// A task that exists, and that the same words could name.
        other_reading: Option<TaskId>,
    },
    AbsentParent(String),
    /// This blocker is finished, and its tracker does not release the task.
    KeepsBlocking(TaskId),
    /// This task claims to be a blocker, and the tracker does not look there.
    OneSided(TaskId),
    /// The edge from this task has a type to which the tracker gives no meaning.
    IgnoredType(TaskId),
    /// The blocker belongs to another project.
    External(String),
    /// The task is done, and this blocker is not.
    FinishedEarly(TaskId),
    /// The plan's steps do not put this blocker before the task.
    AgainstSteps(TaskId),
    /// The edge from this task was only inferred, and is left out because it closes a circle.
    InferredCircle(TaskId),
}

/// Each list is sorted and has no repeats.
#[derive(Clone, Debug)]
pub struct Task {
    pub definition: TaskDefinition,
    pub blockers: Vec<TaskId>,
    pub dependents: Vec<TaskId>,
    pub parents: Vec<TaskId>,
    pub children: Vec<TaskId>,
    /// The task whose holder creates this one.
    pub creator: Option<TaskId>,
}

impl Task {
    fn new(definition: TaskDefinition) -> Self {
        Self {
            definition,
            blockers: Vec::new(),
            dependents: Vec::new(),
            parents: Vec::new(),
            children: Vec::new(),
            creator: None,
        }
    }

    pub fn name(&self) -> &str {
        &self.definition.name.value
    }
}

impl TaskGraph {
    /// Resolves the edges and lowers them to plain ones.
    pub fn new(
        definition: &TasksDefinition,
        progress: Progress,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let graph = resolve::resolve(definition, progress, diagnostics).and_then(lower::lower);
        let mut graph = graph.map_err(|error| diagnostics.push(*error)).ok()?;
        let links = std::mem::take(&mut graph.written.links);
        for link in &links {
            graph.link(link.relation, link.from, link.to);
        }
        graph.written.links = links;
        let stops = graph.written.flaws.iter().filter(|flaw| flaw.stops);
        for task in stops.map(|flaw| flaw.task).collect::<Vec<_>>() {
            graph.link(Relation::Blocks, task, task);
        }
        graph.sort_edges();
        graph.pass_holds_to_children();
        Some(graph)
    }

    pub fn is_finished(&self, task: TaskId) -> bool {
        self.tasks[task].definition.is_finished()
    }

    /// Whether it only marks the end of a step of a plan.
    pub fn is_milestone(&self, task: TaskId) -> bool {
        task.index() >= self.tasks.len() - self.written.milestones
    }

    /// Whether an agent has yet to spend time on it. A parent rolls up when its last child finishes.
    pub fn needs_work(&self, task: TaskId) -> bool {
        let Task {
            definition,
            children,
            ..
        } = &self.tasks[task];
        definition.is_work
            && !definition.is_finished()
            && children.iter().all(|&it| self.is_finished(it))
    }

    /// Gives this duration to each task that needs work and has no estimate.
    pub fn assume(&mut self, takes: DurationRange) {
        let mut count = 0;
        for task in self.tasks.ids() {
            if self.tasks[task].definition.takes.is_none() && !self.is_finished(task) {
                self.tasks[task].definition.takes = Some(takes);
                count += usize::from(self.needs_work(task));
            }
        }
        self.written.assumed = Some((takes, count));
    }

    /// The name of a blocker for which a task waits for ever.
    pub fn endless_blocker(&self, task: TaskId) -> Option<&str> {
        let mut flaws = self.written.flaws.iter();
        match &flaws.find(|flaw| flaw.stops && flaw.task == task)?.kind {
            FlawKind::AbsentBlocker { name, .. } => Some(name),
            &FlawKind::KeepsBlocking(blocker) => Some(self.tasks[blocker].name()),
            _ => None,
        }
    }

    /// Independent chains of equal length, named `t0`, `t1` and so on, chain by chain.
    pub fn chains(count: u64, length: u64, span: Span) -> Result<Self, Box<Diagnostic>> {
        let name = format!("chains:{count}x{length}");
        let total = count.saturating_mul(length);
        if total == 0 {
            let message = format!("`{name}` has no tasks");
            let error = Diagnostic::error("invalid-definition", span, message);
            return Err(error
                .help("give at least one chain of one task, as in `chains:1x1`")
                .into());
        }
        if total > TASKS_MAX as u64 {
            let message = format!("`{name}` has more tasks than the limit of {TASKS_MAX}");
            return Err(Diagnostic::error("limit-exceeded", span, message).into());
        }
        let mut graph = Self {
            name,
            tasks: Table::default(),
            written: Written::default(),
        };
        let mut previous = TaskId::default();
        for number in 0..total {
            let value = format!("t{number}");
            let id = graph
                .tasks
                .push(Task::new(TaskDefinition::new(Name { value, span })));
            if number % length != 0 {
                graph.link(Relation::Blocks, previous, id);
            }
            previous = id;
        }
        Ok(graph)
    }

    fn link(&mut self, relation: Relation, from: TaskId, to: TaskId) {
        match relation {
            Relation::Blocks => {
                self.tasks[from].dependents.push(to);
                self.tasks[to].blockers.push(from);
            }
            Relation::Creates => self.tasks[to].creator = Some(from),
            Relation::Contains => {
                self.tasks[from].children.push(to);
                self.tasks[to].parents.push(from);
            }
            _ => unreachable!("{relation:?} has been lowered"),
        }
    }

    fn sort_edges(&mut self) {
        for task in self.tasks.iter_mut() {
            let (before, after) = (&mut task.blockers, &mut task.dependents);
            for list in [before, after, &mut task.parents, &mut task.children] {
                list.sort_unstable();
                list.dedup();
            }
        }
    }
}
