//! What the parser of the arguments has to say: help, the version, or a mistake.

use super::output;
use super::status::{Outcome, Status, Stop};
use crate::report::one_line;

const LINE_CHARACTERS_MAX: usize = 300;

pub fn show(error: &clap::Error) -> Outcome {
    let text = error.render();
    if !error.use_stderr() {
        output::print(&match output::style().colour {
            true => text.ansi().to_string(),
            false => text.to_string(),
        })?;
        return Ok(Status::Fine);
    }
    // The parser quotes an argument whole, whatever it holds.
    for line in text.to_string().lines() {
        let line = one_line(line, LINE_CHARACTERS_MAX);
        output::note(&format!("{line}\n"));
    }
    Err(Stop::Misused)
}
