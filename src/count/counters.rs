//! Two ways to count each document's term ids into a block of rows.
//!
//! Ids come as a batch's spans do: with how many lie before the end of each document that ends.
//! `decode` says which entry an id adds to, and how much.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;

use super::block::{Block, checked_size};
use crate::runtime::error::Result;
use crate::runtime::job::{CHECK_INTERVAL, Job};
use crate::runtime::memory::Grow;
use crate::runtime::prefetch::prefetch;
use crate::simd::Level;
use crate::simd::sort::{PADDING, sort_rows};

/// Counts in an array with a cell for every id, which pays off only on long input. Rows come out
/// unsorted.
#[derive(Default)]
pub struct DenseCounter {
    /// Indexed by id plus one, so that `ABSENT` wraps to the first cell.
    cells: Vec<Cell>,
    /// How many entries the blocks before this one had.
    earlier: u32,
    /// How many terms the current document has had.
    open_size: usize,
    /// For each id of a batch, the stamp of the entry that it adds to.
    stamps: Vec<u32>,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(8))]
struct Cell {
    /// Which entry is the id's latest, counted from 1. It is new to a row that begins after that.
    stamp: u32,
    df: u32,
}

impl DenseCounter {
    /// Entries are below `id_limit`, or `ABSENT`.
    // Inlined beside the look-up, its loops are short of registers.
    #[inline(never)]
    pub fn count(
        &mut self,
        (ids, ends): (&[u32], &[u32]),
        id_limit: usize,
        decode: impl Fn(u32) -> (u32, i32),
        block: &mut Block,
    ) -> Result<()> {
        self.cells.grow_to(id_limit + 1)?;
        self.stamps.grow_to(ids.len())?;
        block.reserve(ids.len(), ends.len())?;
        let (cells, stamps, base) = (&mut self.cells[..], &mut self.stamps[..], self.earlier + 1);
        for &id in ids {
            prefetch(cells, decode(id).0.wrapping_add(1) as usize);
        }
        let mut first = base + block.ends.last().unwrap_or(&0);
        let (mut next, mut start) = (base + block.len as u32, 0);
        for nth in 0..=ends.len() {
            let end = ends.get(nth).map_or(ids.len(), |&end| end as usize);
            let size = checked_size(self.open_size + end - start)?;
            for (&id, stamp) in ids[start..end].iter().zip(&mut stamps[start..end]) {
                let cell = &mut cells[decode(id).0.wrapping_add(1) as usize];
                let is_new = cell.stamp < first;
                *stamp = select_unpredictable(is_new, next, cell.stamp);
                *cell = Cell { stamp: *stamp, df: cell.df + u32::from(is_new) };
                next += u32::from(is_new);
            }
            self.open_size = size as usize;
            if nth < ends.len() {
                block.ends.push(next - base);
                block.sizes.push(size);
                (start, first, self.open_size) = (end, next, 0);
            }
        }

        // In the loop above, a write to an address that waits on a cache miss would hold up the
        // rest.
        let len = (next - base) as usize;
        let (entries, counts) = (&mut block.ids[..len], &mut block.counts[..len]);
        counts[std::mem::replace(&mut block.len, len)..].fill(0);
        for (&id, stamp) in ids.iter().zip(stamps) {
            let ((id, amount), at) = (decode(id), (*stamp - base) as usize);
            entries[at] = id;
            counts[at] += amount;
        }
        Ok(())
    }

    /// Ends a block. Call it after the last count, and before any entry is dropped.
    pub fn end_block(&mut self, block: &Block) {
        self.earlier += block.len as u32;
        if self.earlier > 1 << 30 {
            self.cells.iter_mut().for_each(|cell| cell.stamp = 0);
            self.earlier = 0;
        }
    }

    /// How many rows have had the id since [`Self::reset_df`].
    #[inline]
    pub fn df(&self, id: usize) -> u32 {
        self.cells.get(id + 1).map_or(0, |cell| cell.df)
    }

    pub fn reset_df(&mut self) {
        self.cells.clear();
    }
}

/// Counts by sorting each row's ids and measuring the runs. Rows come out sorted.
#[derive(Default)]
pub struct SortingCounter {
    pub ids: Vec<u32>,
    pub ends: Vec<u32>,
    sorted: Vec<u32>,
}

impl SortingCounter {
    pub fn add(&mut self, (ids, ends): (&[u32], &[u32])) -> Result<()> {
        let earlier = checked_size(self.ids.len() + ids.len())? - ids.len() as u32;
        self.ends.try_extend(ends.iter().map(|end| earlier + end))?;
        self.ids.try_append(ids)
    }

    /// How many terms the last two documents have had, of which one has not ended.
    pub fn latest_size(&self) -> usize {
        self.ids.len() - self.ends.iter().nth_back(1).map_or(0, |&end| end as usize)
    }

    pub fn clear(&mut self) {
        self.ids.clear();
        self.ends.clear();
    }

    /// Fills an empty block. Ids of one entry must be neighbours in their order.
    pub fn finish(
        &mut self,
        decode: impl Fn(u32) -> (u32, i32),
        block: &mut Block,
        job: &Job<'_>,
    ) -> Result<()> {
        let terms = self.ids.len();
        self.ids.grow_to(terms + PADDING)?;
        self.sorted.grow_to(terms + PADDING)?;
        sort_rows(Level::current(), &self.ids, &self.ends, &mut self.sorted, job)?;
        block.reserve(terms, self.ends.len())?;
        let (entries, counts) = (&mut block.ids[..terms], &mut block.counts[..terms]);
        let (mut len, mut start, mut poller) = (0, 0, job.poller());
        for &end in &self.ends {
            let (mut last, mut count) = (u64::MAX, 0);
            for chunk in self.sorted[start as usize..end as usize].chunks(CHECK_INTERVAL) {
                poller.advance_to(start as usize + len)?;
                for &id in chunk {
                    let (id, amount) = decode(id);
                    let is_new = u64::from(id) != last;
                    (last, count) = (id.into(), select_unpredictable(is_new, 0, count) + amount);
                    len += usize::from(is_new);
                    (entries[len - 1], counts[len - 1]) = (id, count);
                }
            }
            block.ends.push(len as u32);
            block.sizes.push(end - std::mem::replace(&mut start, end));
        }
        block.len = len;
        self.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::count::block::row_at;
    use crate::terms::ABSENT;

    fn rows_of(block: &Block) -> Vec<(Vec<(u32, i32)>, u32)> {
        let row = |nth| {
            let entries = row_at(&block.ends, nth).map(|at| (block.ids[at], block.counts[at]));
            let mut entries: Vec<_> = entries.collect();
            entries.sort_unstable();
            (entries, block.sizes[nth])
        };
        (0..block.ends.len()).map(row).collect()
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(100))]

        #[test]
        fn rows_equal_a_plain_count_even_when_stamps_run_out(
            documents in prop::collection::vec(prop::collection::vec(prop_oneof![0..50_u32, 0..100_000_u32, Just(ABSENT)], 0..300), 1..9),
            earlier in prop_oneof![Just(0), Just((1 << 30) - 100)],
        ) {
            let mut dense = DenseCounter { earlier, ..DenseCounter::default() };
            let mut sorting = SortingCounter::default();
            let decode = |id: u32| (id | 1, if id.is_multiple_of(2) { -1 } else { 1 });
            for documents in documents.chunks(3) {
                let (mut by_stamps, mut by_sorting, mut plain) = (Block::default(), Block::default(), Vec::new());
                for ids in documents {
                    let mut row = BTreeMap::new();
                    for (id, amount) in ids.iter().map(|&id| decode(id)) {
                        *row.entry(id).or_default() += amount;
                    }
                    plain.push((row.into_iter().collect(), ids.len() as u32));
                    for batch in ids.chunks(37).map(|ids| (ids, &[][..])).chain([(&[][..], &[0][..])]) {
                        dense.count(batch, 100_000, decode, &mut by_stamps)?;
                        sorting.add(batch)?;
                    }
                }
                dense.end_block(&by_stamps);
                sorting.finish(decode, &mut by_sorting, &Job::uninterrupted(1))?;
                prop_assert_eq!(rows_of(&by_stamps), plain.clone());
                prop_assert_eq!(rows_of(&by_sorting), plain);
            }
        }
    }
}
