//! Small numbers side by side in one word, such as the variables of a task.

use crate::engine::AgentId;
use crate::table::Id;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Values(pub(in crate::engine) u64);

/// Where one number lies in its [`Values`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Field {
    shift: u32,
    pub bits: u32,
    /// Whether it holds an agent, in the form that [`number_of`] gives.
    pub names_agent: bool,
}

/// The fields of one kind of [`Values`].
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub fields: Vec<Field>,
}

impl Values {
    pub const BITS: u32 = u64::BITS;

    pub fn get(self, field: Field) -> u32 {
        (self.0.wrapping_shr(field.shift) & field.mask()) as u32
    }

    pub fn set(&mut self, field: Field, number: u32) {
        debug_assert!(u64::from(number) <= field.mask());
        let others = self.0 & !field.mask().wrapping_shl(field.shift);
        self.0 = others | u64::from(number).wrapping_shl(field.shift);
    }

    /// With every bit of these fields set, and no other.
    pub fn mask_of(fields: impl Iterator<Item = Field>) -> Self {
        Self(fields.fold(0, |mask, it| mask | it.mask().wrapping_shl(it.shift)))
    }

    /// With zero outside the mask.
    pub fn only(self, mask: Self) -> Self {
        Self(self.0 & mask.0)
    }
}

impl Field {
    fn mask(self) -> u64 {
        (1 << self.bits) - 1
    }
}

impl Layout {
    /// Makes room for the numbers up to `largest`. Gives nothing if the word is full.
    pub fn add(&mut self, largest: u32, names_agent: bool) -> Option<Field> {
        let field = Field {
            shift: self.fields.last().map_or(0, |last| last.shift + last.bits),
            bits: u32::BITS - largest.leading_zeros(),
            names_agent,
        };
        self.fields.push(field);
        (field.shift + field.bits <= Values::BITS).then_some(field)
    }
}

/// `nobody` is zero.
pub fn number_of(agent: Option<AgentId>) -> u32 {
    agent.map_or(0, |agent| agent.index() as u32 + 1)
}

pub fn agent_of(number: u32) -> Option<AgentId> {
    (number as usize).checked_sub(1).map(AgentId::from_index)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_fill_the_word_and_leave_each_other_alone() {
        let mut layout = Layout::default();
        let fields = [(); 8].map(|()| layout.add(255, false).unwrap());
        let mut values = Values(u64::MAX);
        values.set(fields[7], 5);
        values.set(fields[0], 0);
        assert_eq!(
            fields.map(|it| values.get(it)),
            [0, 255, 255, 255, 255, 255, 255, 5]
        );
        assert!(layout.add(1, false).is_none());
    }
}
