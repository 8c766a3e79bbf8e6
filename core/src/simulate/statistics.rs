//! Means and percentiles of any number of runs, in a fixed amount of memory.

use serde::Serialize;

/// Values that agree in this many leading bits share a bucket, so a percentile is right to within
/// one part in 512.
const PRECISION_BITS: u32 = 10;
const BUCKETS_PER_DOUBLING: usize = 1 << (PRECISION_BITS - 1);

#[derive(Clone, Default)]
pub struct Sample {
    count: u64,
    sum: u128,
    sum_of_squares: u128,
    buckets: Vec<Bucket>,
}

#[derive(Clone, Copy, Default)]
struct Bucket {
    count: u64,
    /// Stands for the bucket, so that a percentile is always a value that some run had.
    largest: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub mean: f64,
    /// Half the width of the mean's 95% confidence interval: 1.96 standard errors.
    pub ci95: f64,
    pub p50: f64,
    pub p95: f64,
}

impl Sample {
    pub fn add(&mut self, value: u64) {
        self.count += 1;
        self.sum += u128::from(value);
        self.sum_of_squares = self.sum_of_squares.saturating_add(u128::from(value).pow(2));
        let dropped = (u64::BITS - value.leading_zeros()).saturating_sub(PRECISION_BITS);
        let index = dropped as usize * BUCKETS_PER_DOUBLING + (value >> dropped) as usize;
        self.fill(
            index,
            Bucket {
                count: 1,
                largest: value,
            },
        );
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.sum_of_squares = self.sum_of_squares.saturating_add(other.sum_of_squares);
        for (index, bucket) in other.buckets.into_iter().enumerate() {
            self.fill(index, bucket);
        }
    }

    /// With every value divided by `scale`.
    pub fn estimate(&self, scale: u64) -> Estimate {
        let count = self.count.max(1);
        // Measuring from a whole number near the mean keeps the subtraction exact.
        let (near, rest) = (self.sum / u128::from(count), self.sum % u128::from(count));
        let squares = self
            .sum_of_squares
            .saturating_sub(near.saturating_mul(self.sum + rest)) as f64;
        let (count, rest) = (count as f64, rest as f64);
        let variance = (squares - rest * rest / count).max(0.0) / (count - 1.0).max(1.0);
        let rounded = |value: f64| (value / scale as f64 * 1e6).round() / 1e6;
        Estimate {
            mean: rounded(self.sum as f64 / count),
            ci95: rounded(1.96 * (variance / count).sqrt()),
            p50: rounded(self.percentile(50) as f64),
            p95: rounded(self.percentile(95) as f64),
        }
    }

    fn fill(&mut self, index: usize, more: Bucket) {
        if self.buckets.len() <= index {
            self.buckets.resize(index + 1, Bucket::default());
        }
        let bucket = &mut self.buckets[index];
        bucket.count += more.count;
        bucket.largest = bucket.largest.max(more.largest);
    }

    fn percentile(&self, percent: u128) -> u64 {
        let rank = (u128::from(self.count) * percent).div_ceil(100);
        let mut seen = 0;
        let reaches_rank = |bucket: &&Bucket| {
            seen += u128::from(bucket.count);
            seen >= rank
        };
        self.buckets
            .iter()
            .find(reaches_rank)
            .map_or(0, |bucket| bucket.largest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(values: impl IntoIterator<Item = u64>) -> Sample {
        let mut sample = Sample::default();
        values.into_iter().for_each(|value| sample.add(value));
        sample
    }

    #[test]
    fn small_samples_match_a_direct_calculation() {
        let estimate = sample([2, 4, 4, 4, 5, 5, 7, 9]).estimate(1);
        let ci95 = (1.96 * (32.0_f64 / 7.0 / 8.0).sqrt() * 1e6).round() / 1e6;
        assert_eq!(
            estimate,
            Estimate {
                mean: 5.0,
                ci95,
                p50: 4.0,
                p95: 9.0
            }
        );
    }

    #[test]
    fn equal_values_have_no_spread() {
        let estimate = sample([1_209_600_001; 7]).estimate(1_000);
        assert_eq!((estimate.ci95, estimate.p50), (0.0, 1_209_600.001));
    }

    #[test]
    fn percentiles_of_large_values_are_close() {
        let mut halves = sample((1..=50_000).map(|value| value * 1_000));
        halves.merge(sample((50_001..=100_000).map(|value| value * 1_000)));
        let estimate = halves.estimate(1_000);
        assert!((50_000.0..50_100.0).contains(&estimate.p50), "{estimate:?}");
        assert!((95_000.0..95_190.0).contains(&estimate.p95), "{estimate:?}");
    }
}
