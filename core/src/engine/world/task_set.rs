//! A set of tasks that can find its n-th member without counting through the others.

use crate::compile::TaskId;
use crate::table::Id;

const BLOCK: usize = u64::BITS as usize;

/// A bit set, with a Fenwick tree over the sizes of its blocks. Members are ranked by id, so a
/// rank does not depend on the order in which they came.
#[derive(Debug, PartialEq, Eq)]
pub struct TaskSet {
    blocks: Vec<Block>,
    len: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Block {
    members: u64,
    subtotal: u32,
}

impl TaskSet {
    pub fn new(tasks: usize) -> Self {
        Self {
            blocks: vec![Block::default(); tasks.div_ceil(BLOCK)],
            len: 0,
        }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn members(&self) -> impl Iterator<Item = TaskId> {
        std::iter::successors(self.first_from(0), |task| self.first_from(task.index() + 1))
    }

    /// The first member whose index is at least `start`.
    #[inline]
    pub fn first_from(&self, start: usize) -> Option<TaskId> {
        let near = self.blocks.get(start / BLOCK)?.members >> (start % BLOCK);
        if near != 0 {
            return Some(TaskId::from_index(start + near.trailing_zeros() as usize));
        }
        let is_last_block = start / BLOCK + 1 == self.blocks.len();
        let rank = (!is_last_block).then(|| self.rank(TaskId::from_index(start)))?;
        (rank < self.len).then(|| self.nth(rank))
    }

    #[inline(always)]
    pub fn contains(&self, task: TaskId) -> bool {
        self.blocks[task.index() / BLOCK].members >> (task.index() % BLOCK) & 1 == 1
    }

    pub fn set(&mut self, task: TaskId, member: bool) {
        if self.contains(task) == member {
            return;
        }
        let change = if member { 1 } else { -1 };
        let mut block = task.index() / BLOCK;
        self.blocks[block].members ^= 1 << (task.index() % BLOCK);
        self.len = self.len.wrapping_add_signed(change);
        while let Some(covering) = self.blocks.get_mut(block) {
            covering.subtotal = covering.subtotal.wrapping_add_signed(change);
            block |= block + 1;
        }
    }

    /// How many members come before `task`.
    pub fn rank(&self, task: TaskId) -> u32 {
        let mut end = task.index() / BLOCK;
        let lower = (1 << (task.index() % BLOCK)) - 1;
        let mut rank = (self.blocks[end].members & lower).count_ones();
        while end > 0 {
            rank += self.blocks[end - 1].subtotal;
            end &= end - 1;
        }
        rank
    }

    /// The member of that rank, which must be less than the length.
    pub fn nth(&self, mut rank: u32) -> TaskId {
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
        TaskId::from_index(block * BLOCK + members.trailing_zeros() as usize)
    }
}

impl Clone for TaskSet {
    fn clone(&self) -> Self {
        Self {
            blocks: self.blocks.clone(),
            len: self.len,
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

    #[test]
    fn ranks_agree_with_a_sorted_set() {
        for size in [1, 63, 64, 65, 450] {
            let mut set = TaskSet::new(size);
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
