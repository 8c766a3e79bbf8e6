//! A run told as a table, with one column for each agent.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::columns::{Align, columns};
use super::narration::Narrator;
use super::waits::Waits;
use super::{many, name};
use crate::compile::TaskId;
use crate::engine::{self, Actor, AgentId, Event, PropertyId, StepKind, Timer, Wait};
use crate::replay::{Playback, PlayedStep};
use crate::trace::Line;

/// A longer story keeps its beginning and its end.
const ROWS_MAX: usize = 36;
/// With more agents than this, one column names the agent and another says what it does.
const COLUMNS_MAX: usize = 4;

pub struct Story<'a> {
    playback: &'a Playback<'a>,
    narrator: Narrator<'a>,
    /// The tasks whose steps are told one by one.
    subjects: BTreeSet<TaskId>,
    /// How many steps are worth telling. A run that goes in circles is told twice round.
    length: usize,
    ending: Vec<String>,
}

struct Row {
    /// The number of its first step.
    number: usize,
    /// Absent for the store's own doing.
    agent: Option<AgentId>,
    phrases: Vec<String>,
    steps: usize,
    /// It is only in the way of the story. Several in a row are told as one, without phrases.
    is_aside: bool,
}

impl Row {
    fn numbers(&self) -> String {
        match self.steps {
            1 => self.number.to_string(),
            steps => format!("{}-{}", self.number, self.number + steps - 1),
        }
    }
}

impl<'a> Story<'a> {
    pub fn new(playback: &'a Playback<'a>, property: Option<PropertyId>) -> Self {
        let narrator = Narrator {
            setup: playback.setup,
        };
        let played = &playback.played;
        let mut story = Self {
            playback,
            narrator,
            subjects: BTreeSet::new(),
            length: played.len(),
            ending: Vec::new(),
        };
        if let Some(goal @ PropertyId::Own(_)) = property.filter(|&it| playback.setup.is_goal(it)) {
            let title = name(playback.setup.property_name(goal));
            story.ending = vec![format!(
                "Nothing that can be relied on makes the condition of {title} true any more."
            )];
            if story.is_deadlock() {
                let waits = Waits::new(narrator, playback);
                story
                    .ending
                    .extend(waits.sentences(narrator, &playback.world));
            }
        } else if property == Some(PropertyId::FINISHES) {
            let waits = Waits::new(narrator, playback);
            story.subjects = waits
                .causes
                .iter()
                .map(|&(task, _)| task)
                .collect::<BTreeSet<_>>();
            story.ending = waits.sentences(narrator, &playback.world);
            // Tasks that go round by outcomes or by actions wait for nothing.
            let is_explained = waits
                .causes
                .iter()
                .any(|(_, wait)| matches!(wait, Wait::MovedBack(_)));
            if !is_explained && story.goes_round() {
                story.ending = vec![
                    "From here the tasks can go round and round, and can never all be finished."
                        .to_owned(),
                ];
            }
            if waits.causes.iter().any(|(_, wait)| {
                matches!(
                    wait,
                    Wait::Retries | Wait::OutlastsLease | Wait::HalfWritten | Wait::Reassigned(_)
                )
            }) {
                story.length = end_of_second_try(played);
            }
        } else if let Some(violation) = playback
            .violations()
            .find(|found| Some(found.property()) == property)
        {
            story
                .subjects
                .extend(played.last().and_then(|taken| taken.step.task));
            story.ending = vec![narrator.violation(violation)];
        }
        story
    }

    fn goes_round(&self) -> bool {
        self.system_can_act() || self.playback.setup.has_outcomes && self.agent_can_act()
    }

    fn is_deadlock(&self) -> bool {
        !self.system_can_act() && !self.agent_can_act()
    }

    fn system_can_act(&self) -> bool {
        !engine::reliable_actors(self.playback.setup, &self.playback.world).is_empty()
    }

    fn agent_can_act(&self) -> bool {
        let Playback { setup, world, .. } = self.playback;
        let can_act = |slot| engine::picks(setup, world, Actor::Slot(slot)) > 0;
        world.slots.ids().any(can_act)
    }

    pub fn text(&self) -> String {
        let mut rows = self.rows();
        let left_out = rows.len().saturating_sub(ROWS_MAX);
        let gap = rows
            .drain(ROWS_MAX.min(rows.len()) / 2..)
            .collect::<Vec<_>>();
        let (head, tail) = (rows, &gap[left_out..]);
        let own_rows = head
            .iter()
            .chain(tail)
            .filter(|row| !row.phrases.is_empty());
        let actors = own_rows
            .map(|row| (row.agent.is_none(), row.agent))
            .collect::<BTreeSet<_>>();
        let actors: Vec<_> = actors.into_iter().map(|(_, agent)| agent).collect();

        let mut table = vec![self.heading(&actors)];
        table.extend(head.iter().flat_map(|row| self.lines(row, &actors)));
        if let Some(last) = left_out.checked_sub(1) {
            let skipped = gap[last + 1].number - gap[0].number;
            table.push(vec![format!("… {} …", many(skipped as u64, "more step"))]);
        }
        table.extend(tail.iter().flat_map(|row| self.lines(row, &actors)));
        if self.length < self.playback.played.len() {
            table.push(vec!["… and so on, without end".to_owned()]);
        }
        let table = if head.is_empty() && tail.is_empty() {
            "  This is so from the start, before any step.\n".to_owned()
        } else {
            columns(&table, &[Align::Right])
        };
        let ending: String = self
            .ending
            .iter()
            .map(|sentence| format!("  {sentence}\n"))
            .collect();
        if ending.is_empty() {
            table
        } else {
            format!("{table}\n{ending}")
        }
    }

    /// The steps as a trace file has them, each with its words.
    pub fn steps_json(&self) -> Value {
        let step = |taken: &PlayedStep| {
            let mut step = json!(Line::new(self.playback.setup, taken));
            step["text"] = self.narrator.phrases(taken).join(", ").into();
            step
        };
        self.playback.played[..self.length]
            .iter()
            .map(step)
            .collect()
    }

    pub fn ending(&self) -> &[String] {
        &self.ending
    }

    fn rows(&self) -> Vec<Row> {
        let played = &self.playback.played[..self.length];
        let is_same_episode = |one: &PlayedStep, next: &PlayedStep| {
            one.step.actor == next.step.actor && next.step.kind != StepKind::Look
        };
        let mut rows = Vec::new();
        let mut number = 1;
        for episode in played.chunk_by(is_same_episode) {
            let agent = episode[0].step.actor.agent(self.playback.setup);
            if let Some(summary) = self.summary(episode) {
                rows.push(Row {
                    number,
                    steps: episode.len(),
                    agent,
                    phrases: vec![summary],
                    is_aside: true,
                });
            } else {
                rows.extend((number..).zip(episode).map(|(number, taken)| Row {
                    number,
                    steps: 1,
                    agent,
                    phrases: self.narrator.phrases(taken),
                    is_aside: played.len() > ROWS_MAX && self.is_routine(taken),
                }));
            }
            number += episode.len();
        }
        if self.subjects.is_empty() {
            rows
        } else {
            merge_asides(rows)
        }
    }

    /// Whether a step is an agent's own, goes well, and has nothing to do with the story's tasks.
    fn is_routine(&self, taken: &PlayedStep) -> bool {
        matches!(taken.step.actor, Actor::Slot(_))
            && taken
                .step
                .task
                .is_none_or(|task| !self.subjects.contains(&task))
            && !is_eventful(taken)
    }

    /// One phrase for an undisturbed period on a task that is only in the way of the story.
    fn summary(&self, episode: &[PlayedStep]) -> Option<String> {
        let (first, last) = (episode.first()?, episode.last()?);
        let task = first
            .step
            .task
            .filter(|task| first.step.kind == StepKind::Look && !self.subjects.contains(task))?;
        let events = episode.iter().flat_map(|taken| &taken.events);

        let has_ended = last
            .events
            .iter()
            .any(|event| matches!(event, Event::Ended(_)));
        let written = events.rev().find_map(|event| match event {
            Event::Wrote {
                task: written,
                after,
                ..
            } if *written == task => Some(after),
            _ => None,
        });
        // Whom it told, or what it set, may be the very reason why another task waits.
        let tells = |taken: &PlayedStep| {
            taken
                .events
                .iter()
                .any(|it| matches!(it, Event::Sent(..) | Event::Set { .. }))
        };
        let is_quiet = !episode.iter().any(|it| is_eventful(it) || tells(it));
        let left = written.filter(|record| record.owner.is_none() && has_ended && is_quiet)?;
        Some(format!(
            "takes {} to {}",
            self.narrator.task(task),
            self.narrator.state(left.state)
        ))
    }

    fn heading(&self, actors: &[Option<AgentId>]) -> Vec<String> {
        let names: Vec<_> = match actors.len() {
            0..=COLUMNS_MAX => actors.iter().map(|&agent| self.actor(agent)).collect(),
            _ => vec!["agent".to_owned(), String::new()],
        };
        [vec!["step".to_owned()], names].concat()
    }

    fn lines(&self, row: &Row, actors: &[Option<AgentId>]) -> Vec<Vec<String>> {
        if row.phrases.is_empty() {
            return vec![vec![format!(
                "… {} on other tasks …",
                many(row.steps as u64, "step")
            )]];
        }
        let line = |(index, phrase): (usize, &String)| {
            let once = |text: String| if index == 0 { text } else { String::new() };
            let before = match actors.len() {
                0..=COLUMNS_MAX => vec![
                    String::new();
                    actors
                        .iter()
                        .position(|&agent| agent == row.agent)
                        .unwrap_or(0)
                ],
                _ => vec![once(self.actor(row.agent))],
            };
            [vec![once(row.numbers())], before, vec![phrase.clone()]].concat()
        };
        row.phrases.iter().enumerate().map(line).collect()
    }

    fn actor(&self, agent: Option<AgentId>) -> String {
        agent.map_or_else(|| "store".to_owned(), |agent| self.narrator.agent(agent))
    }
}

fn is_eventful(taken: &PlayedStep) -> bool {
    taken
        .events
        .iter()
        .any(|event| matches!(event, Event::Refused(_) | Event::Violated(_)))
}

fn merge_asides(mut rows: Vec<Row>) -> Vec<Row> {
    rows.dedup_by(|next, kept| {
        let merges = next.is_aside && kept.is_aside;
        if merges {
            kept.steps += next.steps;
            kept.phrases.clear();
        }
        merges
    });
    rows
}

/// The length of a run up to its second refusal after the last task that did get finished or, if
/// nothing is refused, up to the second lease that ends.
fn end_of_second_try(played: &[PlayedStep]) -> usize {
    let has = |taken: &PlayedStep, test: fn(&Event) -> bool| taken.events.iter().any(test);
    let is_update = |event: &Event| matches!(event, Event::Ended(crate::engine::Operation::Update));
    let start = played
        .iter()
        .rposition(|taken| has(taken, is_update))
        .unwrap_or(0);
    let mut refusals = (start..played.len())
        .filter(|&at| has(&played[at], |event| matches!(event, Event::Refused(_))));
    let mut expiries = (start..played.len())
        .filter(|&at| matches!(played[at].step.actor, Actor::Expiry(Timer::Lease(_))));
    let end = refusals.nth(1).or_else(|| expiries.nth(1));
    end.map_or(played.len(), |at| at + 1)
}
