//! When crashes and stalls strike, and when stalls end.

use super::agenda::Time;
use super::dice::Dice;
use crate::engine::{Actor, AgentId, Setup};
use crate::model::{DurationRange, Fault};

#[derive(Default)]
pub struct Strikes {
    /// The number of the step before which each fault strikes, the soonest last.
    ahead: Vec<(u64, Fault)>,
    /// When each stalled agent resumes, the soonest last.
    resumptions: Vec<(Time, AgentId)>,
}

impl Strikes {
    /// Spreads the budgets evenly over a run of about `steps` steps.
    pub fn plan(&mut self, setup: &Setup, steps: u64, dice: &mut Dice) {
        self.ahead.clear();
        self.resumptions.clear();
        for budget in setup
            .scenario
            .faults
            .iter()
            .filter(|budget| budget.fault != Fault::Race)
        {
            self.ahead
                .extend((0..budget.count).map(|_| (dice.below(steps), budget.fault)));
        }
        self.ahead.sort_unstable_by(|a, b| b.cmp(a));
    }

    /// The fault that strikes the agent before it can take this step.
    #[inline]
    pub fn take(&mut self, step: u64, agent: AgentId) -> Option<Actor> {
        let (_, fault) = self.ahead.pop_if(|(due, _)| *due <= step)?;
        Some(if fault == Fault::Crash {
            Actor::Crash(agent)
        } else {
            Actor::Stall(agent)
        })
    }

    /// A stall outlasts every timeout. After that it may end in the middle of another agent's
    /// work on the task, or after it.
    pub fn plan_resumption(
        &mut self,
        setup: &Setup,
        agent: AgentId,
        work: DurationRange,
        now: Time,
        dice: &mut Dice,
    ) {
        let turn = work.longest.millis + setup.scenario.timing.poll.longest.millis;
        let pause = setup.timeouts.longest.millis + 2 + dice.below(2 * turn);
        self.resumptions.push((now.saturating_add(pause), agent));
        self.resumptions.sort_unstable_by(|a, b| b.cmp(a));
    }

    #[inline]
    pub fn next_resumption(&self) -> Option<Time> {
        self.resumptions.last().map(|&(time, _)| time)
    }

    pub fn take_resumption(&mut self) -> Option<AgentId> {
        self.resumptions.pop().map(|(_, agent)| agent)
    }
}
