//! What counting a corpus found, whether in one call, in batches or on many machines.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::ngrams::SortedNgrams;
use super::parts;
use super::rows::{CountedRows, Rows};
use super::statistics::CorpusSize;
use super::term_stats::{TermStats, TermStatsList, TermStatsSource};
use crate::runtime::error::Result;
use crate::runtime::job::{ITEMS_PER_TASK, Job};
use crate::runtime::memory;
use crate::terms::{self, Numbering, Terms, sort};

/// The result of counting, before a vocabulary is selected.
pub struct Counts {
    pub corpus_size: CorpusSize,
    pub terms: CountedTerms,
}

/// Every term with its statistics, under an id, and the rows if a matrix is wanted.
pub enum CountedTerms {
    /// Counted in hash tables. There are a power of two of lists, and ids follow their
    /// [`Numbering`].
    Listed { lists: Vec<TermStatsList>, rows: Vec<Rows> },
    /// Word n-grams that were counted by sorting.
    Sorted(SortedNgrams),
}

impl Counts {
    pub(super) fn listed(
        corpus_size: CorpusSize,
        lists: Vec<TermStatsList>,
        rows: Vec<Rows>,
    ) -> Self {
        Self { corpus_size, terms: CountedTerms::Listed { lists, rows } }
    }

    /// Counts over a fixed vocabulary: statistics for each of its columns, without the terms.
    pub(super) fn fixed(corpus_size: CorpusSize, stats: Vec<TermStats>, rows: Vec<Rows>) -> Self {
        let list = TermStatsList { terms: Terms::default(), stats, first_seen: Vec::new() };
        Self::listed(corpus_size, vec![list], rows)
    }
}

impl CountedTerms {
    /// Joins the rows of documents that were split, and corrects df, which counted each part.
    pub(super) fn join_parts(&mut self, job: &Job<'_>) -> Result<()> {
        let Self::Listed { lists, rows } = self else { return Ok(()) };
        let numbering = Numbering::new(lists.len());
        let repeated = |id| {
            let (list, at) = numbering.locate(id);
            // Terms outside a fixed vocabulary have no statistics.
            lists[list].stats.get_mut(at).into_iter().for_each(|term_stats| term_stats.df -= 1);
        };
        parts::join(rows, repeated, job)
    }

    /// The ids of the terms whose df is in the range, in code point order.
    pub fn sorted_ids(&self, df: &RangeInclusive<u64>, job: &Job<'_>) -> Result<Vec<u32>> {
        match self {
            Self::Listed { lists, .. } => {
                let wanted = |list: usize, at: usize| df.contains(&lists[list].stats[at].df.into());
                let terms: Vec<_> = lists.iter().map(|list| &list.terms).collect();
                sort::sorted_ids(&terms, wanted, job)
            }
            Self::Sorted(ngrams) => ngrams.sorted_ids(df, job),
        }
    }

    #[inline]
    pub fn term_stats(&self, id: u32) -> TermStats {
        match self {
            Self::Listed { lists, .. } => {
                let (list, at) = locate(lists, id);
                list.stats[at]
            }
            Self::Sorted(ngrams) => ngrams.term_stats(id),
        }
    }

    /// A key that orders terms by first occurrence, if the fit kept that order.
    #[inline]
    pub fn first_seen(&self, id: u32) -> u64 {
        let Self::Listed { lists, .. } = self else { return 0 };
        let (list, at) = locate(lists, id);
        list.first_seen(at)
    }

    pub fn terms(&self, ids: &[u32], job: &Job<'_>) -> Result<Terms> {
        match self {
            Self::Listed { lists, .. } => {
                let locate = |id| {
                    let (list, at) = locate(lists, id);
                    (&list.terms, at)
                };
                terms::gather(ids, locate, job)
            }
            Self::Sorted(ngrams) => ngrams.terms(ids, job),
        }
    }

    /// The rows, with a column for each of these ids.
    pub fn into_rows(self, selected: &[u32], job: &Job<'_>) -> Result<CountedRows> {
        match self {
            Self::Listed { lists, mut rows } => {
                let longest = lists.iter().map(|list| list.stats.len()).max().unwrap_or(0);
                let id_limit = lists.len() * longest;
                drop(lists);
                assign_columns(&mut rows, id_limit, selected, job)?;
                Ok(CountedRows { by_thread: rows, columns: selected.len() })
            }
            Self::Sorted(ngrams) => ngrams.into_rows(selected, job),
        }
    }
}

#[inline]
fn locate(lists: &[TermStatsList], id: u32) -> (&TermStatsList, usize) {
    let (list, at) = Numbering::new(lists.len()).locate(id);
    (&lists[list], at)
}

/// Replaces the ids in each `Rows::columns` by their columns.
fn assign_columns(
    rows: &mut [Rows],
    id_limit: usize,
    selected: &[u32],
    job: &Job<'_>,
) -> Result<()> {
    // One more than each id's column, so that the zero of a pruned term becomes `ABSENT`.
    let column_of: Vec<AtomicU32> = memory::zeroed(id_limit)?;
    job.for_each(
        4 * selected.len(),
        selected.chunks(ITEMS_PER_TASK).enumerate(),
        |(): &mut (), (nth, ids)| {
            for (column, &id) in (nth * ITEMS_PER_TASK..).zip(ids) {
                column_of[id as usize].store(column as u32 + 1, Relaxed);
            }
            Ok(())
        },
    )?;
    let slices = rows
        .iter_mut()
        .flat_map(|rows| &mut rows.columns)
        .flat_map(|ids| ids.chunks_mut(ITEMS_PER_TASK));
    job.for_each(2 * id_limit, slices, |(): &mut (), ids| {
        for id in ids {
            *id = column_of[*id as usize].load(Relaxed).wrapping_sub(1);
        }
        Ok(())
    })
}
