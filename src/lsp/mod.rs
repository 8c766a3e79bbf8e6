//! The language server. The protocol's types stay inside this module.
//!
//! Of the user's files, only the open texts and their findings are kept. Every other answer is
//! worked out when it is asked for, so that none can be stale.

#![allow(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "this module touches files, and the protocol's types hold hash maps"
)]

mod actions;
mod completion;
mod diagnostics;
mod discover;
mod hover;
mod navigation;
mod places;
mod rename;
mod server;
mod symbols;
mod transport;
mod workspace;

pub use server::{Ending, serve};

/// The result of a request, or why it is refused, in words for the user.
type Answer<T> = Result<Option<T>, String>;
