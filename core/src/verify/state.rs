//! What a search tells apart: a world, and the bounds on the ages of its timers.

use crate::engine::World;
use crate::timing::Ages;

#[derive(Clone, Debug)]
pub struct State {
    pub world: World,
    /// Empty unless the search goes by the declared durations.
    pub ages: Ages,
    /// The ages as they are packed, with a row for each timer whether it runs or not.
    pub(super) age_rows: Vec<[u64; 3]>,
}

impl State {
    pub fn new(world: World, ages: Ages) -> Self {
        Self {
            world,
            ages,
            age_rows: Vec::new(),
        }
    }

    /// Like `clone_from`, and reuses the world's memory.
    pub fn copy_from(&mut self, source: &Self) {
        self.world.clone_from(&source.world);
        self.restore(source);
    }

    /// Like `clone_from`, for a state whose world differs only in the rows that either has touched.
    #[inline]
    pub fn restore(&mut self, source: &Self) {
        self.world.restore(&source.world);
        if !(self.ages.timers.is_empty() && source.ages.timers.is_empty()) {
            self.ages.timers.clone_from(&source.ages.timers);
        }
        self.ages.is_late = source.ages.is_late;
    }
}
