//! A cache-sized block of rows: the unit in which they are counted, sorted and weighted.

use std::ops::Range;

use super::packing::Packing;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{Grow, MakeRoom};
use crate::simd::sort::{PADDING, sort_rows};
use crate::simd::{Level, vectorized};
use crate::terms::ABSENT;
use crate::text::compact::Compactor;
use crate::weight::CountsView;

/// Rows of term ids and counts, laid out like a CSR matrix.
#[derive(Default)]
pub struct Block {
    /// The first `len` of each are the entries. A count is negative only after hashing with signs.
    pub(super) ids: Vec<u32>,
    pub(super) counts: Vec<i32>,
    pub(super) len: usize,
    /// How many entries come before the end of each row.
    pub(super) ends: Vec<u32>,
    /// How many terms each row's document has, repeats included, with a column or without.
    pub(super) sizes: Vec<u32>,
    compactor: Compactor,
    keys: Vec<u32>,
    sorted: Vec<u32>,
}

impl Block {
    pub fn ids(&self) -> &[u32] {
        &self.ids[..self.len]
    }

    pub fn counts(&self) -> &[i32] {
        &self.counts[..self.len]
    }

    pub fn ends(&self) -> &[u32] {
        &self.ends
    }

    pub fn sizes(&self) -> &[u32] {
        &self.sizes
    }

    /// A view for weighting. The ids must be columns by now.
    pub fn counted(&self) -> CountsView<'_> {
        CountsView {
            columns: self.ids(),
            counts: self.counts(),
            ends: &self.ends,
            sizes: &self.sizes,
        }
    }

    pub fn clear(&mut self) {
        self.len = 0;
        self.ends.clear();
        self.sizes.clear();
    }

    /// Reserves capacity for this many more entries and rows.
    #[inline]
    pub(super) fn reserve(&mut self, entries: usize, rows: usize) -> Result<()> {
        self.ids.grow_to(self.len + entries)?;
        self.counts.grow_to(self.len + entries)?;
        self.ends.make_room(rows)?;
        self.sizes.make_room(rows)
    }

    pub(super) fn push_row(
        &mut self,
        ids: &[u32],
        counts: impl Iterator<Item = i32>,
        size: u32,
    ) -> Result<()> {
        self.reserve(ids.len(), 1)?;
        self.ids[self.len..][..ids.len()].copy_from_slice(ids);
        self.counts[self.len..].iter_mut().zip(counts).for_each(|(slot, count)| *slot = count);
        self.len += ids.len();
        self.ends.push(self.len as u32);
        self.sizes.push(size);
        Ok(())
    }

    /// Adds to each document's length the n-grams that were too long to be looked up.
    pub(super) fn add_to_sizes(&mut self, skipped: &[u32]) -> Result<()> {
        for (size, &more) in self.sizes.iter_mut().zip(skipped) {
            *size = checked_size(*size as usize + more as usize)?;
        }
        Ok(())
    }

    /// Replaces each id by its column, and drops the entries that then have none.
    pub fn map_to_columns(&mut self, columns: &[u32]) -> Result<()> {
        for id in &mut self.ids[..self.len] {
            *id = columns[*id as usize];
        }
        self.drop_absent()
    }

    pub(super) fn drop_absent(&mut self) -> Result<()> {
        let (ids, counts) = (&mut self.ids[..self.len], &mut self.counts[..self.len]);
        if vectorized!(ids.iter().fold(0, |most, &id| id.max(most))) == ABSENT {
            self.len = self.compactor.retain(ids.len(), &mut self.ends, |from, to| {
                let id = ids[from];
                (ids[to], counts[to]) = (id, counts[from]);
                id != ABSENT
            })?;
        }
        Ok(())
    }

    /// Sorts each row by its ids, which must be distinct and below the limit.
    pub fn sort(&mut self, id_limit: usize, job: &Job<'_>) -> Result<()> {
        let (packing, len) = (Packing::new(id_limit), self.len);
        self.keys.grow_to(len + PADDING)?;
        self.sorted.grow_to(len + PADDING)?;
        let (ids, counts) = (&mut self.ids[..len], &mut self.counts[..len]);
        let mut large = Vec::new();
        for at in packing.pack_all(ids, counts, &mut self.keys).misfits(counts) {
            large.try_push((at, ids[at], counts[at]))?;
        }
        sort_rows(Level::current(), &self.keys, &self.ends, &mut self.sorted, job)?;
        packing.unpack_all(&self.sorted, ids, counts);
        for (nth, (at, id, count)) in large.into_iter().enumerate() {
            job.check_at(nth)?;
            let row = row_at(&self.ends, self.ends.partition_point(|&end| end as usize <= at));
            counts[row.start + ids[row].partition_point(|&other| other < id)] = count;
        }
        Ok(())
    }
}

/// The entries of the `nth` row.
#[inline]
pub fn row_at(ends: &[u32], nth: usize) -> Range<usize> {
    nth.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[nth] as usize
}

/// A document's length in terms, or an error if its counts might overflow.
#[inline]
pub(super) fn checked_size(terms: usize) -> Result<u32> {
    if terms > i32::MAX as usize { Err(Error::DocumentTooLong) } else { Ok(terms as u32) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(100))]

        #[test]
        fn counts_of_any_size_follow_their_ids_through_a_sort(
            rows in prop::collection::vec(
                prop::collection::hash_map(any::<u32>(), prop_oneof![-3..9, any::<i32>()], 0..200),
                1..12,
            ),
            id_bits in 0..=31_u32,
        ) {
            let (mut block, mut expected) = (Block::default(), Vec::new());
            for row in rows {
                let mut row: Vec<_> = row.into_iter().collect();
                row.sort_unstable();
                let row: std::collections::BTreeMap<_, _> =
                    row.into_iter().map(|(id, count)| (id % (1 << id_bits), count)).collect();
                block.ids.extend(row.keys().rev());
                block.counts.extend(row.values().rev());
                block.len += row.len();
                block.ends.push(block.len as u32);
                expected.extend(row);
            }
            block.sort(1 << id_bits, &Job::uninterrupted(1))?;
            prop_assert!(block.ids.into_iter().zip(block.counts).eq(expected));
        }
    }
}
