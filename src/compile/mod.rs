//! Resolves names and applies overlays, giving tables of dense ids.

mod gate_index;
mod machine;
mod scenario;
mod task_graph;

pub use gate_index::GateIndex;
pub use machine::*;
pub use scenario::*;
pub use task_graph::*;
