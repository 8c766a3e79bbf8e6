//! Charts of one metric.
//!
//! Positions across a chart are percentages, so it takes any width while its text keeps its size.

use super::axis::Axis;
use super::markup::{each, escape, sentence};
use crate::compare::{Comparison, Row};
use crate::model::Metric;
use crate::report::runs::comparison_parts::{caveat, figure, figures, is_counted, row_name};
use crate::report::runs::name;
use crate::simulate::Estimate;

struct Bar {
    label: String,
    value: f64,
    /// Half the width of its interval.
    spread: f64,
    text: String,
    is_counted: bool,
}

/// The means of each workflow: as bars or, for several team sizes, as a line against them.
pub fn of_comparison(comparison: &Comparison, metric: Metric) -> String {
    let estimates = comparison.rows.iter().map(|row| estimate(row, metric));
    let axis = Axis::reaching(estimates.map(|it| it.mean + it.ci95).fold(0.0, f64::max));
    if comparison.has_several_sizes() {
        let panels = each(comparison.by_workflow(), |rows| panel(rows, metric, axis));
        let panels = format!("<div class=\"panels\">\n{panels}</div>");
        return card("chart wide", metric, &panels);
    }
    let bars = comparison.rows.iter().map(|row| Bar {
        label: name(&row.entry.label),
        ..mean_bar(row, metric)
    });
    card("chart", metric, &bar_chart(bars, axis))
}

/// The mean of one row, beside its median and 95th percentile.
pub fn of_simulation(row: &Row, metric: Metric) -> String {
    let estimate = estimate(row, metric);
    let percentile = |label: &str, value| Bar {
        label: label.to_owned(),
        value,
        spread: 0.0,
        text: figure(metric, value),
        is_counted: is_counted(row, metric),
    };
    let bars = [
        mean_bar(row, metric),
        percentile("median", estimate.p50),
        percentile("p95", estimate.p95),
    ];
    let axis = Axis::reaching(estimate.p95.max(estimate.mean + estimate.ci95));
    card("chart", metric, &bar_chart(bars, axis))
}

fn estimate(row: &Row, metric: Metric) -> Estimate {
    row.simulation.metrics[&metric]
}

fn cell(row: &Row, metric: Metric) -> String {
    let (mean, interval) = figures(row, metric);
    format!("{mean} {interval}")
}

fn mean_bar(row: &Row, metric: Metric) -> Bar {
    let Estimate { mean, ci95, .. } = estimate(row, metric);
    Bar {
        label: "mean".to_owned(),
        value: mean,
        spread: ci95,
        text: cell(row, metric),
        is_counted: is_counted(row, metric),
    }
}

fn card(class: &str, metric: Metric, chart: &str) -> String {
    format!(
        "<figure class=\"{class}\">\n<figcaption><h3>{metric}</h3><p>{}</p></figcaption>\n{chart}\n</figure>",
        sentence(metric.meaning())
    )
}

fn bar_chart(bars: impl IntoIterator<Item = Bar>, axis: Axis) -> String {
    let bars = each(bars, |bar| {
        let (label, text) = (escape(&bar.label), escape(&bar.text));
        let class = if bar.is_counted { "bar" } else { "bar hollow" };
        format!(
            "<span class=\"name\">{label}</span>\
             <svg height=\"24\" role=\"img\"><title>{label}: {text}</title>\
             <line class=\"grid\" x1=\"50%\" x2=\"50%\" y2=\"24\"/>\
             <line class=\"grid\" x1=\"100%\" x2=\"100%\" y2=\"24\"/>\
             <rect class=\"{class}\" y=\"5\" height=\"14\" width=\"{:.2}%\"/>\
             <line class=\"base\" y2=\"24\"/>{}</svg>\
             <span class=\"value\">{text}</span>",
            axis.percent(bar.value),
            whisker(&bar, axis),
        )
    });
    format!(
        "<div class=\"bars\">\n{bars}<span class=\"ticks\" aria-hidden=\"true\">\
         <span>0</span><span>{}</span></span></div>",
        axis.top
    )
}

fn whisker(bar: &Bar, axis: Axis) -> String {
    if bar.spread == 0.0 {
        return String::new();
    }
    let [low, high] = [-bar.spread, bar.spread].map(|offset| axis.percent(bar.value + offset));
    format!(
        "<g class=\"interval\"><line x1=\"{low:.2}%\" x2=\"{high:.2}%\" y1=\"12\" y2=\"12\"/>\
         <line x1=\"{low:.2}%\" x2=\"{low:.2}%\" y1=\"8\" y2=\"16\"/>\
         <line x1=\"{high:.2}%\" x2=\"{high:.2}%\" y1=\"8\" y2=\"16\"/></g>"
    )
}

/// One workflow against team size. Lines in one frame would hide each other, as many are flat.
fn panel(rows: &[Row], metric: Metric, axis: Axis) -> String {
    const TOP: f64 = 22.0;
    const BASE: f64 = 102.0;
    /// With more points than this, only the first and the last have room for their figures.
    const LABELLED_MAX: usize = 4;
    let x = |index: usize| (index as f64 + 0.5) / rows.len() as f64 * 100.0;
    let y = |value: f64| BASE - axis.percent(value) / 100.0 * (BASE - TOP);
    let mean = |index: usize| estimate(&rows[index], metric).mean;

    let lines = each(1..rows.len(), |index| {
        let (x1, y1, x2, y2) = (x(index - 1), y(mean(index - 1)), x(index), y(mean(index)));
        format!(
            "<line class=\"trend\" x1=\"{x1:.2}%\" y1=\"{y1:.1}\" x2=\"{x2:.2}%\" y2=\"{y2:.1}\"/>"
        )
    });
    let points = each(rows.iter().enumerate(), |(index, row)| {
        let Estimate { mean, ci95, .. } = estimate(row, metric);
        let (x, middle, low, high) = (x(index), y(mean), y(mean - ci95), y(mean + ci95));
        let class = if is_counted(row, metric) {
            "point"
        } else {
            "point hollow"
        };
        let mut marks = format!(
            "<path class=\"interval\" d=\"M-4 {low:.1}h8M0 {low:.1}V{high:.1}M-4 {high:.1}h8\"/>\
             <circle class=\"{class}\" cy=\"{middle:.1}\" r=\"3.5\"/>"
        );
        if rows.len() <= LABELLED_MAX || index == 0 || index == rows.len() - 1 {
            marks += &format!(
                "<text class=\"figure\" y=\"{:.1}\">{}</text><text y=\"118\">{}</text>",
                high - 8.0,
                figure(metric, mean) + caveat(row, metric),
                row.entry.agents()
            );
        }
        let title = escape(&format!("{}: {}", row_name(&row.entry), cell(row, metric)));
        format!("<svg class=\"spot\" x=\"{x:.2}%\"><g><title>{title}</title>{marks}</g></svg>")
    });
    let label = escape(&name(&rows[0].entry.label));
    format!(
        "<div><h4>{label}</h4><svg height=\"136\" role=\"img\">\
         <title>{metric} of {label} against team size, on a scale from 0 to {top}</title>\
         <line class=\"base\" x2=\"100%\" y1=\"{BASE}\" y2=\"{BASE}\"/>\n{lines}{points}\
         <text x=\"50%\" y=\"132\">agents</text></svg></div>",
        top = axis.top
    )
}
