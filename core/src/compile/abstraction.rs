//! What can be said of one task without knowing the team or the other tasks.
//!
//! The routes of agents and the lints both search through such situations. A test that asks for
//! more, such as `count(…)` or whether two agents are the same, is unknown there, and both of its
//! answers are tried.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::{
    Action, ActionId, Atom, Effect, Labels, Machine, Operand, RoleId, StateId, Test, Transition,
    Variable, VariableId,
};
use crate::model::{ActionTrigger, Domain, VariableHolder};
use crate::source::Spanned;
use crate::table::{Id, Table};

/// One task's record, without the names of agents.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AbstractRecord {
    pub state: StateId,
    /// The role of its owner.
    pub holder: Option<RoleId>,
    pub evidence: FixedBitSet,
    /// One for each of [`Abstraction::tracked`]. Any agent is 1, and `nobody` is 0.
    pub values: Vec<u8>,
}

pub struct Abstraction<'a> {
    machine: &'a Machine,
    /// The variables of a task that some test depends on.
    pub tracked: Vec<VariableId>,
    positions: Table<VariableId, Option<usize>>,
}

/// Which task it is, and who acts.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub labels: &'a Labels,
    /// The role of `me`. Absent for the system and the world outside.
    pub role: Option<RoleId>,
}

/// Notes what happens in a write or a run, and bounds it: each unknown test can double its results.
pub struct Watch {
    /// The `on` actions that may have run.
    pub ran: BTreeSet<ActionId>,
    /// How many more records may be made.
    pub records_left: usize,
}

impl<'a> Abstraction<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        Self::tracking(machine, |_| true)
    }

    /// Leaves out the variables that hold agents, so that a record's values are those of the store.
    pub fn without_agents(machine: &'a Machine) -> Self {
        Self::tracking(machine, |variable| variable.domain != Domain::Agent)
    }

    fn tracking(machine: &'a Machine, is_wanted: impl Fn(&Variable) -> bool) -> Self {
        let read = machine.read_variables();
        let is_tracked = |&id: &VariableId| {
            let variable = &machine.variables[id];
            variable.holder == VariableHolder::Task && is_wanted(variable)
        };
        let tracked: Vec<_> = read.into_iter().filter(is_tracked).collect();
        let positions = machine
            .variables
            .ids()
            .map(|id| tracked.binary_search(&id).ok());
        Self {
            machine,
            positions: positions.collect(),
            tracked,
        }
    }

    /// A task that has no owner and no evidence, and whose variables have their first values.
    pub fn fresh(&self, state: StateId) -> AbstractRecord {
        let values = self
            .tracked
            .iter()
            .map(|&id| self.machine.variables[id].first);
        AbstractRecord {
            state,
            holder: None,
            evidence: FixedBitSet::with_capacity(self.machine.evidence.len()),
            values: values.collect(),
        }
    }

    /// Absent if the answer depends on more than is known.
    pub fn truth(&self, record: &AbstractRecord, setting: Setting, test: &Test) -> Option<bool> {
        test.truth(&|atom| match *atom {
            Atom::In(ref states) => Some(states.contains(&record.state)),
            Atom::Has(evidence) => Some(record.evidence.contains(evidence.index())),
            Atom::Tagged(tag) => Some(setting.labels.tags.contains(&tag)),
            Atom::Owned(None) => Some(record.holder.is_some()),
            Atom::Owned(role) => Some(record.holder == role),
            Atom::By(role) => Some(setting.role == Some(role)),
            Atom::Compare(left, comparison, right) => {
                let value = |operand| self.value(record, setting, operand);
                let values = (value(left)?, value(right)?);
                // Two agents may or may not be the same.
                let is_known = values != (1, 1) || !self.is_agent(left);
                is_known.then(|| comparison.holds(values.0, values.1))
            }
            Atom::Down(agent) | Atom::Silent(agent) => {
                (self.value(record, setting, agent)? == 0).then_some(false)
            }
            _ => None,
        })
    }

    /// The records that a write can leave, once its `on` actions have run.
    pub fn write(
        &self,
        before: &AbstractRecord,
        setting: Setting,
        (state, holder): (StateId, Option<RoleId>),
        watch: &mut Watch,
    ) -> Vec<AbstractRecord> {
        let is_claim = holder.is_some() && (before.state, before.holder) != (state, holder);
        let transition = Transition {
            is_claim,
            ..Transition::new(self.machine, setting.labels, before.state, state)
        };
        let mut records = vec![AbstractRecord {
            state,
            holder,
            ..before.clone()
        }];
        for (id, action) in self.machine.actions.entries() {
            if matches!(&action.trigger, ActionTrigger::On(trigger) if trigger.covers(transition)) {
                records = watch.each(records, |record, watch| {
                    let truth = self.truth(&record, setting, &action.test);
                    if truth == Some(false) {
                        return vec![record];
                    }
                    watch.ran.insert(id);
                    let (mut records, _) = self.follow(&record, setting, &action.effects, watch);
                    records.extend(truth.is_none().then_some(record));
                    records
                });
            }
        }
        records
    }

    /// The records that a whole run of the action can leave, if nobody acts between its steps.
    /// There are none if its test is false.
    pub fn run(
        &self,
        record: &AbstractRecord,
        setting: Setting,
        action: &Action,
        watch: &mut Watch,
    ) -> Vec<AbstractRecord> {
        if self.truth(record, setting, &action.test) == Some(false) {
            return Vec::new();
        }
        let (running, ended) = self.follow(record, setting, &action.effects, watch);
        watch.each([running, ended].concat(), |record, _| vec![record])
    }

    /// The records after some steps of an action, and those with which a `require` ended it.
    pub fn follow(
        &self,
        record: &AbstractRecord,
        setting: Setting,
        effects: &[Spanned<Effect>],
        watch: &mut Watch,
    ) -> (Vec<AbstractRecord>, Vec<AbstractRecord>) {
        let (mut running, mut ended) = (vec![record.clone()], Vec::new());
        for effect in effects {
            running = watch.each(running, |record, watch| match &effect.value {
                Effect::Require(test) => {
                    let truth = self.truth(&record, setting, test);
                    ended.extend((truth != Some(true)).then(|| record.clone()));
                    Vec::from_iter((truth != Some(false)).then_some(record))
                }
                effect => self.apply(record, setting, effect, watch),
            });
        }
        (running, ended)
    }

    fn apply(
        &self,
        mut record: AbstractRecord,
        setting: Setting,
        effect: &Effect,
        watch: &mut Watch,
    ) -> Vec<AbstractRecord> {
        let target = effect.target().and_then(|id| {
            Some((
                self.positions[id]?,
                self.machine.variables[id].top().unwrap_or(1),
            ))
        });
        match (effect, target) {
            (&Effect::Set(_, source), Some((at, top))) => {
                let known = self
                    .value(&record, setting, source)
                    .map(|value| value.min(top));
                let with_value = |value| {
                    record.values[at] = value;
                    record.clone()
                };
                return known
                    .map_or(0..=top, |it| it..=it)
                    .map(with_value)
                    .collect();
            }
            (Effect::Add(_), Some((at, top))) => {
                record.values[at] = record.values[at].saturating_add(1).min(top);
            }
            (Effect::Subtract(_), Some((at, _))) => {
                record.values[at] = record.values[at].saturating_sub(1);
            }
            (Effect::Give(evidence), _) => record.evidence.insert(evidence.index()),
            (Effect::Revoke(evidence), _) => record.evidence.remove(evidence.index()),
            (&Effect::Move(state), _) => {
                return self.write(&record, setting, (state, None), watch);
            }
            _ => {}
        }
        vec![record]
    }

    /// Of an agent, it tells only whether there is one.
    fn value(&self, record: &AbstractRecord, setting: Setting, operand: Operand) -> Option<u8> {
        match operand {
            Operand::Constant(value) => Some(value),
            Operand::Variable(id) => Some(record.values[self.positions[id]?]),
            Operand::Owner => Some(record.holder.is_some().into()),
            Operand::Me => Some(setting.role.is_some().into()),
        }
    }

    fn is_agent(&self, operand: Operand) -> bool {
        match operand {
            Operand::Constant(_) => false,
            Operand::Variable(id) => self.machine.variables[id].domain == Domain::Agent,
            Operand::Owner | Operand::Me => true,
        }
    }
}

impl Watch {
    pub fn new(records_max: usize) -> Self {
        Self {
            ran: BTreeSet::new(),
            records_left: records_max,
        }
    }

    /// Whether records were left out.
    pub fn is_cut_short(&self) -> bool {
        self.records_left == 0
    }

    /// The successors of all the records, without repeats.
    fn each(
        &mut self,
        records: Vec<AbstractRecord>,
        mut successors: impl FnMut(AbstractRecord, &mut Self) -> Vec<AbstractRecord>,
    ) -> Vec<AbstractRecord> {
        let mut distinct = BTreeSet::new();
        for record in records {
            if self.is_cut_short() {
                break;
            }
            let next = successors(record, self);
            self.records_left = self.records_left.saturating_sub(next.len());
            distinct.extend(next);
        }
        distinct.into_iter().collect()
    }
}
