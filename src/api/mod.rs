//! The public interface: files in memory and a request go in, and the commands' JSON comes out.

mod drivers;
mod editor;
mod error;
#[cfg(any(fuzzing, test))]
mod fuzzing;
mod logs;
mod outline;
mod requests;
mod session;
mod task_graph;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value, json};

pub use self::drivers::Comparison;
pub use self::error::Error;
pub use self::logs::LogOptions;
pub use self::requests::{Combine, Request, Sampling, Search};
pub use self::session::Session;
use crate::compile::Machine;
use crate::diagnostic::Severity;
use crate::engine::Setup;
use crate::load::{self, MemoryFiles};
use crate::report::findings;
use crate::source::Sources;
use crate::{check, export};

/// Files in memory, on which the commands run. The standard library is always there too.
#[derive(Clone, Debug, Default)]
pub struct Project {
    files: MemoryFiles,
    /// From [`with_flags`](Self::with_flags).
    flags: Map<String, Value>,
}

impl Project {
    /// A project with no files of its own.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a file. As on the command line, its name says what it is read as.
    pub fn insert(&mut self, path: &str, contents: impl Into<Vec<u8>>) {
        self.files.insert(path, contents);
    }

    /// The report of `flowlock check` on files, folders and names. Findings are not an `Err`.
    pub fn check(&self, targets: &[String], combine: &Combine) -> Result<Value, Error> {
        let report = check::run(&self.files, targets, &combine.options(&self.flags)?)?;
        Ok(json!(findings::json(&report)))
    }

    /// The machine that `flowlock compile` prints. An error stops it, unless its rule is allowed.
    pub fn compile(&self, workflow: &str, combine: &Combine) -> Result<Value, Error> {
        let (compiled, report) =
            check::combination(&self.files, workflow, &combine.options(&self.flags)?)?;
        match compiled.filter(|_| report.count(Severity::Error) == 0) {
            Some((_, combination)) => Ok(machine_json(&combination.machine, &report.sources)),
            None => Err(Error::of_report(&report)),
        }
    }

    /// A run of the request's scenario, before its first step.
    pub fn session(&self, request: &Request) -> Result<Session, Error> {
        Ok(Session::new(self.setup(&self.parse(request)?)?))
    }

    fn setup(&self, request: &load::Request) -> Result<Setup, Error> {
        let loaded = load::scenario(&self.files, request)?;
        Setup::new(loaded.scenario).map_err(|error| Error::Usage(error.to_string()))
    }
}

fn machine_json(machine: &Machine, sources: &Sources) -> Value {
    serde_json::from_str(&export::json(machine, sources)).expect("the export is JSON")
}
