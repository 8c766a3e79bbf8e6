//! `flowlock replay`.

use clap::Args;

use super::disk::Disk;
use super::options::Format;
use super::status::{Outcome, Status, Stop};
use super::{driving, output, recording};
use crate::diagnostic::Diagnostic;
use crate::limits::TASK_FILE_BYTES_MAX;
use crate::load::{Failure, Files};
use crate::replay::{Malformed, Trace};
use crate::report::runs::replay::Report;
use crate::source::{Sources, Span};

const EXAMPLES: &str = "\
Examples:
  flowlock replay run.jsonl
  flowlock replay recording.jsonl --config task-graph/";

/// A trace holds its task file, escaped, and its steps.
const TRACE_BYTES_MAX: usize = 4 * TASK_FILE_BYTES_MAX;

/// Play a stored run again, and show the first difference
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A file written by `--trace`, or a recording of task-graph-mcp
    trace: String,

    /// For a recording: the folder with the server's workflows and overlays
    #[arg(long, value_name = "DIR")]
    config: Option<String>,

    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (path, format) = (arguments.trace.as_str(), arguments.format);
    let text = read(path)?;
    let config = arguments.config.as_deref();
    // With `--config`, a file that is neither is more likely a damaged recording.
    let is_meant_as_recording = config.is_some() && !text.contains("\"flowlock_trace\"");
    if recording::is_recording(&text) || is_meant_as_recording {
        return recording::run(path, &text, config, format);
    }
    if config.is_some() {
        output::note("note: `--config` is not used, because this trace holds its own setup\n");
    }
    let trace = Trace::parse(&text).map_err(|malformed| refuse(path, &text, malformed, format))?;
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

/// Shows what is wrong with a line of the file.
pub fn refuse(path: &str, text: &str, malformed: Malformed, format: Format) -> Stop {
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
    let failure = Failure::Input {
        sources,
        diagnostics: vec![diagnostic],
    };
    Stop::from_failure(failure, format)
}
