//! How a command ends.

use std::process::ExitCode;

use super::options::Format;
use super::output;
use crate::check::Report;
use crate::load::Failure;
use crate::report::{findings, one_line};

/// The verdict of a command that did its job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Fine = 0,
    Finding = 1,
    Inconclusive = 3,
}

/// Why a command ends early.
#[derive(Debug)]
pub enum Stop {
    /// Bad usage, or a file that cannot be opened or written. The message is yet to be shown.
    Usage(String),
    /// Bad usage, which has been shown.
    Misused,
    /// Errors in the input, which have been shown.
    Reported,
}

pub type Outcome = Result<Status, Stop>;

impl Stop {
    /// Shows the errors that kept something from loading: as text on standard error, or as the
    /// JSON of `check` on standard output.
    pub fn from_failure(failure: Failure, format: Format) -> Self {
        match failure {
            Failure::Usage(message) => Self::Usage(message),
            Failure::Input {
                sources,
                diagnostics,
            } => Self::from_report(&Report::of_diagnostics(sources, diagnostics), format),
        }
    }

    pub fn from_report(report: &Report, format: Format) -> Self {
        match format {
            Format::Text => output::note(&findings::text(report, output::note_style())),
            Format::Json => {
                if let Err(stop) = output::print_json(&findings::json(report)) {
                    return stop;
                }
            }
        }
        Self::Reported
    }
}

pub fn exit_code(outcome: Outcome) -> ExitCode {
    const USAGE: u8 = 2;
    const MESSAGE_CHARACTERS_MAX: usize = 1_000;
    ExitCode::from(match outcome {
        Ok(status) => status as u8,
        Err(Stop::Reported) => Status::Finding as u8,
        Err(Stop::Misused) => USAGE,
        Err(Stop::Usage(message)) => {
            let message = one_line(&message, MESSAGE_CHARACTERS_MAX);
            output::note(&format!("error: {message}\n"));
            USAGE
        }
    })
}
