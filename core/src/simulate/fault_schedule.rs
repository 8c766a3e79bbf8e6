//! When the faults that are steps strike, and when stalls end.

use super::event_queue::Time;
use super::random::Random;
use crate::engine::{self, Actor, AgentId, Setup, SlotId, World};
use crate::model::{DurationRange, Fault};

#[derive(Clone, Default)]
pub struct FaultSchedule {
    /// The number of the agents' step from which each fault looks for its chance, the soonest last.
    ahead: Vec<(u64, Fault)>,
    /// No fault strikes before this step, so that a large budget is not spent all at once.
    not_before: u64,
    /// When each stalled agent resumes, the soonest last.
    resumptions: Vec<(Time, AgentId)>,
}

impl FaultSchedule {
    /// Spreads the budgets over a run of about `steps` steps.
    pub fn plan(&mut self, setup: &Setup, steps: u64, random: &mut Random) {
        self.ahead.clear();
        self.resumptions.clear();
        self.not_before = 0;
        for budget in setup
            .scenario
            .faults
            .iter()
            .filter(|budget| budget.fault != Fault::Race)
        {
            let has_few_chances = matches!(budget.fault, Fault::LoseMessage | Fault::IgnoreWarning)
                || setup
                    .scenario
                    .aims
                    .iter()
                    .any(|aim| aim.fault == budget.fault);
            let moment = |_| {
                (
                    if has_few_chances {
                        random.early_moment(steps)
                    } else {
                        random.below(steps)
                    },
                    budget.fault,
                )
            };
            self.ahead.extend((0..budget.count).map(moment));
        }
        self.ahead.sort_unstable_by(|a, b| b.cmp(a));
    }

    /// Calls off the faults that have yet to strike.
    pub fn cancel(&mut self) {
        self.ahead.clear();
    }

    pub fn is_due(&self, step: u64) -> bool {
        self.ahead
            .last()
            .is_some_and(|&(due, _)| due.max(self.not_before) <= step)
    }

    /// A fault that is due and can strike now that it is this slot's turn.
    pub fn take(
        &mut self,
        setup: &Setup,
        world: &World,
        slot: SlotId,
        step: u64,
        can_step: bool,
    ) -> Option<Actor> {
        let mut due = self
            .ahead
            .iter()
            .enumerate()
            .rev()
            .take_while(|(_, (due, _))| *due <= step);
        let (place, actor) = due.find_map(|(place, &(_, fault))| {
            let actor = Actor::of_fault(setup, fault, slot)
                .filter(|_| can_step || fault == Fault::IgnoreWarning)?;
            (engine::picks(setup, world, actor) > 0).then_some((place, actor))
        })?;
        self.ahead.remove(place);
        self.not_before = step + 1;
        Some(actor)
    }

    /// A stall outlasts every timeout. After that it may end in the middle of another agent's
    /// work on the task, or after it.
    pub fn plan_resumption(
        &mut self,
        setup: &Setup,
        agent: AgentId,
        work: DurationRange,
        now: Time,
        random: &mut Random,
    ) {
        let turn = work.longest.millis + setup.scenario.timing.poll.longest.millis;
        let pause = setup.longest_timeout().millis + 2 + random.below(2 * turn);
        self.resumptions.push((now.saturating_add(pause), agent));
        self.resumptions.sort_unstable_by(|a, b| b.cmp(a));
    }

    pub fn next_resumption(&self) -> Option<Time> {
        self.resumptions.last().map(|&(time, _)| time)
    }

    pub fn cancel_resumption(&mut self, agent: AgentId) {
        self.resumptions.retain(|entry| entry.1 != agent);
    }

    pub fn take_resumption(&mut self) -> Option<AgentId> {
        self.resumptions.pop().map(|(_, agent)| agent)
    }
}
