//! `flowlock explain`.

use clap::Args;
use serde_json::{Value, json};

use super::options::Format;
use super::output;
use super::status::{Outcome, Status};
use crate::check;
use crate::lint::{RULES, Rule};
use crate::report::JSON_FORMAT;

/// Explain a rule of `check`, or list them all
#[derive(Args)]
#[command(after_help = "Examples:\n  flowlock explain\n  flowlock explain gate-deadlock")]
pub struct Arguments {
    /// The name in a finding's square brackets
    #[arg(value_parser = check::rule)]
    rule: Option<&'static Rule>,

    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Outcome {
    match (arguments.format, arguments.rule) {
        (Format::Text, Some(rule)) => output::print(&rule.explanation())?,
        (Format::Text, None) => output::print(&overview())?,
        (Format::Json, rule) => {
            let rules = rule.map_or(RULES, std::slice::from_ref);
            let rules: Vec<_> = rules.iter().map(entry).collect();
            output::print_json(&json!({ "format": JSON_FORMAT, "rules": rules }))?;
        }
    }
    Ok(Status::Fine)
}

fn overview() -> String {
    let width = RULES.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    let line = |rule: &Rule| {
        let severity = rule.severity.name();
        format!("{:width$}  {severity:7}  {}\n", rule.name, rule.summary)
    };
    RULES.iter().map(line).collect()
}

fn entry(rule: &Rule) -> Value {
    json!({
        "name": rule.name,
        "severity": rule.severity,
        "summary": rule.summary,
        "server_only": rule.server_only,
        "explanation": rule.explanation(),
    })
}
