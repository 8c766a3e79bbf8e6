//! `flowlock replay`.

use clap::Args;

use super::options::Format;
use super::status::{Outcome, Status, Stop};
use super::{driving, output, recording};
use crate::diagnostic::Diagnostic;
use crate::disk::Disk;
use crate::json_lines::Malformed;
use crate::limits::{TRACE_BYTES_MAX, json_nesting_error};
use crate::load::{Failure, Files};
use crate::report::runs::replay::Report;
use crate::source::{FileId, Sources, Span};
use crate::trace::Trace;

const EXAMPLES: &str = "\
Examples:
  flowlock replay run.jsonl
  flowlock replay recording.jsonl --config task-graph/";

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
    let sources = read(path, format)?;
    let text = sources[FileId::default()].text.as_str();
    let config = arguments.config.as_deref();
    // With `--config`, a file that is neither is more likely a damaged recording.
    let is_meant_as_recording = config.is_some() && !text.contains("\"flowlock_trace\"");
    if recording::is_recording(text) || is_meant_as_recording {
        return recording::run(path, text, config, format);
    }
    if config.is_some() {
        output::note("note: `--config` is not used, because this trace holds its own setup\n");
    }
    let trace = Trace::parse(text).map_err(|malformed| refuse(path, text, malformed, format))?;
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

fn read(path: &str, format: Format) -> Result<Sources, Stop> {
    let refuse_whole = |rule, message: &str| {
        let error = Diagnostic::error(rule, Span::new(FileId::default(), 0..0), message);
        show(only_source(path, String::new()), error, format)
    };
    let too_large = || {
        let limit = TRACE_BYTES_MAX >> 30;
        let message = format!("the file is over the limit of {limit} GiB for a trace");
        refuse_whole("limit-exceeded", &message)
    };
    // There may not be the memory to find this out by reading.
    if std::fs::metadata(path).is_ok_and(|file| file.len() > TRACE_BYTES_MAX as u64) {
        return Err(too_large());
    }
    let bytes = Disk.read(path, TRACE_BYTES_MAX);
    let bytes =
        bytes.map_err(|error| Stop::Usage(format!("cannot open `{path}`: {}", error.kind())))?;
    if bytes.len() > TRACE_BYTES_MAX {
        return Err(too_large());
    }
    let text = String::from_utf8(bytes)
        .map_err(|_| refuse_whole("syntax", "the file is not UTF-8 text, so it is not a trace"))?;
    let sources = only_source(path, text);
    match json_nesting_error(FileId::default(), &sources[FileId::default()].text) {
        Some(error) => Err(show(sources, error, format)),
        None => Ok(sources),
    }
}

/// Shows what is wrong with a line of the file.
pub fn refuse(path: &str, text: &str, malformed: Malformed, format: Format) -> Stop {
    let (sources, file) = (only_source(path, text.to_owned()), FileId::default());
    let span = Span::new(file, sources[file].line_range(malformed.line));
    let error = Diagnostic::error("syntax", span, malformed.message);
    show(sources, error, format)
}

/// As the first file, it has the default id.
fn only_source(path: &str, text: String) -> Sources {
    let mut sources = Sources::default();
    sources.add(path, text);
    sources
}

fn show(sources: Sources, error: Diagnostic, format: Format) -> Stop {
    let failure = Failure::Input {
        sources,
        diagnostics: vec![error],
    };
    Stop::from_failure(failure, format)
}
