//! The choice between the sets of rules.

use super::server::Server;
use super::strict::Strict;
use super::{Refusal, Request, Rules, Store, StoreMut};
use crate::compile::{Machine, Role, Scenario, State, StateId, TaskId};
use crate::model::RuleSet;

/// An enum and not a trait object, so that the rules are inlined into each step.
#[derive(Debug)]
pub enum AnyRules {
    Strict(Strict),
    Server(Server),
}

/// The moves that task-graph-mcp's `config.yaml` has it make by itself.
#[derive(Clone, Copy, Debug)]
pub struct Automation {
    pub rolls_up: bool,
    /// Where a task goes when its last blocker releases it.
    pub advances_to: Option<StateId>,
}

impl Default for Automation {
    fn default() -> Self {
        Self {
            rolls_up: true,
            advances_to: None,
        }
    }
}

impl AnyRules {
    /// The rules for a caller with `machine`, which is the workflow `base` with any overlays.
    pub fn new(machine: &Machine, base: &Machine, automation: Automation) -> Self {
        match machine.rules {
            RuleSet::Strict => Self::Strict(Strict::new(machine)),
            RuleSet::TaskGraphMcp => Self::Server(Server::new(machine, base, automation)),
        }
    }
}

pub fn for_scenario(scenario: &Scenario) -> AnyRules {
    let automation = Automation {
        rolls_up: scenario.auto_rollup,
        advances_to: scenario.auto_advance,
    };
    AnyRules::new(&scenario.machine, &scenario.base, automation)
}

macro_rules! delegate {
    ($(fn $name:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)?;)+) => {$(
        #[inline(always)]
        fn $name(&self, $($argument: $kind),*) $(-> $result)? {
            match self {
                Self::Strict(rules) => rules.$name($($argument),*),
                Self::Server(rules) => rules.$name($($argument),*),
            }
        }
    )+};
}

impl Rules for AnyRules {
    delegate! {
        fn ready(store: &impl Store, task: TaskId) -> bool;
        fn judge(store: &impl Store, request: &Request) -> Result<(), Refusal>;
        fn commit(store: &mut impl StoreMut, request: &Request);
        fn settle(store: &mut impl StoreMut, task: TaskId, from: StateId);
        fn commit_refusal(store: &mut impl StoreMut, request: &Request);
        fn picks(store: &impl Store, request: impl FnOnce() -> Request) -> u16;
        fn holds_back(machine: &Machine, state: StateId) -> bool;
        fn children_inherit_blockers() -> bool;
        fn claims_max(role: &Role) -> u32;
        fn occupancy_max(state: &State) -> Option<u32>;
    }
}
