//! Counts a corpus into statistics, and into rows if a matrix is wanted.

use std::sync::OnceLock;

use super::ngrams::NgramCounter;
use super::statistics::CorpusSize;
use super::statistics::Summary;
use super::term_stats::{self, ShardedTermStats, TermStats, TermStatsSource, WORK_PER_TERM};
use super::worker::Worker;
use super::{Chunks, Counts};
use crate::analyze::Analyzer;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::terms::TermTable;
use crate::text::document::Document;

/// How many terms the threads' tables hold between them, and the least and most for each.
const LOCAL_TERMS: usize = 1 << 19;
const LOCAL_TERMS_EACH: (usize, usize) = (1 << 14, 250_000);

/// What a fit must produce besides the df of each term.
#[derive(Clone, Copy)]
pub struct FitOutputs {
    /// The documents' rows. Without them there is no matrix, but memory depends on the vocabulary
    /// alone.
    pub rows: bool,
    /// The order in which terms first occur.
    pub order: bool,
    /// Each term's total frequency in the corpus. Without this, totals are meaningless.
    pub totals: bool,
}

/// The counting stage of a fit, which takes its documents a batch at a time.
pub struct Fit<'a> {
    analyzer: &'a Analyzer,
    /// A fixed vocabulary, whose columns are then the ids.
    fixed: Option<&'a TermTable>,
    /// The only terms that a summary needs. Others are dropped before they fill memory.
    wanted: Option<&'a TermTable>,
    /// No longer n-gram can be a fixed or wanted term.
    longest_ngram: usize,
    outputs: FitOutputs,
    documents: usize,
    /// Takes the place of the workers where n-grams are counted by sorting.
    ngram_counter: Option<NgramCounter<'a>>,
    workers: Vec<Worker>,
    /// Made at the first merge, and sharded to suit the number of threads then.
    merged_stats: OnceLock<ShardedTermStats>,
}

impl<'a> Fit<'a> {
    pub fn new(analyzer: &'a Analyzer, fixed: Option<&'a TermTable>, outputs: FitOutputs) -> Self {
        Self {
            analyzer,
            fixed,
            wanted: None,
            longest_ngram: longest_ngram(analyzer, fixed),
            outputs,
            documents: 0,
            ngram_counter: NgramCounter::new(analyzer)
                .filter(|_| outputs.rows && !outputs.order && fixed.is_none()),
            workers: Vec::new(),
            merged_stats: OnceLock::new(),
        }
    }

    /// A fit that ends with [`Self::summarize`]. Its time depends on the documents, not on
    /// `wanted`.
    pub fn for_summary(analyzer: &'a Analyzer, wanted: Option<&'a TermTable>, order: bool) -> Self {
        // To read all the wanted terms, for each batch, pays only if it may spare very many
        // n-grams.
        let longest_ngram = longest_ngram(analyzer, wanted.filter(|_| analyzer.has_long_ngrams()));
        Self {
            wanted,
            longest_ngram,
            ..Self::new(analyzer, None, FitOutputs { rows: false, order, totals: true })
        }
    }

    /// Whether n-grams are counted by sorting, rather than in hash tables.
    pub fn sorts(&self) -> bool {
        self.ngram_counter.is_some()
    }

    pub fn add(&mut self, documents: &[Document<'_>], job: &Job<'_>) -> Result<()> {
        // The parts of a document are joined by their rows, and no n-gram may span two parts.
        let is_joinable = self.outputs.rows && !self.outputs.order && !self.analyzer.joins_tokens();
        let may_cut = is_joinable || self.sorts();
        let chunks = Chunks::new(self.analyzer, documents, self.documents, may_cut, job);
        self.documents += documents.len();
        if self.documents > u32::MAX as usize {
            return Err(Error::TooManyDocuments);
        }
        if let Some(ngram_counter) = &mut self.ngram_counter {
            return ngram_counter.add(chunks, job);
        }
        let workers = chunks.workers.max(self.workers.len());
        self.workers.resize_with(workers, Worker::default);
        let most_terms = (LOCAL_TERMS / workers).clamp(LOCAL_TERMS_EACH.0, LOCAL_TERMS_EACH.1);

        job.run(&mut self.workers[..chunks.workers], chunks, |worker, chunk| {
            worker.count(
                self.analyzer,
                self.fixed,
                self.longest_ngram,
                &chunk,
                self.outputs,
                job,
            )?;
            let terms = worker.terms().len();
            if terms < most_terms {
                return Ok(());
            }
            // A lone thread's first merge is a move.
            if workers == 1 && self.wanted.is_none() && self.merged_stats.get().is_none() {
                worker.set_rows_aside(|| memory::collect(0..terms as u32))?;
                let only = worker.take_shard(self.outputs.order)?;
                self.merged_stats
                    .get_or_init(|| ShardedTermStats::from_shard(only, self.outputs.order));
                return Ok(());
            }
            let merged_stats = self
                .merged_stats
                .get_or_init(|| ShardedTermStats::new(workers, self.outputs.order));
            worker.merge_into(merged_stats, self.wanted, job)
        })
    }

    /// Ends the fit without merging the threads' terms, which
    /// [`super::term_stats::ShardedTermStats`] does.
    pub fn summarize(self) -> Result<Summary> {
        let corpus_size = self.corpus_size();
        let mut lists =
            self.merged_stats.into_inner().map(ShardedTermStats::into_shards).unwrap_or_default();
        for mut worker in self.workers {
            lists.push(worker.take_shard(self.outputs.order)?.into());
        }
        Ok(Summary { corpus_size, lists })
    }

    fn corpus_size(&self) -> CorpusSize {
        CorpusSize {
            documents: self.documents,
            length: self.workers.iter().map(|worker| worker.length).sum(),
        }
    }

    pub fn finish(self, job: &Job<'_>) -> Result<Counts> {
        if let Some(ngram_counter) = self.ngram_counter {
            return ngram_counter.finish(self.documents, job);
        }
        let mut counts = self.merge(job)?;
        counts.terms.join_parts(job).map(|()| counts)
    }

    fn merge(self, job: &Job<'_>) -> Result<Counts> {
        let corpus_size = self.corpus_size();
        let Self { fixed, outputs, mut workers, merged_stats, .. } = self;
        if let Some(fixed) = fixed {
            let mut sums: Vec<TermStats> = memory::zeroed(fixed.terms().len())?;
            for worker in &workers {
                sums.iter_mut().enumerate().for_each(|(id, sum)| sum.add(worker.term_stats(id)));
            }
            let rows = workers.into_iter().map(|worker| worker.rows).collect();
            return Ok(Counts::fixed(corpus_size, sums, rows));
        }
        let work = WORK_PER_TERM * workers.iter().map(|worker| worker.terms().len()).sum::<usize>();
        workers.iter_mut().for_each(Worker::free_text);
        let (lists, merged) = if let Some(merged_stats) = merged_stats.into_inner() {
            let merged = job.map(work, workers.into_iter(), |mut worker| {
                worker.merge_into(&merged_stats, None, job).map(|()| worker.merged)
            })?;
            (merged_stats.into_shards(), merged)
        } else {
            let shards =
                job.map(work / 8, workers.iter_mut(), |it| it.take_shard(outputs.order))?;
            let (lists, all_ids) = term_stats::merge_in_place(shards, job)?;
            let merged =
                job.map(work / 8, workers.into_iter().zip(all_ids), |(mut worker, ids)| {
                    worker.set_rows_aside(|| Ok(ids)).map(|()| worker.merged)
                })?;
            (lists, merged)
        };
        let mut rows = Vec::new();
        merged.into_iter().try_for_each(|merged| rows.try_extend(merged.into_iter()))?;
        Ok(Counts::listed(corpus_size, lists, rows))
    }
}

fn longest_ngram(analyzer: &Analyzer, table: Option<&TermTable>) -> usize {
    table.map_or(usize::MAX, |table| analyzer.longest_ngram(table.terms().iter()))
}
