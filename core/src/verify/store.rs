//! The states that a search has seen, whole, numbered in the order in which they came.

use std::ops::Range;

use super::Limit;
use super::hash_index::{HashIndex, hash};
use super::memory::Budget;
use super::paged::Paged;

pub type StateNumber = u32;

/// A state of more than two such parts is stored as the numbers of its parts. For a shorter one
/// that would save less than it costs.
const PART_WORDS: usize = 3;

pub struct Store {
    /// The length of a state.
    words: usize,
    states: States,
    /// For each state but the first, the one from which it was first reached.
    parents: Paged<StateNumber>,
    index: HashIndex,
}

enum States {
    Plain(Paged<u64>),
    /// Most parts of a new state have been seen before, since a move changes few.
    Interned(Paged<u32>, Parts),
}

/// Each is stored once. The last part of a state is filled up with zeros.
struct Parts {
    parts: Paged<u64>,
    index: HashIndex,
}

impl Store {
    pub fn new(words: usize) -> Self {
        let parts = Parts {
            parts: Paged::new(PART_WORDS),
            index: HashIndex::new(),
        };
        Self {
            words,
            states: match words.div_ceil(PART_WORDS) {
                ..=2 => States::Plain(Paged::new(words)),
                count => States::Interned(Paged::new(count), parts),
            },
            parents: Paged::new(1),
            index: HashIndex::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// Counted, not measured, so that it is the same on every platform.
    pub fn bytes(&self) -> u64 {
        let states = match &self.states {
            States::Plain(states) => states.bytes(),
            States::Interned(states, it) => states.bytes() + it.parts.bytes() + it.index.bytes(),
        };
        states + self.parents.bytes() + self.index.bytes()
    }

    pub fn get(&self, state: StateNumber) -> Vec<u64> {
        self.copy(state as usize..state as usize + 1)
    }

    /// The states of these numbers, end to end.
    pub fn copy(&self, numbers: Range<usize>) -> Vec<u64> {
        let mut words = Vec::with_capacity(numbers.len() * self.words);
        match &self.states {
            States::Plain(states) => states.copy(numbers, &mut words),
            States::Interned(states, parts) => {
                for number in numbers {
                    words.extend(parts.words(states.get(number)).take(self.words));
                }
            }
        }
        words
    }

    /// The states from the start to this one.
    pub fn path_to(&self, state: StateNumber) -> Vec<StateNumber> {
        let parent = |&state: &StateNumber| (state > 0).then(|| self.parents.value(state as usize));
        let mut path: Vec<_> = std::iter::successors(Some(state), parent).collect();
        path.reverse();
        path
    }

    /// Makes it quicker to find the states with these hashes.
    pub fn prefetch(&self, hashes: impl Iterator<Item = u32>) {
        self.index.prefetch(hashes);
    }

    /// The number of a state, or else the bucket in which to `insert` it.
    pub fn find(&self, state: &[u64], hash: u32) -> Result<StateNumber, usize> {
        self.index.find(hash, |number| match &self.states {
            States::Plain(states) => states.get(number as usize).iter().eq(state),
            States::Interned(states, parts) => {
                let stored = parts.words(states.get(number as usize));
                stored.zip(state).all(|(stored, word)| stored == word)
            }
        })
    }

    /// After an error the store can still be read, and nothing more may be inserted.
    pub fn insert(
        &mut self,
        bucket: usize,
        state: &[u64],
        hash: u32,
        parent: StateNumber,
        budget: &mut Budget,
    ) -> Result<StateNumber, Limit> {
        match &mut self.states {
            States::Plain(states) => states.push(state, budget)?,
            States::Interned(states, parts) => {
                let numbers = state.chunks(PART_WORDS).map(|it| parts.intern(it, budget));
                states.push(&numbers.collect::<Result<Vec<_>, _>>()?, budget)?;
            }
        }
        self.parents.push_value(parent, budget)?;
        self.index.insert(bucket, hash, budget)
    }
}

impl Parts {
    fn words(&self, numbers: &[u32]) -> impl Iterator<Item = &u64> {
        numbers.iter().flat_map(|&it| self.parts.get(it as usize))
    }

    fn intern(&mut self, words: &[u64], budget: &mut Budget) -> Result<u32, Limit> {
        let mut part = [0; PART_WORDS];
        part[..words.len()].copy_from_slice(words);
        let hash = hash(&part);
        let found = (self.index).find(hash, |it| self.parts.get(it as usize) == part);
        found.or_else(|bucket| {
            self.parts.push(&part, budget)?;
            self.index.insert(bucket, hash, budget)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(states: &[Vec<u64>], hash: impl Fn(usize) -> u32) -> Store {
        let (mut store, mut budget) = (Store::new(states[0].len()), Budget::UNLIMITED);
        for (number, state) in states.iter().enumerate() {
            let bucket = store.find(state, hash(number)).unwrap_err();
            let inserted =
                store.insert(bucket, state, hash(number), number as u32 / 2, &mut budget);
            assert_eq!(inserted, Ok(number as u32));
        }
        store
    }

    #[test]
    fn states_with_one_hash_stay_apart_while_the_table_grows() {
        let colliding = |number: usize| u32::MAX - (number % 3) as u32;
        for words in [2u64, 7, 9] {
            let state = |number: u64| (0..words).map(|word| number * (word % 2)).collect();
            let states: Vec<Vec<u64>> = (0..500).map(state).collect();
            let store = filled(&states, colliding);
            for (number, state) in states.iter().enumerate() {
                assert_eq!(store.find(state, colliding(number)), Ok(number as u32));
            }
            assert_eq!(store.copy(0..500), states.concat());
            assert_eq!(store.path_to(11), [0, 1, 2, 5, 11]);
        }
    }

    #[test]
    fn wide_states_share_their_parts() {
        let state = |number: u64| (0..60).map(|word| number >> (word / 6) & 1).collect();
        let states: Vec<Vec<u64>> = (0..1_000).map(state).collect();
        let store = filled(&states, |number| hash(&states[number]));
        assert!(store.bytes() < 1_000 * 60 * 8 / 4, "{}", store.bytes());
    }
}
