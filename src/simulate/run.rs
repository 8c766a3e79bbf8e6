//! One run: the clock decides who acts next, and the dice decide how.

use super::agenda::{Agenda, Time};
use super::dice::Dice;
use super::meter::{Meter, Readings};
use super::race::Races;
use super::sleepers::{Alarm, Sleepers};
use super::strikes::Strikes;
use super::timers::Timers;
use crate::compile::TaskId;
use crate::engine::{
    self, Activity, Actor, Checked, Event, HandId, NamedStep, Observer, Offers, Pace, Pick, Setup,
    World,
};
use crate::model::PickPolicy;
use crate::replay::{Futility, steps_max};

pub struct Outcome<'a> {
    /// The properties that it violated, and the `sometimes` that came true.
    pub seen: &'a [Checked],
    /// It reached the limit on steps.
    pub cut_short: bool,
    pub steps: u64,
    pub metrics: Readings,
}

/// Keeps its memory from one run to the next.
pub struct Runner<'a> {
    setup: &'a Setup,
    start: &'a World,
    /// How many steps a run takes when nothing goes wrong, roughly.
    steps_expected: u64,
    steps_max: u64,
    world: World,
    dice: Dice,
    agenda: Agenda,
    sleepers: Sleepers,
    strikes: Strikes,
    races: Races,
    watch: Watch<'a>,
    steps: u64,
    record: Option<Vec<(Time, NamedStep)>>,
}

/// The run's observer.
struct Watch<'a> {
    setup: &'a Setup,
    now: Time,
    meter: Meter,
    timers: Timers,
    futility: Futility,
    seen: Vec<Checked>,
    /// Something happened that a sleeper may be waiting for.
    stirred: bool,
    /// The last step ended an operation.
    halted: bool,
}

impl<'a> Runner<'a> {
    pub fn new(setup: &'a Setup, start: &'a World) -> Self {
        let open = setup
            .tasks
            .entries()
            .filter(|&(task, _)| !start.tasks[task].ever_finished);
        let periods: u64 = open.map(|(_, task)| u64::from(task.work_periods)).sum();
        Self {
            setup,
            start,
            steps_expected: periods * (setup.program.all_stages().count() as u64 + 2),
            steps_max: steps_max(setup),
            world: start.clone(),
            dice: Dice::new(0),
            agenda: Agenda::default(),
            sleepers: Sleepers::new(setup),
            strikes: Strikes::default(),
            races: Races::default(),
            watch: Watch {
                setup,
                now: 0,
                meter: Meter::new(setup),
                timers: Timers::new(setup),
                futility: Futility::new(setup),
                seen: Vec::new(),
                stirred: false,
                halted: false,
            },
            steps: 0,
            record: None,
        }
    }

    pub fn record(mut self, seed: u64) -> Vec<(Time, NamedStep)> {
        self.record = Some(Vec::new());
        self.run(seed);
        self.record.unwrap_or_default()
    }

    pub fn run(&mut self, seed: u64) -> Outcome<'_> {
        self.reset(seed);
        while self.steps < self.steps_max && self.advance() {
            if self.watch.futility.is_hopeless(self.setup, &self.world) {
                break;
            }
        }
        let cut_short = self.steps >= self.steps_max;
        if !cut_short && !engine::is_finished(&self.world) {
            self.watch.see(Checked::FINISHES);
        }
        Outcome {
            seen: &self.watch.seen,
            cut_short,
            steps: self.steps,
            metrics: self.watch.meter.read(&self.world),
        }
    }

    fn reset(&mut self, seed: u64) {
        self.world.clone_from(self.start);
        self.dice = Dice::new(seed);
        self.agenda.clear();
        self.sleepers.clear();
        self.strikes
            .plan(self.setup, self.steps_expected, &mut self.dice);
        self.races
            .plan(self.setup, self.steps_expected, &mut self.dice);
        self.watch.clear();
        self.steps = 0;
        engine::observe_start(self.setup, &self.world, &mut self.watch);
        for hand in self.world.hands.ids() {
            let time = self.time_of_next_step(hand);
            self.agenda.add(time, hand);
        }
    }

    /// Does whatever is due next. Gives false when nothing is.
    #[inline]
    fn advance(&mut self) -> bool {
        let next = self.agenda.next();
        let comes_first = |time: &Time| next.is_none_or(|(due, _)| *time <= due);
        let expiry = self.watch.timers.next_expiry().filter(comes_first);
        let resumption = self.strikes.next_resumption().filter(comes_first);
        match (expiry, resumption, next) {
            (None, None, Some((time, hand))) => {
                self.watch.now = time;
                self.give_turn(hand);
            }
            (None, None, None) if self.races.is_holding() => self.end_race(),
            (None, None, None) => return false,
            (Some(time), _, _) if resumption.is_none_or(|other| time <= other) => {
                let task = self.watch.timers.take_expiry(self.setup, &self.world);
                self.let_happen(time, task.map(Actor::Lease));
            }
            _ => {
                let agent = self.strikes.take_resumption();
                self.let_happen(resumption.unwrap_or_default(), agent.map(Actor::Resume));
            }
        }
        if std::mem::take(&mut self.watch.stirred) {
            self.wake();
        }
        true
    }

    /// Deals with the hand at the head of the agenda.
    #[inline]
    fn give_turn(&mut self, hand: HandId) {
        let (setup, now) = (self.setup, self.watch.now);
        let task = self.world.hands[hand].task;
        let picks = engine::picks(setup, &self.world, Actor::Hand(hand));
        if picks == 0 {
            self.agenda.remove_next();
            self.sleepers.add(setup, &self.world, hand, now);
            self.follow_race(self.world.hands[hand].task());
        } else if let Some(delay) = self.wait_for_stale_lock(hand) {
            self.agenda.replace_next(now.saturating_add(delay), hand);
            self.follow_race(Some(task));
        } else if let Some(fault) = self.strikes.take(self.steps, setup.team.hands[hand].agent) {
            self.strike(fault, hand);
        } else if self
            .races
            .holds(setup, &self.world, hand, self.steps, &mut self.dice)
        {
            self.agenda.remove_next();
            self.watch.timers.stop(now);
        } else {
            if self.world.hands[hand].activity == Activity::Waiting && self.owns_its_task(hand) {
                self.watch.timers.renew(task, now, 0);
            }
            let pick = self.pick(hand, picks);
            self.step(Actor::Hand(hand), pick);
            let time = self.time_of_next_step(hand);
            self.agenda.replace_next(time, hand);
            let halted = std::mem::take(&mut self.watch.halted);
            self.follow_race(halted.then_some(task));
        }
    }

    #[inline]
    fn pick(&mut self, hand: HandId, picks: Pick) -> Pick {
        if picks > 1 && self.world.hands[hand].activity == Activity::Looking {
            let offers = Offers::new(self.setup, &self.world, hand);
            if let Some(pick) = self
                .races
                .contested_task()
                .and_then(|task| offers.pick_for(task))
            {
                return pick;
            }
            if self.setup.scenario.pick == PickPolicy::First {
                return offers.first();
            }
        }
        self.dice.below(picks.into()) as Pick
    }

    #[inline]
    fn step(&mut self, actor: Actor, pick: Pick) {
        if let Some(record) = &mut self.record {
            record.push((
                self.watch.now,
                NamedStep::new(self.setup, &self.world, actor, pick),
            ));
        }
        self.steps += 1;
        self.watch.futility.begin_step(&self.world, actor);
        engine::step(self.setup, &mut self.world, actor, pick, &mut self.watch);
    }

    #[inline]
    fn time_of_next_step(&mut self, hand: HandId) -> Time {
        let timing = &self.setup.scenario.timing;
        let (task, now) = (self.world.hands[hand].task, self.watch.now);
        let length = match engine::pace(self.setup, &self.world, hand) {
            Pace::Instant => 0,
            Pace::Store => self.dice.millis(timing.step),
            Pace::Pause(range) => self.dice.millis(range),
            Pace::Work(range) => {
                let work = self.dice.millis(range);
                self.watch.meter.work(task, work);
                if self.owns_its_task(hand) {
                    self.watch.timers.start_work(task, now, work);
                }
                return now.saturating_add(work);
            }
        };
        self.watch.meter.coordinate(length);
        let rest = if self.watch.futility.take_repeat() {
            self.dice.millis(timing.poll)
        } else {
            0
        };
        now.saturating_add(length + rest)
    }

    #[inline]
    fn owns_its_task(&self, hand: HandId) -> bool {
        self.world.tasks[self.world.hands[hand].task].record.owner
            == Some(self.setup.team.hands[hand].agent)
    }

    /// How long to wait before trying again for a lock that may go stale, but has not yet.
    #[inline]
    fn wait_for_stale_lock(&mut self, hand: HandId) -> Option<u64> {
        if !self.watch.timers.locks_go_stale() {
            return None;
        }
        let locks = engine::stale_locks(self.setup, &self.world, hand);
        let left = locks
            .map(|(cell, patience)| {
                self.watch
                    .timers
                    .patience_left(cell, patience, self.watch.now)
            })
            .max();
        let left = left.filter(|&left| left > 0)?;
        let delay = left
            .min(self.dice.millis(self.setup.scenario.timing.poll))
            .max(1);
        self.watch.meter.coordinate(delay);
        Some(delay)
    }

    /// The hand stays at the head of the agenda, and finds at its next turn that it cannot act.
    fn strike(&mut self, fault: Actor, hand: HandId) {
        if let Actor::Stall(agent) = fault {
            let task = self.world.hands[hand].task();
            let work = task.map_or(self.setup.scenario.timing.work, |task| {
                self.setup.tasks[task].work
            });
            self.strikes
                .plan_resumption(self.setup, agent, work, self.watch.now, &mut self.dice);
        }
        self.let_happen(self.watch.now, Some(fault));
    }

    fn let_happen(&mut self, time: Time, actor: Option<Actor>) {
        if let Some(actor) = actor {
            self.watch.now = self.watch.now.max(time);
            self.step(actor, 0);
            self.watch.stirred = true;
        }
    }

    #[inline]
    fn follow_race(&mut self, halted: Option<TaskId>) {
        if self.races.is_holding() && self.races.is_over(self.setup, &self.world, halted) {
            self.end_race();
        }
    }

    fn end_race(&mut self) {
        self.watch.timers.restart(self.watch.now);
        if let Some(hand) = self.races.release() {
            self.agenda.add(self.watch.now, hand);
        }
    }

    #[inline]
    fn wake(&mut self) {
        let now = self.watch.now;
        let alarm = Alarm {
            now,
            agenda: &mut self.agenda,
            dice: &mut self.dice,
        };
        let waited = self.sleepers.wake(self.setup, &self.world, alarm);
        self.watch.meter.coordinate(waited);
        self.watch.timers.review(self.setup, &self.world, now);
    }
}

impl Watch<'_> {
    fn see(&mut self, property: Checked) {
        if !self.seen.contains(&property) {
            self.seen.push(property);
        }
    }

    fn clear(&mut self) {
        self.meter.clear(self.setup);
        self.timers.clear();
        self.futility.clear();
        self.seen.clear();
        (self.now, self.stirred, self.halted) = (0, false, false);
    }
}

impl Observer for Watch<'_> {
    #[inline(always)]
    fn observe(&mut self, event: Event) {
        self.meter.observe(self.setup, self.now, event);
        self.timers.observe(self.now, event);
        self.futility.observe(self.setup, event);
        match event {
            Event::Violated(violation) => self.see(violation.property()),
            Event::Witnessed(id) => self.see(Checked::Own(id)),
            Event::Ended(_) | Event::Refused(_) => (self.halted, self.stirred) = (true, true),
            Event::Read(..) | Event::Objected(_) | Event::Locked { .. } | Event::Took(_) => {}
            Event::Wrote { .. }
            | Event::Truncated(_)
            | Event::Attached { .. }
            | Event::Unlocked(_)
            | Event::Abandoned(_) => self.stirred = true,
        }
    }
}
