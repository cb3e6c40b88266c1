//! Rows of counts as they are first made: unsorted, and in the ids of the thread that made them.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::analyze::batch::Batch;
use crate::error::{Error, Result};
use crate::memory::{self, Grow};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub id: u32,
    /// Negative only after hashing with signs.
    pub count: i32,
}

/// Neighbouring rows of the matrix, and where a [`Rows`] has them.
#[derive(Debug, Clone)]
pub struct Piece {
    pub first_row: usize,
    pub lengths: Range<usize>,
    pub entries: Range<usize>,
}

#[derive(Default)]
pub struct Rows {
    pub entries: Vec<Entry>,
    /// How many entries each row has.
    pub lengths: Vec<u32>,
    pub pieces: Vec<Piece>,
    /// The column of each id, or `ABSENT` if it has none. Without this, ids are columns.
    pub columns: Option<Vec<u32>>,
}

impl Rows {
    /// Declares the rows added since the last piece to be the matrix's from `first_row` on.
    pub fn close_piece(&mut self, first_row: usize) -> Result<()> {
        let (lengths, entries) =
            self.pieces.last().map_or((0, 0), |last| (last.lengths.end, last.entries.end));
        let (lengths, entries) = (lengths..self.lengths.len(), entries..self.entries.len());
        self.pieces.try_push(Piece { first_row, lengths, entries })
    }

    #[inline]
    pub fn push(&mut self, row: &[Entry]) -> Result<()> {
        self.entries.try_append(row)?;
        self.lengths.try_push(row.len() as u32)
    }
}

#[derive(Clone, Copy, Zeroable)]
struct Slot {
    id: u32,
    /// The entry's place in its row, plus that row's `base`.
    stamp: u32,
}

/// Adds up the ids of one document after another.
///
/// Its table grows with the longest row, never with the vocabulary, and is not cleared between
/// rows: a slot whose stamp is below the current base is free.
pub struct RowCounter {
    slots: Vec<Slot>,
    /// The current row, and then zeros.
    row: Vec<Entry>,
    len: usize,
    base: u32,
    terms: usize,
    seed: u32,
}

impl Default for RowCounter {
    fn default() -> Self {
        let seed = crate::terms::Term::new(b"").hash(crate::terms::seed()) as u32;
        Self { slots: Vec::new(), row: Vec::new(), len: 0, base: 1, terms: 0, seed }
    }
}

impl RowCounter {
    /// Counts the batch, whose spans have these ids, and gives `finish` each row that ends in it.
    /// `decode` says which entry an id adds to, and how much.
    #[inline]
    pub fn count(
        &mut self,
        batch: Batch<'_>,
        ids: &[u32],
        decode: impl Fn(u32) -> (u32, i32) + Copy,
        mut finish: impl FnMut(&[Entry]) -> Result<()>,
    ) -> Result<()> {
        self.reserve(ids.len())?;
        for (spans, ended) in batch.documents() {
            self.terms += spans.len();
            if self.terms > i32::MAX as usize {
                return Err(Error::DocumentTooLong);
            }
            self.add(&ids[spans], decode);
            if ended {
                finish(&self.row[..self.len])?;
                self.start_row();
            }
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, ids: &[u32], decode: impl Fn(u32) -> (u32, i32)) {
        let (slots, row) = (&mut self.slots[..], &mut self.row[..]);
        let (base, mut len) = (self.base, self.len as u32);
        for &id in ids {
            let (id, amount) = decode(id);
            let slot = find_slot(slots, id, base, self.seed);
            let is_new = slot.stamp < base;
            let place = select_unpredictable(is_new, len, slot.stamp.wrapping_sub(base));
            *slot = Slot { id, stamp: base + place };
            let entry = &mut row[place as usize];
            *entry = Entry { id, count: entry.count + amount };
            len += u32::from(is_new);
        }
        self.len = len as usize;
    }

    #[inline]
    fn start_row(&mut self) {
        self.row[..self.len].fill(Entry::zeroed());
        self.base += self.len as u32;
        (self.len, self.terms) = (0, 0);
        if self.base > i32::MAX as u32 {
            self.slots.fill(Slot::zeroed());
            self.base = 1;
        }
    }

    fn reserve(&mut self, more: usize) -> Result<()> {
        let len = self.len + more;
        self.row.grow_to(len)?;
        if 2 * len >= self.slots.len() {
            let wanted = (8 * len).min(1 << 12).max(2 * len + 1).next_power_of_two();
            self.slots = memory::zeroed(wanted)?;
            for (stamp, entry) in (self.base..).zip(&self.row[..self.len]) {
                *find_slot(&mut self.slots, entry.id, self.base, self.seed) =
                    Slot { id: entry.id, stamp };
            }
        }
        Ok(())
    }
}

/// The slot that has this id in the current row, or else the free one where it belongs.
#[inline(always)]
fn find_slot(slots: &mut [Slot], id: u32, base: u32, seed: u32) -> &mut Slot {
    let mask = slots.len() - 1;
    let mut at = (u64::from(id ^ seed).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize & mask;
    while select_unpredictable(slots[at].stamp < base, id, slots[at].id) != id {
        at = (at + 1) & mask;
    }
    &mut slots[at]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::analyze::batch::Span;

    proptest! {
        #![proptest_config(crate::seeded::cases(100))]

        #[test]
        fn rows_equal_a_plain_count_even_when_stamps_run_out(
            documents in prop::collection::vec(prop::collection::vec(prop_oneof![0..50_u32, any::<u32>()], 0..300), 1..8),
            base in prop_oneof![Just(1), Just(i32::MAX as u32 - 100)],
        ) {
            let mut counter = RowCounter { base, ..RowCounter::default() };
            for ids in &documents {
                let mut plain: Vec<Entry> = Vec::new();
                for &id in ids {
                    match plain.iter_mut().find(|entry| entry.id == id) {
                        Some(entry) => entry.count += 1,
                        None => plain.push(Entry { id, count: 1 }),
                    }
                }
                let mut rows = Rows::default();
                for (ids, ends) in ids.chunks(37).map(|ids| (ids, &[][..])).chain([(&[][..], &[0][..])]) {
                    let batch = Batch { text: &[], spans: &vec![Span::zeroed(); ids.len()], ends };
                    counter.count(batch, ids, |id| (id, 1), |row| rows.push(row))?;
                }
                prop_assert_eq!(rows.entries, plain);
            }
        }
    }
}
