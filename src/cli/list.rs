//! `flowlock list`.

use clap::Args;
use serde_json::json;

use super::options::Format;
use super::output;
use super::status::{Outcome, Status};
use crate::load::{self, StandardDefinition};
use crate::report::JSON_FORMAT;

const WIDTH: usize = 100;

/// List the standard workflows, overlays, protocols and scenarios
#[derive(Args)]
#[command(after_help = "Examples:\n  flowlock list\n  flowlock list --format json")]
pub struct Arguments {
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let mut definitions = load::standard_definitions();
    // The parts that only serve a scenario have no description.
    definitions.retain(|it| it.description.is_some());
    let groups = definitions.chunk_by(|one, other| one.category == other.category);
    match arguments.format {
        Format::Text => {
            let longest = definitions.iter().map(|it| it.name.len()).max();
            let sections: Vec<_> = groups.map(|it| section(it, longest.unwrap_or(0))).collect();
            output::print(&sections.join("\n"))?;
        }
        Format::Json => {
            let mut object = json!({ "format": JSON_FORMAT });
            for group in groups {
                let entries = group.iter().map(
                    |it| json!({ "name": it.name, "description": it.description, "file": it.file }),
                );
                object[heading(group).replace(' ', "_")] = entries.collect();
            }
            output::print_json(&object)?;
        }
    }
    Ok(Status::Fine)
}

fn heading(group: &[StandardDefinition]) -> String {
    format!("{}s", group[0].category.noun())
}

fn section(group: &[StandardDefinition], name_width: usize) -> String {
    let mut text = format!("{}\n", heading(group));
    for definition in group {
        let name = format!("  {:name_width$}  ", definition.name);
        let indent = " ".repeat(name.len());
        let layout = textwrap::Options::new(WIDTH)
            .initial_indent(&name)
            .subsequent_indent(&indent);
        let description = definition.description.as_deref().unwrap_or("");
        text.push_str(textwrap::fill(description, layout).trim_end());
        text.push('\n');
    }
    text
}
