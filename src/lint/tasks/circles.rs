//! Finds the groups of tasks that wait for one another, and a short circle in each.

use std::collections::VecDeque;

use crate::compile::{EventId, Precedence, TaskGraph, TaskId, Tie};
use crate::lint::flow;
use crate::model::Relation;
use crate::source::Span;
use crate::table::Table;

pub struct Circle {
    /// Each waits for the next, and the last for the first. There is at least one.
    pub steps: Vec<Step>,
    /// The events on it.
    pub events: Vec<EventId>,
}

pub struct Step {
    pub waiter: TaskId,
    pub awaited: TaskId,
    pub reason: Reason,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Blocker,
    Creator,
    Child,
    Parent,
}

impl Circle {
    pub fn needs_hierarchy(&self) -> bool {
        let mut reasons = self.steps.iter().map(|step| step.reason);
        reasons.any(|reason| matches!(reason, Reason::Child | Reason::Parent))
    }

    /// The names along it, and the first again.
    pub fn route(&self, graph: &TaskGraph) -> String {
        let steps = self.steps.iter().chain(&self.steps[..1]);
        crate::lint::wording::route(steps.map(|step| graph.tasks[step.waiter].name()))
    }
}

impl Step {
    fn of(tie: &Tie) -> Option<Self> {
        let (relation, span) = tie.cause?;
        let reason = match relation {
            Relation::Contains if tie.to.is_work() => Reason::Child,
            Relation::Contains => Reason::Parent,
            Relation::Creates => Reason::Creator,
            _ => Reason::Blocker,
        };
        Some(Self {
            waiter: tie.to.task(),
            awaited: tie.from.task(),
            reason,
            span,
        })
    }

    pub fn describe(&self, graph: &TaskGraph) -> String {
        let [waiter, awaited] = [self.waiter, self.awaited].map(|task| graph.tasks[task].name());
        let relation = match self.reason {
            Reason::Blocker => "waits for",
            Reason::Creator => "is created by",
            Reason::Child => "waits for its child",
            Reason::Parent => "inherits the blockers of its parent",
        };
        format!("`{waiter}` {relation} `{awaited}`")
    }
}

/// Which group of events that all wait for one another an event is in.
type Groups = Table<EventId, u32>;

/// The circles of blockers alone, and then those that would be left once these were broken.
pub fn find(graph: &TaskGraph, precedence: &Precedence) -> Vec<Circle> {
    let open = graph.tasks.ids().filter(|&task| !graph.is_finished(task));
    if precedence.order.len() == 2 * open.count() {
        return Vec::new();
    }
    let is_plain = |tie: &Tie| !matches!(tie.cause, Some((Relation::Contains, _)));
    let (mut circles, plain) = search(precedence, &is_plain);
    let is_left =
        |tie: &Tie| tie.cause.is_none() || !is_plain(tie) || plain[tie.from] != plain[tie.to];
    let (more, _) = search(precedence, &is_left);
    // Parents that contain one another show twice: in what they inherit, and in how they finish.
    let is_echo = |circle: &Circle| circle.steps.iter().all(|it| it.reason == Reason::Parent);
    circles.extend(more.into_iter().filter(|circle| !is_echo(circle)));
    circles
}

/// A circle from each group that some of the ties form, and the group of every event.
fn search(precedence: &Precedence, is_used: &dyn Fn(&Tie) -> bool) -> (Vec<Circle>, Groups) {
    let mut groups: Groups = precedence.table(0);
    let ties = precedence.ties.iter().filter(|tie| is_used(tie));
    let network = flow::graph(groups.len(), ties.map(|tie| (tie.from, tie.to)));
    let mut firsts = Vec::new();
    for (number, events) in (0..).zip(flow::circles::<EventId>(&network)) {
        events.iter().for_each(|&it| groups[it] = number);
        firsts.extend(events.first());
    }
    let mut reached_by = precedence.table(None);
    let is_inside = |tie: &Tie| is_used(tie) && groups[tie.from] == groups[tie.to];
    let circles = (firsts.into_iter())
        .filter_map(|first| shortest(precedence, first, &is_inside, &mut reached_by))
        .collect();
    (circles, groups)
}

/// The shortest circle through an event. Groups share no events, so they can share `reached_by`.
fn shortest<'a>(
    precedence: &'a Precedence,
    first: EventId,
    is_inside: &dyn Fn(&Tie) -> bool,
    reached_by: &mut Table<EventId, Option<&'a Tie>>,
) -> Option<Circle> {
    let mut queue = VecDeque::from([first]);
    while reached_by[first].is_none() {
        for tie in precedence.after(queue.pop_front()?) {
            if is_inside(tie) && reached_by[tie.to].is_none() {
                reached_by[tie.to] = Some(tie);
                queue.push_back(tie.to);
            }
        }
    }
    let earlier = |tie: &&Tie| reached_by[tie.from].filter(|_| tie.from != first);
    let ties: Vec<_> = std::iter::successors(reached_by[first], earlier).collect();
    let mut steps: Vec<_> = ties.iter().filter_map(|tie| Step::of(tie)).collect();
    // A blocker is the likeliest mistake, and the easiest to take away.
    let start = steps.iter().position(|it| it.reason == Reason::Blocker);
    steps.rotate_left(start.unwrap_or(0));
    let events = ties.iter().map(|tie| tie.to).collect();
    Some(Circle { steps, events })
}
