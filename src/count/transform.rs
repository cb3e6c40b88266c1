//! Counts documents into columns that are already known.

use std::sync::{Arc, Mutex};

use super::Shares;
use super::counters::{DenseCounter, SparseCounter};
use super::hashing::Hasher;
use super::rows::{CountedRows, Rows};
use crate::analyze::stem::Stems;
use crate::analyze::{Analyzer, Scratch};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::terms::{Probes, TermTable};
use crate::text::batch::Batch;
use crate::text::document::Document;

/// With less work than this for each column, a count for each costs more than it saves.
const WORK_PER_DENSE_COLUMN: usize = 4;

/// With no more work and entries than this, a call is small.
const SMALL: usize = 1 << 12;

/// The emptied buffers of a small call, which cost the next as much to make as its work does. Nobody
/// waits for this lock, so a fork may find it held.
static SPARE: Mutex<Option<Box<Worker>>> = Mutex::new(None);

/// How a term finds its column.
#[derive(Clone)]
pub enum Columns {
    /// A term's id is its column. Unknown terms are counted under `ABSENT`, which assembly drops.
    Vocabulary(Arc<TermTable>),
    Hashed(Hasher),
}

impl Columns {
    pub fn count(&self) -> usize {
        match self {
            Self::Vocabulary(table) => table.terms().len(),
            Self::Hashed(hasher) => hasher.columns(),
        }
    }
}

pub struct Transform<'a> {
    analyzer: &'a Analyzer,
    columns: &'a Columns,
    documents: usize,
    work: usize,
    #[allow(clippy::vec_box)]
    workers: Vec<Box<Worker>>,
}

#[derive(Default)]
struct Worker {
    scratch: Scratch,
    probes: Probes,
    stems: Stems<u32>,
    placed: Vec<u32>,
    counter: Counter,
    rows: Rows,
}

impl<'a> Transform<'a> {
    pub fn new(analyzer: &'a Analyzer, columns: &'a Columns) -> Self {
        Self { analyzer, columns, documents: 0, work: 0, workers: Vec::new() }
    }

    pub fn add(&mut self, documents: &[Document<'_>], job: &Job<'_>) -> Result<()> {
        let may_cut = !self.analyzer.joins_tokens();
        let shares = Shares::new(self.analyzer, documents, self.documents, may_cut, job);
        self.documents += documents.len();
        self.work += shares.work;
        let is_small = self.is_small();
        let spare = || SPARE.try_lock().ok().filter(|_| is_small)?.take();
        let workers = shares.workers.max(self.workers.len());
        self.workers.resize_with(workers, || spare().unwrap_or_default());
        let is_dense = shares.work >= WORK_PER_DENSE_COLUMN * self.columns.count();
        job.run(&mut self.workers[..shares.workers], shares, |worker, chunk| {
            worker.count(self.analyzer, self.columns, is_dense, chunk.documents(), job)?;
            worker.rows.close_piece(chunk.first_row(), chunk.is_part())
        })
    }

    /// Stems are remembered for one model alone, so buffers that hold them never pass to another.
    fn is_small(&self) -> bool {
        self.work <= SMALL && self.analyzer.stemmer().is_none()
    }

    /// Not for use after a failure.
    pub fn finish(mut self) -> CountedRows {
        let by_thread: Vec<_> =
            self.workers.iter_mut().map(|worker| std::mem::take(&mut worker.rows)).collect();
        if self.is_small()
            && matches!(&by_thread[..], [rows] if rows.entries.len() <= SMALL)
            && let Ok(mut spare) = SPARE.try_lock()
        {
            *spare = self.workers.pop();
        }
        CountedRows { by_thread, columns: self.columns.count() }
    }
}

impl Worker {
    fn count(
        &mut self,
        analyzer: &Analyzer,
        columns: &Columns,
        is_dense: bool,
        documents: &[Document<'_>],
        job: &Job<'_>,
    ) -> Result<()> {
        let Self { scratch, probes, stems, placed, counter, rows } = self;
        let limit = is_dense.then_some(columns.count());
        let stemmer = analyzer.last_stemmer().filter(|_| matches!(columns, Columns::Vocabulary(_)));
        analyzer.analyze_leaving(stemmer, documents, scratch, job, &mut |batch| match columns {
            Columns::Vocabulary(table) => {
                let ids =
                    stems.ids(stemmer, batch, |text, spans| table.find_all(text, spans, probes))?;
                counter.count(batch, ids, limit, |id| (id, 1), rows)
            }
            Columns::Hashed(hasher) => {
                hasher.place_all(batch, placed)?;
                counter.count(batch, placed, limit, Hasher::decode, rows)
            }
        })
    }
}

#[derive(Default)]
struct Counter {
    dense: DenseCounter<i32>,
    sparse: SparseCounter,
}

impl Counter {
    /// Counts densely if given a limit to the ids.
    #[inline]
    fn count(
        &mut self,
        batch: Batch<'_>,
        ids: &[u32],
        id_limit: Option<usize>,
        decode: impl Fn(u32) -> (u32, i32) + Copy,
        rows: &mut Rows,
    ) -> Result<()> {
        match id_limit {
            Some(limit) => self.dense.count(batch, ids, limit, decode, rows),
            None => self.sparse.count(batch, ids, decode, rows),
        }
    }
}
