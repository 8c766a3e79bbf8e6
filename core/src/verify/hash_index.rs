//! A hash table from values to their numbers. The values themselves are stored elsewhere.

use super::Limit;
use super::memory::Budget;

/// Uses linear probing. Its length is a power of two.
pub struct HashIndex {
    buckets: Vec<Bucket>,
    len: usize,
}

/// With the hash in the bucket, a probe seldom reads a wrong value, and growing reads none.
#[derive(Clone, Copy)]
struct Bucket {
    hash: u32,
    number: u32,
}

/// Most searches for a new value pass no more buckets than this.
const PROBE_LENGTH: usize = 6;

const EMPTY: Bucket = Bucket {
    hash: 0,
    number: u32::MAX,
};

impl HashIndex {
    pub fn new() -> Self {
        Self {
            buckets: vec![EMPTY; 1 << 8],
            len: 0,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.buckets.len() as u64 * 8
    }

    /// Brings the buckets for these hashes into the cache, all at once and not one after another.
    pub fn prefetch(&self, hashes: impl Iterator<Item = u32>) {
        // A probe often runs on into the next cache line.
        let touch = |hash| {
            let home = self.home(hash);
            let further = (home + PROBE_LENGTH) & (self.buckets.len() - 1);
            self.buckets[home].hash ^ self.buckets[further].hash
        };
        let touched = hashes.fold(0, |sum, hash| sum ^ touch(hash));
        std::hint::black_box(touched);
    }

    /// The number that `is_it` accepts, or else the bucket in which to `insert` the value.
    pub fn find(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let mut at = self.home(hash);
        loop {
            let bucket = self.buckets[at];
            if bucket.number == EMPTY.number {
                return Err(at);
            }
            if bucket.hash == hash && is_it(bucket.number) {
                return Ok(bucket.number);
            }
            at = (at + 1) & (self.buckets.len() - 1);
        }
    }

    /// Gives the value the next number. After an error nothing more may be inserted.
    pub fn insert(&mut self, bucket: usize, hash: u32, budget: &mut Budget) -> Result<u32, Limit> {
        let number = u32::try_from(self.len)
            .ok()
            .filter(|&it| it != EMPTY.number);
        let number = number.ok_or(Limit::Capacity)?;
        self.buckets[bucket] = Bucket { hash, number };
        self.len += 1;
        if self.len > self.buckets.len() / 4 * 3 {
            self.grow(budget)?;
        }
        Ok(number)
    }

    /// Uses the hash's high bits, so that growing goes through both tables in order.
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> u32::BITS) as usize
    }

    fn grow(&mut self, budget: &mut Budget) -> Result<(), Limit> {
        let length = self.buckets.len() * 2;
        let mut larger = budget.allocate(length)?;
        larger.resize(length, EMPTY);
        let smaller = std::mem::replace(&mut self.buckets, larger);
        for &bucket in smaller.iter().filter(|it| it.number != EMPTY.number) {
            let mut at = self.home(bucket.hash);
            while self.buckets[at].number != EMPTY.number {
                at = (at + 1) & (self.buckets.len() - 1);
            }
            self.buckets[at] = bucket;
        }
        budget.free(smaller);
        Ok(())
    }
}

pub fn hash(words: &[u64]) -> u32 {
    let mixed = words.iter().fold(0, |mixed, &word| mix(mixed ^ word));
    (mix(mixed) >> u32::BITS) as u32
}

/// Spreads each bit of a number over all the others.
pub fn mix(number: u64) -> u64 {
    let product = u128::from(number ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> u64::BITS) as u64
}
