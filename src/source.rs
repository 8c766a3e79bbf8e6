//! The text of every file that was read, and places in it.

use std::ops::Range;

use crate::table::{Table, define_id};

define_id!(FileId(u32));

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The limits on file size keep every offset within 32 bits.
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self {
            file,
            start: range.start as u32,
            end: range.end as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A value and the place where it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

/// A name as it was written, not yet resolved.
pub type Name = Spanned<String>;

/// A line and a column, both counted from 1. Columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// The path as the user gave it.
    pub name: String,
    pub text: String,
    line_starts: Vec<u32>,
    /// The characters before each block, so that a column far into a long line is quick to find.
    block_characters: Vec<usize>,
}

const BLOCK_BYTES: usize = 1024;

fn count_characters(bytes: &[u8]) -> usize {
    let is_continuation = |byte: u8| byte & 0xc0 == 0x80;
    bytes.iter().filter(|&&byte| !is_continuation(byte)).count()
}

impl SourceFile {
    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let start = self.line_starts[line - 1];
        let column = self.characters_before(offset) - self.characters_before(start) + 1;
        Position { line, column }
    }

    /// The bytes of a line that counts from 1, without its line break.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start = self.line_starts[line - 1] as usize;
        let next = self.line_starts.get(line);
        let text = &self.text[start..next.map_or(self.text.len(), |&next| next as usize)];
        start..start + text.trim_end_matches(['\n', '\r']).len()
    }

    /// The offset and the text of each line, beginning with line number `first`.
    pub fn lines_from(&self, first: usize) -> impl Iterator<Item = (usize, &str)> {
        let ranges = (first..=self.line_starts.len()).map(|line| self.line_range(line));
        ranges.map(|range| (range.start, &self.text[range]))
    }

    fn characters_before(&self, offset: u32) -> usize {
        let offset = self.text.len().min(offset as usize);
        let block = offset / BLOCK_BYTES;
        let rest = &self.text.as_bytes()[block * BLOCK_BYTES..offset];
        self.block_characters[block] + count_characters(rest)
    }
}

pub type Sources = Table<FileId, SourceFile>;

impl Sources {
    /// Adds a file, without the byte order mark that it may begin with.
    pub fn add(&mut self, name: impl Into<String>, mut text: String) -> FileId {
        if text.starts_with(BYTE_ORDER_MARK) {
            text.remove(0);
        }
        let breaks = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let breaks = breaks
            .filter(|&at| !text[at..].starts_with("\r\n"))
            .map(|at| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let mut block_characters = vec![0];
        let mut characters = 0;
        for block in text.as_bytes().chunks(BLOCK_BYTES) {
            characters += count_characters(block);
            block_characters.push(characters);
        }
        self.push(SourceFile {
            name: name.into(),
            text,
            line_starts,
            block_characters,
        })
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        self[span.file].position(span.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_break_ends_one_line() {
        let mut sources = Sources::default();
        let file = sources.add("mixed.wf", "a\r\nb\rc\n".to_owned());
        let lines: Vec<_> = sources[file].lines_from(1).collect();
        assert_eq!(lines, [(0, "a"), (3, "b"), (5, "c"), (7, "")]);
    }

    #[test]
    fn columns_count_characters_however_long_the_line() {
        let mut sources = Sources::default();
        let text = format!("\u{feff}a\r\n{}x", "語".repeat(2_000));
        let file = sources.add("long.wf", text);
        let position = sources[file].position(3 + 6_000);
        assert_eq!((position.line, position.column), (2, 2_001));
        assert_eq!(sources[file].line_range(1), 0..1);
    }
}
