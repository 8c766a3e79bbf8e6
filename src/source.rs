//! The text of every file that was read, and places in it.

use std::ops::Range;

use crate::table::{Table, define_id};

define_id!(FileId(u32));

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
}

impl SourceFile {
    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let before = self.line_starts[line - 1] as usize..offset as usize;
        let column = self.text.get(before).map_or(0, |text| text.chars().count());
        Position {
            line,
            column: column + 1,
        }
    }
}

pub type Sources = Table<FileId, SourceFile>;

impl Sources {
    /// Adds a file, without the byte order mark that it may begin with.
    pub fn add(&mut self, name: impl Into<String>, mut text: String) -> FileId {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        self.push(SourceFile {
            name: name.into(),
            text,
            line_starts,
        })
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        self[span.file].position(span.start)
    }
}
