//! Writes a compiled machine in other notations.

mod diagram;
mod dot;
mod json;
mod mermaid;

pub use dot::dot;
pub use json::json;
pub use mermaid::mermaid;

use crate::compile::Machine;

/// Such as `swarm with git, reasoning`.
fn title(machine: &Machine) -> String {
    let overlays: Vec<_> = machine.overlays.iter().map(|name| &*name.value).collect();
    match overlays.is_empty() {
        true => machine.name.value.clone(),
        false => format!("{} with {}", machine.name.value, overlays.join(", ")),
    }
}
