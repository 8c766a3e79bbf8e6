//! The simulator's only source of chance.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::model::DurationRange;

/// A named generator, and arithmetic of our own on top of it, so that a seed gives the same run on
/// every platform and with every version of `rand`.
#[derive(Clone)]
pub struct Random {
    generator: Xoshiro256PlusPlus,
    /// Makes every duration the shortest of its range.
    pub takes_shortest: bool,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self {
            generator: Xoshiro256PlusPlus::seed_from_u64(seed),
            takes_shortest: false,
        }
    }

    /// A number below `bound`. The bias is `bound` in 2^64.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        if bound <= 1 {
            return 0;
        }
        ((u128::from(self.generator.next_u64()) * u128::from(bound)) >> 64) as u64
    }

    /// One of `steps` steps, for a fault that needs the right moment. The start gets a third of
    /// them: in a narrow graph it may be the only time at which two agents are free.
    pub fn early_moment(&mut self, steps: u64) -> u64 {
        if self.below(3) == 0 {
            0
        } else {
            self.below(steps)
        }
    }

    #[inline(always)]
    pub fn millis(&mut self, range: DurationRange) -> u64 {
        let (shortest, longest) = (range.shortest.millis, range.longest.millis);
        if shortest >= longest || self.takes_shortest {
            return shortest;
        }
        shortest + self.below(longest - shortest + 1)
    }

    /// Stands in for the sum of `root * root` draws, with the same mean and variance, at the cost
    /// of four. The root must be at least 2.
    #[inline(always)]
    pub fn millis_of_many(&mut self, range: DurationRange, root: u64) -> u64 {
        let twice_mean = range.shortest.millis + range.longest.millis;
        let four: u64 = (0..4).map(|_| self.millis(range)).sum();
        // The mean of the sum, plus `root / 2` times the distance of the four from their mean.
        let twice_sum = u128::from(root) * u128::from((root - 2) * twice_mean + four);
        u64::try_from(twice_sum / 2).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_the_same_numbers_for_ever() {
        let mut random = Random::new(0);
        assert_eq!([(); 4].map(|()| random.below(1_000)), [324, 382, 359, 11]);
    }

    #[test]
    fn many_draws_at_once_have_the_mean_and_spread_of_their_sum() {
        let mut random = Random::new(1);
        let range = DurationRange::from_millis(50, 150);
        let sums: Vec<f64> = (0..20_000)
            .map(|_| random.millis_of_many(range, 10) as f64)
            .collect();
        let mean = sums.iter().sum::<f64>() / 20_000.0;
        let variance = sums.iter().map(|sum| (sum - mean).powi(2)).sum::<f64>() / 20_000.0;
        assert!((mean - 100.0 * 100.0).abs() < 10.0, "{mean}");
        assert!(
            (variance / (100.0 * 850.0) - 1.0).abs() < 0.05,
            "{variance}"
        );
    }
}
