//! The comments that allow a finding about a state. Without them a translation would fail the
//! check that its source passes.

use std::collections::{BTreeMap, BTreeSet};

use super::part::Part;
use crate::compile::StateId;
use crate::source::Span;
use crate::syntax::MARKER;

pub const UNREACHABLE: &str = "unreachable-state";

/// The rules that the source's comments allow for each of the part's own states.
pub fn allowed_rules(part: Part) -> BTreeMap<StateId, BTreeSet<&'static str>> {
    let mut by_place: BTreeMap<Span, BTreeSet<_>> = BTreeMap::new();
    for &(span, rule) in part.allowed {
        by_place.entry(span).or_default().insert(rule);
    }
    // The server's default states are written nowhere, and so share one place.
    let states = part.machine.states.entries();
    states
        .filter(|(_, state)| part.has(state.origin) && !state.origin.inherited)
        .filter_map(|(id, state)| Some((id, by_place.remove(&state.origin.span)?)))
        .collect()
}

/// The comment, which is the same in both notations.
pub fn allowance(rules: impl IntoIterator<Item = &'static str>) -> String {
    format!("# {MARKER} allow {}", Vec::from_iter(rules).join(", "))
}
