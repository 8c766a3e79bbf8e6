//! Variables, and the actions that read and change them.

use super::{
    Audience, Duration, DurationRange, Formula, Scope, Selector, TestDefinition, TriggerDefinition,
};
use crate::source::{Name, Spanned};

#[derive(Clone, Debug)]
pub struct VariableDefinition {
    pub name: Name,
    pub holder: VariableHolder<Name>,
    pub domain: Domain<Name>,
    /// The word after `=`.
    pub first: Option<Name>,
}

/// What has one of the variable each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableHolder<Role> {
    Task,
    /// `shared var`.
    Store,
    Agent(Role),
}

/// The values of a variable. Each is stored as a number, and 0 is what `clear` gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain<Word> {
    Flag,
    /// From 0 to this.
    Counter(u8),
    Names(Vec<Word>),
    /// `nobody`, or one of the team.
    Agent,
}

#[derive(Clone, Debug)]
pub struct ActionDefinition {
    pub name: Name,
    /// The role after `by`. Without one the system runs it.
    pub role: Option<Name>,
    pub trigger: Spanned<ActionTrigger<TriggerDefinition>>,
    pub test: Formula<TestDefinition>,
    pub effects: Vec<Spanned<EffectDefinition>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ActionTrigger<Move> {
    /// As part of each write that makes the move.
    On(Move),
    /// Sooner or later while its test is true, or once that has been true for so long.
    When(Option<Duration>),
    /// Like `When`, or never. A simulation runs it in so many cases out of a hundred.
    May(u8),
}

/// A step of an action.
#[derive(Clone, Debug)]
pub enum EffectDefinition {
    Set(Name, Option<Name>),
    /// A variable, or a kind of evidence.
    Clear(Name),
    ClearLaterEvidence,
    Add(Name),
    Subtract(Name),
    Give(Name),
    Move(Selector),
    /// `owner`, a variable or a role.
    Restart(Name),
    /// `restart all`.
    RestartAll,
    Require(Formula<TestDefinition>),
    Wait(DurationRange),
    Lock(Scope, Option<Duration>),
    Unlock(Scope),
    Tell(Audience<Name>),
}
