//! Agents that stop, for a while or for ever.

use super::store::{Turn, View};
use super::{AgentId, Health, Observer};

impl View<'_> {
    pub fn can_crash(&self, agent: AgentId) -> bool {
        self.world.shared.crashes_left > 0 && self.world.health[agent] == Health::Up
    }

    pub fn can_stall(&self, agent: AgentId) -> bool {
        self.world.shared.stalls_left > 0 && self.world.health[agent] == Health::Up
    }
}

impl<O: Observer> Turn<'_, O> {
    /// The store keeps its claims and its locks. What the agent knew is gone.
    pub fn crash(&mut self, agent: AgentId) {
        self.world.shared.crashes_left -= 1;
        self.world.health[agent] = Health::Crashed;
        for hand in self.setup.team.agents[agent].hands() {
            if self.world.hands[hand].task().is_some() {
                self.let_go(hand);
            }
        }
    }

    pub fn stall(&mut self, agent: AgentId) {
        self.world.shared.stalls_left -= 1;
        self.world.health[agent] = Health::Stalled;
    }

    pub fn resume(&mut self, agent: AgentId) {
        self.world.health[agent] = Health::Up;
    }
}
