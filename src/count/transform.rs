//! The counting stage of `transform`: counts documents into a fixed vocabulary or hashed columns.

use std::sync::Arc;

use super::Chunks;
use super::block::Block;
use super::counters::{DenseCounter, SortingCounter};
use super::hashing::Hasher;
use super::rows::{CountedRows, Rows};
use crate::analyze::stem::StemCache;
use crate::analyze::{Analyzer, Scratch};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::BufferCache;
use crate::terms::{LookupScratch, TermTable};
use crate::text::document::Document;

/// A row with more terms than this has so many repeats that sorting is the slower way to count it.
const LONG_ROW: usize = 1 << 12;

/// A call with no more work and terms than this reuses the buffers of the last one.
pub const SMALL_CALL: usize = 1 << 12;

static CACHED_BUFFERS: BufferCache<Worker> = BufferCache::none();

/// How a term finds its column.
#[derive(Clone)]
pub enum Columns {
    Vocabulary(Vocabulary),
    Hashed(Hasher),
}

/// The terms of the columns, as one analyzer looks them up.
#[derive(Clone)]
pub struct Vocabulary {
    /// A term's id is its column.
    pub table: Arc<TermTable>,
    /// No longer n-gram can be a term.
    pub longest_ngram: usize,
}

impl Columns {
    pub fn of_terms(table: Arc<TermTable>, analyzer: &Analyzer) -> Self {
        let longest_ngram = analyzer.longest_ngram(table.terms().iter());
        Self::Vocabulary(Vocabulary { table, longest_ngram })
    }

    pub fn vocabulary(&self) -> Option<&TermTable> {
        if let Self::Vocabulary(vocabulary) = self { Some(&vocabulary.table) } else { None }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Vocabulary(vocabulary) => vocabulary.table.terms().len(),
            Self::Hashed(hasher) => hasher.columns(),
        }
    }
}

/// Counts one call's documents, a batch at a time.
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
    counter: RowCounter,
    rows: Rows,
}

/// Analyses and counts documents on one thread, for one model. After a failure it must be dropped.
#[derive(Default)]
pub struct RowCounter {
    scratch: Scratch,
    probes: LookupScratch,
    stems: StemCache<u32>,
    codes: Vec<u32>,
    counter: Counter,
}

impl<'a> Transform<'a> {
    pub fn new(analyzer: &'a Analyzer, columns: &'a Columns) -> Self {
        Self { analyzer, columns, documents: 0, work: 0, workers: Vec::new() }
    }

    pub fn add(&mut self, documents: &[Document<'_>], job: &Job<'_>) -> Result<()> {
        let may_cut = !self.analyzer.joins_tokens();
        let chunks = Chunks::new(self.analyzer, documents, self.documents, may_cut, job);
        self.documents += documents.len();
        self.work += chunks.work;
        let is_small = self.is_small();
        let workers = chunks.workers.max(self.workers.len());
        self.workers
            .resize_with(workers, || if is_small { CACHED_BUFFERS.take() } else { Box::default() });
        job.run(&mut self.workers[..chunks.workers], chunks, |worker, chunk| {
            let Worker { counter, rows } = &mut **worker;
            let is_sorted = counter.count(self.analyzer, self.columns, chunk.documents(), job)?;
            rows.push(counter.block(), chunk.offset(), self.columns.count(), is_sorted)
        })
    }

    /// Whether buffers may be reused across calls. A stem cache is valid for one model only.
    fn is_small(&self) -> bool {
        self.work <= SMALL_CALL && !self.analyzer.caches_stems()
    }

    /// Returns the rows. Must not be called after a failure.
    pub fn finish(mut self) -> CountedRows {
        let rows = self.take_rows();
        if self.is_small()
            && let Some(mut only) = self.workers.pop()
            && only.counter.take_terms() <= SMALL_CALL
        {
            CACHED_BUFFERS.put(only);
        }
        rows
    }

    /// The rows so far. Those of later documents are numbered from zero again.
    pub fn take_rows(&mut self) -> CountedRows {
        let rows = self.workers.iter_mut().map(|worker| std::mem::take(&mut worker.rows));
        self.documents = 0;
        CountedRows { by_thread: rows.collect(), columns: self.columns.count() }
    }
}

impl RowCounter {
    pub fn block(&mut self) -> &mut Block {
        &mut self.counter.block
    }

    /// How many terms it has counted since the last call, which bounds the size of its buffers.
    pub fn take_terms(&mut self) -> usize {
        std::mem::take(&mut self.counter.terms)
    }

    /// Leaves the documents' rows in its block. Returns whether they are sorted.
    pub fn count(
        &mut self,
        analyzer: &Analyzer,
        columns: &Columns,
        documents: &[Document<'_>],
        job: &Job<'_>,
    ) -> Result<bool> {
        let Self { scratch, probes, stems, codes, counter } = self;
        let limit = columns.count();
        counter.block.clear();
        let is_sorted = match columns {
            &Columns::Vocabulary(Vocabulary { ref table, longest_ngram: longest }) => {
                let (stemmer, decode) = (analyzer.last_stemmer(), |id| (id, 1));
                analyzer.analyze_partly(
                    stemmer,
                    longest,
                    documents,
                    scratch,
                    job,
                    &mut |batch| {
                        let ids = stems.ids(stemmer, batch, |text, spans| {
                            table.find_all(text, spans, probes)
                        })?;
                        counter.add((ids, batch.ends), limit, decode)
                    },
                )?;
                counter.finish(decode, job)?
            }
            Columns::Hashed(hasher) => {
                analyzer.analyze(documents, scratch, job, &mut |batch| {
                    hasher.encode_all(batch, codes)?;
                    counter.add((codes, batch.ends), limit, Hasher::decode)
                })?;
                counter.finish(Hasher::decode, job)?
            }
        };
        counter.block.add_to_sizes(scratch.skipped())?;
        counter.block.drop_absent().map(|()| is_sorted)
    }
}

/// Counts a chunk by sorting, and switches to the dense counter at a long row once that pays off.
#[derive(Default)]
struct Counter {
    sorting: SortingCounter,
    dense: DenseCounter,
    is_dense: bool,
    /// How many terms it has counted in this call.
    terms: usize,
    block: Block,
}

impl Counter {
    #[inline]
    fn add(
        &mut self,
        batch: (&[u32], &[u32]),
        id_limit: usize,
        decode: impl Fn(u32) -> (u32, i32),
    ) -> Result<()> {
        let Self { sorting, dense, is_dense, terms, block } = self;
        *terms += batch.0.len();
        if *is_dense {
            return dense.count(batch, id_limit, decode, block);
        }
        sorting.add(batch)?;
        if sorting.latest_size() > LONG_ROW && *terms > id_limit / 2 {
            dense.count((&sorting.ids, &sorting.ends), id_limit, decode, block)?;
            sorting.clear();
            *is_dense = true;
        }
        Ok(())
    }

    /// Completes the block. Returns whether its rows are sorted.
    fn finish(&mut self, decode: impl Fn(u32) -> (u32, i32), job: &Job<'_>) -> Result<bool> {
        if std::mem::take(&mut self.is_dense) {
            self.dense.end_block(&self.block);
            return Ok(false);
        }
        self.sorting.finish(decode, &mut self.block, job).map(|()| true)
    }
}
