//! `flowlock completions`.

use clap::{Args, Command};
use clap_complete::Shell;

use super::output;
use super::status::{Outcome, Status};

const EXAMPLES: &str = "\
Examples:
  flowlock completions bash > ~/.local/share/bash-completion/completions/flowlock
  flowlock completions fish > ~/.config/fish/completions/flowlock.fish
  flowlock completions zsh > ~/.zfunc/_flowlock";

/// Print a script with which a shell completes commands and flags
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell to write it for
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command: Command) -> Outcome {
    // The generator panics if it cannot write, so it is not given standard output itself.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "flowlock", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(Status::Fine)
}
