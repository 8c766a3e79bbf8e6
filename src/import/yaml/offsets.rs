//! Turns the YAML parser's lines and columns, which count characters, into bytes.

use saphyr_parser::Marker;

use crate::source::{FileId, Span};

pub struct Offsets<'a> {
    file: FileId,
    text: &'a str,
    /// The byte at which each character starts.
    characters: Vec<u32>,
    /// The character at which each line starts.
    lines: Vec<u32>,
    /// How many lines come before the text that the parser is given.
    lines_skipped: usize,
}

impl<'a> Offsets<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        let (mut characters, mut lines) = (Vec::new(), vec![0]);
        for (at, character) in text.char_indices() {
            characters.push(at as u32);
            if character == '\n' || character == '\r' && !text[at..].starts_with("\r\n") {
                lines.push(characters.len() as u32);
            }
        }
        Self {
            file,
            text,
            characters,
            lines,
            lines_skipped: 0,
        }
    }

    /// The text that has not been skipped.
    pub fn rest(&self) -> &'a str {
        &self.text[self.byte(1, 0)..]
    }

    /// Skips at least the line of the marker, and on to a line that begins with a key.
    pub fn skip_to_section_after(&mut self, marker: Marker) {
        self.lines_skipped += marker.line().max(1);
        while let Some(line) = self.rest().split(['\r', '\n']).next()
            && !self.rest().is_empty()
            && !(line.starts_with(char::is_alphabetic) && line.contains(':'))
        {
            self.lines_skipped += 1;
        }
    }

    pub fn span(&self, start: Marker, end: Marker) -> Span {
        let [start, end] = [start, end].map(|marker| self.byte(marker.line(), marker.col()));
        let written = self.text.get(start..end).unwrap_or_default();
        Span::new(self.file, start..start + written.trim_end().len())
    }

    /// The parser counts lines from 1 and columns from 0.
    fn byte(&self, line: usize, column: usize) -> usize {
        let line = self.lines.get(self.lines_skipped + line.saturating_sub(1));
        let byte = line.and_then(|&line| self.characters.get(line as usize + column));
        byte.map_or(self.text.len(), |&byte| byte as usize)
    }
}
