//! Takes the steps of actions and outcomes when they are due, and lets agents stray.

use super::Runner;
use crate::engine::{self, Activity, Actor, AgentId, Pick, SlotId, Timer};
use crate::simulate::STRAY_PERCENT;
use crate::simulate::event_queue::Time;

impl Runner<'_> {
    #[inline(never)]
    pub(super) fn update_agenda(&mut self) {
        if !self.agenda.is_surely_unchanged(self.setup, &self.world) {
            self.replan();
        }
    }

    #[inline(never)]
    fn replan(&mut self) {
        let clock = (&self.timers, self.observer.now);
        self.agenda
            .update(self.setup, &self.world, clock, &mut self.random);
    }

    /// Whether one more update would change nothing, as must be so after each turn.
    pub(super) fn is_agenda_up_to_date(&self) -> bool {
        let (mut updated, clock) = (self.agenda.clone(), (&self.timers, self.observer.now));
        updated.update(self.setup, &self.world, clock, &mut self.random.clone());
        updated == self.agenda
    }

    /// Takes the step at the head of the agenda, unless a fault strikes its agent first.
    #[inline(never)]
    pub(super) fn follow_agenda(&mut self, time: Time, actor: Actor) {
        let setup = self.setup;
        self.observer.now = self.observer.now.max(time);
        self.observer.may_unblock = true;
        let slot = actor
            .agent(setup)
            .and_then(|it| setup.team.agents[it].slots().next());
        if self.faults.is_due(self.own_steps) && slot.is_some_and(|slot| self.strike(slot, true)) {
            return;
        }
        self.agenda.remove(actor);
        self.own_steps += 1;
        let pick = self.pick_by_odds(actor);
        self.step(actor, pick);
        while let Some(agent) = self.observer.restarted.pop() {
            self.start_afresh(agent);
        }
    }

    #[inline(never)]
    pub(super) fn choose_by_odds(&mut self, slot: SlotId) -> Pick {
        self.pick_by_odds(Actor::Slot(slot))
    }

    /// Picks that are no outcomes are equally likely.
    fn pick_by_odds(&mut self, actor: Actor) -> Pick {
        engine::odds_of_picks(self.setup, &self.world, actor, &mut self.odds);
        let mut weights = self.odds.iter().map(|odds| u64::from(odds.unwrap_or(1)));
        let (drawn, mut sum) = (self.random.below(weights.clone().sum()), 0);
        let is_drawn = |weight: u64| {
            sum += weight;
            drawn < sum
        };
        weights.position(is_drawn).unwrap_or(0) as Pick
    }

    /// Lets the slot stray in place of its own step, if chance will have it, and tells whether it did.
    #[cold]
    #[inline(never)]
    pub(super) fn stray_by_chance(&mut self, slot: SlotId) -> bool {
        let (actor, state) = (Actor::Stray(slot), self.world.slots[slot]);
        let has_choice = state.activity == Activity::Looking
            || state.activity == Activity::Choosing && state.holds;
        self.observer.counts.choices += u64::from(has_choice);
        if !has_choice || self.random.below(100) >= STRAY_PERCENT {
            return false;
        }
        let picks = engine::picks(self.setup, &self.world, actor);
        if picks > 0 {
            let pick = self.random.below(picks.into()) as Pick;
            self.step(actor, pick);
        }
        picks > 0
    }

    /// The strays that could still bring about a goal, when the shortest routes have not.
    pub(super) fn ways_out(&self) -> Vec<(SlotId, Pick)> {
        let (setup, world) = (self.setup, &self.world);
        if !setup.agents_stray
            || setup
                .goals()
                .all(|goal| engine::is_reached(setup, world, goal))
        {
            return Vec::new();
        }
        let of_slot = |slot| {
            engine::fruitful_strays(setup, world, slot)
                .into_iter()
                .map(move |pick| (slot, pick))
        };
        world.slots.ids().flat_map(of_slot).collect()
    }

    pub(super) fn take_way_out(&mut self, ways: &[(SlotId, Pick)]) {
        let (slot, pick) = ways[self.random.below(ways.len() as u64) as usize];
        self.observer.counts.choices += 1;
        self.step(Actor::Stray(slot), pick);
        self.reschedule(slot);
        self.wake();
        self.update_agenda();
    }

    fn start_afresh(&mut self, agent: AgentId) {
        let (setup, now) = (self.setup, self.observer.now);
        self.faults.cancel_resumption(agent);
        for task in self.world.tasks.ids() {
            if self.world.tasks[task].record.owner == Some(agent) {
                self.timers
                    .stop_beating(setup, &self.world, Timer::Lease(task), now);
            }
        }
        // The slot that a race holds may be one of these.
        self.end_race();
        setup.team.agents[agent]
            .slots()
            .for_each(|slot| self.reschedule(slot));
    }
}
