//! Which files are flowlock's.

use std::collections::BTreeSet;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::workspace::{View, path_of};
use crate::check::has_telling_key;
use crate::limits::DEFINITION_BYTES_MAX;
use crate::load::{Content, Files, file_name, is_named_for_the_server, is_passed_over, join};

/// Where task-graph-mcp looks for a project's and a user's files.
const SERVER_FOLDERS: [&str; 2] = ["task-graph", ".task-graph"];

/// How far to look for files that bear on one, beyond those that it uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Its folder, and the open files.
    Near,
    Everywhere,
}

/// Many programs have a `config.yaml` or an `overlay-prod.yaml`, so the name is not enough.
pub fn is_ours(view: &View, path: &str) -> bool {
    let folder = folder_of(path);
    match Content::of(path, None) {
        Content::Wf => true,
        Content::Tasks => false,
        _ if !is_named_for_the_server(path) => false,
        _ if SERVER_FOLDERS.contains(&file_name(folder)) => true,
        Content::ServerConfig => files_in(view, folder)
            .any(|other| Content::of(&other, None) != Content::Wf && has_definitions(view, &other)),
        Content::YamlWorkflow | Content::YamlOverlay => {
            let bytes = view.read(path, DEFINITION_BYTES_MAX).unwrap_or_default();
            has_telling_key(&String::from_utf8_lossy(&bytes))
        }
    }
}

/// The paths of the files with definitions that are within reach of the one at `path`.
pub fn around(view: &View, path: &str, reach: Reach) -> BTreeSet<String> {
    let workspace = view.workspace;
    let mut paths: BTreeSet<_> = files_in(view, folder_of(path)).collect();
    paths.extend(workspace.buffers().map(|it| workspace.name_of(&it.uri)));
    for root in workspace
        .roots
        .iter()
        .filter(|_| reach == Reach::Everywhere)
    {
        let entries = WalkDir::new(path_of(root))
            .into_iter()
            .filter_entry(is_searched);
        let files = entries.flatten().filter(|it| !it.file_type().is_dir());
        paths.extend(files.filter_map(|it| it.path().to_str().map(str::to_owned)));
    }
    paths.retain(|path| has_definitions(view, path));
    paths
}

pub fn folder_of(path: &str) -> &str {
    Path::new(path)
        .parent()
        .and_then(Path::to_str)
        .unwrap_or("")
}

fn files_in(view: &View, folder: &str) -> impl Iterator<Item = String> {
    let names = view.list(folder).unwrap_or_default().into_iter();
    let names = names.filter(|name| !name.starts_with('.'));
    names.map(move |name| join(folder, &name))
}

fn has_definitions(view: &View, path: &str) -> bool {
    Content::of_extension(path).is_some()
        && Content::of(path, None) != Content::ServerConfig
        && is_ours(view, path)
}

fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || SERVER_FOLDERS.contains(&&*name) || !is_passed_over(&name)
}
