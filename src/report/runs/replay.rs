//! The report of `replay`, for a trace of our own.

use serde_json::{Value, json};

use super::story::Story;
use super::{Tone, assumptions, many, paint};
use crate::engine::PropertyId;
use crate::replay::Playback;
use crate::report::{JSON_FORMAT, Style, one_line, plain};
use crate::trace::{Difference, Divergence};

pub struct Report<'a> {
    pub path: &'a str,
    pub playback: &'a Playback<'a>,
    /// The property that the trace was stored for.
    pub violates: Option<PropertyId>,
    pub divergence: Option<&'a Divergence>,
}

impl Report<'_> {
    pub fn text(&self, style: Style) -> String {
        let heading = |text: &str| paint(style, Tone::Heading, text);
        let steps = many(self.playback.played.len() as u64, "step");
        let verdict = match (self.divergence, self.violates) {
            (Some(divergence), _) => {
                let place = format!(
                    "{}:{}: the trace diverges",
                    plain(self.path),
                    divergence.line
                );
                let lines = explanation(&divergence.difference).into_iter();
                let lines: String = lines
                    .map(|line| format!("\n  {}", one_line(&line, 400)))
                    .collect();
                paint(style, Tone::Bad, &place) + &lines
            }
            (None, Some(property)) => format!(
                "Replayed {steps} without a difference. As recorded, they violate {}.",
                plain(self.playback.setup.property_name(property))
            ),
            (None, None) => format!("Replayed {steps} without a difference."),
        };
        let story = Some(self.story())
            .filter(|_| self.divergence.is_none() || !self.playback.played.is_empty());
        let story = story.map_or_else(String::new, |story| {
            format!("{}\n{}\n", heading("Steps"), story.text())
        });
        format!(
            "{}\n{}\n{story}{verdict}\n",
            heading("Assumptions"),
            assumptions::text(self.playback.setup, false)
        )
    }

    pub fn json(&self) -> Value {
        json!({
            "format": JSON_FORMAT,
            "steps": self.playback.played.len(),
            "diverged_at": self.divergence.map(|divergence| divergence.line),
            "difference": self.divergence.map(|divergence| explanation(&divergence.difference).join("\n")),
            "violates": self.violates.filter(|_| self.divergence.is_none()).map(|property| self.playback.setup.property_name(property)),
            "explanation": self.story().ending(),
            "setup": assumptions::json(self.playback.setup),
        })
    }

    fn story(&self) -> Story<'_> {
        Story::new(
            self.playback,
            self.violates.filter(|_| self.divergence.is_none()),
        )
    }
}

fn explanation(difference: &Difference) -> Vec<String> {
    match difference {
        Difference::Impossible { recorded, instead } => vec![
            format!("recorded: {}", json!(recorded)),
            instead.as_ref().map_or_else(
                || "That step cannot be taken at this point.".to_owned(),
                |instead| format!("possible: {}", json!(instead)),
            ),
        ],
        Difference::Effects { recorded, replayed } => {
            vec![
                format!("recorded: {}", json!(recorded)),
                format!("replayed: {}", json!(replayed)),
            ]
        }
        Difference::Length { promised, found } => {
            vec![format!(
                "The header promises {}, and the file has {found}.",
                many(*promised as u64, "step")
            )]
        }
        Difference::NotViolated(property) => vec![format!(
            "The header says that the steps violate {property}, and they do not."
        )],
    }
}
