//! From a name to its declaration, and to its other places.

use lsp_types::{
    DocumentHighlight, DocumentHighlightKind, Location, ReferenceParams, TextDocumentPositionParams,
};

use super::Answer;
use super::discover::{Reach, mention_at};
use super::places::Places;
use super::workspace::Workspace;
use crate::syntax::editing::{Mention, Usage};

pub fn definition(
    workspace: &Workspace,
    place: &TextDocumentPositionParams,
) -> Answer<Vec<Location>> {
    let view = workspace.view();
    Ok(
        mention_at(&view, place, Reach::Near).map(|(index, mention)| {
            let (places, spans) = (Places::of(workspace, &index), index.declarations(&mention));
            spans
                .into_iter()
                .filter_map(|span| places.location(span))
                .collect()
        }),
    )
}

pub fn references(workspace: &Workspace, params: &ReferenceParams) -> Answer<Vec<Location>> {
    let (view, place) = (workspace.view(), &params.text_document_position);
    let is_wanted =
        |it: &&Mention| it.usage != Usage::Declares || params.context.include_declaration;
    Ok(
        mention_at(&view, place, Reach::Everywhere).map(|(index, mention)| {
            let places = Places::of(workspace, &index);
            let mentions = index.occurrences(&mention).into_iter().filter(is_wanted);
            let mut locations: Vec<_> = mentions
                .filter_map(|it| places.location(it.name.span))
                .collect();
            locations.dedup();
            locations
        }),
    )
}

pub fn highlights(
    workspace: &Workspace,
    place: &TextDocumentPositionParams,
) -> Answer<Vec<DocumentHighlight>> {
    let view = workspace.view();
    Ok(
        mention_at(&view, place, Reach::Near).map(|(index, mention)| {
            let places = Places::of(workspace, &index);
            let highlight = |mention: &Mention| DocumentHighlight {
                range: places.range(mention.name.span),
                kind: Some(match mention.usage {
                    Usage::Refers => DocumentHighlightKind::READ,
                    Usage::Declares | Usage::Extends => DocumentHighlightKind::WRITE,
                }),
            };
            let mentions = index.occurrences(&mention).into_iter();
            mentions
                .filter(|it| it.name.span.file == index.file)
                .map(highlight)
                .collect()
        }),
    )
}
