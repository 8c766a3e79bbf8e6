//! The first pass: items, blocks and comments, with no regard to what the items say.
//!
//! Blocks are matched here, with a stack, so that no depth of nesting can overflow the parser's.
//! When the braces do not add up, indentation tells where one was left out.

use pest::Parser;
use pest::iterators::Pair;

use super::grammar::{Grammar, Rule};
use super::tree::{Block, Item, Tree};
use super::{Errors, error};
use crate::limits::NESTING_MAX;
use crate::source::{FileId, Span};

pub fn read(file: FileId, text: &str, errors: &mut Errors) -> Tree {
    let parts = Grammar::parse(Rule::outline, text)
        .expect("every text has an outline")
        .flat_map(Pair::into_inner);
    let count = |rule| parts.clone().filter(|part| part.as_rule() == rule).count() as isize;
    let mut outline = Outline {
        file,
        text,
        errors,
        tree: Tree::default(),
        open: Vec::new(),
        braces_unclosed: count(Rule::open) - count(Rule::close),
        has_open_string: false,
        indentation: 0,
        previous: None,
    };
    for part in parts {
        outline.add(part);
        if let Some(deepest) = outline.open.get(NESTING_MAX) {
            let message = format!("blocks are nested deeper than the limit of {NESTING_MAX}");
            outline.errors.push(error(deepest.brace, message));
            return Tree::default();
        }
    }
    outline.tree
}

struct Outline<'a> {
    file: FileId,
    text: &'a str,
    errors: &'a mut Errors,
    tree: Tree,
    open: Vec<OpenBlock>,
    /// How many more `{` than `}` the file has, less those that were made up for.
    braces_unclosed: isize,
    /// A string without its closing quote may have swallowed braces, which are then not to blame.
    has_open_string: bool,
    /// That of the present line.
    indentation: usize,
    /// The last part that was not a comment.
    previous: Option<(Rule, Span)>,
}

struct OpenBlock {
    owner: Item,
    brace: Span,
    /// That of the line with the brace.
    indentation: usize,
    /// Whether its first item is set off from that line, so that indentation means something.
    is_indented: bool,
    items: Vec<Item>,
}

impl Outline<'_> {
    fn add(&mut self, part: Pair<'_, Rule>) {
        let (rule, span) = (part.as_rule(), self.span_of(&part));
        if rule == Rule::comment {
            return self.tree.comments.push(span);
        }
        let end = self.previous.map_or(0, |(_, span)| span.end);
        let gap = &self.text[end as usize..span.start as usize];
        let new_line = gap
            .rsplit_once(['\n', '\r'])
            .map(|(_, indent)| indent.len());
        if let Some(indentation) = new_line {
            self.supply_braces(rule, indentation);
            self.indentation = indentation;
        }
        match rule {
            Rule::item => self.add_item(part, new_line.is_some()),
            Rule::open => self.open_block(span),
            Rule::close if self.open.is_empty() => self.stray_brace(span),
            Rule::close => self.close_block(span.end),
            Rule::EOI => (0..self.open.len()).for_each(|_| self.abandon_block()),
            _ => {}
        }
        self.previous = Some((rule, span));
    }

    fn add_item(&mut self, part: Pair<'_, Rule>, starts_line: bool) {
        let head = self.span_of(&part);
        for inner in part.into_inner() {
            let span = self.span_of(&inner);
            match inner.as_rule() {
                Rule::comment => self.tree.comments.push(span),
                Rule::open_string => self.has_open_string = true,
                _ => {}
            }
        }
        if let Some(block) = self.open.last_mut().filter(|block| block.items.is_empty()) {
            block.is_indented = !starts_line || self.indentation > block.indentation;
        }
        self.items().push(bare_item(head));
    }

    fn open_block(&mut self, brace: Span) {
        let follows_item = matches!(self.previous, Some((Rule::item, _)));
        let owner = self.items().pop_if(|_| follows_item).unwrap_or_else(|| {
            let stray = error(brace, "this block belongs to nothing");
            let help = "a block follows what it describes, as in `role worker { pulls }`";
            self.errors.push(stray.help(help));
            let end = brace.start;
            bare_item(Span { end, ..brace })
        });
        self.open.push(OpenBlock {
            owner,
            brace,
            indentation: self.indentation,
            is_indented: false,
            items: Vec::new(),
        });
    }

    fn close_block(&mut self, end: u32) {
        if let Some(open) = self.open.pop() {
            let (span, items) = (Span { end, ..open.brace }, open.items);
            let block = Some(Block { span, items });
            self.items().push(Item {
                block,
                ..open.owner
            });
        }
    }

    fn stray_brace(&mut self, brace: Span) {
        self.braces_unclosed += 1;
        if !self.has_open_string {
            let stray = error(brace, "this `}` has no block to close");
            self.errors.push(stray.help("remove it"));
        }
        self.items().push(bare_item(brace));
    }

    /// Opens or closes the blocks that the indentation of a new line says were meant.
    fn supply_braces(&mut self, next: Rule, indentation: usize) {
        let has_ended = |block: &OpenBlock| match next {
            Rule::close => indentation < block.indentation,
            _ => block.is_indented && indentation <= block.indentation,
        };
        while self.braces_unclosed > 0 && self.open.last().is_some_and(has_ended) {
            self.abandon_block();
        }
        let goes_deeper = next == Rule::item && indentation > self.indentation;
        if let Some((Rule::item, head)) = self.previous
            && goes_deeper
            && self.braces_unclosed < 0
        {
            if !self.has_open_string {
                let missing = error(head, "the block below this line has no `{`");
                self.errors.push(missing.help("end the line with `{`"));
            }
            self.braces_unclosed += 1;
            let start = head.end;
            self.open_block(Span { start, ..head });
        }
    }

    fn abandon_block(&mut self) {
        if let Some(block) = self.open.last().filter(|_| !self.has_open_string) {
            let unclosed = error(block.brace, "this block is never closed");
            self.errors.push(unclosed.help("add `}` at its end"));
        }
        self.braces_unclosed -= 1;
        self.close_block(self.previous.map_or(0, |(_, span)| span.end));
    }

    /// The items of the innermost open block.
    fn items(&mut self) -> &mut Vec<Item> {
        match self.open.last_mut() {
            Some(block) => &mut block.items,
            None => &mut self.tree.items,
        }
    }

    fn span_of(&self, part: &Pair<'_, Rule>) -> Span {
        Span::new(self.file, part.as_span().start()..part.as_span().end())
    }
}

fn bare_item(head: Span) -> Item {
    Item {
        head,
        clause: None,
        block: None,
    }
}
