//! Gives each task an id, and finds the two ends of each edge.

use std::collections::{BTreeMap, BTreeSet};

use super::{Flaw, FlawKind, GraphCounts, Link, Progress, Task, TaskGraph, TaskId, Written};
use crate::diagnostic::{ADVISED_MAX, Diagnostic, Severity};
use crate::limits::{DEPENDENCIES_MAX, TASKS_MAX, too_many};
use crate::model::{
    DurationRange, EdgeDefinition, Export, Hold, Relation, TaskDefinition, TasksDefinition, Tracker,
};
use crate::source::Name;
use crate::table::Table;
use crate::typo::Typo;

type Ids<'a> = BTreeMap<&'a str, TaskId>;

/// A graph whose links are as they were written, and whose tasks have no edges yet.
pub fn resolve(
    definition: &TasksDefinition,
    progress: Progress,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<TaskGraph, Box<Diagnostic>> {
    if let Some(excess) = definition.tasks.get(TASKS_MAX) {
        return Err(too_many("tasks", TASKS_MAX, excess.name.span).into());
    }
    if let Some(excess) = definition.edges.get(DEPENDENCIES_MAX) {
        return Err(too_many("dependencies", DEPENDENCIES_MAX, excess.span).into());
    }
    let export = definition.export.as_ref();
    let mut graph = TaskGraph {
        name: definition.name.value.clone(),
        tasks: Table::default(),
        written: Written {
            place: Some(definition.name.span),
            tracker: export.map(|it| it.tracker),
            tag: export.and_then(|it| it.tag.clone()),
            is_from_scratch: progress.from_scratch,
            today: progress.today,
            rejections: export.map_or_else(Vec::new, |it| it.rejections.clone()),
            omits_finished: export.is_some_and(|it| it.omits_finished),
            ..Written::default()
        },
    };
    let ids = add_tasks(&mut graph, &definition.tasks, diagnostics);

    // Fewer of them get advice in a large graph, where each costs more.
    let mut advised = (TASKS_MAX / ids.len().max(1)).min(ADVISED_MAX);
    let mut dangling = BTreeSet::new();
    for edge in &definition.edges {
        let EdgeDefinition { relation, span, .. } = *edge;
        let ends = [&edge.from, &edge.to].map(|end| ids.get(end.value.as_str()).ok_or(end));
        match (ends, export) {
            ([Ok(&from), Ok(&to)], _) => graph.written.links.push(Link {
                relation,
                from,
                to,
                span,
            }),
            ([Err(absent), _] | [_, Err(absent)], None) => {
                let candidates = ids.keys().copied().take_while(|_| advised > 0);
                diagnostics.push(unknown(
                    absent,
                    Typo::among_names(&absent.value, candidates),
                ));
                advised = advised.saturating_sub(1);
            }
            (_, Some(_)) if relation == Relation::SeemsToBlock => {}
            ([_, to], Some(export)) => {
                let is_nesting = relation == Relation::Contains;
                dangling.insert((is_nesting, &edge.from.value, &edge.to.value));
                let has_effect = relation != Relation::ClaimsToBlock;
                let waiter = to.ok().filter(|&&to| has_effect && !graph.is_finished(to));
                if let Some(&task) = waiter {
                    add_absent_end(&mut graph, edge, task, export, &ids);
                }
            }
        }
    }
    graph.written.counts = GraphCounts {
        tasks: graph.tasks.len(),
        blocking_edges: distinct(&graph, |it| {
            !matches!(
                it,
                Relation::Contains | Relation::Creates | Relation::SeemsToBlock
            )
        }),
        parent_child_edges: distinct(&graph, |it| it == Relation::Contains),
        dangling_references: dangling.len(),
    };
    Ok(graph)
}

fn add_tasks<'a>(
    graph: &mut TaskGraph,
    tasks: &'a [TaskDefinition],
    diagnostics: &mut Vec<Diagnostic>,
) -> Ids<'a> {
    let tracker = graph.written.tracker;
    let mut ids = Ids::new();
    for written in tasks {
        let mut task = written.clone();
        if graph.written.is_from_scratch {
            (task.status, task.owner) = (None, None);
        }
        if let Some(Hold::Until(date)) = task.hold {
            let is_moot = graph.written.is_from_scratch || task.is_finished();
            graph.written.has_dates |= !is_moot;
            if is_moot || graph.written.today.is_some_and(|today| date <= today) {
                task.hold = None;
            }
        }
        if !task.is_work {
            task.takes = Some(DurationRange::from_millis(0, 0));
        }
        let next = graph.tasks.next_id();
        let id = *ids.entry(&written.name.value).or_insert(next);
        if id != next {
            diagnostics.push(duplicate(&task.name, &graph.tasks[id], tracker));
        }
        if id == next || tracker.is_some_and(Tracker::later_rows_win) {
            graph.tasks.put(id, Task::new(task));
        }
    }
    ids
}

fn distinct(graph: &TaskGraph, is_counted: fn(Relation) -> bool) -> usize {
    let links = graph.written.links.iter();
    let counted = links.filter(|link| is_counted(link.relation));
    let mut pairs: Vec<_> = counted.map(|link| (link.from, link.to)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs.len()
}

fn add_absent_end(
    graph: &mut TaskGraph,
    edge: &EdgeDefinition,
    task: TaskId,
    export: &Export,
    ids: &Ids,
) {
    let (name, tracker) = (edge.from.value.clone(), export.tracker);
    let readings = &export.other_readings;
    let reading = readings.binary_search_by_key(&edge.span, |it| it.span).ok();
    let is_blocker = edge.relation != Relation::Contains;
    let is_external = is_blocker && tracker.is_beads() && name.starts_with("external:");
    let kind = match edge.relation {
        _ if is_external => FlawKind::External(name),
        _ if export.omits_finished => return,
        Relation::Contains => FlawKind::AbsentParent(name),
        _ => FlawKind::AbsentBlocker {
            name,
            other_reading: reading.and_then(|at| ids.get(&*readings[at].value).copied()),
        },
    };
    // Claude Code lists such a task as blocked, though it grants a claim that names it.
    if is_external || tracker == Tracker::ClaudeCode {
        graph.tasks[task]
            .definition
            .hold
            .get_or_insert(Hold::Outside);
    }
    graph.written.flaws.push(Flaw {
        task,
        span: edge.span,
        kind,
        stops: edge.relation == Relation::Blocks
            && !is_external
            && tracker.waits_for_absent_blockers(),
    });
}

/// Merges leave repeats in trackers' files, and the trackers carry on.
fn duplicate(name: &Name, earlier: &Task, tracker: Option<Tracker>) -> Diagnostic {
    let (severity, help) = match tracker {
        None | Some(Tracker::TaskGraphMcp) => (
            Severity::Error,
            "give every task a name of its own, however deeply it is nested",
        ),
        Some(tracker) if tracker.later_rows_win() => (
            Severity::Warning,
            "the last one is used, with the dependencies of all: remove the others",
        ),
        Some(_) => (
            Severity::Warning,
            "the first one is used, with the dependencies of all: give each an id of its own",
        ),
    };
    let message = format!("task `{}` is declared twice", name.value);
    Diagnostic::error("duplicate-name", name.span, message)
        .severity(severity)
        .subject(&name.value)
        .help(help)
        .related(earlier.definition.name.span, "first declared here")
}

fn unknown(absent: &Name, typo: Option<Typo>) -> Diagnostic {
    let message = format!("there is no task `{}`", absent.value);
    let mut error = Diagnostic::error("unknown-name", absent.span, message).subject(&absent.value);
    let close = typo.as_ref().and_then(|typo| typo.meant.first());
    error.help = close.map(|close| format!("did you mean `{close}`?"));
    error.typo(typo)
}
