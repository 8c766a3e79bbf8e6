//! Measures child processes, and prints figures beside their targets.

use std::io::Read;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use serde_json::Value;
use wait4::Wait4;

/// What a process printed and used, its own children included.
pub struct Measured {
    pub stdout: String,
    /// User and system time.
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    pub peak_megabytes: f64,
}

impl Measured {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect("the command prints JSON")
    }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The built `flowlock` at the top of the repository, with the arguments that white space separates.
pub fn flowlock(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flowlock"));
    command.args(arguments.split_whitespace());
    command.current_dir(repository());
    command
}

/// Runs a command to its end. It must exit with one of `statuses`.
#[expect(clippy::disallowed_methods, reason = "a benchmark needs a clock")]
pub fn measure(command: &mut Command, statuses: &[i32]) -> Measured {
    let start = std::time::Instant::now();
    let child = command.stdout(Stdio::piped()).spawn();
    let mut child = child.expect("the command is installed");
    let mut stdout = String::new();
    let mut pipe = child.stdout.take().expect("the output is piped");
    pipe.read_to_string(&mut stdout)
        .expect("the output is text");
    let end = child.wait4().expect("the command was started");
    assert!(
        end.status
            .code()
            .is_some_and(|code| statuses.contains(&code)),
        "{command:?} ended with {}",
        end.status
    );
    Measured {
        stdout,
        cpu_seconds: (end.rusage.utime + end.rusage.stime).as_secs_f64(),
        wall_seconds: start.elapsed().as_secs_f64(),
        peak_megabytes: end.rusage.maxrss as f64 / 1e6,
    }
}

/// The quickest of three runs, as other work on the machine only ever adds time.
pub fn measure_best(command: &mut Command, statuses: &[i32]) -> Measured {
    let [best] = measure_in_turns([(command, statuses)]);
    best
}

/// The same for commands that are to be compared, each with its statuses. They take turns, since
/// the speed of a shared machine drifts.
pub fn measure_in_turns<const N: usize>(
    mut commands: [(&mut Command, &[i32]); N],
) -> [Measured; N] {
    let mut round = || {
        commands
            .each_mut()
            .map(|(it, statuses)| measure(it, statuses))
    };
    let mut best = round();
    for next in [round(), round()] {
        for (best, next) in best.iter_mut().zip(next) {
            if next.wall_seconds < best.wall_seconds {
                *best = next;
            }
        }
    }
    best
}

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

/// Prints each row as soon as it is measured.
#[derive(Default)]
pub struct Table {
    missed: usize,
}

impl Table {
    pub fn heading(&self, text: &str) {
        println!("\n{text}");
    }

    pub fn row(&self, label: &str, value: f64, unit: &str) {
        println!("{}", cells(label, value, unit).trim_end());
    }

    pub fn row_with_target(&mut self, label: &str, value: f64, unit: &str, target: Target) {
        let (is_met, bound) = match target {
            Target::AtLeast(bound) => (value >= bound, format!("at least {bound}")),
            Target::AtMost(bound) => (value <= bound, format!("at most {bound}")),
        };
        self.missed += usize::from(!is_met);
        let outcome = if is_met { "met" } else { "MISSED" };
        println!("{} {outcome}: {bound}", cells(label, value, unit));
    }

    /// Fails if a target was missed.
    pub fn finish(self) -> ExitCode {
        ExitCode::from(u8::from(self.missed > 0))
    }
}

fn cells(label: &str, value: f64, unit: &str) -> String {
    let decimals = if value < 100.0 { 2 } else { 0 };
    format!("  {label:<48} {value:>12.decimals$} {unit:<14}")
}
