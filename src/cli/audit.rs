//! `flowlock audit`.

use clap::{Args, ValueEnum};

use super::check::{CheckFormat, status};
use super::compile::announce;
use super::options::{Allow, Combine, Deny, Format};
use super::output;
use super::status::{Outcome, Status, Stop};
use crate::audit::{self, Audit, Dates, Filter, Map, Unreadable, learn};
use crate::check::{self, Report};
use crate::diagnostic::{Diagnostic, Severity};
use crate::disk::Disk;
use crate::export::{self, Part};
use crate::load::Stack;
use crate::report::{self, findings};
use crate::source::Sources;

const EXAMPLES: &str = "\
Examples:
  flowlock audit .beads/backup/events.jsonl
  flowlock audit log.csv --map task=ticket,time=at,state=status,agent=who --where kind=move
  flowlock audit run.jsonl --workflow team.wf --deny warnings --format github
  flowlock audit run.jsonl --emit wf > observed.wf";

/// Describe a log of real work, hold it against a workflow, or learn a workflow from it
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("overlays", |it| it.requires("workflow")))]
#[command(mut_arg("rules", |it| it.requires("workflow")))]
pub struct Arguments {
    /// Files of JSON lines or CSV, or snapshots of task-graph-mcp, which are read as one log
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<String>,

    /// The column or dotted path of each part: task=F[+F…],time=F,state=F[,agent=F][,from=F]
    #[arg(long, value_name = "PART=F,…")]
    map: Option<Map>,

    /// Read only the records in which a field has this value. Repeat it for more fields or values
    #[arg(long = "where", value_name = "F=V")]
    filters: Vec<Filter>,

    /// How to read times that are ambiguous
    #[arg(long, value_enum, value_name = "HOW")]
    dates: Option<Dates>,

    /// Judge the log by this workflow, given by name or path
    #[arg(long, value_name = "X")]
    workflow: Option<String>,

    #[command(flatten)]
    combine: Combine,

    /// Print a workflow with the measured odds and durations, in place of the report
    #[arg(long, value_name = "NOTATION", conflicts_with_all = ["format", "deny"])]
    emit: Option<Notation>,

    #[command(flatten)]
    allow: Allow,

    /// Exit with status 1 on warnings too
    #[arg(long, value_name = "WHAT")]
    deny: Option<Deny>,

    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: CheckFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum Notation {
    Wf,
}

pub fn run(arguments: Arguments) -> Outcome {
    let format = arguments.format;
    let checking = arguments.combine.into_options(arguments.allow);
    let (compiled, mut report) = match &arguments.workflow {
        Some(workflow) => check::combination(&Disk, workflow, &checking)
            .map_err(|failure| Stop::from_failure(failure, Format::Text))?,
        None => (None, Report::of_diagnostics(Sources::default(), Vec::new())),
    };
    if arguments.workflow.is_some() && compiled.is_none() {
        return Err(refuse(&report, format));
    }
    // Its size refuses a file sooner than reading it up to the limit would.
    let size = |path: &str| std::fs::metadata(path).map_or(0, |it| it.len());
    if let Some(path) = arguments
        .logs
        .iter()
        .find(|it| size(it) > audit::FILE_BYTES_MAX as u64)
    {
        let error = audit::too_large(&mut report.sources, path);
        return Err(unreadable(report.sources, error, format));
    }
    let options = audit::Options {
        map: arguments.map,
        filters: arguments.filters,
        dates: arguments.dates,
    };
    let machine = compiled.as_ref().map(|(_, it)| &it.machine);
    let mut audit = match audit::run(
        &Disk,
        &arguments.logs,
        &options,
        machine,
        &mut report.sources,
    ) {
        Ok(audit) => audit,
        Err(Unreadable::Usage(message)) => return Err(Stop::Usage(message)),
        Err(Unreadable::Input(error)) => return Err(unreadable(report.sources, *error, format)),
    };
    // What the lints say of the workflow itself is for `check` to report.
    let found = audit.diagnostics.drain(..);
    report.findings = found
        .filter(|it| !checking.allow.contains(&it.rule))
        .map(Into::into)
        .collect();
    report.coverage.remarks.clone_from(&audit.remarks);
    report.inconclusive = false;

    if arguments.emit.is_some() {
        return emit(&audit, compiled.as_ref().map(|(stack, _)| stack), &report);
    }
    match format {
        CheckFormat::Text => output::print(&report::audit::text(&audit, &report, output::style()))?,
        CheckFormat::Json => output::print_json(&report::audit::json(&audit, &report))?,
        CheckFormat::Sarif => output::print_json(&findings::sarif(&report))?,
        CheckFormat::Github => output::print(&report::audit::github(&audit, &report))?,
    }
    Ok(status(&report, arguments.deny))
}

fn unreadable(sources: Sources, error: Diagnostic, format: CheckFormat) -> Stop {
    refuse(&Report::of_diagnostics(sources, vec![error]), format)
}

/// Shows the errors that keep a workflow or a log from being read.
fn refuse(report: &Report, format: CheckFormat) -> Stop {
    let shown = match format {
        CheckFormat::Text => return Stop::from_report(report, Format::Text),
        CheckFormat::Json => return Stop::from_report(report, Format::Json),
        CheckFormat::Sarif => output::print_json(&findings::sarif(report)),
        CheckFormat::Github => output::print(&findings::github(report)),
    };
    shown.err().unwrap_or(Stop::Reported)
}

fn emit(audit: &Audit, stack: Option<&Stack>, report: &Report) -> Outcome {
    let text = match audit.comparison.as_ref().zip(stack) {
        Some((comparison, stack)) => {
            let lineages = stack.lineages().flat_map(|it| it.nearest_first().rev());
            let part = Part {
                machine: &learn::recalibrated(comparison.model.machine, &comparison.measured),
                base: None,
                definitions: &lineages.collect::<Vec<_>>(),
                allowed: &report.allowed,
            };
            let text = announce(export::wf(part));
            learn::provenance(comparison.model.machine, &comparison.measured) + &text
        }
        None => learn::workflow(&audit.log, &audit.statistics)
            .ok_or_else(|| Stop::Usage(learn::NO_MOVES.to_owned()))?,
    };
    output::print(&learn::escaped(&text))?;
    if report.count(Severity::Error) + report.count(Severity::Warning) > 0 {
        let summary = report::audit::summary(audit, report);
        output::note(&format!(
            "{summary}Leave out `--emit` to see the findings.\n"
        ));
    }
    Ok(Status::Fine)
}
