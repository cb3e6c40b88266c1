//! A segment's inverted index for BM25, which stays valid while documents come and go.
//!
//! An impact is a term's saturated tf in a document, rounded up, at the mean length of the time
//! when it was made. It has no idf in it, and a later mean length only scales it as a bound.

use std::ops::Range;

use super::Layout;
use super::documents::Documents;
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory::{self, Grow};
use crate::search::invert::{PostingSource, invert};
use crate::search::postings::{WINDOW, least_common_df};
use crate::weight::Bm25;

/// Documents are known here by their positions, which are in order of key if there are keys.
#[derive(Default)]
pub struct Impacts {
    pub stored: Stored,
    /// Where few of the fixed columns are used, those columns. Otherwise an id is its own slot.
    slots: Option<Vec<u32>>,
    /// Where each slot's postings begin.
    starts: Vec<u32>,
    /// The greatest byte of each common term.
    greatest: Vec<u8>,
    documents: usize,
}

/// What a file holds of them.
#[derive(Default)]
pub struct Stored {
    pub mean_length: f64,
    /// By slot.
    pub df: Vec<u32>,
    /// Of the rare terms: a position in the high bits, and an impact in the low.
    pub postings: Vec<u32>,
    /// The slots of the common terms, rising, and for each a byte of impact at every position.
    pub common: Vec<u32>,
    pub columns: Vec<u8>,
    /// For each common term, its greatest count, up to 256, and the least length of its documents.
    pub extremes: Vec<[u32; 2]>,
}

/// One term's impacts.
pub enum List<'a> {
    Rare(&'a [u32]),
    Common(Column<'a>),
}

#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub bytes: &'a [[u8; WINDOW]],
    pub greatest_byte: u8,
    pub greatest_count: u32,
    pub least_length: u32,
}

impl Impacts {
    pub fn new(documents: &Documents, layout: Layout, bm25: Bm25, job: &Job<'_>) -> Result<Self> {
        let (corpus, limit) = (&documents.corpus, documents.id_limit(layout));
        let mut impacts = Self { documents: corpus.rows(), ..Self::default() };
        if limit > corpus.ids.len() {
            let slots = impacts.slots.insert(memory::copy(&corpus.ids)?);
            job.sort_by_key(slots, |&id| id)?;
            slots.dedup();
        }
        let source = Source { documents, impacts: &impacts, bm25: Bm25 { factor: 1.0, ..bm25 } };
        let mut offsets = memory::zeroed::<u32>(corpus.rows() + 1)?;
        for at in 0..corpus.rows() {
            offsets[at + 1] = offsets[at] + corpus.row(documents.at(at as u32)).len() as u32;
        }
        let width = impacts.slots.as_ref().map_or(limit, Vec::len);
        let (starts, mut postings) = invert::<_, u32>(width, &offsets, &source, job)?;

        let list = |slot: usize| starts[slot] as usize..starts[slot + 1] as usize;
        let df = memory::collect((0..width).map(|slot| list(slot).len() as u32))?;
        let (least, mut common) = (least_common_df(corpus.rows()), Vec::new());
        for slot in (0..width).filter(|&slot| list(slot).len() >= least) {
            common.try_push(slot as u32)?;
        }
        let (bits, levels) = (impacts.bits(), impacts.levels());
        let mut columns = memory::zeroed(common.len() * impacts.column_len())?;
        let work = columns.len();
        let tasks = columns.chunks_mut(impacts.column_len()).zip(&common);
        job.for_each(work, tasks, |(): &mut (), (column, &slot): (&mut [u8], _)| {
            for &posting in &postings[list(slot as usize)] {
                // A division by one more, and a step to spare, round up.
                column[(posting >> bits) as usize] = (((posting & levels) * 255) >> bits) as u8 + 1;
            }
            Ok(())
        })?;

        let mut counts = memory::zeroed::<u8>(if common.is_empty() { 0 } else { width })?;
        for (&id, &count) in
            corpus.ids.iter().zip(&corpus.small_counts).filter(|_| !common.is_empty())
        {
            let most = &mut counts[impacts.slot(id).unwrap_or(0)];
            *most = count.wrapping_sub(1).max(*most);
        }
        let extremes = job.map(work, common.iter(), |&slot| {
            let length = |posting: &u32| corpus.sizes[documents.at(posting >> bits)];
            let least = postings[list(slot as usize)].iter().map(length).min();
            Ok([u32::from(counts[slot as usize]) + 1, least.unwrap_or(0)])
        })?;

        let mut len = 0;
        for slot in (0..width).filter(|&slot| list(slot).len() < least) {
            postings.copy_within(list(slot), len);
            len += list(slot).len();
        }
        postings.truncate(len);
        memory::shrink(&mut postings)?;
        let mean_length = bm25.mean_length;
        impacts.with(Stored { mean_length, df, postings, common, columns, extremes })
    }

    /// Validates arrays read from a file. If they are of other documents, hits are merely wrong.
    pub fn checked(stored: Stored, documents: &Documents, layout: Layout) -> Result<Self> {
        let impacts = Self { documents: documents.len(), ..Self::default() };
        let Stored { mean_length, df, postings, common, columns, extremes } = &stored;
        let last = postings.iter().fold(0, |last, &posting| posting.max(last)) >> impacts.bits();
        let sum = |sum: u64, &df: &u32| sum + u64::from(df);
        let is_valid = (0.0..=f64::MAX).contains(mean_length)
            && df.len() == documents.id_limit(layout)
            && df.iter().fold(0, sum) == documents.corpus.ids.len() as u64
            && common.is_sorted_by(|a, b| a < b)
            && common.last().is_none_or(|&slot| (slot as usize) < df.len())
            && common.iter().map(|&slot| &df[slot as usize]).fold(postings.len() as u64, sum)
                == documents.corpus.ids.len() as u64
            && columns.len() == common.len() * impacts.column_len()
            && extremes.len() == common.len()
            && (last as usize) < documents.len();
        if is_valid {
            impacts.with(stored)
        } else {
            Err(Error::Invalid("the postings are not valid"))
        }
    }

    /// Whether they are worth storing. Where most columns are unused, they are quick to make.
    pub fn is_dense(&self) -> bool {
        self.slots.is_none()
    }

    /// How many low bits of a posting are its impact.
    #[inline]
    pub(super) fn bits(&self) -> u32 {
        (self.documents as u32).leading_zeros().min(16)
    }

    /// The impact of a tf of 1.
    #[inline]
    pub(super) fn levels(&self) -> u32 {
        (1 << self.bits()) - 1
    }

    /// The least and the greatest factor by which a tf has changed, now that BM25 is this.
    pub(super) fn drift(&self, now: Bm25) -> (f64, f64) {
        let then = self.stored.mean_length;
        let ratio = if then > 0.0 && now.mean_length > 0.0 { now.mean_length / then } else { 1.0 };
        (ratio.min(1.0), ratio.max(1.0))
    }

    pub(super) fn df(&self, id: u32) -> u32 {
        self.slot(id).map_or(0, |slot| self.stored.df[slot])
    }

    pub(super) fn list(&self, id: u32) -> Option<List<'_>> {
        let (slot, Stored { postings, common, columns, .. }) = (self.slot(id)?, &self.stored);
        let rare = &postings[self.starts[slot] as usize..self.starts[slot + 1] as usize];
        if !rare.is_empty() {
            return Some(List::Rare(rare));
        }
        let nth = common.binary_search(&(slot as u32)).ok()?;
        let column = &columns[nth * self.column_len()..][..self.column_len()];
        let [greatest_count, least_length] = self.stored.extremes[nth];
        let (bytes, greatest_byte) = (column.as_chunks().0, self.greatest[nth]);
        Some(List::Common(Column { bytes, greatest_byte, greatest_count, least_length }))
    }

    #[inline]
    fn slot(&self, id: u32) -> Option<usize> {
        self.slots.as_ref().map_or(Some(id as usize), |slots| slots.binary_search(&id).ok())
    }

    fn column_len(&self) -> usize {
        self.documents.max(1).next_multiple_of(WINDOW)
    }

    fn with(self, stored: Stored) -> Result<Self> {
        let mut starts = memory::zeroed::<u32>(stored.df.len() + 1)?;
        starts[1..].copy_from_slice(&stored.df);
        stored.common.iter().for_each(|&slot| starts[slot as usize + 1] = 0);
        (1..starts.len()).for_each(|slot| starts[slot] += starts[slot - 1]);
        let columns = stored.columns.chunks(self.column_len());
        let greatest =
            memory::collect(columns.map(|column| column.iter().fold(0, |a, &b| b.max(a))))?;
        Ok(Self { stored, starts, greatest, ..self })
    }
}

struct Source<'a> {
    documents: &'a Documents,
    impacts: &'a Impacts,
    bm25: Bm25,
}

impl PostingSource for Source<'_> {
    type Posting = u32;
    type Scratch = ();
    const WORK_PER_ENTRY: usize = 4;

    #[inline]
    fn postings(
        &self,
        positions: Range<u32>,
        (): &mut (),
        _: &Job<'_>,
        mut emit: impl FnMut(u32, u32),
    ) -> Result<()> {
        let (corpus, bits, levels) =
            (&self.documents.corpus, self.impacts.bits(), self.impacts.levels());
        for position in positions {
            let document = self.documents.at(position);
            let tf = self.bm25.at_length(corpus.sizes[document].into());
            for (&id, count) in corpus.ids[corpus.row(document)].iter().zip(corpus.counts(document))
            {
                let impact = ((tf(count) * f64::from(levels)) as u32).min(levels - 1) + 1;
                emit(self.impacts.slot(id).unwrap_or(0) as u32, position << bits | impact);
            }
        }
        Ok(())
    }
}
