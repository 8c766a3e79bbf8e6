//! What the text of a comparison and its page both say.

use super::{Tone, assumptions, command, grouped, many, name, some_of};
use crate::compare::{Entry, Row};
use crate::engine::{Checked, Setup};
use crate::expect;
use crate::model::Metric;
use crate::report::plain;

const NOTHING_TO_COUNT: &str = "*";

/// The assumptions of a comparison, as labels and values.
pub struct Assumed {
    /// What is the same in every row.
    pub shared: Vec<(String, String)>,
    /// How each row was staffed, and whatever else sets it apart.
    pub teams: Vec<(String, String)>,
}

/// Something about a row that is not as it should be, or was not settled.
pub struct Finding {
    pub tone: Tone,
    pub text: String,
    /// Shows it.
    pub command: String,
}

impl Assumed {
    pub fn of(rows: &[Row]) -> Self {
        let all: Vec<_> = rows.iter().map(|row| assumed(&row.entry)).collect();
        let mut shared = all.first().cloned().unwrap_or_default();
        shared.retain(|pair| all.iter().all(|own| own.contains(pair)));
        let team = |(row, own): (&Row, &Vec<(String, String)>)| {
            let own = own.iter().filter(|pair| !shared.contains(pair));
            let own = own.map(|(label, value)| format!("; {label}: {value}"));
            let text = staffing(&row.entry) + &own.collect::<String>();
            (name(&row.entry.label), text)
        };
        let mut teams: Vec<_> = rows.iter().zip(&all).map(team).collect();
        teams.dedup();
        Self { shared, teams }
    }
}

/// All but the workflow's name and the team.
fn assumed(entry: &Entry) -> Vec<(String, String)> {
    let (setup, machine) = (&entry.setup, entry.setup.machine());
    let overlays: Vec<_> = machine.overlays.iter().map(|it| name(&it.value)).collect();
    let mut rows = vec![("rules".to_owned(), machine.rules.to_string())];
    rows.extend((!overlays.is_empty()).then(|| ("overlays".to_owned(), overlays.join(", "))));
    for (label, value) in assumption_rows(setup) {
        match label.as_str() {
            "workflow" => {}
            "agents" => rows.push(("pick".to_owned(), setup.scenario.pick.to_string())),
            _ => rows.push((label, value)),
        }
    }
    rows
}

/// The assumptions that `simulate` prints, as labels and values.
pub fn assumption_rows(setup: &Setup) -> Vec<(String, String)> {
    let text = assumptions::text(setup, true);
    let rows = text
        .lines()
        .filter_map(|line| line.trim_start().split_once(' '));
    rows.map(|(label, value)| (label.to_owned(), value.trim_start().to_owned()))
        .collect()
}

fn staffing(entry: &Entry) -> String {
    let rows = assumption_rows(&entry.setup);
    let agents = rows.iter().find(|(label, _)| label == "agents");
    let crews = agents.and_then(|(_, text)| text.rsplit_once(", "));
    crews.map_or("", |(crews, _picking)| crews).to_owned() + &asked(entry)
}

fn asked(entry: &Entry) -> String {
    let asked = entry.agents_asked.filter(|&asked| asked != entry.agents());
    asked.map_or_else(String::new, |asked| format!(" ({asked} asked for)"))
}

pub fn row_name(entry: &Entry) -> String {
    let agents = many(entry.agents(), "agent");
    format!("{} with {agents}{}", name(&entry.label), asked(entry))
}

pub fn seeds(first: u64, runs: u64) -> String {
    match runs {
        1 => format!("seed {first}"),
        _ => format!("seeds {first} to {}", first.wrapping_add(runs - 1)),
    }
}

pub fn reproduce(entry: &Entry, seed: u64) -> String {
    command(
        "simulate",
        &entry.request,
        &format!("--seed {seed} --runs 1"),
    )
}

/// A metric with nothing to count has a value only by convention.
pub fn is_counted(row: &Row, metric: Metric) -> bool {
    !row.simulation.nothing_to_count.contains(&metric)
}

pub fn figure(metric: Metric, value: f64) -> String {
    let decimals = match metric {
        Metric::WallClock => 1,
        Metric::CoordinationOverhead | Metric::ReworkRate => 3,
        _ => 2,
    };
    format!("{value:.decimals$}")
}

/// A mean, and its interval or the mark that `cautions` explains.
pub fn figures(row: &Row, metric: Metric) -> (String, String) {
    let estimate = row.simulation.metrics[&metric];
    let interval = if is_counted(row, metric) {
        format!("±{}", figure(metric, estimate.ci95))
    } else {
        NOTHING_TO_COUNT.to_owned()
    };
    (figure(metric, estimate.mean), interval)
}

/// What a reader must know before trusting these figures.
pub fn cautions(rows: &[Row], metrics: &[Metric]) -> Vec<String> {
    let mut cautions = Vec::new();
    let is_empty = |&metric: &Metric| rows.iter().any(|row| !is_counted(row, metric));
    if metrics.iter().any(is_empty) {
        cautions.push(format!(
            "{NOTHING_TO_COUNT} There was nothing to count, so compliance is given as 1 and any other figure as 0."
        ));
    }
    if rows.iter().any(|row| row.simulation.runs == 1) {
        cautions.push("One run gives no interval.".to_owned());
    }
    let is_unfinished = |Row { simulation, .. }: &&Row| {
        simulation.violations.contains_key(&Checked::FINISHES) || simulation.cut_short.is_some()
    };
    let unfinished: Vec<_> = rows.iter().filter(is_unfinished).collect();
    if !unfinished.is_empty() {
        let names = some_of(unfinished.iter().map(|row| row_name(&row.entry)));
        cautions.push(format!("Some runs did not finish: {names}."));
        cautions.push("For those, `wall_clock_s` is not the time that the work takes.".to_owned());
    }
    cautions
}

pub fn findings(row: &Row) -> Vec<Finding> {
    let Row { entry, simulation } = row;
    let (setup, runs) = (&entry.setup, many(simulation.runs, "run"));
    let all_runs = format!("--seed {} --runs {}", simulation.seed, simulation.runs);
    let of_all_runs = |tone, text| Finding {
        tone,
        text,
        command: command("simulate", &entry.request, &all_runs),
    };
    let mut findings = Vec::new();
    for (&property, finding) in &simulation.violations {
        let found = finding.occurrence;
        let (title, count) = (name(setup.property_name(property)), grouped(found.runs));
        let (tone, ending) = if expect::is_expected(setup, property) {
            (Tone::Unsure, ", as expected")
        } else {
            (Tone::Bad, "")
        };
        findings.push(Finding {
            tone,
            text: format!("{title} is violated in {count} of {runs}{ending}"),
            command: reproduce(entry, found.first_seed),
        });
    }
    findings.extend(simulation.cut_short.map(|cut| Finding {
        tone: Tone::Unsure,
        text: format!(
            "inconclusive: {} of {runs} reached the limit on steps",
            grouped(cut.runs)
        ),
        command: reproduce(entry, cut.first_seed),
    }));
    for property in setup.properties() {
        if setup.needs_witness(property) && !simulation.witnesses.contains_key(&property) {
            let title = name(setup.property_name(property));
            findings.push(of_all_runs(Tone::Unsure, format!("{title} was never seen")));
        }
    }
    for judged in expect::of_simulation(setup, simulation) {
        if judged.met == Some(false) {
            let text = format!(
                "`expect {}` is not met: {}",
                judged.expectation, judged.found
            );
            findings.push(of_all_runs(Tone::Bad, plain(&text).into_owned()));
        }
    }
    findings
}
