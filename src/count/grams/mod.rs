//! Counts word n-grams by sorting the places where they occur, with no table of them and no strings.
//!
//! Each word becomes its rank in code point order. Places are dealt into a bucket for each word, and
//! each bucket is sorted by the words that follow. An n-gram is then a stretch of places, and the
//! stretches come in the order of their text, provided that no word has a byte below or at a space.
//!
//! This keeps the whole corpus, so it serves only calls that return a row for each document. Its
//! plain twin is the table of terms, which counts for all others.

mod rows;
mod sorting;
mod stream;

use std::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};
pub use stream::Stream;

use super::statistics::Tally;
use crate::analyze::Sizes;
use crate::runtime::error::Result;
use crate::runtime::job::{Job, carve};
use crate::runtime::memory;
use crate::terms::{self, Terms};

/// The rank that follows the last word of each document.
const END: u32 = 0;

/// Sorting takes a pass for each n up to the greatest, wanted or not.
const MAX_N: usize = 8;

/// N-grams are kept in lists of at most `1 << LIST_BITS`, so that none is moved once its list is full.
const LIST_BITS: u32 = 18;

/// This many places may be read from any of them on.
const FEW: usize = 4;

/// All the documents, as the ranks of their words.
struct Corpus {
    /// In order. The first has rank 1.
    words: Terms,
    ranks: Vec<u32>,
    documents: usize,
}

/// Where in the ranks something occurs, and in which document.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Place {
    at: u32,
    row: u32,
}

/// Packed, because there may be many millions.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Gram {
    /// Its `total` places begin here.
    start: u32,
    total: u32,
    df: u32,
    n: u8,
}

/// The n-grams of a corpus. Their ids rise with their text.
pub struct Grams {
    corpus: Corpus,
    sizes: Sizes,
    /// Those of [`END`] come first, a document after another. [`FEW`] that mean nothing come last.
    places: Vec<Place>,
    lists: Vec<Vec<Gram>>,
}

impl Grams {
    #[inline]
    fn get(&self, id: u32) -> Gram {
        self.lists[(id >> LIST_BITS) as usize][id as usize % (1 << LIST_BITS)]
    }

    /// How many terms a document has, repeats included.
    #[inline]
    fn length_of(&self, row: usize) -> usize {
        let start = row.checked_sub(1).map_or(0, |before| self.places[before].at + 1);
        let words = (self.places[row].at - start) as usize;
        self.sizes.clone().map(|n| (words + 1).saturating_sub(n)).sum()
    }

    #[inline]
    pub(super) fn tally(&self, id: u32) -> Tally {
        let Gram { df, total, .. } = self.get(id);
        Tally { df, total: total.into() }
    }

    pub(super) fn sorted_ids(&self, df: &RangeInclusive<u64>, job: &Job<'_>) -> Result<Vec<u32>> {
        let is_wanted = |gram: &Gram| df.contains(&{ gram.df }.into());
        let work = 2 * self.lists.iter().map(Vec::len).sum::<usize>();
        let count = |list: &Vec<Gram>| Ok(list.iter().filter(|gram| is_wanted(gram)).count());
        let counts = job.map(work, self.lists.iter(), count)?;

        let mut ids: Vec<u32> = memory::zeroed(counts.iter().sum())?;
        let mut rest = &mut ids[..];
        let rooms = counts.iter().map(|&count| carve(&mut rest, count));
        job.for_each(
            work,
            (0..).zip(&self.lists).zip(rooms),
            |(): &mut (), ((nth, list), room)| {
                let mut kept = 0;
                for (id, gram) in (nth << LIST_BITS..).zip(list) {
                    let Some(slot) = room.get_mut(kept) else { break };
                    *slot = id;
                    kept += usize::from(is_wanted(gram));
                }
                Ok(())
            },
        )?;
        Ok(ids)
    }

    pub(super) fn terms(&self, ids: &[u32], job: &Job<'_>) -> Result<Terms> {
        let ranks_of = |id| {
            let Gram { start, n, .. } = self.get(id);
            &self.corpus.ranks[self.places[start as usize].at as usize..][..n.into()]
        };
        terms::join(&self.corpus.words, ids, ranks_of, job)
    }
}
