//! Numbers of any width up to 64 bits, laid end to end in words.

pub const WORD: u32 = u64::BITS;

#[derive(Clone, Copy, Debug)]
pub struct Width {
    pub bits: u32,
    /// The largest number that fits.
    pub mask: u64,
}

impl Width {
    pub const NONE: Self = Self::of_bits(0);
    pub const FLAG: Self = Self::of_bits(1);
    pub const BYTE: Self = Self::of_bits(8);

    pub const fn of_bits(bits: usize) -> Self {
        Self {
            bits: bits as u32,
            mask: u64::MAX.unbounded_shr(WORD - bits as u32),
        }
    }

    /// Room for the numbers from zero to `largest`.
    pub fn up_to(largest: usize) -> Self {
        Self::of_bits((usize::BITS - largest.leading_zeros()) as usize)
    }

    pub fn only_if(self, is_used: bool) -> Self {
        if is_used { self } else { Self::NONE }
    }
}

/// Appends the numbers to `words`, with no gaps between them.
#[inline(always)]
pub fn join(numbers: impl Iterator<Item = (u64, Width)>, words: &mut Vec<u64>) {
    let (mut word, mut used) = (0, 0);
    for (number, width) in numbers {
        word |= number.wrapping_shl(used);
        used = used.wrapping_add(width.bits);
        if used >= WORD {
            words.push(word);
            used -= WORD;
            word = number.unbounded_shr(width.bits - used);
        }
    }
    if used > 0 {
        words.push(word);
    }
}

/// The numbers that `join` was given.
#[inline(always)]
pub fn split(words: &[u64], widths: impl Iterator<Item = Width>) -> impl Iterator<Item = u64> {
    let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
    let (mut index, mut used) = (0, 0);
    widths.map(move |width| {
        let number = ((word(index) | word(index + 1) << WORD) >> used) as u64 & width.mask;
        let end = used + width.bits;
        (index, used) = (index + (end / WORD) as usize, end % WORD);
        number
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_any_width_come_back_wherever_they_lie() {
        for first in 0..=64 {
            let widths = [first, 0, 64, 1, 63, 7].map(Width::of_bits);
            let numbers = widths.map(|width| 0xdead_beef_8bad_f00d & width.mask);
            let mut words = Vec::new();
            join(numbers.into_iter().zip(widths), &mut words);
            assert_eq!(words.len(), (first + 135).div_ceil(64));
            assert!(split(&words, widths.into_iter()).eq(numbers));
        }
    }

    #[test]
    fn a_width_has_just_enough_bits() {
        let widths = [0, 1, 2, 3, 4, 255, 256].map(|largest| Width::up_to(largest).bits);
        assert_eq!(widths, [0, 1, 2, 2, 3, 8, 9]);
    }
}
