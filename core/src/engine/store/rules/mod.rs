//! What the store allows. No code outside this folder asks which set of rules is running.

mod any;
mod prompts;
mod server;
mod strict;

use crate::compile::Labels;
use crate::compile::{GateId, Machine, Role, State, StateId, TaskId, Test};
use crate::engine::world::evidence::EvidenceSet;
use crate::engine::{AgentId, Record, Subject};
pub use any::{AnyRules, Automation, for_scenario};
pub use prompts::{CLAIM_KEYS, COMPLETION_KEYS, Standing, occasions_between, prompt_source};

pub trait Rules {
    /// Whether a task that nobody owns is listed as work to take.
    fn ready(&self, store: &impl Store, task: TaskId) -> bool;

    fn judge(&self, store: &impl Store, request: &Request) -> Result<(), Refusal>;

    /// Carries out a request, whatever `judge` would say by now.
    fn commit(&self, store: &mut impl StoreMut, request: &Request);

    /// Makes the changes to other tasks that follow from a move which no agent asked for.
    fn settle(&self, store: &mut impl StoreMut, task: TaskId, from: StateId);

    /// Leaves behind whatever a refused request does.
    fn commit_refusal(&self, store: &mut impl StoreMut, request: &Request);

    /// In how many ways the rules can settle this request by an arbitrary pick of their own.
    /// The request is made only if they ask for it.
    fn picks(&self, store: &impl Store, request: impl FnOnce() -> Request) -> u16;

    /// Whether a task in this state keeps its dependents off the list of ready work.
    fn holds_back(&self, machine: &Machine, state: StateId) -> bool;

    fn children_inherit_blockers(&self) -> bool;

    /// How many tasks the store lets an agent hold at once.
    fn claims_max(&self, role: &Role) -> u32;

    /// How many tasks the store lets into a state.
    fn occupancy_max(&self, state: &State) -> Option<u32>;
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub caller: AgentId,
    pub task: TaskId,
    pub verb: Verb,
    /// The state in which the caller takes the task to be.
    pub from: StateId,
    pub to: StateId,
    /// Stored along with the move.
    pub evidence: EvidenceSet,
    /// Less than [`Rules::picks`].
    pub pick: u16,
    pub options: Options,
}

impl Request {
    /// The agent that would get the task by it.
    pub fn taker(&self) -> Option<AgentId> {
        self.options
            .assignee
            .or((self.verb == Verb::Claim).then_some(self.caller))
    }

    /// Its task, and who `me` is in the tests of gates and actions.
    pub fn subject(&self) -> Subject {
        Subject::of(self.task, self.options.assignee.or(Some(self.caller)))
    }

    /// Whether an agent would hold the task in a state in which it did not hold it before.
    pub fn is_claim(&self) -> bool {
        self.taker().is_some() || self.verb == Verb::Continue
    }
}

/// What else a call can ask for. All but the assignee matter only to task-graph-mcp.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub force: Force,
    pub assignee: Option<AgentId>,
    /// The call names no state, so [`Request::to`] means nothing.
    pub omits_state: bool,
    pub changes_phase: bool,
    /// Cancelling the task cancels its descendants.
    pub cascade: bool,
}

/// Whether a call overrides warning gates, and with them owners, blockers and the claim limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Force {
    Never,
    /// Only when a warning gate is unmet.
    #[default]
    IfWarned,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    /// Take a task into an active state.
    Claim,
    /// Move a task without holding it, before or after.
    Advance,
    /// Make a claim on behalf of [`Options::assignee`], or pass a task on to it.
    Assign,
    /// Move one's own task and keep it.
    Continue,
    /// Move one's own task and let it go.
    Release,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Another agent owns the task.
    Owned,
    /// The task is no longer where the caller saw it, or no longer the caller's.
    Moved,
    /// The caller's workflow has no such state.
    UnknownState,
    NoSuchExit,
    /// Another of the rules' own picks would have been accepted.
    Chance,
    Blocked,
    OpenChildren,
    Gate(GateId),
    StateFull,
    TooManyClaims,
    /// The store does not know the agent that would get the task.
    Unregistered,
    /// That agent lacks a capability which the task asks for.
    Unsuited,
}

/// What the rules can see.
pub trait Store {
    /// The caller's workflow, with its overlays.
    fn machine(&self) -> &Machine;
    fn record(&self, task: TaskId) -> Record;
    fn labels(&self, task: TaskId) -> &Labels;
    fn parents(&self, task: TaskId) -> &[TaskId];
    fn children(&self, task: TaskId) -> &[TaskId];
    fn blockers(&self, task: TaskId) -> &[TaskId];
    fn dependents(&self, task: TaskId) -> &[TaskId];
    /// Whether a blocker of the task is in a state that [`Rules::holds_back`].
    fn is_held_back(&self, task: TaskId) -> bool;
    fn has_open_children(&self, task: TaskId) -> bool;
    /// Judges the condition of a gate. A store that knows no tests has no such gates.
    fn passes(&self, _: &Test, _: Subject, _brought: EvidenceSet) -> bool {
        true
    }
    /// Whether the scenario has parents offered while their children are open.
    fn offers_parents(&self) -> bool {
        false
    }
    /// How many tasks are in a state.
    fn occupancy(&self, state: StateId) -> u32;
    fn can_claim_more(&self, agent: AgentId) -> bool;
    fn is_registered(&self, agent: AgentId) -> bool;
    /// Whether the agent has the capabilities that the task asks for.
    fn is_suited(&self, agent: AgentId, task: TaskId) -> bool;
}

/// What the rules can change.
pub trait StoreMut {
    fn view(&self) -> impl Store;
    fn put(&mut self, task: TaskId, record: Record);
    /// Adds evidence without making a new version of the record.
    fn attach(&mut self, task: TaskId, evidence: EvidenceSet);
    /// Frees the file marks that are tied to a task.
    fn remove_marks(&mut self, task: TaskId);
}
