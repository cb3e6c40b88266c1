//! The forward index: each document's term counts, from which an index fits its model again.

use std::ops::Range;

use super::block::Block;
use super::rows::{BLOCK_LEN, CountedRows, RowOffset, Rows};
use super::statistics::CorpusSize;
use super::term_stats::{TermStats, TermStatsList};
use super::{Counts, parts};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::terms::Terms;

const MAX_LEN: usize = i32::MAX as usize;
const TOO_LARGE: Error = Error::Invalid("an index holds at most 2**31 - 1 rows and entries");
const INCONSISTENT: Error = Error::Invalid("the stored counts contradict one another");

/// Rows of counts, laid out like a CSR matrix. No row has an id twice.
#[derive(Debug, Default, PartialEq)]
pub struct Corpus {
    pub ids: Vec<u32>,
    pub counts: Vec<i32>,
    /// The end offset of each row: CSR's `indptr[1..]`.
    pub ends: Vec<u32>,
    /// How many terms each row's document has, including those outside the vocabulary.
    pub sizes: Vec<u32>,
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
                corpus.extend(block.ids(), block.counts(), block.ends(), block.sizes());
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

    /// Reserves capacity, so that appending this much cannot fail.
    pub fn reserve(&mut self, entries: usize, rows: usize) -> Result<()> {
        if self.ids.len() + entries > MAX_LEN || self.rows() + rows > MAX_LEN {
            return Err(TOO_LARGE);
        }
        self.ids.try_reserve(entries)?;
        self.counts.try_reserve(entries)?;
        self.ends.try_reserve(rows)?;
        Ok(self.sizes.try_reserve(rows)?)
    }

    pub fn append(&mut self, other: Self) -> Result<()> {
        if self.ends.is_empty() {
            *self = other;
        } else {
            self.reserve(other.ids.len(), other.rows())?;
            self.extend(&other.ids, &other.counts, &other.ends, &other.sizes);
        }
        Ok(())
    }

    fn extend(&mut self, ids: &[u32], counts: &[i32], ends: &[u32], sizes: &[u32]) {
        let before = self.ids.len() as u32;
        self.ends.extend(ends.iter().map(|end| before + end));
        self.ids.extend_from_slice(ids);
        self.counts.extend_from_slice(counts);
        self.sizes.extend_from_slice(sizes);
    }

    /// A copy in which the removed rows are empty.
    pub fn without_removed(&self, is_live: &[bool], job: &Job<'_>) -> Result<Self> {
        let mut corpus = Self::default();
        let live = (0..self.rows()).filter(|&row| is_live[row]);
        corpus.reserve(live.map(|row| self.row(row).len()).sum(), self.rows())?;
        for (row, &is_live) in is_live.iter().enumerate() {
            job.check_at(row)?;
            let (kept, size) = if is_live { (self.row(row), self.sizes[row]) } else { (0..0, 0) };
            corpus.extend(
                &self.ids[kept.clone()],
                &self.counts[kept.clone()],
                &[kept.len() as u32],
                &[size],
            );
        }
        Ok(corpus)
    }

    /// The stored form of the counts: a byte each, where zero means the next value in the
    /// overflow list.
    pub fn narrow_counts(&self) -> Result<(Vec<u8>, Vec<u32>)> {
        let bytes =
            memory::collect(self.counts.iter().map(|&count| count.try_into().unwrap_or(0)))?;
        let mut large = Vec::new();
        for (&count, _) in self.counts.iter().zip(&bytes).filter(|&(_, &byte)| byte == 0) {
            large.try_push(count as u32)?;
        }
        Ok((bytes, large))
    }

    /// The inverse of [`Self::narrow_counts`].
    pub fn widen_counts(bytes: &[u8], large: &[u32]) -> Result<Vec<i32>> {
        let (mut counts, mut large) =
            (memory::collect(bytes.iter().map(|&byte| byte.into()))?, large.iter());
        for (count, _) in counts.iter_mut().zip(bytes).filter(|&(_, &byte)| byte == 0) {
            *count = *large.next().ok_or(INCONSISTENT)? as i32;
        }
        if large.len() == 0 { Ok(counts) } else { Err(INCONSISTENT) }
    }

    /// Validates arrays read from a file. Only hashing gives counts that are not positive.
    pub fn check(&self, id_limit: usize, is_hashed: bool, job: &Job<'_>) -> Result<()> {
        let entries = self.ends.last().map_or(0, |&end| end as usize);
        let lengths = [self.ids.len(), self.counts.len()];
        if lengths != [entries; 2] || self.sizes.len() != self.rows() || !self.ends.is_sorted() {
            return Err(INCONSISTENT);
        }
        if entries.max(self.rows()) > MAX_LEN {
            return Err(TOO_LARGE);
        }
        let tasks = (0..self.rows()).step_by(256).map(|first| first..self.rows().min(first + 256));
        job.for_each(entries, tasks, |sorted: &mut Vec<u32>, rows| {
            for row in rows {
                let (mut ids, counts) = (&self.ids[self.row(row)], &self.counts[self.row(row)]);
                let rises =
                    |ids: &[u32]| ids.windows(2).fold(true, |all, pair| all & (pair[0] < pair[1]));
                let mut are_distinct = rises(ids);
                if !are_distinct {
                    sorted.clear();
                    sorted.try_append(ids)?;
                    job.sort_by_key(sorted, |&id| id)?;
                    (ids, are_distinct) = (&sorted[..], rises(sorted));
                }
                let total: u64 = counts.iter().map(|count| u64::from(count.unsigned_abs())).sum();
                let is_valid = are_distinct
                    && ids.last().is_none_or(|&id| (id as usize) < id_limit)
                    && (is_hashed || counts.iter().copied().fold(1, i32::min) > 0)
                    && (total..=MAX_LEN as u64).contains(&self.sizes[row].into());
                is_valid.then_some(()).ok_or(INCONSISTENT)?;
            }
            Ok(())
        })
    }

    /// The rows, ready for assembly. Those that are not live are empty.
    pub fn packed(&self, is_live: &[bool], id_limit: usize, job: &Job<'_>) -> Result<Rows> {
        let (mut rows, mut block, mut first_row) = (Rows::default(), Block::default(), 0);
        for (row, &is_live) in is_live.iter().enumerate() {
            let (kept, size) = if is_live { (self.row(row), self.sizes[row]) } else { (0..0, 0) };
            block.push_row(&self.ids[kept.clone()], &self.counts[kept], size)?;
            if block.len + block.ends.len() >= 4 * BLOCK_LEN || row + 1 == self.rows() {
                job.check()?;
                rows.push(&block, RowOffset { first_row, is_part: false }, id_limit, false)?;
                block.clear();
                first_row = row + 1;
            }
        }
        Ok(rows)
    }

    /// What a fit on the live rows would have counted. A fixed vocabulary comes without its terms.
    pub fn counts(
        &self,
        is_live: &[bool],
        (terms, id_limit): (Terms, usize),
        keeps_order: bool,
        job: &Job<'_>,
    ) -> Result<Counts> {
        let first_seen = memory::zeroed(if keeps_order { id_limit } else { 0 })?;
        let mut terms = TermStatsList { terms, stats: memory::zeroed(id_limit)?, first_seen };
        let mut corpus_size = CorpusSize::default();
        for row in (0..self.rows()).filter(|&row| is_live[row]) {
            job.check_at(corpus_size.documents)?;
            corpus_size.documents += 1;
            corpus_size.length += u64::from(self.sizes[row]);
            for at in self.row(row) {
                let id = self.ids[at] as usize;
                if keeps_order && terms.stats[id].df == 0 {
                    terms.first_seen[id] = at as u64;
                }
                terms.stats[id].add(TermStats { df: 1, total: self.counts[at] as u64 });
            }
        }
        let mut rows = self.packed(is_live, id_limit, job)?;
        if !terms.terms.is_empty() {
            rows.columns = Some(memory::collect(0..id_limit as u32)?);
        }
        Ok(Counts::listed(corpus_size, vec![terms], vec![rows]))
    }
}
