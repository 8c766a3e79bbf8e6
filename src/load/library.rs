//! The files that have been read, and everything that was wrong with them.
//!
//! A method that gives `None` has recorded why, and its caller goes on with what else it can do.
//! That is how one run reports every error.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use super::catalog::Catalog;
use super::content::{Content, decode, is_named_for_the_server};
use super::document::Document;
use super::files::{Files, beside, describe};
use super::refusal::Refusal;
use super::{Failure, Reading, noise};
use crate::diagnostic::Diagnostic;
use crate::import::{self, ServerConfig, YamlKind};
use crate::model::Definitions;
use crate::source::{FileId, Sources, Span, Spanned};
use crate::{standard, syntax};

pub struct Library<'a> {
    pub files: &'a dyn Files,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub reading: Reading,
    /// The first thing that was wrong with the arguments.
    misuse: Option<String>,
    pub(super) documents: BTreeMap<FileId, Rc<Document>>,
    /// The three places in which a name is looked up, in order.
    pub(super) given: Vec<FileId>,
    pub(super) used: Vec<FileId>,
    pub(super) standard: Vec<FileId>,
    /// The standard files from which a definition was taken.
    pub(super) consulted: BTreeSet<FileId>,
    /// Every path that was opened, with the file that it led to.
    pub(super) paths: BTreeMap<String, FileId>,
    identities: BTreeMap<(String, Content), FileId>,
    configs: BTreeMap<FileId, Rc<ServerConfig>>,
    /// Files whose `use` lines have not been followed yet.
    unfollowed: VecDeque<Spanned<String>>,
    /// A `use` failed, so any name might have been defined.
    pub(super) is_incomplete: bool,
}

/// Sets the files of the standard library apart from a user's in reports.
pub const STANDARD_PREFIX: &str = "standard:";

impl<'a> Library<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        let mut library = Self::empty(files);
        for (&(path, text), document) in standard::FILES.iter().zip(Document::standard()) {
            let file = library.add_standard(path, text);
            library.documents.insert(file, document);
        }
        library
    }

    /// With the standard library that a trace has stored.
    pub(super) fn with_standard<'b>(
        files: &'a dyn Files,
        standard: impl Iterator<Item = (&'b str, &'b str)>,
    ) -> Self {
        let mut library = Self::empty(files);
        for (path, text) in standard {
            let file = library.add_standard(path, text);
            library.parse(file, Content::Wf);
        }
        // The standard library refers to nothing outside itself.
        library.unfollowed.clear();
        library
    }

    fn add_standard(&mut self, path: &str, text: &str) -> FileId {
        let name = format!("{STANDARD_PREFIX}{path}");
        let file = self.sources.add(name, text.to_owned());
        self.standard.push(file);
        file
    }

    fn empty(files: &'a dyn Files) -> Self {
        Self {
            files,
            sources: Sources::default(),
            diagnostics: Vec::new(),
            reading: Reading::default(),
            misuse: None,
            documents: BTreeMap::new(),
            given: Vec::new(),
            used: Vec::new(),
            standard: Vec::new(),
            consulted: BTreeSet::new(),
            paths: BTreeMap::new(),
            identities: BTreeMap::new(),
            configs: BTreeMap::new(),
            unfollowed: VecDeque::new(),
            is_incomplete: false,
        }
    }

    /// Every source and diagnostic, unless the arguments were wrong.
    pub fn finish(mut self) -> Result<(Sources, Vec<Diagnostic>), Failure> {
        if let Some(message) = self.misuse {
            return Err(Failure::Usage(message));
        }
        noise::remove(&mut self.diagnostics, &self.sources);
        Ok((self.sources, self.diagnostics))
    }

    pub fn misuse<T>(&mut self, message: impl Into<String>) -> Option<T> {
        self.misuse.get_or_insert_with(|| message.into());
        None
    }

    /// Records an error in a file or, if it has no place, in the arguments.
    pub(super) fn refuse<T>(&mut self, place: Option<Span>, refusal: Refusal) -> Option<T> {
        let Some(span) = place else {
            let help = refusal.help.map(|help| format!(": {help}"));
            return self.misuse(refusal.message + &help.unwrap_or_default());
        };
        self.diagnostics.push(refusal.at(span));
        None
    }

    pub fn document(&self, file: FileId) -> Rc<Document> {
        Rc::clone(&self.documents[&file])
    }

    /// Every file that was read, and what it was read as.
    pub fn contents(&self) -> impl Iterator<Item = (FileId, Content)> {
        self.documents
            .iter()
            .map(|(&file, document)| (file, document.content))
    }

    pub fn is_given(&self, file: FileId) -> bool {
        self.given.contains(&file)
    }

    pub fn is_standard(&self, file: FileId) -> bool {
        self.standard.binary_search(&file).is_ok()
    }

    /// Opens a file that an argument names, and the files that it uses.
    pub fn give(&mut self, path: &str, content: Content) -> Option<FileId> {
        let file = self.open(path, content, None)?;
        if !self.given.contains(&file) {
            self.given.push(file);
        }
        self.follow_uses();
        Some(file)
    }

    /// Looks names up from now on as if `given` were the only argument, and had used the others.
    pub fn focus(&mut self, given: FileId, used: Vec<FileId>) {
        (self.given, self.used) = (vec![given], used);
    }

    /// Opens a file whose path is written in another file, and the files that it uses.
    pub fn include(&mut self, path: &Spanned<String>, content: Content) -> Option<FileId> {
        let file = self.open_beside(path, content);
        self.follow_uses();
        file
    }

    /// The `config.yaml` in the same folder as one of the server's files. Beside any other file, it
    /// is more likely to be another program's.
    pub fn config_beside(&mut self, file: FileId) -> Option<Rc<ServerConfig>> {
        let path = &self.sources[file].name;
        if !is_named_for_the_server(path) {
            return None;
        }
        let path = beside(path, "config.yaml");
        self.files.identity(&path)?;
        let file = self.open(&path, Content::ServerConfig, None)?;
        self.configs.get(&file).cloned()
    }

    fn follow_uses(&mut self) {
        while let Some(path) = self.unfollowed.pop_front() {
            let file = self.open_beside(&path, Content::of(&path.value, None));
            self.is_incomplete |= file.is_none();
        }
    }

    fn open_beside(&mut self, path: &Spanned<String>, content: Content) -> Option<FileId> {
        let full = beside(&self.sources[path.span.file].name, &path.value);
        let next = self.sources.next_id();
        let file = self.open(&full, content, Some(path.span))?;
        if file == next {
            self.used.push(file);
        }
        Some(file)
    }

    pub(super) fn open(
        &mut self,
        path: &str,
        content: Content,
        place: Option<Span>,
    ) -> Option<FileId> {
        let identity = self.files.identity(path).unwrap_or_else(|| path.to_owned());
        let is_folder = content == Content::Tasks && self.files.is_folder(path);
        let file = match self.identities.get(&(identity.clone(), content)) {
            Some(&file) => file,
            None if is_folder => self.open_task_folder(path, place)?,
            None => match self.files.read(path, content.at_most(path).bytes_max()) {
                Ok(bytes) => self.add(path, bytes, content),
                Err(error) => {
                    let message = format!("cannot open `{path}`: {}", describe(&error));
                    return self.refuse(place, Refusal::new("unreadable-file", path, message));
                }
            },
        };
        self.identities.insert((identity, content), file);
        if !is_folder {
            self.paths.insert(path.to_owned(), file);
        }
        Some(file)
    }

    fn add(&mut self, path: &str, bytes: Vec<u8>, content: Content) -> FileId {
        let content = if import::looks_like_tasks(&bytes) {
            content.at_most(path)
        } else {
            content
        };
        match decode(bytes, content) {
            Ok(text) => {
                let file = self.sources.add(path, text);
                self.parse(file, content);
                file
            }
            Err((readable, refusal)) => {
                let file = self.sources.add(path, readable);
                let end = self.sources[file].text.len();
                self.refuse::<()>(Some(Span::new(file, end..end)), refusal);
                self.shelve(file, content, Definitions::default(), true);
                file
            }
        }
    }

    fn parse(&mut self, file: FileId, content: Content) {
        let (path, text) = (&self.sources[file].name, &self.sources[file].text);
        let (definitions, diagnostics) = match content {
            Content::Wf => syntax::parse(file, text),
            Content::YamlWorkflow => import::yaml(file, path, text, YamlKind::Workflow),
            Content::YamlOverlay => import::yaml(file, path, text, YamlKind::Overlay),
            Content::Tasks => import::tasks(file, path, text),
            Content::ServerConfig => {
                let (config, diagnostics) = import::server_config(file, text);
                self.configs.insert(file, Rc::new(config));
                (Definitions::default(), diagnostics)
            }
        };
        let is_broken = diagnostics.iter().any(noise::is_misreading);
        self.diagnostics.extend(diagnostics);
        self.shelve(file, content, definitions, is_broken);
    }

    pub(super) fn shelve(
        &mut self,
        file: FileId,
        content: Content,
        mut all: Definitions,
        is_broken: bool,
    ) {
        self.unfollowed.extend(all.uses.drain(..));
        let catalog = Catalog::new(all, &mut self.diagnostics);
        let document = Document::new(content, is_broken, || catalog);
        self.documents.insert(file, document);
    }

    /// A YAML workflow that says nothing, which leaves the server's defaults.
    pub fn server_defaults(&mut self) -> FileId {
        let path = format!("{STANDARD_PREFIX}task-graph-mcp/workflow-server-defaults.yaml");
        let key = (path.clone(), Content::YamlWorkflow);
        if let Some(&file) = self.identities.get(&key) {
            return file;
        }
        let file = self.add(&path, Vec::new(), Content::YamlWorkflow);
        self.identities.insert(key, file);
        file
    }
}
