//! Why a request gives no result.

use serde_json::{Value, json};

use crate::check::Report;
use crate::load::Failure;
use crate::report::findings;

/// Why a request gives no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is wrong, or names something that is not there.
    #[error("{0}")]
    Usage(String),
    /// The files have errors.
    #[error("{first}")]
    Input {
        /// The first of them, with its place.
        first: String,
        /// All of them, as `check` reports them.
        report: Value,
    },
}

impl Error {
    pub(super) fn of_report(report: &Report) -> Self {
        let mut diagnostics = report.findings.iter().map(|finding| &finding.diagnostic);
        let first = diagnostics.find(|it| it.is_error()).map(|error| {
            let file = &report.sources[error.span.file].name;
            let at = report.sources.position(error.span);
            format!("{file}:{}:{}: {}", at.line, at.column, error.message)
        });
        Self::Input {
            first: first.unwrap_or_else(|| "the files have errors".to_owned()),
            report: json!(findings::json(report)),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Usage(message) => Self::Usage(message),
            Failure::Input {
                sources,
                diagnostics,
            } => Self::of_report(&Report::of_diagnostics(sources, diagnostics)),
        }
    }
}
