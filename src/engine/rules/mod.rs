//! What the store allows. No code outside this folder asks which set of rules is running.

mod strict;

use super::evidence::EvidenceSet;
use super::gates::Labels;
use super::{AgentId, Record};
use crate::compile::{GateId, Machine, Role, Scenario, State, StateId, TaskId};
use strict::Strict;

pub trait Rules {
    /// Whether a task that nobody owns is listed as work to take.
    fn ready(&self, store: &impl Store, task: TaskId) -> bool;

    fn judge(&self, store: &impl Store, request: &Request) -> Result<(), Refusal>;

    /// Carries out a request, whatever `judge` would say by now.
    fn commit(&self, store: &mut impl StoreMut, request: &Request);

    /// Leaves behind whatever a refused request does.
    fn commit_refusal(&self, store: &mut impl StoreMut, request: &Request);

    /// In how many ways the rules can settle this request by an arbitrary pick of their own.
    fn picks(&self, store: &impl Store, request: &Request) -> u16;

    /// Whether a task in this state keeps its dependents off the list of ready work.
    fn holds_back(&self, machine: &Machine, state: StateId) -> bool;

    fn children_inherit_blockers(&self) -> bool;

    /// Whether a move into a done state has to pass the gates on leaving the task's phase.
    fn finishing_leaves_phase(&self) -> bool;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    /// Take a task into an active state.
    Claim,
    /// Move a task without holding it, before or after.
    Advance,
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
    NoSuchExit,
    /// Another of the rules' own picks would have been accepted.
    Chance,
    Blocked,
    OpenChildren,
    Gate(GateId),
    StateFull,
    TooManyClaims,
}

/// What the rules can see.
pub trait Store {
    /// The caller's workflow, with its overlays.
    fn machine(&self) -> &Machine;
    fn record(&self, task: TaskId) -> Record;
    fn labels(&self, task: TaskId) -> &Labels;
    fn parents(&self, task: TaskId) -> &[TaskId];
    /// Whether a blocker of the task is in a state that [`Rules::holds_back`].
    fn is_held_back(&self, task: TaskId) -> bool;
    fn has_open_children(&self, task: TaskId) -> bool;
    /// How many tasks are in a state.
    fn occupancy(&self, state: StateId) -> u32;
    fn can_claim_more(&self, agent: AgentId) -> bool;
}

/// What the rules can change.
pub trait StoreMut {
    fn view(&self) -> impl Store;
    fn put(&mut self, task: TaskId, record: Record);
}

/// The rules that a scenario runs under.
pub type AnyRules = Strict;

pub fn for_scenario(scenario: &Scenario) -> AnyRules {
    Strict::new(&scenario.machine)
}
