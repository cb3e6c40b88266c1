//! A live index: its documents lie in immutable segments, with marks for the removed ones.
//!
//! A [`Collection`] never changes. A change makes the next one, which shares all the segments but
//! a few small ones, so a reader keeps its snapshot and never waits for a writer.

pub mod bm25;
mod cow;
pub mod documents;
pub mod impacts;
pub mod labels;
pub mod query;
mod segment;
#[cfg(any(test, feature = "twins"))]
pub mod twin;

use std::sync::Arc;

use documents::Documents;
use impacts::Impacts;
pub use segment::Segment;

use crate::count::corpus;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::terms::Term;
use crate::weight::Bm25;

/// A segment is merged with the later ones once they come to so many times its size. So there are
/// about this many for each power of eight in the index's size.
const MERGE_RATIO: usize = 7;

/// What is the same for all the segments of an index.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// How many columns there are, if terms have fixed ones. Otherwise each segment has its terms.
    pub columns: Option<usize>,
    pub is_keyed: bool,
    /// Whether a row's entries stay in the order of their first occurrence, and are not sorted.
    pub keeps_order: bool,
    /// If this is given, segments have impacts, and are searched with no weights.
    pub bm25: Option<Bm25>,
    /// Whether BM25's mean length is that of the live documents, and not the one given.
    pub fits_mean_length: bool,
}

/// A segment, and a document in it.
pub type Place = (usize, u32);

/// An index at one moment.
#[derive(Clone, Default)]
pub struct Collection {
    pub layout: Layout,
    /// In the order of their rows. Each has a live document.
    pub segments: Vec<Segment>,
    /// How many rows have been added, with those since removed.
    pub rows: usize,
    pub has_ids: bool,
    pub changes: usize,
}

impl Collection {
    pub fn live(&self) -> usize {
        self.segments.iter().map(|segment| segment.live.documents).sum()
    }

    pub fn entries(&self) -> usize {
        self.segments.iter().map(|segment| segment.live.entries).sum()
    }

    /// With the mean length of this moment.
    pub fn bm25(&self) -> Option<Bm25> {
        let bm25 = self.layout.bm25?;
        let length: u64 = self.segments.iter().map(|segment| segment.live.length).sum();
        let mean_length = length as f64 / self.live().max(1) as f64;
        Some(if self.layout.fits_mean_length { Bm25 { mean_length, ..bm25 } } else { bm25 })
    }

    /// Where the row is, if it is live.
    pub fn place_of(&self, row: i64) -> Option<Place> {
        let row = u32::try_from(row).ok()?;
        let nth = self.segments.partition_point(|it| it.documents.rows[0] <= row).checked_sub(1)?;
        let document = self.segments[nth].documents.rows.binary_search(&row).ok()? as u32;
        self.segments[nth].is_live(document).then_some((nth, document))
    }

    /// Where the live documents with this id are.
    pub fn places_of<'a>(&'a self, id: Term<'a>) -> impl Iterator<Item = Place> + 'a {
        self.segments.iter().enumerate().flat_map(move |(nth, segment)| {
            let ids = segment.documents.ids.as_ref();
            let holders = ids.map_or(&[][..], |ids| &ids.documents[ids.range_of(id)]);
            holders.iter().filter(|&&it| segment.is_live(it)).map(move |&it| (nth, it))
        })
    }

    /// The next collection: without the documents at these places, and with these as its last rows.
    /// It must be [tidied](Self::tidy) before it is used.
    pub fn changed(&self, removed: &[Place], mut added: Documents, job: &Job<'_>) -> Result<Self> {
        let mut next = Self { changes: self.changes + 1, ..self.clone() };
        for (nth, &(segment, document)) in removed.iter().enumerate() {
            job.check_at(nth)?;
            next.segments[segment].remove(document)?;
        }
        next.rows += added.len();
        next.has_ids |= added.ids.is_some();
        corpus::check_size(next.entries() + added.corpus.ids.len(), next.rows)?;
        added.rows.clear();
        added.rows.try_extend(self.rows as u32..next.rows as u32)?;
        next.segments.try_push(Segment::new(added))?;
        next.segments.retain(|segment| segment.live.documents > 0);
        Ok(next)
    }

    /// All the live documents as one segment, which depends on nothing that was removed.
    pub fn compacted(&self, job: &Job<'_>) -> Result<Self> {
        let merged = Segment::new(Documents::merged(&self.segments, self.layout, job)?);
        let mut next = Self { segments: vec![merged], ..*self };
        next.tidy(job).map(|()| next)
    }

    /// All the live documents, which are copied only if they are not one segment already.
    pub fn whole(&self, job: &Job<'_>) -> Result<Arc<Documents>> {
        match &self.segments[..] {
            [only] if only.is_whole() => Ok(only.documents.clone()),
            all => Documents::merged(all, self.layout, job).map(Arc::new),
        }
    }

    /// Merges the small segments, purges those that are mostly removed, and builds what they lack.
    pub fn tidy(&mut self, job: &Job<'_>) -> Result<()> {
        self.segments.retain(|segment| segment.live.documents > 0);
        if let Some(first) = self.first_to_merge() {
            let merged = Documents::merged(&self.segments[first..], self.layout, job)?;
            self.segments.splice(first.., [Segment::new(merged)]);
        }
        let bm25 = self.bm25();
        for segment in &mut self.segments {
            if segment.is_mostly_removed() {
                let purged = Documents::merged(std::slice::from_ref(segment), self.layout, job)?;
                *segment = Segment::new(purged);
            }
            if let Some(bm25) = bm25.filter(|&bm25| segment.needs_impacts(bm25)) {
                let impacts = Impacts::new(&segment.documents, self.layout, bm25, job)?;
                segment.impacts = Some(impacts.into());
            }
        }
        Ok(())
    }

    /// About what [`Self::tidy`] will cost.
    pub fn work_to_tidy(&self) -> usize {
        let (first, bm25) = (self.first_to_merge().unwrap_or(usize::MAX), self.bm25());
        let is_due = |&(nth, segment): &(usize, &Segment)| {
            nth >= first
                || segment.is_mostly_removed()
                || bm25.is_some_and(|it| segment.needs_impacts(it))
        };
        self.segments.iter().enumerate().filter(is_due).map(|(_, it)| 10 * it.live.size()).sum()
    }

    fn first_to_merge(&self) -> Option<usize> {
        let (mut first, mut later) = (None, 0);
        for (nth, segment) in self.segments.iter().enumerate().rev() {
            first = if MERGE_RATIO * segment.live.size() <= later { Some(nth) } else { first };
            later += segment.live.size();
        }
        first
    }
}
