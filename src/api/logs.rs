//! The commands that read a log.

use serde::Deserialize;
use serde_json::Value;

use super::{Error, Project, Request};
use crate::audit::{self, Audit, Unreadable, learn};
use crate::check::Report;
use crate::compile::Machine;
use crate::source::Sources;
use crate::{load, report};

/// How a log is read. Each field is a flag of `flowlock audit`, and takes the same words.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LogOptions {
    /// Such as `task=ticket,time=at,state=status`.
    pub map: Option<String>,
    /// The values of `--where`, such as `kind=move`. In JSON, its name is `where`.
    #[serde(rename = "where")]
    pub filters: Vec<String>,
    /// Such as `day-first`.
    pub dates: Option<String>,
}

impl Project {
    /// The report of `flowlock audit` on these files, which are read as one log.
    ///
    /// With a request, the log is held against the request's workflow and overlays.
    pub fn audit(
        &self,
        logs: &[String],
        options: &LogOptions,
        against: Option<&Request>,
    ) -> Result<Value, Error> {
        let load = |request| Ok::<_, Error>(load::scenario(&self.files, &self.parse(request)?)?);
        let (machine, sources) = match against.map(load).transpose()? {
            Some(loaded) => (Some(loaded.scenario.machine), loaded.sources),
            None => (None, Sources::default()),
        };
        let (mut audit, sources) = self.read_log(logs, options, machine.as_ref(), sources)?;
        let findings = Report::of_diagnostics(sources, std::mem::take(&mut audit.diagnostics));
        Ok(report::audit::json(&audit, &findings))
    }

    /// The workflow that `flowlock audit --emit wf` learns from these files, as `.wf` text.
    pub fn learn(&self, logs: &[String], options: &LogOptions) -> Result<String, Error> {
        let (audit, _) = self.read_log(logs, options, None, Sources::default())?;
        let text = learn::workflow(&audit.log, &audit.statistics);
        let text = text.ok_or_else(|| Error::Usage(learn::NO_MOVES.to_owned()))?;
        Ok(learn::escaped(&text))
    }

    fn read_log<'a>(
        &self,
        logs: &[String],
        options: &LogOptions,
        machine: Option<&'a Machine>,
        mut sources: Sources,
    ) -> Result<(Audit<'a>, Sources), Error> {
        let options = options.parse().map_err(Error::Usage)?;
        match audit::run(&self.files, logs, &options, machine, &mut sources) {
            Ok(audit) => Ok((audit, sources)),
            Err(Unreadable::Usage(message)) => Err(Error::Usage(message)),
            Err(Unreadable::Input(error)) => {
                let report = Report::of_diagnostics(sources, vec![*error]);
                Err(Error::of_report(&report))
            }
        }
    }
}

impl LogOptions {
    /// The error says which flag is wrong.
    fn parse(&self) -> Result<audit::Options, String> {
        let filters = self.filters.iter().map(|text| text.parse());
        let filters = filters.collect::<Result<_, &str>>();
        let map = self.map.as_deref().map(str::parse).transpose();
        let dates = self.dates.as_deref().map(str::parse).transpose();
        Ok(audit::Options {
            map: map.map_err(|cause| format!("--map: {cause}"))?,
            filters: filters.map_err(|cause| format!("--where: {cause}"))?,
            dates: dates.map_err(|cause| format!("--dates: {cause}"))?,
        })
    }
}
