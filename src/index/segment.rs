//! A segment: some documents, which never change, and which of them have been removed since.

use std::sync::Arc;

use super::cow::CowArray;
use super::documents::Documents;
use super::impacts::Impacts;
use crate::runtime::error::Result;
use crate::weight::Bm25;

/// Impacts are made again once the mean length has moved by this factor, since they bound less well.
const MAX_DRIFT: f64 = 1.1;

#[derive(Clone)]
pub struct Segment {
    pub documents: Arc<Documents>,
    pub impacts: Option<Arc<Impacts>>,
    pub live: Totals,
    removed: Option<Arc<Removed>>,
}

#[derive(Clone, Copy)]
pub struct Totals {
    pub documents: usize,
    pub entries: usize,
    /// The sum of the documents' lengths.
    pub length: u64,
}

#[derive(Clone, Default)]
struct Removed {
    /// A bit for each document.
    marks: CowArray<u64>,
    /// How many of them have each term. It is kept only beside impacts.
    df: CowArray<u32>,
}

impl Totals {
    pub fn size(self) -> usize {
        self.documents + self.entries
    }
}

impl Segment {
    pub fn new(documents: Documents) -> Self {
        let corpus = &documents.corpus;
        let length = corpus.sizes.iter().map(|&size| u64::from(size)).sum();
        let live = Totals { documents: corpus.rows(), entries: corpus.ids.len(), length };
        Self { documents: documents.into(), impacts: None, live, removed: None }
    }

    #[inline]
    pub fn is_live(&self, document: u32) -> bool {
        let word = |removed: &Arc<Removed>| removed.marks.get(document as usize / 64);
        self.removed.as_ref().map_or(0, word) >> (document % 64) & 1 == 0
    }

    pub fn is_whole(&self) -> bool {
        self.removed.is_none()
    }

    pub(super) fn is_mostly_removed(&self) -> bool {
        2 * self.live.size() < self.documents.len() + self.documents.corpus.ids.len()
    }

    pub(super) fn needs_impacts(&self, bm25: Bm25) -> bool {
        let drift = self.impacts.as_ref().map(|impacts| impacts.drift(bm25));
        drift.is_none_or(|(least, most)| most > MAX_DRIFT * least)
    }

    /// How many live documents have the term. There must be impacts.
    pub(super) fn df(&self, id: u32) -> u32 {
        let removed = self.removed.as_ref().map_or(0, |removed| removed.df.get(id as usize));
        self.impacts.as_ref().map_or(0, |impacts| impacts.df(id)).saturating_sub(removed)
    }

    /// It may be removed already.
    pub(super) fn remove(&mut self, document: u32) -> Result<()> {
        if !self.is_live(document) {
            return Ok(());
        }
        let (corpus, at) = (&self.documents.corpus, document as usize);
        let (ids, removed) =
            (&corpus.ids[corpus.row(at)], Arc::make_mut(self.removed.get_or_insert_default()));
        *removed.marks.get_mut(at / 64)? |= 1 << (at % 64);
        for &id in ids.iter().filter(|_| self.impacts.is_some()) {
            *removed.df.get_mut(id as usize)? += 1;
        }
        self.live.documents -= 1;
        self.live.entries -= ids.len();
        self.live.length -= u64::from(corpus.sizes[at]);
        Ok(())
    }
}
