//! Workflows with any number of active states, between `pending` and `completed`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::create;

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Wf,
    Yaml,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Each state leads to the next.
    Chain,
    /// The last one leads back to the first as well.
    Ring,
    /// A ring in which each state has a prompt, and a rejecting gate on evidence of its own.
    Gated,
}

pub fn cases() -> impl Iterator<Item = (Format, Shape)> {
    let shapes = [Shape::Chain, Shape::Ring, Shape::Gated];
    let formats = [Format::Wf, Format::Yaml].into_iter();
    formats.flat_map(move |format| shapes.map(|shape| (format, shape)))
}

pub fn write(folder: &Path, format: Format, shape: Shape, size: usize) -> io::Result<PathBuf> {
    match format {
        Format::Wf => create(folder.join("long.wf"), |file| wf(file, shape, size)),
        Format::Yaml => create(folder.join("workflow-long.yaml"), |file| {
            yaml(file, shape, size)
        }),
    }
}

const PROMPT: &str = "Read {{task_title}}, and attach your notes before you go on.";

fn exits(state: usize, shape: Shape, size: usize) -> String {
    match shape {
        _ if state + 1 < size => format!("s{}, cancelled", state + 1),
        Shape::Chain => "completed, cancelled".to_owned(),
        Shape::Ring | Shape::Gated => "s0, completed, cancelled".to_owned(),
    }
}

fn wf(file: &mut dyn Write, shape: Shape, size: usize) -> io::Result<()> {
    writeln!(file, "workflow long {{")?;
    writeln!(file, "state pending initial -> s0, cancelled")?;
    writeln!(file, "state completed done; state cancelled dropped")?;
    for state in 0..size {
        write!(
            file,
            "state s{state} active -> {}",
            exits(state, shape, size)
        )?;
        if shape == Shape::Gated {
            writeln!(file, r#" {{ on enter "{PROMPT}" }}"#)?;
            writeln!(file, "evidence e{state} {{ in s{state} }}")?;
            write!(file, "gate leaving s{state} requires e{state}")?;
        }
        writeln!(file)?;
    }
    writeln!(file, "}}")
}

fn yaml(file: &mut dyn Write, shape: Shape, size: usize) -> io::Result<()> {
    writeln!(file, "states:\n  pending:\n    exits: [s0, cancelled]")?;
    for state in 0..size {
        let exits = exits(state, shape, size);
        writeln!(file, "  s{state}:\n    timed: true\n    exits: [{exits}]")?;
        if shape == Shape::Gated {
            writeln!(file, "    prompts:\n      enter: {PROMPT}")?;
        }
    }
    if shape == Shape::Gated {
        writeln!(file, "gates:")?;
        for state in 0..size {
            writeln!(file, "  status:s{state}:")?;
            writeln!(file, "    - {{ type: gate/e{state}, enforcement: reject }}")?;
        }
    }
    Ok(())
}
