//! Workflows and overlays. They share one shape, because an overlay is a list of additions.

use super::{
    ActionDefinition, DurationRange, Duties, Formula, PracticesDefinition, RuleSet, TestDefinition,
    VariableDefinition, define_keywords,
};
use crate::source::{Name, Span, Spanned};

#[derive(Clone, Debug)]
pub struct WorkflowDefinition {
    pub name: Name,
    /// The workflow or the overlay after `from`.
    pub base: Option<Name>,
    /// The workflows that an overlay is for. Empty means any.
    pub intended: Vec<Name>,
    pub dialect: Dialect,
    pub description: Option<String>,
    pub settings: Settings,
    pub states: Vec<StateDefinition>,
    pub phases: Vec<PhaseDefinition>,
    pub combos: Vec<ComboDefinition>,
    pub roles: Vec<RoleDefinition>,
    pub evidence: Vec<EvidenceDefinition>,
    pub gates: Vec<GateDefinition>,
    pub advisories: Vec<AdvisoryDefinition>,
    /// Those in the blocks of its roles too.
    pub variables: Vec<VariableDefinition>,
    pub actions: Vec<ActionDefinition>,
    /// Keys of a YAML file that the server does not read.
    pub ignored_keys: Vec<IgnoredKey>,
}

/// The format that a definition came from, which decides how it merges and its default rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Wf,
    /// task-graph-mcp's YAML, which has no kinds, no `extend` and no declared evidence.
    Yaml,
}

impl Dialect {
    /// The rules that apply unless others are asked for.
    pub fn rules(self) -> RuleSet {
        match self {
            Self::Wf => RuleSet::Strict,
            Self::Yaml => RuleSet::TaskGraphMcp,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Only YAML has it: a `.wf` state says `initial` itself.
    pub initial: Option<Name>,
    /// Where a task goes when its holder is gone. The default is the initial state.
    pub disconnect: Option<Name>,
    /// Only YAML has it: the states that hold back dependents.
    pub blocking: Option<Spanned<Vec<Name>>>,
    pub unknown_phase: Option<Spanned<Enforcement>>,
    pub practices: PracticesDefinition,
}

/// How an item meets an earlier one of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The name is new, or replaces an item of the workflow after `from`.
    Declare,
    /// `extend`: the name must exist.
    Extend,
    /// An item of a YAML overlay, which extends if it can and declares otherwise.
    Merge,
}

define_keywords! {
    Kind as "kind of state" {
        Waiting = "waiting",
        /// An agent holds the task, and time passes.
        Active = "active",
        Done = "done",
        Dropped = "dropped",
    }
}

impl Kind {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Dropped)
    }
}

define_keywords! {
    /// A part that active states play in the work on a task.
    Purpose as "purpose" {
        Edits = "edits",
        Review = "review",
    }
}

/// One state by name, the base workflow's states by kind, or the states with a purpose.
#[derive(Clone, Debug)]
pub enum Selector {
    Named(Name),
    /// `any active` and the like.
    Any(Spanned<Kind>),
    /// `any initial`.
    Initial(Span),
    /// `any edits` or `any review`.
    Purpose(Spanned<Purpose>),
}

#[derive(Clone, Debug)]
pub struct StateDefinition {
    pub mode: Mode,
    /// A name, unless the mode is `Extend`.
    pub target: Selector,
    /// One of the server's default states, which its YAML file does not mention.
    pub inherited: bool,
    pub initial: Option<Span>,
    /// YAML gives only `Active`, for a timed state. The compiler infers the rest.
    pub kind: Option<Spanned<Kind>>,
    /// `unblocks` is true and `blocks` is false. The default follows from the kind.
    pub unblocks: Option<Spanned<bool>>,
    pub exits: Vec<Selector>,
    /// The odds of those exits that are outcomes, each with its position in `exits`.
    pub odds: Vec<(usize, Spanned<u8>)>,
    pub takes: Option<Spanned<DurationRange>>,
    /// The roles that may hold a task here. Empty means every role.
    pub by: Vec<Name>,
    pub limit: Option<Spanned<u32>>,
    /// Work here changes the task's files.
    pub edits: bool,
    pub prompts: Vec<PromptDefinition>,
}

define_keywords! {
    Moment as "moment" {
        Enter = "enter",
        Exit = "exit",
    }
}

#[derive(Clone, Debug)]
pub struct PromptDefinition {
    pub moment: Moment,
    pub text: Spanned<String>,
    /// One of the server's default prompts. Its text is a placeholder for the server's own.
    pub inherited: bool,
}

#[derive(Clone, Debug)]
pub struct PhaseDefinition {
    pub mode: Mode,
    pub name: Name,
    /// One of the server's default phases, which its YAML file does not mention.
    pub inherited: bool,
    pub prompts: Vec<PromptDefinition>,
}

/// Prompts for a task that is in one state and one phase at once.
#[derive(Clone, Debug)]
pub struct ComboDefinition {
    pub state: Selector,
    pub phase: Name,
    pub prompts: Vec<PromptDefinition>,
}

impl ComboDefinition {
    /// The state and the phase. YAML joins them with a `+`, which either name may hold too. Its
    /// importer cuts at the first, as only the finished workflow tells how long the state's name is.
    pub fn parts(&self, dialect: Dialect, is_state: &dyn Fn(&str) -> bool) -> (Selector, Name) {
        let (mut state, mut phase) = (self.state.clone(), self.phase.clone());
        if let (Selector::Named(name), Dialect::Yaml) = (&mut state, dialect) {
            let key = format!("{}+{}", name.value, phase.value);
            let mut cuts = key.bytes().enumerate().rev();
            if let Some((cut, _)) = cuts.find(|&(at, byte)| byte == b'+' && is_state(&key[..at])) {
                name.value = key[..cut].to_owned();
                phase.value = key[cut + 1..].to_owned();
            }
        }
        (state, phase)
    }
}

#[derive(Clone, Debug)]
pub struct RoleDefinition {
    pub mode: Mode,
    pub name: Name,
    /// False for a YAML role that appears only under `role_prompts`.
    pub declared: bool,
    pub description: Option<String>,
    pub pulls: Option<Span>,
    /// How many tasks an agent holds at once (`max_claims`).
    pub limit: Option<Spanned<u32>>,
    /// The worker tags that select this role on the server.
    pub tags: Vec<Name>,
    /// The phases that it works in. Empty means all.
    pub phases: Vec<Name>,
    pub duties: Duties<Name>,
    pub can_assign: Option<Spanned<bool>>,
    pub can_create_subtasks: Option<Spanned<bool>>,
    pub prompts: Vec<RolePromptDefinition>,
}

#[derive(Clone, Debug)]
pub struct RolePromptDefinition {
    pub key: Name,
    pub text: Spanned<String>,
}

#[derive(Clone, Debug)]
pub struct EvidenceDefinition {
    pub mode: Mode,
    pub name: Name,
    /// The roles that can give it. Empty means whoever has the task.
    pub by: Vec<Name>,
    /// Where it can be given. Empty means anywhere.
    pub states: Vec<Selector>,
    pub after: Vec<Name>,
}

define_keywords! {
    /// What happens when a gate is not met.
    Enforcement as "enforcement" {
        Allow = "allow",
        Warn = "warn",
        Reject = "reject",
    }
}

#[derive(Clone, Debug)]
pub struct GateDefinition {
    pub span: Span,
    pub trigger: TriggerDefinition,
    /// The tag after `when tagged`.
    pub tag: Option<Name>,
    pub requires: Vec<Name>,
    /// The test after `only if`, which stands in place of `requires`.
    pub condition: Option<Formula<TestDefinition>>,
    pub enforcement: Enforcement,
    pub description: Option<Spanned<String>>,
}

#[derive(Clone, Debug)]
pub enum TriggerDefinition {
    /// A change of state. A missing end matches every state, so YAML's `tag:T` has neither.
    Move {
        from: Option<Selector>,
        to: Option<Selector>,
    },
    LeavingPhase(Name),
    Claiming(Selector),
    /// `moving back`.
    Back(Span),
}

/// A prompt that an agent fetches on demand. An empty filter matches everything.
#[derive(Clone, Debug)]
pub struct AdvisoryDefinition {
    pub mode: Mode,
    pub name: Name,
    pub levels: Vec<Name>,
    pub phases: Vec<Name>,
    pub roles: Vec<Name>,
    pub domains: Vec<Name>,
    pub text: Option<Spanned<String>>,
}

#[derive(Clone, Debug)]
pub struct IgnoredKey {
    pub key: Name,
    /// The keys that lead to it from the top of the file.
    pub path: Vec<String>,
    /// The keys that the server reads in that place.
    pub known: &'static [&'static str],
    /// Those of them that the file has there.
    pub beside: Vec<&'static str>,
}
