//! Weights the queries of an index, whose norms also count the terms that no document holds.
//!
//! Without those, a long query that shares one word with a document would have a cosine of 1. A
//! query that has none gets the row that [`Model::transform`] gives, bit for bit.

use super::Model;
use crate::count::block::row_at;
use crate::count::unknown::{CommonTerms, UnknownCounter};
use crate::count::{Chunks, Columns, RowCounter, SMALL_CALL};
use crate::matrix::Csr;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, BufferCache, Grow};
use crate::text::document::Document;
use crate::weight::{CountGroup, CountsView, Idf, Value};

static CACHED_BUFFERS: BufferCache<Worker> = BufferCache::none();

/// Which terms outside the vocabulary count in a query's norm, and for how much.
pub struct UnknownTerms {
    pub idf: f64,
    pub except: CommonTerms,
}

/// Builds the matrix of weighted queries, a batch at a time.
pub struct QueryRows<'a, V> {
    model: &'a Model<Idf<'a>>,
    unknown: &'a UnknownTerms,
    work: usize,
    #[allow(clippy::vec_box)]
    workers: Vec<Box<Worker>>,
    rows: Csr<V, i32>,
}

#[derive(Default)]
struct Worker {
    known: RowCounter,
    unknown: UnknownCounter,
    divisors: Vec<f64>,
}

impl<'a, V: Value> QueryRows<'a, V> {
    /// `V` is the type that the weighting names.
    pub fn new(model: &'a Model<Idf<'a>>, unknown: &'a UnknownTerms) -> Result<Self> {
        if model.idf.columns().is_some_and(|len| len != model.columns.count()) {
            return Err(Error::Invalid("idf_ and the vocabulary differ in length"));
        }
        Ok(Self { model, unknown, work: 0, workers: Vec::new(), rows: Csr::empty() })
    }

    pub fn add(&mut self, queries: &[Document<'_>], job: &Job<'_>) -> Result<()> {
        let mut chunks = Chunks::new(&self.model.analyzer, queries, 0, false, job);
        self.work += chunks.work;
        let (count, is_small, mut tasks) = (chunks.workers, self.is_small(), Vec::new());
        chunks.try_for_each(|chunk| tasks.try_push((chunk, Csr::empty())))?;
        let new_worker = || if is_small { CACHED_BUFFERS.take() } else { Box::default() };
        self.workers.resize_with(count.max(self.workers.len()), new_worker);
        job.run(&mut self.workers[..count], tasks.iter_mut(), |worker, (chunk, rows)| {
            *rows = worker.weigh(self.model, self.unknown, chunk.documents(), job)?;
            Ok(())
        })?;
        tasks.into_iter().try_for_each(|(_, rows)| self.rows.append(rows))
    }

    /// Returns the matrix. Must not be called after a failure.
    pub fn finish(mut self) -> Csr<V, i32> {
        if self.is_small()
            && let Some(mut only) = self.workers.pop()
            && only.known.take_terms() <= SMALL_CALL
        {
            CACHED_BUFFERS.put(only);
        }
        self.rows
    }

    /// Whether buffers may be reused across calls. A stem cache is valid for one model only, and
    /// long n-grams may make any buffer large.
    fn is_small(&self) -> bool {
        let analyzer = &self.model.analyzer;
        self.work <= SMALL_CALL && !analyzer.caches_stems() && !analyzer.has_long_ngrams()
    }
}

impl Worker {
    fn weigh<V: Value>(
        &mut self,
        Model { analyzer, columns, weighting, idf }: &Model<Idf<'_>>,
        unknown: &UnknownTerms,
        queries: &[Document<'_>],
        job: &Job<'_>,
    ) -> Result<Csr<V, i32>> {
        let Columns::Vocabulary(vocabulary) = columns else {
            return Err(Error::Invalid("hashed columns have no unknown terms"));
        };
        if !self.known.count(analyzer, columns, queries, job)? {
            self.known.block().sort(columns.count(), job)?;
        }
        let rows = self.known.block().counted();
        let mut data = memory::zeroed(rows.counts.len())?;
        weighting.with_weigher(*idf, rows.max_count(), job, |weigher| {
            weigher.weigh(rows, &mut data, &mut self.divisors)
        })?;

        for (nth, &query) in queries.iter().enumerate() {
            let entries = row_at(rows.ends, nth);
            let row = CountsView {
                columns: &rows.columns[entries.clone()],
                counts: &rows.counts[entries.clone()],
                ends: &[entries.len() as u32],
                sizes: &rows.sizes[nth..=nth],
            };
            let outside = row.sizes[0] - row.counts.iter().sum::<i32>() as u32;
            if entries.is_empty() || outside == 0 {
                continue;
            }
            // A single unknown token cannot repeat, so the query need not be analysed again.
            let groups = if outside == 1 && unknown.except.hashes.is_empty() {
                &[CountGroup { count: 1, terms: 1 }]
            } else {
                self.unknown.count(analyzer, (vocabulary, &unknown.except), query, job)?
            };
            if let Some(most) = groups.iter().map(|group| group.count as u32).max() {
                weighting.with_weigher(*idf, most.max(row.max_count()), job, |weigher| {
                    weigher.weigh_with_unknown(row, groups, unknown.idf, &mut data[entries])
                })?;
            }
        }

        let indices = memory::collect(rows.columns.iter().map(|&column| column as i32))?;
        let mut weighed = Csr { data, indices, ..Csr::empty() };
        weighed.indptr.try_extend(rows.ends.iter().map(|&end| end as i32))?;
        if weighting.options().drop_zeros {
            weighed.drop_zeros(job)?;
        }
        Ok(weighed)
    }
}
