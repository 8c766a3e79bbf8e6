//! What an agent does between its operations: look, choose, work, wait and give evidence.

use super::event::Hindrance;
use super::evidence::Giver;
use super::offers::Offers;
use super::program::Notes;
use super::routes::{Move, Plan};
use super::rules::{Options, Request, Rules, Store, Verb};
use super::store::{Turn, View};
use super::world::Hand;
use super::{
    Activity, Event, HandId, Health, Observer, Operation, Pick, Record, Setup, Violation, World,
};
use crate::compile::StateId;
use crate::model::DurationRange;

/// How long a hand's next step takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Instant,
    /// One step on the store.
    Store,
    Pause(DurationRange),
    Work(DurationRange),
}

#[inline]
pub fn pace(setup: &Setup, world: &World, hand: HandId) -> Pace {
    let hand = &world.hands[hand];
    match hand.activity {
        Activity::Choosing => Pace::Instant,
        Activity::Working => Pace::Work(setup.tasks[hand.task].work),
        Activity::Operating(operation, stage) => setup.program.stages(operation)
            [usize::from(stage)]
        .wait
        .map_or(Pace::Store, Pace::Pause),
        Activity::Looking | Activity::Unlocking(..) | Activity::Waiting | Activity::Attaching => {
            Pace::Store
        }
    }
}

/// One way to go on with a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// Absent when the agent only gives evidence.
    pub target: Option<StateId>,
    pub rules_pick: u16,
}

impl<'a> View<'a> {
    #[inline]
    pub fn picks(&self, id: HandId) -> Pick {
        if self.world.health[self.setup.team.hands[id].agent] != Health::Up {
            return 0;
        }
        match self.world.hands[id].activity {
            Activity::Looking if self.is_readable() => {
                Offers::new(self.setup, self.world, id).count()
            }
            Activity::Looking | Activity::Unlocking(..) | Activity::Attaching => 1,
            Activity::Choosing => self.choices(id).count().max(1) as Pick,
            Activity::Working => (!self.must_lose_lease_first(id)).into(),
            Activity::Operating(..) => {
                (self.awaited_lock(id).is_none() && !self.must_lose_lease_first(id)).into()
            }
            Activity::Waiting => self.can_stop_waiting(id).into(),
        }
    }

    /// Whether the list of tasks can be read.
    #[inline]
    pub fn is_readable(&self) -> bool {
        !self.world.shared.half_written && self.world.index.half_written == 0
    }

    /// The plan for a hand's task, if the task is as `hand` describes it.
    #[inline]
    pub fn plan(&self, id: HandId, hand: &Hand) -> &'a Plan {
        let (routes, class) = (&self.setup.routes, self.setup.tasks[hand.task].class);
        let holder = hand.holds.then_some(self.setup.team.hands[id].role);
        &routes.plans[routes.find(class, hand.state, holder, hand.evidence)]
    }

    #[inline]
    fn moves(self, id: HandId, hand: &Hand) -> impl Iterator<Item = &'a Move> + use<'a> {
        let role = self.setup.team.hands[id].role;
        self.plan(id, hand)
            .moves
            .iter()
            .filter(move |candidate| candidate.role == role)
    }

    #[inline]
    pub fn choices(self, id: HandId) -> impl Iterator<Item = Choice> {
        let hand = &self.world.hands[id];
        let targets = self
            .moves(id, hand)
            .map(|candidate| candidate.request.map(|(_, to)| to));
        // The list of ready work shows which states are full, but a holder does not look at it.
        let seems_open = move |to: StateId| hand.holds || to == hand.state || self.has_room(to);
        targets
            .filter(move |target| target.is_none_or(seems_open))
            .flat_map(move |target| {
                let request = |target| self.request(id, &Hand { target, ..*hand });
                let picks =
                    target.map_or(1, |target| self.setup.rules.picks(&self, &request(target)));
                (0..picks).map(move |rules_pick| Choice { target, rules_pick })
            })
    }

    #[inline]
    pub fn request(&self, id: HandId, hand: &Hand) -> Request {
        let owner = self.setup.team.hands[id];
        let verb = match (
            hand.holds,
            self.machine().states[hand.target].may_be_held_by(owner.role),
        ) {
            (false, true) => Verb::Claim,
            (false, false) => Verb::Advance,
            (true, true) => Verb::Continue,
            (true, false) => Verb::Release,
        };
        Request {
            caller: owner.agent,
            task: hand.task,
            verb,
            from: hand.state,
            to: hand.target,
            evidence: hand.evidence,
            pick: hand.rules_pick,
            options: Options::default(),
        }
    }

    #[inline]
    pub fn still_owns(&self, id: HandId) -> bool {
        let hand = &self.world.hands[id];
        let record = self.record(hand.task);
        record.owner == Some(self.setup.team.hands[id].agent) && record.state == hand.state
    }

    /// The requests that a waiting holder would make if it read its task now. An absent one
    /// only gives evidence.
    pub fn awaited_requests(self, id: HandId) -> impl Iterator<Item = Option<Request>> {
        let hand = self.world.hands[id];
        let hand = Hand {
            evidence: self.record(hand.task).evidence,
            ..hand
        };
        let giver = Giver {
            role: self.setup.team.hands[id].role,
            has_task: true,
        };
        let evidence = hand
            .evidence
            .after_giving(self.setup.machine(), hand.state, giver);
        self.moves(id, &hand).map(move |candidate| {
            let (_, target) = candidate.request?;
            Some(self.request(
                id,
                &Hand {
                    target,
                    evidence,
                    ..hand
                },
            ))
        })
    }

    fn can_stop_waiting(&self, id: HandId) -> bool {
        let is_accepted = |request: Request| self.setup.rules.judge(self, &request).is_ok();
        !self.still_owns(id)
            || self
                .awaited_requests(id)
                .any(|request| request.is_none_or(is_accepted))
    }
}

impl<O: Observer> Turn<'_, O> {
    #[inline]
    pub fn act(&mut self, id: HandId, pick: Pick) {
        match self.world.hands[id].activity {
            Activity::Looking => self.look_for_work(id, pick),
            Activity::Choosing => {
                let choice = self.look().choices(id).nth(pick as usize);
                self.follow(id, choice);
            }
            Activity::Operating(operation, stage) => self.run_stage(id, operation, stage),
            Activity::Unlocking(operation, stage) => self.free_locks(id, operation, stage),
            Activity::Working => self.choose(id),
            Activity::Waiting => self.stop_waiting(id),
            Activity::Attaching => self.attach(id),
        }
    }

    #[inline]
    fn look_for_work(&mut self, id: HandId, pick: Pick) {
        if !self.look().is_readable() {
            self.violate(Violation::ReadHalfWritten);
            return self.tell(Event::Refused(Hindrance::Unreadable));
        }
        let task = Offers::new(self.setup, self.world, id).task(pick);
        let Record {
            state,
            owner,
            evidence,
        } = self.world.tasks[task].record;
        self.world.link(id, task);
        if owner.is_some() {
            self.world.hands[id] = Hand {
                activity: Activity::Attaching,
                task,
                ..Hand::default()
            };
        } else {
            self.world.hands[id] = Hand {
                task,
                state,
                evidence,
                ..Hand::default()
            };
            self.choose(id);
        }
    }

    /// Goes on at once if there is only one way, so that a choice is a step only when it matters.
    #[inline]
    pub fn choose(&mut self, id: HandId) {
        let mut choices = self.look().choices(id);
        let (first, second) = (choices.next(), choices.next());
        drop(choices);
        match second {
            None => self.follow(id, first),
            Some(_) => self.world.hands[id].activity = Activity::Choosing,
        }
    }

    #[inline]
    fn follow(&mut self, id: HandId, choice: Option<Choice>) {
        let giver = Giver {
            role: self.setup.team.hands[id].role,
            has_task: true,
        };
        let hand = &mut self.world.hands[id];
        match choice {
            None if hand.holds => hand.activity = Activity::Waiting,
            None => self.let_go(id),
            Some(Choice { target: None, .. }) => hand.activity = Activity::Attaching,
            Some(Choice {
                target: Some(target),
                rules_pick,
            }) => {
                let operation = if hand.holds {
                    Operation::Update
                } else {
                    Operation::Claim
                };
                hand.activity = Activity::Operating(operation, 0);
                hand.evidence = hand
                    .evidence
                    .after_giving(self.setup.machine(), hand.state, giver);
                (hand.target, hand.rules_pick) = (target, rules_pick);
            }
        }
    }

    fn stop_waiting(&mut self, id: HandId) {
        if !self.look().still_owns(id) {
            return self.abandon(id);
        }
        let hand = &mut self.world.hands[id];
        hand.evidence = self.world.tasks[hand.task].record.evidence;
        self.choose(id);
    }

    /// Evidence is stored beside the record, so it makes no new version and needs no protocol.
    fn attach(&mut self, id: HandId) {
        let (owner, task) = (self.setup.team.hands[id], self.world.hands[id].task);
        let record = self.world.tasks[task].record;
        let has_task = record.owner.is_none_or(|agent| agent == owner.agent);
        let giver = Giver {
            role: owner.role,
            has_task,
        };
        let evidence = record
            .evidence
            .after_giving(self.setup.machine(), record.state, giver);
        self.world
            .set_record(self.setup, task, Record { evidence, ..record });
        self.tell(Event::Attached {
            task,
            before: record.evidence,
            after: evidence,
        });
        if self.world.hands[id].holds {
            self.world.hands[id].activity = Activity::Waiting;
        } else {
            self.let_go(id);
        }
    }

    #[inline]
    pub fn start_work(&mut self, id: HandId) {
        let task = self.world.hands[id].task;
        if !self.world.hands[id].holds {
            self.tell(Event::Took(task));
            self.check_claim(id);
        }
        if self.world.index.tasks[task].never_finished > 0 {
            self.violate(Violation::StartedEarly(task));
        }
        let hand = &mut self.world.hands[id];
        (hand.holds, hand.activity) = (true, Activity::Working);
    }

    #[inline]
    fn check_claim(&mut self, id: HandId) {
        let (world, team) = (&*self.world, &self.setup.team);
        let task = world.hands[id].task;
        let rival = world.hands_on(task).find(|&other| world.hands[other].holds);
        if let Some(rival) = rival {
            let (first, second) = (team.hands[rival].agent, team.hands[id].agent);
            self.violate(Violation::DoubleClaim {
                task,
                first,
                second,
            });
        }
    }

    pub fn abandon(&mut self, id: HandId) {
        if self.world.hands[id].holds {
            self.tell(Event::Abandoned(self.world.hands[id].task));
        }
        self.let_go(id);
    }

    #[inline]
    pub fn let_go(&mut self, id: HandId) {
        self.keep_notes(id, Notes::NONE);
        let hand = std::mem::take(&mut self.world.hands[id]);
        self.world.unlink(id, hand.task);
    }
}
