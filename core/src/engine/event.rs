//! What a step tells its observer. Clocks, metrics and stories are all made from these.

use super::{AgentId, Cell, EvidenceSet, Holder, Operation, Record, Refusal, Subject, Timer};
use crate::compile::{ActionId, GateId, OwnId, PropertyId, RoleId, StateId, TaskId, VariableId};
use crate::model::{Audience, Property, Scope};

pub trait Observer {
    fn observe(&mut self, event: Event);
}

impl Observer for Vec<Event> {
    fn observe(&mut self, event: Event) {
        self.push(event);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Read(Scope, Record),
    /// A write in place has begun.
    Truncated(Scope),
    /// A record is about to be replaced by this one. Only a gate with a condition needs to know.
    Writing(TaskId, Record),
    /// A record has a new version.
    Wrote {
        task: TaskId,
        before: Record,
        after: Record,
        cause: Cause,
    },
    /// Evidence was stored or cleared without a move.
    Attached {
        task: TaskId,
        before: EvidenceSet,
        after: EvidenceSet,
    },
    Locked {
        cell: Cell,
        /// The holder whose lock was taken for stale.
        taken_from: Option<Holder>,
    },
    Unlocked(Cell),
    /// What the rules would say to the request. The agent acts on it at its `check`.
    Objected(Refusal),
    Refused(Abort),
    /// An operation ran to its end.
    Ended(Operation),
    /// From now on the agent believes that it holds the task.
    Took {
        task: TaskId,
        agent: AgentId,
    },
    /// The agent left a task that it had held, without moving it on.
    Abandoned(TaskId),
    /// The agent has found a task that was assigned to it.
    Assigned,
    /// The agent has let go of a task that is assigned to it, so its idle slots would now find that.
    StillAssigned(AgentId),
    /// A message, and the assignee of the operation that sent it.
    Sent(Audience<RoleId>, Option<AgentId>),
    /// A message has reached an agent that wakes to messages.
    Notified(AgentId),
    FellAsleep,
    /// A period of work begins.
    Started {
        agent: AgentId,
        task: TaskId,
        state: StateId,
        lacks_prompts: bool,
    },
    /// A run of an action begins.
    Began(ActionId),
    /// It ends at a `require`.
    Unmet(ActionId),
    Set {
        variable: VariableId,
        subject: Subject,
        value: u32,
    },
    Restarted(AgentId),
    /// An agent leaves the shortest routes, perhaps to drop its task.
    Strayed {
        gives_up: bool,
    },
    TimerStarted(Timer),
    /// The wait for a marker file was given up.
    TimedOut,
    Violated(Violation),
    /// A `sometimes` property is true now.
    Witnessed(OwnId),
}

/// Why a record was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An agent asked for it, or the rules made it follow from such a request.
    Request,
    /// A lease or a time box ran out.
    Expiry,
    /// An action says `move`.
    Action,
    /// The world outside took an outcome.
    Outcome,
    Creation,
    /// `write all` put back an older copy, along with its change to this task.
    StaleCopy {
        by: TaskId,
    },
    /// This new task was given the record's id.
    IdReused {
        by: TaskId,
    },
}

impl Cause {
    /// Whether stories and traces list the write to `task`. They have other words for the rest.
    pub fn is_listed(self, task: TaskId) -> bool {
        match self {
            Self::Request | Self::Expiry | Self::Action | Self::Outcome => true,
            Self::StaleCopy { by } => by != task,
            Self::Creation | Self::IdReused { .. } => false,
        }
    }
}

impl Event {
    pub fn violation(self) -> Option<Violation> {
        match self {
            Self::Violated(violation) => Some(violation),
            _ => None,
        }
    }
}

/// The step of a protocol at which an operation ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    Check,
    /// The rules refused by an arbitrary pick of their own, so another try may succeed.
    Chance,
    NotMine,
    NotCurrent,
    Changed,
    Unreadable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation {
    DoubleClaim {
        task: TaskId,
        first: AgentId,
        second: AgentId,
    },
    SecondCompletion(TaskId),
    /// With the blocker that has never finished, unless it is an ancestor's.
    StartedEarly(TaskId, Option<TaskId>),
    /// A write to one task undid an earlier write to another.
    LostUpdate {
        lost: TaskId,
        by: TaskId,
    },
    ReadHalfWritten,
    PassedGate(TaskId, GateId),
    StateOverLimit(StateId),
    AgentOverLimit(AgentId),
    /// The agent works in the state without the prompts for it.
    WithoutPrompts(AgentId, StateId),
    ReportedEarly,
    Own(OwnId),
}

impl Violation {
    pub fn property(self) -> PropertyId {
        PropertyId::Standard(match self {
            Self::Own(id) => return PropertyId::Own(id),
            Self::DoubleClaim { .. } => Property::ExclusiveClaim,
            Self::SecondCompletion(_) => Property::CompleteOnce,
            Self::StartedEarly(..) => Property::DependencyOrder,
            Self::WithoutPrompts(..) => Property::PromptsDelivered,
            Self::ReportedEarly => Property::ReportedDone,
            Self::LostUpdate { .. } => Property::NoLostUpdate,
            Self::ReadHalfWritten => Property::ReadableStore,
            Self::PassedGate(..) => Property::GatesRespected,
            Self::StateOverLimit(_) | Self::AgentOverLimit(_) => Property::LimitsRespected,
        })
    }
}
