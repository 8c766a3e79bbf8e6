//! Runs `check` on each open file, and keeps the editor's list of findings current.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::rc::Rc;

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{
    DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams, Url,
};

use super::places::Places;
use super::transport;
use super::workspace::{Workspace, key, path_of};
use crate::assist::is_ours;
use crate::check::{self, Finding};
use crate::diagnostic::{Diagnostic, Related, Severity};
use crate::load::{Content, STANDARD_PREFIX};
use crate::source::{FileId, Sources, Span};
use crate::syntax::editing;

/// Editors grow slow with more marks than this, and nobody reads them.
const MARKS_MAX: usize = 1_000;
const RELATED_MAX: usize = 20;

#[derive(Default)]
pub struct Diagnostics {
    /// By the open file that was checked.
    checks: BTreeMap<Url, Check>,
    /// The files that are to be checked again, or forgotten if they were closed.
    stale: BTreeSet<Url>,
    published: BTreeMap<Url, Vec<lsp_types::Diagnostic>>,
}

struct Check {
    /// The keys of the files on which the result depends.
    touched: BTreeSet<String>,
    /// Some may lie in the files that the checked file uses.
    marks: Vec<Mark>,
}

/// A finding as the editor shows it.
pub struct Mark {
    pub uri: Url,
    pub shown: lsp_types::Diagnostic,
    /// Its span is the marked place, except that a finding in a standard file is marked elsewhere.
    pub diagnostic: Diagnostic,
    pub sources: Rc<Sources>,
}

impl Diagnostics {
    pub fn is_stale(&self) -> bool {
        !self.stale.is_empty()
    }

    pub fn note_changes(&mut self, changed: &[Url], workspace: &Workspace) {
        for uri in changed {
            let key = key(&path_of(uri));
            let readers = self
                .checks
                .iter()
                .filter(|(_, it)| it.touched.contains(&key));
            self.stale.extend(readers.map(|(uri, _)| uri.clone()));
            self.stale
                .extend(workspace.buffer(&key).map(|it| it.uri.clone()));
        }
    }

    /// Two open files can lead to one finding, which is then given once.
    pub fn marks_in(&self, uri: &Url) -> impl Iterator<Item = &Mark> {
        let mut seen = BTreeSet::new();
        let marks = self.checks.values().flat_map(|check| &check.marks);
        marks.filter(move |mark| {
            let Diagnostic { rule, message, .. } = &mark.diagnostic;
            mark.uri == *uri && seen.insert((mark.shown.range.start, rule, message))
        })
    }

    pub fn refresh(&mut self, workspace: &Workspace) -> io::Result<()> {
        let mut checked = BTreeSet::new();
        while let Some(uri) = self.stale.pop_first() {
            self.checks.remove(&uri);
            if workspace.buffers().any(|buffer| buffer.uri == uri) {
                self.checks.insert(uri.clone(), check(workspace, &uri));
                checked.insert(uri);
            }
        }
        let marks = self.checks.values().flat_map(|check| &check.marks);
        let marked = marks.map(|mark| &mark.uri).chain(self.published.keys());
        let uris: BTreeSet<_> = marked.chain(&checked).cloned().collect();
        for uri in uris {
            let diagnostics: Vec<_> = self.marks_in(&uri).map(|it| it.shown.clone()).collect();
            let before = self.published.remove(&uri).unwrap_or_default();
            if !diagnostics.is_empty() {
                self.published.insert(uri.clone(), diagnostics.clone());
            }
            // An editor moves its marks along with an edit, so it needs even the same ones again.
            if diagnostics != before || checked.contains(&uri) {
                let version = workspace.buffer(&path_of(&uri)).map(|it| it.version);
                let params = PublishDiagnosticsParams::new(uri, diagnostics, version);
                transport::notify::<PublishDiagnostics>(params)?;
            }
        }
        Ok(())
    }
}

fn check(workspace: &Workspace, uri: &Url) -> Check {
    let (view, path) = (workspace.view(), workspace.name_of(uri));
    let is_checked = !path.starts_with(STANDARD_PREFIX) && is_ours(&view, &path);
    let run = || {
        check::each_place(
            &view,
            std::slice::from_ref(&path),
            &check::Options::default(),
        )
    };
    let mut marks = Vec::new();
    if let Some(Ok(report)) = is_checked.then(run) {
        let sources = Rc::new(report.sources);
        let converter = Converter {
            places: Places::new(workspace, &sources),
            own: sources
                .find(|source| source.name == path)
                .unwrap_or_default(),
            sources: &sources,
        };
        let mut findings = report.findings;
        findings.sort_by_key(|finding| finding.diagnostic.severity);
        marks.extend(
            findings
                .iter()
                .filter_map(|it| converter.mark(it))
                .take(MARKS_MAX),
        );
    }
    let mut touched = view.touched.into_inner();
    touched.insert(key(&path_of(uri)));
    Check { touched, marks }
}

struct Converter<'a> {
    places: Places<'a>,
    sources: &'a Rc<Sources>,
    /// The file that was checked.
    own: FileId,
}

impl Converter<'_> {
    fn mark(&self, finding: &Finding) -> Option<Mark> {
        let mut diagnostic = finding.diagnostic.clone();
        diagnostic.related.truncate(RELATED_MAX);
        let mut span = diagnostic.span;
        if self.is_standard(span) {
            let message = "it shows here, in the standard library".to_owned();
            diagnostic.related.insert(0, Related { span, message });
            span = self.nearest_own_span(finding);
        }
        let location = self.places.location(span)?;
        let related = diagnostic.related.iter().filter_map(|related| {
            Some(DiagnosticRelatedInformation {
                location: self.places.location(related.span)?,
                message: related.message.clone(),
            })
        });
        let shown = lsp_types::Diagnostic {
            range: location.range,
            severity: Some(match diagnostic.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Note => DiagnosticSeverity::INFORMATION,
            }),
            code: Some(NumberOrString::String(diagnostic.rule.to_owned())),
            source: Some("flowlock".to_owned()),
            message: message(&diagnostic, finding),
            related_information: Some(related.collect()),
            ..Default::default()
        };
        let (uri, sources) = (location.uri, Rc::clone(self.sources));
        Some(Mark {
            uri,
            shown,
            diagnostic,
            sources,
        })
    }

    fn is_standard(&self, span: Span) -> bool {
        self.sources[span.file].name.starts_with(STANDARD_PREFIX)
    }

    /// The place in the checked file that has most to do with a finding in the standard library.
    fn nearest_own_span(&self, finding: &Finding) -> Span {
        let mut related = finding.diagnostic.related.iter().map(|it| it.span);
        let named = || {
            let source = &self.sources[self.own];
            let is_wf = Content::of(&source.name, None) == Content::Wf;
            let names = finding.combination.as_ref().filter(|_| is_wf)?;
            let name = names.overlays.last().unwrap_or(&names.workflow);
            let mut mentions = editing::sketch(self.own, &source.text).mentions.into_iter();
            let mention = mentions.find(|it| it.sort.is_definition() && it.name.value == *name)?;
            Some(mention.name.span)
        };
        let nearest = related.find(|span| span.file == self.own).or_else(named);
        nearest.unwrap_or(Span::new(self.own, 0..0))
    }
}

fn message(diagnostic: &Diagnostic, finding: &Finding) -> String {
    let mut lines = vec![diagnostic.message.clone()];
    lines.extend(diagnostic.label.clone());
    lines.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    if let Some(names) = finding
        .combination
        .as_ref()
        .filter(|it| !it.overlays.is_empty())
    {
        let overlays = names.overlays.join("`, `");
        lines.push(format!("in: `{}` with `{overlays}`", names.workflow));
    }
    lines.join("\n")
}
