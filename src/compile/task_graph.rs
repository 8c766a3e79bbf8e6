//! Tasks with their edges resolved.

use std::collections::BTreeMap;

use crate::diagnostic::{ADVISED_MAX, Diagnostic, Severity};
use crate::limits::TASKS_MAX;
use crate::model::{EdgeDefinition, Relation, TaskDefinition, TasksDefinition};
use crate::slip::Slip;
use crate::source::{Name, Span};
use crate::table::{Table, define_id};

define_id!(TaskId(u32));

/// It may contain cycles: they are findings, not malformed input.
#[derive(Clone, Debug)]
pub struct TaskGraph {
    /// A name, a path or `chains:CxL`.
    pub name: String,
    pub tasks: Table<TaskId, Task>,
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

/// Who wrote a list of tasks, which decides what an edge to an absent task means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskAuthor {
    /// The name is mistyped.
    Person,
    /// The task was deleted or left out of the export.
    Tracker,
}

impl TaskGraph {
    /// Resolves the edges. Those with an absent end are reported and left out.
    pub fn new(
        definition: &TasksDefinition,
        author: TaskAuthor,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        if let Some(excess) = definition.tasks.get(TASKS_MAX) {
            let message = format!("there are more tasks than the limit of {TASKS_MAX}");
            diagnostics.push(Diagnostic::error(
                "limit-exceeded",
                excess.name.span,
                message,
            ));
            return None;
        }
        let mut graph = Self {
            name: definition.name.value.clone(),
            tasks: Table::default(),
        };
        let mut ids = BTreeMap::new();
        for task in &definition.tasks {
            let name = task.name.value.as_str();
            if let Some(&first) = ids.get(name) {
                diagnostics.push(duplicate(&task.name, &graph.tasks[first]));
            } else {
                ids.insert(name, graph.tasks.push(Task::new(task.clone())));
            }
        }
        // Fewer of them get advice in a large graph, where each costs more.
        let mut advised = (TASKS_MAX / ids.len().max(1)).min(ADVISED_MAX);
        for edge in &definition.edges {
            let ends = [&edge.from, &edge.to].map(|end| ids.get(end.value.as_str()).ok_or(end));
            match ends {
                [Ok(&from), Ok(&to)] => graph.link(edge.relation, from, to),
                [Err(absent), _] | [_, Err(absent)] => {
                    let candidates = ids.keys().copied().take_while(|_| advised > 0);
                    let slip = Slip::among(&absent.value, candidates);
                    advised = advised.saturating_sub(1);
                    diagnostics.push(dangling(edge, absent, slip, author));
                }
            }
        }
        graph.sort_edges();
        Some(graph)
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
        };
        let mut previous = TaskId::default();
        for number in 0..total {
            let value = format!("t{number}");
            let id = graph.tasks.push(Task::new(bare(Name { value, span })));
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

fn bare(name: Name) -> TaskDefinition {
    TaskDefinition {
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
    }
}

fn duplicate(name: &Name, first: &Task) -> Diagnostic {
    let message = format!("task `{}` is declared twice", name.value);
    Diagnostic::error("duplicate-name", name.span, message)
        .subject(&name.value)
        .help("give every task a name of its own, however deeply it is nested")
        .related(first.definition.name.span, "first declared here")
}

fn dangling(
    edge: &EdgeDefinition,
    absent: &Name,
    slip: Option<Slip>,
    author: TaskAuthor,
) -> Diagnostic {
    let name = &absent.value;
    if author == TaskAuthor::Tracker {
        let message = format!("a dependency names task `{name}`, which is not in the file");
        return Diagnostic::error("missing-blocker", edge.span, message)
            .severity(Severity::Warning)
            .subject(name)
            .help("the dependency is left out: remove it, or export that task too");
    }
    let message = format!("there is no task `{name}`");
    let mut error = Diagnostic::error("unknown-name", absent.span, message).subject(name);
    let close = slip.as_ref().and_then(|slip| slip.meant.first());
    error.help = close.map(|close| format!("did you mean `{close}`?"));
    error.slip(slip)
}
