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
    let mut runs = [(); 3].map(|()| measure(command, statuses));
    runs.sort_by(|one, other| one.wall_seconds.total_cmp(&other.wall_seconds));
    let [best, ..] = runs;
    best
}

/// Runs each command once in each round, with the statuses that it may exit with.
///
/// The speed of a shared machine drifts, so take a ratio within a round, and then its [`median`].
/// A ratio of the best runs would favour the shorter command, which fits in more quiet moments.
pub fn measure_in_rounds<const N: usize>(
    rounds: usize,
    mut commands: [(&mut Command, &[i32]); N],
) -> Vec<[Measured; N]> {
    let round = |_| (commands.each_mut()).map(|(it, statuses)| measure(it, statuses));
    (0..rounds).map(round).collect()
}

/// The median of a figure, and the round that has it.
pub fn median<Round>(rounds: &[Round], figure: impl Fn(&Round) -> f64) -> (f64, &Round) {
    let mut figures: Vec<_> = rounds.iter().map(|it| (figure(it), it)).collect();
    figures.sort_by(|one, other| one.0.total_cmp(&other.0));
    figures[figures.len() / 2]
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
