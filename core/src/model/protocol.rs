//! Protocols: the steps by which a request reaches the store.

use super::{Audience, Delivery, Duration, DurationRange, Wake, define_keywords};
use crate::source::{Name, Spanned};

#[derive(Clone, Debug)]
pub struct ProtocolDefinition {
    pub name: Name,
    /// The protocol after `from`.
    pub base: Option<Name>,
    pub description: Option<String>,
    pub lease: Option<Spanned<Duration>>,
    /// How often a working holder renews its lease.
    pub heartbeat: Option<Spanned<Duration>>,
    pub claim: Option<Spanned<Steps>>,
    pub update: Option<Spanned<Steps>>,
    pub assign: Option<Spanned<Steps>>,
    pub create: Option<Spanned<Steps>>,
    pub wake: Option<Wake>,
    pub prompts: Option<Delivery>,
    /// An agent needs one of these capabilities to reach the store, if there are any.
    pub through: Vec<String>,
}

pub type Steps = Vec<Spanned<Step>>;

define_keywords! {
    /// What a step reads, writes or locks.
    Scope as "scope" {
        Task = "task",
        All = "all",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Read(Scope),
    Check,
    RequireMine,
    RequireCurrent,
    Write {
        scope: Scope,
        if_unchanged: bool,
        in_place: bool,
    },
    Lock {
        scope: Scope,
        stale_after: Option<Duration>,
    },
    Unlock(Scope),
    Wait(DurationRange),
    Tell(Audience<Name>),
    Atomic(Steps),
}
