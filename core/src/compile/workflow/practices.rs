//! Time boxes, file marks and worktrees.

use super::{Builder, Layer};

impl Builder {
    /// A workflow replaces what it inherits. An overlay can only tighten.
    pub(super) fn fill_practices(&mut self, layer: Layer) {
        let (given, practices) = (
            &layer.definition.settings.practices,
            &mut self.machine.practices,
        );
        let replaces = layer.overlay.is_none();
        if let Some(timebox) = &given.timebox
            && (replaces
                || practices
                    .timebox
                    .is_none_or(|(old, _)| timebox.value.length < old.length))
        {
            practices.timebox = Some((timebox.value, layer.origin(timebox.span)));
        }
        if let Some(marks) = &given.marks
            && (replaces || practices.marks.is_none_or(|(old, _)| marks.value > old))
        {
            practices.marks = Some((marks.value, layer.origin(marks.span)));
        }
        practices.worktrees = practices
            .worktrees
            .or(given.worktrees.map(|span| layer.origin(span)));
    }
}
