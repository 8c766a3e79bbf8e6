//! The flags that say what to run.

use clap::Args;

use super::disk::Disk;
use super::options::{Format, Reading, keyword};
use super::output;
use super::status::Stop;
use crate::load::{self, Loaded, Request};
use crate::model::{PickPolicy, RuleSet};
use crate::report::findings;

#[derive(Args)]
#[command(next_help_heading = "Setup (each flag overrides the scenario)")]
pub struct Setup {
    /// Make the names in a file known. Repeat it for several
    #[arg(long = "use", value_name = "FILE.wf")]
    uses: Vec<String>,

    /// The workflow, by name or path [default: swarm]
    #[arg(long, value_name = "X")]
    workflow: Option<String>,

    /// Apply an overlay, by name or path. Repeat it for several, in order; `none` removes the scenario's
    #[arg(long = "overlay", value_name = "X")]
    overlays: Vec<String>,

    /// How claims and updates reach the store, by name or path [default: atomic]
    #[arg(long, value_name = "X")]
    protocol: Option<String>,

    /// The rules to judge by [default: strict for .wf, task-graph-mcp for YAML]
    #[arg(long, value_name = "R", value_parser = keyword::<RuleSet>())]
    rules: Option<RuleSet>,

    /// The tasks: a tracker's file or folder, a name, or C chains of L tasks [default: chains:5x3]
    #[arg(long, value_name = "PATH|NAME|chains:CxL")]
    tasks: Option<String>,

    #[command(flatten)]
    reading: Reading,

    /// The team, as in 5 or worker=2,reviewer=1 [default: 3, or one for each role]
    #[arg(long, value_name = "N|role=N,…")]
    agents: Option<String>,

    /// Which ready task an agent goes for [default: random]
    #[arg(long, value_name = "HOW", value_parser = keyword::<PickPolicy>())]
    pick: Option<PickPolicy>,

    /// What may go wrong and how often, as in race,crash=2 [default: none]
    #[arg(long, value_name = "LIST")]
    faults: Option<String>,

    /// How long one step on the store takes [default: 50ms..150ms]
    #[arg(long, value_name = "D")]
    step: Option<String>,

    /// How long the work in one active state takes [default: 30s..90s]
    #[arg(long, value_name = "D")]
    work: Option<String>,

    /// How long an idle agent sleeps before it looks again [default: 5s]
    #[arg(long, value_name = "D")]
    poll: Option<String>,
}

impl Setup {
    pub fn into_request(self, scenario: Option<String>) -> Request {
        Request {
            scenario,
            uses: self.uses,
            workflow: self.workflow,
            overlays: self.overlays,
            protocol: self.protocol,
            rules: self.rules,
            tasks: self.tasks,
            tag: self.reading.tag,
            from_scratch: self.reading.from_scratch,
            agents: self.agents,
            pick: self.pick,
            faults: self.faults,
            step: self.step,
            work: self.work,
            poll: self.poll,
        }
    }
}

/// Loads a request from the disk. Errors are shown in `format`, and warnings on standard error.
pub fn load(request: &Request, format: Format) -> Result<Loaded, Stop> {
    let loaded = load::scenario(&Disk, request);
    let loaded = loaded.map_err(|failure| Stop::from_failure(failure, format))?;
    let style = output::note_style();
    output::note(&findings::diagnostics(
        &loaded.warnings,
        &loaded.sources,
        style,
    ));
    Ok(loaded)
}
