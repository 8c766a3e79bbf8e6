//! Follows the names of definitions, as the loader does, and notes which are combined.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Index, Scope};
use crate::compile::Lineage;
use crate::limits::NESTING_MAX;
use crate::load::{
    Content, Definition, DefinitionKind, Library, Overlay, Protocol, Reference, Scenario, Stack,
    Tasks, WORKFLOW_DEFAULT, Workflow,
};
use crate::model::{ScenarioDefinition, TaskSource};
use crate::source::{FileId, Name, Span};
use crate::syntax::editing::{Sketch, Sort};

impl<'a> Index<'a> {
    pub(super) fn follow_uses(&mut self, file: FileId, sketch: &Sketch) {
        for mention in sketch.mentions.iter().filter(|it| it.sort == Sort::File) {
            let path = &mention.name;
            if let Some(used) = self.library.include(path, Content::of(&path.value, None)) {
                self.uses.entry(file).or_default().push(used);
                self.links.insert(path.span, Span::new(used, 0..0));
            }
        }
    }

    pub(super) fn link(&mut self, file: FileId) {
        self.link_own_names(file);
        // How the standard definitions are combined with each other is of no use to a user's file.
        if self.library.documents.is_standard(file)
            && !self.library.documents.is_standard(self.file)
        {
            return;
        }
        let catalog = &Rc::clone(self.library.documents.get(file)).catalog;
        for workflow in &catalog.workflows.all {
            let lineage = self.lineage::<Workflow>(workflow);
            let stack = Stack::new(&mut self.library, lineage, None);
            self.scopes
                .push(Scope::new(Some(workflow.name.span), Some(stack)));
        }
        for overlay in &catalog.overlays.all {
            self.lineage::<Overlay>(overlay);
            for name in &overlay.intended {
                self.find::<Workflow>(name);
            }
        }
        for protocol in &catalog.protocols.all {
            self.lineage::<Protocol>(protocol);
        }
        for scenario in &catalog.scenarios.all {
            let scope = self.scenario_scope(scenario);
            self.scopes.push(scope);
        }
    }

    fn link_own_names(&mut self, file: FileId) {
        let mentions = self.sketches[&file].mentions.iter();
        let owners = mentions.filter_map(|mention| mention.owner);
        self.links.extend(owners.map(|name| (name, name)));
    }

    fn scenario_scope(&mut self, scenario: &Rc<ScenarioDefinition>) -> Scope {
        let lineage = self.lineage::<Scenario>(scenario);
        let stack = match lineage.nearest(|it| Some((it.workflow.as_ref()?, &it.overlays))) {
            Some((workflow, overlays)) => {
                let overlays = overlays.iter().filter_map(|it| self.find::<Overlay>(it));
                let overlays: Vec<_> = overlays.collect();
                self.find::<Workflow>(workflow).map(|it| (it, overlays))
            }
            None => {
                let workflow = self.library.find_standard::<Workflow>(WORKFLOW_DEFAULT);
                workflow.map(|it| (it, Vec::new()))
            }
        };
        let stack = stack.map(|(workflow, overlays)| {
            let mut stack = Stack::new(&mut self.library, workflow, None);
            overlays.into_iter().for_each(|overlay| stack.push(overlay));
            stack
        });
        let mut scope = Scope::new(Some(scenario.name.span), stack);
        scope.add(&lineage);
        let protocol = lineage.nearest(|it| it.protocol.as_ref());
        if let Some(protocol) = protocol.and_then(|name| self.find::<Protocol>(name)) {
            scope.add(&protocol);
        }
        if let Some(tasks) = lineage.nearest(|it| it.tasks.as_ref())
            && let TaskSource::Named(value) = tasks.value.clone()
            && let Some(tasks) = self.find::<Tasks>(&Name {
                value,
                span: tasks.span,
            })
        {
            scope.add(&tasks);
        }
        scope
    }

    /// As much of a definition's ancestry as can be found.
    pub(super) fn lineage<K: DefinitionKind>(
        &mut self,
        own: &Rc<K::Definition>,
    ) -> Lineage<K::Definition> {
        let mut chain = vec![Rc::clone(own)];
        while let Some(child) = chain.last().filter(|_| chain.len() <= NESTING_MAX)
            && let Some(base) = child.base()
            && let Some(parent) = self.resolve::<K>(base, Some(child))
            && !chain.iter().any(|it| Rc::ptr_eq(it, &parent))
        {
            chain.push(parent);
        }
        Lineage {
            own: chain.remove(0),
            ancestors: chain,
        }
    }

    fn find<K: DefinitionKind>(&mut self, name: &Name) -> Option<Lineage<K::Definition>> {
        let own = self.resolve::<K>(name, None)?;
        Some(self.lineage::<K>(&own))
    }

    /// Looks where `check FILE` would, and then in the files that may be given along with it.
    fn resolve<K: DefinitionKind>(
        &mut self,
        name: &Name,
        child: Option<&Rc<K::Definition>>,
    ) -> Option<Rc<K::Definition>> {
        let file = name.span.file;
        let look = |library: &mut Library<'a>, others| {
            library.focus(file, others);
            library.find_other::<K>(Reference::written(name), child)
        };
        let used = self.used_by(file);
        let found = look(&mut self.library, used).or_else(|| {
            let related_files = self.related_files(file);
            look(&mut self.library, related_files)
        });
        self.sketch_new_files();
        let found = found?;
        self.links.insert(name.span, found.name().span);
        Some(found)
    }

    /// A file, the files that it uses, those that they use, and so on.
    pub fn used_by(&self, file: FileId) -> Vec<FileId> {
        let (mut files, mut seen, mut next) = (vec![file], BTreeSet::from([file]), 0);
        while let Some(user) = files.get(next) {
            let used = self.uses.get(user).into_iter().flatten();
            files.extend(used.filter(|&&it| seen.insert(it)));
            next += 1;
        }
        files
    }

    /// All that is loaded with the files that use this one, and then the rest of its folder.
    pub fn related_files(&self, file: FileId) -> Vec<FileId> {
        let groups = self.uses.keys().map(|&user| self.used_by(user));
        let mut files: Vec<_> = groups.filter(|it| it.contains(&file)).flatten().collect();
        let own = self.folders.get(&file);
        let beside = self.folders.iter().filter(|&(_, it)| Some(it) == own);
        files.extend(beside.map(|(&other, _)| other));
        let mut seen = BTreeSet::new();
        files.retain(|&it| seen.insert(it));
        files
    }
}
