//! Counts a corpus into statistics, and into rows if a matrix is wanted.
//!
//! Each thread numbers terms in a table of its own, which needs no lock, and empties it into the
//! shared statistics whenever it grows large. Its rows keep their own ids until assembly.

use std::mem;

use bytemuck::Zeroable;

use super::Shares;
use super::counters::{Cell, DenseCounter};
use super::rows::Rows;
use super::statistics::{Statistics, Tally};
use crate::analyze::{Analyzer, Scratch};
use crate::document::Document;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::memory::{self, Grow};
use crate::terms::{Probes, TermTable};
use crate::vocabulary::Counts;

/// How many terms the threads' tables hold between them, and the least and most for each.
const LOCAL_TERMS: usize = 1 << 19;
const LOCAL_TERMS_EACH: (usize, usize) = (1 << 14, 250_000);

pub struct Fit<'a> {
    analyzer: &'a Analyzer,
    /// Terms that are known already.
    fixed: Option<&'a TermTable>,
    keep_rows: bool,
    documents: usize,
    workers: Vec<Worker>,
    /// Partitioned to suit the number of threads that the first documents deserve.
    statistics: Option<Statistics>,
}

#[derive(Default)]
struct Worker {
    scratch: Scratch,
    probes: Probes,
    table: TermTable,
    counter: DenseCounter<Running>,
    rows: Rows,
    /// Rows whose `columns` hold, for now, ids in the shared statistics.
    merged: Vec<Rows>,
}

/// A tally beside the count that will be added to it, so that the two share a cache miss.
#[derive(Clone, Copy, Default, Zeroable)]
#[repr(C, align(16))]
struct Running {
    count: i32,
    tally: Tally,
}

impl Cell for Running {
    #[inline(always)]
    fn add(&mut self, amount: i32) -> bool {
        self.count += amount;
        self.count == amount
    }

    #[inline(always)]
    fn take(&mut self) -> i32 {
        self.tally.add(Tally { df: 1, total: self.count as u64 });
        mem::take(&mut self.count)
    }
}

impl<'a> Fit<'a> {
    /// Without rows there can be no matrix, but memory then follows the vocabulary alone.
    pub fn new(analyzer: &'a Analyzer, fixed: Option<&'a TermTable>, keep_rows: bool) -> Self {
        Self { analyzer, fixed, keep_rows, documents: 0, workers: Vec::new(), statistics: None }
    }

    pub fn add(&mut self, documents: &[Document<'_>], job: &Job<'_>) -> Result<()> {
        let shares = Shares::new(self.analyzer, documents, self.documents, job);
        self.documents += documents.len();
        if self.documents > u32::MAX as usize {
            return Err(Error::TooManyDocuments);
        }
        self.workers.resize_with(shares.workers.max(self.workers.len()), Worker::default);
        let statistics = &*self.statistics.get_or_insert_with(|| Statistics::new(shares.workers));
        let most_terms =
            (LOCAL_TERMS / self.workers.len()).clamp(LOCAL_TERMS_EACH.0, LOCAL_TERMS_EACH.1);

        job.run(&mut self.workers[..shares.workers], shares, |worker, (first_row, chunk)| {
            worker.count(self.analyzer, self.fixed, chunk, job)?;
            if self.keep_rows {
                worker.rows.close_piece(first_row)?;
            } else {
                worker.rows.clear();
            }
            if worker.table.terms().len() >= most_terms {
                worker.merge_into(statistics, job)?;
            }
            Ok(())
        })
    }

    pub fn finish(self, job: &Job<'_>) -> Result<Counts> {
        if let Some(fixed) = self.fixed {
            let mut sums: Vec<Tally> = memory::zeroed(fixed.terms().len())?;
            for worker in &self.workers {
                sums.iter_mut().zip(worker.tallies()).for_each(|(sum, cell)| sum.add(cell.tally));
            }
            let rows = self.workers.into_iter().map(|worker| worker.rows).collect();
            return Counts::fixed(self.documents, sums, rows);
        }
        let statistics = self.statistics.unwrap_or_else(|| Statistics::new(1));
        let work = 30 * self.workers.iter().map(|worker| worker.tallies().len()).sum::<usize>();
        let merged = job.map(work, self.workers.into_iter(), |mut worker| {
            worker.merge_into(&statistics, job)?;
            Ok(worker.merged)
        })?;
        Ok(Counts::new(self.documents, statistics, merged.into_iter().flatten().collect()))
    }
}

impl Worker {
    fn count(
        &mut self,
        analyzer: &Analyzer,
        fixed: Option<&TermTable>,
        documents: &[Document<'_>],
        job: &Job<'_>,
    ) -> Result<()> {
        let Self { scratch, probes, counter, table, rows, .. } = self;
        analyzer.analyze(documents, scratch, job, &mut |batch| {
            let ids = match fixed {
                Some(fixed) => fixed.find_all(batch.text, batch.spans, probes)?,
                None => table.intern_all(batch.text, batch.spans, probes)?,
            };
            counter.count(batch, ids, fixed.unwrap_or(table).terms().len(), |id| (id, 1), rows)
        })
    }

    /// By id.
    fn tallies(&self) -> &[Running] {
        self.counter.cells.get(1..).unwrap_or_default()
    }

    fn merge_into(&mut self, statistics: &Statistics, job: &Job<'_>) -> Result<()> {
        let cells = &mut self.counter.cells;
        let ids = statistics.absorb(&mut self.table, |id| cells[id + 1].tally, job)?;
        cells.clear();
        if self.rows.pieces.is_empty() {
            return Ok(());
        }
        self.rows.entries.shrink_to_fit();
        self.merged.try_push(Rows { columns: Some(ids), ..mem::take(&mut self.rows) })
    }
}
