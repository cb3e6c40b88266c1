//! Term-at-a-time scoring: adds up the postings of a query's terms in an accumulator per document.
//!
//! Common terms are not added but bounded, from their quantized values, and only the documents
//! whose bounds are competitive get an exact score. That may come from weights or from counts.

use std::mem;
use std::ops::Range;

use super::matrix::Score;
use super::postings::WINDOW;
use super::shortlist::Shortlist;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;
use crate::simd::bytes::{BLOCK, SetBits};
use crate::simd::{Level, Simd, vectorized};

/// One posting costs about as much to visit as so many sums cost to sweep.
const SWEPT_PER_POSTING: usize = 24;
/// A sweep reads and clears each sum, besides a pass for each common term.
const PASSES: usize = 2;
/// Further common terms slow a walk through the postings as much as they slow a sweep.
const MAX_WALKED: usize = 6;

/// Gives the documents of one query their exact scores, and keeps the best.
pub trait Scorer {
    type Posting: Copy;

    fn document(&self, posting: Self::Posting) -> u32;
    /// Whether the document may be a hit.
    fn allows(&self, document: u32) -> Result<bool>;
    /// The minimum competitive score. It is above zero.
    fn min_score(&self) -> f64;
    /// Says that the document is about to be scored.
    fn prefetch(&self, document: u32);
    /// Scores and collects the document, unless that has been done.
    fn score(&mut self, document: u32) -> Result<()>;
    /// Finds the hits among the documents that have only common terms, if ties let it do so without
    /// a sweep. Returns whether it has.
    fn settle_ties(&mut self) -> Result<bool> {
        Ok(false)
    }
    /// Counts work, and checks for an interrupt now and then.
    fn add_work(&mut self, work: usize) -> Result<()>;
}

/// What bounds one query's scores: the sums of its rare terms, and the steps of its common ones.
pub struct Bounds<'a, P> {
    documents: Range<usize>,
    pub(super) k: usize,
    /// The postings that have been added to the sums.
    pub rare: Vec<&'a [P]>,
    /// Each column, with what one of its steps adds.
    pub common: Vec<(&'a [[u8; WINDOW]], f32)>,
    /// The most that the common terms add to any document.
    pub most: f64,
    /// How much too high a bound can be, from the rounding up of each term's value.
    pub width: f64,
    /// The further error of a bound, either way, as a fraction of it.
    pub slack: f64,
}

impl<P> Bounds<'_, P> {
    pub fn new(documents: Range<usize>, k: usize) -> Self {
        Self {
            documents,
            k,
            rare: Vec::new(),
            common: Vec::new(),
            most: 0.0,
            width: 0.0,
            slack: 0.0,
        }
    }
}

/// One thread's buffers.
#[derive(Default)]
pub struct Accumulator<V> {
    /// By document, and zero between queries.
    sums: Vec<V>,
    shortlist: Shortlist,
}

impl<V: Score> Accumulator<V> {
    /// The sums of at least so many documents, in whole windows.
    pub fn sums(&mut self, documents: usize) -> Result<&mut [V]> {
        self.sums.grow_to(documents.next_multiple_of(WINDOW))?;
        Ok(&mut self.sums)
    }

    /// Has each document scored whose bound is competitive, and clears the sums.
    pub fn collect_best<S: Scorer>(
        &mut self,
        level: Level,
        bounds: &mut Bounds<'_, S::Posting>,
        scorer: &mut S,
        job: &Job<'_>,
    ) -> Result<()> {
        let added: usize = bounds.rare.iter().map(|postings| postings.len()).sum();
        let swept = bounds.documents.len() * (PASSES + bounds.common.len().min(MAX_WALKED));
        self.shortlist.begin(bounds, scorer.min_score());
        if SWEPT_PER_POSTING * added < swept {
            // The rarest have the best documents, which raise the threshold for all the rest.
            bounds.rare.sort_unstable_by_key(|postings| postings.len());
            self.walk(bounds, scorer)?;
            self.shortlist.score(scorer, job)?;
            // What is left are the documents that have only common terms.
            self.shortlist.begin(bounds, scorer.min_score());
            if bounds.common.is_empty()
                || bounds.most < self.shortlist.threshold
                || scorer.settle_ties()?
            {
                return Ok(());
            }
        }
        vectorized!(level, |simd| self.sweep(simd, bounds, scorer))?;
        self.shortlist.score(scorer, job)
    }

    /// Bounds the documents that have a rare term.
    fn walk<S: Scorer>(
        &mut self,
        Bounds { rare, common, most, .. }: &Bounds<'_, S::Posting>,
        scorer: &mut S,
    ) -> Result<()> {
        let Self { sums, shortlist } = self;
        let (sums, mut documents, mut bounds) = (&mut sums[..], [0; BLOCK], [0.0; BLOCK]);
        for some in rare.iter().flat_map(|postings| postings.chunks(BLOCK / 2)) {
            // The threshold has room for these roundings.
            let (threshold, mut len) = (shortlist.threshold as f32, 0);
            let least = ((shortlist.threshold - most) as f32).max(f32::from_bits(1));
            for document in some.iter().map(|&posting| scorer.document(posting)) {
                let sum = mem::take(&mut sums[document as usize]).widen() as f32;
                (documents[len % BLOCK], bounds[len % BLOCK]) = (document, sum);
                len += usize::from(sum >= least);
            }
            for &(column, step) in common {
                let steps = column.as_flattened();
                for (bound, &document) in bounds[..len].iter_mut().zip(&documents) {
                    *bound += step * f32::from(steps[document as usize]);
                }
            }
            for (&bound, &document) in
                bounds[..len].iter().zip(&documents).filter(|it| *it.0 >= threshold)
            {
                shortlist.consider(scorer, bound.into(), document)?;
            }
            scorer.add_work(some.len())?;
        }
        Ok(())
    }

    /// Bounds every document.
    #[inline(always)]
    fn sweep<S: Scorer>(
        &mut self,
        simd: impl Simd,
        Bounds { documents, common, .. }: &Bounds<'_, S::Posting>,
        scorer: &mut S,
    ) -> Result<()> {
        let windows = documents.start / WINDOW..documents.end.div_ceil(WINDOW);
        for (nth, sums) in windows.clone().zip(&mut self.sums.as_chunks_mut::<WINDOW>().0[windows])
        {
            let mut bounds = [0.0; WINDOW];
            for (bound, sum) in bounds.iter_mut().zip(sums) {
                *bound = mem::take(sum).widen() as f32;
            }
            for &(column, step) in common {
                for (bound, &steps) in bounds.iter_mut().zip(&column[nth]) {
                    *bound += step * f32::from(steps);
                }
            }
            for (block, bounds) in bounds.as_chunks::<BLOCK>().0.iter().enumerate() {
                for at in
                    at_least(simd, bounds, (self.shortlist.threshold as f32).max(f32::MIN_POSITIVE))
                {
                    let document = (nth * WINDOW + block * BLOCK + at) as u32;
                    self.shortlist.consider(scorer, bounds[at].into(), document)?;
                }
            }
            scorer.add_work(WINDOW)?;
        }
        Ok(())
    }
}

/// The positions of the values that are at least so great.
#[inline(always)]
pub(super) fn at_least<T: PartialOrd + Copy>(
    simd: impl Simd,
    values: &[T; BLOCK],
    least: T,
) -> SetBits {
    let mut flags = [0; BLOCK];
    for (flag, &value) in flags.iter_mut().zip(values) {
        *flag = if value >= least { 0xFF } else { 0 };
    }
    SetBits(simd.high_bits(&flags))
}
