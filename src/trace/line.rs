//! Stored runs: a header that holds the whole setup, then one JSON line for each step.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::compile::VariableId;
use crate::engine::{
    Actor, Event, NamedStep, Omission, PropertyId, Setup, StepKind, Stray, Subject, Timer, agent_of,
};
use crate::load::Bundle;
use crate::model::{Domain, Keyword, VariableHolder};
use crate::replay::{Playback, PlayedStep};
use crate::table::Id;

pub const TRACE_FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    pub flowlock_trace: u32,
    /// The version that wrote it.
    pub version: String,
    /// The property that the run is stored for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub violates: Option<String>,
    /// How many lines follow, so that a file that was cut short is noticed.
    pub steps: usize,
    /// False in a trace of a version whose properties missed some writes, such as a lease's. Its
    /// steps may violate more than their lines say.
    #[serde(default)]
    pub checks_every_write: bool,
    pub setup: Bundle,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    #[serde(flatten)]
    pub label: StepLabel,
    #[serde(flatten)]
    pub effects: Effects,
}

/// Who does what. Numbers count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepLabel {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Which of its tasks, for an agent that can hold several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hand: Option<usize>,
    pub step: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<u16>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub omits: Option<String>,
    /// The evidence that a stray gives on its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gives: Option<String>,
    /// Which way the rules settle a request where they are arbitrary, if not the first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<u16>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effects {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub writes: Vec<Write>,
    /// The actions that begin in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sets: Vec<Set>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub violates: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Write {
    pub task: String,
    pub state: String,
    pub owner: Option<String>,
}

/// A change to a variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Set {
    pub variable: String,
    /// The task or the agent whose variable it is.
    pub of: Option<String>,
    pub value: Value,
}

/// A variable's value: a flag, a number, one of its names, an agent's name, or null for `nobody`.
pub fn value_json(setup: &Setup, id: VariableId, value: u32) -> Value {
    match &setup.machine().variables[id].domain {
        Domain::Flag => (value != 0).into(),
        Domain::Counter(_) => value.into(),
        Domain::Names(names) => names[value as usize].as_str().into(),
        Domain::Agent => agent_of(value).map(|agent| setup.agent_name(agent)).into(),
    }
}

impl Set {
    fn new(setup: &Setup, id: VariableId, subject: Subject, value: u32) -> Self {
        let variable = &setup.machine().variables[id];
        let of = match variable.holder {
            VariableHolder::Task => subject.task.map(|task| setup.task_name(task)),
            VariableHolder::Agent(_) => subject.me.map(|me| setup.agent_name(me)),
            VariableHolder::Store => None,
        };
        Self {
            variable: variable.name.clone(),
            of: of.map(String::from),
            value: value_json(setup, id, value),
        }
    }
}

/// The text of a trace file.
pub fn write_trace(playback: &Playback, violates: Option<PropertyId>, bundle: &Bundle) -> String {
    let header = Header {
        flowlock_trace: TRACE_FORMAT,
        version: env!("CARGO_PKG_VERSION").to_owned(),
        violates: violates.map(|property| playback.setup.property_name(property).to_owned()),
        steps: playback.played.len(),
        checks_every_write: true,
        setup: bundle.clone(),
    };
    let lines = playback
        .played
        .iter()
        .map(|taken| serde_json::json!(Line::new(playback.setup, taken)));
    let all = std::iter::once(serde_json::json!(header)).chain(lines);
    all.map(|line| format!("{line}\n")).collect()
}

impl Effects {
    /// Leaves out the violations that are not among the other's.
    pub(super) fn keep_violations_of(&mut self, other: &Self) {
        let mut found = std::mem::take(&mut self.violates);
        for name in &other.violates {
            let at = found.iter().position(|it| it == name);
            self.violates.extend(at.map(|at| found.swap_remove(at)));
        }
    }
}

impl Line {
    pub fn new(setup: &Setup, taken: &PlayedStep) -> Self {
        let mut effects = Effects::default();
        for &event in &taken.events {
            match event {
                Event::Wrote {
                    task, after, cause, ..
                } if cause.is_listed(task) => effects.writes.push(Write {
                    task: setup.task_name(task).to_owned(),
                    state: setup.state_name(after.state).to_owned(),
                    owner: after.owner.map(|agent| setup.agent_name(agent).to_owned()),
                }),
                Event::Began(id) => effects.runs.push(setup.machine().actions[id].name.clone()),
                Event::Set {
                    variable,
                    subject,
                    value,
                } => effects.sets.push(Set::new(setup, variable, subject, value)),
                Event::Refused(_) => effects.refused = true,
                Event::Violated(violation) => effects
                    .violates
                    .push(setup.property_name(violation.property()).to_owned()),
                _ => {}
            }
        }
        Self {
            label: StepLabel::new(setup, taken.step),
            effects,
        }
    }
}

impl StepLabel {
    pub fn new(setup: &Setup, step: NamedStep) -> Self {
        let mut label = Self {
            agent: step
                .actor
                .agent(setup)
                .map(|agent| setup.agent_name(agent).to_owned()),
            task: step.task.map(|task| setup.task_name(task).to_owned()),
            step: step_name(step.actor, step.kind).to_owned(),
            ..Self::default()
        };
        if let Some(slot) = step.actor.slot() {
            let owner = setup.team.slots[slot];
            let first = setup.team.agents[owner.agent]
                .slots()
                .next()
                .unwrap_or(slot);
            label.hand = (owner.slots > 1).then(|| slot.index() - first.index() + 1);
        }
        if let Actor::Job(job) = step.actor {
            label.action = Some(job.definition(setup).name.clone());
        }
        match step.kind {
            StepKind::Choose(Some(choice)) | StepKind::Stray(Stray::Ask { choice, .. }) => {
                let withholds = matches!(
                    step.kind,
                    StepKind::Stray(Stray::Ask {
                        withholds: true,
                        ..
                    })
                );
                label.omits = withholds.then(|| Omission::Evidence.to_string());
                label.to = choice
                    .target
                    .map(|state| setup.state_name(state).to_owned());
                label.assignee = choice
                    .assignee
                    .map(|agent| setup.agent_name(agent).to_owned());
                label.variant = Some(choice.rules_pick + 1).filter(|&variant| variant > 1);
            }
            StepKind::Stray(Stray::Give(id)) => {
                label.gives = Some(setup.machine().evidence[id].name.clone())
            }
            StepKind::Outcome(to) => label.to = Some(setup.state_name(to).to_owned()),
            StepKind::Stage(_, stage) | StepKind::Act(stage) => label.stage = Some(stage + 1),
            StepKind::Omit(omission) => label.omits = Some(omission.to_string()),
            _ => {}
        }
        label
    }
}

/// The word for a step in a trace.
pub fn step_name(actor: Actor, kind: StepKind) -> &'static str {
    match (actor, kind) {
        (Actor::Expiry(Timer::Lease(_)), _) => "lease-ends",
        (Actor::Expiry(Timer::Marker(_)), _) => "give-up",
        (Actor::Expiry(Timer::Timebox), _) => "timebox-ends",
        (Actor::Resume(_), _) => "resume",
        (Actor::Stray(_), _) | (_, StepKind::Stray(_)) => "stray",
        (_, StepKind::Act(_)) => "action",
        (_, StepKind::Outcome(_)) => "outcome",
        (Actor::Slot(_), StepKind::Look) => "look",
        (Actor::Slot(_), StepKind::Choose(_)) => "choose",
        (_, StepKind::Stage(operation, _)) => operation.name(),
        (_, StepKind::Unlock) => "unlock",
        (_, StepKind::Ask) => "ask",
        (_, StepKind::SeeMarker) => "see-marker",
        (_, StepKind::Mark) => "mark",
        (_, StepKind::Work) => "work",
        (_, StepKind::StopWaiting) => "stop-waiting",
        (_, StepKind::Attach) => "give-evidence",
        (fault, StepKind::Look | StepKind::Choose(_) | StepKind::Omit(_) | StepKind::Happen) => {
            fault.fault().expect("only faults are left").name()
        }
    }
}
