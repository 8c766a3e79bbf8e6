//! The report of `simulate`.

use serde_json::{Map, Value, json};

use super::columns::{Align, columns};
use super::comparison_parts::{interruption, seeds};
use super::figures::{figure, interval, percentiles, telling};
use super::story::Story;
use super::{Tone, assumptions, command, conclusion, counts, grouped, many, name, paint};
use crate::engine::{PropertyId, Setup};
use crate::expect::{self, Judged};
use crate::load::Request;
use crate::model::Metric;
use crate::replay::Playback;
use crate::report::{JSON_FORMAT, Style, plain};
use crate::simulate::{Finding, Simulation};

pub struct Report<'a> {
    pub setup: &'a Setup,
    pub request: &'a Request,
    pub simulation: &'a Simulation,
}

impl Report<'_> {
    pub fn text(&self, style: Style) -> String {
        let Simulation { seed, runs, .. } = *self.simulation;
        let is_clean = self.simulation.violations.is_empty();
        if let Some(sentence) = conclusion::nothing_left(self.setup).filter(|_| is_clean) {
            return sentence + "\n";
        }
        let seeds = seeds(seed, runs);
        let heading = |text: &str| paint(style, Tone::Heading, text);
        let title = format!(
            "{}{}, {seeds}{}",
            assumptions::title(self.setup),
            many(runs, "simulated run"),
            interruption(self.simulation.is_interrupted)
        );
        let mut sections = vec![
            format!("{}\n{}", heading(&title), self.outcome()),
            format!(
                "{}\n{}",
                heading("Assumptions"),
                assumptions::text(self.setup, true)
            ),
            format!(
                "{}\n{}",
                heading("Metrics, which follow from these assumptions and measure no real agents"),
                self.metrics()
            ),
            format!("{}\n{}", heading("Properties"), self.properties(style)),
        ];
        let counts = counts::text(self.setup, self.simulation);
        if !counts.is_empty() {
            sections.insert(
                3,
                format!("{}\n{counts}", heading("Outcomes, actions and strays")),
            );
        }
        let judged = expect::of_simulation(self.setup, self.simulation);
        let expectations = expectations_text(self.setup, &judged, style);
        if !expectations.is_empty() {
            sections.push(format!("{}\n{expectations}", heading("Expectations")));
        }
        let findings: Vec<_> = self.simulation.violations.values().collect();
        let stories = findings.chunk_by(|one, next| continues(self.setup, one, next));
        sections.extend(stories.map(|findings| self.story(findings, style)));
        sections.join("\n")
    }

    pub fn json(&self) -> Value {
        let simulation = self.simulation;
        let properties: Map<_, _> = self
            .setup
            .properties()
            .map(|property| {
                (
                    self.setup.property_name(property).to_owned(),
                    self.property_json(property),
                )
            })
            .collect();
        let mut report = json!({
            "format": JSON_FORMAT,
            "runs": simulation.runs,
            "seed": simulation.seed,
            "interrupted": simulation.is_interrupted,
            "steps": simulation.steps,
            "setup": assumptions::json(self.setup),
            "properties": properties,
            "inconclusive": {
                "runs": simulation.cut_short.map_or(0, |cut| cut.runs),
                "first_seed": simulation.cut_short.map(|cut| cut.first_seed),
            },
            "metrics": simulation.metrics,
            "nothing_to_count": simulation.nothing_to_count,
            "expectations": expect::of_simulation(self.setup, simulation),
            "unjudged_expectations": expect::unjudged(self.setup),
        });
        for (key, value) in counts::json(self.setup, simulation) {
            report[key] = value;
        }
        report
    }

    /// A line for someone who has asked about time or money.
    fn outcome(&self) -> String {
        let terms = self.setup.scenario.terms;
        if terms.deadline.is_none() && terms.rate.is_none() {
            return String::new();
        }
        conclusion::outcome(self.setup, self.simulation).join("\n") + "\n"
    }

    fn property_json(&self, property: PropertyId) -> Value {
        if self.setup.needs_witness(property) {
            let seen = self
                .simulation
                .witnesses
                .get(&property)
                .map_or(0, |seen| seen.runs);
            return json!({ "violations": 0, "first_seed": null, "witnesses": seen });
        }
        let Some(finding) = self.simulation.violations.get(&property) else {
            return json!({ "violations": 0, "first_seed": null });
        };
        let playback = Playback::of(self.setup, finding.counterexample.all_steps());
        let story = Story::new(&playback, Some(property));
        json!({
            "violations": finding.occurrence.runs,
            "first_seed": finding.occurrence.first_seed,
            "reproduce": self.reproduce(finding.occurrence.first_seed),
            "trace": story.steps_json(),
            "explanation": story.ending(),
        })
    }

    fn metrics(&self) -> String {
        let metrics = telling(self.simulation).into_iter();
        let row = |metric: Metric| {
            let estimate = self.simulation.metrics[&metric];
            let mut cells = vec![
                metric.title(),
                figure(metric, estimate.mean),
                interval(metric, self.simulation),
            ];
            cells.extend(percentiles(metric, estimate).into_iter().flatten());
            cells
        };
        let mut rows: Vec<_> = metrics.map(row).collect();
        let mut headings = ["", "mean", "95%", "median", "p95"]
            .map(str::to_owned)
            .to_vec();
        if rows.iter().all(|cells| cells.len() < headings.len()) {
            headings.truncate(2);
        }
        rows.insert(0, headings);
        let unfinished = self
            .simulation
            .violations
            .contains_key(&PropertyId::FINISHES)
            || self.simulation.cut_short.is_some();
        rows.extend(unfinished.then(|| {
            vec![
                "Some runs did not finish, so this is not the time that the work takes.".to_owned(),
            ]
        }));
        columns(
            &rows,
            &[
                Align::Left,
                Align::Right,
                Align::Left,
                Align::Right,
                Align::Right,
            ],
        )
    }

    fn properties(&self, style: Style) -> String {
        let Simulation {
            runs, cut_short, ..
        } = *self.simulation;
        let verdict = |property| match (
            self.simulation.violations.get(&property),
            self.simulation.is_conclusive(),
        ) {
            _ if self.setup.needs_witness(property) => {
                match self.simulation.witnesses.get(&property) {
                    Some(seen) => paint(
                        style,
                        Tone::Good,
                        &format!("seen in {} of {}", grouped(seen.runs), many(runs, "run")),
                    ),
                    None => paint(
                        style,
                        Tone::Unsure,
                        "never seen: `verify` can tell whether it is possible",
                    ),
                }
            }
            (Some(finding), _) => {
                let count = grouped(finding.occurrence.runs);
                paint(
                    style,
                    Tone::Bad,
                    &format!("violated in {count} of {}", many(runs, "run")),
                )
            }
            (None, false) => paint(style, Tone::Unsure, "inconclusive"),
            (None, true) => paint(style, Tone::Good, "no violation found"),
        };
        let mut rows: Vec<_> = self
            .setup
            .properties()
            .map(|property| vec![name(self.setup.property_name(property)), verdict(property)])
            .collect();
        rows.extend(cut_short.map(|cut| {
            let again = self.reproduce(cut.first_seed);
            vec![format!(
                "{} reached the limit on steps. The first: {}",
                many(cut.runs, "run"),
                plain(&again)
            )]
        }));
        columns(&rows, &[])
    }

    /// Tells the first finding, and then how each of the others follows from it.
    fn story(&self, findings: &[&Finding], style: Style) -> String {
        let (property, seed) = (
            findings[0].counterexample.property,
            findings[0].occurrence.first_seed,
        );
        let title = name(self.setup.property_name(property));
        let heading =
            format!("How {title} is violated (seed {seed}, without the steps that do not matter)");
        let mut text = paint(style, Tone::Heading, &heading) + "\n";
        for (index, finding) in findings.iter().enumerate() {
            let example = &finding.counterexample;
            let playback = Playback::of(self.setup, example.all_steps());
            let story = Story::new(&playback, Some(example.property));
            if index == 0 {
                text += &story.text();
            } else {
                let later = many(
                    (example.steps.len() - findings[0].counterexample.steps.len()) as u64,
                    "step",
                );
                let title = name(self.setup.property_name(example.property));
                text += &format!(
                    "  After {later} more, {title} is violated too: {}\n",
                    story.ending().join(" ")
                );
            }
        }
        format!(
            "{text}\n  To reproduce it:\n  {}\n",
            plain(&self.reproduce(seed))
        )
    }

    fn reproduce(&self, seed: u64) -> String {
        command("simulate", self.request, &format!("--seed {seed} --runs 1"))
    }
}

/// Whether one finding is only the next chapter of another.
fn continues(setup: &Setup, one: &Finding, next: &Finding) -> bool {
    one.occurrence.first_seed == next.occurrence.first_seed
        && [one, next]
            .iter()
            .all(|finding| !setup.is_goal(finding.counterexample.property))
        && next
            .counterexample
            .steps
            .starts_with(&one.counterexample.steps)
}

pub(super) fn expectations_text(setup: &Setup, judged: &[Judged], style: Style) -> String {
    let row = |judged: &Judged| {
        let outcome = match judged.met {
            Some(true) => paint(style, Tone::Good, "met"),
            Some(false) => paint(style, Tone::Bad, &judged.shortfall()),
            None => paint(style, Tone::Unsure, "inconclusive"),
        };
        vec![plain(&judged.expectation).into_owned(), outcome]
    };
    let unjudged = expect::unjudged(setup).into_iter().map(|expectation| {
        let outcome = paint(style, Tone::Unsure, "not judged: a flag changes the setup");
        vec![plain(&expectation).into_owned(), outcome]
    });
    let rows: Vec<_> = judged.iter().map(row).chain(unjudged).collect();
    columns(&rows, &[])
}
