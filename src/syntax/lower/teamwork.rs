//! The clauses that say how a team shares out its work.

use super::Lower;
use crate::model::{
    Audience, CircumstancesDefinition, Duration, Duties, PracticesDefinition, Staffing, Timebox,
    Wake,
};
use crate::source::{Name, Spanned};
use crate::syntax::error;
use crate::syntax::grammar::Rule;
use crate::syntax::tree::Node;

impl Lower<'_> {
    pub(super) fn practice(&mut self, clause: &Node, practices: &mut PracticesDefinition) {
        match clause.rule {
            Rule::timebox => practices.timebox = self.timebox(clause),
            Rule::marks => practices.marks = clause.keyword().map(|marks| clause.spanned(marks)),
            Rule::worktrees => practices.worktrees = Some(clause.span),
            other => unreachable!("{other:?} is not a clause of a workflow"),
        }
    }

    fn timebox(&mut self, clause: &Node) -> Option<Spanned<Timebox>> {
        let length = self.duration::<Duration>(clause)?;
        if length.value.millis == 0 {
            self.errors.push(
                error(length.span, "a time box cannot be zero")
                    .help("give it a length, or remove it"),
            );
            return None;
        }
        let pause = clause
            .child(Rule::pause)
            .and_then(|pause| self.duration(pause));
        let pause = pause.map(|pause| pause.value).unwrap_or_default();
        Some(clause.spanned(Timebox {
            length: length.value,
            pause,
        }))
    }

    pub(super) fn duty(&mut self, clause: &Node, duties: &mut Duties<Name>) {
        match clause.rule {
            Rule::assigns => duties.assigns.extend(self.names(clause)),
            Rule::owns_subtree => duties.owns_subtree = true,
            Rule::batches_files => duties.batches_files = true,
            Rule::releases_parents => duties.releases_parents = true,
            Rule::staff => {
                let per = clause.child(Rule::per).and_then(|per| self.positive(per));
                duties.staffing = self.positive(clause).map(|count| Staffing { count, per });
            }
            other => unreachable!("{other:?} is not a clause of a role"),
        }
    }

    fn positive(&mut self, clause: &Node) -> Option<u16> {
        let number = self.count(clause, u16::MAX)?;
        if number.value == 0 {
            self.errors
                .push(error(number.span, "this number cannot be zero").help("write 1 or more"));
        }
        Some(number.value).filter(|&value| value > 0)
    }

    pub(super) fn audience(&mut self, clause: &Node) -> Option<Audience<Name>> {
        match (clause.has(Rule::kw_assignee), clause.has(Rule::kw_all)) {
            (true, _) => Some(Audience::Assignee),
            (_, true) => Some(Audience::All),
            _ => self.name(clause).map(Audience::Role),
        }
    }

    pub(super) fn circumstance(
        &mut self,
        clause: &Node,
        circumstances: &mut CircumstancesDefinition,
    ) {
        match clause.rule {
            Rule::watch => circumstances.watched.extend(self.names(clause)),
            Rule::offer_parents => circumstances.offers_parents = true,
            Rule::merge => circumstances.merge_order = clause.keyword(),
            Rule::escapes => {
                let share = clause.child(Rule::number).and_then(|number| {
                    self.read(number, |text| {
                        let percent = text.parse().ok().filter(|&percent: &u8| percent <= 100);
                        percent
                            .ok_or_else(|| format!("`{text}` is not a whole number from 0 to 100"))
                    })
                });
                circumstances.escapes_percent = share.map(|share| share.value);
            }
            other => unreachable!("{other:?} is not a clause of a scenario"),
        }
    }
}

pub fn wake(clause: &Node) -> Wake {
    Wake {
        by_polling: clause.has(Rule::kw_polling),
        by_messages: clause.has(Rule::kw_messages),
    }
}
