//! Plays a stored trace, and compares each line with what the engine does.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::line::{Header, Line, StepLabel, TRACE_FORMAT, step_name};
use crate::compile::TaskId;
use crate::engine::{self, Actor, AgentId, Job, NamedStep, PropertyId, Setup, StepKind, Timer};
use crate::json_lines::{Malformed, lines, parse};
use crate::livelock::wind_down;
use crate::model::{Fault, Keyword};
use crate::replay::Playback;

pub struct Trace {
    pub header: Header,
    header_line: usize,
    /// Each with its line number.
    lines: Vec<(usize, Line)>,
}

/// The first place at which a trace and the engine disagree.
#[derive(Debug)]
pub struct Divergence {
    pub line: usize,
    pub difference: Difference,
}

#[derive(Debug)]
pub enum Difference {
    /// The step cannot be taken. Carries what the agent would do instead, if anything.
    Impossible {
        recorded: Box<StepLabel>,
        instead: Option<Box<StepLabel>>,
    },
    Effects {
        recorded: Box<Line>,
        replayed: Box<Line>,
    },
    /// The header promises another number of steps.
    Length {
        promised: usize,
        found: usize,
    },
    NotViolated(String),
}

impl Trace {
    pub fn parse(text: &str) -> Result<Self, Malformed> {
        #[derive(serde::Deserialize)]
        struct Format {
            flowlock_trace: u32,
        }
        let mut lines = lines(text);
        let first = lines.next().unwrap_or((1, ""));
        let malformed = |message| Malformed {
            line: first.0,
            message,
        };
        let Format {
            flowlock_trace: format,
        } = parse(first, |cause| {
            format!("this is not a trace ({cause}): `flowlock simulate --trace FILE` writes one")
        })?;
        if format != TRACE_FORMAT {
            return Err(malformed(format!(
                "the trace has format {format}, and this version reads format {TRACE_FORMAT}: use a newer flowlock"
            )));
        }
        Ok(Self {
            header: parse_line(first)?,
            header_line: first.0,
            lines: lines
                .map(|line| Ok((line.0, parse_line(line)?)))
                .collect::<Result<_, _>>()?,
        })
    }

    /// Plays as far as the trace and the engine agree.
    pub fn play<'a>(&self, setup: &'a Setup) -> (Playback<'a>, Option<Divergence>) {
        let names = Names::new(setup);
        let mut playback = Playback::of(setup, []);
        for (line, recorded) in &self.lines {
            if let Some(difference) = play_line(&mut playback, &names, &self.header, recorded) {
                return (
                    playback,
                    Some(Divergence {
                        line: *line,
                        difference,
                    }),
                );
            }
        }
        let divergence = self.check_header(&playback);
        (playback, divergence)
    }

    /// The property that the trace was stored for.
    pub fn violates(&self, setup: &Setup) -> Option<PropertyId> {
        let name = self.header.violates.as_deref()?;
        setup
            .properties()
            .find(|&property| setup.property_name(property) == name)
    }

    fn check_header(&self, playback: &Playback) -> Option<Divergence> {
        let (promised, found) = (self.header.steps, self.lines.len());
        if promised != found {
            let after_last = self
                .lines
                .last()
                .map_or(self.header_line, |(line, _)| *line)
                + 1;
            let line = self
                .lines
                .get(promised)
                .map_or(after_last, |(line, _)| *line);
            return Some(Divergence {
                line,
                difference: Difference::Length { promised, found },
            });
        }
        let is_shown = |property| match property {
            goal if playback.setup.is_goal(goal) => {
                let mut run = playback.timed();
                wind_down(playback.setup, &mut run, goal);
                !engine::is_reached(playback.setup, &run.world, goal)
            }
            _ => playback
                .violations()
                .any(|violation| violation.property() == property),
        };
        let missing = self
            .header
            .violates
            .clone()
            .filter(|_| !self.violates(playback.setup).is_some_and(is_shown))?;
        Some(Divergence {
            line: self.header_line,
            difference: Difference::NotViolated(missing),
        })
    }
}

fn parse_line<T: DeserializeOwned>(line: (usize, &str)) -> Result<T, Malformed> {
    parse(line, |cause| {
        format!("the line is damaged ({cause}): store the run again")
    })
}

fn play_line(
    playback: &mut Playback,
    names: &Names,
    header: &Header,
    recorded: &Line,
) -> Option<Difference> {
    let setup = playback.setup;
    let actor = names.actor(setup, &recorded.label);
    let task = recorded
        .label
        .task
        .as_ref()
        .and_then(|name| names.tasks.get(name.as_str()).copied());
    let possible = |actor| {
        let world = &playback.world;
        (0..engine::picks(setup, world, actor))
            .map(move |pick| NamedStep::new(setup, world, actor, pick))
    };
    // A look can have a pick for every task, so it is tried by name before the picks are listed.
    let look = actor
        .filter(|actor| matches!(actor, Actor::Slot(_)))
        .map(|actor| NamedStep {
            actor,
            task,
            kind: StepKind::Look,
        });
    let mut candidates = look.into_iter().chain(actor.into_iter().flat_map(possible));
    let step = candidates.find(|&step| StepLabel::new(setup, step) == recorded.label);
    let instead = actor
        .and_then(|actor| possible(actor).next())
        .map(|step| Box::new(StepLabel::new(setup, step)));
    let Some(taken) = step.and_then(|step| playback.play(step)) else {
        return Some(Difference::Impossible {
            recorded: Box::new(recorded.label.clone()),
            instead,
        });
    };
    let mut replayed = Line::new(setup, taken);
    if !header.checks_every_write {
        replayed.effects.keep_violations_of(&recorded.effects);
    }
    (replayed != *recorded).then(|| Difference::Effects {
        recorded: Box::new(recorded.clone()),
        replayed: Box::new(replayed),
    })
}

struct Names<'a> {
    agents: BTreeMap<&'a str, AgentId>,
    tasks: BTreeMap<&'a str, TaskId>,
}

impl<'a> Names<'a> {
    fn new(setup: &'a Setup) -> Self {
        Self {
            agents: setup
                .team
                .agents
                .ids()
                .map(|id| (setup.agent_name(id), id))
                .collect(),
            tasks: setup
                .tasks
                .ids()
                .map(|id| (setup.task_name(id), id))
                .collect(),
        }
    }

    fn actor(&self, setup: &Setup, label: &StepLabel) -> Option<Actor> {
        let task = match &label.task {
            Some(name) => Some(*self.tasks.get(name.as_str())?),
            None => None,
        };
        let agent = match &label.agent {
            Some(name) => Some(*self.agents.get(name.as_str())?),
            None => None,
        };
        if let Some(name) = &label.action {
            let action = setup
                .machine()
                .actions
                .find(|action| action.name == *name)?;
            return Some(Job {
                action,
                task,
                agent,
            })
            .filter(|job| job.exists(setup))
            .map(Actor::Job);
        }
        let Some(agent) = agent else {
            return Some(match task {
                Some(task) if label.to.is_some() => Actor::Outcome(task),
                Some(task) => Actor::Expiry(Timer::Lease(task)),
                None => Actor::Expiry(Timer::Timebox),
            });
        };
        let slot = setup.team.agents[agent]
            .slots()
            .nth(label.hand.unwrap_or(1).checked_sub(1)?)?;
        let faults = Fault::ALL
            .iter()
            .filter_map(|&fault| Actor::of_fault(setup, fault, slot));
        let mut others = faults.chain([
            Actor::Resume(agent),
            Actor::Expiry(Timer::Marker(slot)),
            Actor::Stray(slot),
        ]);
        Some(
            others
                .find(|&actor| step_name(actor, StepKind::Happen) == label.step)
                .unwrap_or(Actor::Slot(slot)),
        )
    }
}
