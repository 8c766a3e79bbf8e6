//! Stored runs: their lines, and their playback against the engine.

mod line;
mod playback;

pub use line::{Line, value_json, write_trace};
pub use playback::{Difference, Divergence, Trace};
