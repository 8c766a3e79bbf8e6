//! Everything that can differ between two moments of a run.

pub mod evidence;
pub mod id_set;
mod index;
pub mod tracked;
pub mod values;

use crate::compile::{ActionId, StateId, TaskId};
use crate::engine::dead_variables::{ClearedReads, VariableSet};
use crate::engine::setup::program::{Operation, Registers};
use crate::engine::setup::team::{AgentId, SlotId};
use crate::engine::setup::teamwork::CellId;
use crate::engine::world::evidence::EvidenceSet;
use crate::engine::world::index::Index;
use crate::engine::world::tracked::Tracked;
use crate::engine::world::values::Values;
use crate::engine::{Job, Setup};
use crate::model::{Fault, Keyword, Kind, Scope, VariableHolder};
use crate::table::{Id, Table};

#[derive(Debug, PartialEq, Eq)]
pub struct World {
    pub tasks: Tracked<TaskId, Task>,
    pub slots: Tracked<SlotId, Slot>,
    pub health: Tracked<AgentId, Health>,
    pub attention: Tracked<AgentId, Attention>,
    /// Empty unless a role has variables or runs actions.
    pub agents: Tracked<AgentId, AgentState>,
    /// The next stage of each action that the system runs for a task. Empty if none has several.
    pub stages: Tracked<TaskId, Values>,
    /// Who has each file mark, marker file and affinity group.
    pub cells: Tracked<CellId, Option<AgentId>>,
    pub shared: Shared,
    /// Each slot's copy of the store, end to end. Empty unless the protocol writes copies back.
    pub copies: Tracked<usize, Record>,
    /// Follows from the other fields.
    pub index: Index,
    pub cleared_reads: ClearedReads,
}

/// What the store says about a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub state: StateId,
    pub owner: Option<AgentId>,
    pub evidence: EvidenceSet,
    pub values: Values,
    /// It has yet to be created, or was overwritten.
    pub is_absent: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Task {
    pub record: Record,
    pub lock: Option<Holder>,
    pub half_written: bool,
    pub message: Message,
    /// Whether its creator has created it. It may have been lost since.
    pub ever_created: bool,
    /// Only the properties read these two.
    pub ever_finished: bool,
    pub ever_completed: bool,
    /// The variables that a search has cleared as dead, and that have not been set since.
    pub cleared: VariableSet,
}

/// The message that assigns a task. A mailbox is the messages to one agent, so it holds no more
/// than that agent can be given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Message {
    pub to: Option<AgentId>,
    pub is_read: bool,
}

impl Message {
    pub fn unread(agent: AgentId) -> Self {
        Self {
            to: Some(agent),
            is_read: false,
        }
    }
}

/// Whether an agent that does not poll will look for work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Attention {
    #[default]
    Awake,
    Asleep,
    /// Woken by a message that it has not yet seen.
    Woken,
    /// It has forgotten its team, so their messages mean nothing to it.
    Detached,
}

impl Attention {
    pub fn is_asleep(self) -> bool {
        matches!(self, Self::Asleep | Self::Detached)
    }
}

/// What belongs to no one task or agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shared {
    pub lock: Option<Holder>,
    pub half_written: bool,
    pub values: Values,
    /// The next stage of each action that the system runs for the team.
    pub stages: Values,
    /// In the order of `Fault::ALL`.
    pub faults_left: [u8; Fault::ALL.len()],
}

/// What an agent keeps apart from its tasks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AgentState {
    pub values: Values,
    pub under_way: Option<UnderWay>,
}

/// An action that an agent has begun, and the stage of it that is next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnderWay {
    pub action: ActionId,
    pub task: Option<TaskId>,
    pub stage: u16,
}

/// Who has a lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Agent(AgentId),
    /// For an action that no role runs.
    System,
}

impl Holder {
    pub fn agent(self) -> Option<AgentId> {
        match self {
            Self::Agent(agent) => Some(agent),
            Self::System => None,
        }
    }
}

impl AgentState {
    pub fn fresh(setup: &Setup, agent: AgentId) -> Self {
        let holder = VariableHolder::Agent(setup.team.agents[agent].role);
        Self {
            values: setup.variables.first(setup.machine(), holder),
            under_way: None,
        }
    }
}

/// Something that one agent at a time can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    StoreLock,
    TaskLock(TaskId),
    Named(CellId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Health {
    #[default]
    Up,
    Stalled,
    Crashed,
}

/// An agent's dealings with one task. A field that no later step reads is zero, so that worlds
/// with the same future are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    pub activity: Activity,
    /// Meaningless while it is looking.
    pub task: TaskId,
    /// Whether the agent believes that it holds the task.
    pub holds: bool,
    /// The task as the agent knows it.
    pub state: StateId,
    /// The same, but during a request the evidence that it gives with that.
    pub evidence: EvidenceSet,
    /// The state that it asks for.
    pub target: StateId,
    pub assignee: Option<AgentId>,
    /// How the rules settle this request where they are arbitrary.
    pub rules_pick: u16,
    pub registers: Registers,
    /// The task that has been given the id which this slot is about to use.
    pub displaced: Option<TaskId>,
    /// It did not get the prompts for this state.
    pub lacks_prompts: bool,
    /// It will give no evidence with its next request.
    pub omits_evidence: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activity {
    #[default]
    Looking,
    /// Choosing among routes that are equally short.
    Choosing,
    /// About to run the stage of that number.
    Operating(Operation, u16),
    /// Giving back its locks, after a refusal in the stage of that number.
    Unlocking(Operation, u16),
    /// Fetching its prompts.
    Asking,
    /// Polling for a marker file.
    Awaiting,
    /// Marking its files, or waiting until it can.
    Marking,
    Working,
    /// Holding a task that cannot move on yet.
    Waiting,
    /// Giving evidence without moving the task.
    Attaching,
}

impl World {
    /// The world before the first step.
    pub fn new(setup: &Setup) -> Self {
        let first = |holder| setup.variables.first(setup.machine(), holder);
        let values = first(VariableHolder::Task);
        let has_agent_states = !setup.variables.of_agent.fields.is_empty()
            || setup
                .machine()
                .actions
                .iter()
                .any(|action| action.role.is_some());
        let agents = setup.team.agents.ids().filter(|_| has_agent_states);
        let staged = setup
            .tasks
            .ids()
            .filter(|_| !setup.actions.task_stages.fields.is_empty());
        let tasks = setup.tasks.entries().map(|(id, plan)| {
            let kind = setup.machine().states[plan.start].kind;
            Task {
                record: Record {
                    state: plan.start,
                    values,
                    is_absent: setup.teamwork.extras(id).created_as.is_some(),
                    ..Record::default()
                },
                ever_finished: kind.is_finished(),
                ever_completed: kind == Kind::Done,
                ..Task::default()
            }
        });
        let tasks: Table<_, _> = tasks.collect();
        let copies = if setup.copies_store {
            setup.team.slots.len() * tasks.len()
        } else {
            0
        };
        let mut world = Self {
            tasks: tasks.into(),
            slots: setup.team.slots.map(|_| Slot::default()).into(),
            health: setup.team.agents.map(|_| Health::Up).into(),
            attention: setup.team.agents.map(|_| Attention::Awake).into(),
            agents: Table::from_iter(agents.map(|id| AgentState::fresh(setup, id))).into(),
            stages: Table::from_iter(staged.map(|_| Values::default())).into(),
            cells: setup.teamwork.cells.map(|_| None).into(),
            shared: Shared {
                faults_left: std::array::from_fn(|index| setup.budget_of_steps(Fault::ALL[index])),
                values: first(VariableHolder::Store),
                ..Shared::default()
            },
            copies: Table::from_iter(vec![Record::default(); copies]).into(),
            index: Index::default(),
            cleared_reads: ClearedReads::default(),
        };
        world.rebuild_index(setup);
        world
    }

    /// Like `clone_from`, for a world that differs only in the rows that either has touched.
    #[inline]
    pub fn restore(&mut self, source: &Self) {
        self.slots.restore(&source.slots);
        self.health.restore(&source.health);
        self.attention.restore(&source.attention);
        self.agents.restore(&source.agents);
        self.stages.restore(&source.stages);
        self.cells.restore(&source.cells);
        self.copies.restore(&source.copies);
        self.shared = source.shared;
        if (self.tasks).restore_noting(&source.tasks, |is, was| !is.equals_but_for_lock(was)) {
            self.index.clone_from(&source.index);
        } else {
            self.index.restore_links(&source.index);
        }
    }

    /// Moves the touches of `source` to this world, so that only the next `restore` copies those rows.
    pub fn take_touches(&mut self, source: &mut Self) {
        self.tasks.take_touches(&mut source.tasks);
        self.slots.take_touches(&mut source.slots);
        self.health.take_touches(&mut source.health);
        self.attention.take_touches(&mut source.attention);
        self.agents.take_touches(&mut source.agents);
        self.stages.take_touches(&mut source.stages);
        self.cells.take_touches(&mut source.cells);
        self.copies.take_touches(&mut source.copies);
        (self.index.next_slot).take_touches(&mut source.index.next_slot);
    }

    pub fn finished_tasks(&self, setup: &Setup) -> u32 {
        self.tasks_in(setup, Kind::Done) + self.tasks_in(setup, Kind::Dropped)
    }

    pub fn tasks_in(&self, setup: &Setup, kind: Kind) -> u32 {
        let states = setup.machine().states.entries();
        let of_kind = states.filter(|(_, state)| state.kind == kind);
        of_kind.map(|(id, _)| self.index.occupancy[id]).sum()
    }

    /// A task that has not been created is not among them.
    pub fn unfinished_tasks(&self) -> u64 {
        self.index.unfinished.into()
    }

    pub fn holder_of(&self, cell: Cell) -> Option<Holder> {
        match cell {
            Cell::StoreLock => self.shared.lock,
            Cell::TaskLock(task) => self.tasks[task].lock,
            Cell::Named(cell) => self.cells[cell].map(Holder::Agent),
        }
    }

    pub(in crate::engine) fn set_holder(&mut self, cell: Cell, holder: Option<Holder>) {
        match cell {
            Cell::StoreLock => self.shared.lock = holder,
            Cell::TaskLock(task) => self.tasks[task].lock = holder,
            Cell::Named(cell) => self.cells[cell] = holder.and_then(Holder::agent),
        }
    }

    /// Tests can ask whether an agent is down, so this is a change to what they see.
    pub(in crate::engine) fn set_health(&mut self, agent: AgentId, health: Health) {
        self.health[agent] = health;
        self.index.has_changed = true;
    }

    /// An agent that is in the middle of an action does nothing else.
    pub fn runs_action(&self, agent: AgentId) -> bool {
        self.agents
            .get(agent)
            .is_some_and(|it| it.under_way.is_some())
    }

    pub fn job_of(&self, agent: AgentId) -> Option<Job> {
        let UnderWay { action, task, .. } = self.agents.get(agent)?.under_way?;
        Some(Job {
            action,
            task,
            agent: Some(agent),
        })
    }

    /// Where a slot's copy of the store lies in `copies`.
    pub(in crate::engine) fn copy_range(&self, slot: SlotId) -> std::ops::Range<usize> {
        let start = slot.index() * self.tasks.len();
        start..start + self.tasks.len()
    }
}

impl Task {
    pub fn equals_but_for_lock(&self, other: &Self) -> bool {
        *self
            == Self {
                lock: self.lock,
                ..*other
            }
    }
}

impl Record {
    /// Whether an agent holds the task in its state, and did not hold it there before.
    pub fn is_claim_after(self, before: Self) -> bool {
        self.owner.is_some() && (self.state, self.owner) != (before.state, before.owner)
    }
}

impl Slot {
    /// A slot that has just seen the task.
    pub fn on_seeing(task: TaskId, record: Record) -> Self {
        Self {
            activity: Activity::Choosing,
            task,
            state: record.state,
            evidence: record.evidence,
            ..Self::default()
        }
    }

    /// The task that it is dealing with.
    pub fn task(&self) -> Option<TaskId> {
        (self.activity != Activity::Looking).then_some(self.task)
    }
}

impl Activity {
    /// Whether the slot is polling for something that it needs, which shows that it is alive.
    pub fn polls(self) -> bool {
        matches!(self, Self::Waiting | Self::Awaiting | Self::Marking)
    }
}

impl Cell {
    pub fn lock(scope: Scope, task: TaskId) -> Self {
        match scope {
            Scope::Task => Self::TaskLock(task),
            Scope::All => Self::StoreLock,
        }
    }
}

impl Clone for World {
    fn clone(&self) -> Self {
        Self {
            tasks: self.tasks.clone(),
            slots: self.slots.clone(),
            health: self.health.clone(),
            attention: self.attention.clone(),
            agents: self.agents.clone(),
            stages: self.stages.clone(),
            cells: self.cells.clone(),
            shared: self.shared,
            copies: self.copies.clone(),
            index: self.index.clone(),
            cleared_reads: self.cleared_reads.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.tasks.clone_from(&source.tasks);
        self.slots.clone_from(&source.slots);
        self.health.clone_from(&source.health);
        self.attention.clone_from(&source.attention);
        self.agents.clone_from(&source.agents);
        self.stages.clone_from(&source.stages);
        self.cells.clone_from(&source.cells);
        self.shared = source.shared;
        self.copies.clone_from(&source.copies);
        self.index.clone_from(&source.index);
    }
}
