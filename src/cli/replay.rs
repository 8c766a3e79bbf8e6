//! `flowlock replay`.

use clap::Args;

use super::disk::Disk;
use super::options::Format;
use super::status::{Outcome, Status, Stop};
use super::{driving, output};
use crate::diagnostic::Diagnostic;
use crate::limits::TASK_FILE_BYTES_MAX;
use crate::load::{Failure, Files};
use crate::replay::{Malformed, Trace};
use crate::report::runs::replay::Report;
use crate::source::{Sources, Span};

/// A trace holds its task file, escaped, and its steps.
const TRACE_BYTES_MAX: usize = 4 * TASK_FILE_BYTES_MAX;

/// Play a stored run again, and show the first difference
#[derive(Args)]
pub struct Arguments {
    /// A file written by `--trace`
    trace: String,

    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (path, format) = (arguments.trace.as_str(), arguments.format);
    let text = read(path)?;
    let trace = Trace::parse(&text)
        .map_err(|malformed| Stop::from_failure(failure(path, &text, malformed), format))?;
    let loaded = trace
        .header
        .setup
        .load()
        .map_err(|failure| Stop::from_failure(failure, format))?;
    let (setup, _) = driving::prepare(loaded)?;
    let (playback, divergence) = trace.play(&setup);
    let report = Report {
        path,
        playback: &playback,
        violates: trace.violates(&setup),
        divergence: divergence.as_ref(),
    };
    driving::print(format, || report.text(output::style()), || report.json())?;
    Ok(if divergence.is_some() {
        Status::Finding
    } else {
        Status::Fine
    })
}

fn read(path: &str) -> Result<String, Stop> {
    let bytes = Disk.read(path, TRACE_BYTES_MAX);
    let bytes =
        bytes.map_err(|error| Stop::Usage(format!("cannot open `{path}`: {}", error.kind())))?;
    if bytes.len() > TRACE_BYTES_MAX {
        return Err(Stop::Usage(format!(
            "`{path}` is over the limit of 1 GiB for a trace"
        )));
    }
    String::from_utf8(bytes)
        .map_err(|_| Stop::Usage(format!("`{path}` is not UTF-8 text, so it is not a trace")))
}

fn failure(path: &str, text: &str, malformed: Malformed) -> Failure {
    let mut sources = Sources::default();
    let file = sources.add(path, text.to_owned());
    let mut lines = sources[file].text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(malformed.line - 1).map(str::len).sum();
    let length = lines.next().map_or(0, |line| line.trim_end().len());
    let diagnostic = Diagnostic::error(
        "syntax",
        Span::new(file, start..start + length),
        malformed.message,
    );
    Failure::Input {
        sources,
        diagnostics: vec![diagnostic],
    }
}
