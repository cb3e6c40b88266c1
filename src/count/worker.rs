//! One thread's part of a fit.
//!
//! It numbers terms in a table of its own, which needs no lock, and empties it into the shared
//! statistics whenever it grows large. Its rows keep their own ids until assembly.

use std::mem;

use super::block::Block;
use super::counters::DenseCounter;
use super::rows::Rows;
use super::statistics::{Partition, Source, Statistics, Tally};
use super::{Chunk, Keep};
use crate::analyze::stem::Stems;
use crate::analyze::{Analyzer, Scratch};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::terms::{Probes, TermTable, Terms};

#[derive(Default)]
pub struct Worker {
    scratch: Scratch,
    probes: Probes,
    stems: Stems<u32>,
    table: TermTable,
    counter: DenseCounter,
    block: Block,
    /// By id, if they are kept.
    totals: Vec<u64>,
    /// For each chunk since the table was emptied, the first id that it could add and its first row.
    chunks: Vec<(u32, u32)>,
    pub length: u64,
    pub rows: Rows,
    /// Rows whose `columns` hold, for now, ids in the shared statistics.
    pub merged: Vec<Rows>,
}

impl Worker {
    /// N-grams above `longest` count only in the lengths.
    pub fn count(
        &mut self,
        analyzer: &Analyzer,
        fixed: Option<&TermTable>,
        longest: usize,
        chunk: &Chunk<'_>,
        keep: Keep,
        job: &Job<'_>,
    ) -> Result<()> {
        let Self { scratch, probes, stems, table, counter, block, .. } = self;
        let known = table.terms().len() as u32;
        self.chunks.pop_if(|last| last.0 == known);
        self.chunks.try_push((known, chunk.place().first_row as u32))?;
        let stemmer = analyzer.last_stemmer();
        block.clear();
        analyzer.analyze_leaving(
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
        counter.leave(block);
        block.add_to_sizes(scratch.skipped())?;
        self.length += scratch.skipped().iter().copied().map(u64::from).sum::<u64>();
        if fixed.is_some() {
            block.drop_absent()?;
        }

        let id_limit = fixed.unwrap_or(table).terms().len();
        if keep.totals {
            self.totals.grow_to(id_limit)?;
            let totals = &mut self.totals[..];
            for (&id, &count) in block.ids().iter().zip(block.counts()) {
                totals[id as usize] += count as u64;
            }
        }
        if keep.rows { self.rows.push(block, chunk.place(), id_limit, false) } else { Ok(()) }
    }

    /// It may be as long as the longest document.
    pub fn free_text(&mut self) {
        self.scratch = Scratch::default();
    }

    pub fn merge_into(
        &mut self,
        statistics: &Statistics,
        wanted: Option<&TermTable>,
        job: &Job<'_>,
    ) -> Result<()> {
        let entered = statistics.enter(self, wanted, job)?;
        statistics.add(&entered, self, 0);
        self.forget_terms();
        self.set_rows_aside(|| entered.ids())
    }

    /// What a merge would give, of the terms since the last one.
    pub fn take_partition(&mut self, keeps_order: bool) -> Result<Partition> {
        let len = self.terms().len();
        self.set_rows_aside(|| memory::collect(0..len as u32))?;
        let partition = Partition {
            tallies: memory::collect((0..len).map(|id| self.tally(id)))?,
            firsts: memory::collect(
                (0..if keeps_order { len } else { 0 }).map(|id| self.first(id)),
            )?,
            table: mem::take(&mut self.table),
        };
        self.forget_terms();
        Ok(partition)
    }

    fn forget_terms(&mut self) {
        self.table.clear();
        self.stems.forget();
        self.counter.forget();
        self.totals.clear();
        self.chunks.clear();
    }

    fn set_rows_aside(&mut self, ids: impl FnOnce() -> Result<Vec<u32>>) -> Result<()> {
        if self.rows.pieces.is_empty() {
            return Ok(());
        }
        self.rows.segments.last_mut().map_or(Ok(()), memory::shrink)?;
        self.merged.try_push(Rows { columns: Some(ids()?), ..mem::take(&mut self.rows) })
    }
}

impl Source for Worker {
    fn terms(&self) -> &Terms {
        self.table.terms()
    }

    #[inline]
    fn tally(&self, id: usize) -> Tally {
        Tally { df: self.counter.df(id), total: self.totals.get(id).copied().unwrap_or(0) }
    }

    /// Chunks come in rising order, and within one, new terms get their ids in order.
    fn first(&self, id: usize) -> u64 {
        let chunk = self.chunks.partition_point(|&(first_id, _)| first_id as usize <= id) - 1;
        u64::from(self.chunks[chunk].1) << 32 | id as u64
    }
}
