//! What went wrong in each row, and the steps that lead there.

use super::markup::{each, escape, scrolling, sentence};
use crate::compare::Row;
use crate::replay::Playback;
use crate::report::plain;
use crate::report::runs::comparison_parts::{findings, row_name};
use crate::report::runs::story::Story;
use crate::report::runs::{Tone, name, some_of};
use crate::simulate::Finding;

/// The most stories on one page.
const STORIES_MAX: usize = 24;

pub fn violations(rows: &[&Row]) -> String {
    let mut room = STORIES_MAX;
    let mut clean = Vec::new();
    let mut markup = String::new();
    for row in rows {
        match findings_of(row) {
            Some(findings) => {
                let title = escape(&row_name(&row.entry));
                let stories = stories(row, &mut room);
                markup +=
                    &format!("<div class=\"card\"><h3>{title}</h3>\n{findings}{stories}</div>\n");
            }
            None => clean.push(row),
        }
    }
    let place = match (clean.len(), rows.len()) {
        (0, _) => return markup,
        (_, 1) => String::new(),
        (clean, all) if clean == all => " in any row".to_owned(),
        _ => format!(
            " for {}",
            some_of(clean.iter().map(|row| row_name(&row.entry)))
        ),
    };
    format!(
        "{markup}<p><span class=\"good\">No violation found{}.</span> Runs are samples: only \
         <code>flowlock verify</code> can rule one out.</p>\n",
        escape(&place)
    )
}

fn findings_of(row: &Row) -> Option<String> {
    let findings = findings(row);
    let runs = findings.chunk_by(|one, next| one.command == next.command);
    let items = each(runs, |same_run| {
        let texts = each(same_run, |finding| {
            let class = if matches!(finding.tone, Tone::Bad) {
                "bad"
            } else {
                "unsure"
            };
            format!(
                "<span class=\"{class}\">{}</span><br>",
                sentence(&finding.text)
            )
        });
        let command = escape(&plain(&same_run[0].command));
        format!("<p>{texts}<code>{command}</code></p>")
    });
    (!findings.is_empty()).then_some(items)
}

fn stories(row: &Row, room: &mut usize) -> String {
    let violations = &row.simulation.violations;
    let told = violations.len().min(*room);
    *room -= told;
    let stories = violations.values().take(told).enumerate();
    let mut markup = each(stories, |(index, finding)| story(row, finding, index == 0));
    if told < violations.len() {
        markup +=
            "<p>Left out for lack of room: counterexamples that the commands above print.</p>\n";
    }
    markup
}

fn story(row: &Row, finding: &Finding, is_open: bool) -> String {
    let setup = &row.entry.setup;
    let example = &finding.counterexample;
    let (property, seed) = (example.property, finding.occurrence.first_seed);
    let playback = Playback::of(setup, example.all_steps());
    let steps = escape(&Story::new(&playback, Some(property)).text());
    let title = format!("How {} is violated", name(setup.property_name(property)));
    format!(
        "<details class=\"story\"{}><summary>{} <span>seed {seed}, without the steps that do not \
         matter</span></summary>\n{}</details>",
        if is_open { " open" } else { "" },
        escape(&title),
        scrolling(&title, &format!("<pre>{steps}</pre>"))
    )
}
