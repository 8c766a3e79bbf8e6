//! A request with every file that it needs, for storing in a trace.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::library::{Library, STANDARD_PREFIX};
use super::{Failure, Loaded, MemoryFiles, Request};

/// It loads the same scenario after its files, or the standard library, have changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bundle {
    pub request: Request,
    /// The text of each of the user's files, by its path.
    pub files: BTreeMap<String, String>,
    /// Further paths by which one of those files was reached.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub links: BTreeMap<String, String>,
    /// The files of the standard library from which a definition was taken.
    pub standard: BTreeMap<String, String>,
}

impl Bundle {
    pub fn load(&self) -> Result<Loaded, Failure> {
        let mut files = MemoryFiles::default();
        for (path, text) in &self.files {
            files.insert(path, text.as_bytes());
        }
        for (path, target) in &self.links {
            files.link(path, target);
        }
        let standard = self.standard.iter().map(|(path, text)| (&**path, &**text));
        super::load(Library::with_standard(&files, standard), &self.request)
    }
}

impl Library<'_> {
    pub(super) fn bundle(&self, request: &Request) -> Bundle {
        let mut bundle = Bundle {
            request: request.clone(),
            ..Bundle::default()
        };
        for (path, &file) in &self.paths {
            let source = &self.sources[file];
            if *path == source.name {
                bundle.files.insert(path.clone(), source.text.clone());
            } else {
                bundle.links.insert(path.clone(), source.name.clone());
            }
        }
        for &file in &self.consulted {
            let source = &self.sources[file];
            let path = source.name.trim_start_matches(STANDARD_PREFIX);
            bundle.standard.insert(path.to_owned(), source.text.clone());
        }
        bundle
    }
}
