//! Corpus statistics that grow from call to call, for `partial_fit`, `merge` and Dask.

use super::Counts;
use super::term_stats::{ShardedTermStats, TermStats, TermStatsList, WORK_PER_TERM};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::terms::{TermTable, Terms};

/// The statistics are sharded as if for this many threads, however many later use them.
const WORKERS: usize = 8;

/// How much text has been counted.
#[derive(Debug, Clone, Copy, Default)]
pub struct CorpusSize {
    pub documents: usize,
    /// The number of terms, repeats included, whether or not they are in a vocabulary.
    pub length: u64,
}

/// What a batch of documents adds to [`Statistics`]. A term may be in several of the lists.
pub struct Summary {
    pub(super) corpus_size: CorpusSize,
    pub(super) lists: Vec<TermStatsList>,
}

impl Summary {
    /// A summary from stored arrays, validated so that no later sum can overflow. The terms are in
    /// order of first occurrence, if that is kept.
    pub fn stored(
        corpus_size: CorpusSize,
        terms: Terms,
        df: &[u32],
        totals: &[i64],
    ) -> Result<Self> {
        let is_possible = |(&df, &total): (&u32, &i64)| {
            (1..=corpus_size.documents).contains(&(df as usize)) && i64::from(df) <= total
        };
        if df.len() != terms.len()
            || totals.len() != terms.len()
            || !df.iter().zip(totals).all(is_possible)
            || totals.iter().map(|&total| total as u128).sum::<u128>() > corpus_size.length.into()
        {
            return Err(Error::Invalid("the stored statistics contradict one another"));
        }
        let stats =
            df.iter().zip(totals).map(|(&df, &total)| TermStats { df, total: total as u64 });
        let first_seen = memory::collect((0..terms.len()).map(|id| id as u64))?;
        Ok(Self {
            corpus_size,
            lists: vec![TermStatsList { terms, stats: memory::collect(stats)?, first_seen }],
        })
    }

    pub fn work(&self) -> usize {
        WORK_PER_TERM * self.lists.iter().map(|list| list.terms.len()).sum::<usize>()
    }
}

/// The df and total frequency of every term seen so far, and the size of the corpus.
pub struct Statistics {
    corpus_size: CorpusSize,
    term_stats: ShardedTermStats,
}

impl Statistics {
    pub fn new(keeps_order: bool) -> Self {
        Self {
            corpus_size: CorpusSize::default(),
            term_stats: ShardedTermStats::new(WORKERS, keeps_order),
        }
    }

    pub fn corpus_size(&self) -> CorpusSize {
        self.corpus_size
    }

    /// What a pass over all the terms takes.
    pub fn work(&self) -> usize {
        WORK_PER_TERM * self.term_stats.terms()
    }

    /// Adds documents that come after all earlier ones, in time proportional to their terms. Terms
    /// outside `fixed` are left out. After a failure, no count has changed.
    pub fn add(
        &mut self,
        summary: &Summary,
        fixed: Option<&TermTable>,
        job: &Job<'_>,
    ) -> Result<()> {
        let corpus_size = CorpusSize {
            documents: self.corpus_size.documents.saturating_add(summary.corpus_size.documents),
            length: self.corpus_size.length.saturating_add(summary.corpus_size.length),
        };
        if corpus_size.documents > u32::MAX as usize || corpus_size.length > i64::MAX as u64 {
            return Err(Error::TooManyDocuments);
        }
        let interned = job.map(summary.work(), summary.lists.iter(), |list| {
            self.term_stats.intern(list, fixed, job)
        })?;
        // From here on nothing may stop it.
        let job = Job::uninterrupted(job.workers_for(summary.work() / 8));
        job.for_each(
            usize::MAX,
            interned.iter().zip(&summary.lists),
            |(): &mut (), (interned, list)| {
                self.term_stats.add(interned, list, self.corpus_size.documents);
                Ok(())
            },
        )?;
        self.corpus_size = corpus_size;
        Ok(())
    }

    /// A copy, for adding to other statistics.
    pub fn summary(&self, job: &Job<'_>) -> Result<Summary> {
        Ok(Summary { corpus_size: self.corpus_size, lists: self.term_stats.copy_shards(job)? })
    }

    /// What one fit on all the documents would have counted.
    pub fn counts(&self, fixed: Option<&TermTable>, job: &Job<'_>) -> Result<Counts> {
        let Summary { corpus_size, lists } = self.summary(job)?;
        let Some(fixed) = fixed else { return Ok(Counts::listed(corpus_size, lists, Vec::new())) };
        let mut stats: Vec<TermStats> = memory::zeroed(fixed.terms().len())?;
        for list in lists {
            for (nth, (term, term_stats)) in list.terms.iter().zip(list.stats).enumerate() {
                job.check_at(nth)?;
                if let Some(column) = fixed.find(term) {
                    stats[column as usize] = term_stats;
                }
            }
        }
        Ok(Counts::fixed(corpus_size, stats, Vec::new()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terms::Term;

    fn one_document_of(word: &str) -> Summary {
        let mut terms = Terms::default();
        terms.push(Term::new(word.as_bytes())).unwrap();
        Summary::stored(CorpusSize { documents: 1, length: 1 }, terms, &[1], &[1]).unwrap()
    }

    #[test]
    fn terms_that_a_failed_merge_interned_are_never_counted() {
        let (mut statistics, job) = (Statistics::new(true), &Job::uninterrupted(1));
        statistics.add(&one_document_of("fox"), None, job).unwrap();
        statistics.term_stats.intern(&one_document_of("hen").lists[0], None, job).unwrap();

        let mut merged = Statistics::new(true);
        merged.add(&one_document_of("owl"), None, job).unwrap();
        merged.add(&statistics.summary(job).unwrap(), None, job).unwrap();
        let counted = |statistics: &Statistics| {
            statistics.counts(None, job).unwrap().terms.sorted_ids(&(1..=9), job).unwrap().len()
        };
        assert_eq!((counted(&statistics), counted(&merged)), (1, 2));
    }
}
