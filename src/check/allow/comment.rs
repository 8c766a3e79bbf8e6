//! Writes the comment that allows a finding.

use std::ops::Range;

use super::{MARKER, is_fatal, item_at, yaml};
use crate::diagnostic::{Diagnostic, Edit, Fix};
use crate::load::Content;
use crate::source::{SourceFile, Sources, Span};
use crate::syntax;

/// Fixes that allow a finding's rule for its item, where a comment can stand, and for its file.
pub fn allowing(diagnostic: &Diagnostic, sources: &Sources) -> Vec<Fix> {
    let Diagnostic { rule, span, .. } = *diagnostic;
    let source = &sources[span.file];
    let content = Content::of(&source.name, None);
    if content == Content::Tasks || is_fatal(diagnostic) {
        return Vec::new();
    }
    let line_break = if source.text.contains("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let above = |start: usize, indent: &str, verb: &str| Edit {
        span: Span::new(span.file, start..start),
        text: format!("{indent}# {MARKER} {verb} {rule}{line_break}"),
    };
    let for_item = enclosing_lines(source, span)
        .map(|(start, indent)| above(start, indent, "allow"))
        .find(|edit| covers(edit, span, source, content));
    let edits = [
        ("here", for_item),
        ("in this file", Some(above(0, "", "allow-file"))),
    ];
    let fixes = edits.into_iter().filter_map(|(reach, edit)| {
        Some(Fix {
            title: format!("allow `{rule}` {reach}"),
            edits: vec![edit?],
            safe: false,
        })
    });
    fixes.collect()
}

/// The word at an offset, which may be empty, if a rule's name belongs there.
pub fn rule_name_at(text: &str, offset: usize) -> Option<Range<usize>> {
    let is_letter = |character: char| character.is_alphanumeric() || character == '-';
    let before = text[..offset].trim_end_matches(is_letter);
    let after = text[offset..].trim_start_matches(is_letter);
    let (_, comment) = before.rsplit(['\n', '\r']).next()?.split_once('#')?;
    let directive = comment.trim_start().strip_prefix(MARKER)?;
    let is_listed = directive.trim_start().starts_with("allow") && !directive.contains(" --");
    is_listed.then_some(before.len()..text.len() - after.len())
}

/// The start and the indentation of a span's line, then of each above that is indented less.
fn enclosing_lines(source: &SourceFile, span: Span) -> impl Iterator<Item = (usize, &str)> {
    let mut least = usize::MAX;
    let numbers = (1..=source.position(span.start).line).rev();
    numbers.filter_map(move |number| {
        let range = source.line_range(number);
        let line = &source.text[range.clone()];
        let indent = line.find(|character: char| !character.is_whitespace())?;
        (indent < least).then(|| {
            least = indent;
            (range.start, &line[..indent])
        })
    })
}

/// Whether the line is read as a comment about the span, and not as part of a long text.
fn covers(edit: &Edit, span: Span, source: &SourceFile, content: Content) -> bool {
    let inserted = edit.span.range().start..edit.span.range().start + edit.text.len();
    let mut text = source.text.clone();
    text.insert_str(inserted.start, &edit.text);
    let mut sources = Sources::default();
    let file = sources.add("", text);
    let edited = &sources[file];
    let yaml_value = |text| serde_yaml::from_str::<serde_yaml::Value>(text).ok();
    let comments = match content {
        Content::Wf => syntax::comments(file, &edited.text),
        _ if yaml_value(&edited.text) != yaml_value(&source.text) => return false,
        _ => yaml::comments(file, edited),
    };
    let moved = span.range().start + inserted.len();
    comments.iter().any(|comment| {
        inserted.contains(&comment.span.range().start)
            && item_at(edited, comment.span).contains(&moved)
    })
}
