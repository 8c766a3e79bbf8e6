//! Findings in SARIF 2.1.0, which code scanning services and editors read.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::{Value, json};

use super::{brief, message_lines, summary};
use crate::check::{Finding, Report};
use crate::diagnostic::Fix;
use crate::lint::{self, Rule};
use crate::source::{Sources, Span};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn sarif(report: &Report) -> Value {
    let names: BTreeSet<_> = report
        .findings
        .iter()
        .map(|it| it.diagnostic.rule)
        .collect();
    let rules: Vec<_> = names.into_iter().filter_map(lint::find).collect();
    let results = report
        .findings
        .iter()
        .map(|it| result(it, &rules, &report.sources));
    let summary = json!({
        "level": if report.inconclusive { "warning" } else { "note" },
        "message": message(&summary(report)),
    });
    let remarks = report.coverage.remarks.iter();
    let remarks = remarks.map(|remark| json!({ "level": "note", "message": message(remark) }));
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "flowlock",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.iter().map(|rule| descriptor(rule)).collect::<Value>(),
            }},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": std::iter::once(summary).chain(remarks).collect::<Value>(),
            }],
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Value>(),
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.summary },
        "help": { "text": rule.explanation(), "markdown": rule.explanation() },
        "defaultConfiguration": { "level": rule.severity },
    })
}

fn result(finding: &Finding, rules: &[&Rule], sources: &Sources) -> Value {
    let diagnostic = &finding.diagnostic;
    let related = diagnostic.related.iter().enumerate().map(|(id, related)| {
        json!({
            "id": id,
            "physicalLocation": location(related.span, sources),
            "message": message(&brief(&related.message)),
        })
    });
    let index = rules.iter().position(|rule| rule.name == diagnostic.rule);
    let mut result = json!({
        "ruleId": diagnostic.rule,
        "ruleIndex": index.map_or(json!(-1), Value::from),
        "level": diagnostic.severity,
        "message": message(&message_lines(finding).join("\n")),
        "locations": [{ "physicalLocation": location(diagnostic.span, sources) }],
        "relatedLocations": related.collect::<Value>(),
        "properties": { "subject": diagnostic.subject, "combination": finding.combination },
    });
    if !diagnostic.fixes.is_empty() {
        result["fixes"] = diagnostic.fixes.iter().map(|it| fix(it, sources)).collect();
    }
    result
}

fn fix(fix: &Fix, sources: &Sources) -> Value {
    let by_file = fix
        .edits
        .chunk_by(|one, other| one.span.file == other.span.file);
    let changes = by_file.map(|edits| {
        let replacements = edits.iter().map(|edit| {
            json!({
                "deletedRegion": location(edit.span, sources)["region"],
                "insertedContent": { "text": edit.text },
            })
        });
        json!({
            "artifactLocation": { "uri": uri(&sources[edits[0].span.file].name) },
            "replacements": replacements.collect::<Value>(),
        })
    });
    json!({
        "description": message(&fix.title),
        "artifactChanges": changes.collect::<Value>(),
        "properties": { "safe": fix.safe },
    })
}

/// In a SARIF message, `[text](target)` is a link unless its brackets are escaped.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('[', r"\[").replace(']', r"\]") })
}

fn location(span: Span, sources: &Sources) -> Value {
    let file = &sources[span.file];
    let (start, end) = (file.position(span.start), file.position(span.end));
    json!({
        "artifactLocation": { "uri": uri(&file.name) },
        "region": {
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        },
    })
}

/// A relative path stays relative, so that a service can find it in its own checkout.
fn uri(path: &str) -> String {
    let path = path
        .trim_start_matches("./")
        .replace(std::path::MAIN_SEPARATOR, "/");
    let mut uri = String::from(if path.starts_with('/') { "file://" } else { "" });
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    uri
}
