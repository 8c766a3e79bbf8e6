//! A scenario, with the tables that the steps read. Nothing in it changes during a run.

use std::collections::{BTreeMap, BTreeSet};

use super::Record;
use super::edges::Edges;
use super::evidence::{EVIDENCE_MAX, EvidenceSet};
use super::gates::{Gates, Labels};
use super::program::{Instruction, Program};
use super::routes::{ClassId, Routes, Search};
use super::rules::{self, AnyRules, Rules};
use super::team::{AgentId, Crew, Team};
use super::teamwork::{NamedCell, Teamwork};
use super::timeouts::Timeouts;
use crate::compile::{Checked, Machine, OwnProperty, Scenario, StateId, TaskId, Trigger};
use crate::limits::SITUATIONS_MAX;
use crate::model::{
    DurationRange, Fault, Frequency, Keyword, Kind, Property, Scope, TaskDefinition,
};
use crate::ordered::{Collect, SortStably};
use crate::table::Table;

/// The tasks that the whole team can hold at once.
const HANDS_MAX: usize = 100_000;
/// The records in all the agents' copies of the store.
const COPIED_RECORDS_MAX: usize = 10_000_000;
const PROTOCOL_STAGES_MAX: usize = 1_000;

#[derive(Debug)]
pub struct Setup {
    pub scenario: Scenario,
    pub team: Team,
    pub tasks: Table<TaskId, TaskSetup>,
    /// The tasks that were held, or in an unknown state, and start over.
    pub restarted: Vec<TaskId>,
    pub program: Program,
    pub timeouts: Timeouts,
    pub teamwork: Teamwork,
    pub(super) rules: AnyRules,
    pub(super) gates: Gates,
    pub(super) routes: Routes,
    pub(super) edges: Edges,
    pub(super) states: Table<StateId, StateSetup>,
    pub(super) claims_max: Table<AgentId, u32>,
    pub(super) copies_store: bool,
    pub(super) has_messages: bool,
    /// Whether a task in an open queue may still be no use to a particular agent.
    pub(super) sifts_offers: bool,
    /// The sets of tasks that a property treats differently from the rest.
    distinctions: Vec<BTreeSet<TaskId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TaskSetup {
    pub start: StateId,
    pub class: ClassId,
    /// The work in one active state.
    pub work: DurationRange,
    /// How many active states its route passes through.
    pub work_periods: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct StateSetup {
    pub holds_back: bool,
    pub finished: bool,
}

/// A scenario that is past one of the engine's limits.
#[derive(Debug, thiserror::Error)]
pub enum TooLarge {
    #[error(
        "the workflow has {0} kinds of evidence, over the limit of {EVIDENCE_MAX} for a run: leave out some overlays"
    )]
    Evidence(usize),
    #[error(
        "a task can be in more situations than the limit of {SITUATIONS_MAX}: use fewer roles, gate tags or optional pieces of evidence"
    )]
    Situations,
    #[error(
        "the team could hold more tasks at once than the limit of {HANDS_MAX}: lower the roles' limits"
    )]
    Hands,
    #[error(
        "with `write all` the agents would copy more records than the limit of {COPIED_RECORDS_MAX}: use fewer agents or tasks"
    )]
    Copies,
    #[error(
        "the protocol has more steps than the limit of {PROTOCOL_STAGES_MAX}: group some in `atomic`"
    )]
    Stages,
}

impl Setup {
    pub fn new(scenario: Scenario) -> Result<Self, TooLarge> {
        let machine = &scenario.machine;
        let rules = rules::for_scenario(&scenario);
        if machine.evidence.len() > EVIDENCE_MAX {
            return Err(TooLarge::Evidence(machine.evidence.len()));
        }
        let teamwork = Teamwork::new(&scenario);
        let program = Program::new(&scenario, &teamwork);
        let copies_store = program.uses(Instruction::Write(Scope::All));
        check_limits(&scenario, &rules, &program, copies_store)?;

        let team = Team::new(&scenario, &rules);
        let gates = Gates::new(machine, rules.finishing_leaves_phase());
        let (classes, class_of) = classify(&scenario);
        let leases = scenario.protocol.lease.is_some();
        let search = Search {
            machine,
            gates: &gates,
            rules: &rules,
            team: &team,
            posts: &teamwork.posts,
            leases,
        };
        let routes = search.routes(classes).ok_or(TooLarge::Situations)?;

        let (tasks, restarted) = set_up_tasks(&scenario, &routes, &class_of);
        let states = machine.states.entries().map(|(id, state)| StateSetup {
            holds_back: rules.holds_back(machine, id),
            finished: state.kind.is_finished(),
        });
        let hands = team.hands.len();
        Ok(Self {
            timeouts: Timeouts::new(&scenario, &program, &teamwork, &routes, &tasks, hands),
            sifts_offers: sifts_offers(&team, &teamwork, &program),
            has_messages: program.sends_messages() || !scenario.protocol.wake.by_polling,
            edges: Edges::new(&scenario.graph),
            states: states.collect(),
            distinctions: distinctions(&scenario),
            claims_max: team
                .agents
                .map(|agent| rules.claims_max(&machine.roles[agent.role])),
            scenario,
            team,
            tasks,
            restarted,
            teamwork,
            program,
            rules,
            gates,
            routes,
            copies_store,
        })
    }

    #[inline]
    pub fn machine(&self) -> &Machine {
        &self.scenario.machine
    }

    /// How often a fault may strike in one run.
    pub fn budget(&self, fault: Fault) -> u8 {
        let budget = self
            .scenario
            .faults
            .iter()
            .find(|budget| budget.fault == fault);
        budget.map_or(0, |budget| budget.count)
    }

    /// The budget of a fault that is a step of its own. A race only reorders the others.
    pub(super) fn budget_of_steps(&self, fault: Fault) -> u8 {
        if fault == Fault::Race {
            0
        } else {
            self.budget(fault)
        }
    }

    /// Whether the record is of a task that exists and is not finished.
    #[inline]
    pub(super) fn is_open(&self, record: Record) -> bool {
        !record.is_absent && !self.states[record.state].finished
    }

    /// The standard properties, then the scenario's own.
    pub fn properties(&self) -> impl Iterator<Item = Checked> + use<> {
        let standard = Property::ALL.iter().copied().map(Checked::Standard);
        standard.chain(self.scenario.properties.ids().map(Checked::Own))
    }

    /// Whether a property is a `sometimes`, which no single run can violate.
    pub fn needs_witness(&self, property: Checked) -> bool {
        matches!(property, Checked::Own(id) if self.scenario.properties[id].frequency == Frequency::Sometimes)
    }

    pub fn property_name(&self, property: Checked) -> &str {
        match property {
            Checked::Standard(property) => property.name(),
            Checked::Own(id) => &self.scenario.properties[id].name.value,
        }
    }

    /// All that the engine can tell about a task, apart from its edges.
    pub fn task_key(&self, task: TaskId) -> impl Ord + use<> {
        let crews: Vec<_> = self
            .team
            .crews
            .iter()
            .map(|crew| crew.can_do(task))
            .collect();
        let singled_out: Vec<_> = self
            .distinctions
            .iter()
            .map(|tasks| tasks.contains(&task))
            .collect();
        (
            self.tasks[task],
            crews,
            singled_out,
            self.teamwork.extras(task).clone(),
        )
    }

    pub fn task_name(&self, task: TaskId) -> &str {
        self.scenario.graph.tasks[task].name()
    }

    pub fn agent_name(&self, agent: AgentId) -> &str {
        &self.team.agents[agent].name
    }

    pub fn state_name(&self, state: StateId) -> &str {
        &self.machine().states[state].name
    }

    #[inline]
    pub(super) fn labels(&self, task: TaskId) -> &Labels {
        &self.routes.classes[self.tasks[task].class]
    }
}

/// Also gives the tasks that start over.
fn set_up_tasks(
    scenario: &Scenario,
    routes: &Routes,
    class_of: &Table<TaskId, ClassId>,
) -> (Table<TaskId, TaskSetup>, Vec<TaskId>) {
    let machine = &scenario.machine;
    let starts = Starts::new(machine);
    let mut restarted = Vec::new();
    let mut tasks = Table::default();
    for (id, task) in scenario.graph.tasks.entries() {
        let start = starts.of(&task.definition);
        restarted.extend(start.is_none().then_some(id));
        let (start, class) = (start.unwrap_or(machine.initial), class_of[id]);
        let plan = routes.find(class, start, None, EvidenceSet::default());
        let work_periods = routes.plans[plan].work_ahead.max(1);
        let work = task
            .definition
            .takes
            .map_or(scenario.timing.work, |all| share(all, work_periods));
        tasks.push(TaskSetup {
            start,
            class,
            work,
            work_periods,
        });
    }
    (tasks, restarted)
}

fn check_limits(
    scenario: &Scenario,
    rules: &AnyRules,
    program: &Program,
    copies_store: bool,
) -> Result<(), TooLarge> {
    let hands = Team::hands_needed(scenario, rules);
    if hands > HANDS_MAX {
        Err(TooLarge::Hands)
    } else if copies_store && hands.saturating_mul(scenario.graph.tasks.len()) > COPIED_RECORDS_MAX
    {
        Err(TooLarge::Copies)
    } else if program.all_stages().count() > PROTOCOL_STAGES_MAX {
        Err(TooLarge::Stages)
    } else {
        Ok(())
    }
}

fn sifts_offers(team: &Team, teamwork: &Teamwork, program: &Program) -> bool {
    let has_bundles = teamwork
        .cells
        .iter()
        .any(|cell| matches!(cell, NamedCell::Bundle(..)));
    let leads_with_many_hands = team
        .hands
        .iter()
        .any(|owner| owner.hands > 1 && teamwork.posts[owner.role].leads);
    let is_choosy = !program.assign_writes()
        || leads_with_many_hands
        || !team.crews.iter().all(Crew::can_do_all);
    has_bundles || teamwork.assigns && is_choosy
}

fn distinctions(scenario: &Scenario) -> Vec<BTreeSet<TaskId>> {
    let watched = scenario.circumstances.watched.iter().copied().collect_set();
    scenario
        .properties
        .iter()
        .flat_map(OwnProperty::distinctions)
        .chain([watched])
        .collect()
}

fn share(whole: DurationRange, parts: u32) -> DurationRange {
    let parts = u64::from(parts);
    DurationRange::from_millis(whole.shortest.millis / parts, whole.longest.millis / parts)
}

/// Sorts the tasks by the labels that a gate or a role asks about.
fn classify(scenario: &Scenario) -> (Table<ClassId, Labels>, Table<TaskId, ClassId>) {
    let machine = &scenario.machine;
    let phases_matter = machine.roles.iter().any(|role| !role.phases.is_empty())
        || machine
            .gates
            .iter()
            .any(|gate| matches!(gate.trigger, Trigger::LeavingPhase(_)));
    let phases = machine
        .phases
        .entries()
        .map(|(id, phase)| (&phase.name, id))
        .collect_map();
    let tags = machine
        .tags
        .entries()
        .map(|(id, tag)| (tag, id))
        .collect_map();
    let mut classes = Table::default();
    let mut ids = BTreeMap::new();
    let class_of = scenario.graph.tasks.map(|task| {
        let phase = task.definition.phase.as_ref().filter(|_| phases_matter);
        let mut labels = Labels {
            phase: phase.and_then(|name| phases.get(name).copied()),
            tags: task
                .definition
                .tags
                .iter()
                .filter_map(|name| tags.get(name).copied())
                .collect(),
        };
        labels.tags.sort_stably();
        labels.tags.dedup();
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
                .collect_map(),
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
