//! Everything that can differ between two moments of a run.

use super::Setup;
use super::evidence::EvidenceSet;
use super::index::Index;
use super::program::{Notes, Operation};
use super::team::{AgentId, HandId};
use crate::compile::{StateId, TaskId};
use crate::model::{Fault, Kind, Scope};
use crate::table::{Id, Table};

#[derive(Debug, PartialEq, Eq)]
pub struct World {
    pub tasks: Table<TaskId, Task>,
    pub hands: Table<HandId, Hand>,
    pub health: Table<AgentId, Health>,
    pub shared: Shared,
    /// Each hand's copy of the store, end to end. Empty unless the protocol writes copies back.
    pub(super) copies: Vec<Record>,
    /// Follows from the other fields.
    pub(super) index: Index,
}

/// What the store says about a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub state: StateId,
    pub owner: Option<AgentId>,
    pub evidence: EvidenceSet,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Task {
    pub record: Record,
    pub lock: Option<AgentId>,
    pub half_written: bool,
    /// Only the properties read these two.
    pub ever_finished: bool,
    pub ever_completed: bool,
}

/// What belongs to no one task or agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shared {
    pub lock: Option<AgentId>,
    pub half_written: bool,
    pub crashes_left: u8,
    pub stalls_left: u8,
}

/// Something that one agent at a time can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    StoreLock,
    TaskLock(TaskId),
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
pub struct Hand {
    pub activity: Activity,
    /// Meaningless while it is looking.
    pub task: TaskId,
    /// Whether the agent believes that it holds the task.
    pub holds: bool,
    /// The task as the agent knows it.
    pub state: StateId,
    pub evidence: EvidenceSet,
    /// The state that it asks for.
    pub target: StateId,
    /// How the rules settle this request where they are arbitrary.
    pub rules_pick: u16,
    pub notes: Notes,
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
    Working,
    /// Holding a task that cannot move on yet.
    Waiting,
    /// Giving evidence without moving the task.
    Attaching,
}

impl World {
    /// The world before the first step.
    pub fn new(setup: &Setup) -> Self {
        let tasks = setup.tasks.map(|plan| {
            let kind = setup.machine().states[plan.start].kind;
            Task {
                record: Record {
                    state: plan.start,
                    ..Record::default()
                },
                ever_finished: kind.is_finished(),
                ever_completed: kind == Kind::Done,
                ..Task::default()
            }
        });
        let copies = if setup.copies_store {
            setup.team.hands.len() * tasks.len()
        } else {
            0
        };
        let mut world = Self {
            tasks,
            hands: setup.team.hands.map(|_| Hand::default()),
            health: setup.team.agents.map(|_| Health::Up),
            shared: Shared {
                crashes_left: setup.budget(Fault::Crash),
                stalls_left: setup.budget(Fault::Stall),
                ..Shared::default()
            },
            copies: vec![Record::default(); copies],
            index: Index::default(),
        };
        world.rebuild_index(setup);
        world
    }

    pub fn finished_tasks(&self) -> usize {
        self.tasks.len() - self.index.unfinished as usize
    }

    pub fn holder_of(&self, cell: Cell) -> Option<AgentId> {
        match cell {
            Cell::StoreLock => self.shared.lock,
            Cell::TaskLock(task) => self.tasks[task].lock,
        }
    }

    pub(super) fn set_holder(&mut self, cell: Cell, holder: Option<AgentId>) {
        match cell {
            Cell::StoreLock => self.shared.lock = holder,
            Cell::TaskLock(task) => self.tasks[task].lock = holder,
        }
    }

    /// Where a hand's copy of the store lies in `copies`.
    pub(super) fn copy_range(&self, hand: HandId) -> std::ops::Range<usize> {
        let start = hand.index() * self.tasks.len();
        start..start + self.tasks.len()
    }
}

impl Hand {
    /// The task that it is dealing with.
    pub fn task(&self) -> Option<TaskId> {
        (self.activity != Activity::Looking).then_some(self.task)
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
            hands: self.hands.clone(),
            health: self.health.clone(),
            shared: self.shared,
            copies: self.copies.clone(),
            index: self.index.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.tasks.clone_from(&source.tasks);
        self.hands.clone_from(&source.hands);
        self.health.clone_from(&source.health);
        self.shared = source.shared;
        self.copies.clone_from(&source.copies);
        self.index.clone_from(&source.index);
    }
}
