//! What is shown for the name or the finding under the pointer, as the protocol has it.

use lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, TextDocumentPositionParams};

use super::Answer;
use super::diagnostics::Diagnostics;
use super::discover::{self, Reach};
use super::places::Places;
use super::workspace::Workspace;
use crate::{assist, check};

pub fn hover(
    workspace: &Workspace,
    diagnostics: &Diagnostics,
    place: &TextDocumentPositionParams,
) -> Answer<Hover> {
    let view = workspace.view();
    let Some((index, offset)) = discover::index_at(&view, place, Reach::Near) else {
        return Ok(None);
    };
    let marks = diagnostics.marks_in(&place.text_document.uri);
    let here =
        marks.filter(|it| (it.shown.range.start..it.shown.range.end).contains(&place.position));
    // The message of an error from loading is complete, so its rule is not explained.
    let lints = here.filter(|mark| !check::is_fatal(&mark.diagnostic));
    let rules = lints.map(|mark| mark.diagnostic.rule).collect();
    let convert = |found: assist::hover::Hover| Hover {
        contents: HoverContents::Markup(MarkupContent {
            kind: MarkupKind::Markdown,
            value: found.markdown,
        }),
        range: (found.name).map(|span| Places::of(workspace, &index).range(span)),
    };
    Ok(assist::hover::hover(&index, offset, rules).map(convert))
}
