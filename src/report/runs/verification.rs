//! The report of `verify`.

use serde_json::{Map, Value, json};

use super::columns::columns;
use super::routes::{self, Warnings};
use super::simulation::expectations_text;
use super::story::Story;
use super::verification_scope::Scope;
use super::{Tone, assumptions, caveats, command, many, name, paint, quoted};
use crate::engine::{PropertyId, Setup};
use crate::expect;
use crate::load::Request;
use crate::model::Verdict;
use crate::replay::{Counterexample, Playback};
use crate::report::{JSON_FORMAT, Style, plain};
use crate::timing::Timeouts;
use crate::verify::{AnyRoutes, Caveat, Conclusion, End, Verification};

pub struct Report<'a> {
    pub setup: &'a Setup,
    pub request: &'a Request,
    pub verification: &'a Verification,
    pub any_routes: Option<&'a AnyRoutes>,
}

impl Report<'_> {
    pub fn text(&self, style: Style) -> String {
        let (setup, scope) = (self.setup, self.scope());
        let section = |heading: &str, body: String| {
            (!body.is_empty()).then(|| format!("{}\n{body}", paint(style, Tone::Heading, heading)))
        };
        let lines = |lines: Vec<String>| lines.iter().map(|line| format!("  {line}\n")).collect();
        let title = format!("{}{}", assumptions::title(setup), self.summary());
        let judged = expect::of_verification(setup, self.verification);
        let untaken =
            routes::untaken_text(setup, &self.verification.untaken).filter(|_| !setup.agents_stray);
        let reach: String = untaken
            .into_iter()
            .chain(self.warnings().summary())
            .map(|line| line + "\n")
            .collect();
        let sections = [
            Some(paint(style, Tone::Heading, &title) + "\n" + &reach),
            section("Bounds", assumptions::text(setup, false)),
            section("Search", scope.text()),
            section("Properties", self.properties(style)),
            section("Timing", lines(self.caveats().collect())),
            section("Never put to the test", lines(scope.unfired())),
            section("Expectations", expectations_text(setup, &judged, style)),
            section("To get a verdict", lines(scope.advice())),
        ];
        let stories = self.verification.conclusions.values();
        let stories = stories.map(|conclusion| self.story(conclusion, style));
        let all: Vec<_> = sections
            .into_iter()
            .chain(stories)
            .flatten()
            .chain(self.warnings().stories(style))
            .collect();
        all.join("\n")
    }

    pub fn json(&self) -> Value {
        let (setup, verification, scope) = (self.setup, self.verification, self.scope());
        let property = |(&property, conclusion)| {
            let name = setup.property_name(property).to_owned();
            let mut fields = self.property_json(conclusion);
            if let Some(caveat) = self.caveat(property) {
                fields["caveat"] = json!(caveat);
            }
            (name, fields)
        };
        json!({
            "format": JSON_FORMAT,
            "states": verification.states,
            "moves": verification.moves,
            "depth": verification.depth,
            "complete": verification.end == End::Complete,
            "limit": scope.limit_json(),
            "reductions": scope.reductions(),
            "timeouts": verification.timeouts,
            "setup": assumptions::json(setup),
            "properties": verification.conclusions.iter().map(property).collect::<Map<_, _>>(),
            "never_fired": verification.unfired.as_ref().map(|_| scope.unfired()),
            "exits_never_taken": verification.unfired.as_ref().map(|_| routes::untaken_json(setup, &verification.untaken)),
            "any_routes": self.warnings().search_json(),
            "warnings": self.warnings().json(),
            "advice": scope.advice(),
            "expectations": expect::of_verification(setup, verification),
            "unjudged_expectations": expect::unjudged(setup),
        })
    }

    fn warnings(&self) -> Warnings<'_> {
        Warnings {
            search: self.any_routes,
            request: self.request,
        }
    }

    fn scope(&self) -> Scope<'_> {
        Scope {
            setup: self.setup,
            verification: self.verification,
        }
    }

    fn summary(&self) -> String {
        let count = |verdict| self.verification.with_verdict(verdict).count();
        let all = self.verification.conclusions.len();
        let properties = if all == 1 { "property" } else { "properties" };
        let routes = if self.setup.agents_stray {
            ""
        } else {
            " and on the shortest routes"
        };
        let mut caveats = self.verification.caveats.values();
        let timing = match caveats.len() {
            0 => "",
            _ if caveats.all(|it| {
                matches!(it, Caveat::Outlasting | Caveat::Contended | Caveat::Outrun)
            }) =>
            {
                ", if the steps can come in an order that the durations may rule out"
            }
            _ => ", if a timeout fires that the durations may rule out",
        };
        let bounds = format!("within these bounds{routes}{timing}");
        match (count(Verdict::Violated), count(Verdict::Inconclusive)) {
            (0, 0) if all == 1 => format!("the property holds, {bounds}"),
            (0, 0) => format!("all {all} properties hold, {bounds}"),
            (0, _) => "inconclusive, with no violation found so far".to_owned(),
            (violated, 0) => format!("{violated} of {all} {properties} violated"),
            (violated, open) => {
                format!("{violated} of {all} {properties} violated, and {open} inconclusive")
            }
        }
    }

    fn properties(&self, style: Style) -> String {
        let row = |(&property, conclusion): (&PropertyId, &Conclusion)| {
            let (tone, detail) = match conclusion {
                Conclusion::Holds if self.verification.caveats.contains_key(&property) => {
                    (Tone::Unsure, ", but rests on the timing".to_owned())
                }
                Conclusion::Holds => (Tone::Good, String::new()),
                Conclusion::Vacuous(reason) => (Tone::Good, format!(", trivially: {reason}")),
                Conclusion::Violated { counterexample, .. } => {
                    (Tone::Bad, format!(" {}", when(counterexample)))
                }
                Conclusion::NeverSeen => (Tone::Bad, ": no run makes it true".to_owned()),
                Conclusion::Inconclusive => (Tone::Unsure, String::new()),
            };
            let verdict = paint(style, tone, &conclusion.verdict().to_string());
            vec![name(self.setup.property_name(property)), verdict + &detail]
        };
        let rows: Vec<_> = self.verification.conclusions.iter().map(row).collect();
        columns(&rows, &[])
    }

    fn caveats(&self) -> impl Iterator<Item = String> {
        let properties = self.verification.caveats.keys();
        properties.filter_map(|&property| self.caveat(property))
    }

    /// How the property's verdict depends on the timing, if it does.
    fn caveat(&self, property: PropertyId) -> Option<String> {
        let caveat = self.verification.caveats.get(&property)?;
        let verdict = self.verification.conclusions[&property].verdict();
        let name = name(self.setup.property_name(property));
        Some(format!("{name}: {}.", caveats::phrase(caveat, verdict)))
    }

    fn story(&self, conclusion: &Conclusion, style: Style) -> Option<String> {
        let Conclusion::Violated {
            counterexample,
            is_shortest,
        } = conclusion
        else {
            return None;
        };
        let property = counterexample.property;
        let mut remarks = vec![match is_shortest {
            true => "no run is shorter".to_owned(),
            false => "a shorter run may exist".to_owned(),
        }];
        if !counterexample.aftermath.is_empty() {
            remarks.push(format!("it is too late {}", when(counterexample)));
        }
        let title = name(self.setup.property_name(property));
        let heading = format!("How {title} is violated ({})", remarks.join("; "));
        let playback = Playback::of(self.setup, counterexample.all_steps());
        Some(format!(
            "{}\n{}\n  To store it for `flowlock replay`:\n  {} --trace run.jsonl\n",
            paint(style, Tone::Heading, &heading),
            Story::new(&playback, Some(property)).text(),
            plain(&self.reproduce(property))
        ))
    }

    fn property_json(&self, conclusion: &Conclusion) -> Value {
        let mut fields = json!({ "verdict": conclusion.verdict(), "trace": [] });
        match conclusion {
            Conclusion::Vacuous(reason) => fields["trivially"] = json!(reason),
            Conclusion::Violated {
                counterexample,
                is_shortest,
            } => {
                let playback = Playback::of(self.setup, counterexample.all_steps());
                let story = Story::new(&playback, Some(counterexample.property));
                let whole_run = Playback::of(self.setup, counterexample.steps.iter().copied());
                let told = story.steps_json();
                let told = told.as_array().map_or(&[][..], Vec::as_slice);
                fields["trace"] = Story::new(&whole_run, None).steps_json();
                fields["aftermath"] = json!(told.get(counterexample.steps.len()..).unwrap_or(&[]));
                fields["shortest"] = json!(is_shortest);
                fields["explanation"] = json!(story.ending());
                fields["reproduce"] = json!(self.reproduce(counterexample.property));
            }
            Conclusion::Holds | Conclusion::NeverSeen | Conclusion::Inconclusive => {}
        }
        fields
    }

    fn reproduce(&self, property: PropertyId) -> String {
        let name = quoted(self.setup.property_name(property));
        let timeouts = match self.verification.timeouts {
            Timeouts::Declared => "",
            Timeouts::Any => "--timeouts any ",
        };
        command(
            "verify",
            self.request,
            &format!("{timeouts}--property {name}"),
        )
    }
}

fn when(counterexample: &Counterexample) -> String {
    match counterexample.steps.len() {
        0 => "from the start".to_owned(),
        steps => format!("after {}", many(steps as u64, "step")),
    }
}
