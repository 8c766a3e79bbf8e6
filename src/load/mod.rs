//! Finds the files and definitions that a request names.

mod agents;
mod bundle;
mod catalog;
mod combination;
mod content;
mod document;
mod files;
mod library;
mod lookup;
mod noise;
mod plan;
mod refusal;
mod request;
mod scenario;
#[cfg(test)]
mod tests;
mod trackers;

pub use bundle::Bundle;
pub use catalog::{Catalog, Category, Definition, StandardDefinition, standard_definitions};
pub use combination::{Combination, Stack};
pub use content::{Content, SERVER_FILES, is_named_for_the_server, wf_text};
pub use document::Document;
pub use files::{Files, MemoryFiles, describe, file_name, is_passed_over, join};
pub use library::{Library, STANDARD_PREFIX};
pub use lookup::{Overlay, Protocol, Reference, Scenario, Tasks, Wanted, Workflow};
pub use noise::drop_repeats;
pub use plan::WORKFLOW_DEFAULT;
pub use request::Request;
pub use trackers::Reading;

use crate::compile;
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

#[derive(Debug)]
pub struct Loaded {
    pub scenario: compile::Scenario,
    pub sources: Sources,
    /// What the files get away with. The lints have not been run.
    pub warnings: Vec<Diagnostic>,
    /// Enough to load the same scenario again, anywhere.
    pub bundle: Bundle,
}

#[derive(Debug)]
pub enum Failure {
    /// A wrong argument, or a file named by one that cannot be opened.
    Usage(String),
    /// At least one of the diagnostics is an error.
    Input {
        sources: Sources,
        diagnostics: Vec<Diagnostic>,
    },
}

/// The scenario that a request describes, with its flags and the defaults applied.
pub fn scenario(files: &dyn Files, request: &Request) -> Result<Loaded, Failure> {
    load(Library::new(files), request)
}

fn load(mut library: Library, request: &Request) -> Result<Loaded, Failure> {
    let scenario = library.requested_scenario(request);
    let bundle = library.bundle(request);
    let (sources, diagnostics) = library.finish()?;
    match scenario {
        Some(scenario) if !diagnostics.iter().any(Diagnostic::is_error) => Ok(Loaded {
            scenario,
            sources,
            warnings: diagnostics,
            bundle,
        }),
        _ => Err(Failure::Input {
            sources,
            diagnostics,
        }),
    }
}
