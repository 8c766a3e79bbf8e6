//! The words that fit at the cursor.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Serialize;

use super::files::{WithText, folder_of, is_ours, is_same_file};
use super::{Context, Index, hover};
use crate::engine::{CLAIM_KEYS, COMPLETION_KEYS};
use crate::load::{Content, file_name, join};
use crate::model::{Fault, Keyword, Metric, Property, RuleSet};
use crate::source::Span;
use crate::syntax::editing::{self, Mention, Next, Sort, Usage};
use crate::syntax::quote;
use crate::{check, lint};

/// The text to replace, and what to offer for it, with the likeliest first.
pub type Offer = (Range<usize>, Vec<Item>);

/// The API's JSON holds this, so its names are stable.
#[derive(Clone, Serialize)]
pub struct Item {
    pub label: String,
    pub kind: Kind,
    pub detail: String,
    /// What to write for it, with quotes where they are needed.
    pub text: String,
    pub documentation: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Keyword,
    /// A workflow, an overlay, a protocol, a task list or a scenario.
    Definition,
    /// A name that is declared inside a definition.
    Member,
    /// A name that the language gives, such as a fault's.
    Constant,
    /// A variable of a prompt.
    Variable,
    File,
    Folder,
}

/// `text` is that of the context's file. Without `wants_words`, only a prompt's variables and the
/// rules in a comment are offered.
pub fn complete(context: &Context, text: &str, cursor: usize, wants_words: bool) -> Option<Offer> {
    if !is_ours(context.files, &context.path) {
        return None;
    }
    let is_in_language = wants_words && Content::of(&context.path, None) == Content::Wf;
    variables(text, cursor)
        .or_else(|| rules(text, cursor))
        .or_else(|| is_in_language.then(|| words(context, text, cursor))?)
}

fn item(label: &str, kind: Kind, detail: &str) -> Item {
    Item {
        label: label.to_owned(),
        kind,
        detail: detail.to_owned(),
        text: label.to_owned(),
        documentation: None,
    }
}

fn variables(text: &str, cursor: usize) -> Option<Offer> {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let before = text[..cursor].trim_end_matches(is_letter);
    let after = text[cursor..].trim_start_matches(is_letter);
    if !before.ends_with("{{") || before.ends_with("${{") {
        return None;
    }
    let closing = if after.starts_with("}}") { "" } else { "}}" };
    let items = lint::VARIABLES.iter().map(|name| Item {
        text: format!("{name}{closing}"),
        ..item(name, Kind::Variable, "prompt variable")
    });
    Some((before.len()..text.len() - after.len(), items.collect()))
}

fn rules(text: &str, cursor: usize) -> Option<Offer> {
    let items = lint::RULES
        .iter()
        .map(|rule| item(rule.name, Kind::Constant, rule.summary));
    Some((check::rule_name_at(text, cursor)?, items.collect()))
}

fn words(context: &Context, text: &str, cursor: usize) -> Option<Offer> {
    let next = editing::next(text, cursor)?;
    let word = &text[next.word.clone()];
    // The language server protocol lets a completion replace only part of one line.
    if word.contains(['\n', '\r']) {
        return None;
    }
    let mut items = match next.sort {
        Some(Sort::File) => paths(context, &text[next.word.start..cursor]),
        Some(sort) => [names(context, &next, sort)?, built_in(sort)].concat(),
        None => Vec::new(),
    };
    let mut seen = BTreeSet::new();
    items.retain(|item| seen.insert(item.label.clone()));
    for item in &mut items {
        let is_quoted = word.starts_with('"');
        let spell = match next.sort {
            _ if is_quoted => quote::string,
            Some(Sort::File) => quote::string,
            Some(Sort::Role) => quote::role,
            Some(Sort::Variable) => quote::variable,
            _ => quote::name,
        };
        item.text = spell(&item.label);
    }
    items.extend(
        next.keywords
            .iter()
            .map(|it| item(it, Kind::Keyword, "keyword")),
    );
    Some((next.word, items))
}

/// The files and folders in the folder that has been typed so far.
fn paths(context: &Context, typed: &str) -> Vec<Item> {
    let (files, own) = (context.files, &context.path);
    let typed = typed
        .trim_start_matches('"')
        .trim_end_matches(|character| character != '/');
    let folder = join(folder_of(own), typed);
    let mut names = files.list(&folder).unwrap_or_default();
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    let offer = |name: String| match join(&folder, &name) {
        path if files.is_folder(&path) => {
            Some(item(&format!("{typed}{name}/"), Kind::Folder, "folder"))
        }
        path if Content::of_extension(&path).is_none() || is_same_file(files, &path, own) => None,
        path => is_ours(files, &path).then(|| item(&format!("{typed}{name}"), Kind::File, "file")),
    };
    names.into_iter().filter_map(offer).collect()
}

fn names(context: &Context, next: &Next, sort: Sort) -> Option<Vec<Item>> {
    let files = &WithText {
        files: context.files,
        path: &context.path,
        text: &next.mended,
    };
    let index = Index::new(&Context {
        files,
        ..context.clone()
    })?;
    let owner = Span::new(index.file, next.owner.clone()?);
    if sort.is_definition() {
        return Some(definitions(&index, sort, owner));
    }
    let members = match sort.is_label() {
        true => index
            .used_by(index.file)
            .into_iter()
            .flat_map(|it| &index.sketch(it).mentions)
            .collect(),
        false => Vec::from_iter(
            index
                .search_paths(owner)
                .concat()
                .into_iter()
                .flat_map(|it| index.inside(it)),
        ),
    };
    let is_typed = |span: Span| span.file == index.file && span.range().start == next.word.start;
    let of_sort = |sort: Sort| {
        members.iter().copied().filter(move |it: &&Mention| {
            it.sort == sort
                && (it.usage == Usage::Declares || sort.is_label())
                && (sort != Sort::Value || it.variable == next.variable)
                && !is_typed(it.name.span)
        })
    };
    let mut fitting: Vec<_> = of_sort(sort).collect();
    let mut agents: &[&str] = &[];
    // Beside a variable that lists its values, those are what is wanted.
    if let Some(other) = next
        .other_sort
        .filter(|_| sort != Sort::Value || fitting.is_empty())
    {
        fitting.extend(of_sort(other).filter(|it| Some(&it.name.value) != next.variable.as_ref()));
        if sort == Sort::Value {
            agents = &["me", "owner", "nobody"];
        }
    }
    let offer = |mention: &Mention| {
        let home = mention.owner.and_then(|owner| index.inside(owner).first());
        let home = home.map(|it| format!(" of {} {}", it.sort.noun(), it.name.value));
        let detail = format!("{}{}", mention.sort.noun(), home.unwrap_or_default());
        item(&mention.name.value, Kind::Member, &detail)
    };
    let agents = agents.iter().map(|it| item(it, Kind::Constant, "agent"));
    Some(fitting.into_iter().map(offer).chain(agents).collect())
}

/// In the order in which they are looked up.
fn definitions(index: &Index, sort: Sort, owner: Span) -> Vec<Item> {
    let library = &index.library;
    let standard = library
        .documents
        .sources
        .ids()
        .filter(|&file| library.documents.is_standard(file));
    let mut items = Vec::new();
    for file in index.used_by(index.file).into_iter().chain(standard) {
        let document = library.documents.get(file);
        let home = match library.documents.is_standard(file) {
            true => "the standard library",
            false => file_name(&library.documents.sources[file].name),
        };
        let detail = format!("{} in {home}", sort.noun());
        let declared = index.sketch(file).mentions.iter();
        let declared = declared.filter(|it| it.sort == sort && it.usage == Usage::Declares);
        items.extend(declared.filter(|it| it.name.span != owner).map(|it| Item {
            documentation: hover::description(&document.catalog, it).map(str::to_owned),
            ..item(&it.name.value, Kind::Definition, &detail)
        }));
    }
    items
}

fn built_in(sort: Sort) -> Vec<Item> {
    fn all<K: Keyword>() -> Vec<Item> {
        K::ALL
            .iter()
            .map(|it| item(it.name(), Kind::Constant, K::NOUN))
            .collect()
    }
    match sort {
        Sort::Property => [all::<Property>(), all::<Metric>()].concat(),
        Sort::Fault => all::<Fault>(),
        Sort::Rules => all::<RuleSet>(),
        Sort::PromptKey => CLAIM_KEYS
            .iter()
            .chain(COMPLETION_KEYS)
            .map(|key| item(key, Kind::Constant, sort.noun()))
            .collect(),
        _ => Vec::new(),
    }
}
