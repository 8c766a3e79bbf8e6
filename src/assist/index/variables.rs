//! The names in tests and steps, whose meaning depends on what is declared.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Index;
use crate::source::Span;
use crate::syntax::editing::{Mention, Sort, Usage};

type Key<'a> = (Sort, Option<&'a str>, &'a str);

impl Index<'_> {
    /// Gives a name that can be of two sorts the second one, unless it is declared as the first.
    pub(super) fn settle_sorts(&mut self) {
        let mut declared: BTreeMap<Span, BTreeSet<Key>> = BTreeMap::new();
        let mut changes = Vec::new();
        for (&file, sketch) in &self.sketches {
            for (position, mention) in sketch.mentions.iter().enumerate() {
                let (Some(other), Some(owner)) = (mention.other_sort, mention.owner) else {
                    continue;
                };
                let known = declared
                    .entry(owner)
                    .or_insert_with(|| self.visible_in(owner));
                if !known.contains(&key(mention)) {
                    changes.push((file, position, other));
                }
            }
        }
        for (file, position, sort) in changes {
            self.sketches.entry(file).and_modify(|sketch| {
                let mention = &mut Rc::make_mut(sketch).mentions[position];
                (mention.sort, mention.variable) = (sort, None);
            });
        }
    }

    fn visible_in(&self, definition: Span) -> BTreeSet<Key<'_>> {
        let members = self.search_paths(definition).concat();
        let mentions = members.into_iter().flat_map(|it| self.inside(it));
        let declarations = mentions.filter(|it| it.usage == Usage::Declares);
        declarations.map(key).collect()
    }

    /// The variable of a value, and those that list the same names. They can be compared with it
    /// only while their lists stay the same.
    pub(super) fn variables_sharing<'m>(&'m self, value: &'m Mention) -> BTreeSet<&'m str> {
        let mut lists: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for mention in self.mentions().filter(|it| it.usage == Usage::Declares) {
            if let Some(variable) = &mention.variable {
                let list = lists.entry((variable.as_str(), mention.owner)).or_default();
                list.push(&mention.name.value);
            }
        }
        let own = value.variable.as_deref();
        let own_lists = lists.iter().filter(|(key, _)| Some(key.0) == own);
        let own_lists: BTreeSet<_> = own_lists.map(|(_, list)| list).collect();
        let sharing = lists.iter().filter(|(_, list)| own_lists.contains(list));
        sharing.map(|(key, _)| key.0).chain(own).collect()
    }
}

pub(super) fn key(mention: &Mention) -> Key<'_> {
    (
        mention.sort,
        mention.variable.as_deref(),
        &mention.name.value,
    )
}
