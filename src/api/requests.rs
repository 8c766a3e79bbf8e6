//! What can be asked. Each field is a flag of the command line, and takes the same words.
//!
//! Programs build these structs with literals, so they can gain no field. A later flag is declared
//! in `request` alone, and reaches the API through [`Project::with_flags`].

use std::num::NonZeroUsize;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Error, Project};
use crate::{check, load, request};

/// How `check` and `compile` combine a workflow and read tasks, and which findings they leave out.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Combine {
    /// Names or paths, in the order in which they apply.
    pub overlays: Vec<String>,
    /// `strict` or `task-graph-mcp`.
    pub rules: Option<String>,
    /// The rules whose findings are left out.
    pub allow: Vec<String>,
    /// Which of the lists in Taskmaster's `tasks.json`.
    pub tag: Option<String>,
    /// Every task is taken to be new and to have no holder.
    pub from_scratch: bool,
    /// The agents that are still running. A task that any other holds is a finding.
    pub alive: Option<Vec<String>>,
}

/// A scenario, and settings that override it. What neither gives has its default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Request {
    /// A name or a path.
    pub scenario: Option<String>,
    /// Files whose names are made known.
    pub uses: Vec<String>,
    /// A name or a path.
    pub workflow: Option<String>,
    /// Names or paths, in the order in which they apply.
    pub overlays: Vec<String>,
    /// A name or a path.
    pub protocol: Option<String>,
    /// `strict` or `task-graph-mcp`.
    pub rules: Option<String>,
    /// A name, a path, or chains such as `chains:5x3`.
    pub tasks: Option<String>,
    /// Which of the lists in Taskmaster's `tasks.json`.
    pub tag: Option<String>,
    /// Every task is taken to be new and to have no holder.
    pub from_scratch: bool,
    /// Such as `5` or `worker=2,reviewer=1`.
    pub agents: Option<String>,
    /// `first` or `random`.
    pub pick: Option<String>,
    /// Such as `none` or `race,crash=2`.
    pub faults: Option<String>,
    /// How long one step on the store takes, such as `50ms..150ms`.
    pub step: Option<String>,
    /// How long the work in one active state takes.
    pub work: Option<String>,
    /// How long an idle agent sleeps.
    pub poll: Option<String>,
}

/// Which runs `simulate` and `compare` make.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sampling {
    /// The seed of the first run. Each later run has the next.
    pub seed: u64,
    /// 1,000 by default.
    pub runs: u64,
    /// One by default. The result is the same for any number.
    pub threads: NonZeroUsize,
}

/// What `verify` searches for, and how far.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// Empty for all.
    pub properties: Vec<String>,
    /// `all` or `none`.
    pub reduce: Option<String>,
    /// By default, as many as fit in 1 GiB.
    pub max_states: Option<u64>,
    /// One by default. The result is the same for any number.
    pub threads: NonZeroUsize,
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            seed: 0,
            runs: request::RUNS_DEFAULT,
            threads: NonZeroUsize::MIN,
        }
    }
}

impl Default for Search {
    fn default() -> Self {
        Self {
            properties: Vec::new(),
            reduce: None,
            max_states: None,
            threads: NonZeroUsize::MIN,
        }
    }
}

impl Combine {
    /// `flags` holds what the project was given of the flags that have no field here.
    pub(super) fn options(&self, flags: &Map<String, Value>) -> Result<check::Options, Error> {
        let allow = self.allow.iter().map(|name| Ok(check::rule(name)?.name));
        let mut request: request::Request = serde_json::from_value(json!(flags)).map_err(usage)?;
        request.tag = request.tag.or_else(|| self.tag.clone());
        request.from_scratch |= self.from_scratch;
        // `check` reports on the whole list, and has no way to say that it left tasks on hold out.
        request.skip_on_hold = false;
        Ok(check::Options {
            overlays: self.overlays.clone(),
            rules: self
                .rules
                .as_deref()
                .map(str::parse)
                .transpose()
                .map_err(Error::Usage)?,
            allow: allow.collect::<Result<_, _>>().map_err(Error::Usage)?,
            reading: load::Reading::of(&request).map_err(Error::Usage)?,
            alive: self.alive.clone(),
        })
    }
}

impl Project {
    /// A copy of the project whose commands also get these flags. It is the way to give a flag that
    /// [`Request`], [`Sampling`] and [`Search`] have no field for.
    ///
    /// A flag is named as on the command line, with `_` for `-`. It overrides a field of that name.
    ///
    /// ```
    /// # use flowlock::{Project, Request, Search};
    /// let project = Project::new().with_flags(&serde_json::json!({ "max_memory": "200M" }))?;
    /// let request = Request { tasks: Some("chains:1x1".to_owned()), ..Request::default() };
    /// let report = project.verify(&request, &Search::default(), |_states| true)?;
    /// assert_eq!(report["complete"], true);
    /// # Ok::<(), flowlock::Error>(())
    /// ```
    pub fn with_flags(&self, flags: &Value) -> Result<Self, Error> {
        let Some(more) = flags.as_object() else {
            return Err(Error::Usage("the flags must be a JSON object".to_owned()));
        };
        let AllFlags { unknown, .. } = AllFlags::deserialize(flags).map_err(usage)?;
        if let Some(name) = unknown.keys().next() {
            return Err(Error::Usage(format!("there is no flag `{name}`")));
        }
        let mut project = self.clone();
        project.flags.extend(more.clone());
        Ok(project)
    }

    /// Turns one of the public structs, and the project's flags, into its namesake in `request`.
    pub(super) fn parse<T: DeserializeOwned>(&self, fields: &impl Serialize) -> Result<T, Error> {
        let mut all = json!(fields);
        for (name, value) in &self.flags {
            all[name] = value.clone();
        }
        serde_json::from_value(all).map_err(usage)
    }
}

/// Deserialising this checks each flag's value, and leaves over the flags that nothing takes.
#[derive(Deserialize)]
struct AllFlags {
    #[serde(flatten)]
    _request: request::Request,
    #[serde(flatten)]
    _sampling: request::Sampling,
    #[serde(flatten)]
    _search: request::Search,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

fn usage(error: impl ToString) -> Error {
    Error::Usage(error.to_string())
}
