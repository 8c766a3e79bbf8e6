//! Completion and hover, as the language server gives them.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::{Value, json};

use super::Project;
use crate::assist::{self, Context, Index, completion, hover};
use crate::limits::DEFINITION_BYTES_MAX;
use crate::load::Files;
use crate::source::{SourceFile, Sources};

impl Project {
    /// The `items` that fit at a place, with the range of the word that they replace, or null.
    ///
    /// As in the reports, lines and columns count from 1, and columns count code points.
    pub fn complete(&self, path: &str, line: usize, column: usize) -> Value {
        let bytes = self.files.read(path, DEFINITION_BYTES_MAX).ok();
        let bytes = bytes.filter(|bytes| bytes.len() <= DEFINITION_BYTES_MAX);
        let Some(text) = bytes.and_then(|bytes| String::from_utf8(bytes).ok()) else {
            return Value::Null;
        };
        let mut sources = Sources::default();
        let file = sources.add(path, text);
        let source = &sources[file];
        let cursor = offset(source, line, column);
        let offer = completion::complete(&self.context(path), &source.text, cursor, true);
        offer.map_or(Value::Null, |(word, items)| {
            let mut offer = range_json(source, word);
            offer["items"] = json!(items);
            offer
        })
    }

    /// The `markdown` that explains the name or the keyword at a place, with the name's `range`,
    /// or null. The path may be that of a standard file, as an [`outline`](Self::outline) gives it.
    pub fn hover(&self, path: &str, line: usize, column: usize) -> Value {
        let Some(index) = Index::new(&self.context(path)) else {
            return Value::Null;
        };
        let source = index.source();
        let found = hover::hover(&index, offset(source, line, column) as u32, BTreeSet::new());
        found.map_or(Value::Null, |found| {
            let range = found.name.map(|span| range_json(source, span.range()));
            json!({ "markdown": found.markdown, "range": range })
        })
    }

    fn context(&self, path: &str) -> Context<'_> {
        Context {
            files: &self.files,
            path: path.to_owned(),
            others: assist::definitions_beside(&self.files, path),
        }
    }
}

/// A place past the end of its line or of the text stands for that end.
fn offset(source: &SourceFile, line: usize, column: usize) -> usize {
    let last = source.position(source.text.len() as u32).line;
    if line > last {
        return source.text.len();
    }
    let range = source.line_range(line.max(1));
    let mut starts = source.text[range.clone()].char_indices();
    let within = starts.nth(column.saturating_sub(1));
    within.map_or(range.end, |(start, _)| range.start + start)
}

fn range_json(source: &SourceFile, bytes: Range<usize>) -> Value {
    let [start, end] = [bytes.start, bytes.end].map(|offset| source.position(offset as u32));
    json!({
        "line": start.line,
        "column": start.column,
        "end_line": end.line,
        "end_column": end.column,
    })
}
