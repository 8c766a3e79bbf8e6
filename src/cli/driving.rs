//! What the commands that run a scenario have in common.

use super::options::{Format, Input, dated};
use super::shown::Shown;
use super::status::{Status, Stop};
use super::{destination, output, write};
use crate::engine::{NamedStep, PropertyId, Setup};
use crate::expect::Judged;
use crate::load::{self, Bundle, Loaded, Request};
use crate::replay::Playback;
use crate::trace::write_trace;

/// Loads a request from the disk, and refuses to go on if one of the `outputs` is among its files.
/// Errors are shown in `format`, and warnings on standard error.
pub fn load(
    request: &Request,
    outputs: &[&Option<String>],
    format: Format,
) -> Result<(Setup, Bundle), Stop> {
    let loaded = load::scenario(&Input::default(), &dated(request.clone()));
    let loaded = loaded.map_err(|failure| Stop::from_failure(failure, format))?;
    destination::protect_inputs(outputs, &loaded.sources)?;
    Shown::default().show(&loaded.warnings, &loaded.sources);
    prepare(loaded)
}

pub fn prepare(loaded: Loaded) -> Result<(Setup, Bundle), Stop> {
    let setup = Setup::new(loaded.scenario).map_err(|error| Stop::Usage(error.to_string()))?;
    Ok((setup, loaded.bundle))
}

pub fn store_trace(
    path: &str,
    setup: &Setup,
    bundle: &Bundle,
    steps: impl IntoIterator<Item = NamedStep>,
    violates: Option<PropertyId>,
) -> Result<(), Stop> {
    let trace = write_trace(&Playback::of(setup, steps), violates, bundle);
    write::replace(path, trace.as_bytes())
}

pub fn print(
    format: Format,
    text: impl FnOnce() -> String,
    json: impl FnOnce() -> serde_json::Value,
) -> Result<(), Stop> {
    match format {
        Format::Text => output::print(&text()),
        Format::Json => output::print_json(&json()),
    }
}

/// A finding outweighs a limit: it stands however the rest would have come out.
pub fn status(has_unexpected_violation: bool, judged: &[Judged], reached_limit: bool) -> Status {
    if has_unexpected_violation || judged.iter().any(|judged| judged.met == Some(false)) {
        Status::Finding
    } else if reached_limit {
        Status::Inconclusive
    } else {
        Status::Fine
    }
}
