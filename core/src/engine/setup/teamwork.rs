//! The tables that a team's declarations compile to: duties, files, markers and affinity groups.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;

use crate::compile::{
    Machine, Occasion, Role, RoleId, Scenario, StateId, TaskGraph, TaskId, WorkMode,
    editing_states, work_modes,
};
use crate::engine::world::evidence::{EvidenceSet, Givable};
use crate::model::{Delivery, Duration, Kind, Marks, Moment};
use crate::table::{Id, Table, define_id};

define_id!(CellId(u32));

#[derive(Debug)]
pub struct Teamwork {
    pub duties: Table<RoleId, WorkMode>,
    pub cells: Table<CellId, NamedCell>,
    /// Has no rows if no task needs one.
    extras: Table<TaskId, Extras>,
    no_extras: Extras,
    /// Whether work in a state changes the task's files.
    pub edits: Table<StateId, bool>,
    /// How many prompts are meant for whoever holds a task that has entered a state.
    pub prompts: Table<StateId, u32>,
    /// The evidence that an agent knows of without an overlay's prompts.
    pub own_evidence: EvidenceSet,
    pub givable: Givable,
    pub assigns: bool,
    pub creates: bool,
    pub has_timeouts: bool,
    /// Whether anything comes between taking a task and working on it, or straight after the work.
    pub has_setup_steps: bool,
}

/// Like a lock, each of these is one agent's at a time.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NamedCell {
    /// The mark on a file.
    Mark(String),
    /// A marker file, which stays its writer's.
    Marker(String),
    /// Tasks that go to the same agent of a role, named after one of them.
    Affinity(RoleId, TaskId),
}

/// What only some tasks have.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Extras {
    /// Those of its files that it shares with another task, if files are marked.
    pub marks: Vec<CellId>,
    pub signals: Vec<CellId>,
    pub awaits: Option<CellId>,
    pub timeout: Option<Duration>,
    pub affinities: Vec<(RoleId, CellId)>,
    pub creates: Vec<TaskId>,
    /// Its own id if it is created at run time, in an order that makes it unlike any other task.
    pub created_as: Option<TaskId>,
}

impl Teamwork {
    pub fn new(scenario: &Scenario) -> Self {
        let machine = &scenario.machine;
        let mut cells = Cells::default();
        let extras = extras(scenario, &mut cells);
        let any = |test: fn(&Extras) -> bool| extras.iter().any(test);
        let creates = any(|task| !task.creates.is_empty());
        let own = machine
            .evidence
            .entries()
            .filter(|(_, evidence)| evidence.origin.overlay.is_none());
        Self {
            duties: work_modes(machine),
            edits: editing_states(machine),
            prompts: prompts_on_entering(machine),
            own_evidence: own.fold(EvidenceSet::default(), |set, (id, _)| set.with(id)),
            givable: Givable::new(machine),
            assigns: machine
                .roles
                .iter()
                .any(|role| !role.duties.assigns.is_empty()),
            creates,
            has_timeouts: any(|task| task.timeout.is_some()),
            has_setup_steps: creates
                || scenario.protocol.prompts == Delivery::Asked
                || any(|task| {
                    !task.marks.is_empty() || !task.signals.is_empty() || task.awaits.is_some()
                }),
            cells: cells.table,
            extras,
            no_extras: Extras::default(),
        }
    }

    pub fn has_affinities(&self) -> bool {
        (self.cells.iter()).any(|cell| matches!(cell, NamedCell::Affinity(..)))
    }

    pub fn extras(&self, task: TaskId) -> &Extras {
        if self.extras.is_empty() {
            &self.no_extras
        } else {
            &self.extras[task]
        }
    }
}

#[derive(Default)]
struct Cells {
    table: Table<CellId, NamedCell>,
    ids: BTreeMap<NamedCell, CellId>,
}

impl Cells {
    fn id(&mut self, cell: NamedCell) -> CellId {
        *self
            .ids
            .entry(cell)
            .or_insert_with_key(|cell| self.table.push(cell.clone()))
    }
}

fn extras(scenario: &Scenario, cells: &mut Cells) -> Table<TaskId, Extras> {
    let (machine, graph) = (&scenario.machine, &scenario.graph);
    let mut extras: BTreeMap<TaskId, Extras> = BTreeMap::new();
    for (id, task) in graph.tasks.entries() {
        if let Some(markers) = &task.definition.markers {
            let mut cell = |name: &String| cells.id(NamedCell::Marker(name.clone()));
            let own = extras.entry(id).or_default();
            own.signals = markers.signals.iter().map(&mut cell).collect();
            (own.awaits, own.timeout) = (markers.awaits.as_ref().map(cell), markers.timeout);
        }
        if let Some(creator) = task.creator {
            extras.entry(id).or_default().created_as = Some(id);
            extras.entry(creator).or_default().creates.push(id);
        }
    }
    let sharing = shared_files(graph);
    if machine
        .practices
        .marks
        .is_some_and(|(marks, _)| marks != Marks::None)
    {
        for (file, tasks) in &sharing {
            let cell = cells.id(NamedCell::Mark((*file).to_owned()));
            tasks
                .iter()
                .for_each(|&task| extras.entry(task).or_default().marks.push(cell));
        }
    }
    for (id, role) in machine.roles.entries() {
        for affinity in affinities(graph, role, &sharing) {
            let cell = cells.id(NamedCell::Affinity(id, affinity[0]));
            affinity
                .iter()
                .for_each(|&task| extras.entry(task).or_default().affinities.push((id, cell)));
        }
    }
    if extras.is_empty() {
        return Table::default();
    }
    graph
        .tasks
        .ids()
        .map(|task| extras.remove(&task).unwrap_or_default())
        .collect()
}

/// The files that more than one task edits.
fn shared_files(graph: &TaskGraph) -> BTreeMap<&str, Vec<TaskId>> {
    let mut sharing: BTreeMap<&str, Vec<TaskId>> = BTreeMap::new();
    for (id, task) in graph.tasks.entries() {
        task.definition
            .files
            .iter()
            .for_each(|file| sharing.entry(file).or_default().push(id));
    }
    sharing.values_mut().for_each(Vec::dedup);
    sharing.retain(|_, tasks| tasks.len() > 1);
    sharing
}

/// The groups of two or more tasks that one agent of the role keeps to itself.
fn affinities(
    graph: &TaskGraph,
    role: &Role,
    sharing: &BTreeMap<&str, Vec<TaskId>>,
) -> Vec<Vec<TaskId>> {
    let duties = &role.duties;
    if !duties.owns_subtree && !duties.batches_files {
        return Vec::new();
    }
    let families = graph
        .tasks
        .entries()
        .flat_map(|(id, task)| task.children.iter().map(move |&child| (id, child)));
    let neighbours = sharing
        .values()
        .flat_map(|tasks| tasks.iter().map(|&task| (tasks[0], task)));
    let mut groups = UnionFind::<usize>::new(graph.tasks.len());
    for (one, other) in families
        .filter(|_| duties.owns_subtree)
        .chain(neighbours.filter(|_| duties.batches_files))
    {
        groups.union(one.index(), other.index());
    }
    let mut affinities: BTreeMap<usize, Vec<TaskId>> = BTreeMap::new();
    graph.tasks.ids().for_each(|task| {
        affinities
            .entry(groups.find_mut(task.index()))
            .or_default()
            .push(task)
    });
    affinities
        .into_values()
        .filter(|affinity| affinity.len() > 1)
        .collect()
}

fn prompts_on_entering(machine: &Machine) -> Table<StateId, u32> {
    let mut prompts = machine.states.map(|_| 0);
    for prompt in &machine.prompts {
        if let Occasion::State(state, Moment::Enter) = prompt.occasion {
            prompts[state] += u32::from(machine.states[state].kind == Kind::Active);
        }
    }
    prompts
}
