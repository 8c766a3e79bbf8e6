//! Decides what to lint, and gathers the findings.

mod allow;
mod combinations;
mod file;
mod fix;
mod folder;
mod found;
mod group;
mod overlay;
mod tasks;

use std::cell::{Ref, RefCell};
use std::collections::BTreeSet;

use serde::Serialize;

pub use self::allow::{allowing, is_fatal, rule, rule_name_at};
pub use self::fix::{Fixed, mend};
pub use self::folder::has_telling_key;
pub use self::group::is_repeat;

use crate::compile::{GraphCounts, RoleId};
use crate::diagnostic::{Diagnostic, Severity};
use crate::lint::{self, tasks::Summary};
use crate::load::{self, Category, Combination, Content, Failure, Files, Library, Reading, Stack};
use crate::model::RuleSet;
use crate::source::{FileId, Sources, Span};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Applied to every workflow, instead of trying the combinations that the files suggest.
    pub overlays: Vec<String>,
    pub rules: Option<RuleSet>,
    /// The rules whose findings are left out.
    pub allow: Vec<&'static str>,
    pub reading: Reading,
    /// The agents that are still running, if the user says.
    pub alive: Option<Vec<String>>,
}

#[derive(Debug)]
pub struct Report {
    pub sources: Sources,
    /// In the order of the files.
    pub findings: Vec<Finding>,
    /// The place and the rule of each finding that was left out because a comment allows it.
    pub allowed: Vec<(Span, &'static str)>,
    pub coverage: Coverage,
    pub task_lists: Vec<Summary>,
    /// A search reached its limit, so there may be more to find.
    pub inconclusive: bool,
    /// What was mended before these findings were made, if that was asked for.
    pub fixed: Option<Vec<Fixed>>,
    /// How many findings were left out because a baseline has them, if one was given.
    pub known: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The smallest combination that shows it, if it takes a machine to see.
    pub combination: Option<CombinationNames>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct CombinationNames {
    pub workflow: String,
    pub overlays: Vec<String>,
}

/// What was checked.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    definitions: BTreeSet<(Category, Span)>,
    /// How many machines were linted.
    pub combinations: usize,
    /// Whether a `config.yaml` with some of the server's settings was among it.
    has_settings: bool,
    /// Sentences on what was chosen or left out.
    pub remarks: Vec<String>,
}

/// Checks files, folders and named definitions.
pub fn run(files: &dyn Files, targets: &[String], options: &Options) -> Result<Report, Failure> {
    let mut checker = Checker::new(files, options);
    checker.check_targets(targets);
    checker.finish()
}

/// Like [`run`], but a mistake that is made in several places gives a finding for each.
pub fn each_place(
    files: &dyn Files,
    targets: &[String],
    options: &Options,
) -> Result<Report, Failure> {
    let mut checker = Checker::new(files, options);
    checker.check_targets(targets);
    checker.gather()
}

/// Checks one workflow with the overlays in the options. It gives what was compiled only if the
/// files have no errors, which leaves the lints' findings for the caller to weigh.
pub fn combination(
    files: &dyn Files,
    workflow: &str,
    options: &Options,
) -> Result<(Option<(Stack, Combination)>, Report), Failure> {
    let mut checker = Checker::new(files, options);
    let library = &mut checker.library;
    let stack = Stack::requested(library, workflow, &options.overlays, options.rules);
    let combination = stack
        .as_ref()
        .and_then(|it| it.compile(&mut library.problems.diagnostics));
    let is_valid = !library
        .problems
        .diagnostics
        .iter()
        .any(Diagnostic::is_error);
    let compiled = stack.zip(combination);
    if let Some((stack, combination)) = &compiled {
        checker.cover(stack);
        let trial = checker.lint(stack, combination, None);
        checker.keep(trial);
    }
    Ok((compiled.filter(|_| is_valid), checker.finish()?))
}

impl Report {
    /// A report of the errors that kept something from loading.
    pub fn of_diagnostics(sources: Sources, diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            sources,
            findings: diagnostics.into_iter().map(Finding::from).collect(),
            allowed: Vec::new(),
            coverage: Coverage::default(),
            task_lists: Vec::new(),
            inconclusive: false,
            fixed: None,
            known: None,
        }
    }

    /// The totals over the task lists, if there were any.
    pub fn graph(&self) -> Option<GraphCounts> {
        let counts = self.task_lists.iter().map(|list| list.graph);
        counts.reduce(|sum, counts| sum + counts)
    }

    /// Whether there was no definition, no task and no setting, so that a pass would mean nothing.
    pub fn is_empty(&self) -> bool {
        let coverage = &self.coverage;
        !coverage.has_settings
            && coverage.definitions().all(|(it, _)| it == Category::Tasks)
            && self.graph().is_none_or(|graph| graph.tasks == 0)
    }

    pub fn count(&self, severity: Severity) -> usize {
        let findings = self.findings.iter();
        findings
            .filter(|it| it.diagnostic.severity == severity)
            .count()
    }
}

impl Finding {
    /// The key by which the same finding is recognised in different combinations.
    fn cause(&self) -> (Span, &'static str, &str) {
        let diagnostic = &self.diagnostic;
        // A lint's message may vary with the combination. These can fire twice on one spot.
        let detail = match diagnostic.rule {
            "syntax" | "invalid-definition" | "file-contention" => &diagnostic.message,
            _ => &diagnostic.subject,
        };
        (diagnostic.span, diagnostic.rule, detail)
    }
}

impl From<Diagnostic> for Finding {
    fn from(diagnostic: Diagnostic) -> Self {
        Self {
            diagnostic,
            combination: None,
        }
    }
}

impl Coverage {
    /// The category and the name's place of each definition.
    pub fn definitions(&self) -> impl Iterator<Item = (Category, Span)> {
        self.definitions.iter().copied()
    }

    pub fn count(&self, category: Category) -> usize {
        self.definitions
            .iter()
            .filter(|(it, _)| *it == category)
            .count()
    }
}

/// What one combination gave, before it is decided whether that is worth reporting.
#[derive(Default)]
struct Trial {
    findings: Vec<Finding>,
    /// The place and the rule of each that a comment on one of its definitions allows.
    allowed: Vec<(Span, &'static str)>,
    /// How many of them the compiler reported. Any means that the overlays do not fit the workflow.
    compile_errors: usize,
    is_linted: bool,
    inconclusive: bool,
}

impl Trial {
    fn fits(&self) -> bool {
        self.compile_errors == 0
    }

    /// Leaves only what a smaller combination does not show.
    fn without(mut self, smaller: &Self) -> Self {
        let known = smaller
            .findings
            .iter()
            .map(Finding::cause)
            .collect::<BTreeSet<_>>();
        self.findings
            .retain(|finding| !known.contains(&finding.cause()));
        self.compile_errors = self.compile_errors.saturating_sub(smaller.compile_errors);
        self
    }
}

struct Checker<'a> {
    library: Library<'a>,
    options: &'a Options,
    /// The file that stands for the server's defaults, whose faults are not the author's.
    defaults: Option<FileId>,
    causes: group::Causes,
    allowed: Vec<(Span, &'static str)>,
    coverage: Coverage,
    task_lists: Vec<Summary>,
    /// The task lists that have been judged with a scenario's team.
    staffed_lists: BTreeSet<Span>,
    /// The task lists and plans below the folders, which nobody has named.
    found: Vec<String>,
    /// The first of their files. They are read last, so every later file is theirs too.
    first_found: Option<FileId>,
    /// What some files mention, and which those are.
    mentions: RefCell<(lint::Mentions, BTreeSet<FileId>)>,
    inconclusive: bool,
}

impl<'a> Checker<'a> {
    fn new(files: &'a dyn Files, options: &'a Options) -> Self {
        let mut library = Library::new(files);
        library.reading = options.reading.clone();
        Self {
            library,
            options,
            defaults: None,
            causes: group::Causes::default(),
            allowed: Vec::new(),
            coverage: Coverage::default(),
            task_lists: Vec::new(),
            staffed_lists: BTreeSet::new(),
            found: Vec::new(),
            first_found: None,
            mentions: RefCell::default(),
            inconclusive: false,
        }
    }

    fn finish(self) -> Result<Report, Failure> {
        let mut report = self.gather()?;
        report.findings = group::by_mistake(report.findings);
        Ok(report)
    }

    fn gather(mut self) -> Result<Report, Failure> {
        let mut allowances = allow::Allowances::new(&self.options.allow, &mut self.library);
        let files = self.library.documents.files;
        let (sources, diagnostics) = self.library.finish()?;
        for diagnostic in diagnostics {
            self.causes.add(diagnostic.into());
        }
        let mut findings = self.causes.into_findings();
        found::soften(&mut findings, self.first_found, self.options, &sources);
        allowances.read_standard_files(&findings, &sources);
        let mut allowed = self.allowed;
        findings.retain(|Finding { diagnostic, .. }| {
            if allowances.by_comment(diagnostic) {
                allowed.push((diagnostic.span, diagnostic.rule));
            }
            !allowances.allow(diagnostic)
        });
        fix::point_to_neighbours(&mut findings, files, &sources);
        for finding in &mut findings {
            fix::offer(&mut finding.diagnostic, &sources);
        }
        Ok(Report {
            findings,
            allowed,
            sources,
            coverage: self.coverage,
            task_lists: self.task_lists,
            inconclusive: self.inconclusive,
            fixed: None,
            known: None,
        })
    }

    fn check_stack(&mut self, stack: &Stack) {
        self.cover(stack);
        let trial = self.try_stack(stack);
        self.keep(trial);
    }

    fn try_stack(&mut self, stack: &Stack) -> Trial {
        if self.is_broken(stack) {
            // The errors go to the library, which drops those that follow from a syntax error.
            stack.compile(&mut self.library.problems.diagnostics);
            return Trial::default();
        }
        let mut diagnostics = Vec::new();
        let combination = stack.compile(&mut diagnostics);
        load::drop_repeats(&mut diagnostics);
        let mut trial = combination.map_or_else(Trial::default, |it| self.lint(stack, &it, None));
        trial.compile_errors = diagnostics.iter().filter(|it| it.is_error()).count();
        trial.findings.extend(findings(stack, diagnostics));
        trial
    }

    fn lint(&self, stack: &Stack, combination: &Combination, staffed: Option<&[RoleId]>) -> Trial {
        let mut trial = self.lint_all(stack, combination, staffed);
        self.allow_by_layers(&mut trial, stack, &combination.machine, staffed);
        trial
    }

    fn lint_all(
        &self,
        stack: &Stack,
        combination: &Combination,
        staffed: Option<&[RoleId]>,
    ) -> Trial {
        if combination.is_damaged || self.is_broken(stack) {
            return Trial::default();
        }
        let mut outcome = lint::run(&lint::Subject {
            machine: &combination.machine,
            base: &combination.base,
            definitions: &stack.definitions().collect::<Vec<_>>(),
            staffed,
            elsewhere: &self.mentions(),
            sources: &self.library.documents.sources,
            config: stack.config.as_deref(),
        });
        let is_config = |diagnostic: &Diagnostic| {
            self.library.documents.get(diagnostic.span.file).content == Content::ServerConfig
        };
        // A `config.yaml` that was only read because it lies beside a workflow is not under review.
        outcome.diagnostics.retain(|diagnostic| {
            let file = diagnostic.span.file;
            let is_wanted =
                !is_config(diagnostic) || diagnostic.is_error() || self.library.is_given(file);
            is_wanted && Some(file) != self.defaults
        });
        // A finding about `config.yaml` holds for every workflow, so it names no combination.
        let (of_config, others): (Vec<_>, _) = outcome.diagnostics.into_iter().partition(is_config);
        let of_config = of_config.into_iter().map(Finding::from);
        Trial {
            findings: findings(stack, others).chain(of_config).collect(),
            is_linted: true,
            inconclusive: outcome.inconclusive,
            ..Trial::default()
        }
    }

    fn mentions(&self) -> Ref<'_, lint::Mentions> {
        let documents = &self.library.documents;
        let (mut mentions, mut seen) = self.mentions.take();
        // A standard scenario must not excuse a user's variable that has the same name. So a
        // standard file counts only for its own definitions, and need not be parsed until one is used.
        let matters =
            |file| !documents.is_standard(file) || self.library.consulted().contains(&file);
        for (file, content) in documents.contents() {
            if content != Content::Wf || !matters(file) || !seen.insert(file) {
                continue;
            }
            let scope = documents.is_standard(file).then_some(file);
            let catalog = &documents.get(file).catalog;
            let derived = catalog.workflows.all.iter().filter(|it| it.base.is_some());
            derived
                .chain(&catalog.overlays.all)
                .for_each(|it| mentions.add_workflow(it, scope));
            catalog
                .scenarios
                .all
                .iter()
                .for_each(|it| mentions.add_scenario(it, scope));
        }
        self.mentions.replace((mentions, seen));
        Ref::map(self.mentions.borrow(), |(mentions, _)| mentions)
    }

    fn is_broken(&self, stack: &Stack) -> bool {
        let mut definitions = stack.lineages().flat_map(|it| it.nearest_first());
        definitions.any(|it| self.library.documents.get(it.name.span.file).is_broken)
    }

    fn keep(&mut self, trial: Trial) {
        self.coverage.combinations += usize::from(trial.is_linted);
        self.inconclusive |= trial.inconclusive;
        self.allowed.extend(trial.allowed);
        trial
            .findings
            .into_iter()
            .for_each(|finding| self.causes.add(finding));
    }

    /// Notes that a definition is being checked, and says whether that is the first time.
    fn note(&mut self, category: Category, name: Span) -> bool {
        self.coverage.definitions.insert((category, name))
    }

    fn remark(&mut self, remark: impl Into<String>) {
        let remark = remark.into();
        if !self.coverage.remarks.contains(&remark) {
            self.coverage.remarks.push(remark);
        }
    }

    fn cover(&mut self, stack: &Stack) {
        self.note(Category::Workflow, stack.workflow.own.name.span);
        for overlay in &stack.overlays {
            self.note(Category::Overlay, overlay.own.name.span);
        }
    }
}

fn findings(stack: &Stack, diagnostics: Vec<Diagnostic>) -> impl Iterator<Item = Finding> + use<> {
    let names = CombinationNames {
        workflow: stack.workflow.own.name.value.clone(),
        overlays: stack
            .overlays
            .iter()
            .map(|it| it.own.name.value.clone())
            .collect(),
    };
    diagnostics.into_iter().map(move |diagnostic| Finding {
        diagnostic,
        combination: Some(names.clone()),
    })
}
