//! Scenarios: a workflow, a protocol, tasks and a team, with what is expected of them.

use super::{
    CircumstancesDefinition, DurationRange, PropertyDefinition, Selector, define_keywords,
};
use crate::source::{Name, Span, Spanned};

#[derive(Clone, Debug)]
pub struct ScenarioDefinition {
    pub name: Name,
    /// The scenario after `from`.
    pub base: Option<Name>,
    pub description: Option<String>,
    /// A name or a path, like the overlays and the protocol.
    pub workflow: Option<Name>,
    pub overlays: Vec<Name>,
    pub protocol: Option<Name>,
    pub rules: Option<Spanned<RuleSet>>,
    pub tasks: Option<Spanned<TaskSource>>,
    pub agents: Vec<AgentsDefinition>,
    pub routes: Option<Routing>,
    pub pick: Option<PickPolicy>,
    pub step: Option<Spanned<DurationRange>>,
    pub work: Option<Spanned<DurationRange>>,
    pub poll: Option<Spanned<DurationRange>>,
    /// `faults none` gives an empty list.
    pub faults: Option<Vec<Spanned<FaultBudget>>>,
    /// For those of the faults that say `of` or `in`.
    pub aims: Vec<AimDefinition>,
    pub circumstances: CircumstancesDefinition,
    pub properties: Vec<PropertyDefinition>,
    pub expectations: Vec<ExpectationDefinition>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TaskSource {
    /// A name or a path.
    Named(String),
    /// Independent chains of equal length.
    Chains { count: u64, length: u64 },
}

/// `agents 2 worker`, or `agents 5` to have the roles staffed in turn.
#[derive(Clone, Debug)]
pub struct AgentsDefinition {
    pub span: Span,
    pub count: u64,
    pub role: Option<Name>,
    /// The list after `with`. Without one, the agents have every capability.
    pub capabilities: Option<Vec<Name>>,
}

#[derive(Clone, Debug)]
pub enum ExpectationDefinition {
    /// `expect finishes holds`.
    Verdict { property: Name, verdict: Verdict },
    /// `expect wall_clock_s < 400`, about the metric's mean.
    Bound {
        metric: Name,
        comparison: Comparison,
        value: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultBudget {
    pub fault: Fault,
    /// How often it may strike in one run.
    pub count: u8,
}

/// Whom a fault may strike, and where.
#[derive(Clone, Debug)]
pub struct AimDefinition {
    pub fault: Fault,
    pub role: Option<Name>,
    pub states: Option<Selector>,
}

define_keywords! {
    /// Which moves agents make.
    Routing as "kind of routes" {
        Shortest = "shortest",
        Any = "any",
    }
}

define_keywords! {
    RuleSet as "set of rules" {
        Strict = "strict",
        TaskGraphMcp = "task-graph-mcp",
    }
}

define_keywords! {
    /// Which of the ready tasks a simulated agent goes for.
    PickPolicy as "way to pick" {
        First = "first",
        Random = "random",
    }
}

define_keywords! {
    Fault as "fault" {
        Race = "race",
        Crash = "crash",
        Stall = "stall",
        Fail = "fail",
        SkipStep = "skip-step",
        LoseMessage = "lose-message",
        Forget = "forget",
        IgnoreWarning = "ignore-warning",
    }
}

define_keywords! {
    Property as "property" {
        ExclusiveClaim = "exclusive-claim",
        CompleteOnce = "complete-once",
        DependencyOrder = "dependency-order",
        Finishes = "finishes",
        NoLostUpdate = "no-lost-update",
        ReadableStore = "readable-store",
        GatesRespected = "gates-respected",
        LimitsRespected = "limits-respected",
        PromptsDelivered = "prompts-delivered",
        ReportedDone = "reported-done",
    }
}

define_keywords! {
    Verdict as "verdict" {
        Holds = "holds",
        Violated = "violated",
        Inconclusive = "inconclusive",
    }
}

define_keywords! {
    Comparison as "comparison" {
        Less = "<",
        AtMost = "<=",
        Equal = "=",
        Unequal = "!=",
        AtLeast = ">=",
        Greater = ">",
    }
}
