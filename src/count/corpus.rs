//! The forward index: each document's term counts, from which an index fits its model again.

use std::ops::Range;

use super::block::Block;
use super::rows::{BLOCK_LEN, CountedRows, RowOffset, Rows};
use super::statistics::CorpusSize;
use super::term_stats::{TermStats, TermStatsList};
use super::{Counts, parts};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow, MakeRoom};
use crate::terms::Terms;

const MAX_LEN: usize = i32::MAX as usize;
const TOO_LARGE: Error = Error::Invalid("an index holds at most 2**31 - 1 rows and entries");
const INCONSISTENT: Error = Error::Invalid("the stored counts contradict one another");

/// Rows of counts, laid out like a CSR matrix. No row has an id twice.
#[derive(Debug, Default, PartialEq)]
pub struct Corpus {
    pub ids: Vec<u32>,
    /// A byte for each entry. Zero stands for a count outside 1 to 255, which the next list has.
    pub small_counts: Vec<u8>,
    /// Entries, rising, and their counts.
    pub large_counts: Vec<(u32, i32)>,
    /// The end offset of each row: CSR's `indptr[1..]`.
    pub ends: Vec<u32>,
    /// How many terms each row's document has, including those outside the vocabulary.
    pub sizes: Vec<u32>,
}

pub fn check_size(entries: usize, rows: usize) -> Result<()> {
    if entries.max(rows) > MAX_LEN { Err(TOO_LARGE) } else { Ok(()) }
}

impl Corpus {
    /// Unpacks counted rows, whose columns become the ids. Each row is sorted, unless
    /// `keeps_order`.
    pub fn of(counted: CountedRows, keeps_order: bool, job: &Job<'_>) -> Result<Self> {
        let CountedRows { by_thread: mut all, columns } = counted;
        parts::join(&mut all, |_| {}, job)?;
        let mut pieces = Vec::new();
        for rows in &all {
            pieces.try_extend(rows.pieces.iter().map(|piece| (piece, rows)))?;
        }
        pieces.sort_unstable_by_key(|(piece, _)| piece.offset.first_row);
        let (mut corpus, mut block) = (Self::default(), Block::default());
        let (entries, rows) =
            pieces.iter().fold((0, 0), |sum, (p, _)| (sum.0 + p.entries, sum.1 + p.rows));
        corpus.reserve(entries, rows)?;
        for (piece, owner) in pieces {
            let (segment, mut rows) = (&owner.segments[piece.segment], 0..0);
            job.check()?;
            while rows.end < piece.rows {
                rows = piece.block_from(segment, rows.end);
                piece.unpack(segment, rows.clone(), &mut block)?;
                owner.columns.as_ref().map_or(Ok(()), |columns| block.map_to_columns(columns))?;
                if !keeps_order && (owner.columns.is_some() || !piece.is_sorted) {
                    block.sort(columns, job)?;
                }
                corpus.extend(block.ids(), block.counts(), block.ends(), block.sizes())?;
            }
        }
        Ok(corpus)
    }

    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn row(&self, row: usize) -> Range<usize> {
        super::block::row_at(&self.ends, row)
    }

    /// From the arrays of a file, which are still to be [checked](Self::check).
    pub fn of_stored(
        ids: Vec<u32>,
        (small_counts, large): (Vec<u8>, &[u32]),
        ends: Vec<u32>,
        sizes: Vec<u32>,
    ) -> Result<Self> {
        let (mut large_counts, mut large) = (memory::with_capacity(large.len())?, large.iter());
        for at in memchr::memchr_iter(0, &small_counts) {
            large_counts.push((at as u32, *large.next().ok_or(INCONSISTENT)? as i32));
        }
        let corpus = Self { ids, small_counts, large_counts, ends, sizes };
        if large.len() == 0 { Ok(corpus) } else { Err(INCONSISTENT) }
    }

    #[inline]
    pub fn count(&self, entry: usize) -> i32 {
        match self.small_counts[entry] {
            0 => self.large_within(entry..entry + 1)[0].1,
            small => small.into(),
        }
    }

    #[inline]
    pub fn counts(&self, row: usize) -> impl ExactSizeIterator<Item = i32> {
        let mut large = self.large_within(self.row(row)).iter();
        self.small_counts[self.row(row)].iter().map(move |&small| match small {
            0 => large.next().map_or(0, |&(_, count)| count),
            small => small.into(),
        })
    }

    #[inline]
    fn large_within(&self, entries: Range<usize>) -> &[(u32, i32)] {
        let before = |end| self.large_counts.partition_point(|&(at, _)| (at as usize) < end);
        &self.large_counts[before(entries.start)..before(entries.end)]
    }

    pub fn reserve(&mut self, entries: usize, rows: usize) -> Result<()> {
        check_size(self.ids.len() + entries, self.rows() + rows)?;
        self.ids.make_room(entries)?;
        self.small_counts.make_room(entries)?;
        self.ends.make_room(rows)?;
        self.sizes.make_room(rows)
    }

    pub fn extend(
        &mut self,
        ids: &[u32],
        counts: &[i32],
        ends: &[u32],
        sizes: &[u32],
    ) -> Result<()> {
        let before = self.ids.len();
        self.ends.try_extend(ends.iter().map(|end| before as u32 + end))?;
        self.sizes.try_append(sizes)?;
        self.small_counts.try_extend(counts.iter().map(|&count| count.try_into().unwrap_or(0)))?;
        for at in memchr::memchr_iter(0, &self.small_counts[before..]) {
            self.large_counts.try_push(((before + at) as u32, counts[at]))?;
        }
        self.ids.try_append(ids)
    }

    pub fn push_row_of(&mut self, other: &Self, row: usize) -> Result<()> {
        let (entries, before) = (other.row(row), self.ids.len() as u32);
        let moved = |&(at, count): &(u32, i32)| (before + (at - entries.start as u32), count);
        self.large_counts.try_extend(other.large_within(entries.clone()).iter().map(moved))?;
        self.small_counts.try_append(&other.small_counts[entries.clone()])?;
        self.ids.try_append(&other.ids[entries])?;
        self.ends.try_push(self.ids.len() as u32)?;
        self.sizes.try_push(other.sizes[row])
    }

    /// Validates arrays read from a file. Only hashing gives counts that are not positive.
    pub fn check(&self, id_limit: usize, is_hashed: bool, job: &Job<'_>) -> Result<()> {
        let entries = self.ends.last().map_or(0, |&end| end as usize);
        let lengths = [self.ids.len(), self.small_counts.len()];
        if lengths != [entries; 2] || self.sizes.len() != self.rows() || !self.ends.is_sorted() {
            return Err(INCONSISTENT);
        }
        check_size(entries, self.rows())?;
        let tasks = (0..self.rows()).step_by(256).map(|first| first..self.rows().min(first + 256));
        job.for_each(entries, tasks, |sorted: &mut Vec<u32>, rows| {
            for row in rows {
                let (mut ids, large) = (&self.ids[self.row(row)], self.large_within(self.row(row)));
                let rises =
                    |ids: &[u32]| ids.windows(2).fold(true, |all, pair| all & (pair[0] < pair[1]));
                let mut are_distinct = rises(ids);
                if !are_distinct {
                    sorted.clear();
                    sorted.try_append(ids)?;
                    job.sort_by_key(sorted, |&id| id)?;
                    (ids, are_distinct) = (&sorted[..], rises(sorted));
                }
                let small = self.small_counts[self.row(row)].iter().map(|&count| u64::from(count));
                let large_total = large.iter().map(|(_, count)| u64::from(count.unsigned_abs()));
                let total = small.sum::<u64>() + large_total.sum::<u64>();
                let is_valid = are_distinct
                    && ids.last().is_none_or(|&id| (id as usize) < id_limit)
                    && (is_hashed || large.iter().all(|&(_, count)| count > 0))
                    && (total..=MAX_LEN as u64).contains(&self.sizes[row].into());
                is_valid.then_some(()).ok_or(INCONSISTENT)?;
            }
            Ok(())
        })
    }

    /// The rows, ready for assembly.
    pub fn packed(&self, id_limit: usize, job: &Job<'_>) -> Result<Rows> {
        let (mut rows, mut block, mut first_row) = (Rows::default(), Block::default(), 0);
        for row in 0..self.rows() {
            block.push_row(&self.ids[self.row(row)], self.counts(row), self.sizes[row])?;
            if block.len + block.ends.len() >= 4 * BLOCK_LEN || row + 1 == self.rows() {
                job.check()?;
                rows.push(&block, RowOffset { first_row, is_part: false }, id_limit, false)?;
                block.clear();
                first_row = row + 1;
            }
        }
        Ok(rows)
    }

    /// What a fit on the rows would have counted. A fixed vocabulary comes without its terms.
    pub fn as_counted(
        &self,
        (terms, id_limit): (Terms, usize),
        keeps_order: bool,
        job: &Job<'_>,
    ) -> Result<Counts> {
        let first_seen = memory::zeroed(if keeps_order { id_limit } else { 0 })?;
        let mut terms = TermStatsList { terms, stats: memory::zeroed(id_limit)?, first_seen };
        let mut corpus_size = CorpusSize::default();
        for row in 0..self.rows() {
            job.check_at(corpus_size.documents)?;
            corpus_size.documents += 1;
            corpus_size.length += u64::from(self.sizes[row]);
            for (at, count) in self.row(row).zip(self.counts(row)) {
                let id = self.ids[at] as usize;
                if keeps_order && terms.stats[id].df == 0 {
                    terms.first_seen[id] = at as u64;
                }
                terms.stats[id].add(TermStats { df: 1, total: count as u64 });
            }
        }
        let mut rows = self.packed(id_limit, job)?;
        if !terms.terms.is_empty() {
            rows.columns = Some(memory::collect(0..id_limit as u32)?);
        }
        Ok(Counts::listed(corpus_size, vec![terms], vec![rows]))
    }
}
