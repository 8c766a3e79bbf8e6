//! The report of `simulate`.

use serde_json::{Map, Value, json};

use super::columns::{Align, columns};
use super::story::Story;
use super::{Tone, assumptions, command, grouped, many, paint};
use crate::engine::Setup;
use crate::expect::{self, Judged};
use crate::load::Request;
use crate::model::{Keyword, Metric, Property};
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
        let seeds = match runs {
            1 => format!("seed {seed}"),
            _ => format!("seeds {seed} to {}", seed.wrapping_add(runs - 1)),
        };
        let heading = |text: &str| paint(style, Tone::Heading, text);
        let title = format!(
            "{}{}, {seeds}",
            assumptions::title(self.setup),
            many(runs, "simulated run")
        );
        let mut sections = vec![
            format!("{}\n", heading(&title)),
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
        let judged = expect::of_simulation(self.setup, self.simulation);
        if !judged.is_empty() {
            sections.push(format!(
                "{}\n{}",
                heading("Expectations"),
                expectations_text(&judged, style)
            ));
        }
        sections.extend(
            self.simulation
                .violations
                .values()
                .map(|finding| self.story(finding, style)),
        );
        sections.join("\n")
    }

    pub fn json(&self) -> Value {
        let simulation = self.simulation;
        let properties: Map<_, _> = Property::ALL
            .iter()
            .map(|&property| (property.to_string(), self.property_json(property)))
            .collect();
        json!({
            "format": JSON_FORMAT,
            "runs": simulation.runs,
            "seed": simulation.seed,
            "setup": assumptions::json(self.setup),
            "properties": properties,
            "inconclusive": {
                "runs": simulation.cut_short.map_or(0, |cut| cut.runs),
                "first_seed": simulation.cut_short.map(|cut| cut.first_seed),
            },
            "metrics": simulation.metrics,
            "expectations": expect::of_simulation(self.setup, simulation),
        })
    }

    fn property_json(&self, property: Property) -> Value {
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
        let mut rows = vec![
            ["", "mean", "± 95%", "median", "p95"]
                .map(str::to_owned)
                .to_vec(),
        ];
        for (&metric, estimate) in &self.simulation.metrics {
            let figures = [estimate.mean, estimate.ci95, estimate.p50, estimate.p95];
            let cells = figures.map(|figure| format!("{figure:.*}", decimals(metric)));
            rows.push([vec![metric.to_string()], cells.to_vec()].concat());
        }
        let unfinished = self.simulation.violations.contains_key(&Property::Finishes)
            || self.simulation.cut_short.is_some();
        rows.extend(unfinished.then(|| {
            vec![
                "Some runs did not finish, so `wall_clock_s` is not the time that the work takes."
                    .to_owned(),
            ]
        }));
        columns(
            &rows,
            &[
                Align::Left,
                Align::Right,
                Align::Right,
                Align::Right,
                Align::Right,
            ],
        )
    }

    fn properties(&self, style: Style) -> String {
        let Simulation {
            runs, cut_short, ..
        } = *self.simulation;
        let verdict = |property| match (self.simulation.violations.get(&property), cut_short) {
            (Some(finding), _) => {
                let count = grouped(finding.occurrence.runs);
                paint(
                    style,
                    Tone::Bad,
                    &format!("violated in {count} of {}", many(runs, "run")),
                )
            }
            (None, Some(_)) => paint(style, Tone::Unsure, "inconclusive"),
            (None, None) => paint(style, Tone::Good, "no violation found"),
        };
        let mut rows: Vec<_> = Property::ALL
            .iter()
            .map(|&property| vec![property.to_string(), verdict(property)])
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

    fn story(&self, finding: &Finding, style: Style) -> String {
        let (property, seed) = (
            finding.counterexample.property,
            finding.occurrence.first_seed,
        );
        let playback = Playback::of(self.setup, finding.counterexample.all_steps());
        let heading = format!(
            "How {property} is violated (seed {seed}, without the steps that do not matter)"
        );
        let story = Story::new(&playback, Some(property)).text();
        format!(
            "{}\n{story}\n  To reproduce it:\n  {}\n",
            paint(style, Tone::Heading, &heading),
            plain(&self.reproduce(seed))
        )
    }

    fn reproduce(&self, seed: u64) -> String {
        command("simulate", self.request, &format!("--seed {seed} --runs 1"))
    }
}

fn decimals(metric: Metric) -> usize {
    match metric {
        Metric::WallClock => 1,
        Metric::TasksFinished | Metric::DoubleClaims | Metric::Refusals => 2,
        Metric::CoordinationOverhead | Metric::ReworkRate => 3,
    }
}

fn expectations_text(judged: &[Judged], style: Style) -> String {
    let row = |judged: &Judged| {
        let outcome = match judged.met {
            Some(true) => paint(style, Tone::Good, "met"),
            Some(false) => paint(style, Tone::Bad, &format!("not met: {}", judged.found)),
            None => paint(style, Tone::Unsure, "inconclusive"),
        };
        vec![plain(&judged.expectation).into_owned(), outcome]
    };
    columns(&judged.iter().map(row).collect::<Vec<_>>(), &[])
}
