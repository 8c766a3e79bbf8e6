//! The language of tests, and the users' own properties that are written in it.

use super::{Comparison, Selector, define_keywords};
use crate::source::Name;

#[derive(Clone, Debug)]
pub struct PropertyDefinition {
    pub name: Name,
    pub frequency: Frequency,
    pub condition: Formula<TestDefinition>,
}

define_keywords! {
    Frequency as "kind of property" {
        Never = "never",
        Always = "always",
        Sometimes = "sometimes",
        /// From every point of a run, the condition can still come true.
        Eventually = "eventually",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula<T> {
    Atom(T),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

/// `every` is written with `some`, and `some(…)` is a count.
#[derive(Clone, Debug)]
pub enum TestDefinition {
    In(Vec<Selector>),
    Has(Name),
    Tagged(Name),
    /// By an agent of that role, if one is named.
    Owned(Option<Name>),
    Blocked,
    IsSet(Name),
    Compare(Name, Comparison, Name),
    By(Name),
    Down(Name),
    Silent(Name),
    /// Some related task passes the test.
    Related(Among, Box<Formula<Self>>),
    /// Some agent of the role does.
    Agent(Name, Box<Formula<Self>>),
    Count(Box<Formula<Self>>, Comparison, u64),
    Task(Name, Box<Formula<Self>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    Children,
    Blockers,
    Parents,
}

impl<T> Formula<T> {
    pub const TRUE: Self = Self::All(Vec::new());

    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            _ => Self::Not(Box::new(self)),
        }
    }

    pub fn all(parts: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(parts).map_or_else(Self::All, |[only]| only)
    }

    pub fn any(parts: Vec<Self>) -> Self {
        <[Self; 1]>::try_from(parts).map_or_else(Self::Any, |[only]| only)
    }

    /// Like `is_true`, where the test of an atom may have no answer.
    pub fn truth(&self, test: &impl Fn(&T) -> Option<bool>) -> Option<bool> {
        let (parts, decisive) = match self {
            Self::Atom(atom) => return test(atom),
            Self::Not(inner) => return inner.truth(test).map(|truth| !truth),
            Self::All(parts) => (parts, false),
            Self::Any(parts) => (parts, true),
        };
        let mut whole = Some(!decisive);
        for part in parts {
            match part.truth(test) {
                Some(truth) if truth == decisive => return Some(decisive),
                truth => whole = truth.and(whole),
            }
        }
        whole
    }

    pub fn for_each_atom(&mut self, visit: &mut impl FnMut(&mut T)) {
        match self {
            Self::Atom(atom) => visit(atom),
            Self::Not(inner) => inner.for_each_atom(visit),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter_mut().for_each(|part| part.for_each_atom(visit));
            }
        }
    }

    pub fn is_true(&self, test: &impl Fn(&T) -> bool) -> bool {
        match self {
            Self::Atom(atom) => test(atom),
            Self::Not(inner) => !inner.is_true(test),
            Self::All(parts) => parts.iter().all(|part| part.is_true(test)),
            Self::Any(parts) => parts.iter().any(|part| part.is_true(test)),
        }
    }

    pub fn atoms(&self) -> Vec<&T> {
        match self {
            Self::Atom(atom) => vec![atom],
            Self::Not(inner) => inner.atoms(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::atoms).collect(),
        }
    }

    /// Converts every atom, even after one has failed, so that each can report its own error.
    pub fn try_map<U>(&self, convert: &mut impl FnMut(&T) -> Option<U>) -> Option<Formula<U>> {
        let mut each = |parts: &[Self]| {
            let parts: Vec<_> = parts.iter().map(|part| part.try_map(convert)).collect();
            parts.into_iter().collect::<Option<_>>()
        };
        Some(match self {
            Self::All(parts) => Formula::All(each(parts)?),
            Self::Any(parts) => Formula::Any(each(parts)?),
            Self::Atom(atom) => Formula::Atom(convert(atom)?),
            Self::Not(inner) => inner.try_map(convert)?.negated(),
        })
    }
}

impl Comparison {
    pub fn holds<T: PartialOrd + Copy>(self, left: T, right: T) -> bool {
        match self {
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::AtLeast => left >= right,
            Self::Greater => left > right,
        }
    }
}
