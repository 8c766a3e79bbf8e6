//! A definition together with those that it starts `from`.

use std::rc::Rc;

#[derive(Debug)]
pub struct Lineage<T> {
    pub own: Rc<T>,
    /// Its parent first.
    pub ancestors: Vec<Rc<T>>,
}

impl<T> Lineage<T> {
    /// The definition itself, then its parent, and so on.
    pub fn nearest_first(&self) -> impl DoubleEndedIterator<Item = &T> {
        let all = std::iter::once(&self.own).chain(&self.ancestors);
        all.map(|definition| &**definition)
    }

    pub fn starts_from(&self, other: &Rc<T>) -> bool {
        self.ancestors.iter().any(|it| Rc::ptr_eq(it, other))
    }

    /// A setting from the nearest definition that has it.
    pub fn nearest<'a, U>(&'a self, setting: impl Fn(&'a T) -> Option<U>) -> Option<U> {
        self.nearest_first().find_map(setting)
    }
}

impl<T> Clone for Lineage<T> {
    fn clone(&self) -> Self {
        Self {
            own: Rc::clone(&self.own),
            ancestors: self.ancestors.clone(),
        }
    }
}
