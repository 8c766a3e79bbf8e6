//! What a user asks to have run, in the words that they typed.

use std::num::IntErrorKind;

use serde::{Deserialize, Serialize};

use crate::model::{DurationRange, Fault, FaultBudget, PickPolicy, RuleSet, TaskSource};

/// A scenario and the flags that override it. Stored traces hold this, so its names are stable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    /// A name or a path, like the workflow, the overlays and the protocol.
    pub scenario: Option<String>,
    /// Files whose names are made known.
    pub uses: Vec<String>,
    pub workflow: Option<String>,
    pub overlays: Vec<String>,
    pub protocol: Option<String>,
    pub rules: Option<RuleSet>,
    /// A name, a path or `chains:CxL`.
    pub tasks: Option<String>,
    /// Which of a Taskmaster file's lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_scratch: bool,
    /// `5` or `worker=2,reviewer=1`.
    pub agents: Option<String>,
    pub pick: Option<PickPolicy>,
    /// `none` or `race,crash=2`.
    pub faults: Option<String>,
    /// A duration or a range of them, like the next two.
    pub step: Option<String>,
    pub work: Option<String>,
    pub poll: Option<String>,
}

impl Request {
    /// The words after `flowlock simulate` that ask for the same thing, not quoted for any shell.
    pub fn arguments(&self) -> Vec<String> {
        let mut words: Vec<_> = self.scenario.iter().cloned().collect();
        let mut flag = |name: &str, values: &[String]| {
            for value in values {
                words.extend([format!("--{name}"), value.clone()]);
            }
        };
        flag("use", &self.uses);
        flag("workflow", self.workflow.as_slice());
        flag("overlay", &self.overlays);
        flag("protocol", self.protocol.as_slice());
        flag(
            "rules",
            self.rules.map(|rules| rules.to_string()).as_slice(),
        );
        flag("tasks", self.tasks.as_slice());
        flag("tag", self.tag.as_slice());
        flag("agents", self.agents.as_slice());
        flag("pick", self.pick.map(|pick| pick.to_string()).as_slice());
        flag("faults", self.faults.as_slice());
        flag("step", self.step.as_slice());
        flag("work", self.work.as_slice());
        flag("poll", self.poll.as_slice());
        words.extend(self.from_scratch.then(|| "--from-scratch".to_owned()));
        words
    }
}

/// A whole number. One too large for 64 bits is over every limit, and is refused as such.
fn count(text: &str) -> Option<u64> {
    match text.trim().parse::<u64>() {
        Ok(count) => Some(count),
        Err(error) => (*error.kind() == IntErrorKind::PosOverflow).then_some(u64::MAX),
    }
}

pub fn parse_duration(text: &str) -> Result<DurationRange, String> {
    text.parse()
}

pub fn parse_tasks(text: &str) -> Result<TaskSource, String> {
    let Some(size) = text.strip_prefix("chains:") else {
        return Ok(TaskSource::Named(text.to_owned()));
    };
    let size = size.split_once(['x', 'X']);
    size.and_then(|(chains, length)| count(chains).zip(count(length)))
        .map(|(count, length)| TaskSource::Chains { count, length })
        .ok_or_else(|| format!("`{text}` has no size: for 5 chains of 3 tasks, write `chains:5x3`"))
}

/// Each entry is a number of agents and perhaps their role.
pub fn parse_agents(text: &str) -> Result<Vec<(Option<&str>, u64)>, String> {
    let entries = text.split(',').map(|entry| match entry.rsplit_once('=') {
        Some((role, number)) => Some((Some(role.trim()), count(number)?)),
        None => Some((None, count(entry)?)),
    });
    let entries: Vec<_> = entries.collect::<Option<_>>().unwrap_or_default();
    // `1,000` must not be read as one agent and no more.
    let unnamed = entries.iter().filter(|(role, _)| role.is_none()).count();
    if entries.is_empty() || unnamed > 1 {
        return Err(format!(
            "`{text}` is not a team: write `5`, or `worker=2,reviewer=1`"
        ));
    }
    Ok(entries)
}

pub fn parse_faults(text: &str) -> Result<Vec<FaultBudget>, String> {
    if text.trim() == "none" {
        return Ok(Vec::new());
    }
    let mut budgets: Vec<FaultBudget> = Vec::new();
    for entry in text.split(',') {
        let (name, count) = entry.split_once('=').unwrap_or((entry, "1"));
        let fault: Fault = match name.trim() {
            "none" => return Err("`none` cannot be combined with a fault".to_owned()),
            name => name.parse()?,
        };
        let Ok(count) = count.trim().parse() else {
            return Err(format!(
                "`{entry}` needs a budget of at most 255, as in `{fault}=2`"
            ));
        };
        if budgets.iter().any(|budget| budget.fault == fault) {
            return Err(format!(
                "`{fault}` is listed twice: for two, write `{fault}=2`"
            ));
        }
        budgets.push(FaultBudget { fault, count });
    }
    Ok(budgets)
}
