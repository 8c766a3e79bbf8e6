//! Sets, maps and sorted lists, made without a sorting routine for each use.
//!
//! The standard library's sorts are generic, and its sets and maps sort what they collect. Each
//! use adds about a kilobyte to the playground's download, which these share instead.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

pub trait Collect: Iterator + Sized {
    fn collect_set(self) -> BTreeSet<Self::Item>
    where
        Self::Item: Ord,
    {
        let mut set = BTreeSet::new();
        set.extend(self);
        set
    }

    /// The last value of a key stays.
    fn collect_map<K: Ord, V>(self) -> BTreeMap<K, V>
    where
        Self: Iterator<Item = (K, V)>,
    {
        let mut map = BTreeMap::new();
        map.extend(self);
        map
    }
}

impl<I: Iterator> Collect for I {}

pub trait SortStably<T> {
    /// Items with equal keys keep their order.
    fn sort_stably_by<K: Ord>(&mut self, key: impl Fn(&T) -> K);
}

impl<T> SortStably<T> for [T] {
    fn sort_stably_by<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let mut ranks = ranks(self.len(), &|a, b| key(&self[a]).cmp(&key(&self[b])));
        for at in 0..self.len() {
            while ranks[at] != at {
                let rank = ranks[at];
                self.swap(at, rank);
                ranks.swap(at, rank);
            }
        }
    }
}

/// Where each position goes.
fn ranks(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<_> = (0..count).collect();
    positions.sort_by(|&a, &b| compare(a, b));
    let mut ranks = vec![0; count];
    for (rank, position) in positions.into_iter().enumerate() {
        ranks[position] = rank;
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::SortStably;

    #[test]
    fn every_short_list_is_ordered_as_a_stable_sort_would() {
        for digits in 0..3_u32.pow(6) {
            let mut items: Vec<_> = (0..6).map(|at| (digits / 3_u32.pow(at) % 3, at)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            items.sort_stably_by(|item| item.0);
            assert_eq!(items, expected);
        }
    }
}
