//! What each agent did when, in one run.

use std::collections::BTreeMap;

use crate::compile::TaskId;
use crate::engine::{self, Actor, AgentId, HandId, Health, NamedStep, Pace, Setup};
use crate::replay::Playback;
use crate::report::runs::narration::Narrator;
use crate::table::Table;

const LANES_MAX: usize = 32;
/// The most spans and marks in one timeline.
const SHAPES_MAX: usize = 1_200;
const STEPS_MAX: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doing {
    Work(TaskId),
    Store,
    Stalled,
    Crashed,
}

/// Milliseconds from the start. An agent waits whenever it has no span.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: u64,
    pub end: u64,
    pub doing: Doing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incident {
    Fault,
    Timeout,
    Violation,
}

pub struct Mark {
    pub time: u64,
    pub incident: Incident,
    pub text: String,
}

#[derive(Default)]
pub struct Lane {
    pub spans: Vec<Span>,
    pub marks: Vec<Mark>,
}

/// An agent that holds several tasks at once has a lane for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Hand(HandId),
    Store,
}

pub struct Lanes {
    pub lanes: BTreeMap<Owner, Lane>,
    /// The time of the last step that is shown.
    pub end: u64,
    /// The run went on after `end`.
    pub is_cut: bool,
    /// The tasks that are not finished at `end`.
    pub unfinished: u64,
    /// There was no room for some agents, or for some of the tasks that they held at once.
    pub lacks_lanes: bool,
    shapes: usize,
}

struct Recorder<'a> {
    playback: Playback<'a>,
    /// When each hand began what it is doing now.
    since: Table<HandId, u64>,
    lanes: Lanes,
}

impl Lanes {
    pub fn of(setup: &Setup, steps: &[(u64, NamedStep)]) -> Self {
        let agents = &setup.team.agents;
        let first_hands = agents.iter().filter_map(|agent| agent.hands().next());
        let lanes = first_hands.map(|hand| (Owner::Hand(hand), Lane::default()));
        let mut recorder = Recorder {
            playback: Playback::of(setup, []),
            since: setup.team.hands.map(|_| 0),
            lanes: Self {
                lanes: lanes.take(LANES_MAX).collect(),
                end: 0,
                is_cut: false,
                unfinished: 0,
                lacks_lanes: agents.len() > LANES_MAX,
                shapes: 0,
            },
        };
        for (count, &(time, step)) in steps.iter().enumerate() {
            if count == STEPS_MAX || recorder.lanes.shapes >= SHAPES_MAX {
                recorder.lanes.is_cut = true;
                break;
            }
            recorder.take(time, step);
        }
        for agent in agents.ids() {
            recorder.catch_up(agent);
        }
        recorder.lanes.unfinished = recorder.playback.world.unfinished_tasks();
        recorder.lanes
    }

    fn lane(&mut self, owner: Owner) -> Option<&mut Lane> {
        let has_room = self.lanes.len() < LANES_MAX || owner == Owner::Store;
        if !has_room && !self.lanes.contains_key(&owner) {
            self.lacks_lanes = true;
            return None;
        }
        Some(self.lanes.entry(owner).or_default())
    }

    fn add_span(&mut self, hand: HandId, span: Span) {
        let Some(lane) = self.lane(Owner::Hand(hand)) else {
            return;
        };
        match lane.spans.last_mut() {
            Some(last) if (last.doing, last.end) == (span.doing, span.start) => last.end = span.end,
            _ => {
                lane.spans.push(span);
                self.shapes += 1;
            }
        }
    }

    fn add_mark(&mut self, owner: Owner, incident: Incident, text: String) {
        let time = self.end;
        if let Some(lane) = self.lane(owner) {
            lane.marks.push(Mark {
                time,
                incident,
                text,
            });
            self.shapes += 1;
        }
    }
}

impl Recorder<'_> {
    fn take(&mut self, time: u64, step: NamedStep) {
        let setup = self.playback.setup;
        self.lanes.end = time;
        let agent = step.actor.agent(setup);
        let hand = match (step.actor, agent) {
            (Actor::Hand(hand), _) => {
                self.end_step(hand);
                Some(hand)
            }
            (_, Some(agent)) => {
                self.catch_up(agent);
                step.actor
                    .hand()
                    .or(setup.team.agents[agent].hands().next())
            }
            (Actor::Timebox, _) => {
                // It may take any task out of an agent's hands.
                setup
                    .team
                    .agents
                    .ids()
                    .for_each(|agent| self.catch_up(agent));
                None
            }
            (_, None) => None,
        };
        let owner = hand.map_or(Owner::Store, Owner::Hand);
        let Some(scene) = self.playback.play(step) else {
            return;
        };
        let narrator = Narrator { setup };
        let incident = match step.actor {
            actor if engine::is_fault(actor) => Some(Incident::Fault),
            Actor::Lease(_) | Actor::GiveUp(_) | Actor::Timebox => Some(Incident::Timeout),
            _ => None,
        };
        if let Some(incident) = incident {
            let text = narrator.scene(scene).join(", ");
            self.lanes.add_mark(owner, incident, text);
        }
        for violation in scene.events.iter().filter_map(|event| event.violation()) {
            let text = narrator.violation(violation);
            self.lanes.add_mark(owner, Incident::Violation, text);
        }
    }

    /// Accounts for the time since the hand's last step, now that it takes the next.
    fn end_step(&mut self, hand: HandId) {
        let (setup, world) = (self.playback.setup, &self.playback.world);
        if let Pace::Store = engine::pace(setup, world, hand) {
            // Only the end of a step is on record. Any time beyond the longest step was a wait.
            let (end, longest) = (self.lanes.end, setup.scenario.timing.step.longest.millis);
            let start = self.since[hand].max(end.saturating_sub(longest));
            let doing = Doing::Store;
            self.lanes.add_span(hand, Span { start, end, doing });
        } else if let Some(work) = self.work(hand) {
            self.add_until_now(hand, work);
        }
        self.since[hand] = self.lanes.end;
    }

    /// Accounts for an agent's time so far, in whatever it is in the middle of.
    fn catch_up(&mut self, agent: AgentId) {
        for (index, hand) in self.playback.setup.team.agents[agent].hands().enumerate() {
            let doing = match self.playback.world.health[agent] {
                Health::Crashed => (index == 0).then_some(Doing::Crashed),
                Health::Stalled => (index == 0).then_some(Doing::Stalled),
                Health::Up => self.work(hand),
            };
            if let Some(doing) = doing {
                self.add_until_now(hand, doing);
            }
            self.since[hand] = self.lanes.end;
        }
    }

    fn work(&self, hand: HandId) -> Option<Doing> {
        let Playback { setup, world, .. } = &self.playback;
        let is_working = matches!(engine::pace(setup, world, hand), Pace::Work(_));
        let task = world.hands[hand].task().filter(|_| is_working);
        task.map(Doing::Work)
    }

    fn add_until_now(&mut self, hand: HandId, doing: Doing) {
        let (start, end) = (self.since[hand], self.lanes.end);
        if start < end {
            self.lanes.add_span(hand, Span { start, end, doing });
        }
    }
}
