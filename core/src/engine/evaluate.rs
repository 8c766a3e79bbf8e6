//! The meaning of tests, for properties, gates and actions alike.

use super::store::rules::Store;
use super::world::values::{Values, agent_of, number_of};
use super::{AgentId, EvidenceSet, Health, Record, View};
use crate::compile::{Atom, Count, Operand, TaskId, Test, VariableId};
use crate::model::{Among, VariableHolder};

/// What a test or a step of an action is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    pub task: Option<TaskId>,
    pub me: Option<AgentId>,
}

#[derive(Clone, Copy)]
struct Evaluator<'a> {
    view: View<'a>,
    subject: Subject,
    /// Evidence that a request brings to its task, and that the store does not have yet.
    brought: Option<(TaskId, EvidenceSet)>,
}

impl Subject {
    pub fn of(task: TaskId, me: Option<AgentId>) -> Self {
        Self {
            task: Some(task),
            me,
        }
    }
}

pub fn passes(view: View, test: &Test, subject: Subject) -> bool {
    Evaluator {
        view,
        subject,
        brought: None,
    }
    .passes(test)
}

/// The same for a gate, which also sees the evidence that the request brings.
pub fn passes_with(view: View, test: &Test, subject: Subject, evidence: EvidenceSet) -> bool {
    let task = subject
        .task
        .filter(|&task| !view.record(task).evidence.includes(evidence));
    let brought = task.map(|task| (task, evidence));
    Evaluator {
        view,
        subject,
        brought,
    }
    .passes(test)
}

/// Whether the task could pass the test for all that its own record says.
pub fn may_pass(view: View, test: &Test, task: TaskId) -> bool {
    let evaluator = Evaluator {
        view,
        subject: Subject::of(task, None),
        brought: None,
    };
    let is_of_task = |id| view.machine().variables[id].is_of_task();
    let truth = |atom: &Atom| is_local(atom, &is_of_task).then(|| evaluator.is_true(atom));
    test.truth(&truth) != Some(false)
}

/// Whether the atom reads nothing but its task's record, labels and blockers.
pub fn is_local(atom: &Atom, is_of_task: &dyn Fn(VariableId) -> bool) -> bool {
    match atom {
        Atom::In(_)
        | Atom::Has(_)
        | Atom::Tagged(_)
        | Atom::OneOf(_)
        | Atom::Owned(_)
        | Atom::Blocked => true,
        Atom::Compare(..) => atom
            .operands()
            .all(|it| it != Operand::Me && it.variable().is_none_or(is_of_task)),
        _ => false,
    }
}

/// A variable that the subject does not have reads as zero.
pub fn value(view: View, operand: Operand, subject: Subject) -> u32 {
    match operand {
        Operand::Constant(number) => number.into(),
        Operand::Me => number_of(subject.me),
        Operand::Owner => number_of(subject.task.and_then(|task| view.record(task).owner)),
        Operand::Variable(id) => {
            values(view, id, subject).map_or(0, |it| it.get(view.setup.variables.fields[id]))
        }
    }
}

/// The values among which the subject has this variable, if it has it.
pub fn values(view: View, id: VariableId, subject: Subject) -> Option<Values> {
    match view.machine().variables[id].holder {
        VariableHolder::Task => {
            let task = &view.world.tasks[subject.task?];
            let cleared = task.cleared & view.setup.variables.bits[id];
            if cleared != 0 {
                view.world.cleared_reads.note(cleared);
            }
            Some(task.record.values)
        }
        VariableHolder::Store => Some(view.world.shared.values),
        VariableHolder::Agent(role) => {
            let me = subject
                .me
                .filter(|&me| view.setup.team.agents[me].role == role)?;
            Some(view.world.agents[me].values)
        }
    }
}

impl Evaluator<'_> {
    fn passes(&self, test: &Test) -> bool {
        test.is_true(&|atom| self.is_true(atom))
    }

    fn is_true(&self, atom: &Atom) -> bool {
        let Self { view, subject, .. } = *self;
        let role_of = |agent: AgentId| view.setup.team.agents[agent].role;
        let health = |agent| agent_of(value(view, agent, subject)).map(|it| view.world.health[it]);
        match *atom {
            Atom::Compare(left, comparison, right) => {
                comparison.holds(value(view, left, subject), value(view, right, subject))
            }
            Atom::By(role) => subject.me.map(role_of) == Some(role),
            Atom::Down(agent) => health(agent) == Some(Health::Crashed),
            Atom::Silent(agent) => health(agent).is_some_and(|health| health != Health::Up),
            Atom::Agent(role, ref test) => view.setup.team.members[role].iter().any(|&me| {
                let subject = Subject {
                    me: Some(me),
                    ..subject
                };
                Self { subject, ..*self }.passes(test)
            }),
            Atom::Count(ref count) => count.comparison.holds(self.count(count), count.bound),
            Atom::Task(task, ref test) => self.task_passes(task, test),
            _ => subject.task.is_some_and(|task| self.is_true_of(task, atom)),
        }
    }

    fn is_true_of(&self, task: TaskId, atom: &Atom) -> bool {
        let view = self.view;
        let Record {
            state,
            owner,
            evidence,
            ..
        } = view.record(task);
        match *atom {
            Atom::In(ref states) => states.contains(&state),
            Atom::Has(id) => {
                evidence.contains(id)
                    || self
                        .brought
                        .is_some_and(|(to, it)| to == task && it.contains(id))
            }
            Atom::Tagged(tag) => view.labels(task).tags.contains(&tag),
            Atom::OneOf(ref tasks) => tasks.contains(&task),
            Atom::Owned(role) => owner.is_some_and(|owner| {
                role.is_none_or(|role| view.setup.team.agents[owner].role == role)
            }),
            Atom::Blocked => view.is_held_back(task),
            Atom::Related(among, ref test) => {
                let related = match among {
                    Among::Children => view.children(task),
                    Among::Blockers => view.blockers(task),
                    Among::Parents => view.parents(task),
                };
                related.iter().any(|&other| self.task_passes(other, test))
            }
            _ => unreachable!("{atom:?} is about no task"),
        }
    }

    fn task_passes(&self, task: TaskId, test: &Test) -> bool {
        let subject = Subject::of(task, self.subject.me);
        !self.view.record(task).is_absent && Self { subject, ..*self }.passes(test)
    }

    fn count(&self, count: &Count) -> u64 {
        let world = self.view.world;
        match count.index.filter(|_| self.brought.is_none()) {
            Some(id) => world.index.passing[id].len().into(),
            None => world
                .tasks
                .ids()
                .filter(|&it| self.task_passes(it, &count.test))
                .count() as u64,
        }
    }
}
