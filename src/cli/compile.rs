//! `flowlock compile`.

use clap::{Args, ValueEnum};

use super::disk::Disk;
use super::options::{Allow, Combine, Format};
use super::output;
use super::status::{Outcome, Status, Stop};
use crate::diagnostic::Severity;
use crate::{check, export};

const EXAMPLES: &str = "\
Examples:
  flowlock compile swarm --overlay git --emit json
  flowlock compile team.wf --emit dot | dot -Tsvg > team.svg
  flowlock compile workflow-swarm.yaml --overlay overlay-troubleshooting.yaml \\
    --allow unreachable-state --emit mermaid";

/// Apply overlays to a workflow, and print the machine that results
///
/// An error that `check` would report stops it, unless the rule is allowed.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The workflow
    #[arg(value_name = "PATH|NAME")]
    workflow: String,

    #[command(flatten)]
    combine: Combine,

    #[command(flatten)]
    allow: Allow,

    /// The notation to print
    #[arg(long, value_enum, value_name = "NOTATION", default_value_t)]
    emit: Notation,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Notation {
    #[default]
    Json,
    Dot,
    Mermaid,
}

pub fn run(arguments: Arguments) -> Outcome {
    let options = arguments.combine.into_options(arguments.allow);
    let checked = check::combination(&Disk, &arguments.workflow, &options);
    let (compiled, report) = checked.map_err(|it| Stop::from_failure(it, Format::Text))?;
    let Some((_, combination)) = compiled.filter(|_| report.count(Severity::Error) == 0) else {
        return Err(Stop::from_report(&report, Format::Text));
    };
    let machine = &combination.machine;
    output::print(&match arguments.emit {
        Notation::Json => export::json(machine, &report.sources),
        Notation::Dot => export::dot(machine),
        Notation::Mermaid => export::mermaid(machine),
    })?;
    let warnings = report.count(Severity::Warning);
    if warnings > 0 {
        let warnings = crate::report::counted(warnings, "warning");
        output::note(&format!(
            "note: `flowlock check` has {warnings} about this workflow\n"
        ));
    }
    if report.inconclusive {
        output::note("note: a search reached its limit, so the machine is not fully checked\n");
        return Ok(Status::Inconclusive);
    }
    Ok(Status::Fine)
}
