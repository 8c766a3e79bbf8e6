//! Findings that the author has chosen not to hear of, by a flag or by a comment.

mod comment;
mod layers;
mod yaml;

use std::collections::BTreeMap;
use std::ops::Range;

pub use self::comment::{allowing, rule_name_at};
use super::Finding;
use crate::diagnostic::{Diagnostic, Severity, nearest};
use crate::lint;
use crate::load::{Content, Library};
use crate::source::{FileId, SourceFile, Sources, Span, Spanned};
use crate::syntax::{self, MARKER};
use crate::typo::Typo;

/// After an error of one of these, there is no telling what the file means.
const FATAL_RULES: [&str; 6] = [
    "syntax",
    "unknown-name",
    "duplicate-name",
    "invalid-definition",
    "limit-exceeded",
    "unreadable-file",
];

/// Whether it is an error that cannot be allowed.
pub fn is_fatal(diagnostic: &Diagnostic) -> bool {
    diagnostic.is_error() && FATAL_RULES.contains(&diagnostic.rule)
}

/// The rule of that name, or a message that suggests the nearest.
pub fn rule(name: &str) -> Result<&'static lint::Rule, String> {
    lint::find(name).ok_or_else(|| format!("there is no rule `{name}`: {}", advice(name)))
}

fn advice(name: &str) -> String {
    match nearest(name, lint::all_rules().map(|rule| rule.name)) {
        Some(close) => format!("did you mean `{close}`?"),
        None => "`flowlock explain` lists the rules".to_owned(),
    }
}

pub struct Allowances<'a> {
    everywhere: &'a [&'static str],
    /// For each file and rule, ranges of bytes that are sorted and do not overlap.
    ranges: BTreeMap<(FileId, &'static str), Vec<Range<usize>>>,
    /// The standard files whose comments have not been read.
    unread: Vec<FileId>,
}

impl<'a> Allowances<'a> {
    /// Reads the comments of the user's files, and warns of those that make no sense.
    pub fn new(everywhere: &'a [&'static str], library: &mut Library) -> Self {
        let mut allowances = Self {
            everywhere,
            ranges: BTreeMap::new(),
            unread: Vec::new(),
        };
        let mut warnings = Vec::new();
        for (file, content) in library.documents.contents() {
            if library.documents.is_standard(file) {
                allowances.unread.push(file);
            } else {
                allowances.read(&library.documents.sources, file, content, &mut warnings);
            }
        }
        allowances.ranges.values_mut().for_each(merge);
        library.problems.diagnostics.extend(warnings);
        allowances
    }

    /// Reads the comments of the standard files that have a finding. Reading them all would be a
    /// third of the work of a small check.
    pub fn read_standard_files(&mut self, findings: &[Finding], sources: &Sources) {
        for file in std::mem::take(&mut self.unread) {
            if findings.iter().any(|it| it.diagnostic.span.file == file) {
                self.read(sources, file, Content::Wf, &mut Vec::new());
            }
        }
        self.ranges.values_mut().for_each(merge);
    }

    /// The comments of one file. Their mistakes are left to [`Self::new`].
    fn of_file(library: &Library, file: FileId) -> Self {
        let mut allowances = Self {
            everywhere: &[],
            ranges: BTreeMap::new(),
            unread: Vec::new(),
        };
        let content = library.documents.get(file).content;
        allowances.read(&library.documents.sources, file, content, &mut Vec::new());
        allowances.ranges.values_mut().for_each(merge);
        allowances
    }

    fn read(
        &mut self,
        sources: &Sources,
        file: FileId,
        content: Content,
        warnings: &mut Vec<Diagnostic>,
    ) {
        let source = &sources[file];
        let comments = match content {
            Content::Tasks => return,
            _ if !source.text.contains(MARKER) => return,
            Content::Wf => syntax::comments(file, &source.text),
            _ => yaml::comments(file, source),
        };
        // Comments in a row are about the same item, which is then measured only once.
        let mut item = 0..0;
        for comment in &comments {
            let Some((reach, rules)) = directive(comment, warnings) else {
                continue;
            };
            let range = match reach {
                Reach::File => 0..usize::MAX,
                Reach::Item if comment.span.range().end <= item.start => item.clone(),
                Reach::Item => {
                    item = item_at(source, comment.span);
                    item.clone()
                }
            };
            for rule in rules {
                let ranges = self.ranges.entry((file, rule)).or_default();
                ranges.push(range.clone());
            }
        }
    }

    pub fn allow(&self, diagnostic: &Diagnostic) -> bool {
        let is_by_flag = self.everywhere.contains(&diagnostic.rule) && !is_fatal(diagnostic);
        is_by_flag || self.by_comment(diagnostic)
    }

    pub fn by_comment(&self, diagnostic: &Diagnostic) -> bool {
        !is_fatal(diagnostic) && self.covers(diagnostic.rule, diagnostic.span)
    }

    fn covers(&self, rule: &'static str, span: Span) -> bool {
        let start = span.range().start;
        let ranges = self
            .ranges
            .get(&(span.file, rule))
            .map_or(&[][..], Vec::as_slice);
        let next = ranges.get(ranges.partition_point(|range| range.end <= start));
        next.is_some_and(|range| range.contains(&start))
    }
}

fn merge(ranges: &mut Vec<Range<usize>>) {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
}

enum Reach {
    Item,
    File,
}

/// Reads `flowlock: allow RULE, RULE -- reason`, or the same with `allow-file`.
fn directive(
    comment: &Spanned<String>,
    warnings: &mut Vec<Diagnostic>,
) -> Option<(Reach, Vec<&'static str>)> {
    let text = comment.value.strip_prefix(MARKER)?;
    let text = text
        .split_once(" --")
        .map_or(text, |(before, _reason)| before);
    let words = text.split(|c: char| c == ',' || c.is_whitespace());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mut warn = |rule, subject: &str, message: String, help: String| {
        let warning = Diagnostic::error(rule, comment.span, message).severity(Severity::Warning);
        let typo = Typo::among(subject, lint::RULES.iter().map(|rule| rule.name));
        warnings.push(warning.subject(subject).help(help).typo(typo));
    };
    let reach = match words[..] {
        ["allow", _, ..] => Reach::Item,
        ["allow-file", _, ..] => Reach::File,
        _ => {
            let help = format!("write `# {MARKER} allow RULE` or `# {MARKER} allow-file RULE`");
            warn("syntax", "", "this comment allows nothing".to_owned(), help);
            return None;
        }
    };
    let mut rules = Vec::new();
    for &name in &words[1..] {
        let Some(rule) = lint::find(name) else {
            warn(
                "unknown-name",
                name,
                format!("there is no rule `{name}`"),
                advice(name),
            );
            continue;
        };
        rules.push(rule.name);
    }
    Some((reach, rules))
}

/// The item that a comment is about: the line that it ends, or else the next line with something
/// on it, and with either the lines below that are indented further.
fn item_at(source: &SourceFile, comment: Span) -> Range<usize> {
    let lines = source.lines_from(source.position(comment.start).line);
    let lines = lines.map(|(start, line)| (start..start + line.len(), line));
    let mut lines = lines.filter(|(_, line)| line.trim().chars().next().is_some_and(|c| c != '#'));
    let Some((mut item, first)) = lines.next() else {
        return 0..0;
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_entry = |line: &str| line.trim_start().starts_with("- ");
    for (range, line) in lines {
        // YAML lets a key's list stand at the key's own indentation.
        let is_own_list = indent(line) == indent(first) && is_entry(line) && !is_entry(first);
        if indent(line) <= indent(first) && !is_own_list {
            break;
        }
        item.end = range.end;
    }
    item
}
