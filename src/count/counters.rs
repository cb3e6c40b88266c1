//! Adds up the ids of one document after another, into rows.

use std::hint::select_unpredictable;
use std::mem;

use bytemuck::Zeroable;

use super::rows::{Entry, Rows};
use crate::runtime::error::{Error, Result};
use crate::runtime::memory::{self, Grow};
use crate::runtime::prefetch::prefetch;
use crate::text::batch::Batch;

/// How many terms the current document has had.
#[derive(Default)]
struct Length(usize);

impl Length {
    #[inline]
    fn add(&mut self, terms: usize) -> Result<()> {
        self.0 += terms;
        if self.0 > i32::MAX as usize { Err(Error::DocumentTooLong) } else { Ok(()) }
    }
}

/// What is kept for each id: its count in the current row, and perhaps more.
pub trait Cell: Copy + Zeroable {
    /// Returns whether this is the id's first time in the row.
    fn add(&mut self, amount: i32) -> bool;
    /// Takes the count of a row that has ended.
    fn take(&mut self) -> i32;
}

/// Signs may cancel, so the count is kept plus 2^31, and zero still means that the id is new.
impl Cell for i32 {
    #[inline(always)]
    fn add(&mut self, amount: i32) -> bool {
        let is_new = *self == 0;
        *self = select_unpredictable(is_new, i32::MIN, *self).wrapping_add(amount);
        is_new
    }

    #[inline(always)]
    fn take(&mut self) -> i32 {
        mem::take(self) ^ i32::MIN
    }
}

/// Has a cell for every possible id, which only a long input pays for.
#[derive(Default)]
pub struct DenseCounter<C> {
    /// By id plus one, which gives `ABSENT` the first place.
    pub cells: Vec<C>,
    /// The first `len` are the ids of the current row.
    row: Vec<u32>,
    len: usize,
    length: Length,
}

impl<C: Cell> DenseCounter<C> {
    /// Counts the batch, as [`SparseCounter::count`] does. Entries are below `id_limit` or `ABSENT`.
    // Inlined beside the look-up, its loops are short of registers.
    #[inline(never)]
    pub fn count(
        &mut self,
        batch: Batch<'_>,
        ids: &[u32],
        id_limit: usize,
        decode: impl Fn(u32) -> (u32, i32),
        rows: &mut Rows,
    ) -> Result<()> {
        self.cells.grow_to(id_limit + 1)?;
        self.row.grow_to(self.len + ids.len())?;
        let (cells, row, mut len) = (&mut self.cells[..], &mut self.row[..], self.len);
        let place = |id: u32| id.wrapping_add(1) as usize;
        for &id in ids {
            prefetch(cells, place(decode(id).0));
        }
        for (spans, ended) in batch.documents() {
            self.length.add(spans.len())?;
            for &id in &ids[spans] {
                let (id, amount) = decode(id);
                row[len] = id;
                len += usize::from(cells[place(id)].add(amount));
            }
            if ended {
                let entry = |&id| Entry { id, count: cells[place(id)].take() };
                rows.push(row[..len].iter().map(entry))?;
                (len, self.length) = (0, Length(0));
            }
        }
        self.len = len;
        Ok(())
    }
}

#[derive(Clone, Copy, Zeroable)]
struct Slot {
    id: u32,
    /// The entry's place in its row, plus that row's `base`.
    stamp: u32,
}

/// Has a hash table that grows with the longest row, never with the vocabulary. It is not cleared
/// between rows: a slot whose stamp is below the current base is free.
pub struct SparseCounter {
    slots: Vec<Slot>,
    /// The current row, and then zeros.
    row: Vec<Entry>,
    len: usize,
    base: u32,
    length: Length,
    seed: u32,
}

impl Default for SparseCounter {
    fn default() -> Self {
        let seed = crate::terms::Term::new(b"").hash(crate::terms::seed()) as u32;
        Self { slots: Vec::new(), row: Vec::new(), len: 0, base: 1, length: Length(0), seed }
    }
}

impl SparseCounter {
    /// Counts the batch, whose spans have these ids. `decode` says which entry an id adds to, and
    /// how much.
    #[inline]
    pub fn count(
        &mut self,
        batch: Batch<'_>,
        ids: &[u32],
        decode: impl Fn(u32) -> (u32, i32) + Copy,
        rows: &mut Rows,
    ) -> Result<()> {
        self.reserve(ids.len())?;
        for (spans, ended) in batch.documents() {
            self.length.add(spans.len())?;
            self.add(&ids[spans], decode);
            if ended {
                rows.push(self.row[..self.len].iter().copied())?;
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
        (self.len, self.length) = (0, Length(0));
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
    use crate::terms::ABSENT;
    use crate::text::batch::Span;

    proptest! {
        #![proptest_config(crate::seeded::cases(100))]

        #[test]
        fn rows_equal_a_plain_count_even_when_stamps_run_out(
            documents in prop::collection::vec(prop::collection::vec(prop_oneof![0..50_u32, 0..100_000_u32, Just(ABSENT)], 0..300), 1..8),
            base in prop_oneof![Just(1), Just(i32::MAX as u32 - 100)],
        ) {
            let mut sparse = SparseCounter { base, ..SparseCounter::default() };
            let mut dense = DenseCounter::<i32>::default();
            let decode = |id: u32| (id | 1, if id.is_multiple_of(2) { -1 } else { 1 });
            for ids in &documents {
                let mut plain: Vec<Entry> = Vec::new();
                for &id in ids {
                    let (id, count) = decode(id);
                    match plain.iter_mut().find(|entry| entry.id == id) {
                        Some(entry) => entry.count += count,
                        None => plain.push(Entry { id, count }),
                    }
                }
                let (mut rows, mut dense_rows) = (Rows::default(), Rows::default());
                for (ids, ends) in ids.chunks(37).map(|ids| (ids, &[][..])).chain([(&[][..], &[0][..])]) {
                    let batch = Batch { text: &[], spans: &vec![Span::zeroed(); ids.len()], ends };
                    sparse.count(batch, ids, decode, &mut rows)?;
                    dense.count(batch, ids, 100_000, decode, &mut dense_rows)?;
                }
                prop_assert_eq!(&rows.entries, &plain);
                prop_assert_eq!(dense_rows.entries, plain);
            }
        }
    }
}
