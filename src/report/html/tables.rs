//! The figures and the assumptions, in words and numbers.

use super::markup::{each, escape, scrolling, sentence};
use crate::compare::Row;
use crate::model::{Keyword, Metric};
use crate::report::runs::comparison_parts::{cautions, figure, figures};
use crate::report::runs::name;

/// A value without a label belongs to the label before it.
pub fn definitions(pairs: &[(impl AsRef<str>, String)]) -> String {
    let items = each(pairs, |(label, value)| {
        let (label, value) = (escape(label.as_ref()), sentence(value));
        if label.is_empty() {
            format!("<dd>{value}</dd>")
        } else {
            format!("<dt>{label}</dt><dd>{value}</dd>")
        }
    });
    format!("<dl>\n{items}</dl>\n")
}

/// A line for each row, and a column for each metric.
pub fn of_comparison(title: &str, rows: &[Row], metrics: &[Metric]) -> String {
    let headings = ["workflow", "agents"].into_iter();
    let headings = headings.chain(metrics.iter().map(|metric| metric.name()));
    let lines = each(rows, |row| {
        let cells = metrics.iter().map(|&metric| mean_cell(row, metric));
        format!(
            "<tr><th scope=\"row\">{}{}</th><td>{}</td>{}</tr>",
            escape(&name(&row.entry.label)),
            flag(row),
            row.entry.agents(),
            cells.collect::<String>()
        )
    });
    table(title, headings, &lines) + &notes(&cautions(rows, metrics))
}

/// A line for each metric.
pub fn of_simulation(row: &Row) -> String {
    let lines = each(&row.simulation.metrics, |(&metric, estimate)| {
        format!(
            "<tr><th scope=\"row\">{metric}</th>{}<td>{}</td><td>{}</td>\
             <td class=\"words\">{}</td></tr>",
            mean_cell(row, metric),
            figure(metric, estimate.p50),
            figure(metric, estimate.p95),
            sentence(metric.meaning())
        )
    });
    let cautions = cautions(std::slice::from_ref(row), Metric::ALL);
    table(
        "Metrics",
        ["metric", "mean", "median", "p95", "meaning"],
        &lines,
    ) + &notes(&cautions)
}

/// The figures of a row that broke a property should not be read without knowing so.
fn flag(row: &Row) -> String {
    match row.simulation.violations.len() {
        0 => String::new(),
        count => format!(" <small class=\"bad\">{count} violated</small>"),
    }
}

fn notes(notes: &[String]) -> String {
    if notes.is_empty() {
        return String::new();
    }
    let items = each(notes, |note| format!("<li>{}</li>", sentence(note)));
    format!("<ul class=\"notes\">\n{items}</ul>\n")
}

fn mean_cell(row: &Row, metric: Metric) -> String {
    let (mean, interval) = figures(row, metric);
    format!("<td>{mean} <small>{interval}</small></td>")
}

fn table<'a>(title: &str, headings: impl IntoIterator<Item = &'a str>, lines: &str) -> String {
    let headings = each(headings, |text| format!("<th scope=\"col\">{text}</th>"));
    let table =
        format!("<table>\n<thead><tr>\n{headings}</tr></thead>\n<tbody>\n{lines}</tbody></table>");
    scrolling(title, &table)
}
