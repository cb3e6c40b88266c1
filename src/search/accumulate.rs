//! Term-at-a-time scoring: adds up the postings of a query's terms in an accumulator per document.
//!
//! Common terms are not added but bounded, from their quantized values, and only the documents
//! whose bounds are competitive get an exact score.

use std::mem;

use super::matrix::Score;
use super::postings::{Posting, Postings, WINDOW};
use super::query::{Query, slack};
use super::shortlist::Shortlist;
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::simd::bytes::{BLOCK, SetBits};
use crate::simd::{Level, Simd, vectorized};

/// One posting costs about as much to visit as so many sums cost to sweep.
const SWEPT_PER_POSTING: usize = 24;
/// A sweep reads and clears each sum, besides a pass for each common term.
const PASSES: usize = 2;
/// Further common terms slow a walk through the postings as much as they slow a sweep.
const MAX_WALKED: usize = 6;
/// With fewer postings for each block of exact sums, to visit them again is quicker than to sweep.
const POSTINGS_PER_BLOCK: usize = 8;

/// One thread's buffers.
#[derive(Default)]
pub struct Accumulator<V> {
    /// By document, and zero between queries.
    sums: Vec<V>,
    /// The query's common terms, each with what one step of its column adds.
    common: Vec<(usize, f32)>,
    rare: Vec<u32>,
    shortlist: Shortlist,
}

impl<V: Score> Accumulator<V> {
    /// Adds every posting. This is scipy's own algorithm, and so is right for any values.
    pub fn sum_all(
        &mut self,
        level: Level,
        query: &mut Query<'_, V>,
        postings: &Postings<V>,
    ) -> Result<()> {
        let added = self.add(query, postings, 0)?;
        let blocks = query.partition.documents().div_ceil(BLOCK);
        if added < POSTINGS_PER_BLOCK * blocks {
            for nth in 0..query.buffers.terms.len() {
                for &Posting { document, .. } in postings.of(query.buffers.terms[nth].0) {
                    query
                        .collect(mem::take(&mut self.sums[document as usize]).widen(), document)?;
                }
            }
            return Ok(());
        }
        vectorized!(level, |simd| {
            for (nth, sums) in self.sums.as_chunks_mut().0[..blocks].iter_mut().enumerate() {
                let least = V::round(query.least_product().max(V::LEAST));
                for at in at_least(simd, sums, least) {
                    query.collect(sums[at].widen(), (nth * BLOCK + at) as u32)?;
                }
                sums.fill(V::default());
            }
            Ok(())
        })
    }

    /// Adds the postings of rare terms, and bounds the common ones. Bounds must hold for the query
    /// and the partition.
    pub fn sum_rare(
        &mut self,
        level: Level,
        query: &mut Query<'_, V>,
        postings: &Postings<V>,
        k: usize,
    ) -> Result<()> {
        self.common.clear();
        for &(term, weight) in &query.buffers.terms {
            if let Some(column) = postings.columns.get(term as usize) {
                self.common.try_push((term as usize, (weight.widen() * column.step) as f32))?;
            }
        }
        if self.common.is_empty() {
            return self.sum_all(level, query, postings);
        }
        let added = self.add(query, postings, postings.columns.len() as u32)?;
        let one_step: f64 = self.common.iter().map(|&(_, step)| f64::from(step)).sum();
        let (most, slack) = (255.0 * one_step, slack(query.buffers.terms.len()));
        query.scoring(|query| {
            self.shortlist.begin(k, query.buffers.top_k.min_score(), one_step, slack);
            let swept = query.partition.documents() * (PASSES + self.common.len().min(MAX_WALKED));
            if SWEPT_PER_POSTING * added < swept {
                self.walk(query, postings, most)?;
                self.shortlist.score(query, postings)?;
                // What is left are the documents that have only common terms.
                self.shortlist.begin(k, query.buffers.top_k.min_score(), one_step, slack);
                if most < self.shortlist.threshold {
                    return Ok(());
                }
            }
            vectorized!(level, |simd| self.sweep(simd, query, postings))?;
            self.shortlist.score(query, postings)
        })
    }

    /// Adds the postings of the terms from `first` on, and returns how many they are.
    fn add(
        &mut self,
        query: &mut Query<'_, V>,
        postings: &Postings<V>,
        first: u32,
    ) -> Result<usize> {
        self.sums.grow_to(query.partition.documents().next_multiple_of(WINDOW))?;
        let (sums, mut added) = (&mut self.sums[..], 0);
        for nth in 0..query.buffers.terms.len() {
            let (term, weight) = query.buffers.terms[nth];
            let postings = if term < first { &[] } else { postings.of(term) };
            for &Posting { document, value } in postings {
                sums[document as usize] = sums[document as usize] + weight * value;
            }
            added += postings.len();
            query.add_work(postings.len())?;
        }
        Ok(added)
    }

    /// Bounds the documents that have a rare term. The common terms add no more than `most`.
    fn walk(&mut self, query: &mut Query<'_, V>, postings: &Postings<V>, most: f64) -> Result<()> {
        let Self { sums, common, rare, shortlist } = self;
        rare.clear();
        rare.try_extend(query.buffers.terms.iter().map(|&(term, _)| term))?;
        rare.retain(|&term| term as usize >= postings.columns.len());
        // The rarest have the best documents, which raise the threshold for all the rest.
        rare.sort_unstable_by_key(|&term| !term);
        let (sums, mut documents, mut bounds) = (&mut sums[..], [0; BLOCK], [0.0; BLOCK]);
        for some in rare.iter().flat_map(|&term| postings.of(term).chunks(BLOCK / 2)) {
            let (least, mut len) = ((shortlist.threshold - most).max(f64::MIN_POSITIVE), 0);
            for &Posting { document, .. } in some {
                let sum = mem::take(&mut sums[document as usize]).widen();
                (documents[len % BLOCK], bounds[len % BLOCK]) = (document, sum);
                len += usize::from(sum >= least);
            }
            for &(term, step) in &*common {
                let steps = postings.columns[term].steps.as_flattened();
                for (bound, &document) in bounds[..len].iter_mut().zip(&documents) {
                    *bound += f64::from(step * f32::from(steps[document as usize]));
                }
            }
            for (&bound, &document) in bounds[..len].iter().zip(&documents) {
                shortlist.consider(query, bound, document)?;
            }
            query.add_work(some.len())?;
        }
        Ok(())
    }

    /// Bounds every document.
    #[inline(always)]
    fn sweep(
        &mut self,
        simd: impl Simd,
        query: &mut Query<'_, V>,
        postings: &Postings<V>,
    ) -> Result<()> {
        let windows = query.partition.documents().div_ceil(WINDOW);
        for (nth, sums) in self.sums.as_chunks_mut::<WINDOW>().0[..windows].iter_mut().enumerate() {
            let mut bounds = [0.0; WINDOW];
            for (bound, sum) in bounds.iter_mut().zip(sums) {
                *bound = mem::take(sum).widen() as f32;
            }
            for &(term, step) in &self.common {
                for (bound, &steps) in bounds.iter_mut().zip(&postings.columns[term].steps[nth]) {
                    *bound += step * f32::from(steps);
                }
            }
            for (block, bounds) in bounds.as_chunks::<BLOCK>().0.iter().enumerate() {
                for at in
                    at_least(simd, bounds, (self.shortlist.threshold as f32).max(f32::MIN_POSITIVE))
                {
                    let document = (nth * WINDOW + block * BLOCK + at) as u32;
                    self.shortlist.consider(query, bounds[at].into(), document)?;
                }
            }
            query.add_work(WINDOW)?;
        }
        Ok(())
    }
}

/// The positions of the values that are at least so great.
#[inline(always)]
fn at_least<T: PartialOrd + Copy>(simd: impl Simd, values: &[T; BLOCK], least: T) -> SetBits {
    let mut flags = [0; BLOCK];
    for (flag, &value) in flags.iter_mut().zip(values) {
        *flag = if value >= least { 0xFF } else { 0 };
    }
    SetBits(simd.high_bits(&flags))
}
