//! A workflow with its overlays applied. Everything in it knows where it came from.

use super::{Action, ActionId, Test, Variable, VariableId};
use crate::diagnostic::Diagnostic;
use crate::model::{DurationRange, Duties, Enforcement, Kind, Marks, Moment, RuleSet, Timebox};
use crate::source::{Name, Span, Spanned};
use crate::table::{Table, define_id};

define_id!(
    /// A state of the base workflow keeps its id whichever overlays are applied, like the other ids.
    StateId(u16)
);
define_id!(PhaseId(u32));
define_id!(RoleId(u32));
define_id!(EvidenceId(u32));
define_id!(GateId(u32));
define_id!(TagId(u32));
define_id!(OverlayId(u32));

#[derive(Clone, Debug)]
pub struct Machine {
    pub name: Name,
    pub description: Option<String>,
    /// In the order in which they were applied.
    pub overlays: Table<OverlayId, Name>,
    pub rules: RuleSet,
    pub initial: StateId,
    /// Where a task goes when its holder is gone.
    pub disconnect: StateId,
    pub unknown_phase: Enforcement,
    pub practices: Practices,
    pub states: Table<StateId, State>,
    pub phases: Table<PhaseId, Phase>,
    pub roles: Table<RoleId, Role>,
    pub evidence: Table<EvidenceId, Evidence>,
    pub gates: Table<GateId, Gate>,
    pub variables: Table<VariableId, Variable>,
    /// Those with the same trigger run in this order.
    pub actions: Table<ActionId, Action>,
    /// The tags that gates and actions name.
    pub tags: Table<TagId, String>,
    /// Those with the same occasion are delivered in this order.
    pub prompts: Vec<Prompt>,
    pub advisories: Vec<Advisory>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub span: Span,
    /// The overlay that added it, if the workflow did not have it.
    pub overlay: Option<OverlayId>,
    /// One of the server's defaults, which the author did not write.
    pub inherited: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Practices {
    pub timebox: Option<(Timebox, Origin)>,
    pub marks: Option<(Marks, Origin)>,
    pub worktrees: Option<Origin>,
}

#[derive(Clone, Debug)]
pub struct State {
    pub name: String,
    pub origin: Origin,
    pub kind: Kind,
    /// Whether a task in this state releases its dependents.
    pub unblocks: bool,
    /// No target appears twice.
    pub exits: Vec<Exit>,
    /// The roles that may hold a task here. Empty means every role.
    pub holders: Vec<RoleId>,
    /// Work here changes the task's files. If no state says so, the first active ones do.
    pub edits: bool,
    /// How many tasks may be here at once.
    pub limit: Option<Spanned<u32>>,
    /// The work here or, where nobody works, the time until an outcome.
    pub takes: Option<Spanned<DurationRange>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Exit {
    pub to: StateId,
    /// In percent, if it is an outcome, which chance picks.
    pub odds: Option<u8>,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub struct Phase {
    pub name: String,
    pub origin: Origin,
    /// False if only a YAML gate or combo names it. Those work on the server all the same.
    pub declared: bool,
}

#[derive(Clone, Debug)]
pub struct Role {
    pub name: String,
    pub origin: Origin,
    pub description: Option<String>,
    pub pulls: bool,
    /// How many tasks an agent holds at once.
    pub limit: Option<Spanned<u32>>,
    /// The worker tags that select this role on the server.
    pub tags: Vec<String>,
    /// The phases that it works in. Empty means all.
    pub phases: Vec<PhaseId>,
    pub duties: Duties<RoleId>,
    pub can_assign: Option<Spanned<bool>>,
    pub can_create_subtasks: Option<Spanned<bool>>,
}

#[derive(Clone, Debug)]
pub struct Evidence {
    pub name: String,
    pub origin: Origin,
    /// The roles that can give it. Empty means whoever has the task.
    pub givers: Vec<RoleId>,
    /// It says `by nobody`: only actions give it, and any roles that an `extend` adds.
    pub is_external: bool,
    /// Where it can be given, if not anywhere.
    pub states: Option<Vec<StateId>>,
    pub after: Vec<Prerequisite>,
    /// The place in the server's configuration that forbids attaching it.
    pub forbidden: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub struct Prerequisite {
    pub evidence: EvidenceId,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub struct Gate {
    pub origin: Origin,
    pub trigger: Trigger,
    /// The gate applies only to tasks with this tag.
    pub tag: Option<TagId>,
    pub requires: Vec<EvidenceId>,
    /// The test after `only if`. A gate has either this or `requires`.
    pub condition: Option<Test>,
    pub enforcement: Enforcement,
    pub description: Option<Spanned<String>>,
}

impl Gate {
    /// Whether it is one of task-graph-mcp's three kinds: on leaving a state, on leaving a phase, or
    /// on every move of a tagged task.
    pub fn is_known_to_the_server(&self) -> bool {
        match &self.trigger {
            _ if self.condition.is_some() => false,
            Trigger::Claiming(_) | Trigger::Back(_) => false,
            Trigger::LeavingPhase(_) => self.tag.is_none(),
            Trigger::Move { from, to } => to.is_none() && from.is_some() != self.tag.is_some(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// A change of state. A missing end matches every state.
    Move {
        from: Option<Vec<StateId>>,
        to: Option<Vec<StateId>>,
    },
    /// A change of phase and, under the strict rules, a move into a done state.
    LeavingPhase(PhaseId),
    /// A write after which an agent holds the task in one of these states, and did not before.
    Claiming(Vec<StateId>),
    /// A move to an earlier state. It lists every pair of a state and an earlier one, in order.
    Back(Vec<(StateId, StateId)>),
}

#[derive(Clone, Debug)]
pub struct Prompt {
    pub origin: Origin,
    pub occasion: Occasion,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Occasion {
    State(StateId, Moment),
    Phase(PhaseId, Moment),
    Combo(StateId, PhaseId, Moment),
    /// A role's prompt under its key.
    Role(RoleId, String),
}

/// A prompt that an agent fetches on demand. An empty filter matches everything.
#[derive(Clone, Debug)]
pub struct Advisory {
    pub name: String,
    pub origin: Origin,
    pub levels: Vec<Name>,
    pub phases: Vec<Name>,
    pub roles: Vec<Name>,
    pub domains: Vec<Name>,
    /// Its own text, then what each overlay appended.
    pub texts: Vec<(String, Origin)>,
}

impl Machine {
    /// The error for something, most often in an overlay, that does not fit this workflow.
    pub(super) fn lacks(&self, what: &str, span: Span) -> Diagnostic {
        let name = &self.name;
        let message = format!("the workflow `{}` has no {what}", name.value);
        let error = Diagnostic::error("invalid-definition", span, message);
        let error = error.subject(&name.value);
        error.related(name.span, "the workflow is defined here")
    }
}

impl State {
    pub fn has_exit(&self, to: StateId) -> bool {
        self.exits.iter().any(|exit| exit.to == to)
    }

    /// The exits that chance picks among, with their odds.
    pub fn outcomes(&self) -> impl Iterator<Item = (StateId, u8)> + Clone {
        self.exits
            .iter()
            .filter_map(|exit| Some((exit.to, exit.odds?)))
    }

    pub fn has_outcomes(&self) -> bool {
        self.outcomes().next().is_some()
    }

    pub fn has_outcome(&self, to: StateId) -> bool {
        self.odds_of(to).is_some()
    }

    pub fn odds_of(&self, to: StateId) -> Option<u8> {
        Some(self.outcomes().find(|outcome| outcome.0 == to)?.1)
    }

    pub fn may_be_held_by(&self, role: RoleId) -> bool {
        self.kind == Kind::Active && (self.holders.is_empty() || self.holders.contains(&role))
    }
}

impl Role {
    /// A role that says nothing but its name.
    pub fn new(name: &str, origin: Origin) -> Self {
        Self {
            name: name.to_owned(),
            origin,
            description: None,
            pulls: false,
            limit: None,
            tags: Vec::new(),
            phases: Vec::new(),
            duties: Duties::default(),
            can_assign: None,
            can_create_subtasks: None,
        }
    }
}

impl Evidence {
    /// `has_task` is false while another agent holds the task.
    pub fn can_be_given_by(&self, role: RoleId, has_task: bool) -> bool {
        match self.givers.as_slice() {
            [] => has_task && !self.is_external,
            roles => roles.contains(&role),
        }
    }

    pub fn can_be_given_in(&self, state: StateId) -> bool {
        let here = self.states.as_ref().is_none_or(|all| all.contains(&state));
        here && self.forbidden.is_none()
    }
}
