//! One run: the clock decides who acts next, and the random generator decides how.

mod durations;
mod faults;
mod life_cycle;
mod timeouts;

use std::collections::BTreeMap;
use std::ops::Range;

use super::agenda::Agenda;
use super::blocked::{BlockedSlots, Waker};
use super::counts::Counts;
use super::event_queue::{EventQueue, Time};
use super::fault_schedule::FaultSchedule;
use super::merges::Merges;
use super::meter::Readings;
use super::observer::RunObserver;
use super::race::Races;
use super::random::Random;
use super::timers::{Deadline, Timers};
use crate::compile::TaskId;
use crate::engine::{
    self, Activity, Actor, NamedStep, Offers, Pick, PropertyId, Setup, SlotId, Timer, Touched,
    World, guards,
};
use crate::livelock::{Diagnosis, steps_max};
use crate::model::{Fault, PickPolicy};
use crate::table::Table;

pub struct Outcome<'a> {
    /// The properties that it violated, and the `sometimes` that came true.
    pub seen: &'a [PropertyId],
    /// It reached the limit on steps.
    pub cut_short: bool,
    /// A task was still open at its end, which violates nothing if every agent had crashed.
    pub is_unfinished: bool,
    pub steps: u64,
    pub metrics: Readings,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    /// Nothing that can be relied on is left to happen.
    Rest,
    Livelock,
    Limit,
}

/// Keeps its memory from one run to the next.
#[derive(Clone)]
pub struct Runner<'a> {
    setup: &'a Setup,
    start: &'a World,
    /// How many steps a run takes when nothing goes wrong, roughly.
    steps_expected: u64,
    /// The same, with a claim by each other slot. In a small run those are most of the steps, and
    /// without them every fault would strike before any work has begun.
    steps_with_rivals: u64,
    steps_max: u64,
    has_timers: bool,
    /// Whether anything but a slot's turn can be due: a deadline, the end of a stall or the agenda.
    has_other_events: bool,
    goals: Vec<PropertyId>,
    world: World,
    random: Random,
    queue: EventQueue,
    agenda: Agenda,
    blocked: BlockedSlots,
    faults: FaultSchedule,
    races: Races,
    merges: Option<Merges>,
    observer: RunObserver<'a>,
    timers: Timers,
    /// The deadlines that have passed, and whose timers could not fire then.
    overdue: Vec<Deadline>,
    /// Whether each slot has polled in vain since its last step.
    has_polled: Table<SlotId, bool>,
    /// When each slot's last work began and is due, by the timers' clock.
    work: Table<SlotId, Range<Time>>,
    /// What is left of the periods of work that the end of a time box cut short.
    carried_work: BTreeMap<TaskId, u64>,
    /// The odds of the latest choice. It is kept so that no choice allocates.
    odds: Vec<Option<u8>>,
    steps: u64,
    /// The steps that were not faults or timeouts. Faults are planned by this count.
    own_steps: u64,
    record: Option<Vec<(Time, NamedStep)>>,
}

impl<'a> Runner<'a> {
    pub fn new(setup: &'a Setup, start: &'a World) -> Self {
        let open = setup
            .tasks
            .entries()
            .filter(|&(task, _)| !start.tasks[task].ever_finished);
        let periods: u64 = open.map(|(_, task)| u64::from(task.work_periods)).sum();
        let steps_per_period = setup.program.all_stages().count() as u64 + 2;
        let steps_expected = periods * steps_per_period;
        let rivals = setup.team.slots.len().saturating_sub(1) as u64;
        let has_timers = !Timer::all(setup).is_empty();
        Self {
            setup,
            start,
            steps_expected,
            steps_with_rivals: steps_expected + rivals * steps_per_period / 2,
            steps_max: steps_max(setup),
            has_timers,
            has_other_events: has_timers
                || setup.actions.has_actors()
                || setup.budget(Fault::Stall) > 0,
            goals: setup.goals().collect(),
            world: start.clone(),
            random: Random::new(0),
            queue: EventQueue::default(),
            agenda: Agenda::default(),
            blocked: BlockedSlots::new(setup),
            faults: FaultSchedule::default(),
            races: Races::default(),
            merges: Merges::new(setup),
            observer: RunObserver::new(setup),
            timers: Timers::default(),
            overdue: Vec::new(),
            has_polled: setup.team.slots.map(|_| false),
            work: setup.team.slots.map(|_| 0..0),
            carried_work: BTreeMap::new(),
            odds: Vec::new(),
            steps: 0,
            own_steps: 0,
            record: None,
        }
    }

    pub fn record(mut self, seed: u64) -> Vec<(Time, NamedStep)> {
        self.record = Some(Vec::new());
        self.run(seed);
        self.record.unwrap_or_default()
    }

    /// The counts of all the runs that it has made.
    pub fn into_counts(self) -> Counts {
        self.observer.counts
    }

    pub fn run(&mut self, seed: u64) -> Outcome<'_> {
        self.reset(seed);
        let (setup, end) = (self.setup, self.go_on());
        let is_judged = |&goal: &PropertyId| {
            end == End::Rest || end == End::Livelock && goal == PropertyId::FINISHES
        };
        for goal in self.goals.iter().copied().filter(is_judged) {
            if !engine::is_reached(setup, &self.world, goal) {
                self.observer.see(goal);
            }
        }
        Outcome {
            seen: &self.observer.seen,
            cut_short: end == End::Limit,
            is_unfinished: self.world.unfinished_tasks() > 0,
            steps: self.steps,
            metrics: self.observer.meter.read(self.setup, &self.world),
        }
    }

    fn reset(&mut self, seed: u64) {
        self.world.clone_from(self.start);
        self.random = Random::new(seed);
        self.queue.clear();
        self.blocked.clear();
        self.faults
            .plan(self.setup, self.steps_with_rivals, &mut self.random);
        self.races
            .plan(self.setup, self.steps_expected, &mut self.random);
        self.merges.iter_mut().for_each(Merges::clear);
        self.observer.clear();
        self.timers.clear();
        self.overdue.clear();
        self.has_polled.rows_mut().fill(false);
        if self.has_timers {
            self.timers
                .start(self.setup, &self.world, Timer::Timebox, 0);
        }
        self.carried_work.clear();
        (self.steps, self.own_steps) = (0, 0);
        engine::observe_start(self.setup, &self.world, &mut self.observer);
        for slot in self.world.slots.ids() {
            let time = self.time_of_next_step(slot);
            self.queue.add(time, slot);
        }
        if self.setup.actions.has_actors() {
            for timer in guards::running(self.setup, &self.world) {
                self.timers.start(self.setup, &self.world, timer, 0);
            }
            self.agenda.clear();
            self.update_agenda();
        }
    }

    /// Runs until nothing is due or the agents go in circles, and no stray could help.
    fn go_on(&mut self) -> End {
        // A turn in which a slot only finds that it must wait is no step, so turns have a limit too.
        let turns_max = (self.steps_max).saturating_mul(self.world.slots.len() as u64 + 8);
        let mut ways_out_left = 100 + 20 * self.world.tasks.len();
        for _ in 0..turns_max {
            let end = if self.steps >= self.steps_max {
                break;
            } else if !self.advance() {
                End::Rest
            } else if self.observer.livelock.diagnose(self.setup, &self.world)
                == Diagnosis::Livelock
                && !self.could_progress_sooner()
            {
                End::Livelock
            } else {
                continue;
            };
            let ways = self.ways_out();
            if ways.is_empty() {
                return end;
            } else if ways_out_left == 0 {
                break;
            }
            ways_out_left -= 1;
            self.take_way_out(&ways);
        }
        End::Limit
    }

    /// Tells bad luck from a livelock, by going on in a copy in which all takes its shortest time.
    /// Work that sometimes fits in its lease gets through in the end, however seldom it does.
    #[cold]
    fn could_progress_sooner(&mut self) -> bool {
        let was_unlucky = self.observer.livelock.was_unlucky();
        self.observer.livelock.note_progress();
        if was_unlucky {
            return true;
        }
        let mut copy = self.clone();
        (copy.random.takes_shortest, copy.record) = (true, None);
        copy.faults.cancel();
        let progress = copy.observer.livelock.progress();
        // A holder that is behind with work that it has lost needs some rounds to catch up.
        let mut diagnoses_left = 8;
        for _ in 0..self.steps_max {
            let has_ended = !copy.advance();
            let diagnosis = copy.observer.livelock.diagnose(self.setup, &copy.world);
            diagnoses_left -= u32::from(diagnosis == Diagnosis::Livelock);
            if copy.observer.livelock.progress() != progress {
                break;
            } else if has_ended || diagnoses_left == 0 {
                return false;
            }
        }
        true
    }

    /// Does whatever is due next. Gives false when nothing is.
    #[inline(always)]
    fn advance(&mut self) -> bool {
        let next = self.queue.next();
        let due = next.map(|(time, _)| time);
        match next {
            _ if self.has_other_events && self.is_other_event_first(due) => {
                self.handle_other_event()
            }
            Some((time, slot)) => {
                self.observer.now = time;
                self.give_turn(slot);
            }
            None if self.races.is_holding() => self.end_race(),
            None => return false,
        }
        let may_unblock = std::mem::take(&mut self.observer.may_unblock);
        if may_unblock && self.has_waiters() {
            self.wake();
        }
        let actions = &self.setup.actions;
        if (may_unblock || actions.depend_on_more_than_tests) && actions.has_actors() {
            self.update_agenda();
        }
        debug_assert!(self.is_agenda_up_to_date());
        debug_assert_eq!(self.left_waiting(), None);
        true
    }

    /// Whether an event that is no slot's turn is due by the time of the next turn.
    fn is_other_event_first(&self, next_turn: Option<Time>) -> bool {
        let comes_first = |time: Time| next_turn.is_none_or(|due| time <= due);
        self.agenda.next_due().is_some_and(comes_first)
            || self.timers.next_deadline().is_some_and(comes_first)
            || self.faults.next_resumption().is_some_and(comes_first)
    }

    /// Deals with the soonest of those.
    #[inline(never)]
    fn handle_other_event(&mut self) {
        let planned = self.agenda.next();
        let comes_first = |&time: &Time| planned.is_none_or(|(due, _)| time <= due);
        let deadline = self.timers.next_deadline().filter(comes_first);
        let resumption = self.faults.next_resumption().filter(comes_first);
        match (deadline, resumption, planned) {
            (Some(time), ..) if resumption.is_none_or(|it| time <= it) => self.reach_deadline(time),
            (_, Some(time), _) => self.resume(time),
            (.., Some((time, actor))) => self.follow_agenda(time, actor),
            _ => {}
        }
    }

    /// Deals with the slot at the head of the queue.
    #[inline(always)]
    fn give_turn(&mut self, slot: SlotId) {
        let (setup, now) = (self.setup, self.observer.now);
        let mut picks = engine::picks(setup, &self.world, Actor::Slot(slot));
        if self.has_timers && self.awaits_timeout(slot) {
            picks = 0;
        }
        if picks > 0
            && let Some(later) = self.merge(slot)
        {
            self.queue.replace_next(later, slot);
            self.follow_race(slot);
        } else if self.faults.is_due(self.own_steps) && self.strike(slot, picks > 0) {
            self.observer.may_unblock = true;
        } else if picks == 0 {
            self.block(slot);
        } else if self
            .races
            .holds(setup, &self.world, slot, self.own_steps, &mut self.random)
        {
            self.queue.remove_next();
            self.timers.stop(now);
        } else {
            self.take_own_step(slot, picks);
        }
    }

    /// Takes the slot at the head of the queue off it, since it cannot go on.
    #[inline(never)]
    fn block(&mut self, slot: SlotId) {
        self.queue.remove_next();
        match self.has_timers.then(|| self.poll_in_vain(slot)).flatten() {
            Some(next_poll) => self.queue.add(next_poll, slot),
            None => (self.blocked).add(self.setup, &self.world, slot, self.observer.now),
        }
        self.follow_race(slot);
    }

    #[inline(always)]
    fn take_own_step(&mut self, slot: SlotId, picks: Pick) {
        let raced = self.races.is_holding().then(|| self.task_in_race(slot));
        self.own_steps += 1;
        if !(self.setup.agents_stray && self.stray_by_chance(slot)) {
            let pick = self.pick(slot, picks);
            self.step(Actor::Slot(slot), pick);
        }
        let time = self.time_of_next_step(slot);
        self.queue.replace_next(time, slot);
        let halted = std::mem::take(&mut self.observer.halted);
        if raced.is_some() {
            self.end_race_if_over(raced.filter(|_| halted));
        }
    }

    /// The task that the slot's next step is for. A look that fails has run into the held agent's
    /// half-written record.
    #[cold]
    fn task_in_race(&self, slot: SlotId) -> TaskId {
        let slot = &self.world.slots[slot];
        let contested = self.races.contested_task();
        slot.task().or(contested).unwrap_or(slot.task)
    }

    #[inline(always)]
    fn pick(&mut self, slot: SlotId, picks: Pick) -> Pick {
        if picks > 1 && self.world.slots[slot].activity == Activity::Looking {
            let offers = || Offers::new(self.setup, &self.world, slot);
            let contested = self.races.contested_task();
            if let Some(pick) = contested.and_then(|task| offers().pick_for(task)) {
                return pick;
            }
            if self.setup.scenario.pick == PickPolicy::First {
                return offers().first();
            }
        } else if picks > 1 && self.setup.has_outcomes {
            return self.choose_by_odds(slot);
        }
        self.random.below(picks.into()) as Pick
    }

    #[inline(always)]
    fn step(&mut self, actor: Actor, pick: Pick) {
        if self.record.is_some() {
            self.record_step(actor, pick);
        }
        self.steps += 1;
        if !matches!(actor, Actor::Slot(_)) {
            // An agent cannot take up an assignment during an action, which a job or a fault can end.
            self.observer.assignees = Touched::ALL;
        }
        (self.observer.livelock).begin_step(self.setup, &self.world, actor);
        engine::step(self.setup, &mut self.world, actor, pick, &mut self.observer);
        if self.has_timers {
            self.start_timers(actor.slot());
        }
    }

    #[cold]
    fn record_step(&mut self, actor: Actor, pick: Pick) {
        let step = NamedStep::new(self.setup, &self.world, actor, pick);
        self.record
            .get_or_insert_default()
            .push((self.observer.now, step));
    }

    #[inline(never)]
    fn awaits_timeout(&self, slot: SlotId) -> bool {
        !(self.timers).have_passed(
            self.setup,
            &self.world,
            Actor::Slot(slot),
            self.observer.now,
        )
    }

    /// Plans the next step of a slot whose activity has changed out of its turn.
    fn reschedule(&mut self, slot: SlotId) {
        self.queue.remove(slot);
        self.blocked
            .remove(slot, self.observer.now, &mut self.observer.meter);
        let time = self.time_of_next_step(slot);
        self.queue.add(time, slot);
    }

    /// Tells a race that the slot has had to stop and wait.
    fn follow_race(&mut self, slot: SlotId) {
        if self.races.is_holding() {
            self.end_race_if_over(self.world.slots[slot].task());
        }
    }

    #[cold]
    fn end_race_if_over(&mut self, halted: Option<TaskId>) {
        if self.races.is_over(self.setup, &self.world, halted) {
            self.end_race();
        }
    }

    #[cold]
    fn end_race(&mut self) {
        self.timers.restart(self.observer.now);
        if let Some(slot) = self.races.release() {
            self.queue.add(self.observer.now, slot);
        }
    }

    /// A slot that could go on and has not been woken. There must never be one.
    fn left_waiting(&self) -> Option<SlotId> {
        self.blocked.slots().find(|&slot| {
            engine::picks(self.setup, &self.world, Actor::Slot(slot)) > 0
                && !self.awaits_timeout(slot)
        })
    }

    fn has_waiters(&self) -> bool {
        !(self.blocked.is_empty() && self.observer.notified.is_empty() && self.overdue.is_empty())
    }

    fn wake(&mut self) {
        let RunObserver {
            now,
            meter,
            notified,
            assignees,
            ..
        } = &mut self.observer;
        let (setup, world, now) = (self.setup, &self.world, *now);
        let mut waker = Waker {
            setup,
            world,
            now,
            timers: self.has_timers.then_some(&self.timers),
            queue: &mut self.queue,
            random: &mut self.random,
            meter,
        };
        self.blocked.wake(std::mem::take(assignees), &mut waker);
        while let Some(agent) = notified.pop() {
            BlockedSlots::notify(agent, &mut waker);
        }
        if !self.overdue.is_empty() {
            self.review_overdue();
        }
    }
}
