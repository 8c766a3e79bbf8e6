//! Bounds on the ages of the running timers, and how one step changes them.
//!
//! Time is measured by steps. While a slot is busy, its steps follow each other without a gap, so
//! their lengths add up to the time that passes. Three words are used throughout:
//!
//! - The *attendant* of a timer is the slot that will stop or restart it, such as a lease's holder.
//!   Its steps are added to the timer's [`Age`].
//! - The *pacer* is the slot whose steps measure the time just now. That is the attendant or, if a
//!   lock blocks it, the lock's holder. Without one, the steps of the whole team count.
//! - A *charge* is time that the attendant spends waiting. It can take any number of values, so it
//!   is kept out of the age and handed to the driver. A search adds up the charges along its paths.

use super::{Analysis, FOR_EVER, TimerKind, is_forced};
use crate::compile::TaskId;
use crate::engine::{self, Activity, Actor, Attendant, Event, Job, Setup, SlotId, Timer, World};
use crate::model::Kind;

/// In milliseconds, at the end of the step that the attendant is taking, and without any waiting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Age {
    /// [`FOR_EVER`] once it is past all of the timer's lengths.
    pub longest: u64,
    /// The same for the lower bound. Only a timer that [`is_forced`] has one.
    pub shortest: u64,
    pub charging: Charging,
}

/// How much of a timer's age is in its bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Charging {
    #[default]
    OwnSteps,
    /// It has also waited for others.
    Waited,
    /// Its attendant was refused, and may try any number of times, so its steps count as waiting.
    Retrying,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ages {
    /// The running timers, in their order.
    pub timers: Vec<(Timer, Age)>,
    /// Some step of the run ended later than a lease that was still running, at any durations.
    pub is_late: bool,
}

/// What the ages need from the events of one step.
#[derive(Debug, Default)]
pub struct Effects {
    started: Vec<Timer>,
    was_refused: bool,
}

/// For each kind of timer, the waiting that one step adds. Absent if none of them has waited.
pub type Charges = [Option<u64>; TimerKind::ALL.len()];

/// One step, from the outside.
#[derive(Clone, Copy)]
struct Change<'a> {
    setup: &'a Setup,
    before: &'a World,
    /// Absent at the start of a run.
    actor: Option<Actor>,
    effects: &'a Effects,
    after: &'a World,
}

impl Ages {
    pub fn of(&self, timer: Timer) -> Age {
        let found = self.timers.binary_search_by_key(&timer, |entry| entry.0);
        found.map_or_else(|_| Age::default(), |at| self.timers[at].1)
    }

    /// Spares a search the states that differ only in these, once they decide nothing more.
    pub fn drop_lower_bounds(&mut self) {
        self.timers.iter_mut().for_each(|(_, age)| age.shortest = 0);
    }

    /// For each kind of timer, whether one that is running has waited for others.
    pub fn have_waited(&self) -> [bool; TimerKind::ALL.len()] {
        let mut kinds = [false; TimerKind::ALL.len()];
        for &(timer, age) in &self.timers {
            kinds[TimerKind::of(timer) as usize] |= age.charging != Charging::OwnSteps;
        }
        kinds
    }

    pub fn running(&self) -> impl Iterator<Item = Timer> {
        self.timers.iter().map(|entry| entry.0)
    }
}

impl Age {
    /// The age of a timer that has no attendant, and so has only ever waited.
    pub const UNATTENDED: Self = Self {
        longest: 0,
        shortest: 0,
        charging: Charging::Waited,
    };
}

impl Change<'_> {
    fn slot(self) -> Option<SlotId> {
        self.actor?.slot()
    }

    /// Whether the slot is free, and has others beside it that cannot be told from it when free.
    fn is_one_of_several(self, id: SlotId) -> bool {
        self.after.slots[id].activity == Activity::Looking && self.setup.team.slots[id].slots > 1
    }

    /// Whether the step was this slot's, or that of one which cannot be told from it now.
    fn is_step_of(self, id: SlotId) -> bool {
        let agent = |id| self.setup.team.slots[id].agent;
        let is_alike = |other| {
            agent(other) == agent(id)
                && [id, other].map(|it| self.is_one_of_several(it)) == [true; 2]
        };
        self.slot()
            .is_some_and(|actor| actor == id || is_alike(actor))
    }

    /// Whether the slot has taken the step that it was at, or has been interrupted in it.
    fn ends_step_of(self, id: SlotId) -> bool {
        let activities = |id| [self.before, self.after].map(|world| world.slots[id].activity);
        let [before, after] = activities(id);
        // An agent's free slots are interchangeable, so a change to one counts for them all.
        let is_freed_or_taken = |other| {
            let [was_free, is_free] = activities(other).map(|it| it == Activity::Looking);
            was_free != is_free
        };
        let team = &self.setup.team;
        let mut siblings = team.agents[team.slots[id].agent].slots();
        self.is_step_of(id)
            || before != after
            || self.is_one_of_several(id) && siblings.any(is_freed_or_taken)
    }

    /// Whether the actor has been refused, and has no more locks to give back for that.
    fn ends_in_refusal(self) -> bool {
        let unlocks = |world: &World| {
            let activity = self.slot().map(|id| world.slots[id].activity);
            matches!(activity, Some(Activity::Unlocking(..)))
        };
        (self.effects.was_refused || unlocks(self.before)) && !unlocks(self.after)
    }
}

impl Effects {
    pub fn clear(&mut self) {
        self.started.clear();
        self.was_refused = false;
    }
}

impl engine::Observer for Effects {
    #[inline(always)]
    fn observe(&mut self, event: Event) {
        match event {
            Event::TimerStarted(timer) => self.started.push(timer),
            Event::Refused(_) => self.was_refused = true,
            _ => {}
        }
    }
}

impl Analysis<'_> {
    /// Takes each timer that is running to have just started.
    pub fn start(&self, world: &World) -> Ages {
        let mut timers = Timer::all(self.setup);
        timers.retain(|timer| !timer.lengths(self.setup, world).is_empty());
        let effects = Effects {
            started: timers,
            was_refused: false,
        };
        let mut ages = Ages::default();
        let change = Change {
            setup: self.setup,
            before: world,
            actor: None,
            effects: &effects,
            after: world,
        };
        self.apply(&mut ages, change);
        ages
    }

    /// Brings the ages up to date after a step that led from one world to the other.
    pub fn advance(
        &self,
        ages: &mut Ages,
        [before, after]: [&World; 2],
        actor: Actor,
        effects: &Effects,
    ) -> Charges {
        let change = Change {
            setup: self.setup,
            before,
            actor: Some(actor),
            effects,
            after,
        };
        self.apply(ages, change)
    }

    fn apply(&self, ages: &mut Ages, change: Change) -> Charges {
        let Change { effects, after, .. } = change;
        let mut charges = Charges::default();
        let mut charge = |timer, millis: Option<u64>| {
            let most = &mut charges[TimerKind::of(timer) as usize];
            *most = millis.max(*most);
        };
        ages.is_late |= ages.timers.iter().any(|it| self.is_late(change, *it));
        for &(timer, age) in &ages.timers {
            charge(timer, self.waited_in_step(change, timer, age));
        }
        let has_stopped = |timer: Timer| timer.lengths(self.setup, after).is_empty();
        for &timer in &effects.started {
            match ages.timers.binary_search_by_key(&timer, |entry| entry.0) {
                Ok(at) => ages.timers[at].1 = Age::default(),
                Err(at) => ages.timers.insert(at, (timer, Age::default())),
            }
        }
        ages.timers.retain(|&(timer, _)| !has_stopped(timer));
        for (timer, age) in &mut ages.timers {
            charge(*timer, self.look_ahead(change, *timer, age));
        }
        charges
    }

    /// Whether the step is the one that the timer's lower bound has counted, and ends too late for it.
    fn is_late(&self, change: Change, (timer, age): (Timer, Age)) -> bool {
        let is_counted = || match (change.actor, timer) {
            (Some(Actor::Outcome(task)), Timer::Guard(_, own)) => own == Some(task),
            (Some(Actor::Expiry(expired)), _) if expired == timer => false,
            _ => {
                change.slot().map(Attendant::Slot)
                    == Some(timer.attendant(self.setup, change.before))
            }
        };
        age.shortest == FOR_EVER
            && !self.carries_work()
            && is_counted()
            && self.could_fire(change.before, timer)
    }

    /// An action that is under way, or that would change nothing, has nothing to be late for.
    fn could_fire(&self, world: &World, timer: Timer) -> bool {
        let Timer::Guard(action, task) = timer else {
            return true;
        };
        let job = Job {
            action,
            task,
            agent: None,
        };
        job.stage(self.setup, world) == 0 && !job.is_idle(self.setup, world)
    }

    /// The waiting that a step has brought to an end. Timers that wait behind the same step are all
    /// charged for it here, in one move, so that a search counts it once.
    fn waited_in_step(&self, change: Change, timer: Timer, age: Age) -> Option<u64> {
        let (before, actor) = (change.before, change.actor?);
        if age.charging == Charging::OwnSteps {
            return None;
        }
        let rework = |id| self.durations.rework(before, id, Some(actor)).unwrap_or(0);
        let (step, rework) = match self.pacer(before, timer) {
            pacer @ Attendant::Slot(id) => {
                let is_own = pacer == timer.attendant(self.setup, before);
                let has_ended = change.ends_step_of(id) || pacer != self.pacer(change.after, timer);
                let step =
                    (has_ended && !is_own).then(|| self.durations.until_next_step(before, id));
                let beat = self.durations.heartbeat(before, timer, id);
                (step, rework(id).min(beat.unwrap_or(FOR_EVER)))
            }
            Attendant::Anybody => (
                Some(self.durations.until_step_of(before, actor)),
                before.slots.ids().map(rework).max().unwrap_or(0),
            ),
            Attendant::Nobody => return None,
        };
        let step = step.map_or(0, |step| step.saturating_add(self.rest(change)));
        Some(step.saturating_add(rework))
    }

    /// Accounts for the step that the timer's attendant has just begun, and notes whether the timer
    /// now waits. Gives the part of that step which counts as waiting.
    fn look_ahead(&self, change: Change, timer: Timer, age: &mut Age) -> Option<u64> {
        let Change { before, after, .. } = change;
        let is_new = change.effects.started.contains(&timer);
        let [earlier, attendant] = [before, after].map(|it| timer.attendant(self.setup, it));
        if let Timer::Guard(_, Some(task)) = timer {
            self.follow_task(change, timer, task, age);
        }
        let mut waiting = 0;
        match attendant {
            Attendant::Slot(id) if is_new || attendant != earlier || change.ends_step_of(id) => {
                waiting = self.add_own_step(change, timer, id, age);
            }
            // Only a stalled agent comes back to the step that the lower bound has counted.
            Attendant::Nobody
                if attendant != earlier && !matches!(change.actor, Some(Actor::Stall(_))) =>
            {
                age.shortest = 0;
            }
            _ => {}
        }
        let waits = match self.pacer(after, timer) {
            Attendant::Nobody => {
                age.longest = FOR_EVER;
                false
            }
            pacer @ Attendant::Slot(id) if pacer == attendant => {
                // A slot that was blocked begins its step anew.
                if !is_new && self.pacer(before, timer) != earlier {
                    waiting = waiting.saturating_add(self.durations.until_next_step(after, id));
                }
                self.durations.rework(after, id, change.actor).is_some()
            }
            Attendant::Slot(_) | Attendant::Anybody => true,
        };
        if waits {
            age.charging = age.charging.max(Charging::Waited);
        }
        // Each fruitless poll starts a lease afresh, so only the time between two of them counts.
        if let Some(id) = timer.polled_by(self.setup, after)
            && engine::picks(self.setup, after, Actor::Slot(id)) == 0
        {
            age.longest = age.longest.max(self.durations.until_next_step(after, id));
        }
        self.saturate(after, timer, age);
        (age.charging != Charging::OwnSteps).then_some(waiting)
    }

    /// What a change to its task means for the timer of an action.
    fn follow_task(&self, change: Change, timer: Timer, task: TaskId, age: &mut Age) {
        let [before, after] = [change.before, change.after].map(|it| it.tasks[task].record);
        let has_run = matches!(change.actor, Some(Actor::Job(job)) if timer == Timer::Guard(job.action, job.task));
        if has_run || before != after && !change.effects.started.contains(&timer) {
            // It has outlasted a change, and the task may go round any number of times. After a run,
            // an unknown part of the holder's step is left.
            (age.shortest, age.charging) = (0, Charging::Retrying);
        }
        let state = &self.setup.machine().states[after.state];
        let has_entered = before.state != after.state || change.actor.is_none();
        let awaits_outcome =
            state.kind != Kind::Active && state.has_outcomes() && after.owner.is_none();
        if has_entered && awaits_outcome && is_forced(self.setup, timer) {
            age.shortest = self.setup.time_until_outcome(after.state).shortest.millis;
        }
    }

    /// Gives the part of the attendant's next step that counts as waiting.
    fn add_own_step(&self, change: Change, timer: Timer, id: SlotId, age: &mut Age) -> u64 {
        let mut step = self.durations.of_step(change.after, id);
        if change.is_one_of_several(id) {
            // Any of them may be about to find the task.
            (step.shortest, age.shortest) = (0, 0);
        }
        if !change.is_step_of(id) {
            // The slot did not begin this step just now: any part of it, or of a sleep, may be left.
            (step.shortest, step.longest) = (0, self.durations.until_next_step(change.after, id));
            if change.ends_step_of(id) {
                // The step that the lower bound has counted was cut short.
                age.shortest = 0;
            }
        } else if change.ends_in_refusal() {
            // Neither bound may grow with the number of tries.
            (age.shortest, age.charging) = (0, Charging::Retrying);
        }
        step = self.durations.within_timebox(change.after, timer, id, step);
        let beat = self.durations.heartbeat(change.after, timer, id);
        let first_beat = beat.unwrap_or(FOR_EVER);
        let is_retrying = age.charging == Charging::Retrying;
        if !is_retrying {
            age.longest = age.longest.saturating_add(step.longest.min(first_beat));
        }
        if is_forced(self.setup, timer) {
            age.shortest = age.shortest.saturating_add(step.shortest.min(first_beat));
        }
        self.saturate(change.after, timer, age);
        // The bounds so far are those at the first heartbeat. The work ends up to one beat after
        // the last.
        if step.longest >= first_beat && age.shortest != FOR_EVER {
            age.shortest = 0;
        }
        if step.shortest >= first_beat && age.longest != FOR_EVER {
            age.longest = first_beat;
        }
        match is_retrying {
            true => (step.longest.min(first_beat)).saturating_add(self.rest(change)),
            false => 0,
        }
    }

    /// The sleep that may follow a refusal.
    fn rest(&self, change: Change) -> u64 {
        self.durations.poll() * u64::from(change.ends_in_refusal())
    }

    /// Makes all ages that are past the timer's lengths one, which keeps their number finite.
    fn saturate(&self, world: &World, timer: Timer, age: &mut Age) {
        let lengths = timer.lengths(self.setup, world);
        let limit = lengths.last().map_or(0, |length| length.millis);
        if age.shortest > limit {
            age.shortest = FOR_EVER;
        }
        if age.longest > limit {
            (age.longest, age.charging) = (FOR_EVER, Charging::OwnSteps);
        }
    }

    /// The busy slot whose steps measure the time for a timer: its attendant, or the holder of the
    /// lock that this waits for, and so on.
    fn pacer(&self, world: &World, timer: Timer) -> Attendant {
        let setup = self.setup;
        if let Some(id) = timer.polled_by(self.setup, world) {
            return Attendant::Slot(id);
        }
        let mut pacer = timer.attendant(setup, world);
        for _ in 0..=world.slots.len() {
            let Attendant::Slot(id) = pacer else {
                return pacer;
            };
            let Some(lock) = engine::lock_in_the_way(setup, world, id) else {
                let is_busy = engine::picks(setup, world, Actor::Slot(id)) > 0;
                return if is_busy { pacer } else { Attendant::Anybody };
            };
            pacer = match Timer::Lock(lock.cell).attendant(setup, world) {
                Attendant::Nobody if lock.stale_after.is_some() => Attendant::Anybody,
                holder => holder,
            };
        }
        // The slots wait for each other in a cycle.
        Attendant::Anybody
    }
}
