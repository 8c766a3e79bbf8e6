//! A world as a few words, from which it can be had back whole.
//!
//! Between the two lies the *sheet*: a list of slots, each a word with fields of one task, agent or
//! hand. A step changes few slots, so a sheet is cheap to keep up to date. Renaming agents and
//! tasks is moving slots and mending the ids in them. Packing is leaving out their unused bits.

mod fields;
mod layout;
mod sheet;
mod width;

use super::{Setup, World};
use fields::Widths;
pub use layout::Per;
use layout::{Layout, Seat};
use sheet::{Reader, Writer};

#[derive(Debug)]
pub struct Packing {
    widths: Widths,
    layout: Layout,
    seats: Vec<Seat>,
    /// The slot that stands for each agent, and for each task.
    targets: [Vec<usize>; 2],
    /// For such a slot, what a field holds to name its agent or task.
    names: Vec<u64>,
}

/// A field in one slot that names the agent or task of another.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: usize,
    pub shift: u32,
    pub to: usize,
}

/// A world beside its sheet.
pub struct Unpacked {
    pub world: World,
    pub sheet: Vec<u64>,
    /// A copy of the world, for the caller to take steps in.
    pub twin: World,
    earlier_sheet: Vec<u64>,
}

impl Packing {
    /// `start` is any world of the scenario.
    pub fn new(setup: &Setup, start: &World) -> Self {
        let (widths, mut layout) = (Widths::new(setup), Layout::default());
        fields::visit(&mut start.clone(), &widths, &mut layout);
        let targets = [Per::Agent, Per::Task].map(|per| {
            let first = layout.sections.iter().filter(|it| it.per == per).take(1);
            let slots = first.flat_map(|it| it.slots.clone().step_by(it.row_length));
            slots.collect::<Vec<_>>()
        });
        let mut names = vec![0; layout.slots.len()];
        for (&slot, name) in targets.iter().flat_map(|slots| slots.iter().zip(1..)) {
            names[slot] = name;
        }
        Self {
            widths,
            seats: layout.seats(),
            layout,
            targets,
            names,
        }
    }

    /// The length of every sheet.
    pub fn slots(&self) -> usize {
        self.layout.slots.len()
    }

    /// The length of every packed world.
    pub fn words(&self) -> usize {
        self.seats.last().map_or(0, |seat| seat.word as usize + 1)
    }

    /// The slots of one task, agent, hand or pair, in every table that has a row for it.
    pub fn slots_of(&self, per: Per, index: usize) -> impl Iterator<Item = usize> {
        let sections = self.layout.sections.iter();
        let sections = sections.filter(move |it| it.per == per && !it.slots.is_empty());
        sections.flat_map(move |section| section.row(index))
    }

    pub fn unpacked(&self, world: &World) -> Unpacked {
        let (mut world, mut sheet) = (world.clone(), Vec::new());
        self.write_sheet(&mut world, None, &mut sheet);
        Unpacked {
            twin: world.clone(),
            world,
            earlier_sheet: sheet.clone(),
            sheet,
        }
    }

    /// Makes the sheet of a world. That is quicker given the sheet that it had `before` any of its
    /// rows was touched. The world is borrowed mutably only because unpacking shares the visit.
    #[inline]
    pub fn write_sheet(&self, world: &mut World, before: Option<&[u64]>, sheet: &mut Vec<u64>) {
        sheet.resize(self.slots(), 0);
        if let Some(before) = before {
            sheet.copy_from_slice(before);
        }
        let mut writer = Writer::new(&self.layout.sections, sheet, before.is_some());
        fields::visit(world, &self.widths, &mut writer);
    }

    /// Appends the packed world to `packed`.
    #[inline]
    pub fn pack(&self, sheet: &[u64], packed: &mut Vec<u64>) {
        let words = self.append_blank(packed);
        for (&slot, seat) in sheet.iter().zip(&self.seats) {
            words[seat.word as usize] |= slot.wrapping_shl(seat.shift);
        }
    }

    #[inline]
    fn append_blank<'a>(&self, packed: &'a mut Vec<u64>) -> &'a mut [u64] {
        let start = packed.len();
        packed.resize(start + self.words(), 0);
        &mut packed[start..]
    }

    /// Blanks the ids in a sheet, and lists them as links instead.
    #[inline]
    pub fn take_links(&self, sheet: &mut [u64], links: &mut Vec<Link>) {
        links.clear();
        for (from, (word, slot)) in sheet.iter_mut().zip(&self.layout.slots).enumerate() {
            if *word & slot.id_bits == 0 {
                continue;
            }
            for field in &self.layout.ids[slot.ids.0 as usize..slot.ids.1 as usize] {
                if let Some(id) = (*word >> field.shift & field.mask).checked_sub(1) {
                    let to = self.targets[usize::from(field.names_task)][id as usize];
                    let shift = field.shift;
                    links.push(Link { from, shift, to });
                }
            }
            *word &= !slot.id_bits;
        }
    }

    /// Packs a sheet whose links were taken, with each slot moved to its entry in `places`.
    #[inline]
    pub fn pack_renamed(
        &self,
        sheet: &[u64],
        links: &[Link],
        places: &[usize],
        packed: &mut Vec<u64>,
    ) {
        let words = self.append_blank(packed);
        let mut put = |bits: u64, place: usize| {
            let seat = self.seats[place];
            words[seat.word as usize] |= bits.wrapping_shl(seat.shift);
        };
        for (&slot, &place) in sheet.iter().zip(places) {
            put(slot, place);
        }
        for link in links {
            put(self.names[places[link.to]] << link.shift, places[link.from]);
        }
    }

    /// Takes time for what differs from the world that it overwrites.
    #[inline]
    pub fn unpack(&self, setup: &Setup, packed: &[u64], into: &mut Unpacked) {
        let Unpacked {
            world,
            sheet,
            twin,
            earlier_sheet,
        } = into;
        std::mem::swap(sheet, earlier_sheet);
        for (slot, seat) in sheet.iter_mut().zip(&self.seats) {
            *slot = packed[seat.word as usize].wrapping_shr(seat.shift) & seat.mask;
        }
        twin.restore(world);
        let mut reader = Reader::new(&self.layout.sections, sheet, earlier_sheet);
        fields::visit(world, &self.widths, &mut reader);
        world.update_index(setup, twin);
        twin.restore(world);
        world.forget_touches();
    }
}
