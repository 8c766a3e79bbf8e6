//! What an editor can ask about a place in a file, in no protocol's terms. The language server and
//! the playground both answer from here.
//!
//! A place is an offset in bytes, in the text without its byte order mark.

pub mod completion;
mod facts;
mod files;
mod glossary;
pub mod hover;
mod index;
mod markdown;

use std::collections::BTreeSet;

pub use self::files::{SERVER_FOLDERS, definitions_beside, has_definitions, is_ours};
pub use self::index::Index;
use crate::load::Files;
use crate::report::shortened;

const TITLE_CHARACTERS_MAX: usize = 80;

/// The file that a question is about, among the files that may bear on the answer.
#[derive(Clone)]
pub struct Context<'a> {
    pub files: &'a dyn Files,
    /// It may name a file of the standard library.
    pub path: String,
    /// The files that may use this one or be combined with it. Those that it uses need not be listed.
    pub others: BTreeSet<String>,
}

/// The head of a clause on one line.
pub fn title(head: &str) -> String {
    let words: Vec<_> = head.split_whitespace().collect();
    shortened(&words.join(" "), TITLE_CHARACTERS_MAX).into_owned()
}
