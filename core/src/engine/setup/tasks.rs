//! Where each task starts, which routes it follows, and how long its work takes.

use std::collections::BTreeMap;

use crate::compile::{Labeller, Labels};
use crate::compile::{Machine, Scenario, StateId, TaskId, Trigger};
use crate::engine::Values;
use crate::engine::setup::routes::{ClassId, Routes};
use crate::engine::world::evidence::EvidenceSet;
use crate::model::{ActionTrigger, DurationRange, Kind, TaskDefinition};
use crate::table::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TaskSetup {
    pub start: StateId,
    pub class: ClassId,
    /// The work in one active state that has no `takes` of its own.
    pub work: DurationRange,
    /// How many active states its route passes through.
    pub work_periods: u32,
}

/// Also gives the tasks that start over.
pub fn set_up_tasks(
    scenario: &Scenario,
    routes: &Routes,
    class_of: &Table<TaskId, ClassId>,
    values: Values,
) -> (Table<TaskId, TaskSetup>, Vec<TaskId>) {
    let machine = &scenario.machine;
    let starts = Starts::new(machine);
    let mut restarted = Vec::new();
    let mut tasks = Table::default();
    for (id, task) in scenario.graph.tasks.entries() {
        let start = starts.of(&task.definition);
        restarted.extend(start.is_none().then_some(id));
        let (start, class) = (start.unwrap_or(machine.initial), class_of[id]);
        let plan = routes.find(class, start, None, (EvidenceSet::default(), values));
        let work_periods = routes.plans[plan].work_ahead.max(1);
        let work = task.definition.takes.map_or(scenario.timing.work, |all| {
            share(all, routes.plans[plan].shares_ahead.max(1))
        });
        tasks.push(TaskSetup {
            start,
            class,
            work,
            work_periods,
        });
    }
    (tasks, restarted)
}

fn share(whole: DurationRange, parts: u32) -> DurationRange {
    let parts = u64::from(parts);
    DurationRange::from_millis(whole.shortest.millis / parts, whole.longest.millis / parts)
}

/// Sorts the tasks by the labels that a gate or a role asks about.
pub fn classify(scenario: &Scenario) -> (Table<ClassId, Labels>, Table<TaskId, ClassId>) {
    let machine = &scenario.machine;
    let phases_matter = machine.roles.iter().any(|role| !role.phases.is_empty())
        || machine
            .gates
            .iter()
            .any(|gate| matches!(gate.trigger, Trigger::LeavingPhase(_)))
        || machine
            .actions
            .iter()
            .any(|it| matches!(it.trigger, ActionTrigger::On(Trigger::LeavingPhase(_))));
    let labeller = Labeller::new(machine);
    let mut classes = Table::default();
    let mut ids = BTreeMap::new();
    let class_of = scenario.graph.tasks.map(|task| {
        let mut labels = labeller.labels(&task.definition);
        labels.phase.take_if(|_| !phases_matter);
        *ids.entry(labels)
            .or_insert_with_key(|labels| classes.push(labels.clone()))
    });
    (classes, class_of)
}

/// Maps a tracker's statuses to the workflow's states.
struct Starts<'a> {
    machine: &'a Machine,
    by_name: BTreeMap<&'a str, StateId>,
    done: Option<StateId>,
    dropped: Option<StateId>,
}

impl<'a> Starts<'a> {
    fn new(machine: &'a Machine) -> Self {
        let first = |kind| {
            let of_kind = machine
                .states
                .entries()
                .filter(|(_, state)| state.kind == kind);
            of_kind
                .min_by_key(|(_, state)| state.origin.inherited)
                .map(|(id, _)| id)
        };
        // An inherited state may lie apart from the author's, where no agent would fetch a task.
        let own = machine
            .states
            .entries()
            .filter(|(_, state)| !state.origin.inherited);
        Self {
            machine,
            by_name: own
                .map(|(id, state)| (state.name.as_str(), id))
                .collect::<BTreeMap<_, _>>(),
            done: first(Kind::Done),
            dropped: first(Kind::Dropped),
        }
    }

    /// Gives nothing for a task that has to start over.
    fn of(&self, task: &TaskDefinition) -> Option<StateId> {
        let Some(status) = &task.status else {
            return task.owner.is_none().then_some(self.machine.initial);
        };
        let named = self.by_name.get(status.name.as_str()).copied();
        let named_kind = named.map(|id| self.machine.states[id].kind);
        let kind = status.kind.or(named_kind)?;
        let named = named.filter(|_| named_kind == Some(kind));
        match kind {
            Kind::Done => named.or(self.done),
            Kind::Dropped => named.or(self.dropped).or(self.done),
            Kind::Waiting if task.owner.is_none() => Some(self.machine.initial),
            Kind::Waiting | Kind::Active => None,
        }
    }
}
