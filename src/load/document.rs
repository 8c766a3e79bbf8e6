//! The definitions in one file.

use std::cell::{LazyCell, OnceCell};
use std::rc::Rc;

use super::catalog::Catalog;
use super::content::Content;
use crate::source::FileId;
use crate::table::Id;
use crate::{standard, syntax};

pub struct Document {
    pub content: Content,
    pub catalog: LazyCell<Catalog, Box<dyn FnOnce() -> Catalog>>,
    /// Part of it, or all, could not be read, so that definitions may be missing.
    pub is_broken: bool,
}

impl Document {
    pub fn new(
        content: Content,
        is_broken: bool,
        catalog: impl FnOnce() -> Catalog + 'static,
    ) -> Rc<Self> {
        Rc::new(Self {
            content,
            catalog: LazyCell::new(Box::new(catalog)),
            is_broken,
        })
    }

    /// One for each standard file, for a library that has those as its first sources. Each is
    /// parsed when it is first needed, and only once: an editor asks again at every key.
    pub(super) fn standard() -> Vec<Rc<Self>> {
        let document = |index: usize| {
            Self::new(Content::Wf, false, move || {
                let (_, text) = standard::FILES[index];
                let (definitions, _) = syntax::parse(FileId::from_index(index), text);
                Catalog::new(definitions, &mut Vec::new())
            })
        };
        thread_local! {
            static ALL: OnceCell<Vec<Rc<Document>>> = const { OnceCell::new() };
        }
        let parse = || (0..standard::FILES.len()).map(document).collect();
        ALL.with(|all| all.get_or_init(parse).clone())
    }
}
