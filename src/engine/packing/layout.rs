//! Where each field of a scenario's worlds lies in a sheet.

use std::ops::Range;

use super::fields::{Plain, Rows, Visitor};
use super::width::{WORD, Width};
use crate::compile::TaskId;
use crate::engine::AgentId;

/// What a table of the world has one row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Per {
    Task,
    Agent,
    Hand,
    /// The first hand's row for each task, then the second's, and so on.
    HandAndTask,
    /// Nothing that is ever renamed.
    World,
}

/// The slots of one table. One that the scenario does not use may have none.
#[derive(Debug)]
pub struct Section {
    pub per: Per,
    pub slots: Range<usize>,
    pub row_length: usize,
}

/// A word of a sheet. It holds whole fields of one row.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub width: Width,
    /// The bits that hold ids.
    pub id_bits: u64,
    /// Where its entries in `Layout::ids` start and end.
    pub ids: (u32, u32),
}

/// Where a slot lies in a packed world. None lies across two words, which keeps packing quick.
#[derive(Clone, Copy, Debug)]
pub struct Seat {
    pub word: u32,
    pub shift: u32,
    pub mask: u64,
}

/// A field that holds zero for none, or one more than an id.
#[derive(Clone, Copy, Debug)]
pub struct IdField {
    pub names_task: bool,
    pub shift: u32,
    pub mask: u64,
}

#[derive(Debug, Default)]
pub struct Layout {
    pub sections: Vec<Section>,
    pub slots: Vec<Slot>,
    pub ids: Vec<IdField>,
}

impl Section {
    #[inline]
    pub fn row(&self, index: usize) -> Range<usize> {
        let first = self.slots.start + index * self.row_length;
        first..first + self.row_length
    }
}

impl Layout {
    pub fn seats(&self) -> Vec<Seat> {
        let (mut word, mut used) = (0, 0);
        let seat = |&Slot { width, .. }: &Slot| {
            if used + width.bits > WORD {
                (word, used) = (word + 1, 0);
            }
            let (shift, mask) = (used % WORD, width.mask);
            used += width.bits;
            Seat { word, shift, mask }
        };
        self.slots.iter().map(seat).collect()
    }

    fn open_slot(&mut self) {
        let next = self.ids.len() as u32;
        self.slots.push(Slot {
            width: Width::NONE,
            id_bits: 0,
            ids: (next, next),
        });
    }

    /// Makes room for a field, and gives its slot and its place there.
    fn add(&mut self, width: Width) -> (usize, u32) {
        if self.slots[self.slots.len() - 1].width.bits + width.bits > WORD {
            self.open_slot();
        }
        let slot = self.slots.len() - 1;
        let shift = self.slots[slot].width.bits;
        self.slots[slot].width = Width::of_bits((shift + width.bits) as usize);
        (slot, shift)
    }

    fn add_id(&mut self, names_task: bool, width: Width) {
        let (slot, shift) = self.add(width);
        if width.bits > 0 {
            self.slots[slot].id_bits |= width.mask << shift;
            self.slots[slot].ids.1 += 1;
            self.ids.push(IdField {
                names_task,
                shift,
                mask: width.mask,
            });
        }
    }
}

impl Visitor for Layout {
    fn table<T>(&mut self, per: Per, (rows, _): Rows<T>, visit_row: impl Fn(&mut T, &mut Self)) {
        let first = self.slots.len();
        self.open_slot();
        if let Some(sample) = rows.first_mut() {
            visit_row(sample, self);
        }
        let row = self.slots.split_off(first);
        // A link needs a slot to lead to, even if that holds nothing.
        let is_target = per != Per::World && self.sections.iter().all(|it| it.per != per);
        if is_target || row[0].width.bits > 0 {
            self.slots.extend(rows.iter().flat_map(|_| &row));
        }
        self.sections.push(Section {
            per,
            slots: first..self.slots.len(),
            row_length: row.len(),
        });
    }

    fn plain<T: Plain>(&mut self, _: &mut T, width: Width) {
        self.add(width);
    }

    fn agent(&mut self, _: &mut Option<AgentId>, width: Width) {
        self.add_id(false, width);
    }

    fn task(&mut self, _: &mut Option<TaskId>, width: Width) {
        self.add_id(true, width);
    }
}
