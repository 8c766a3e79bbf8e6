//! Resolves a name or a path to its definition, and opens the files that this takes.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::catalog::{Category, Definition, NameTable};
use super::content::Content;
use super::documents::Documents;
use super::estimates::Estimates;
use super::files::{Files, beside};
use super::lookup::{self, APPLY_IT, DefinitionKind, Found, Overlay, Reference};
use super::problems::{Problem, Problems};
use super::{Failure, Reading};
use crate::compile::{Lineage, TaskGraph};
use crate::diagnostic::{Diagnostic, advice};
use crate::limits::NESTING_MAX;
use crate::model::TasksDefinition;
use crate::source::{FileId, Sources, Span, Spanned};

/// A name is looked up in the `given` files, then in the `used` ones, then in the standard library.
pub struct Library<'a> {
    pub documents: Documents<'a>,
    pub problems: Problems,
    /// Chooses the list that the path of a tracker's file stands for.
    pub reading: Reading,
    /// Read when the first task graph needs them.
    estimates: Option<Estimates>,
    /// The files that arguments name.
    given: Vec<FileId>,
    /// The files that other files name.
    used: Vec<FileId>,
    /// The standard files from which a definition was taken.
    consulted: BTreeSet<FileId>,
    /// A `use` failed, so any name might have been defined.
    is_incomplete: bool,
}

impl<'a> Library<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self::of(Documents::new(files), Problems::default())
    }

    pub(super) fn of(documents: Documents<'a>, problems: Problems) -> Self {
        Self {
            documents,
            problems,
            reading: Reading::default(),
            estimates: None,
            given: Vec::new(),
            used: Vec::new(),
            consulted: BTreeSet::new(),
            is_incomplete: false,
        }
    }

    /// Every source and diagnostic, unless the arguments were wrong.
    pub fn finish(mut self) -> Result<(Sources, Vec<Diagnostic>), Failure> {
        if let Some(estimates) = self.estimates {
            estimates.finish(&mut self.problems);
        }
        let diagnostics = self.problems.finish(&self.documents.sources)?;
        Ok((self.documents.sources, diagnostics))
    }

    /// The graph of a list, with the progress and the durations of the reading.
    pub fn task_graph(&mut self, list: &TasksDefinition) -> Option<TaskGraph> {
        let graph = TaskGraph::new(list, self.reading.progress, &mut self.problems.diagnostics)?;
        Some(self.with_durations(graph))
    }

    pub(super) fn with_durations(&mut self, mut graph: TaskGraph) -> TaskGraph {
        if self.reading.skip_on_hold {
            graph.leave_out_holds();
        }
        if let Some(path) = &self.reading.estimates {
            let read = || {
                Estimates::read(path, &mut self.documents, &mut self.problems).unwrap_or_default()
            };
            self.estimates
                .get_or_insert_with(read)
                .apply(&mut graph, &mut self.problems);
        }
        if let Some(takes) = self.reading.takes {
            graph.assume(takes);
        }
        graph
    }

    pub fn is_given(&self, file: FileId) -> bool {
        self.given.contains(&file)
    }

    pub fn consulted(&self) -> &BTreeSet<FileId> {
        &self.consulted
    }

    /// Opens a file that an argument names, and the files that it uses.
    pub fn give(&mut self, path: &str, content: Content) -> Option<FileId> {
        let file = self
            .documents
            .open(path, content, None, &mut self.problems)?;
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

    fn follow_uses(&mut self) {
        while let Some(path) = self.documents.take_use() {
            let file = self.open_beside(&path, Content::of(&path.value, None));
            self.is_incomplete |= file.is_none();
        }
    }

    fn open_beside(&mut self, path: &Spanned<String>, content: Content) -> Option<FileId> {
        let full = beside(&self.documents.sources[path.span.file].name, &path.value);
        let next = self.documents.sources.next_id();
        let file = self
            .documents
            .open(&full, content, Some(path.span), &mut self.problems)?;
        if file == next {
            self.used.push(file);
        }
        Some(file)
    }

    /// Opens the file that an argument names, if it names one, so that its names are known.
    pub fn give_if_path(&mut self, argument: &str, category: Category) {
        if Reference::argument(argument).looks_like_a_path() {
            self.give(argument, Content::of(argument, Some(category)));
        }
    }

    /// The definition that a reference stands for, with those that it starts `from`.
    pub fn find<K: DefinitionKind>(
        &mut self,
        reference: Reference,
    ) -> Option<Lineage<K::Definition>> {
        let own = self.find_other::<K>(reference, None)?;
        self.lineage::<K>(own)
    }

    /// One of the standard library's definitions, even if a user's file has the same name.
    pub fn find_standard<K: DefinitionKind>(
        &mut self,
        name: &str,
    ) -> Option<Lineage<K::Definition>> {
        let place = self
            .documents
            .standard()
            .first()
            .map(|&file| Span::new(file, 0..0));
        self.find::<K>(Reference { text: name, place })
    }

    /// Every definition of a category that a name in the arguments could stand for.
    pub fn all<K: DefinitionKind>(&self) -> impl Iterator<Item = &Found<K>> + Clone {
        self.tables::<K>(None, "").flat_map(|table| &table.all)
    }

    pub fn names<K: DefinitionKind>(&self) -> impl Iterator<Item = &str> {
        self.tables::<K>(None, "").flat_map(NameTable::names)
    }

    /// The definition that a name in the arguments stands for, if any.
    pub fn named<K: DefinitionKind>(&self, name: &str) -> Option<Found<K>> {
        self.tables::<K>(None, name)
            .find_map(|table| table.get(name))
            .cloned()
    }

    pub fn lineage<K: DefinitionKind>(&mut self, own: Found<K>) -> Option<Lineage<K::Definition>> {
        let mut chain = vec![own];
        while let Some(child) = chain.last().cloned() {
            let file = child.name().span.file;
            if self.documents.is_standard(file) {
                self.consulted.insert(file);
            }
            let Some(base) = child.base() else { break };
            let parent = self.find_other::<K>(Reference::written(base), Some(&child))?;
            if let Some(start) = chain.iter().position(|it| Rc::ptr_eq(it, &parent)) {
                let (span, problem) = lookup::cycle::<K>(&chain[start..])?;
                return self.problems.report(Some(span), problem);
            }
            if chain.len() > NESTING_MAX {
                let name = chain[0].name();
                let message = format!("`from` is nested deeper than the limit of {NESTING_MAX}");
                let problem = Problem::new("limit-exceeded", "from", message);
                return self.problems.report(Some(name.span), problem);
            }
            chain.push(parent);
        }
        Some(Lineage {
            own: chain.remove(0),
            ancestors: chain,
        })
    }

    /// Like `find`, without the ancestors. In `workflow swarm from swarm`, the second name means a
    /// definition further along the search path, so `child` is skipped if there is one.
    pub fn find_other<K: DefinitionKind>(
        &mut self,
        reference: Reference,
        child: Option<&Found<K>>,
    ) -> Option<Found<K>> {
        let tables = self.tables::<K>(reference.place, reference.text);
        let mut named = tables.filter_map(|table| table.get(reference.text));
        let is_child = |found: &Found<K>| child.is_some_and(|child| Rc::ptr_eq(child, found));
        let other = named.clone().find(|found| !is_child(found));
        if let Some(found) = other.or_else(|| named.next()) {
            return Some(Rc::clone(found));
        }
        drop(named);

        let content = Content::of(reference.text, Some(K::CATEGORY));
        let is_path = reference.looks_like_a_path();
        let file = match reference.place {
            None if is_path || self.is_present::<K>(reference.text) => {
                self.give(reference.text, content)
            }
            Some(span) if is_path => {
                let value = reference.text.to_owned();
                self.include(&Spanned { value, span }, content)
            }
            _ => return self.report_unknown::<K>(reference),
        };
        self.in_file::<K>(file?, reference)
    }

    /// Only tasks can be a folder.
    fn is_present<K: DefinitionKind>(&self, path: &str) -> bool {
        self.documents.files.is_file(path)
            || K::CATEGORY == Category::Tasks && self.documents.files.is_folder(path)
    }

    /// Where a name is looked up. In a file that was given, its own definitions come first.
    /// Standard files with no name that starts with `word` are left out, and so need not be parsed.
    fn tables<K: DefinitionKind>(
        &self,
        place: Option<Span>,
        word: &str,
    ) -> impl Iterator<Item = &NameTable<K::Definition>> + Clone {
        let file = place.map(|span| span.file);
        let own = file.filter(|file| self.given.contains(file));
        let sees_users = !file.is_some_and(|file| self.documents.is_standard(file));
        let users = self
            .given
            .iter()
            .chain(&self.used)
            .take_while(move |_| sees_users);
        let standard = self.documents.standard().iter();
        let standard =
            standard.filter(move |&&file| self.documents.get(file).may_define(K::CATEGORY, word));
        let files = own.into_iter().chain(users.chain(standard).copied());
        files.map(|file| K::table(&self.documents.get(file).catalog))
    }

    fn in_file<K: DefinitionKind>(
        &mut self,
        file: FileId,
        reference: Reference,
    ) -> Option<Found<K>> {
        let document = Rc::clone(self.documents.get(file));
        let table = K::table(&document.catalog);
        if document.content == Content::Tasks && table.all.len() > 1 {
            let tag = self.reading.chosen_tag(
                file,
                reference,
                &mut self.documents,
                &mut self.problems,
            )?;
            return table.get(&tag).cloned();
        }
        match lookup::sole_definition::<K>(&document.catalog, reference) {
            Ok(found) => Some(found),
            Err(_) if document.is_broken => None,
            Err(problem) => self.problems.report(reference.place, problem),
        }
    }

    fn report_unknown<K: DefinitionKind>(&mut self, reference: Reference) -> Option<Found<K>> {
        // The name may be defined in a file that could not be read, whose error has been reported.
        let own = reference.place.map(|span| span.file);
        let mut files = self.documents.contents().map(|(file, _)| file);
        if self.is_incomplete
            || files.any(|file| self.documents.get(file).is_broken && Some(file) != own)
        {
            return None;
        }
        if K::CATEGORY == Category::Workflow && self.named::<Overlay>(reference.text).is_some() {
            let message = format!("`{}` is an overlay, not a workflow", reference.text);
            let problem = Problem::new("unknown-name", reference.text, message);
            return self
                .problems
                .report(reference.place, problem.help(APPLY_IT));
        }
        let is_advised = self.problems.is_worth_suggesting();
        let tables = self
            .tables::<K>(reference.place, "")
            .take_while(|_| is_advised);
        let names = tables.flat_map(NameTable::names);
        let help = advice(reference.text, names.clone());
        let mut help = help.unwrap_or_else(|| "`flowlock list` shows the standard ones".to_owned());
        if reference.place.is_none() {
            help = lookup::advice_for_argument(self.documents.files, reference.text, help);
        }
        let message = format!("there is no {} `{}`", K::CATEGORY.noun(), reference.text);
        let problem = Problem::new("unknown-name", reference.text, message).instead_of(names);
        self.problems.report(reference.place, problem.help(help))
    }
}
