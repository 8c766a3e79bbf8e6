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
    /// False for text that stands for something else, such as a folder or a flag.
    pub is_file: bool,
    /// One for every `BLOCK_BYTES` of text. An index of lines would be large for a file of line breaks.
    checkpoints: Vec<Checkpoint>,
}

const BLOCK_BYTES: usize = 256;

/// The line and column at one offset of a file.
#[derive(Clone, Copy, Debug)]
struct Checkpoint {
    line: u32,
    column: u32,
}

impl Checkpoint {
    const START: Self = Self { line: 1, column: 1 };

    /// The checkpoint at the end of a range that starts at this one.
    fn after(mut self, text: &str, range: Range<usize>) -> Self {
        let bytes = text.as_bytes();
        for offset in range {
            let is_continuation = bytes[offset] & 0xc0 == 0x80;
            if ends_line(bytes, offset) {
                (self.line, self.column) = (self.line + 1, 1);
            } else if !is_continuation {
                self.column += 1;
            }
        }
        self
    }
}

/// Whether this byte is the last of a line break.
fn ends_line(bytes: &[u8], offset: usize) -> bool {
    match bytes[offset] {
        b'\n' => true,
        b'\r' => bytes.get(offset + 1) != Some(&b'\n'),
        _ => false,
    }
}

impl SourceFile {
    pub fn position(&self, offset: u32) -> Position {
        let offset = self.text.len().min(offset as usize);
        let block = offset / BLOCK_BYTES;
        let checkpoint = self.checkpoints[block].after(&self.text, block * BLOCK_BYTES..offset);
        Position {
            line: checkpoint.line as usize,
            column: checkpoint.column as usize,
        }
    }

    /// The bytes of a line that counts from 1, without its line break.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let [start, next] =
            [line, line + 1].map(|line| self.line_starts(line).next().unwrap_or(self.text.len()));
        start..start + self.text[start..next].trim_end_matches(['\n', '\r']).len()
    }

    /// The offset and the text of each line, beginning with line number `first`.
    pub fn lines_from(&self, first: usize) -> impl Iterator<Item = (usize, &str)> {
        self.line_starts(first).map(|start| {
            let rest = &self.text[start..];
            (start, rest.split(['\n', '\r']).next().unwrap_or(rest))
        })
    }

    /// Where each line starts, beginning with line number `first`.
    fn line_starts(&self, first: usize) -> impl Iterator<Item = usize> {
        let earlier = |checkpoint: &Checkpoint| (checkpoint.line as usize) < first;
        let block = self.checkpoints.partition_point(earlier).saturating_sub(1);
        let (bytes, start) = (self.text.as_bytes(), block * BLOCK_BYTES);
        let breaks = (start..bytes.len()).filter(|&offset| ends_line(bytes, offset));
        let starts = std::iter::once(start).chain(breaks.map(|offset| offset + 1));
        starts.skip(first - self.checkpoints[block].line as usize)
    }
}

pub type Sources = Table<FileId, SourceFile>;

impl Sources {
    /// Adds a file, without the byte order mark that it may begin with.
    pub fn add(&mut self, name: impl Into<String>, mut text: String) -> FileId {
        if text.starts_with(BYTE_ORDER_MARK) {
            text.remove(0);
        }
        let mut checkpoint = Checkpoint::START;
        let mut checkpoints = vec![checkpoint];
        for end in (BLOCK_BYTES..=text.len()).step_by(BLOCK_BYTES) {
            checkpoint = checkpoint.after(&text, end - BLOCK_BYTES..end);
            checkpoints.push(checkpoint);
        }
        let name = name.into();
        self.push(SourceFile {
            name,
            is_file: true,
            text,
            checkpoints,
        })
    }

    /// Adds text that no file holds, so that findings about it can have a place.
    pub fn add_virtual(&mut self, name: impl Into<String>, text: String) -> FileId {
        let file = self.add(name, text);
        self[file].is_file = false;
        file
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
    fn lines_are_found_wherever_they_cross_blocks() {
        let lines: Vec<_> = (0..3 * BLOCK_BYTES).map(|it| "x".repeat(it / 2)).collect();
        let mut sources = Sources::default();
        let file = sources.add("growing.wf", lines.join("\r\n"));
        let file = &sources[file];
        for (line, text) in (1..).zip(&lines) {
            let range = file.line_range(line);
            assert_eq!(&file.text[range.clone()], text);
            let column = text.len() + 1;
            assert_eq!(file.position(range.end as u32), Position { line, column });
        }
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
