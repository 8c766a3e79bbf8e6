//! Which files are flowlock's.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use crate::check::has_telling_key;
use crate::limits::DEFINITION_BYTES_MAX;
use crate::load::{Content, Files, file_name, is_named_for_the_server, join};

/// Where task-graph-mcp looks for a project's and a user's files.
pub const SERVER_FOLDERS: [&str; 2] = ["task-graph", ".task-graph"];

/// Many programs have a `config.yaml` or an `overlay-prod.yaml`, so the name is not enough.
pub fn is_ours(files: &dyn Files, path: &str) -> bool {
    let folder = folder_of(path);
    match Content::of(path, None) {
        Content::Wf => true,
        Content::Tasks => false,
        _ if !is_named_for_the_server(path) => false,
        _ if SERVER_FOLDERS.contains(&file_name(folder)) => true,
        Content::ServerConfig => files_in(files, folder).any(|other| {
            Content::of(&other, None) != Content::Wf && has_definitions(files, &other)
        }),
        Content::YamlWorkflow | Content::YamlOverlay => {
            let bytes = files.read(path, DEFINITION_BYTES_MAX).unwrap_or_default();
            has_telling_key(&String::from_utf8_lossy(&bytes))
        }
    }
}

pub fn has_definitions(files: &dyn Files, path: &str) -> bool {
    Content::of_extension(path).is_some()
        && Content::of(path, None) != Content::ServerConfig
        && is_ours(files, path)
}

/// The paths of the files with definitions in the folder of the one at `path`.
pub fn definitions_beside(files: &dyn Files, path: &str) -> BTreeSet<String> {
    let paths = files_in(files, folder_of(path));
    paths.filter(|path| has_definitions(files, path)).collect()
}

pub(super) fn folder_of(path: &str) -> &str {
    Path::new(path)
        .parent()
        .and_then(Path::to_str)
        .unwrap_or("")
}

fn files_in(files: &dyn Files, folder: &str) -> impl Iterator<Item = String> {
    let names = files.list(folder).unwrap_or_default().into_iter();
    let names = names.filter(|name| !name.starts_with('.'));
    names.map(move |name| join(folder, &name))
}

pub(super) fn is_same_file(files: &dyn Files, one: &str, other: &str) -> bool {
    let identity = files.identity(one);
    identity.is_some() && identity == files.identity(other)
}

/// The files, with another text in place of one's own.
pub(super) struct WithText<'a> {
    pub files: &'a dyn Files,
    pub path: &'a str,
    pub text: &'a str,
}

impl Files for WithText<'_> {
    fn read(&self, path: &str, bytes_max: usize) -> io::Result<Vec<u8>> {
        match is_same_file(self.files, path, self.path) {
            true => Ok(self.text.into()),
            false => self.files.read(path, bytes_max),
        }
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.files.list(folder)
    }

    fn is_folder(&self, path: &str) -> bool {
        self.files.is_folder(path)
    }

    fn identity(&self, path: &str) -> Option<String> {
        self.files.identity(path)
    }
}
