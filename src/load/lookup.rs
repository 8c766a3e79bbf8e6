//! Finds the definition that a name or a path stands for.

use std::path::Path;
use std::rc::Rc;

use super::catalog::{Catalog, Category, Definition, Shelf};
use super::content::Content;
use super::library::Library;
use super::refusal::Refusal;
use crate::compile::Lineage;
use crate::diagnostic::{ADVISED_MAX, advice};
use crate::limits::NESTING_MAX;
use crate::model::{ProtocolDefinition, ScenarioDefinition, TasksDefinition, WorkflowDefinition};
use crate::source::{FileId, Name, Span, Spanned};

const APPLY_IT: &str = "apply it to a workflow with `--overlay`, or after `with` in a scenario; \
    `compile` exports it with `--workflow BASE`";

/// A name or a path, from a file or from the arguments.
#[derive(Clone, Copy, Debug)]
pub struct Reference<'a> {
    pub text: &'a str,
    pub place: Option<Span>,
}

impl<'a> Reference<'a> {
    pub fn argument(text: &'a str) -> Self {
        Self { text, place: None }
    }

    pub fn written(name: &'a Name) -> Self {
        Self {
            text: &name.value,
            place: Some(name.span),
        }
    }

    /// A bare word is a path too, but only if nothing has that name.
    pub fn looks_like_a_path(self) -> bool {
        self.text.contains(['/', '\\']) || Content::of_extension(self.text).is_some()
    }
}

/// A category as a type, which tells workflows from overlays although they share a definition.
pub trait Wanted {
    type Definition: Definition + 'static;
    const CATEGORY: Category;

    fn shelf(catalog: &Catalog) -> &Shelf<Self::Definition>;
}

macro_rules! define_wanted {
    ($($name:ident: $definition:ty = $shelf:ident;)+) => {$(
        pub struct $name;

        impl Wanted for $name {
            type Definition = $definition;
            const CATEGORY: Category = Category::$name;

            fn shelf(catalog: &Catalog) -> &Shelf<$definition> {
                &catalog.$shelf
            }
        }
    )+};
}

define_wanted! {
    Workflow: WorkflowDefinition = workflows;
    Overlay: WorkflowDefinition = overlays;
    Protocol: ProtocolDefinition = protocols;
    Tasks: TasksDefinition = tasks;
    Scenario: ScenarioDefinition = scenarios;
}

type Found<W> = Rc<<W as Wanted>::Definition>;

impl Library<'_> {
    /// Opens the file that an argument names, if it names one, so that its names are known.
    pub fn give_if_path(&mut self, argument: &str, category: Category) {
        if Reference::argument(argument).looks_like_a_path() {
            self.give(argument, Content::of(argument, Some(category)));
        }
    }

    /// The definition that a reference stands for, with those that it starts `from`.
    pub fn find<W: Wanted>(&mut self, reference: Reference) -> Option<Lineage<W::Definition>> {
        let own = self.find_other::<W>(reference, None)?;
        self.lineage::<W>(own)
    }

    /// One of the standard library's definitions, even if a user's file has the same name.
    pub fn find_standard<W: Wanted>(&mut self, name: &str) -> Option<Lineage<W::Definition>> {
        let place = self.standard.first().map(|&file| Span::new(file, 0..0));
        self.find::<W>(Reference { text: name, place })
    }

    /// Every definition of a category that a name in the arguments could stand for.
    pub fn all<W: Wanted>(&self) -> impl Iterator<Item = &Found<W>> + Clone {
        self.shelves::<W>(None, "").flat_map(|shelf| &shelf.all)
    }

    pub fn names<W: Wanted>(&self) -> impl Iterator<Item = &str> {
        self.shelves::<W>(None, "").flat_map(Shelf::names)
    }

    /// The definition that a name in the arguments stands for, if any.
    pub fn named<W: Wanted>(&self, name: &str) -> Option<Found<W>> {
        self.shelves::<W>(None, name)
            .find_map(|shelf| shelf.get(name))
            .cloned()
    }

    pub fn lineage<W: Wanted>(&mut self, own: Found<W>) -> Option<Lineage<W::Definition>> {
        let mut chain = vec![own];
        while let Some(child) = chain.last().cloned() {
            let file = child.name().span.file;
            if self.is_standard(file) {
                self.consulted.insert(file);
            }
            let Some(base) = child.base() else { break };
            let parent = self.find_other::<W>(Reference::written(base), Some(&child))?;
            if let Some(start) = chain.iter().position(|it| Rc::ptr_eq(it, &parent)) {
                return self.refuse_circle::<W>(&chain[start..]);
            }
            if chain.len() > NESTING_MAX {
                let name = chain[0].name();
                let message = format!("`from` is nested deeper than the limit of {NESTING_MAX}");
                let refusal = Refusal::new("limit-exceeded", "from", message);
                return self.refuse(Some(name.span), refusal);
            }
            chain.push(parent);
        }
        Some(Lineage {
            own: chain.remove(0),
            ancestors: chain,
        })
    }

    /// Reports a circle at its first member, so that it is one error from wherever it is entered.
    fn refuse_circle<W: Wanted>(&mut self, circle: &[Found<W>]) -> Option<Lineage<W::Definition>> {
        let (start, first) = (0..).zip(circle).min_by_key(|(_, it)| it.name().span)?;
        let members = circle.iter().cycle().skip(start).take(circle.len() + 1);
        let names: Vec<_> = members.map(|it| it.name().value.as_str()).collect();
        let name = &first.name().value;
        let message = format!("{} `{name}` starts from itself", W::CATEGORY.noun());
        let help = format!("break the circle `{}`", names.join("` from `"));
        let refusal = Refusal::new("invalid-definition", name, message).help(help);
        self.refuse(first.base().map(|base| base.span), refusal)
    }

    /// `workflow swarm from swarm` means the next `swarm`, so `child` is passed over if it can be.
    pub fn find_other<W: Wanted>(
        &mut self,
        reference: Reference,
        child: Option<&Found<W>>,
    ) -> Option<Found<W>> {
        let shelves = self.shelves::<W>(reference.place, reference.text);
        let mut named = shelves.filter_map(|shelf| shelf.get(reference.text));
        let is_child = |found: &Found<W>| child.is_some_and(|child| Rc::ptr_eq(child, found));
        let other = named.clone().find(|found| !is_child(found));
        if let Some(found) = other.or_else(|| named.next()) {
            return Some(Rc::clone(found));
        }
        drop(named);

        let content = Content::of(reference.text, Some(W::CATEGORY));
        let is_path = reference.looks_like_a_path();
        let file = match reference.place {
            None if is_path || self.is_present::<W>(reference.text) => {
                self.give(reference.text, content)
            }
            Some(span) if is_path => {
                let value = reference.text.to_owned();
                self.include(&Spanned { value, span }, content)
            }
            _ => return self.refuse_unknown::<W>(reference),
        };
        self.only::<W>(file?, reference)
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.files.identity(path).is_some() && !self.files.is_folder(path)
    }

    /// No file is read unless it is given, which someone who has just written one may not expect.
    pub fn advice_for_argument(&self, name: &str, help: String) -> String {
        let path = format!("{name}.wf");
        if self.is_file(&path) {
            format!("did you mean the file `{path}`?")
        } else if help.ends_with('?') {
            help
        } else {
            help + "; for one of your own, give its file"
        }
    }

    /// Only tasks can be a folder.
    fn is_present<W: Wanted>(&self, path: &str) -> bool {
        self.is_file(path) || W::CATEGORY == Category::Tasks && self.files.is_folder(path)
    }

    /// Where a name is looked up. In a file that was given, its own definitions come first.
    /// Standard files that lack `word` are left out, and so need not be parsed.
    fn shelves<W: Wanted>(
        &self,
        place: Option<Span>,
        word: &str,
    ) -> impl Iterator<Item = &Shelf<W::Definition>> + Clone {
        let file = place.map(|span| span.file);
        let own = file.filter(|file| self.given.contains(file));
        let sees_users = !file.is_some_and(|file| self.is_standard(file));
        let users = self
            .given
            .iter()
            .chain(&self.used)
            .take_while(move |_| sees_users);
        let standard = self.standard.iter();
        let standard = standard.filter(move |&&file| self.sources[file].text.contains(word));
        let files = own.into_iter().chain(users.chain(standard).copied());
        files.map(|file| W::shelf(&self.documents[&file].catalog))
    }

    /// The one definition of the wanted category in a file or, of several, its namesake.
    fn only<W: Wanted>(&mut self, file: FileId, reference: Reference) -> Option<Found<W>> {
        let document = self.document(file);
        let shelf = W::shelf(&document.catalog);
        if document.content == Content::Tasks && shelf.all.len() > 1 {
            return shelf.get(&self.chosen_tag(file, reference)?).cloned();
        }
        let (noun, path) = (W::CATEGORY.noun(), reference.text);
        let stem = Path::new(path).file_stem().and_then(|stem| stem.to_str());
        if let Some(namesake) = stem.and_then(|stem| shelf.get(stem)) {
            return Some(Rc::clone(namesake));
        }
        let refusal = |message: String| Refusal::new("unknown-name", path, message);
        let refusal = match shelf.all.as_slice() {
            [only] => return Some(Rc::clone(only)),
            _ if document.is_broken => return None,
            [] if W::CATEGORY == Category::Workflow
                && !document.catalog.overlays.all.is_empty() =>
            {
                refusal(format!("`{path}` has an overlay, but no workflow")).help(APPLY_IT)
            }
            [] if W::CATEGORY == Category::Scenario
                && reference.place.is_none()
                && !document.catalog.workflows.all.is_empty() =>
            {
                let help = format!("to run its workflow, give it as `--workflow {path}`");
                refusal(format!("`{path}` has no scenario")).help(help)
            }
            [] => refusal(format!("`{path}` has no {noun}")),
            // Defining a name twice has been reported.
            [first, ..] if shelf.names().count() == 1 => return Some(Rc::clone(first)),
            [first, ..] => {
                let first = &first.name().value;
                let names: Vec<_> = shelf.names().take(8).collect();
                let more = if shelf.all.len() > 8 { ", …" } else { "" };
                let help = match reference.place {
                    None => format!("name one, as in `{first}`, and add `--use {path}`"),
                    Some(_) => format!("name one, as in `{first}`, and add `use \"{path}\"`"),
                };
                let names = names.join("`, `");
                refusal(format!(
                    "`{path}` has more than one {noun} (`{names}`{more})"
                ))
                .help(help)
            }
        };
        self.refuse(reference.place, refusal)
    }

    fn refuse_unknown<W: Wanted>(&mut self, reference: Reference) -> Option<Found<W>> {
        // It may well be defined in what could not be read, and that has been reported.
        let own = reference.place.map(|span| span.file);
        let mut documents = self.documents.iter();
        if self.is_incomplete || documents.any(|(&file, it)| it.is_broken && Some(file) != own) {
            return None;
        }
        if W::CATEGORY == Category::Workflow && self.named::<Overlay>(reference.text).is_some() {
            let message = format!("`{}` is an overlay, not a workflow", reference.text);
            let refusal = Refusal::new("unknown-name", reference.text, message);
            return self.refuse(reference.place, refusal.help(APPLY_IT));
        }
        let is_advised = self.diagnostics.len() < ADVISED_MAX;
        let shelves = self
            .shelves::<W>(reference.place, "")
            .take_while(|_| is_advised);
        let names = shelves.flat_map(Shelf::names);
        let help = advice(reference.text, names.clone());
        let mut help = help.unwrap_or_else(|| "`flowlock list` shows the standard ones".to_owned());
        if reference.place.is_none() {
            help = self.advice_for_argument(reference.text, help);
        }
        let message = format!("there is no {} `{}`", W::CATEGORY.noun(), reference.text);
        let refusal = Refusal::new("unknown-name", reference.text, message).instead_of(names);
        self.refuse(reference.place, refusal.help(help))
    }
}
