//! A set of ids that can find its n-th member without counting through the others.

use std::marker::PhantomData;

use crate::table::Id;

const BLOCK: usize = u64::BITS as usize;

/// A bit set, with a Fenwick tree over the sizes of its blocks. Members are ranked by id, so a
/// rank does not depend on the order in which they came.
#[derive(Debug, PartialEq, Eq)]
pub struct IdSet<I> {
    blocks: Vec<Block>,
    len: u32,
    id: PhantomData<I>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Block {
    members: u64,
    subtotal: u32,
}

impl<I: Id> IdSet<I> {
    pub fn new(ids: usize) -> Self {
        Self {
            blocks: vec![Block::default(); ids.div_ceil(BLOCK)],
            len: 0,
            id: PhantomData,
        }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn members(&self) -> impl Iterator<Item = I> {
        Members {
            set: self,
            block: 0,
            rest: self.blocks.first().map_or(0, |it| it.members),
        }
    }

    /// The first member whose index is at least `start`.
    #[inline(always)]
    pub fn first_from(&self, start: usize) -> Option<I> {
        let near = self.blocks.get(start / BLOCK)?.members >> (start % BLOCK);
        if near != 0 {
            return Some(I::from_index(start + near.trailing_zeros() as usize));
        }
        let is_last_block = start / BLOCK + 1 == self.blocks.len();
        let rank = (!is_last_block).then(|| self.rank(I::from_index(start)))?;
        (rank < self.len).then(|| self.nth(rank))
    }

    #[inline(always)]
    pub fn contains(&self, id: I) -> bool {
        self.blocks[id.index() / BLOCK].members >> (id.index() % BLOCK) & 1 == 1
    }

    pub fn set(&mut self, id: I, member: bool) {
        if self.contains(id) == member {
            return;
        }
        let change = if member { 1 } else { -1 };
        let mut block = id.index() / BLOCK;
        self.blocks[block].members ^= 1 << (id.index() % BLOCK);
        self.len = self.len.wrapping_add_signed(change);
        while let Some(covering) = self.blocks.get_mut(block) {
            covering.subtotal = covering.subtotal.wrapping_add_signed(change);
            block |= block + 1;
        }
    }

    /// How many members come before `id`.
    pub fn rank(&self, id: I) -> u32 {
        let mut end = id.index() / BLOCK;
        let lower = (1 << (id.index() % BLOCK)) - 1;
        let mut rank = (self.blocks[end].members & lower).count_ones();
        while end > 0 {
            rank += self.blocks[end - 1].subtotal;
            end &= end - 1;
        }
        rank
    }

    /// The member of that rank, which must be less than the length.
    pub fn nth(&self, mut rank: u32) -> I {
        let mut block = 0;
        let mut stride = self.blocks.len().next_power_of_two() / 2;
        while stride > 0 {
            if let Some(covering) = self.blocks.get(block + stride - 1)
                && covering.subtotal <= rank
            {
                rank -= covering.subtotal;
                block += stride;
            }
            stride /= 2;
        }
        let mut members = self.blocks[block].members;
        for _ in 0..rank {
            members &= members - 1;
        }
        I::from_index(block * BLOCK + members.trailing_zeros() as usize)
    }
}

struct Members<'a, I> {
    set: &'a IdSet<I>,
    block: usize,
    /// The members of that block that are still to come.
    rest: u64,
}

impl<I: Id> Iterator for Members<'_, I> {
    type Item = I;

    #[inline(always)]
    fn next(&mut self) -> Option<I> {
        if self.rest == 0 {
            self.block = self.set.first_from((self.block + 1) * BLOCK)?.index() / BLOCK;
            self.rest = self.set.blocks[self.block].members;
        }
        let member = self.block * BLOCK + self.rest.trailing_zeros() as usize;
        self.rest &= self.rest - 1;
        Some(I::from_index(member))
    }
}

impl<I> Clone for IdSet<I> {
    fn clone(&self) -> Self {
        Self {
            blocks: self.blocks.clone(),
            len: self.len,
            id: PhantomData,
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.blocks.clone_from(&source.blocks);
        self.len = source.len;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::compile::TaskId;

    #[test]
    fn ranks_agree_with_a_sorted_set() {
        for size in [1, 63, 64, 65, 450] {
            let mut set = IdSet::new(size);
            let mut sorted = BTreeSet::new();
            for round in 0..600 {
                let task = TaskId::from_index(round * round * 31 % size);
                let member = round % 3 != 0;
                set.set(task, member);
                if member {
                    sorted.insert(task);
                } else {
                    sorted.remove(&task);
                }
                assert_eq!(set.len() as usize, sorted.len());
                assert!(set.members().eq(sorted.iter().copied()));
                for (rank, &task) in (0..).zip(&sorted) {
                    assert_eq!((set.nth(rank), set.rank(task)), (task, rank));
                }
            }
        }
    }
}
