//! A world as a few words, from which it can be had back whole.
//!
//! The words hold one row of bits for each task, agent and hand. Packing takes two passes, so that
//! a search can rename these in between: a [`Draft`] has the rows with their ids left blank, and
//! lists the ids as links from one row to another.

mod bits;
mod fields;

use super::{AgentId, HandId, Setup, World};
use crate::compile::TaskId;
use crate::table::Id;
use bits::{WORD, Width};
use fields::{Plain, Visitor, Widths};

/// Numbers the rows: tasks, agents, hands, what is shared, then each hand's copy of each task.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub tasks: usize,
    agents: usize,
    hands: usize,
    has_copies: bool,
}

impl Rows {
    pub fn agent(self, agent: AgentId) -> usize {
        self.tasks + agent.index()
    }

    pub fn hand(self, hand: HandId) -> usize {
        self.tasks + self.agents + hand.index()
    }

    /// How many rows come before the copies.
    pub fn originals(self) -> usize {
        self.tasks + self.agents + self.hands + 1
    }

    /// The rows of the hands that can have a copy of the store.
    pub fn copying_hands(self) -> std::ops::Range<usize> {
        let first = self.tasks + self.agents;
        first..first + if self.has_copies { self.hands } else { 0 }
    }

    /// The row for a copy, given the rows of its hand and its task.
    pub fn copy(self, hand: usize, task: usize) -> usize {
        self.originals() + (hand - self.tasks - self.agents) * self.tasks + task
    }

    /// What a field holds to name the task or agent of this row. Zero is for none.
    #[inline]
    fn id_bits(self, row: usize) -> u64 {
        row.checked_sub(self.tasks).unwrap_or(row) as u64 + 1
    }
}

#[derive(Clone, Debug, Default)]
pub struct Draft {
    words: Vec<u64>,
    pub links: Vec<Link>,
}

/// A field in one row that names the task or agent of another.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: usize,
    /// Where the field lies in its row.
    pub offset: usize,
    pub to: usize,
}

#[derive(Debug)]
pub struct Packing {
    pub rows: Rows,
    widths: Widths,
    /// The bit at which each row starts, and the one after the last.
    starts: Vec<usize>,
}

impl Packing {
    pub fn new(setup: &Setup) -> Self {
        let (widths, mut world) = (Widths::new(setup), World::new(setup));
        let mut ruler = Ruler {
            at: 0,
            starts: vec![0],
        };
        fields::visit(&mut world, &widths, &mut ruler);
        let rows = Rows {
            tasks: world.tasks.len(),
            agents: setup.team.agents.len(),
            hands: world.hands.len(),
            has_copies: !world.copies.is_empty(),
        };
        assert_eq!(
            ruler.starts.len() - 1,
            rows.originals() + world.copies.len()
        );
        Self {
            rows,
            widths,
            starts: ruler.starts,
        }
    }

    /// The length of every packed world.
    pub fn words(&self) -> usize {
        self.starts.last().map_or(0, |bits| bits.div_ceil(WORD))
    }

    /// Leaves the world as it is. It is borrowed mutably because unpacking shares the visit.
    #[inline]
    pub fn draft(&self, world: &mut World, draft: &mut Draft) {
        draft.words.clear();
        draft.links.clear();
        let mut writer = Writer {
            draft,
            rows: self.rows,
            starts: &self.starts,
            row: 0,
            word: 0,
            used: 0,
        };
        fields::visit(world, &self.widths, &mut writer);
        if writer.used > 0 {
            writer.draft.words.push(writer.word);
        }
    }

    /// A number that is equal for rows that are equal apart from their links.
    #[inline]
    pub fn digest(&self, draft: &Draft, row: usize) -> u64 {
        let (start, pieces) = (self.starts[row], self.pieces(row));
        pieces.fold(0, |digest: u64, (offset, width)| {
            digest.rotate_left(29) ^ bits::get(&draft.words, start + offset, width)
        })
    }

    /// Appends the packed world to `packed`.
    #[inline]
    pub fn finish(&self, draft: &Draft, packed: &mut Vec<u64>) {
        let words = append(packed, &draft.words);
        for link in &draft.links {
            let at = self.starts[link.from] + link.offset;
            bits::flip(words, at, self.rows.id_bits(link.to));
        }
    }

    /// Like `finish`, with each row before the copies moved to its entry in `places`.
    #[inline]
    pub fn finish_renamed(&self, draft: &Draft, places: &[usize], packed: &mut Vec<u64>) {
        let (rows, words) = (self.rows, append(packed, &draft.words));
        let place_of = |row: usize| {
            places.get(row).copied().unwrap_or_else(|| {
                let copy = row - rows.originals();
                let hand = rows.copying_hands().start + copy / rows.tasks;
                rows.copy(places[hand], places[copy % rows.tasks])
            })
        };
        for row in 0..self.starts.len() - 1 {
            let place = place_of(row);
            if place == row {
                continue;
            }
            for (offset, width) in self.pieces(row) {
                let [from, to] = [row, place].map(|row| self.starts[row] + offset);
                let change = bits::get(&draft.words, from, width) ^ bits::get(words, to, width);
                bits::flip(words, to, change);
            }
        }
        for link in &draft.links {
            let at = self.starts[place_of(link.from)] + link.offset;
            bits::flip(words, at, rows.id_bits(places[link.to]));
        }
    }

    /// Overwrites a world of the same scenario.
    #[inline]
    pub fn unpack(&self, setup: &Setup, words: &[u64], world: &mut World) {
        fields::visit(world, &self.widths, &mut Reader { words, at: 0 });
        world.rebuild_index(setup);
    }

    /// Cuts a row into pieces that fit in a word, each with its offset.
    #[inline(always)]
    fn pieces(&self, row: usize) -> impl Iterator<Item = (usize, Width)> + use<> {
        let length = self.starts[row + 1] - self.starts[row];
        (0..length.div_ceil(WORD)).map(move |piece| {
            let offset = piece * WORD;
            (offset, Width::of_bits(WORD.min(length - offset)))
        })
    }
}

#[inline]
fn append<'a>(packed: &'a mut Vec<u64>, words: &[u64]) -> &'a mut [u64] {
    let start = packed.len();
    packed.extend_from_slice(words);
    &mut packed[start..]
}

struct Ruler {
    at: usize,
    starts: Vec<usize>,
}

impl Visitor for Ruler {
    fn plain<T: Plain>(&mut self, _: &mut T, width: Width) {
        self.at += width.bits;
    }

    fn agent(&mut self, _: &mut Option<AgentId>, width: Width) {
        self.at += width.bits;
    }

    fn task(&mut self, _: &mut Option<TaskId>, width: Width) {
        self.at += width.bits;
    }

    fn end_row(&mut self) {
        self.starts.push(self.at);
    }
}

struct Writer<'a> {
    draft: &'a mut Draft,
    rows: Rows,
    starts: &'a [usize],
    row: usize,
    /// The word that is being filled, and how many of its bits are.
    word: u64,
    used: usize,
}

impl Writer<'_> {
    #[inline(always)]
    fn put(&mut self, number: u64, width: Width) {
        assert!(number <= width.mask, "a field is wider than was declared");
        self.word |= number << self.used;
        self.used += width.bits;
        if self.used >= WORD {
            self.draft.words.push(self.word);
            self.used -= WORD;
            self.word = number.unbounded_shr((width.bits - self.used) as u32);
        }
    }

    #[inline(always)]
    fn link(&mut self, to: Option<usize>, width: Width) {
        if let Some(to) = to {
            assert!(width.bits > 0, "a field was declared unused");
            let at = self.draft.words.len() * WORD + self.used;
            self.draft.links.push(Link {
                from: self.row,
                offset: at - self.starts[self.row],
                to,
            });
        }
        self.put(0, width);
    }
}

impl Visitor for Writer<'_> {
    #[inline(always)]
    fn plain<T: Plain>(&mut self, field: &mut T, width: Width) {
        debug_assert_eq!(T::from_bits(field.to_bits()), *field);
        self.put(field.to_bits(), width);
    }

    #[inline(always)]
    fn agent(&mut self, field: &mut Option<AgentId>, width: Width) {
        self.link(field.map(|agent| self.rows.agent(agent)), width);
    }

    #[inline(always)]
    fn task(&mut self, field: &mut Option<TaskId>, width: Width) {
        self.link(field.map(Id::index), width);
    }

    #[inline(always)]
    fn end_row(&mut self) {
        self.row += 1;
    }
}

struct Reader<'a> {
    words: &'a [u64],
    at: usize,
}

impl Reader<'_> {
    #[inline(always)]
    fn take(&mut self, width: Width) -> u64 {
        let number = bits::get(self.words, self.at, width);
        self.at += width.bits;
        number
    }

    #[inline(always)]
    fn id<I: Id>(&mut self, width: Width) -> Option<I> {
        (self.take(width) as usize)
            .checked_sub(1)
            .map(I::from_index)
    }
}

impl Visitor for Reader<'_> {
    #[inline(always)]
    fn plain<T: Plain>(&mut self, field: &mut T, width: Width) {
        *field = T::from_bits(self.take(width));
    }

    #[inline(always)]
    fn agent(&mut self, field: &mut Option<AgentId>, width: Width) {
        *field = self.id(width);
    }

    #[inline(always)]
    fn task(&mut self, field: &mut Option<TaskId>, width: Width) {
        *field = self.id(width);
    }

    #[inline(always)]
    fn end_row(&mut self) {}
}
