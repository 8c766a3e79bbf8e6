//! The `race` fault: holds one agent inside an operation while another goes for the same record.

use super::random::Random;
use crate::compile::TaskId;
use crate::engine::{self, Activity, Setup, SlotId, World};
use crate::model::Fault;

#[derive(Clone, Default)]
pub struct Races {
    /// The number of the step from which each race looks for its chance, the soonest last.
    ahead: Vec<u64>,
    hold: Option<Hold>,
    /// The slot that was held last, until it has taken the step that it was held before.
    released: Option<SlotId>,
}

#[derive(Clone, Copy)]
struct Hold {
    slot: SlotId,
    task: TaskId,
    /// The held operation touches the whole store, so any other is a rival.
    any_task: bool,
}

impl Races {
    pub fn plan(&mut self, setup: &Setup, steps: u64, random: &mut Random) {
        let moment = |_| random.early_moment(steps);
        self.ahead.clear();
        self.ahead
            .extend((0..setup.budget(Fault::Race)).map(moment));
        self.ahead.sort_unstable_by(|a, b| b.cmp(a));
        (self.hold, self.released) = (None, None);
    }

    /// Decides whether to hold a slot instead of letting it take this step.
    #[inline(always)]
    pub fn holds(
        &mut self,
        setup: &Setup,
        world: &World,
        slot: SlotId,
        step: u64,
        random: &mut Random,
    ) -> bool {
        let is_due = self.ahead.last().is_some_and(|&due| due <= step);
        is_due && self.hold.is_none() && self.try_to_hold(setup, world, slot, random)
    }

    #[cold]
    #[inline(never)]
    fn try_to_hold(
        &mut self,
        setup: &Setup,
        world: &World,
        slot: SlotId,
        random: &mut Random,
    ) -> bool {
        if self
            .released
            .take_if(|released| *released == slot)
            .is_some()
        {
            return false;
        }
        let Activity::Operating(operation, stage) = world.slots[slot].activity else {
            return false;
        };
        // A claim begins with the look that chose its task, so it has a gap before its first stage.
        let is_inside = stage > 0 || !world.slots[slot].holds;
        let hold = Hold {
            slot,
            task: world.slots[slot].task,
            any_task: setup.program.touches_all(operation),
        };
        // These odds make each of the operation's gaps equally likely.
        let gaps_left = setup.program.stages(operation).len() - usize::from(stage);
        let is_aimed_at = engine::is_aimed_at(
            setup,
            world,
            Fault::Race,
            setup.team.slots[slot].agent,
            Some(slot),
        );
        if !is_inside
            || !is_aimed_at
            || !hold.can_be_contested(setup, world)
            || random.below(gaps_left as u64) > 0
        {
            return false;
        }
        self.ahead.pop();
        self.hold = Some(hold);
        true
    }

    /// The task that every agent should go for if it can.
    pub fn contested_task(&self) -> Option<TaskId> {
        self.hold
            .filter(|hold| !hold.any_task)
            .map(|hold| hold.task)
    }

    pub fn is_holding(&self) -> bool {
        self.hold.is_some()
    }

    /// Whether the race has run its course. `halted` is the task of an operation that has just
    /// ended, or has had to stop and wait.
    pub fn is_over(&self, setup: &Setup, world: &World, halted: Option<TaskId>) -> bool {
        self.hold.is_some_and(|hold| {
            halted.is_some_and(|task| hold.any_task || task == hold.task)
                || !hold.can_be_contested(setup, world)
        })
    }

    pub fn release(&mut self) -> Option<SlotId> {
        self.released = Some(self.hold.take()?.slot);
        self.released
    }
}

impl Hold {
    fn can_be_contested(&self, setup: &Setup, world: &World) -> bool {
        self.any_task && setup.team.agents.len() > 1
            || world.slots_on(self.task).any(|other| other != self.slot)
            || world.is_offered_to_others(setup, self.task, self.slot)
    }
}
