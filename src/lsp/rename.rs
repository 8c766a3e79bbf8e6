//! Renames a name everywhere, or says why that would change what the files mean.

use std::collections::BTreeSet;

use lsp_types::{PrepareRenameResponse, RenameParams, TextDocumentPositionParams, WorkspaceEdit};

use super::Answer;
use super::actions::workspace_edit;
use super::discover::{Reach, mention_at};
use super::places::Places;
use super::workspace::Workspace;
use crate::assist::Index;
use crate::compile::TEST_WORDS;
use crate::load::{Content, file_name};
use crate::model::{Keyword, Metric, Property};
use crate::source::Span;
use crate::syntax::editing::{Mention, Sort, Usage};
use crate::syntax::quote;

pub fn prepare(
    workspace: &Workspace,
    place: &TextDocumentPositionParams,
) -> Answer<PrepareRenameResponse> {
    let view = workspace.view();
    let Some((index, mention)) = mention_at(&view, place, Reach::Everywhere) else {
        return Ok(None);
    };
    renameable(&index, &mention)?;
    Ok(Some(PrepareRenameResponse::RangeWithPlaceholder {
        range: Places::of(workspace, &index).range(mention.name.span),
        placeholder: mention.name.value,
    }))
}

pub fn rename(workspace: &Workspace, params: &RenameParams) -> Answer<WorkspaceEdit> {
    let (view, place) = (workspace.view(), &params.text_document_position);
    let (index, mention) =
        mention_at(&view, place, Reach::Everywhere).ok_or("there is no name here to rename")?;
    let occurrences = renameable(&index, &mention)?;
    let typed = params.new_name.trim();
    let unquoted = typed.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    let name = unquoted.unwrap_or(typed);
    if name.is_empty() {
        return Err("a name cannot be empty".to_owned());
    }
    if name != mention.name.value {
        refuse_clash(&index, &occurrences, mention.sort, name)?;
    }
    let spelt = match mention.sort {
        Sort::Role => quote::role(name),
        Sort::Variable => quote::variable(name),
        _ => quote::name(name),
    };
    let places = Places::of(workspace, &index);
    let edits = occurrences
        .iter()
        .filter_map(|it| places.edit(it.name.span, &spelt));
    Ok(Some(workspace_edit(edits)))
}

/// The places to change, if all of them can be.
fn renameable<'a>(index: &'a Index, mention: &Mention) -> Result<Vec<&'a Mention>, String> {
    let (library, name) = (&index.library, &mention.name.value);
    let refuse = |reason: String| Err(format!("cannot rename `{name}`: {reason}"));
    let occurrences = index.occurrences(mention);
    let declarations = index.declarations(mention);
    let spans = || {
        occurrences
            .iter()
            .map(|it| it.name.span)
            .chain(declarations.iter().copied())
    };
    if let Some(span) = spans().find(|it| library.documents.is_standard(it.file)) {
        return refuse(format!(
            "the standard library has it, at {}",
            place(index, span)
        ));
    }
    if let Some(span) = spans().find(|it| library.documents.get(it.file).content != Content::Wf) {
        return refuse(format!(
            "it is at {} too, and only `.wf` files are rewritten",
            place(index, span)
        ));
    }
    if !occurrences.iter().any(|it| it.usage == Usage::Declares) {
        return refuse(format!("no file declares such a {}", mention.sort.noun()));
    }
    let files = partners(index, &occurrences).into_iter().map(|it| it.file);
    let unread = files
        .collect::<BTreeSet<_>>()
        .into_iter()
        .flat_map(|it| &index.sketch(it).unread);
    for &span in unread {
        if library.documents.sources[span.file].text[span.range()].contains(name.as_str()) {
            return refuse(format!(
                "mend the syntax error at {} first",
                place(index, span)
            ));
        }
    }
    Ok(occurrences)
}

/// The definitions that hold the occurrences, and those that they are combined with.
fn partners(index: &Index, occurrences: &[&Mention]) -> BTreeSet<Span> {
    let owners: BTreeSet<_> = occurrences.iter().filter_map(|it| it.owner).collect();
    let scopes = owners.iter().flat_map(|&owner| index.scopes_with(owner));
    scopes
        .flat_map(|it| &it.members)
        .chain(&owners)
        .copied()
        .collect()
}

fn refuse_clash(
    index: &Index,
    occurrences: &[&Mention],
    sort: Sort,
    name: &str,
) -> Result<(), String> {
    if is_built_in(sort, name) {
        return Err(format!("`{name}` is built in: choose another name"));
    }
    let variables: BTreeSet<_> = occurrences.iter().map(|it| &it.variable).collect();
    let is_rival = |it: &&Mention| {
        it.name.value == name
            && match (sort, it.sort) {
                (Sort::Value, Sort::Value) => variables.contains(&it.variable),
                // `clear`, `restart` and `=` each take a variable or one of these.
                (Sort::Variable, other) | (other, Sort::Variable) => {
                    matches!(
                        other,
                        Sort::Variable | Sort::Evidence | Sort::Role | Sort::Value
                    )
                }
                (one, other) => one == other,
            }
    };
    let mut rivals: Vec<_> = index.mentions().filter(is_rival).collect();
    if sort.is_definition() {
        let files: BTreeSet<_> = occurrences.iter().map(|it| it.name.span.file).collect();
        let near = files.into_iter().flat_map(|file| index.related_files(file));
        let near: BTreeSet<_> = near.collect();
        let is_seen = |file| near.contains(&file) || index.library.documents.is_standard(file);
        rivals.retain(|it| is_seen(it.name.span.file));
    } else {
        let partners = partners(index, occurrences);
        rivals.retain(|it| it.owner.is_some_and(|owner| partners.contains(&owner)));
    }
    // The new name may be one that is used but not declared: that mends a misspelt declaration.
    match rivals.iter().find(|it| it.usage == Usage::Declares) {
        Some(rival) => {
            let (noun, place) = (rival.sort.noun(), place(index, rival.name.span));
            Err(format!(
                "{noun} `{name}` exists already, at {place}: choose another name"
            ))
        }
        None => Ok(()),
    }
}

fn is_built_in(sort: Sort, name: &str) -> bool {
    match sort {
        Sort::Property => Property::from_name(name).is_some() || Metric::from_name(name).is_some(),
        Sort::Variable => TEST_WORDS.contains(&name) || name.parse::<u64>().is_ok(),
        Sort::Role => matches!(name, "me" | "owner" | "nobody"),
        _ => false,
    }
}

fn place(index: &Index, span: Span) -> String {
    let sources = &index.library.documents.sources;
    format!(
        "{}:{}",
        file_name(&sources[span.file].name),
        sources.position(span).line
    )
}
