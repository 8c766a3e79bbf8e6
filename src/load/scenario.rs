//! Resolves the names in a plan, giving a scenario that a driver can run.

use super::Request;
use super::agents::{self, drop_unknown_roles};
use super::catalog::Category;
use super::combination::{Combination, Stack};
use super::content::Content;
use super::files::beside;
use super::library::Library;
use super::lookup::{self, Reference};
use super::plan::{PROTOCOL_DEFAULT, Placed, Plan, WORKFLOW_DEFAULT, subject};
use super::problems::{Problem, Problems};
use super::reading::{NO_TAGS, Reading};
use super::task_folder::passed_over;
use crate::compile::{
    self, AgentGroup, Circumstances, Expectation, Lineage, Protocol, Resolver, Scenario, TaskGraph,
    Timing,
};
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::{
    ExpectationDefinition, FaultBudget, Keyword, Metric, RuleSet, ScenarioDefinition, TaskSource,
    TasksDefinition, Tracker,
};
use crate::source::{Name, Span, Spanned};

/// A scenario's workflow, overlays and team, which can be linted even if the rest has errors.
pub struct WorkflowAndTeam {
    pub stack: Stack,
    pub combination: Combination,
    pub team: Option<Vec<AgentGroup>>,
}

pub(super) fn requested_scenario(library: &mut Library, request: &Request) -> Option<Scenario> {
    library.reading = match Reading::of(request) {
        Ok(reading) => reading,
        Err(message) => return library.problems.usage(message),
    };
    give_files(library, request);
    let lineage = match &request.scenario {
        Some(name) => Some(library.find::<lookup::Scenario>(Reference::argument(name))?),
        None => None,
    };
    let mut written = plan(lineage.as_ref());
    let mut plan = written.clone();
    if let Err(message) = plan.apply_flags(request) {
        return library.problems.usage(message);
    }
    let base = workflow_and_team(library, &plan);
    let mut scenario = complete(library, &plan, base.as_ref())?;
    if request.tag.is_some() && scenario.graph.written.tracker != Some(Tracker::Taskmaster) {
        return library.problems.usage(NO_TAGS);
    }
    let warning = other_lists(library, &plan.tasks, &scenario.graph);
    library.problems.diagnostics.extend(warning);

    // `--rules` changes nothing if it names the rules that the workflow has by default.
    let by_default = base?.stack.workflow.own.dialect.rules();
    written.rules = written.rules.or(Some(by_default));
    plan.rules = Some(scenario.machine.rules);
    let is_same_team = request.agents.is_none()
        || agents::is_same_team(&scenario.team, &written.agents, &scenario.machine);
    if !(is_same_team && library.reading.is_plain() && plan.is_set_up_like(&written)) {
        scenario.unjudged_expectations = std::mem::take(&mut scenario.expectations);
    }
    if let Some(lineage) = lineage {
        scenario.name = Some(lineage.own.name.clone());
        scenario.description = lineage.own.description.clone();
    }
    Some(scenario)
}

/// Names the lists that were not taken from the folder that was given for the tasks.
fn other_lists(
    library: &Library,
    source: &Placed<TaskSource>,
    graph: &TaskGraph,
) -> Option<Diagnostic> {
    const NAMED_MAX: usize = 3;
    let (TaskSource::Named(text), Some(tracker)) = (&source.value, graph.written.tracker) else {
        return None;
    };
    let folder = match source.place {
        Some(place) => beside(&library.documents.sources[place.file].name, text),
        None => text.clone(),
    };
    let others = passed_over(library.documents.files, &folder);
    let help = format!(
        "to run another, give its path, as in `--tasks {}`",
        others.first()?
    );
    let (named, rest) = others.split_at(others.len().min(NAMED_MAX));
    let mut message = format!(
        "`{text}` stands for its list from {}, which passes over `{}`",
        tracker.title(),
        named.join("`, `")
    );
    message.extend((!rest.is_empty()).then(|| format!(" and {} more", rest.len())));
    let warning = Diagnostic::error("file-not-loaded", graph.written.place?, message);
    Some(warning.severity(Severity::Warning).subject(text).help(help))
}

/// Records every error in a scenario. It gives the part of it that lints look at, and the
/// whole if that is sound.
pub fn check_scenario(
    library: &mut Library,
    lineage: &Lineage<ScenarioDefinition>,
    rules: Option<RuleSet>,
) -> Option<(WorkflowAndTeam, Option<Scenario>)> {
    let mut plan = plan(Some(lineage));
    plan.rules = rules.or(plan.rules);
    let base = workflow_and_team(library, &plan);
    let scenario = complete(library, &plan, base.as_ref());
    Some((base?, scenario))
}

/// Opens every file in the arguments first, so that each can use the names of the others.
fn give_files(library: &mut Library, request: &Request) {
    if let Some(scenario) = &request.scenario {
        library.give_if_path(scenario, Category::Scenario);
    }
    for path in &request.uses {
        library.give(path, Content::of(path, None));
    }
    for (arguments, category) in [
        (request.workflow.as_slice(), Category::Workflow),
        (&request.overlays, Category::Overlay),
        (request.protocol.as_slice(), Category::Protocol),
        (request.tasks.as_slice(), Category::Tasks),
    ] {
        for argument in arguments {
            library.give_if_path(argument, category);
        }
    }
}

fn workflow_and_team(library: &mut Library, plan: &Plan) -> Option<WorkflowAndTeam> {
    let workflow = match plan.workflow {
        Some(reference) => library.find::<lookup::Workflow>(reference),
        None => library.find_standard::<lookup::Workflow>(WORKFLOW_DEFAULT),
    };
    let stack = Stack::find(library, workflow, &plan.overlays, plan.rules);
    let mut combination = stack
        .as_ref()
        .and_then(|it| it.compile(&mut library.problems.diagnostics));
    let mut entries = plan.agents.clone();
    if let Some(Combination { machine, base, .. }) = &mut combination {
        compile::add_implicit_role(machine, base);
        if plan.agents_are_inherited {
            drop_unknown_roles(&mut entries, machine);
        }
    }
    let team = agents::team(
        &mut library.problems,
        &entries,
        combination.as_ref().map(|it| &it.machine),
    );
    Some(WorkflowAndTeam {
        stack: stack?,
        combination: combination?,
        team,
    })
}

fn complete(
    library: &mut Library,
    plan: &Plan,
    base: Option<&WorkflowAndTeam>,
) -> Option<Scenario> {
    let protocol = protocol(library, plan.protocol);
    let graph = tasks(library, &plan.tasks);
    let timing = timing(&mut library.problems, plan);
    let faults = faults(&mut library.problems, &plan.faults);
    let expectations = plan.expectations.iter();
    let expectations = expectations
        .filter_map(|it| expectation(&mut library.problems, it, plan))
        .collect();
    let (base, graph) = (base?, graph?);
    let mut resolver = Resolver::new(
        &base.combination.machine,
        &graph,
        &mut library.problems.diagnostics,
    );
    let properties = resolver.properties(&plan.properties);
    let config = base.stack.config.as_deref();
    let advance = config.and_then(|config| config.auto_advance.as_ref());
    let states = &base.combination.machine.states;
    let watched = plan
        .circumstances
        .watched
        .iter()
        .filter_map(|name| resolver.task(name))
        .collect();
    let protocol = protocol?;
    let operations = [&protocol.claim, &protocol.update]
        .into_iter()
        .chain(&protocol.assign)
        .chain(&protocol.create);
    operations.for_each(|steps| resolver.audiences(steps));
    let machine = &base.combination.machine;
    let aims = plan
        .aims
        .iter()
        .map(|aim| aim.resolve(machine, &graph, &mut library.problems));
    let aims: Vec<_> = aims.collect();
    let team = base.team.clone()?;
    let asked: u64 = plan.agents.iter().map(|entry| entry.count).sum();
    let placed: usize = team.iter().map(|group| group.count).sum();
    Some(Scenario {
        name: None,
        description: None,
        machine: base.combination.machine.clone(),
        base: base.combination.base.clone(),
        auto_rollup: config.is_none_or(|config| config.auto_rollup),
        auto_advance: advance.and_then(|name| states.find(|state| state.name == name.value)),
        protocol,
        graph,
        team,
        agents_asked: Some(asked).filter(|&asked| asked != 0 && asked != placed as u64),
        circumstances: Circumstances::new(&plan.circumstances, watched),
        pick: plan.pick,
        timing: timing?,
        terms: plan.terms,
        faults,
        aims: aims.into_iter().collect::<Option<_>>()?,
        routes: plan.routes,
        properties: properties?,
        expectations,
        unjudged_expectations: Vec::new(),
    })
}

fn protocol(library: &mut Library, reference: Option<Reference>) -> Option<Protocol> {
    let lineage = match reference {
        Some(reference) => library.find::<lookup::Protocol>(reference),
        None => library.find_standard::<lookup::Protocol>(PROTOCOL_DEFAULT),
    };
    compile::protocol(&lineage?, &mut library.problems.diagnostics)
}

fn tasks(library: &mut Library, source: &Placed<TaskSource>) -> Option<TaskGraph> {
    let place = source.place;
    match source.value {
        TaskSource::Named(ref text) => {
            let lineage = library.find::<lookup::Tasks>(Reference { text, place })?;
            if lineage.own.export.is_some() {
                library
                    .reading
                    .with_tag(std::slice::from_ref(&lineage.own), &mut library.problems);
                if lineage.own.tasks.is_empty() {
                    return library
                        .problems
                        .report(place, empty_list(text, &lineage.own));
                }
            }
            library.task_graph(&lineage.own)
        }
        TaskSource::Chains { count, length } => {
            // Every task has a place, so the flag stands in for a file.
            let span = place.unwrap_or_else(|| {
                let text = format!("chains:{count}x{length}");
                let whole = 0..text.len();
                Span::new(
                    library.documents.sources.add_virtual("--tasks", text),
                    whole,
                )
            });
            match TaskGraph::chains(count, length, span) {
                Ok(graph) => Some(library.with_durations(graph)),
                Err(error) => library.problems.report(place, Problem::from(*error)),
            }
        }
    }
}

fn timing(problems: &mut Problems, plan: &Plan) -> Option<Timing> {
    if plan.timing.poll.longest.millis > 0 {
        return Some(plan.timing);
    }
    let problem = Problem::new("invalid-definition", "poll", "`poll` cannot be zero");
    let help = "an idle agent would look for work without end, so give at least `1ms`";
    problems.report(plan.poll_place, problem.help(help))
}

fn faults(problems: &mut Problems, listed: &[Placed<FaultBudget>]) -> Vec<FaultBudget> {
    let mut budgets: Vec<FaultBudget> = Vec::new();
    for &Placed { value, place } in listed {
        let fault = value.fault;
        if budgets.iter().any(|budget| budget.fault == fault) {
            let message = format!("fault `{fault}` is listed twice");
            let problem = Problem::new("duplicate-name", fault.name(), message);
            problems.report::<()>(place, problem.help(format!("for two, write `{fault}=2`")));
        } else {
            budgets.push(value);
        }
    }
    budgets.retain(|budget| budget.count > 0);
    budgets
}

fn expectation(
    problems: &mut Problems,
    definition: &ExpectationDefinition,
    plan: &Plan,
) -> Option<Spanned<Expectation>> {
    let name = subject(definition);
    let value = match *definition {
        ExpectationDefinition::Verdict { verdict, .. } => {
            let own = plan.properties.iter().map(|it| it.name.value.as_str());
            match lookup::property(&name.value, own) {
                Ok(property) => Expectation::Verdict(property, verdict),
                Err(problem) => return problems.report(Some(name.span), problem),
            }
        }
        ExpectationDefinition::Bound {
            comparison, value, ..
        } => {
            let metric = keyword(problems, name)?;
            warn_if_unmeasured(problems, metric, name, plan);
            Expectation::Bound(metric, comparison, value)
        }
    };
    let span = name.span;
    Some(Spanned { value, span })
}

/// Without its flag such a metric reads the same in every run, so a bound on it would prove nothing.
fn warn_if_unmeasured(problems: &mut Problems, metric: Metric, name: &Name, plan: &Plan) {
    let flag = match metric {
        Metric::OnTime if plan.terms.deadline.is_none() => "--deadline",
        Metric::Cost if plan.terms.rate.is_none() => "--rate",
        _ => return,
    };
    let message = format!("`{metric}` is measured only with `{flag}`");
    let problem = Problem::new("invalid-definition", &name.value, message);
    let problem = problem.help("give that flag, or put the bound on `wall_clock_s`");
    problems
        .diagnostics
        .push(problem.at(name.span).severity(Severity::Warning));
}

fn keyword<K: Keyword>(problems: &mut Problems, name: &Name) -> Option<K> {
    K::from_name(&name.value).or_else(|| {
        let message = format!("there is no {} `{}`", K::NOUN, name.value);
        let problem = Problem::new("unknown-name", &name.value, message);
        let problem = problem.instead_of_keyword::<K>();
        problems.report(Some(name.span), problem.help(K::advice(&name.value)))
    })
}

fn plan(lineage: Option<&Lineage<ScenarioDefinition>>) -> Plan<'_> {
    let mut plan = Plan::default();
    for definition in lineage.iter().flat_map(|it| it.nearest_first().rev()) {
        plan.apply_definition(definition);
    }
    plan
}

/// An empty list is refused, because every property would hold on it.
fn empty_list(path: &str, list: &TasksDefinition) -> Problem {
    let message = match list.export.as_ref().and_then(|it| it.tag.as_ref()) {
        Some(tag) => format!("the tag `{tag}` of `{path}` has no tasks"),
        None => format!("`{path}` has no tasks"),
    };
    Problem::new("invalid-definition", path, message)
}
