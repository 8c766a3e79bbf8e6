//! The second pass: each item's head is parsed alone, as a clause of the block that it stands in.

use pest::Parser;
use pest::iterators::Pair;

use super::grammar::{Grammar, Rule};
use super::mistake::Mistake;
use super::tree::{Item, Node};
use super::{Errors, error};
use crate::source::Span;

/// The rule for the items in a clause's block, if it may have one.
fn rule_within(clause: Rule) -> Option<Rule> {
    Some(match clause {
        Rule::workflow | Rule::overlay => Rule::workflow_clause,
        Rule::state | Rule::any_state => Rule::state_clause,
        Rule::phase | Rule::combo => Rule::phase_clause,
        Rule::role => Rule::role_clause,
        Rule::evidence => Rule::evidence_clause,
        Rule::gate => Rule::gate_clause,
        Rule::advisory => Rule::advisory_clause,
        Rule::protocol => Rule::protocol_clause,
        Rule::claim | Rule::update | Rule::atomic => Rule::step_clause,
        Rule::tasks => Rule::tasks_clause,
        Rule::task => Rule::task_clause,
        Rule::scenario => Rule::scenario_clause,
        Rule::timing => Rule::timing_clause,
        _ => return None,
    })
}

pub fn read_all(items: &mut [Item], place: Rule, text: &str, errors: &mut Errors) {
    for item in items {
        let head = &text[item.head.range()];
        // The outline has reported stray braces already.
        if matches!(head, "" | "}") || errors.is_full() {
            continue;
        }
        item.clause = read(head, item.head, place, errors);
        let (Some(clause), Some(block)) = (&item.clause, &mut item.block) else {
            continue;
        };
        match rule_within(clause.without_extend().rule) {
            Some(within) => read_all(&mut block.items, within, text, errors),
            None => {
                let word = head.split_whitespace().next().unwrap_or(head);
                let needless = error(block.span, format!("`{word}` takes no block"));
                errors.push(needless.help("remove the braces").subject(word));
            }
        }
    }
}

/// Parses one head. After a mistake it keeps what it can, so that the names which the clause
/// declares stay known and the items in its block are still read.
fn read(head: &str, span: Span, place: Rule, errors: &mut Errors) -> Option<Node> {
    let in_file = |offset: usize| span.start + offset as u32;
    let failure = match Grammar::parse(place, head) {
        Ok(mut pairs) => return Some(node(pairs.next()?, span, &in_file)),
        Err(failure) => failure,
    };
    let mistake = Mistake::new(head, place, &failure);
    errors.push(mistake.diagnostic(span));
    let in_file = |offset: usize| in_file(mistake.offset_before_repair(offset));
    mistake.repairs().find_map(|repaired| {
        let clause = Grammar::parse(place, &repaired).ok()?.next()?;
        Some(node(clause, span, &in_file))
    })
}

fn node(pair: Pair<'_, Rule>, head: Span, in_file: &impl Fn(usize) -> u32) -> Node {
    let (start, end) = (pair.as_span().start(), pair.as_span().end());
    let (start, end) = (in_file(start), in_file(end));
    Node {
        rule: pair.as_rule(),
        span: Span { start, end, ..head },
        children: pair
            .into_inner()
            .map(|child| node(child, head, in_file))
            .collect(),
    }
}
