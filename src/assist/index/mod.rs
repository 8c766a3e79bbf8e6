//! Every name in the files around one file, and which of them stand for the same thing.

mod link;
mod scope;
mod variables;
mod yaml;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use self::scope::Scope;
use super::Context;
use super::files::{folder_of, is_ours};
use crate::load::{Content, Library, STANDARD_PREFIX};
use crate::source::{FileId, SourceFile, Span};
use crate::standard;
use crate::syntax::editing::{self, Mention, Sketch, Sort, Usage};
use crate::table::Id;

thread_local! {
    /// The names in the standard files, which are the first sources of every library.
    static STANDARD_SKETCHES: BTreeMap<FileId, Rc<Sketch>> = {
        let sketch = |(index, &(_, text)): (usize, &(&str, &str))| {
            let file = FileId::from_index(index);
            (file, Rc::new(editing::sketch(file, text)))
        };
        standard::FILES.iter().enumerate().map(sketch).collect()
    };
}

/// Throughout, a definition is identified by the span of its name.
pub struct Index<'a> {
    pub library: Library<'a>,
    /// The file that the request is about.
    pub file: FileId,
    sketches: BTreeMap<FileId, Rc<Sketch>>,
    /// The real folder of each file that is not in the standard library.
    folders: BTreeMap<FileId, String>,
    /// The files that each names with `use`.
    uses: BTreeMap<FileId, Vec<FileId>>,
    /// Where each mention of a definition or of a file leads.
    links: BTreeMap<Span, Span>,
    scopes: Vec<Scope>,
}

impl<'a> Index<'a> {
    /// There is none for a file that is not flowlock's.
    pub fn new(context: &Context<'a>) -> Option<Self> {
        let (files, path) = (context.files, &context.path);
        let mut library = Library::new(files);
        let file = match path.starts_with(STANDARD_PREFIX) {
            true => library
                .documents
                .sources
                .find(|source| source.name == *path)?,
            false if !is_ours(files, path) => return None,
            false => library.give(path, Content::of(path, None))?,
        };
        for other in &context.others {
            library.give(other, Content::of(other, None));
        }
        let mut index = Self {
            library,
            file,
            sketches: STANDARD_SKETCHES.with(Clone::clone),
            folders: BTreeMap::new(),
            uses: BTreeMap::new(),
            links: BTreeMap::new(),
            scopes: Vec::new(),
        };
        index.library.documents.server_defaults();
        index.sketch_new_files();
        // A scenario may name a path, so that linking opens more files.
        let mut next = Some(FileId::default());
        while let Some(file) = next {
            index.link(file);
            next = index.sketches.keys().copied().find(|&other| other > file);
        }
        index.place_overlays();
        index.settle_sorts();
        Some(index)
    }

    /// The name that is written at a place in the request's file.
    pub fn mention_at(&self, offset: u32) -> Option<&Mention> {
        let mentions = self.sketches[&self.file].mentions.iter();
        let mut written = mentions.filter(|it| !it.name.span.range().is_empty());
        written.rfind(|it| (it.name.span.start..=it.name.span.end).contains(&offset))
    }

    /// Files are read in the order of their ids, and one that is sketched may open others.
    fn sketch_new_files(&mut self) {
        loop {
            let Some((file, content)) = self.library.documents.contents().nth(self.sketches.len())
            else {
                return;
            };
            let source = &self.library.documents.sources[file];
            let identity = self.library.documents.files.identity(&source.name);
            let folder = folder_of(identity.as_ref().unwrap_or(&source.name)).to_owned();
            self.folders.insert(file, folder);
            let sketch = match content {
                Content::Wf => editing::sketch(file, &source.text),
                _ => yaml::sketch(&self.library.documents.get(file).catalog),
            };
            self.follow_uses(file, &sketch);
            self.sketches.insert(file, Rc::new(sketch));
        }
    }

    /// The file that the request is about.
    pub fn source(&self) -> &SourceFile {
        &self.library.documents.sources[self.file]
    }

    pub fn sketch(&self, file: FileId) -> &Sketch {
        &self.sketches[&file]
    }

    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.sketches.values().flat_map(|sketch| &sketch.mentions)
    }

    /// The mentions inside a definition, beginning with its own name.
    pub fn inside(&self, definition: Span) -> &[Mention] {
        let all = &self.sketches[&definition.file].mentions;
        let rest = &all[all.partition_point(|it| it.name.span.start < definition.start)..];
        &rest[..rest.partition_point(|it| it.owner == Some(definition))]
    }

    /// The combinations that a definition is part of.
    pub fn scopes_with(&self, definition: Span) -> impl Iterator<Item = &Scope> {
        let scopes = self.scopes.iter();
        scopes.filter(move |scope| scope.members.contains(&definition))
    }

    /// The lists of definitions whose names a definition can use, each with the nearest first.
    /// A workflow or a scenario has one list. Any other definition has one for each of its scopes.
    pub fn search_paths(&self, definition: Span) -> Vec<Vec<Span>> {
        let own = self.scopes.iter().find(|it| it.subject == Some(definition));
        let scopes = own.map_or_else(|| self.scopes_with(definition).collect(), |own| vec![own]);
        match scopes.is_empty() {
            true => vec![vec![definition]],
            false => scopes.into_iter().map(|it| it.members.clone()).collect(),
        }
    }

    /// Where a name is declared. A name in an overlay may be declared by several workflows.
    pub fn declarations(&self, mention: &Mention) -> BTreeSet<Span> {
        if mention.sort.is_definition() || mention.sort == Sort::File {
            return self
                .links
                .get(&mention.name.span)
                .into_iter()
                .copied()
                .collect();
        }
        let nearest = |search_path: Vec<Span>| {
            let mut mentions = search_path
                .into_iter()
                .flat_map(|member| self.inside(member));
            mentions.find(|it| {
                it.usage == Usage::Declares && variables::key(it) == variables::key(mention)
            })
        };
        let search_paths = mention
            .owner
            .into_iter()
            .flat_map(|owner| self.search_paths(owner));
        search_paths
            .filter_map(nearest)
            .map(|it| it.name.span)
            .collect()
    }

    /// Every mention that must be spelt like this one for the files to keep their meaning.
    pub fn occurrences(&self, mention: &Mention) -> Vec<&Mention> {
        let mut alike: Vec<_> = self.mentions().filter(|it| is_alike(it, mention)).collect();
        if mention.sort.is_definition() || mention.sort == Sort::File {
            let target = self.links.get(&mention.name.span);
            alike.retain(|it| self.links.get(&it.name.span) == target);
            return alike;
        }
        if mention.sort == Sort::Value {
            let variables = self.variables_sharing(mention);
            alike.retain(|it| {
                it.variable
                    .as_deref()
                    .is_some_and(|it| variables.contains(it))
            });
        }
        // Definitions that are combined share their names, so follow the combinations transitively.
        let mut others: BTreeSet<_> = alike.iter().filter_map(|it| it.owner).collect();
        let mut unvisited = Vec::from_iter(mention.owner);
        while let Some(definition) = unvisited.pop() {
            others.remove(&definition);
            let partners = self.scopes_with(definition).flat_map(|it| &it.members);
            unvisited.extend(partners.filter(|&it| others.remove(it)));
        }
        alike.retain(|it| it.owner.is_some_and(|owner| !others.contains(&owner)));
        alike
    }
}

fn is_alike(one: &Mention, other: &Mention) -> bool {
    one.sort == other.sort && one.name.value == other.name.value
}
