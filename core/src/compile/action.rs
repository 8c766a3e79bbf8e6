//! Variables, tests and actions, with their names resolved.

use std::collections::BTreeSet;

use super::{EvidenceId, Machine, Origin, RoleId, StateId, TagId, TaskId, Trigger};
use crate::model::{
    ActionTrigger, Among, Audience, Comparison, Domain, Duration, DurationRange, Formula, Scope,
    VariableHolder,
};
use crate::source::Spanned;
use crate::table::define_id;

define_id!(VariableId(u32));
define_id!(ActionId(u16));
define_id!(CountId(u32));

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub origin: Origin,
    pub holder: VariableHolder<RoleId>,
    pub domain: Domain<String>,
    pub first: u8,
}

pub type Test = Formula<Atom>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Atom {
    In(Vec<StateId>),
    Has(EvidenceId),
    /// In a workflow, which does not know the tasks.
    Tagged(TagId),
    /// In a scenario: the tasks that have a tag.
    OneOf(BTreeSet<TaskId>),
    Owned(Option<RoleId>),
    Blocked,
    /// A variable on its own is `V != 0`.
    Compare(Operand, Comparison, Operand),
    /// `me` has the role.
    By(RoleId),
    Down(Operand),
    Silent(Operand),
    /// Some related task passes the test.
    Related(Among, Box<Test>),
    /// Some agent of the role passes the test, as its `me`.
    Agent(RoleId, Box<Test>),
    Count(Count),
    Task(TaskId, Box<Test>),
}

/// A bound on the number of tasks that pass a test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Count {
    pub test: Box<Test>,
    pub comparison: Comparison,
    pub bound: u64,
    /// Set by the engine, if it keeps the number up to date and need not count.
    pub index: Option<CountId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Variable(VariableId),
    /// A number, or the position of one of a variable's names. 0 is also `nobody`.
    Constant(u8),
    Me,
    Owner,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: String,
    pub origin: Origin,
    /// Any agent of this role runs it. Without one, the system does.
    pub role: Option<RoleId>,
    pub trigger: ActionTrigger<Trigger>,
    pub test: Test,
    pub effects: Vec<Spanned<Effect>>,
}

/// A step of an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Set(VariableId, Operand),
    /// These two stop at the counter's ends.
    Add(VariableId),
    Subtract(VariableId),
    Give(EvidenceId),
    Revoke(EvidenceId),
    Move(StateId),
    Restart(Operand),
    /// Restarts those of the role's agents that have crashed.
    RestartRole(RoleId),
    Require(Test),
    Wait(DurationRange),
    Lock(Scope, Option<Duration>),
    Unlock(Scope),
    Tell(Audience<RoleId>),
}

impl Variable {
    pub fn is_of_task(&self) -> bool {
        self.holder == VariableHolder::Task
    }

    /// Its greatest value, unless that depends on the size of the team.
    pub fn top(&self) -> Option<u8> {
        match &self.domain {
            Domain::Flag => Some(1),
            Domain::Counter(top) => Some(*top),
            Domain::Names(names) => Some(names.len().saturating_sub(1) as u8),
            Domain::Agent => None,
        }
    }
}

impl Operand {
    pub fn variable(self) -> Option<VariableId> {
        match self {
            Self::Variable(id) => Some(id),
            _ => None,
        }
    }

    fn is_of_task(self, machine: &Machine) -> bool {
        let holder = self.variable().map(|id| machine.variables[id].holder);
        self == Self::Owner || holder == Some(VariableHolder::Task)
    }
}

impl Atom {
    /// The test in its brackets.
    pub fn inner(&self) -> Option<&Test> {
        match self {
            Self::Related(_, test) | Self::Agent(_, test) | Self::Task(_, test) => Some(test),
            Self::Count(count) => Some(&count.test),
            _ => None,
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = Operand> + use<> {
        let operands = match *self {
            Self::Compare(left, _, right) => [Some(left), Some(right)],
            Self::Down(agent) | Self::Silent(agent) => [Some(agent), None],
            _ => [None, None],
        };
        operands.into_iter().flatten()
    }
}

impl Test {
    /// Its atoms, and those of the tests in their brackets.
    pub fn all_atoms(&self) -> Vec<&Atom> {
        let mut atoms = self.atoms();
        let inner = atoms.iter().filter_map(|atom| atom.inner());
        let inner: Vec<_> = inner.flat_map(Self::all_atoms).collect();
        atoms.extend(inner);
        atoms
    }

    /// Its result for a task in this state, if the state alone decides it.
    pub fn truth_in(&self, state: StateId) -> Option<bool> {
        self.truth(&|atom| match atom {
            Atom::In(states) => Some(states.contains(&state)),
            _ => None,
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = VariableId> {
        let operands = self.all_atoms().into_iter().flat_map(Atom::operands);
        operands.filter_map(Operand::variable)
    }

    pub fn evidence(&self) -> impl Iterator<Item = EvidenceId> {
        self.all_atoms().into_iter().filter_map(|atom| match atom {
            Atom::Has(evidence) => Some(*evidence),
            _ => None,
        })
    }

    /// Whether it needs a task to be about.
    pub fn mentions_task(&self, machine: &Machine) -> bool {
        self.atoms().into_iter().any(|atom| match atom {
            Atom::By(_) | Atom::Count(_) | Atom::Task(..) => false,
            Atom::Agent(_, test) => test.mentions_task(machine),
            Atom::Compare(..) | Atom::Down(_) | Atom::Silent(_) => {
                atom.operands().any(|it| it.is_of_task(machine))
            }
            _ => true,
        })
    }
}

impl Effect {
    /// Whether others can act between the steps before it and those after it.
    pub fn is_pause(&self) -> bool {
        matches!(self, Self::Wait(_) | Self::Lock(..))
    }

    pub fn length(&self) -> Option<DurationRange> {
        match *self {
            Self::Wait(length) => Some(length),
            _ => None,
        }
    }

    /// The variable that it changes.
    pub fn target(&self) -> Option<VariableId> {
        match *self {
            Self::Set(id, _) | Self::Add(id) | Self::Subtract(id) => Some(id),
            _ => None,
        }
    }

    /// The value that it reads, apart from any test.
    pub fn source(&self) -> Option<Operand> {
        match *self {
            Self::Set(_, operand) | Self::Restart(operand) => Some(operand),
            _ => None,
        }
    }

    fn mentions_task(&self, machine: &Machine) -> bool {
        match self {
            Self::Give(_) | Self::Revoke(_) | Self::Move(_) => true,
            Self::Lock(scope, _) | Self::Unlock(scope) => *scope == Scope::Task,
            Self::Require(test) => test.mentions_task(machine),
            _ => {
                let mut operands = self
                    .target()
                    .map(Operand::Variable)
                    .into_iter()
                    .chain(self.source());
                operands.any(|it| it.is_of_task(machine))
            }
        }
    }
}

impl Action {
    /// The length after `for`, if it has one.
    pub fn delay(&self) -> &[Duration] {
        match &self.trigger {
            ActionTrigger::When(length) => length.as_slice(),
            _ => &[],
        }
    }

    pub fn effects(&self) -> impl Iterator<Item = &Effect> + Clone {
        self.effects.iter().map(|effect| &effect.value)
    }

    /// Its own test, then those after `require`.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        let required = self.effects().filter_map(|effect| match effect {
            Effect::Require(test) => Some(test),
            _ => None,
        });
        std::iter::once(&self.test).chain(required)
    }

    /// Whether it runs as a step of its own, and not as part of a write.
    pub fn is_step(&self) -> bool {
        !matches!(self.trigger, ActionTrigger::On(_))
    }

    /// Whether it runs for each task. Otherwise it runs once for the team.
    pub fn mentions_task(&self, machine: &Machine) -> bool {
        !self.is_step()
            || self.test.mentions_task(machine)
            || self.effects().any(|effect| effect.mentions_task(machine))
    }
}

impl Machine {
    /// The actions that have this step.
    pub fn actions_with(&self, effect: Effect) -> impl Iterator<Item = &Action> {
        let actions = self.actions.iter();
        actions.filter(move |action| action.effects().any(|it| *it == effect))
    }

    /// The variables that its gates and actions test or copy.
    pub fn read_variables(&self) -> BTreeSet<VariableId> {
        let effects = self.actions.iter().flat_map(Action::effects);
        let copied = effects.filter_map(|effect| effect.source()?.variable());
        self.tests()
            .flat_map(Test::variables)
            .chain(copied)
            .collect()
    }

    /// The tests of its gates and actions.
    pub fn tests(&self) -> impl Iterator<Item = &Test> {
        let of_gates = self.gates.iter().filter_map(|gate| gate.condition.as_ref());
        of_gates.chain(self.actions.iter().flat_map(Action::tests))
    }
}
