//! How many bits a number takes.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_width_has_just_enough_bits() {
        let widths = [0, 1, 2, 3, 4, 255, 256].map(|largest| Width::up_to(largest).bits);
        assert_eq!(widths, [0, 1, 2, 2, 3, 8, 9]);
    }
}
