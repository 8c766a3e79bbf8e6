//! Reads other programs' files into the same definitions that `.wf` files give.

mod snapshot;
mod tasks;
mod yaml;

pub use tasks::{tasks, unpack};
pub use yaml::{ServerConfig, YamlKind, server_config, yaml};

/// The last part of a path, whichever system's separators it has.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
