//! Finds the scenarios in files, folders and the standard library.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::Serialize;

use super::peers::Peers;
use crate::diagnostic::Diagnostic;
use crate::load::{
    Category, Content, Document, Failure, Files, Library, Reference, Request, is_passed_over, join,
};
use crate::model::Keyword;
use crate::standard;

/// Where the scenarios were looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    Arguments,
    CurrentFolder,
    StandardLibrary,
}

pub struct Selection {
    pub scope: Scope,
    /// A failure stands for a file or folder that cannot be read.
    pub cases: Vec<Result<Case, Failure>>,
}

/// One scenario, not yet loaded.
pub struct Case {
    pub(super) request: Request,
    pub(super) peers: Rc<Peers>,
}

struct Finder<'a> {
    files: &'a dyn Files,
    /// The files and folders so far, so that none is tested twice and no link leads in a circle.
    visited: BTreeSet<String>,
    cases: Vec<Result<Case, Failure>>,
}

/// Each argument is a folder, a file or the name of a standard scenario.
pub fn select(files: &dyn Files, arguments: &[String]) -> Selection {
    let mut finder = Finder {
        files,
        visited: BTreeSet::new(),
        cases: Vec::new(),
    };
    let headings = (standard::FILES.iter()).flat_map(|(_, text)| standard::headings(text));
    let scenarios = headings.filter(|&(keyword, _)| keyword == Category::Scenario.name());
    let standard: Vec<_> = scenarios.map(|(_, name)| name.to_owned()).collect();

    let scope = if arguments.is_empty() {
        let (paths, _) = finder.list("");
        if paths.is_empty() && finder.cases.is_empty() {
            standard.iter().for_each(|name| finder.add_name(name));
            Scope::StandardLibrary
        } else {
            finder.add_files(&paths);
            Scope::CurrentFolder
        }
    } else {
        finder.add_arguments(arguments, &standard);
        Scope::Arguments
    };
    let cases = finder.cases;
    Selection { scope, cases }
}

impl Finder<'_> {
    fn add_arguments(&mut self, arguments: &[String], standard: &[String]) {
        let files = self.files;
        let is_file = |argument: &String| {
            let exists = files.identity(argument).is_some() && !standard.contains(argument);
            !files.is_folder(argument)
                && (exists || Reference::argument(argument).looks_like_a_path())
        };
        let (paths, others): (Vec<_>, Vec<_>) = arguments.iter().cloned().partition(is_file);
        self.add_files(&paths);
        let mut names = BTreeSet::new();
        for argument in others {
            if files.is_folder(&argument) {
                self.add_folder(argument);
            } else if names.insert(argument.clone()) {
                self.add_name(&argument);
            }
        }
    }

    fn add_name(&mut self, name: &str) {
        let request = Request {
            scenario: Some(name.to_owned()),
            ..Request::default()
        };
        let peers = Rc::default();
        self.cases.push(Ok(Case { request, peers }));
    }

    fn add_folder(&mut self, top: String) {
        let mut waiting = vec![top];
        while let Some(folder) = waiting.pop() {
            if self.is_new(&folder) {
                let (paths, folders) = self.list(&folder);
                self.add_files(&paths);
                waiting.extend(folders.into_iter().rev());
            }
        }
    }

    /// The `.wf` files and the folders in a folder, by name, without what is hidden or built.
    fn list(&mut self, folder: &str) -> (Vec<String>, Vec<String>) {
        let place = if folder.is_empty() { "." } else { folder };
        let mut names = self.files.list(place).unwrap_or_else(|error| {
            let message = format!("cannot open `{place}`: {}", error.kind());
            self.cases.push(Err(Failure::Usage(message)));
            Vec::new()
        });
        names.retain(|name| !is_passed_over(name));
        names.sort();
        let paths = names.iter().map(|name| join(folder, name));
        let (folders, mut paths): (Vec<_>, Vec<_>) =
            paths.partition(|path| self.files.is_folder(path));
        paths.retain(|path| Content::of_extension(path) == Some(Content::Wf));
        (paths, folders)
    }

    /// Files that are given together know each other's names.
    fn add_files(&mut self, paths: &[String]) {
        let mut peers = Peers::default();
        let mut found = Vec::new();
        for path in paths {
            let document = read(self.files, path);
            if let Ok(document) = &document {
                peers.add(path, document);
            }
            if self.is_new(path) {
                match document {
                    Ok(document) => found.extend(requests(path, &document).into_iter().map(Ok)),
                    Err(failure) => found.push(Err(failure)),
                }
            }
        }
        let peers = Rc::new(peers);
        let case = |request| Case {
            request,
            peers: Rc::clone(&peers),
        };
        self.cases.extend(found.into_iter().map(|it| it.map(case)));
    }

    fn is_new(&mut self, path: &str) -> bool {
        let identity = self.files.identity(path);
        self.visited
            .insert(identity.unwrap_or_else(|| path.to_owned()))
    }
}

fn read(files: &dyn Files, path: &str) -> Result<Rc<Document>, Failure> {
    let mut library = Library::new(files);
    let file = library.give(path, Content::of(path, None));
    let document = file.map(|file| Rc::clone(library.documents.get(file)));
    let (sources, diagnostics) = library.finish()?;
    match document {
        Some(document) if !diagnostics.iter().any(Diagnostic::is_error) => Ok(document),
        _ => Err(Failure::Input {
            sources,
            diagnostics,
        }),
    }
}

/// What a user would type for each scenario of a file.
fn requests(path: &str, document: &Document) -> Vec<Request> {
    let scenarios = &document.catalog.scenarios.all;
    let request = |scenario: &str, uses| Request {
        scenario: Some(scenario.to_owned()),
        uses,
        ..Request::default()
    };
    if scenarios.len() == 1 && Reference::argument(path).looks_like_a_path() {
        return vec![request(path, Vec::new())];
    }
    let names = scenarios.iter().map(|scenario| &scenario.name.value);
    names
        .map(|name| request(name, vec![path.to_owned()]))
        .collect()
}
