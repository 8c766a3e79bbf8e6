//! What the engine's functions are handed: a world to read, or a world to change.

use super::{Event, Observer, Setup, Subject, World, properties};
use crate::compile::TaskId;

/// A world, with the scenario that it belongs to.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub setup: &'a Setup,
    pub world: &'a World,
}

/// A world in which a step is being taken, and the observer of that step.
pub struct Turn<'a, O> {
    pub setup: &'a Setup,
    pub world: &'a mut World,
    pub observer: &'a mut O,
    /// The task that the step writes, and who `me` is for it.
    pub mover: Subject,
}

impl<'a, O: Observer> Turn<'a, O> {
    pub fn new(setup: &'a Setup, world: &'a mut World, observer: &'a mut O) -> Self {
        Self {
            setup,
            world,
            observer,
            mover: Subject::default(),
        }
    }

    pub fn view(&self) -> View<'_> {
        View {
            setup: self.setup,
            world: self.world,
        }
    }

    /// A task that only follows the mover's, as a parent does, has no `me`.
    pub fn subject(&self, task: TaskId) -> Subject {
        Subject::of(
            task,
            self.mover.me.filter(|_| self.mover.task == Some(task)),
        )
    }

    /// Shows an event to the observer and then to the properties, so no step can bypass them.
    // Inlined, each call keeps only the lines for its own kind of event.
    #[inline(always)]
    pub fn emit(&mut self, event: Event) {
        self.observer.observe(event);
        properties::check(self, event);
    }
}
