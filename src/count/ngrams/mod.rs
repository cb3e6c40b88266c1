//! Counts word n-grams by sorting their occurrences, with no hash table of them and no strings.
//!
//! Each word is replaced by its rank in code point order. Occurrences are bucketed by their first
//! word, and each bucket is sorted by the words that follow. An n-gram is then a range of
//! occurrences, and the ranges come in the order of their text, provided that no word has a byte at
//! or below a space.
//!
//! This keeps the whole corpus in memory, so it serves only calls that return a row for each
//! document. Its plain twin is the hash table, which counts for all other calls.

mod counter;
mod rows;
mod sorting;

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
pub use counter::NgramCounter;

use super::term_stats::TermStats;
use crate::analyze::NgramRange;
use crate::runtime::error::Result;
use crate::runtime::job::{Job, take_front};
use crate::runtime::memory;
use crate::terms::{self, Terms};

/// The rank that follows the last word of each document.
const END: u32 = 0;

/// Sorting takes a pass for each n up to the greatest, wanted or not.
const MAX_N: usize = 8;

/// N-grams are kept in lists of at most `1 << LIST_BITS`, so that none is moved once its list is
/// full.
const LIST_BITS: u32 = 18;

/// How many occurrences are read at once. The array is padded by this many.
const LANES: usize = 4;

/// All the documents, as the ranks of their words.
struct RankedCorpus {
    /// Sorted. The first has rank 1.
    words: Terms,
    ranks: Vec<u32>,
    documents: usize,
}

/// An offset in the corpus's ranks, and its document.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Occurrence {
    at: u32,
    row: u32,
}

/// One distinct n-gram. It is packed, because there may be many millions.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Ngram {
    /// Its `total` occurrences begin here.
    start: u32,
    total: u32,
    df: u32,
    n: u8,
}

/// The n-grams of a corpus. Their ids rise with their text.
pub struct SortedNgrams {
    corpus: RankedCorpus,
    sizes: NgramRange,
    /// Those of [`END`] come first, in document order. [`LANES`] of padding come last.
    occurrences: Vec<Occurrence>,
    lists: Vec<Vec<Ngram>>,
}

impl SortedNgrams {
    #[inline]
    fn get(&self, id: u32) -> Ngram {
        self.lists[(id >> LIST_BITS) as usize][id as usize % (1 << LIST_BITS)]
    }

    /// How many terms a document has, repeats included.
    #[inline]
    fn length_of(&self, row: usize) -> usize {
        let start = row.checked_sub(1).map_or(0, |before| self.occurrences[before].at + 1);
        let words = (self.occurrences[row].at - start) as usize;
        self.sizes.clone().map(|n| (words + 1).saturating_sub(n)).sum()
    }

    #[inline]
    pub(super) fn term_stats(&self, id: u32) -> TermStats {
        let Ngram { df, total, .. } = self.get(id);
        TermStats { df, total: total.into() }
    }

    pub(super) fn sorted_ids(&self, df: &RangeInclusive<u64>, job: &Job<'_>) -> Result<Vec<u32>> {
        let is_wanted = |ngram: &Ngram| df.contains(&{ ngram.df }.into());
        let work = 2 * self.lists.iter().map(Vec::len).sum::<usize>();
        let count = |list: &Vec<Ngram>| Ok(list.iter().filter(|ngram| is_wanted(ngram)).count());
        let counts = job.map(work, self.lists.iter(), count)?;

        let mut ids: Vec<u32> = memory::zeroed(counts.iter().sum())?;
        let mut rest = &mut ids[..];
        let rooms = counts.iter().map(|&count| take_front(&mut rest, count));
        job.for_each(
            work,
            (0..).zip(&self.lists).zip(rooms),
            |(): &mut (), ((nth, list), room)| {
                let mut kept = 0;
                for (id, ngram) in (nth << LIST_BITS..).zip(list) {
                    let Some(slot) = room.get_mut(kept) else { break };
                    *slot = id;
                    kept += usize::from(is_wanted(ngram));
                }
                Ok(())
            },
        )?;
        Ok(ids)
    }

    pub(super) fn terms(&self, ids: &[u32], job: &Job<'_>) -> Result<Terms> {
        let ranks_of = |id| {
            let Ngram { start, n, .. } = self.get(id);
            &self.corpus.ranks[self.occurrences[start as usize].at as usize..][..n.into()]
        };
        terms::join(&self.corpus.words, ids, ranks_of, job)
    }
}
