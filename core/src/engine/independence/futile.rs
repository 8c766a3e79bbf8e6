//! Claims of a task that has finished for good since the agent saw it.
//!
//! Such a claim is refused whenever it is made, and leaves no trace. A world in which it is still to
//! come has the same future as the one after it, so a search can take its steps at once. Otherwise
//! each agent multiplies the states by the number of finished tasks.

use super::are_refusals_harmless;
use crate::compile::{Action, Effect, StateId};
use crate::engine::setup::program::action_locks;
use crate::engine::{Activity, Instruction, Operation, Setup, Slot, SlotId, World};
use crate::model::Scope;
use crate::table::Table;

#[derive(Debug)]
pub struct FutileClaims {
    /// The states that nothing can move an unowned task out of.
    is_final: Table<StateId, bool>,
    /// The stage of a claim that makes the read on which its first `check` rests.
    read_stage: u16,
    /// Whether a fault in the middle of such a claim would differ from one after it.
    is_open_to_faults: bool,
}

impl FutileClaims {
    /// Gives nothing for a scenario in which a refused claim can have an effect, or a record can
    /// change in other ways than by a request or a `move`.
    pub fn new(setup: &Setup) -> Option<Self> {
        let machine = setup.machine();
        // Giving a task up wakes an agent whose other slot has put it to sleep.
        let wakes = !setup.scenario.protocol.wake.by_polling
            && setup.team.slots.iter().any(|slot| slot.slots > 1);
        if wakes || !are_refusals_harmless(setup) || action_locks(machine).next().is_some() {
            return None;
        }
        let is_final = machine.states.entries().map(|(id, state)| {
            let mut actions = machine.actions.entries();
            state.kind.is_finished()
                && state.exits.is_empty()
                && !actions
                    .any(|(action, it)| may_move(it, setup.actions.plans[action].stages.len(), id))
        });
        Some(Self {
            is_final: is_final.collect(),
            read_stage: read_stage(setup)?,
            is_open_to_faults: setup.has_locks || !setup.scenario.aims.is_empty(),
        })
    }

    /// The slots whose claims are futile. Every slot on such a task must be one, or it might write.
    pub fn slots<'a>(&'a self, world: &'a World) -> impl Iterator<Item = SlotId> + 'a {
        let may_fail = self.is_open_to_faults && world.shared.faults_left.iter().any(|&it| it > 0);
        world.slots.ids().filter(move |&id| {
            let slot = &world.slots[id];
            !may_fail
                && self.is_bound_to_be_refused(world, slot)
                && (world.slots_on(slot.task))
                    .all(|other| self.is_bound_to_be_refused(world, &world.slots[other]))
        })
    }

    fn is_bound_to_be_refused(&self, world: &World, slot: &Slot) -> bool {
        let has_yet_to_pass = match slot.activity {
            Activity::Operating(Operation::Claim, stage) => stage <= self.read_stage,
            activity => matches!(activity, Activity::Unlocking(Operation::Claim, _)),
        };
        has_yet_to_pass && {
            let record = &world.tasks[slot.task].record;
            self.is_final[record.state] && record.owner.is_none() && record.state != slot.state
        }
    }
}

/// An action of several stages may have begun while the task was in another state.
fn may_move(action: &Action, stages: usize, state: StateId) -> bool {
    action.effects().any(|it| matches!(it, Effect::Move(_)))
        && (stages > 1 || action.test.truth_in(state) != Some(false))
}

/// Gives nothing unless all that comes before the first `check` is reading and the task's lock.
fn read_stage(setup: &Setup) -> Option<u16> {
    let mut latest_read = None;
    for (number, stage) in (0..).zip(setup.program.stages(Operation::Claim)) {
        for instruction in &stage.instructions {
            match instruction {
                Instruction::Read(..) => latest_read = Some(number),
                Instruction::Lock(Scope::Task) => {}
                Instruction::Check => return latest_read,
                _ => return None,
            }
        }
    }
    None
}
