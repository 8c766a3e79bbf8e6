//! The sizes past which input is refused. `docs/limits.md` lists them for users.

/// A `.wf` or YAML file, with YAML aliases expanded.
pub const DEFINITION_BYTES_MAX: usize = 8 << 20;
/// A task file, unpacked.
pub const TASK_FILE_BYTES_MAX: usize = 256 << 20;
pub const NESTING_MAX: usize = 64;
pub const STATES_MAX: usize = 10_000;
/// What selectors such as `any active` may add to a machine, as they copy exits and prompts.
pub const EXPANSION_BYTES_MAX: usize = 256 << 20;
pub const TASKS_MAX: usize = 1_000_000;
/// The edges of one task list.
pub const DEPENDENCIES_MAX: usize = 4_000_000;
pub const AGENTS_MAX: usize = 10_000;
/// How many situations of one task a search through the gates may visit.
pub const SITUATIONS_MAX: usize = 1_000_000;
/// Ten years, which keeps every sum of durations far from overflow.
pub const DURATION_MILLIS_MAX: u64 = 3_650 * 24 * 60 * 60 * 1_000;
