//! Numbers of any width up to 64 bits, laid end to end in words.

pub const WORD: usize = u64::BITS as usize;

#[derive(Clone, Copy, Debug)]
pub struct Width {
    pub bits: usize,
    /// The largest number that fits.
    pub mask: u64,
}

impl Width {
    pub const NONE: Self = Self::of_bits(0);
    pub const FLAG: Self = Self::of_bits(1);
    pub const BYTE: Self = Self::of_bits(8);

    #[inline]
    pub const fn of_bits(bits: usize) -> Self {
        let mask = match bits {
            0 => 0,
            _ => u64::MAX >> (WORD - bits),
        };
        Self { bits, mask }
    }

    /// Room for the numbers from zero to `largest`.
    pub fn up_to(largest: usize) -> Self {
        Self::of_bits((usize::BITS - largest.leading_zeros()) as usize)
    }

    pub fn only_if(self, is_used: bool) -> Self {
        if is_used { self } else { Self::NONE }
    }
}

/// The number that starts at bit `at`.
#[inline(always)]
pub fn get(words: &[u64], at: usize, width: Width) -> u64 {
    let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
    let pair = word(at / WORD) | word(at / WORD + 1) << WORD;
    (pair >> (at % WORD)) as u64 & width.mask
}

/// Flips the bits of `number`, from bit `at` on.
#[inline(always)]
pub fn flip(words: &mut [u64], at: usize, number: u64) {
    let pair = u128::from(number) << (at % WORD);
    for (index, bits) in [(at / WORD, pair), (at / WORD + 1, pair >> WORD)] {
        if let Some(word) = words.get_mut(index) {
            *word ^= bits as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_back_wherever_it_lies_and_disturbs_no_other_bit() {
        for bits in [0, 1, 7, 63, 64] {
            let width = Width::of_bits(bits);
            for at in 0..=2 * WORD - bits {
                let mut words = [0; 2];
                flip(&mut words, at, width.mask);
                assert_eq!(get(&words, at, width), width.mask);
                assert_eq!(words.map(u64::count_ones).iter().sum::<u32>(), bits as u32);
            }
        }
    }

    #[test]
    fn a_width_has_just_enough_bits() {
        let widths = [0, 1, 2, 3, 4, 255, 256].map(|largest| Width::up_to(largest).bits);
        assert_eq!(widths, [0, 1, 2, 2, 3, 8, 9]);
    }
}
