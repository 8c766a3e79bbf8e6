//! The ways in which an agent can go on with a task, and the requests that they make.

use super::evidence::Giver;
use super::routes::{Move, Plan};
use super::rules::{Options, Request, Rules, Store, Verb};
use super::store::View;
use super::world::Hand;
use super::{AgentId, EvidenceSet, HandId, Pick};
use crate::compile::StateId;
use crate::model::Kind;

/// One way to go on with a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Choice {
    /// Absent when the agent only gives evidence.
    pub target: Option<StateId>,
    pub assignee: Option<AgentId>,
    pub rules_pick: u16,
}

impl Choice {
    pub fn of_state(target: StateId) -> Self {
        Self {
            target: Some(target),
            ..Self::default()
        }
    }
}

impl<'a> View<'a> {
    /// The plan for a hand's task, if the task is as `hand` describes it.
    #[inline]
    pub fn plan(&self, id: HandId, hand: &Hand) -> &'a Plan {
        let (routes, class) = (&self.setup.routes, self.setup.tasks[hand.task].class);
        let holder = hand.holds.then_some(self.setup.team.hands[id].role);
        &routes.plans[routes.find(class, hand.state, holder, hand.evidence)]
    }

    /// How many choices there are, and the one of that number.
    #[inline]
    pub fn choice(&self, id: HandId, hand: &Hand, pick: Pick) -> (Pick, Option<Choice>) {
        let (mut count, mut found) = (0, None);
        self.each_choice(id, hand, |choice| {
            if count == pick {
                found = Some(choice);
            }
            count += 1;
        });
        (count, found)
    }

    #[inline]
    fn each_choice(&self, id: HandId, hand: &Hand, mut visit: impl FnMut(Choice)) {
        let owner = self.setup.team.hands[id];
        if hand.holds && self.has_open_children(hand.task) && self.works_in(id, hand.state) {
            return self.way_to_release(id, hand).into_iter().for_each(visit);
        }
        for &Move {
            role,
            request,
            assignee,
        } in &self.plan(id, hand).moves
        {
            if role != owner.role {
                continue;
            }
            let Some((verb, target)) = request else {
                visit(Choice::default());
                continue;
            };
            // The list of ready work shows which states are full, but a worker does not look at it.
            if matches!(verb, Verb::Claim | Verb::Advance | Verb::Assign)
                && target != hand.state
                && !self.has_room(target)
            {
                continue;
            }
            let asking = |assignee| Hand {
                target,
                assignee,
                ..*hand
            };
            match assignee {
                Some(role) => self
                    .assignees(id, hand, role)
                    .for_each(|agent| self.each_outcome(id, &asking(Some(agent)), &mut visit)),
                None if hand.holds || self.bundle_admits(owner.agent, hand.task) => {
                    self.each_outcome(id, &asking(None), &mut visit);
                }
                None => {}
            }
        }
    }

    /// One choice for each way in which the rules may settle the hand's request.
    #[inline(always)]
    fn each_outcome(&self, id: HandId, hand: &Hand, visit: &mut impl FnMut(Choice)) {
        for rules_pick in 0..self.setup.rules.picks(self, || self.request(id, hand)) {
            visit(Choice {
                target: Some(hand.target),
                assignee: hand.assignee,
                rules_pick,
            });
        }
    }

    /// A holder whose task has open children waits for them, unless its role gives the task back.
    fn way_to_release(&self, id: HandId, hand: &Hand) -> Option<Choice> {
        let machine = self.machine();
        let releases = machine.roles[self.setup.team.hands[id].role]
            .duties
            .releases_parents;
        (releases && machine.states[hand.state].has_exit(machine.disconnect))
            .then(|| Choice::of_state(machine.disconnect))
    }

    /// Whether the hand's agent does the work on a task that it holds in this state.
    #[inline]
    pub fn works_in(&self, id: HandId, state: StateId) -> bool {
        let role = self.setup.team.hands[id].role;
        self.machine().states[state].may_be_held_by(role) && self.setup.teamwork.posts[role].works
    }

    #[inline]
    pub fn request(&self, id: HandId, hand: &Hand) -> Request {
        let verb = match (hand.holds, self.works_in(id, hand.target)) {
            _ if hand.assignee.is_some() => Verb::Assign,
            (false, true) => Verb::Claim,
            (false, false) => Verb::Advance,
            (true, true) => Verb::Continue,
            (true, false) => Verb::Release,
        };
        Request {
            caller: self.setup.team.hands[id].agent,
            task: hand.task,
            verb,
            from: hand.state,
            to: hand.target,
            evidence: hand.evidence,
            pick: hand.rules_pick,
            // task-graph-mcp gives the task to the caller if an assignment names an active state.
            options: Options {
                assignee: hand.assignee,
                omits_state: verb == Verb::Assign,
                cascade: true,
                ..Options::default()
            },
        }
    }

    /// The task's evidence, with what the agent can add and knows that it should.
    #[inline]
    pub fn evidence_to_send(&self, id: HandId, hand: &Hand) -> EvidenceSet {
        if self.machine().evidence.is_empty() {
            hand.evidence
        } else {
            self.with_own_evidence(id, hand)
        }
    }

    #[inline(never)]
    fn with_own_evidence(&self, id: HandId, hand: &Hand) -> EvidenceSet {
        let giver = Giver {
            role: self.setup.team.hands[id].role,
            has_task: true,
        };
        let possible = hand
            .evidence
            .after_giving(self.machine(), hand.state, giver);
        match hand {
            Hand {
                is_careless: true, ..
            } => hand.evidence,
            Hand {
                is_untold: true, ..
            } => possible
                .intersection(self.setup.teamwork.own_evidence)
                .union(hand.evidence),
            _ => possible,
        }
    }

    #[inline]
    pub fn still_owns(&self, id: HandId) -> bool {
        let hand = &self.world.hands[id];
        let record = self.record(hand.task);
        record.owner == Some(self.setup.team.hands[id].agent) && record.state == hand.state
    }

    /// The requests that a waiting holder would make if it read its task now. An absent one only
    /// gives evidence.
    pub fn awaited_requests(&self, id: HandId) -> Vec<Option<Request>> {
        let hand = self.world.hands[id];
        let hand = Hand {
            evidence: self.record(hand.task).evidence,
            ..hand
        };
        let evidence = self.evidence_to_send(id, &hand);
        let mut requests = Vec::new();
        self.each_choice(
            id,
            &hand,
            |Choice {
                 target, assignee, ..
             }| {
                requests.push(target.map(|target| {
                    self.request(
                        id,
                        &Hand {
                            target,
                            assignee,
                            evidence,
                            ..hand
                        },
                    )
                }));
            },
        );
        requests
    }

    pub fn can_stop_waiting(&self, id: HandId) -> bool {
        let is_accepted = |request: Request| self.setup.rules.judge(self, &request).is_ok();
        !self.still_owns(id)
            || self
                .awaited_requests(id)
                .into_iter()
                .any(|request| request.is_none_or(is_accepted))
    }

    /// The exits from the hand's state that lead off its route, and not to a done state.
    pub fn other_exits(&self, id: HandId) -> impl Iterator<Item = StateId> + use<'a> {
        let (states, hand) = (&self.setup.machine().states, &self.world.hands[id]);
        let moves = &self.plan(id, hand).moves;
        let is_on_route = move |to| {
            moves
                .iter()
                .any(|planned| planned.request.is_some_and(|(_, target)| target == to))
        };
        let exits = states[hand.state].exits.iter().map(|exit| exit.to);
        exits.filter(move |&to| {
            to != hand.state && states[to].kind != Kind::Done && !is_on_route(to)
        })
    }
}
