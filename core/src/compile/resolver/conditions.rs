//! Resolves tests, and checks that what they compare is of one type.

use super::Resolver;
use crate::compile::{Atom, Count, Operand, Test, VariableId};
use crate::diagnostic::nearest;
use crate::model::{Comparison, Domain, Formula, TestDefinition, VariableHolder};
use crate::source::Name;

/// What a test can refer to in its place.
#[derive(Clone, Copy)]
pub struct Place {
    pub has_task: bool,
    pub has_agent: bool,
}

impl Place {
    pub const PROPERTY: Self = Self {
        has_task: false,
        has_agent: false,
    };
    pub const WORKFLOW: Self = Self {
        has_task: true,
        has_agent: true,
    };
}

impl<'a> Resolver<'a> {
    pub fn test(&mut self, test: &Formula<TestDefinition>, place: Place) -> Option<Test> {
        test.try_map(&mut |atom| self.atom(atom, place))
    }

    fn atom(&mut self, atom: &TestDefinition, place: Place) -> Option<Atom> {
        let of_task = Place {
            has_task: true,
            ..place
        };
        let mut inner = |test, place| self.test(test, place).map(Box::new);
        Some(match atom {
            TestDefinition::Related(among, test) => Atom::Related(*among, inner(test, place)?),
            TestDefinition::Count(test, comparison, bound) => Atom::Count(Count {
                test: inner(test, of_task)?,
                comparison: *comparison,
                bound: *bound,
                index: None,
            }),
            TestDefinition::Task(name, test) => {
                let test = inner(test, of_task);
                Atom::Task(self.task(name)?, test?)
            }
            TestDefinition::Agent(role, test) => {
                let has_agent = true;
                let test = inner(test, Place { has_agent, ..place });
                Atom::Agent(self.role(role)?, test?)
            }
            TestDefinition::In(selectors) => {
                let states: Vec<_> = selectors.iter().map(|it| self.states(it)).collect();
                Atom::In(states.into_iter().collect::<Option<Vec<_>>>()?.concat())
            }
            TestDefinition::Has(name) => Atom::Has(self.evidence(name)?),
            TestDefinition::Tagged(name) => self.tagged(name)?,
            TestDefinition::Owned(None) => Atom::Owned(None),
            TestDefinition::Owned(Some(role)) => Atom::Owned(Some(self.role(role)?)),
            TestDefinition::Blocked => Atom::Blocked,
            TestDefinition::By(role) if !place.has_agent => return self.lacks_agent(role),
            TestDefinition::By(role) => Atom::By(self.role(role)?),
            TestDefinition::IsSet(name) => {
                let (operand, _) = self.subject(name, place)?;
                Atom::Compare(operand, Comparison::Unequal, Operand::Constant(0))
            }
            TestDefinition::Down(name) => Atom::Down(self.agent(name, place)?),
            TestDefinition::Silent(name) => Atom::Silent(self.agent(name, place)?),
            TestDefinition::Compare(left, comparison, right) => {
                let (subject, domain) = self.subject(left, place)?;
                let is_ordered = matches!(domain, Domain::Counter(_) | Domain::Names(_));
                if !is_ordered && !matches!(comparison, Comparison::Equal | Comparison::Unequal) {
                    let message = format!(
                        "`{}` is {}, which has no order",
                        left.value,
                        kind_of(domain)
                    );
                    return self.invalid(left, message, advice_on(left, domain));
                }
                Atom::Compare(
                    subject,
                    *comparison,
                    self.value(left, domain, right, place)?,
                )
            }
        })
    }

    pub(super) fn variable(&mut self, name: &Name) -> Option<VariableId> {
        let variables = self.machine.variables.entries();
        self.find(
            "variable",
            name,
            variables.map(|(id, it)| (it.name.as_str(), id)),
        )
    }

    /// `me`, `owner` or a variable, with the values that it can have.
    pub(super) fn subject(
        &mut self,
        name: &Name,
        place: Place,
    ) -> Option<(Operand, &'a Domain<String>)> {
        let (operand, holder, domain) = match name.value.as_str() {
            "me" => (Operand::Me, None, &Domain::Agent),
            "owner" => (Operand::Owner, Some(VariableHolder::Task), &Domain::Agent),
            _ => {
                let id = self.variable(name)?;
                let variable = &self.machine.variables[id];
                (
                    Operand::Variable(id),
                    Some(variable.holder),
                    &variable.domain,
                )
            }
        };
        match holder {
            Some(VariableHolder::Task) if !place.has_task => {
                let message = format!(
                    "each task has its own `{}`, and this names no task",
                    name.value
                );
                self.invalid(
                    name,
                    message,
                    "put the test in `some(…)`, `every(…)` or `task NAME(…)`",
                )
            }
            None | Some(VariableHolder::Agent(_)) if !place.has_agent => self.lacks_agent(name),
            _ => Some((operand, domain)),
        }
    }

    pub(super) fn agent(&mut self, name: &Name, place: Place) -> Option<Operand> {
        let (operand, domain) = self.subject(name, place)?;
        if *domain == Domain::Agent {
            return Some(operand);
        }
        let message = format!("`{}` is {}, not an agent", name.value, kind_of(domain));
        self.invalid(
            name,
            message,
            "name `owner`, `me` or a variable declared as `var NAME: agent`",
        )
    }

    /// What `word` means beside `subject`, which has these values.
    pub(super) fn value(
        &mut self,
        subject: &Name,
        domain: &Domain<String>,
        word: &Name,
        place: Place,
    ) -> Option<Operand> {
        if let Some(value) = constant(domain, &word.value) {
            return Some(Operand::Constant(value));
        }
        let is_variable = self
            .machine
            .variables
            .iter()
            .any(|it| it.name == word.value);
        let (subject_is, advice) = (kind_of(domain), advice_on(subject, domain));
        if !is_variable && !matches!(word.value.as_str(), "me" | "owner") {
            let message = format!(
                "`{}` is {subject_is}, so it cannot be `{}`",
                subject.value, word.value
            );
            let names = match domain {
                Domain::Names(names) => names.as_slice(),
                _ => &[],
            };
            let meant = nearest(&word.value, names.iter().map(String::as_str));
            let advice = meant.map_or(advice, |meant| format!("did you mean `{meant}`?"));
            return self.invalid(word, message, advice);
        }
        let (operand, other) = self.subject(word, place)?;
        if domain == other || matches!((domain, other), (Domain::Counter(_), Domain::Counter(_))) {
            return Some(operand);
        }
        let message = format!(
            "`{}` is {subject_is}, and `{}` is {}",
            subject.value,
            word.value,
            kind_of(other)
        );
        self.invalid(word, message, advice)
    }

    fn lacks_agent<T>(&mut self, name: &Name) -> Option<T> {
        let message = format!("`{}` is about one agent, and this names none", name.value);
        self.invalid(
            name,
            message,
            "put the test in `some ROLE (…)` or `every ROLE (…)`",
        )
    }
}

/// The number that stands for one of a variable's values.
pub fn constant(domain: &Domain<String>, word: &str) -> Option<u8> {
    match domain {
        Domain::Flag => None,
        Domain::Counter(top) => word.parse().ok().filter(|value| value <= top),
        Domain::Names(names) => names.iter().position(|it| it == word).map(|at| at as u8),
        Domain::Agent => (word == "nobody").then_some(0),
    }
}

pub fn kind_of(domain: &Domain<String>) -> String {
    match domain {
        Domain::Flag => "a flag".to_owned(),
        Domain::Counter(top) => format!("a counter from 0 to {top}"),
        Domain::Names(names) => format!("one of `{}`", names.join("`, `")),
        Domain::Agent => "an agent".to_owned(),
    }
}

fn advice_on(name: &Name, domain: &Domain<String>) -> String {
    let name = &name.value;
    match domain {
        Domain::Flag => format!(
            "test it with `{name}` or `not {name}`, and change it with `set {name}` or `clear {name}`; a counter is `var {name}: 0..3`"
        ),
        Domain::Counter(_) => "use a number in its range, or another counter".to_owned(),
        Domain::Names(_) => "use one of its names, or a variable with the same ones".to_owned(),
        Domain::Agent => {
            "use `=` or `!=`, with `me`, `owner`, `nobody` or another such variable".to_owned()
        }
    }
}
