//! A file's table of contents.

use lsp_types::{
    DocumentSymbol, DocumentSymbolParams, DocumentSymbolResponse, Location, SymbolInformation,
    SymbolKind, Url,
};

use super::Answer;
use super::places::{Text, without_mark};
use super::workspace::Workspace;
use crate::assist::title;
use crate::source::{FileId, Span};
use crate::syntax::editing::{self, Entry, Sort};

pub fn symbols(
    workspace: &Workspace,
    params: &DocumentSymbolParams,
    client_nests: bool,
) -> Answer<DocumentSymbolResponse> {
    let uri = &params.text_document.uri;
    Ok(workspace.wf_buffer(uri).map(|buffer| {
        let (text, skipped) = without_mark(&buffer.text);
        let lines = Text::new(&buffer.text);
        let contents = Contents {
            text,
            skipped,
            lines,
        };
        let nested = contents.symbols(&editing::sketch(FileId::default(), text).entries);
        match client_nests {
            true => DocumentSymbolResponse::Nested(nested),
            false => DocumentSymbolResponse::Flat(flatten(nested, None, uri)),
        }
    }))
}

struct Contents<'a> {
    text: &'a str,
    skipped: usize,
    lines: Text<'a>,
}

impl Contents<'_> {
    fn symbols(&self, entries: &[Entry]) -> Vec<DocumentSymbol> {
        let listed = entries
            .iter()
            .filter(|it| it.is_landmark || it.subject.is_some());
        listed.map(|entry| self.symbol(entry)).collect()
    }

    #[expect(deprecated, reason = "the struct cannot be built without the field")]
    fn symbol(&self, entry: &Entry) -> DocumentSymbol {
        let range = |span: Span| {
            let bytes = span.range();
            self.lines
                .range(bytes.start + self.skipped..bytes.end + self.skipped)
        };
        // Editors reject a name that is blank.
        let subject = entry
            .subject
            .as_ref()
            .filter(|it| !it.name.value.trim().is_empty());
        let head = || title(&self.text[entry.head.range()]);
        DocumentSymbol {
            name: subject.map_or_else(head, |it| it.name.value.clone()),
            detail: subject.map(|it| it.sort.noun().to_owned()),
            kind: subject.map_or(SymbolKind::EVENT, |it| kind(it.sort)),
            tags: None,
            deprecated: None,
            range: range(entry.whole),
            selection_range: range(subject.map_or(entry.head, |it| it.name.span)),
            children: Some(self.symbols(&entry.children)),
        }
    }
}

fn kind(sort: Sort) -> SymbolKind {
    match sort {
        _ if sort.is_definition() => SymbolKind::MODULE,
        Sort::State | Sort::Phase => SymbolKind::ENUM_MEMBER,
        Sort::Role => SymbolKind::CLASS,
        Sort::Evidence => SymbolKind::KEY,
        Sort::Variable => SymbolKind::VARIABLE,
        Sort::Action => SymbolKind::FUNCTION,
        Sort::Property => SymbolKind::PROPERTY,
        _ => SymbolKind::OBJECT,
    }
}

#[expect(deprecated, reason = "the struct cannot be built without the field")]
fn flatten(
    symbols: Vec<DocumentSymbol>,
    container: Option<&str>,
    uri: &Url,
) -> Vec<SymbolInformation> {
    let mut flat = Vec::new();
    for symbol in symbols {
        let inner = flatten(symbol.children.unwrap_or_default(), Some(&symbol.name), uri);
        flat.push(SymbolInformation {
            name: symbol.name,
            kind: symbol.kind,
            tags: None,
            deprecated: None,
            location: Location::new(uri.clone(), symbol.range),
            container_name: container.map(str::to_owned),
        });
        flat.extend(inner);
    }
    flat
}
