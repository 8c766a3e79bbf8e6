//! Notices a run in which agents keep trying, and nothing comes of it.

use crate::compile::TaskId;
use crate::engine::{
    self, Actor, AgentId, Event, HandId, Health, Hindrance, Operation, Setup, World,
};
use crate::table::Table;

/// How often each agent must have failed, with no progress anywhere, before a run is given up.
const FAILURES_EACH: u32 = 12;

/// A run that takes more steps than this is inconclusive. It is enough for every agent to collide
/// with all the others on each move of each task.
pub fn steps_max(setup: &Setup) -> u64 {
    let timebox = setup.machine().practices.timebox;
    let interruptions = timebox.map_or(0, |(timebox, _)| {
        setup.timeouts.longest_run / timebox.length.millis
    });
    let moves = (setup.tasks.len() as u64 * setup.machine().states.len() as u64)
        .saturating_add(interruptions);
    let steps_per_move = setup.program.all_stages().count() as u64 + 3;
    let tries = setup.team.hands.len() as u64 + 20;
    moves
        .saturating_mul(steps_per_move * tries)
        .saturating_add(50_000)
}

pub struct Futility {
    /// The hand that is acting, and its task.
    acting: Option<(HandId, TaskId)>,
    reclaimed: Table<TaskId, bool>,
    crashed: Vec<AgentId>,
    hands: Table<HandId, Failures>,
    /// Counts the writes that were progress, and all the writes.
    progress: u64,
    writes: u64,
    /// Failures since the last progress, or the last look at them.
    failures: u64,
    repeat: bool,
}

#[derive(Clone, Copy, Default)]
struct Failures {
    count: u32,
    /// The two counts of writes at its last failure.
    progress: u64,
    writes: Option<u64>,
}

impl Futility {
    pub fn new(setup: &Setup) -> Self {
        Self {
            acting: None,
            reclaimed: setup.tasks.map(|_| false),
            crashed: Vec::new(),
            hands: setup.team.hands.map(|_| Failures::default()),
            progress: 0,
            writes: 0,
            failures: 0,
            repeat: false,
        }
    }

    pub fn clear(&mut self) {
        self.reclaimed
            .iter_mut()
            .for_each(|reclaimed| *reclaimed = false);
        self.hands
            .iter_mut()
            .for_each(|failures| *failures = Failures::default());
        self.crashed.clear();
        (self.progress, self.writes, self.failures, self.repeat) = (0, 0, 0, false);
    }

    #[inline]
    pub fn begin_step(&mut self, world: &World, actor: Actor) {
        self.acting = actor.hand().map(|hand| (hand, world.hands[hand].task));
        if let Actor::Crash(agent) = actor {
            self.crashed.push(agent);
        }
    }

    #[inline(always)]
    pub fn observe(&mut self, setup: &Setup, event: Event) {
        match event {
            Event::Wrote { task, after, .. } => {
                self.writes += 1;
                self.reclaimed[task] |= self.acting.is_none();
                if !self.reclaimed[task] || setup.machine().states[after.state].kind.is_finished() {
                    self.progress += 1;
                    self.failures = 0;
                } else if after.owner.is_some_and(|to| self.crashed.contains(&to)) {
                    // Nothing refuses an assignment to the dead, and its lease only brings it back.
                    self.fail(setup);
                }
            }
            Event::Refused(hindrance) if hindrance != Hindrance::Chance => self.fail(setup),
            // An assignment that is only a message is never refused, however often it is in vain.
            Event::Ended(Operation::Assign) if !setup.program.assign_writes() => {
                self.fail(setup);
                self.repeat = false;
            }
            _ => {}
        }
    }

    fn fail(&mut self, setup: &Setup) {
        let Some((hand, task)) = self.acting else {
            return;
        };
        let previous = self.hands[hand];
        self.repeat = previous.writes == Some(self.writes);
        let earlier = if previous.progress == self.progress {
            previous.count
        } else {
            0
        };
        // Work that sometimes fits in the lease will get through in the end.
        let counts = !(self.reclaimed[task] && engine::lease_is_a_gamble(setup, task));
        self.hands[hand] = Failures {
            count: earlier.saturating_add(counts.into()),
            progress: self.progress,
            writes: Some(self.writes),
        };
        self.failures += u64::from(counts);
    }

    /// Whether the last step failed just as that hand's last failure did, with no write between.
    /// An agent then rests before it tries again.
    #[inline]
    pub fn take_repeat(&mut self) -> bool {
        std::mem::take(&mut self.repeat)
    }

    #[inline]
    pub fn is_hopeless(&mut self, setup: &Setup, world: &World) -> bool {
        if self.failures < u64::from(FAILURES_EACH) * self.hands.len() as u64 {
            return false;
        }
        self.failures = 0;
        self.nothing_can_help(setup, world)
    }

    fn nothing_can_help(&self, setup: &Setup, world: &World) -> bool {
        let has_failed_enough = |(hand, failures): (HandId, &Failures)| {
            failures.progress == self.progress && failures.count >= FAILURES_EACH
                || engine::picks(setup, world, Actor::Hand(hand)) == 0
        };
        let awaits_first_reclaim = |task: TaskId| {
            !self.reclaimed[task] && engine::picks(setup, world, Actor::Lease(task)) > 0
        };
        self.hands.entries().all(has_failed_enough)
            && !world.health.iter().any(|&health| health == Health::Stalled)
            && !world.tasks.ids().any(awaits_first_reclaim)
    }
}
