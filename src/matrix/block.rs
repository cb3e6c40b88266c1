//! Sorts and writes a cacheful of rows at once.
//!
//! Each entry becomes one number: its row within the block, its column, and then its count. One
//! radix sort orders the whole block, at the same cost whether rows are short or long.

use std::ops::Range;

use super::{Index, Room};
use crate::count::rows::Entry;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::terms::ABSENT;
use crate::weight::{Scales, Tf, Value};

/// A block takes rows until it has this many entries.
const BLOCK_LEN: usize = 2048;
/// Below this, clearing the counters of a radix sort costs more than comparing.
const MIN_RADIX_LEN: usize = 192;
const MAX_DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << MAX_DIGIT_BITS;

#[derive(Default)]
pub struct Block {
    /// The first `len` are in use.
    items: Vec<u64>,
    len: usize,
    row_ends: Vec<usize>,
    column_bits: u32,
    spare: Vec<u64>,
    counters: Vec<[u32; DIGITS]>,
}

fn bits_for(count: usize) -> u32 {
    count.next_power_of_two().ilog2()
}

impl Block {
    /// Takes rows off the front of `entries` and `lengths`, less the entries that have no column.
    #[inline]
    pub fn load(
        &mut self,
        entries: &mut &[Entry],
        lengths: &mut &[u32],
        columns: usize,
        column_of: impl Fn(u32) -> u32,
    ) -> Result<()> {
        self.column_bits = bits_for(columns);
        let most_rows = BLOCK_LEN.min(1 << (32 - self.column_bits));
        self.row_ends.clear();
        let mut len = 0;
        while len < BLOCK_LEN && self.row_ends.len() < most_rows {
            let Some(&length) = lengths.split_off_first() else { break };
            let row = entries.split_off(..length as usize).expect("lengths add up to the entries");
            self.items.grow_to(len + row.len())?;
            let (items, row_key) =
                (&mut self.items[..], (self.row_ends.len() as u64) << self.column_bits);
            for entry in row {
                let column = column_of(entry.id);
                items[len] = (row_key | u64::from(column)) << 32 | u64::from(entry.count as u32);
                len += usize::from(column != ABSENT);
            }
            self.row_ends.try_push(len)?;
        }
        self.len = len;
        Ok(())
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let mask = (1 << self.column_bits) - 1;
        self.items[..self.len].iter().map(move |item| (item >> 32) as usize & mask)
    }

    pub fn sort(&mut self, job: &Job<'_>) -> Result<()> {
        if self.len < MIN_RADIX_LEN {
            self.items[..self.len].sort_unstable();
            return Ok(());
        }
        job.check()?;
        self.spare.grow_to(self.len)?;
        let key_bits = self.column_bits + bits_for(self.row_ends.len());
        match key_bits.div_ceil(MAX_DIGIT_BITS) {
            0..=2 => self.radix_sort::<2>(key_bits.div_ceil(2), job),
            _ => self.radix_sort::<3>(key_bits.div_ceil(3), job),
        }
    }

    fn radix_sort<const PASSES: usize>(&mut self, digit_bits: u32, job: &Job<'_>) -> Result<()> {
        self.counters.grow_to(PASSES)?;
        let counters: &mut [_; PASSES] = self.counters.first_chunk_mut().expect("just grown");
        let mask = ((1 << digit_bits) - 1) % DIGITS;
        let digit =
            |item: u64, pass: usize| (item >> (32 + pass as u32 * digit_bits)) as usize & mask;

        for counters in &mut *counters {
            counters[..=mask].fill(0);
        }
        for &item in &self.items[..self.len] {
            for (pass, counters) in counters.iter_mut().enumerate() {
                counters[digit(item, pass)] += 1;
            }
        }
        let mut sums = [0; PASSES];
        for value in 0..=mask {
            for (sum, counters) in sums.iter_mut().zip(&mut *counters) {
                *sum += std::mem::replace(&mut counters[value], *sum);
            }
        }
        for (pass, places) in counters.iter_mut().enumerate() {
            job.check()?;
            let sorted = &mut self.spare[..];
            for &item in &self.items[..self.len] {
                let place = &mut places[digit(item, pass)];
                sorted[*place as usize] = item;
                *place += 1;
            }
            std::mem::swap(&mut self.items, &mut self.spare);
        }
        job.check()
    }

    /// Writes the rows at the front of `room`, and takes that part off it. Returns whether it wrote
    /// a zero that is to be dropped.
    pub fn write<V: Value, I: Index>(
        &self,
        document_lengths: impl Iterator<Item = i32>,
        scales: Scales<'_>,
        room: &mut Room<'_, V, I>,
    ) -> Result<bool> {
        let room = room.carve(self.row_ends.len(), self.len);
        let items = &self.items[..self.len];
        for (index, column) in room.indices.iter_mut().zip(self.columns()) {
            *index = I::new(column);
        }
        scales.tf.apply(items.iter().map(|&item| item as i32), room.data);
        if let Tf::OfRow(tf) = scales.tf {
            for (row, length) in self.rows().zip(document_lengths) {
                let counts = items[row.clone()].iter().map(|&item| item as i32);
                tf.apply(counts, length, &mut room.data[row]);
            }
        }
        scales.idf.apply(room.indices.iter().map(|index| index.get()), room.data);

        for (row_end, row) in room.row_ends.iter_mut().zip(self.rows()) {
            *row_end = I::new(room.offset + row.end);
            scales.norm.apply(&mut room.data[row])?;
        }
        Ok(scales.drop_zeros && room.data.iter().fold(false, |any, x| any | (x.widen() == 0.0)))
    }

    fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.row_ends.iter().map(move |&end| std::mem::replace(&mut start, end)..end)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::cases(100))]

        #[test]
        fn the_radix_sort_agrees_with_the_standard_sort(
            rows in prop::collection::vec(prop::collection::vec(any::<u32>(), 0..300), 1..40),
            column_bits in 0..=31_u32,
        ) {
            let columns = 1_u32 << column_bits;
            let entries: Vec<_> = rows.iter().flatten().map(|id| Entry { id: id % columns, count: -3 }).collect();
            let lengths: Vec<_> = rows.iter().map(|row| row.len() as u32).collect();
            let (mut entries, mut lengths, mut block) = (&entries[..], &lengths[..], Block::default());
            while !lengths.is_empty() {
                block.load(&mut entries, &mut lengths, columns as usize, |id| id)?;
                let mut expected = block.items[..block.len].to_vec();
                expected.sort_unstable();
                block.sort(&Job::uninterrupted(1))?;
                prop_assert_eq!(&block.items[..block.len], expected);
            }
        }
    }
}
