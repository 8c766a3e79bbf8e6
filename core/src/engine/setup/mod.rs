//! A scenario, with the tables that the steps read. Nothing in it changes during a run.

mod actions;
mod capacity;
mod counts;
mod edges;
mod filters;
pub mod program;
pub mod routes;
mod states;
mod tasks;
pub mod team;
pub mod teamwork;
mod variables;

use std::collections::BTreeSet;

pub use self::tasks::TaskSetup;

use self::actions::Actions;
use self::capacity::{TooLarge, check_limits};
use self::counts::Counts;
use self::filters::{Filters, offers_vary_by_agent};
use self::states::{StateSetup, set_up_states};
use self::tasks::{classify, set_up_tasks};
use self::variables::Variables;
use crate::compile::Labels;
use crate::compile::{
    Abstraction, Machine, OwnProperty, PropertyId, RoleId, Scenario, StateId, TaskId,
};
use crate::engine::Record;
use crate::engine::setup::edges::Edges;
use crate::engine::setup::program::{Instruction, Program};
use crate::engine::setup::routes::{Routes, Search};
use crate::engine::setup::team::{AgentId, Group, Team};
use crate::engine::setup::teamwork::Teamwork;
use crate::engine::store::gates::Gates;
use crate::engine::store::rules::{self, AnyRules, Rules};
use crate::engine::world::evidence::EVIDENCE_MAX;
use crate::model::{
    Duration, DurationRange, Fault, Frequency, Keyword, Property, Routing, Scope, VariableHolder,
};
use crate::table::Table;

#[derive(Debug)]
pub struct Setup {
    pub scenario: Scenario,
    pub team: Team,
    pub tasks: Table<TaskId, TaskSetup>,
    /// The tasks that were held, or in an unknown state, and start over.
    pub restarted: Vec<TaskId>,
    pub program: Program,
    pub variables: Variables,
    pub actions: Actions,
    pub(super) counts: Counts,
    /// Whether the scenario says `routes any`.
    pub agents_stray: bool,
    pub has_outcomes: bool,
    pub teamwork: Teamwork,
    pub(super) rules: AnyRules,
    pub(super) gates: Gates,
    pub(super) routes: Routes,
    pub(super) edges: Edges,
    pub(super) states: Table<StateId, StateSetup>,
    pub(super) claims_max: Table<AgentId, u32>,
    pub(super) copies_store: bool,
    pub has_messages: bool,
    pub(super) has_locks: bool,
    /// Whether a lock or a stall can stop a slot in its work or in an operation.
    pub(super) may_suspend_slots: bool,
    pub(super) filters: Filters,
    /// Whether every agent can do every task, and no task is kept for a particular one.
    pub(super) agents_are_unrestricted: bool,
    /// Whether each role does the work on a task that it holds in each state.
    works_in: Table<RoleId, Table<StateId, bool>>,
    /// The sets of tasks that a property treats differently from the rest.
    distinctions: Vec<BTreeSet<TaskId>>,
}

impl Setup {
    pub fn new(mut scenario: Scenario) -> Result<Self, TooLarge> {
        let mut counts = Counts::new(&mut scenario);
        let machine = &scenario.machine;
        if machine.evidence.len() > EVIDENCE_MAX {
            return Err(TooLarge::Evidence(machine.evidence.len()));
        }
        let rules = rules::for_scenario(&scenario);
        let teamwork = Teamwork::new(&scenario);
        let program = Program::new(&scenario, &teamwork);
        let copies_store = program.uses(Instruction::Write(Scope::All));
        check_limits(&scenario, &rules, &program, copies_store)?;

        let team = Team::new(&scenario, &rules);
        let gates = Gates::new(machine);
        let abstraction = Abstraction::without_agents(machine);
        let variables = Variables::new(machine, team.agents.len(), &abstraction.tracked)?;
        let (classes, class_of) = classify(&scenario);
        let leases = scenario.protocol.lease.is_some();
        let search = Search {
            machine,
            gates: &gates,
            rules: &rules,
            team: &team,
            duties: &teamwork.duties,
            leases,
            variables: &variables,
            abstraction,
        };
        let routes = search.routes(classes).ok_or(TooLarge::Situations)?;

        let (tasks, restarted) = set_up_tasks(
            &scenario,
            &routes,
            &class_of,
            variables.first(machine, VariableHolder::Task),
        );
        let has_outcomes = machine.states.iter().any(|state| state.has_outcomes());
        let offers_vary = offers_vary_by_agent(&team, &teamwork, &program);
        let states = set_up_states(machine, &rules, &gates, &teamwork);
        let has_locks = program.all_stages().any(|stage| !stage.locks.is_empty());
        Ok(Self {
            agents_are_unrestricted: !teamwork.has_affinities()
                && team.groups.iter().all(Group::can_do_all),
            works_in: works_in(machine, &teamwork),
            actions: Actions::new(machine, &mut counts)?,
            counts,
            variables,
            agents_stray: scenario.routes == Some(Routing::Any),
            has_outcomes,
            filters: Filters::new(machine, &gates, &routes, offers_vary),
            has_messages: program.sends_messages() || !scenario.protocol.wake.by_polling,
            has_locks,
            may_suspend_slots: has_locks
                || scenario.faults.iter().any(|it| it.fault == Fault::Stall),
            edges: Edges::new(&scenario.graph),
            states,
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
    pub fn budget_of_steps(&self, fault: Fault) -> u8 {
        if fault == Fault::Race {
            0
        } else {
            self.budget(fault)
        }
    }

    /// The longest lease, patience with a lock, wait for a marker file or delay of an action.
    pub fn longest_timeout(&self) -> Duration {
        let markers = self
            .tasks
            .ids()
            .filter_map(|it| self.teamwork.extras(it).timeout);
        let locks = [Scope::Task, Scope::All].map(|scope| self.program.patience(scope));
        let all = markers
            .chain(locks.concat())
            .chain(self.scenario.protocol.lease)
            .chain(
                self.machine()
                    .actions
                    .iter()
                    .flat_map(|it| it.delay())
                    .copied(),
            );
        all.max().unwrap_or_default()
    }

    /// Whether the record is of a task that exists and is not finished.
    #[inline]
    pub(super) fn is_open(&self, record: Record) -> bool {
        !record.is_absent && !self.states[record.state].finished
    }

    /// Whether an agent of the role does the work on a task that it holds in this state.
    #[inline(always)]
    pub(super) fn works_in(&self, role: RoleId, state: StateId) -> bool {
        self.works_in[role][state]
    }

    /// Whether some property has to be judged anew after each change to a record.
    pub(super) fn has_conditions(&self) -> bool {
        !self.scenario.circumstances.watched.is_empty() || !self.scenario.properties.is_empty()
    }

    /// The standard properties, then the scenario's own.
    pub fn properties(&self) -> impl Iterator<Item = PropertyId> + use<> {
        let standard = Property::ALL.iter().copied().map(PropertyId::Standard);
        standard.chain(self.scenario.properties.ids().map(PropertyId::Own))
    }

    /// Whether a property is a `sometimes`, which no single run can violate.
    pub fn needs_witness(&self, property: PropertyId) -> bool {
        matches!(property, PropertyId::Own(id) if self.scenario.properties[id].frequency == Frequency::Sometimes)
    }

    /// Whether a property asks that something can always still happen: `finishes`, or an `eventually`.
    pub fn is_goal(&self, property: PropertyId) -> bool {
        match property {
            PropertyId::Own(id) => self.scenario.properties[id].frequency == Frequency::Eventually,
            standard => standard == PropertyId::FINISHES,
        }
    }

    pub fn goals(&self) -> impl Iterator<Item = PropertyId> {
        self.properties().filter(|&property| self.is_goal(property))
    }

    /// How long one period of work on the task takes in a state.
    #[inline(always)]
    pub fn work(&self, task: TaskId, state: StateId) -> DurationRange {
        let own = self.machine().states[state].takes.as_ref();
        own.map_or(self.tasks[task].work, |takes| takes.value)
    }

    /// How long the world outside takes to move a task out of a state.
    pub fn time_until_outcome(&self, state: StateId) -> DurationRange {
        let own = self.machine().states[state].takes.as_ref();
        own.map_or(self.scenario.timing.step, |takes| takes.value)
    }

    /// Whether the protocol or an action takes such a lock.
    pub fn uses_lock(&self, scope: Scope) -> bool {
        self.program.uses(Instruction::Lock(scope))
            || program::action_locks(self.machine()).any(|lock| lock.0 == scope)
    }

    pub fn property_name(&self, property: PropertyId) -> &str {
        match property {
            PropertyId::Standard(property) => property.name(),
            PropertyId::Own(id) => &self.scenario.properties[id].name.value,
        }
    }

    /// All that the engine can tell about a task, apart from its edges.
    pub fn task_key(&self, task: TaskId) -> impl Ord + use<> {
        let groups: Vec<_> = self
            .team
            .groups
            .iter()
            .map(|group| group.can_do(task))
            .collect();
        let singled_out: Vec<_> = self
            .distinctions
            .iter()
            .map(|tasks| tasks.contains(&task))
            .collect();
        (
            self.tasks[task],
            groups,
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
    pub fn labels(&self, task: TaskId) -> &Labels {
        &self.routes.classes[self.tasks[task].class]
    }
}

fn works_in(machine: &Machine, teamwork: &Teamwork) -> Table<RoleId, Table<StateId, bool>> {
    let of_role = |role| {
        let works = teamwork.duties[role].works;
        machine.states.map(|it| works && it.may_be_held_by(role))
    };
    teamwork.duties.ids().map(of_role).collect()
}

fn distinctions(scenario: &Scenario) -> Vec<BTreeSet<TaskId>> {
    let watched = scenario
        .circumstances
        .watched
        .iter()
        .copied()
        .collect::<BTreeSet<_>>();
    scenario
        .properties
        .iter()
        .flat_map(OwnProperty::distinctions)
        .chain([watched])
        .collect()
}
