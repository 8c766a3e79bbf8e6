//! The only code that changes a record. Each change of state or owner is an event, which the
//! properties check.

use super::rules::{Store, StoreMut};
use crate::compile::{TaskId, Transition};
use crate::engine::actions;
use crate::engine::setup::program::Registers;
use crate::engine::{Cause, Event, EvidenceSet, Observer, Record, Timer, Turn, timers};

/// Stores a new version of a record. It does not ask the rules, and runs the `on` actions.
#[inline(always)]
pub fn write(turn: &mut Turn<impl Observer>, task: TaskId, after: Record, cause: Cause) {
    if turn.setup.gates.has_conditions {
        turn.emit(Event::Writing(task, after));
    }
    let before = replace(turn, task, after);
    announce(turn, task, (before, after), cause);
    if turn.setup.states[after.state].may_run_actions && !before.is_absent && !after.is_absent {
        let setup = turn.setup;
        let transition = Transition {
            is_claim: after.is_claim_after(before),
            ..Transition::new(
                setup.machine(),
                setup.labels(task),
                before.state,
                after.state,
            )
        };
        actions::follow_write(turn, task, transition);
    }
}

/// Changes the evidence or the variables of a record, which makes no new version.
pub fn amend(turn: &mut Turn<impl Observer>, task: TaskId, after: Record) {
    let before = turn.world.set_record(turn.setup, task, after);
    debug_assert_eq!((before.state, before.owner), (after.state, after.owner));
}

pub fn set_evidence(turn: &mut Turn<impl Observer>, task: TaskId, after: EvidenceSet) {
    let record = turn.world.tasks[task].record;
    if after != record.evidence {
        amend(
            turn,
            task,
            Record {
                evidence: after,
                ..record
            },
        );
        turn.emit(Event::Attached {
            task,
            before: record.evidence,
            after,
        });
    }
}

/// Stores a writer's copies of some records together with its `change` to one task. Nobody sees
/// the store in between, so a record that the change brings back to what it was is not announced.
pub fn write_back<O: Observer>(
    turn: &mut Turn<O>,
    copies: Vec<(TaskId, Record)>,
    by: TaskId,
    change: impl FnOnce(&mut Turn<O>),
) {
    let replaced = copies.into_iter();
    let replaced = replaced.map(|(task, copy)| (task, replace(turn, task, copy)));
    let replaced: Vec<_> = replaced.collect();
    change(turn);
    for (task, before) in replaced {
        let after = turn.world.tasks[task].record;
        if after != before {
            announce(turn, task, (before, after), Cause::StaleCopy { by });
        }
    }
}

#[inline(always)]
fn replace(turn: &mut Turn<impl Observer>, task: TaskId, record: Record) -> Record {
    let versions = Registers::UNCHANGED_SINCE_READ.with(Registers::UNCHANGED_SINCE_WRITE);
    turn.world.for_slots_on(task, |slot| {
        slot.registers = slot.registers.without(versions)
    });
    turn.world.set_record(turn.setup, task, record)
}

#[inline(always)]
fn announce(
    turn: &mut Turn<impl Observer>,
    task: TaskId,
    (before, after): (Record, Record),
    cause: Cause,
) {
    turn.emit(Event::Wrote {
        task,
        before,
        after,
        cause,
    });
    timers::start(turn, Timer::Lease(task));
}

impl<O: Observer> StoreMut for Turn<'_, O> {
    fn view(&self) -> impl Store {
        Turn::view(self)
    }

    fn put(&mut self, task: TaskId, after: Record) {
        write(self, task, after, Cause::Request);
    }

    fn attach(&mut self, task: TaskId, given: EvidenceSet) {
        set_evidence(
            self,
            task,
            self.world.tasks[task].record.evidence.union(given),
        );
    }

    /// A simulated agent has removed its own marks by the time that it moves a task.
    fn remove_marks(&mut self, _: TaskId) {}
}
