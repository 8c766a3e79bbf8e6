//! Builds a [`Machine`] from a workflow and its overlays.
//!
//! Every name is declared before any is looked up, so the order of items does not matter, and an
//! overlay may name what a later one adds.

mod actions;
mod gates;
mod kinds;
mod names;
mod order;
mod practices;
mod prompts;
mod roles;
mod settings;
mod states;

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

pub use self::actions::TEST_WORDS;
use self::names::{IfUnknown, Log, Names};
use super::{
    EvidenceId, GateId, Lineage, Machine, Origin, OverlayId, PhaseId, Practices, Purposes, RoleId,
    StateId, TagId,
};
use crate::diagnostic::Diagnostic;
use crate::limits::EXPANSION_BYTES_MAX;
use crate::model::{
    Dialect, Enforcement, Formula, Kind, RuleSet, TestDefinition, WorkflowDefinition,
};
use crate::source::Span;
use crate::table::{Id, Table};

#[derive(Clone, Debug)]
pub struct Compiled {
    /// Absent only if there is no state, or if a limit was exceeded.
    pub machine: Option<Machine>,
    pub diagnostics: Vec<Diagnostic>,
    /// An error cost the machine an exit or its start, so that lints would only echo that error.
    pub is_damaged: bool,
}

/// Without `rules`, the format of the workflow's file decides.
pub fn machine(
    workflow: &Lineage<WorkflowDefinition>,
    overlays: &[Lineage<WorkflowDefinition>],
    rules: Option<RuleSet>,
) -> Compiled {
    // `any edits` and `any review` follow from the finished machine. So one that uses them is built
    // twice, and they select nothing the first time.
    let (first, uses_stages) = build(workflow, overlays, rules, None);
    match &first.machine {
        Some(machine) if uses_stages => {
            build(workflow, overlays, rules, Some(Purposes::new(machine))).0
        }
        _ => first,
    }
}

/// Also says whether any selector asked for `purposes`.
fn build(
    workflow: &Lineage<WorkflowDefinition>,
    overlays: &[Lineage<WorkflowDefinition>],
    rules: Option<RuleSet>,
    purposes: Option<Purposes>,
) -> (Compiled, bool) {
    let mut builder = Builder::new(workflow, overlays, rules);
    builder.purposes = purposes.map_or_else(OnceCell::new, OnceCell::from);
    let mut layers: Vec<Layer> = Vec::new();
    let mut applied = BTreeSet::new();
    let ids = builder.machine.overlays.ids().map(Some);
    for (overlay, lineage) in std::iter::once((None, workflow)).chain(ids.zip(overlays)) {
        for definition in lineage.nearest_first().rev() {
            // Two overlays may start `from` the same one, which applies once.
            if !applied.insert(definition.name.span) && !std::ptr::eq(definition, &*lineage.own) {
                continue;
            }
            layers.push(Layer {
                definition,
                overlay,
                number: layers.len(),
            });
        }
    }
    let (workflow_layers, overlay_layers) = layers.split_at(workflow.ancestors.len() + 1);
    let is_whole = builder.build(workflow_layers, overlay_layers).is_ok();
    let compiled = Compiled {
        machine: is_whole.then_some(builder.machine),
        diagnostics: builder.log.diagnostics,
        is_damaged: builder.is_damaged,
    };
    (compiled, builder.purposes.get().is_some())
}

/// One definition among those that make up the machine.
#[derive(Clone, Copy)]
struct Layer<'a> {
    definition: &'a WorkflowDefinition,
    overlay: Option<OverlayId>,
    /// Its place in the order in which they apply.
    number: usize,
}

impl Layer<'_> {
    fn is_yaml(self) -> bool {
        self.definition.dialect == Dialect::Yaml
    }

    fn origin(self, span: Span) -> Origin {
        Origin {
            span,
            overlay: self.overlay,
            inherited: false,
        }
    }

    /// The server never validates the key of a gate or a combo. An overlay's keys may be meant for
    /// another workflow, and the lints say when that leaves it without effect.
    fn if_key_is_unknown(self) -> IfUnknown {
        match self.overlay {
            _ if !self.is_yaml() => IfUnknown::Refuse,
            None => IfUnknown::Warn,
            Some(_) => IfUnknown::Ignore,
        }
    }

    /// The server validates the exits and blocking states of a workflow, but not of an overlay.
    fn if_state_is_unknown(self) -> IfUnknown {
        if self.is_yaml() && self.overlay.is_some() {
            IfUnknown::Warn
        } else {
            IfUnknown::Refuse
        }
    }
}

/// An error after which there can be no machine. It has been logged.
struct Abandoned;

struct Builder {
    machine: Machine,
    states: Names<StateId>,
    phases: Names<PhaseId>,
    roles: Names<RoleId>,
    evidence: Names<EvidenceId>,
    /// Positions in the machine's list.
    advisories: Names<usize>,
    tags: BTreeMap<String, TagId>,
    drafts: Table<StateId, kinds::Draft>,
    exits: BTreeSet<(StateId, StateId)>,
    /// What `any active` and the like select.
    selections: BTreeMap<Kind, Vec<StateId>>,
    /// What `any edits` and `any review` select, which the first build makes empty when it is asked.
    purposes: OnceCell<Purposes>,
    unordered: order::Unordered,
    /// The tests of gates, which are resolved last.
    conditions: Vec<(GateId, Formula<TestDefinition>)>,
    expansion_bytes: usize,
    is_damaged: bool,
    log: Log,
}

impl Builder {
    fn new(
        workflow: &Lineage<WorkflowDefinition>,
        overlays: &[Lineage<WorkflowDefinition>],
        rules: Option<RuleSet>,
    ) -> Self {
        let machine = Machine {
            name: workflow.own.name.clone(),
            description: workflow.nearest(|layer| layer.description.clone()),
            overlays: overlays.iter().map(|it| it.own.name.clone()).collect(),
            rules: rules.unwrap_or(workflow.own.dialect.rules()),
            initial: StateId::from_index(0),
            disconnect: StateId::from_index(0),
            unknown_phase: workflow
                .nearest(|layer| layer.settings.unknown_phase.as_ref())
                .map_or(Enforcement::Warn, |setting| setting.value),
            practices: Practices::default(),
            states: Table::default(),
            phases: Table::default(),
            roles: Table::default(),
            evidence: Table::default(),
            gates: Table::default(),
            variables: Table::default(),
            actions: Table::default(),
            tags: Table::default(),
            prompts: Vec::new(),
            advisories: Vec::new(),
        };
        Self {
            machine,
            states: Names::new("state"),
            phases: Names::new("phase"),
            roles: Names::new("role"),
            evidence: Names::new("evidence"),
            advisories: Names::new("advisory"),
            tags: BTreeMap::new(),
            drafts: Table::default(),
            exits: BTreeSet::new(),
            selections: BTreeMap::new(),
            purposes: OnceCell::new(),
            unordered: order::Unordered::default(),
            conditions: Vec::new(),
            expansion_bytes: 0,
            is_damaged: false,
            log: Log::default(),
        }
    }

    fn build(&mut self, workflow: &[Layer], overlays: &[Layer]) -> Result<(), Abandoned> {
        for &layer in workflow {
            self.declare(layer)?;
        }
        self.require_a_state()?;
        for &layer in overlays {
            self.declare(layer)?;
        }
        self.choose_start(workflow);

        // Selectors need the workflow's kinds. Those of a YAML file follow from its exits, and
        // only the first layer can be YAML, which has no `from`.
        let (yaml, written) = workflow.split_at(usize::from(workflow[0].is_yaml()));
        for &layer in yaml {
            self.change_kinds(layer);
            self.fill(layer)?;
        }
        self.settle_selections();
        for &layer in written {
            self.change_kinds(layer);
        }
        self.settle_selections();

        for &layer in written {
            self.fill(layer)?;
        }
        for &layer in overlays {
            self.refuse_settings(layer);
            self.change_kinds(layer);
            self.fill(layer)?;
        }
        self.settle_kinds();
        self.drop_repeats();
        self.fill_life_cycle(&[workflow, overlays].concat())?;
        self.apply_order()
    }

    fn declare(&mut self, layer: Layer) -> Result<(), Abandoned> {
        self.declare_states(layer)?;
        self.declare_phases(layer);
        self.declare_roles(layer);
        self.declare_evidence(layer);
        self.declare_advisories(layer);
        Ok(())
    }

    fn fill(&mut self, layer: Layer) -> Result<(), Abandoned> {
        self.fill_states(layer)?;
        self.fill_blocking(layer);
        self.fill_practices(layer);
        self.fill_phases(layer);
        self.fill_combos(layer)?;
        self.fill_roles(layer);
        self.fill_evidence(layer)?;
        self.fill_gates(layer)?;
        self.fill_advisories(layer);
        Ok(())
    }

    /// Accounts for `copies` of something, so that a short file cannot fill the memory.
    fn expand(&mut self, copies: usize, bytes: usize, span: Span) -> Result<(), Abandoned> {
        let added = copies.saturating_mul(bytes);
        self.expansion_bytes = self.expansion_bytes.saturating_add(added);
        if self.expansion_bytes <= EXPANSION_BYTES_MAX {
            return Ok(());
        }
        let limit = EXPANSION_BYTES_MAX >> 20;
        let message =
            format!("with selectors expanded, the workflow is over the limit of {limit} MiB");
        self.log
            .push(Diagnostic::error("limit-exceeded", span, message));
        Err(Abandoned)
    }

    fn drop_repeats(&mut self) {
        for state in self.machine.states.iter_mut() {
            keep_first(&mut state.holders, |&role| role);
        }
        for role in self.machine.roles.iter_mut() {
            keep_first(&mut role.phases, |&phase| phase);
            keep_first(&mut role.tags, String::clone);
        }
        for evidence in self.machine.evidence.iter_mut() {
            keep_first(&mut evidence.givers, |&role| role);
            keep_first(&mut evidence.after, |earlier| earlier.evidence);
            if let Some(states) = &mut evidence.states {
                keep_first(states, |&state| state);
            }
        }
        for advisory in &mut self.machine.advisories {
            let (levels, phases) = (&mut advisory.levels, &mut advisory.phases);
            for filter in [levels, phases, &mut advisory.roles, &mut advisory.domains] {
                keep_first(filter, |name| name.value.clone());
            }
        }
    }
}

/// Removes the items whose key an earlier one has.
fn keep_first<T, K: Ord>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let mut seen = BTreeSet::new();
    items.retain(|item| seen.insert(key(item)));
}
