//! Checks that a search was right to fuse looks with their claims. See [`FusedLooks`].
//!
//! [`FusedLooks`]: crate::engine::FusedLooks

use std::collections::BTreeSet;

use crate::engine::ClaimKind;

/// The kinds of claim that a search has met.
#[derive(Clone, Debug, Default)]
pub struct Fusion {
    pub fused: BTreeSet<ClaimKind>,
    /// Those that can be accepted at a moment when no look would lead to them.
    pub unprompted: BTreeSet<ClaimKind>,
}

impl Fusion {
    pub fn merge(&mut self, other: Self) {
        self.fused.extend(other.fused);
        self.unprompted.extend(other.unprompted);
    }

    /// If not, the search may have lost runs. It must be made again, and fuse none of `unprompted`.
    pub fn is_sound(&self) -> bool {
        self.fused.is_disjoint(&self.unprompted)
    }
}
