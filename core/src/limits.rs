//! The sizes past which input is refused. `docs/limits.md` lists them for users.

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// A `.wf` or YAML file, with YAML aliases expanded.
pub const DEFINITION_BYTES_MAX: usize = 8 << 20;
/// A task file, unpacked.
pub const TASK_FILE_BYTES_MAX: usize = 256 << 20;
/// A plan in one Markdown file.
pub const PLAN_BYTES_MAX: usize = 32 << 20;
/// A trace holds its task file, escaped, and its steps.
pub const TRACE_BYTES_MAX: usize = 4 * TASK_FILE_BYTES_MAX;
pub const NESTING_MAX: usize = 64;
pub const STATES_MAX: usize = 10_000;
/// What selectors such as `any active` may add to a machine, as they copy exits and prompts.
pub const EXPANSION_BYTES_MAX: usize = 256 << 20;
/// The states times the states and moves, in a machine whose states are put in order.
pub const ORDER_STEPS_MAX: usize = 10_000_000;
pub const VARIABLES_MAX: usize = 1_000;
/// The names that one variable can hold.
pub const VALUES_MAX: usize = 256;
pub const ACTIONS_MAX: usize = 1_000;
pub const TASKS_MAX: usize = 1_000_000;
/// The edges of one task list.
pub const DEPENDENCIES_MAX: usize = 4_000_000;
/// The ids of a file's tasks, counted at each use. A subtask or an edge repeats an id unwritten.
pub const ID_BYTES_MAX: usize = 256 << 20;
pub const AGENTS_MAX: usize = 10_000;
/// How many situations of one task a search through the gates may visit.
pub const SITUATIONS_MAX: usize = 1_000_000;
/// How many steps `gate-bypass` may look at in all, and `stale-evidence` too.
pub const ROUTE_STEPS_MAX: usize = 5_000_000;
/// How many assignments `gate-bypass` tries, to tell whether one test implies another.
pub const ASSIGNMENTS_MAX: usize = 1024;
/// Ten years, which keeps every sum of durations far from overflow.
pub const DURATION_MILLIS_MAX: u64 = 3_650 * 24 * 60 * 60 * 1_000;
/// The price of an hour, which keeps a cost in range when it is counted in small parts.
pub const RATE_MAX: u64 = 1_000_000;
pub const RUNS_MAX: u64 = 1 << 40;
/// More threads than this only cost memory.
pub const THREADS_MAX: u16 = 1_024;

/// The error for the first of something that is past the limit on their number.
pub fn too_many(what: &str, limit: usize, span: Span) -> Diagnostic {
    let message = format!("there are more {what} than the limit of {limit}");
    Diagnostic::error("limit-exceeded", span, message)
}

/// The error for the use of an id that is past [`ID_BYTES_MAX`].
pub fn ids_too_long(span: Span) -> Diagnostic {
    let limit = ID_BYTES_MAX >> 20;
    let message = format!("the ids, counted at each use, are over the limit of {limit} MiB");
    Diagnostic::error("limit-exceeded", span, message).help("use shorter ids")
}

/// The error for a JSON text, or lines of JSON, with a bracket that is past the limit on nesting.
pub fn json_nesting_error(file: FileId, text: &str) -> Option<Diagnostic> {
    let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
    let at = text.bytes().position(|byte| {
        match byte {
            // No string goes on past its line, so one that was cut short hides no later bracket.
            b'\n' => (quoted, escaped) = (false, false),
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > NESTING_MAX
    })?;
    let message = format!("nesting is over the limit of {NESTING_MAX} levels");
    let bracket = Span::new(file, at..at + 1);
    Some(Diagnostic::error("limit-exceeded", bracket, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_only_brackets_outside_strings() {
        let place = |text: &str| Some(json_nesting_error(FileId::default(), text)?.span.start);
        assert_eq!(place(&"[".repeat(65)), Some(64));
        assert_eq!(place(&"[".repeat(64)), None);
        assert_eq!(place(&format!(r#"["\"{}"]"#, "[".repeat(65))), None);
        assert_eq!(place(&format!("\"cut\n{}", "[".repeat(65))), Some(69));
    }

    #[test]
    fn the_manual_states_each_limit() {
        let page = include_str!("../../docs/limits.md").replace(',', "");
        for (what, figure) in [
            ("YAML file", format!("{} MiB", DEFINITION_BYTES_MAX >> 20)),
            ("task file", format!("{} MiB", TASK_FILE_BYTES_MAX >> 20)),
            ("Markdown", format!("{} MiB", PLAN_BYTES_MAX >> 20)),
            ("trace", format!("{} GiB", TRACE_BYTES_MAX >> 30)),
            ("Nesting", format!("{NESTING_MAX} deep")),
            ("States", STATES_MAX.to_string()),
            ("Variables", VARIABLES_MAX.to_string()),
            ("one variable", VALUES_MAX.to_string()),
            ("Actions", ACTIONS_MAX.to_string()),
            ("selectors", format!("{} MiB", EXPANSION_BYTES_MAX >> 20)),
            ("moving back", ORDER_STEPS_MAX.to_string()),
            ("Tasks", TASKS_MAX.to_string()),
            ("Dependencies", DEPENDENCIES_MAX.to_string()),
            ("ids", format!("{} MiB", ID_BYTES_MAX >> 20)),
            ("Agents", AGENTS_MAX.to_string()),
            ("Situations", SITUATIONS_MAX.to_string()),
            (
                "duration",
                format!("{} days", DURATION_MILLIS_MAX / 86_400_000),
            ),
            ("--runs", format!("2<sup>{}</sup>", RUNS_MAX.ilog2())),
            ("--rate", RATE_MAX.to_string()),
            ("--threads", THREADS_MAX.to_string()),
        ] {
            let cell = format!("| {figure} |");
            let states_it = |row: &str| row.contains(what) && row.contains(&cell);
            assert!(page.lines().any(states_it), "{what}: {figure}");
        }
    }
}
