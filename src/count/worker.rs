//! One thread's part of a fit.
//!
//! It numbers terms in a table of its own, which needs no lock, and empties it into the shared
//! statistics whenever it grows large. Its rows keep their own ids until assembly.

use std::mem;

use super::block::Block;
use super::counters::DenseCounter;
use super::rows::Rows;
use super::term_stats::{Shard, ShardedTermStats, TermStats, TermStatsSource};
use super::{Chunk, FitOutputs};
use crate::analyze::stem::StemCache;
use crate::analyze::{Analyzer, Scratch};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::terms::{LookupScratch, TermTable, Terms};

/// One thread's term table, counts and rows.
#[derive(Default)]
pub struct Worker {
    scratch: Scratch,
    probes: LookupScratch,
    stems: StemCache<u32>,
    table: TermTable,
    counter: DenseCounter,
    block: Block,
    /// By id, if they are kept.
    totals: Vec<u64>,
    /// For each chunk since the table was emptied, the first id that it could add and its first
    /// row.
    chunks: Vec<(u32, u32)>,
    pub length: u64,
    pub rows: Rows,
    /// Rows whose `columns` hold, for now, ids in the shared statistics.
    pub merged: Vec<Rows>,
}

impl Worker {
    /// Counts a chunk. N-grams above `longest` count only towards the documents' lengths.
    pub fn count(
        &mut self,
        analyzer: &Analyzer,
        fixed: Option<&TermTable>,
        longest: usize,
        chunk: &Chunk<'_>,
        outputs: FitOutputs,
        job: &Job<'_>,
    ) -> Result<()> {
        let Self { scratch, probes, stems, table, counter, block, .. } = self;
        let known = table.terms().len() as u32;
        self.chunks.pop_if(|last| last.0 == known);
        self.chunks.try_push((known, chunk.offset().first_row as u32))?;
        let stemmer = analyzer.last_stemmer();
        block.clear();
        analyzer.analyze_partly(
            stemmer,
            longest,
            chunk.documents(),
            scratch,
            job,
            &mut |batch| {
                let ids = stems.ids(stemmer, batch, |text, spans| match fixed {
                    Some(fixed) => fixed.find_all(text, spans, probes),
                    None => table
                        .reserve_within(spans.len(), job)
                        .and_then(|()| table.intern_all(text, spans, probes)),
                })?;
                self.length += ids.len() as u64;
                let id_limit = fixed.unwrap_or(table).terms().len();
                counter.count((ids, batch.ends), id_limit, |id| (id, 1), block)
            },
        )?;
        counter.end_block(block);
        block.add_to_sizes(scratch.skipped())?;
        self.length += scratch.skipped().iter().copied().map(u64::from).sum::<u64>();
        if fixed.is_some() {
            block.drop_absent()?;
        }

        let id_limit = fixed.unwrap_or(table).terms().len();
        if outputs.totals {
            self.totals.grow_to(id_limit)?;
            let totals = &mut self.totals[..];
            for (&id, &count) in block.ids().iter().zip(block.counts()) {
                totals[id as usize] += count as u64;
            }
        }
        if outputs.rows { self.rows.push(block, chunk.offset(), id_limit, false) } else { Ok(()) }
    }

    /// Frees the text buffer, which may be as long as the longest document.
    pub fn free_text(&mut self) {
        self.scratch = Scratch::default();
    }

    /// Moves its terms and counts into the shared statistics.
    pub fn merge_into(
        &mut self,
        statistics: &ShardedTermStats,
        wanted: Option<&TermTable>,
        job: &Job<'_>,
    ) -> Result<()> {
        let interned = statistics.intern(self, wanted, job)?;
        statistics.add(&interned, self, 0);
        self.clear_terms();
        self.set_rows_aside(|| interned.ids())
    }

    /// Takes the terms and counts since the last merge, as a shard of their own.
    pub fn take_shard(&mut self, keeps_order: bool) -> Result<Shard> {
        let len = self.terms().len();
        let shard = Shard {
            stats: memory::collect((0..len).map(|id| self.term_stats(id)))?,
            first_seen: memory::collect(
                (0..if keeps_order { len } else { 0 }).map(|id| self.first_seen(id)),
            )?,
            table: mem::take(&mut self.table),
        };
        self.clear_terms();
        Ok(shard)
    }

    fn clear_terms(&mut self) {
        self.table.clear();
        self.stems.clear();
        self.counter.reset_df();
        self.totals.clear();
        self.chunks.clear();
    }

    /// Moves the rows so far to `merged`, with the merged id of each of their terms.
    pub fn set_rows_aside(&mut self, ids: impl FnOnce() -> Result<Vec<u32>>) -> Result<()> {
        if self.rows.pieces.is_empty() {
            return Ok(());
        }
        self.rows.segments.last_mut().map_or(Ok(()), memory::shrink)?;
        self.merged.try_push(Rows { columns: Some(ids()?), ..mem::take(&mut self.rows) })
    }
}

impl TermStatsSource for Worker {
    fn terms(&self) -> &Terms {
        self.table.terms()
    }

    #[inline]
    fn term_stats(&self, id: usize) -> TermStats {
        TermStats { df: self.counter.df(id), total: self.totals.get(id).copied().unwrap_or(0) }
    }

    /// Chunks come in ascending order, and within one, new terms get their ids in order.
    fn first_seen(&self, id: usize) -> u64 {
        let chunk = self.chunks.partition_point(|&(first_id, _)| first_id as usize <= id) - 1;
        u64::from(self.chunks[chunk].1) << 32 | id as u64
    }
}
