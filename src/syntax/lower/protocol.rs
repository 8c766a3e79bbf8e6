//! Protocols and their steps.

use super::Lower;
use crate::model::{ProtocolDefinition, Step, Steps};
use crate::syntax::grammar::Rule;
use crate::syntax::tree::{Item, Node};

impl Lower<'_> {
    pub(super) fn protocol(&mut self, head: &Node, item: &Item) -> Option<ProtocolDefinition> {
        let mut protocol = ProtocolDefinition {
            name: self.name(head)?,
            base: self.base(head),
            description: None,
            lease: None,
            heartbeat: None,
            claim: None,
            update: None,
            assign: None,
            create: None,
            wake: None,
            prompts: None,
            through: Vec::new(),
        };
        for (clause, item) in self.clauses(item.items()) {
            match clause.rule {
                Rule::describe => protocol.description = self.plain_string(clause),
                Rule::lease => protocol.lease = self.duration(clause),
                Rule::heartbeat => protocol.heartbeat = self.duration(clause),
                Rule::claim => protocol.claim = Some(clause.spanned(self.steps(item))),
                Rule::assign => protocol.assign = Some(clause.spanned(self.steps(item))),
                Rule::create => protocol.create = Some(clause.spanned(self.steps(item))),
                Rule::wake => protocol.wake = Some(super::teamwork::wake(clause)),
                Rule::prompts => protocol.prompts = clause.keyword(),
                Rule::through => protocol.through.extend(self.labels(clause)),
                Rule::update => protocol.update = Some(clause.spanned(self.steps(item))),
                other => unreachable!("{other:?} is not a clause of a protocol"),
            }
        }
        Some(protocol)
    }

    fn steps(&mut self, item: &Item) -> Steps {
        let clauses = self.clauses(item.items()).into_iter();
        clauses
            .filter_map(|(clause, item)| Some(clause.spanned(self.step(clause, item)?)))
            .collect()
    }

    fn step(&mut self, clause: &Node, item: &Item) -> Option<Step> {
        Some(match clause.rule {
            Rule::read => Step::Read(clause.keyword()?),
            Rule::check => Step::Check,
            Rule::require if clause.has(Rule::kw_mine) => Step::RequireMine,
            Rule::require => Step::RequireCurrent,
            Rule::write => Step::Write {
                scope: clause.keyword()?,
                if_unchanged: clause.has(Rule::kw_unchanged),
                in_place: clause.has(Rule::kw_place),
            },
            Rule::lock => Step::Lock {
                scope: clause.keyword()?,
                stale_after: self.duration(clause).map(|after| after.value),
            },
            Rule::unlock => Step::Unlock(clause.keyword()?),
            Rule::wait => Step::Wait(self.duration(clause)?.value),
            Rule::tell => Step::Tell(self.audience(clause)?),
            Rule::atomic => Step::Atomic(self.steps(item)),
            other => unreachable!("{other:?} is not a step"),
        })
    }
}
