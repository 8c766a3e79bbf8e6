//! A world as a few words, from which it can be had back whole.
//!
//! Between the two lies the *sheet*: a list of slots, each a word with fields of one task, agent or
//! hand. A step changes few slots, so a sheet is cheap to keep up to date. Renaming agents and
//! tasks is moving slots and mending the ids in them. Packing is leaving out their unused bits.

mod bits;
mod fields;
mod layout;
mod sheet;

use super::{Setup, World};
use fields::Widths;
use layout::Layout;
pub use layout::Per;
use sheet::{Reader, Writer};

#[derive(Debug)]
pub struct Packing {
    widths: Widths,
    layout: Layout,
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
    sheet: Vec<u64>,
    /// Room for what the two were before they were last overwritten.
    earlier_world: World,
    earlier_sheet: Vec<u64>,
}

impl Packing {
    /// `start` is any world of the scenario.
    pub fn new(setup: &Setup, start: &World) -> Self {
        let (widths, mut layout) = (Widths::new(setup), Layout::default());
        fields::visit(&mut start.clone(), start, &widths, &mut layout);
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
        let bits = self.layout.slots.iter().map(|it| u64::from(it.width.bits));
        bits.sum::<u64>().div_ceil(bits::WORD.into()) as usize
    }

    /// The slots of one task, agent, hand or pair, in every table that has a row for it.
    pub fn slots_of(&self, per: Per, index: usize) -> impl Iterator<Item = usize> {
        let sections = self.layout.sections.iter();
        let sections = sections.filter(move |it| it.per == per && !it.slots.is_empty());
        sections.flat_map(move |section| section.row(index))
    }

    pub fn unpacked(&self, world: &World) -> Unpacked {
        let (mut copy, mut sheet) = (world.clone(), vec![0; self.slots()]);
        let mut writer = Writer::new(&self.layout.sections, &mut sheet, false);
        fields::visit(&mut copy, world, &self.widths, &mut writer);
        Unpacked {
            world: copy,
            sheet,
            earlier_world: world.clone(),
            earlier_sheet: Vec::new(),
        }
    }

    /// Makes the sheet of a world, the faster the more it is like `near`. The world stays as it
    /// is: it is borrowed mutably only because unpacking shares the visit.
    #[inline]
    pub fn write_sheet(&self, world: &mut World, near: &Unpacked, sheet: &mut Vec<u64>) {
        sheet.clone_from(&near.sheet);
        let mut writer = Writer::new(&self.layout.sections, sheet, true);
        fields::visit(world, &near.world, &self.widths, &mut writer);
    }

    /// Appends the packed world to `packed`.
    #[inline]
    pub fn pack(&self, sheet: &[u64], packed: &mut Vec<u64>) {
        let slots = sheet.iter().zip(&self.layout.slots);
        bits::join(slots.map(|(&word, slot)| (word, slot.width)), packed);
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
        renamed: &mut Vec<u64>,
        packed: &mut Vec<u64>,
    ) {
        renamed.resize(sheet.len(), 0);
        for (&word, &place) in sheet.iter().zip(places) {
            renamed[place] = word;
        }
        for link in links {
            renamed[places[link.from]] |= self.names[places[link.to]] << link.shift;
        }
        self.pack(renamed, packed);
    }

    /// Takes time for what differs from the world that it overwrites.
    #[inline]
    pub fn unpack(&self, setup: &Setup, packed: &[u64], into: &mut Unpacked) {
        std::mem::swap(&mut into.sheet, &mut into.earlier_sheet);
        let widths = self.layout.slots.iter().map(|slot| slot.width);
        into.sheet.clear();
        into.sheet.extend(bits::split(packed, widths));
        into.earlier_world.clone_from(&into.world);
        let mut reader = Reader::new(&self.layout.sections, &into.sheet, &into.earlier_sheet);
        fields::visit(
            &mut into.world,
            &into.earlier_world,
            &self.widths,
            &mut reader,
        );
        into.world.update_index(setup, &into.earlier_world);
    }
}
