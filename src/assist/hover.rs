//! What is shown for the name or the finding under the pointer.

use std::collections::BTreeSet;

use super::{Index, facts, glossary, markdown, title};
use crate::load::{Catalog, Content};
use crate::source::Span;
use crate::syntax::editing::{self, Entry, Mention, Sort};
use crate::{check, lint};

/// Each combination that is shown must be compiled, and a workflow can be in any number.
const COMBINATIONS_MAX: usize = 32;

pub struct Hover {
    pub markdown: String,
    /// The name that it is about, if it is about one.
    pub name: Option<Span>,
}

/// `rules` are those of the findings at this place, which are explained too.
pub fn hover(index: &Index, offset: u32, mut rules: BTreeSet<&'static str>) -> Option<Hover> {
    let (source, mention) = (index.source(), index.mention_at(offset));
    let subject = match mention {
        Some(mention) => describe(index, mention),
        None if Content::of(&source.name, None) == Content::Wf => {
            editing::keyword_at(&source.text, offset as usize).and_then(|it| glossary::keyword(&it))
        }
        None => None,
    };
    // A comment that allows a rule names it.
    let allowed = check::rule_name_at(&source.text, offset as usize);
    let allowed = allowed.and_then(|word| lint::find(&source.text[word]));
    rules.extend(allowed.map(|rule| rule.name));
    let rules = rules.into_iter().filter_map(lint::find);
    let sections = subject
        .into_iter()
        .chain(rules.map(lint::Rule::explanation));
    let sections: Vec<_> = sections.collect();
    (!sections.is_empty()).then(|| Hover {
        markdown: sections.join("\n\n---\n\n"),
        name: mention.map(|it| it.name.span),
    })
}

fn describe(index: &Index, mention: &Mention) -> Option<String> {
    if let Some(sentence) = glossary::explain(mention.sort, &mention.name.value)
        && index.declarations(mention).is_empty()
    {
        return Some(sentence);
    }
    let paragraphs = match mention.sort {
        Sort::File => return None,
        sort if sort.is_definition() => definition(index, index.declarations(mention).pop_first()?),
        Sort::Task | Sort::Property | Sort::Value => {
            declaration(index, index.declarations(mention).pop_first()?)
        }
        _ => item(index, mention),
    };
    (!paragraphs.is_empty()).then(|| paragraphs.join("\n\n"))
}

/// Its description, and the heads of its items. For a protocol, the steps are shown too.
fn definition(index: &Index, name: Span) -> Vec<String> {
    let Some(own) = index.inside(name).first() else {
        return Vec::new();
    };
    let library = &index.library;
    let origin = if library.documents.is_standard(name.file) {
        ", in the standard library"
    } else {
        ""
    };
    let mut paragraphs = vec![format!("{}{origin}", heading(own.sort, &own.name.value))];
    let document = library.documents.get(name.file);
    paragraphs.extend(description(&document.catalog, own).map(markdown::text));
    let text = &library.documents.sources[name.file].text;
    let is_own = |entry: &&Entry| (entry.subject.as_ref()).is_some_and(|it| it.name.span == name);
    let entries = index.sketch(name.file).entries.iter().filter(is_own);
    let line = |item: &Entry| match own.sort {
        Sort::Protocol => with_block(item, text),
        _ => title(&text[item.head.range()]),
    };
    let lines = entries.flat_map(|it| &it.children).map(line);
    let lines: Vec<_> = lines.filter(|it| !it.starts_with("describe")).collect();
    paragraphs.extend((!lines.is_empty()).then(|| markdown::block(&lines)));
    paragraphs
}

/// An item and all that is inside it, on one line.
fn with_block(item: &Entry, text: &str) -> String {
    let head = title(&text[item.head.range()]);
    let inner: Vec<_> = (item.children.iter())
        .map(|it| with_block(it, text))
        .collect();
    match inner.is_empty() {
        true => head,
        false => format!("{head} {{ {} }}", inner.join("; ")),
    }
}

pub fn description<'a>(catalog: &'a Catalog, definition: &Mention) -> Option<&'a str> {
    let name = &definition.name.value;
    match definition.sort {
        Sort::Workflow => catalog.workflows.get(name)?.description.as_deref(),
        Sort::Overlay => catalog.overlays.get(name)?.description.as_deref(),
        Sort::Protocol => catalog.protocols.get(name)?.description.as_deref(),
        Sort::Tasks => catalog.tasks.get(name)?.description.as_deref(),
        Sort::Scenario => catalog.scenarios.get(name)?.description.as_deref(),
        _ => None,
    }
}

/// The line that declares a name.
fn declaration(index: &Index, name: Span) -> Vec<String> {
    let source = &index.library.documents.sources[name.file];
    let line = &source.text[source.line_range(source.position(name.start).line)];
    vec![markdown::block(&[title(line)])]
}

/// What each workflow and each overlay that it is ever combined with says about a name.
fn item(index: &Index, mention: &Mention) -> Vec<String> {
    let scopes = mention
        .owner
        .into_iter()
        .flat_map(|it| index.scopes_with(it));
    let stacks = scopes.filter_map(|scope| scope.stack.as_ref());
    let mut sections: Vec<(Span, String, Vec<String>)> = Vec::new();
    for stack in stacks.take(COMBINATIONS_MAX) {
        let layers = facts::by_layer(stack, mention.sort, &mention.name.value);
        for (number, (definition, lines)) in stack.definitions().zip(layers).enumerate() {
            let name = &definition.name;
            let is_overlay = number > 0;
            // One workflow is enough to show: the one that the name is written in, or the first that its overlay fits.
            let is_further = !is_overlay && sections.first().is_some_and(|it| it.0 != name.span);
            if lines.is_empty() || is_further {
                continue;
            }
            if let Some((.., known)) = sections.iter_mut().find(|it| it.0 == name.span) {
                let new: Vec<_> = lines.into_iter().filter(|it| !known.contains(it)).collect();
                known.extend(new);
                continue;
            }
            let label = match is_overlay {
                true => format!("{} adds", heading(Sort::Overlay, &name.value)),
                false => heading(Sort::Workflow, &name.value),
            };
            sections.push((name.span, label, lines));
        }
    }
    let paragraphs = sections
        .into_iter()
        .flat_map(|(_, label, lines)| [label, markdown::block(&lines)]);
    paragraphs.collect()
}

fn heading(sort: Sort, name: &str) -> String {
    let (initial, rest) = sort.noun().split_at(1);
    format!("{}{rest} {}", initial.to_uppercase(), markdown::code(name))
}
