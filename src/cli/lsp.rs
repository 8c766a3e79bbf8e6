//! `flowlock lsp`.

use clap::Args;

use super::status::{Outcome, Status, Stop};
use crate::lsp::{self, Ending};

/// Serve an editor, by the Language Server Protocol on standard input and output
#[derive(Args)]
#[command(after_help = "Example, as the command in an editor's settings:\n  flowlock lsp")]
pub struct Arguments {
    /// Changes nothing. Some editors always pass it
    #[arg(long)]
    stdio: bool,
}

pub fn run(_: &Arguments) -> Outcome {
    match lsp::serve() {
        Ok(Ending::Orderly) => Ok(Status::Fine),
        // The protocol asks for status 1.
        Ok(Ending::Abrupt) => Err(Stop::Reported),
        Err(error) => Err(Stop::Usage(format!("cannot write to the editor: {error}"))),
    }
}
