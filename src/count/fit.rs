//! Counts a corpus into statistics, and into rows if a matrix is wanted.

use std::sync::OnceLock;

use super::grams::Stream;
use super::ledger::Summary;
use super::statistics::{Extent, Source, Statistics, Tally, WORK_PER_TERM};
use super::worker::Worker;
use super::{Counts, Shares};
use crate::analyze::Analyzer;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::terms::TermTable;
use crate::text::document::Document;

/// How many terms the threads' tables hold between them, and the least and most for each.
const LOCAL_TERMS: usize = 1 << 19;
const LOCAL_TERMS_EACH: (usize, usize) = (1 << 14, 250_000);

/// What a fit keeps besides the df of each term.
#[derive(Clone, Copy)]
pub struct Keep {
    /// Without rows there can be no matrix, but memory then follows the vocabulary alone.
    pub rows: bool,
    /// The order in which terms first come.
    pub order: bool,
    /// How often each term occurs in all. Without this, a total means nothing.
    pub totals: bool,
}

pub struct Fit<'a> {
    analyzer: &'a Analyzer,
    /// Terms that are known already.
    fixed: Option<&'a TermTable>,
    /// Others are of no use to the summary, and are dropped before they fill memory.
    wanted: Option<&'a TermTable>,
    /// No longer n-gram can be a fixed or wanted term.
    longest_ngram: usize,
    keep: Keep,
    documents: usize,
    /// Takes the place of the workers where n-grams are counted by sorting.
    stream: Option<Stream<'a>>,
    workers: Vec<Worker>,
    /// Made at the first merge, and partitioned to suit the number of threads then.
    statistics: OnceLock<Statistics>,
}

impl<'a> Fit<'a> {
    pub fn new(analyzer: &'a Analyzer, fixed: Option<&'a TermTable>, keep: Keep) -> Self {
        Self {
            analyzer,
            fixed,
            wanted: None,
            longest_ngram: longest_ngram(analyzer, fixed),
            keep,
            documents: 0,
            stream: Stream::new(analyzer).filter(|_| keep.rows && !keep.order && fixed.is_none()),
            workers: Vec::new(),
            statistics: OnceLock::new(),
        }
    }

    /// One that ends with [`Self::summarize`], in time that follows the documents and not `wanted`.
    pub fn for_summary(analyzer: &'a Analyzer, wanted: Option<&'a TermTable>, order: bool) -> Self {
        // To read all the wanted terms, for each batch, pays only if it may spare very many n-grams.
        let longest_ngram = longest_ngram(analyzer, wanted.filter(|_| analyzer.has_long_ngrams()));
        Self {
            wanted,
            longest_ngram,
            ..Self::new(analyzer, None, Keep { rows: false, order, totals: true })
        }
    }

    pub fn sorts(&self) -> bool {
        self.stream.is_some()
    }

    pub fn add(&mut self, documents: &[Document<'_>], job: &Job<'_>) -> Result<()> {
        // The parts of a document are joined by their rows, and no n-gram of the table's spans two.
        let is_joinable = self.keep.rows && !self.keep.order && !self.analyzer.joins_tokens();
        let may_cut = is_joinable || self.sorts();
        let shares = Shares::new(self.analyzer, documents, self.documents, may_cut, job);
        self.documents += documents.len();
        if self.documents > u32::MAX as usize {
            return Err(Error::TooManyDocuments);
        }
        if let Some(stream) = &mut self.stream {
            return stream.add(shares, job);
        }
        let workers = shares.workers.max(self.workers.len());
        self.workers.resize_with(workers, Worker::default);
        let most_terms = (LOCAL_TERMS / workers).clamp(LOCAL_TERMS_EACH.0, LOCAL_TERMS_EACH.1);

        job.run(&mut self.workers[..shares.workers], shares, |worker, chunk| {
            worker.count(self.analyzer, self.fixed, self.longest_ngram, &chunk, self.keep, job)?;
            if worker.terms().len() < most_terms {
                return Ok(());
            }
            // A lone thread's first merge is a move.
            if workers == 1 && self.wanted.is_none() && self.statistics.get().is_none() {
                let only = worker.take_partition(self.keep.order)?;
                self.statistics.get_or_init(|| Statistics::beginning_with(only, self.keep.order));
                return Ok(());
            }
            let statistics =
                self.statistics.get_or_init(|| Statistics::new(workers, self.keep.order));
            worker.merge_into(statistics, self.wanted, job)
        })
    }

    /// The threads' terms are not merged, as a ledger will do that.
    pub fn summarize(self) -> Result<Summary> {
        let extent = self.extent();
        let mut lists =
            self.statistics.into_inner().map(Statistics::into_partitions).unwrap_or_default();
        for mut worker in self.workers {
            lists.push(worker.take_partition(self.keep.order)?.into());
        }
        Ok(Summary { extent, lists })
    }

    fn extent(&self) -> Extent {
        Extent {
            documents: self.documents,
            length: self.workers.iter().map(|worker| worker.length).sum(),
        }
    }

    pub fn finish(self, job: &Job<'_>) -> Result<Counts> {
        if let Some(stream) = self.stream {
            return stream.finish(self.documents, job);
        }
        let mut counts = self.merge(job)?;
        counts.found.join_parts(job).map(|()| counts)
    }

    fn merge(self, job: &Job<'_>) -> Result<Counts> {
        let extent = self.extent();
        let Self { fixed, keep, mut workers, statistics, .. } = self;
        if let Some(fixed) = fixed {
            let mut sums: Vec<Tally> = memory::zeroed(fixed.terms().len())?;
            for worker in &workers {
                sums.iter_mut().enumerate().for_each(|(id, sum)| sum.add(worker.tally(id)));
            }
            let rows = workers.into_iter().map(|worker| worker.rows).collect();
            return Ok(Counts::fixed(extent, sums, rows));
        }
        if let ([only], None) = (&mut workers[..], statistics.get()) {
            let tallied = only.take_partition(keep.order)?.into();
            return Ok(Counts::listed(extent, vec![tallied], std::mem::take(&mut only.merged)));
        }
        let statistics =
            statistics.into_inner().unwrap_or_else(|| Statistics::new(workers.len(), keep.order));
        let work = WORK_PER_TERM * workers.iter().map(|worker| worker.terms().len()).sum::<usize>();
        let merged = job.map(work, workers.into_iter(), |mut worker| {
            worker.free_text();
            worker.merge_into(&statistics, None, job)?;
            Ok(worker.merged)
        })?;
        let mut rows = Vec::new();
        merged.into_iter().try_for_each(|merged| rows.try_extend(merged.into_iter()))?;
        Ok(Counts::listed(extent, statistics.into_partitions(), rows))
    }
}

fn longest_ngram(analyzer: &Analyzer, table: Option<&TermTable>) -> usize {
    table.map_or(usize::MAX, |table| analyzer.longest_ngram(table.terms().iter()))
}
