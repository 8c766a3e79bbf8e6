//! Definitions that are combined, and so share their names.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Index;
use crate::compile::{Lineage, TEST_WORDS};
use crate::load::{Content, Definition, Overlay, Stack, Workflow};
use crate::model::{Dialect, WorkflowDefinition};
use crate::source::{FileId, Span};
use crate::syntax::editing::{Sort, Usage};

pub struct Scope {
    /// The workflow or the scenario that says what is in it. There is none if an overlay's
    /// workflow was guessed.
    pub subject: Option<Span>,
    /// A definition comes before the one that it starts `from`, and a workflow before its overlays.
    pub members: Vec<Span>,
    pub stack: Option<Stack>,
}

impl Scope {
    pub(super) fn new(subject: Option<Span>, stack: Option<Stack>) -> Self {
        let lineages = stack.iter().flat_map(Stack::lineages);
        let members = lineages.flat_map(names).collect();
        Self {
            subject,
            members,
            stack,
        }
    }

    pub(super) fn add<D: Definition>(&mut self, lineage: &Lineage<D>) {
        self.members.extend(names(lineage));
    }
}

fn names<D: Definition>(lineage: &Lineage<D>) -> impl Iterator<Item = Span> {
    lineage.nearest_first().map(|it| it.name().span)
}

type Layer = Rc<WorkflowDefinition>;
type Names<'a> = BTreeSet<(Sort, &'a str)>;

impl Index<'_> {
    /// An overlay does not say which workflows it is for, so they are found by its names.
    pub(super) fn place_overlays(&mut self) {
        let is_relevant =
            |&file: &FileId| file == self.file || !self.library.documents.is_standard(file);
        let files: Vec<_> = self.sketches.keys().copied().filter(is_relevant).collect();
        for file in files {
            for overlay in &Rc::clone(self.library.documents.get(file))
                .catalog
                .overlays
                .all
            {
                let bases = self.bases(overlay).into_iter();
                self.scopes
                    .extend(bases.map(|stack| Scope::new(None, Some(stack))));
            }
        }
    }

    /// The nearest workflows that it fits, or else the one that it comes closest to fitting.
    fn bases(&mut self, overlay: &Layer) -> Vec<Stack> {
        let file = overlay.name.span.file;
        let is_applied = self.scopes_with(overlay.name.span).next().is_some();
        let mut closest: Option<(usize, Stack)> = None;
        let searches: [fn(&mut Self, FileId) -> Vec<FileId>; 4] = [
            |_, file| vec![file],
            |index, file| index.used_by(file),
            |index, file| index.related_files(file),
            Self::defaults_for,
        ];
        // If a scenario applies the overlay, guess further workflows only in the overlay's own file.
        let searches = &searches[..if is_applied { 1 } else { searches.len() }];
        for search in searches {
            let files = search(self, file);
            let (fitting, rest): (Vec<_>, Vec<_>) = self
                .candidates(overlay, &files)
                .into_iter()
                .partition(|(mismatches, _)| *mismatches == 0);
            if !fitting.is_empty() {
                return fitting.into_iter().map(|(_, stack)| stack).collect();
            }
            closest = closest
                .into_iter()
                .chain(rest)
                .min_by_key(|(mismatches, _)| *mismatches);
        }
        let closest = closest.filter(|_| !is_applied);
        closest.into_iter().map(|(_, stack)| stack).collect()
    }

    fn defaults_for(&mut self, file: FileId) -> Vec<FileId> {
        if self.library.documents.get(file).content != Content::Wf {
            return vec![self.library.documents.server_defaults()];
        }
        let files = self.sketches.keys().copied();
        let standard = files.filter(|&it| self.library.documents.is_standard(it));
        std::iter::once(file).chain(standard).collect()
    }

    /// The overlay on each workflow of some files, with how many names do not fit there.
    fn candidates(&mut self, overlay: &Layer, files: &[FileId]) -> Vec<(usize, Stack)> {
        let documents: Vec<_> = files
            .iter()
            .map(|&it| Rc::clone(self.library.documents.get(it)))
            .collect();
        let catalogs = documents.iter().map(|document| &document.catalog);
        let others: Vec<_> = catalogs.clone().flat_map(|it| &it.overlays.all).collect();
        let own = self.lineage::<Overlay>(overlay);
        let mut candidates = Vec::new();
        for workflow in catalogs.flat_map(|it| &it.workflows.all) {
            let lineage = self.lineage::<Workflow>(workflow);
            let mut stack = Stack::new(&mut self.library, lineage, None);
            let (mismatches, prerequisites) = self.fit(&own, &stack, &others);
            for layer in prerequisites.into_iter().chain([overlay]) {
                stack.push(self.lineage::<Overlay>(layer));
            }
            candidates.push((mismatches, stack));
        }
        candidates
    }

    /// Counts the names that are missing or declared twice, after taking the other overlays that
    /// this one builds on.
    fn fit<'o>(
        &self,
        overlay: &Lineage<WorkflowDefinition>,
        base: &Stack,
        others: &[&'o Layer],
    ) -> (usize, Vec<&'o Layer>) {
        let declared = |definition| self.names_in(definition, true);
        let known: Names = names(&base.workflow).flat_map(declared).collect();
        let own: Names = names(overlay).flat_map(declared).collect();
        let used: Names = names(overlay)
            .flat_map(|it| self.names_in(it, false))
            .collect();
        let mut missing = &(&used - &own) - &known;
        let mut prerequisites = others.to_vec();
        prerequisites.retain(|other| {
            let count = missing.len();
            if count > 0 {
                missing = &missing - &declared(other.name.span);
            }
            missing.len() < count
        });
        let doubled = match overlay.own.dialect {
            Dialect::Wf => own.intersection(&known).count(),
            Dialect::Yaml => 0,
        };
        (missing.len() + doubled, prerequisites)
    }

    fn names_in(&self, definition: Span, are_declared: bool) -> Names<'_> {
        let items = self.inside(definition).iter().filter(|it| match it.sort {
            Sort::Variable => it.other_sort.is_none() && !TEST_WORDS.contains(&&*it.name.value),
            Sort::State | Sort::Phase | Sort::Role | Sort::Evidence => true,
            Sort::Advisory | Sort::Action => true,
            _ => false,
        });
        let wanted = items.filter(|it| (it.usage == Usage::Declares) == are_declared);
        wanted.map(|it| (it.sort, &*it.name.value)).collect()
    }
}
