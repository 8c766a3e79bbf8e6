//! The words that fit at the cursor, as the protocol has them.

use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionTextEdit, Documentation,
    TextEdit,
};

use super::Answer;
use super::discover::{self, Reach};
use super::places::{Text, without_mark};
use super::workspace::{Workspace, path_of};
use crate::assist::completion::{self, Item, Kind};

pub fn complete(workspace: &Workspace, params: &CompletionParams) -> Answer<Vec<CompletionItem>> {
    let place = &params.text_document_position;
    let uri = &place.text_document.uri;
    let Some(buffer) = workspace.buffer(&path_of(uri)) else {
        return Ok(None);
    };
    let (lines, (text, skipped)) = (Text::new(&buffer.text), without_mark(&buffer.text));
    let cursor = lines.offset(place.position).saturating_sub(skipped);
    // Whoever has just opened a block wants a new line, and not the first keyword in a list.
    let trigger = params
        .context
        .as_ref()
        .and_then(|it| it.trigger_character.as_deref());
    let view = workspace.view();
    let context = discover::context(&view, uri, Reach::Near);
    let offer = completion::complete(&context, text, cursor, trigger != Some("{"));
    Ok(offer.map(|(word, items)| {
        let is_quoted = text[word.clone()].starts_with('"');
        let range = lines.range(word.start + skipped..word.end + skipped);
        let convert = |(rank, item): (usize, Item)| CompletionItem {
            label: item.label,
            kind: Some(kind(item.kind)),
            detail: Some(item.detail),
            documentation: item.documentation.map(Documentation::String),
            sort_text: Some(format!("{rank:06}")),
            // An editor matches the typed word, with its quote, against this.
            filter_text: (is_quoted && item.kind != Kind::Keyword).then(|| item.text.clone()),
            text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, item.text))),
            ..CompletionItem::default()
        };
        items.into_iter().enumerate().map(convert).collect()
    }))
}

fn kind(kind: Kind) -> CompletionItemKind {
    match kind {
        Kind::Keyword => CompletionItemKind::KEYWORD,
        Kind::Definition => CompletionItemKind::MODULE,
        Kind::Member => CompletionItemKind::ENUM_MEMBER,
        Kind::Constant => CompletionItemKind::CONSTANT,
        Kind::Variable => CompletionItemKind::VARIABLE,
        Kind::File => CompletionItemKind::FILE,
        Kind::Folder => CompletionItemKind::FOLDER,
    }
}
