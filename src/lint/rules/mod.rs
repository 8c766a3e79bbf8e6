//! The registry of rules.

mod dead_end_state;
mod gate_deadlock;
mod loading;
mod unreachable_state;

use super::Rule;

/// In the order of the manual.
pub const RULES: &[Rule] = &[
    loading::SYNTAX,
    loading::UNKNOWN_NAME,
    loading::DUPLICATE_NAME,
    loading::INVALID_DEFINITION,
    loading::LIMIT_EXCEEDED,
    loading::UNREADABLE_FILE,
    loading::FILE_NOT_LOADED,
    unreachable_state::RULE,
    dead_end_state::RULE,
    gate_deadlock::RULE,
    loading::MISSING_BLOCKER,
];
