//! Between offsets in bytes and the protocol's places, whose columns count UTF-16 units.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range as Bytes;

use lsp_types::{Location, Position, Range, TextEdit, Url};

use super::workspace::Workspace;
use crate::assist::Index;
use crate::source::{BYTE_ORDER_MARK, FileId, Sources, Span};

/// The lines of one text.
pub struct Text<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    /// The end of each character beyond ASCII, with how many more bytes than units come before it.
    extra_bytes: Vec<(usize, usize)>,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut line_starts, mut extra_bytes, mut extra) = (vec![0], Vec::new(), 0);
        for (start, character) in text.char_indices() {
            let end = start + character.len_utf8();
            if character == '\n' || (character == '\r' && !text[end..].starts_with('\n')) {
                line_starts.push(end);
            } else if !character.is_ascii() {
                extra += character.len_utf8() - character.len_utf16();
                extra_bytes.push((end, extra));
            }
        }
        Self {
            text,
            line_starts,
            extra_bytes,
        }
    }

    /// A place past the end of its line or of the text stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line as usize) else {
            return self.text.len();
        };
        let mut units = 0;
        let is_reached = |character: char| {
            units += character.len_utf16();
            units > position.character as usize || matches!(character, '\r' | '\n')
        };
        let rest = &self.text[start..];
        start + rest.find(is_reached).unwrap_or(rest.len())
    }

    pub fn bytes(&self, range: Range) -> Bytes<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn range(&self, bytes: Bytes<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let units = self.units_before(offset) - self.units_before(self.line_starts[line]);
        Position::new(line as u32, units as u32)
    }

    fn units_before(&self, offset: usize) -> usize {
        let passed = self.extra_bytes.partition_point(|&(end, _)| end <= offset);
        offset - self.extra_bytes[..passed].last().map_or(0, |&(_, it)| it)
    }
}

/// The places of spans in the files that the core has read.
pub struct Places<'a> {
    workspace: &'a Workspace,
    sources: &'a Sources,
    files: RefCell<BTreeMap<FileId, File<'a>>>,
}

struct File<'a> {
    text: Text<'a>,
    uri: Option<Url>,
    /// The core drops a byte order mark, and so do most editors. Those that send it count it.
    mark_bytes: usize,
}

impl<'a> Places<'a> {
    pub fn new(workspace: &'a Workspace, sources: &'a Sources) -> Self {
        let files = RefCell::default();
        Self {
            workspace,
            sources,
            files,
        }
    }

    pub fn of(workspace: &'a Workspace, index: &'a Index) -> Self {
        Self::new(workspace, &index.library.documents.sources)
    }

    pub fn offset(&self, file: FileId, position: Position) -> u32 {
        self.with(file, |it| {
            it.text.offset(position).saturating_sub(it.mark_bytes) as u32
        })
    }

    pub fn range(&self, span: Span) -> Range {
        let Bytes { start, end } = span.range();
        self.with(span.file, |it| {
            it.text.range(start + it.mark_bytes..end + it.mark_bytes)
        })
    }

    /// There is none for what the core makes up, such as the server's default workflow.
    pub fn location(&self, span: Span) -> Option<Location> {
        let uri = self.with(span.file, |it| it.uri.clone())?;
        Some(Location::new(uri, self.range(span)))
    }

    pub fn edit(&self, span: Span, text: &str) -> Option<(Url, TextEdit)> {
        let Location { uri, range } = self.location(span)?;
        Some((uri, TextEdit::new(range, text.to_owned())))
    }

    fn with<T>(&self, file: FileId, read: impl FnOnce(&File) -> T) -> T {
        let source = &self.sources[file];
        read(self.files.borrow_mut().entry(file).or_insert_with(|| {
            let open = self.workspace.buffer(&source.name).map(|it| &*it.text);
            let marked = open.filter(|text| text.starts_with(BYTE_ORDER_MARK));
            File {
                text: Text::new(marked.unwrap_or(&source.text)),
                uri: self.workspace.uri_of(&source.name),
                mark_bytes: marked.map_or(0, |_| BYTE_ORDER_MARK.len_utf8()),
            }
        }))
    }
}

/// A text as the core reads it, and how many bytes that leaves out at the start.
pub fn without_mark(text: &str) -> (&str, usize) {
    let rest = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    (rest, text.len() - rest.len())
}
