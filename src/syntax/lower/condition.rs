//! Users' own properties. The grammar lets facts and tests mix, so that a wrong mix can be explained.

use super::Lower;
use crate::model::{Comparison, FactDefinition, Formula, PropertyDefinition, TestDefinition};
use crate::syntax::error;
use crate::syntax::grammar::Rule;
use crate::syntax::tree::Node;

impl Lower<'_> {
    pub(super) fn property(&mut self, clause: &Node) -> Option<PropertyDefinition> {
        Some(PropertyDefinition {
            name: self.name(clause)?,
            frequency: clause.keyword()?,
            condition: self.formula(clause.child(Rule::condition)?, Self::fact)?,
        })
    }

    fn formula<T>(
        &mut self,
        node: &Node,
        atom: fn(&mut Self, &Node) -> Option<T>,
    ) -> Option<Formula<T>> {
        let mut parts = |rule| {
            let parts: Vec<_> = node
                .all(rule)
                .map(|part| self.formula(part, atom))
                .collect();
            parts.into_iter().collect::<Option<Vec<_>>>()
        };
        match node.rule {
            Rule::condition => {
                let mut sides = parts(Rule::either)?;
                let conclusion = sides.pop()?;
                Some(Formula::Any(
                    sides
                        .into_iter()
                        .map(Formula::negated)
                        .chain([conclusion])
                        .collect(),
                ))
            }
            Rule::either => parts(Rule::both).map(Formula::Any),
            Rule::both => parts(Rule::factor).map(Formula::All),
            Rule::factor => {
                let inner = node.child(Rule::condition).or(node.children.last())?;
                let inner = self.formula(inner, atom)?;
                Some(if node.all(Rule::kw_not).count() % 2 == 1 {
                    inner.negated()
                } else {
                    inner
                })
            }
            _ => atom(self, node).map(Formula::Atom),
        }
    }

    fn fact(&mut self, node: &Node) -> Option<FactDefinition> {
        let Some(inner) = node.child(Rule::condition) else {
            let test = &self.text[node.span.range()];
            let help = format!(
                "write `some({test})`, `every({test})`, `count({test}) > 1` or `task NAME({test})`"
            );
            self.errors
                .push(error(node.span, "this does not say which task it is about").help(help));
            return None;
        };
        let test = self.formula(inner, Self::test)?;
        Some(match node.rule {
            Rule::some_task => FactDefinition::Count(test, Comparison::Greater, 0),
            Rule::every_task => FactDefinition::Count(test.negated(), Comparison::Equal, 0),
            Rule::one_task => FactDefinition::Task(self.name(node)?, test),
            _ => {
                let comparison = self.read(node.child(Rule::comparison)?, str::parse)?;
                FactDefinition::Count(test, comparison.value, self.count(node, u64::MAX)?.value)
            }
        })
    }

    fn test(&mut self, node: &Node) -> Option<TestDefinition> {
        Some(match node.rule {
            Rule::in_states => TestDefinition::In(self.selectors(node)),
            Rule::has_evidence => TestDefinition::Has(self.name(node)?),
            Rule::is_tagged => TestDefinition::Tagged(self.name(node)?),
            Rule::is_owned => TestDefinition::Owned(self.name(node)),
            Rule::kw_blocked => TestDefinition::Blocked,
            _ => {
                let misplaced = error(
                    node.span,
                    "this is about the whole store, and stands in a test of one task",
                );
                self.errors
                    .push(misplaced.help("move it out of the brackets"));
                return None;
            }
        })
    }
}
