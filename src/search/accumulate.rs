//! Finds a query's hits by adding up the postings of its terms.
//!
//! Common terms are not added but bounded, from their columns of bytes, and only the documents
//! whose bounds are high enough get an exact score.

use std::mem;

use super::best::Best;
use super::matrix::Score;
use super::postings::{Posting, Postings, WINDOW};
use super::query::{Query, slack};
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::simd::bytes::BLOCK;
use crate::simd::{Level, Simd, vectorized};

/// One posting costs about as much to visit as so many sums cost to sweep.
const SWEPT_PER_POSTING: usize = 24;

#[derive(Default)]
pub struct Accumulator<V> {
    /// By document, and zero between queries.
    sums: Vec<V>,
    /// The query's common terms, each with what one step of its column adds.
    common: Vec<(usize, f32)>,
    shortlist: Shortlist,
}

impl<V: Score> Accumulator<V> {
    /// This is scipy's own algorithm, and so is right for any values.
    pub fn sum_all(&mut self, query: &mut Query<'_, V>, postings: &Postings<V>) -> Result<()> {
        let added = self.add(query, postings, 0)?;
        let take = |query: &mut Query<'_, V>, document, sum: &mut V| match mem::take(sum).widen() {
            sum if sum >= query.own.best.floor() && query.allows(document) => {
                query.own.best.offer(sum, document)
            }
            _ => Ok(()),
        };
        let documents = query.shelf.rows.len();
        if 4 * added < documents {
            return self.walk(query, postings, 0, |query, _, at, sum| take(query, at, sum));
        }
        (0..).zip(&mut self.sums[..documents]).try_for_each(|(at, sum)| take(query, at, sum))
    }

    /// For a query and a shelf on which bounds hold.
    pub fn sum_rare(
        &mut self,
        level: Level,
        query: &mut Query<'_, V>,
        postings: &Postings<V>,
        k: usize,
    ) -> Result<()> {
        self.common.clear();
        for &(term, weight) in &query.own.terms {
            if let Some(column) = postings.columns.get(term as usize) {
                self.common.try_push((term as usize, (weight.widen() * column.step) as f32))?;
            }
        }
        if self.common.is_empty() {
            return self.sum_all(query, postings);
        }
        let rare = postings.columns.len() as u32;
        let added = self.add(query, postings, rare)?;
        let one_step: f64 = self.common.iter().map(|&(_, step)| f64::from(step)).sum();
        let (most, slack) = (255.0 * one_step, slack(query.own.terms.len()));
        query.scoring(|query| {
            self.shortlist.begin(k, query.own.best.floor(), one_step, slack);
            let swept = query.shelf.rows.len() * (2 + self.common.len().min(6));
            if SWEPT_PER_POSTING * added < swept {
                let common = mem::take(&mut self.common);
                self.walk(query, postings, rare, |query, shortlist, document, sum| {
                    let sum = mem::take(sum).widen();
                    if (sum + most < shortlist.cut) | (sum == 0.0) {
                        return Ok(());
                    }
                    let steps = |term: usize| {
                        postings.columns[term].steps.as_flattened()[document as usize]
                    };
                    let rest: f32 =
                        common.iter().map(|&(t, step)| step * f32::from(steps(t))).sum();
                    shortlist.consider(query, sum + f64::from(rest), document)
                })?;
                self.common = common;
                self.shortlist.score(query)?;
                // What is left are the documents that have only common terms.
                self.shortlist.begin(k, query.own.best.floor(), one_step, slack);
                if most < self.shortlist.cut {
                    return Ok(());
                }
            }
            vectorized!(level, |simd| self.sweep(simd, query, postings))?;
            self.shortlist.score(query)
        })
    }

    /// Adds the postings of the terms from `first` on, and returns how many they are.
    fn add(
        &mut self,
        query: &mut Query<'_, V>,
        postings: &Postings<V>,
        first: u32,
    ) -> Result<usize> {
        self.sums.grow_to(query.shelf.rows.len().next_multiple_of(WINDOW))?;
        let (sums, mut added) = (&mut self.sums[..], 0);
        for nth in 0..query.own.terms.len() {
            let (term, weight) = query.own.terms[nth];
            let postings = if term < first { &[] } else { postings.of(term) };
            for &Posting { document, value } in postings {
                sums[document as usize] = sums[document as usize] + weight * value;
            }
            added += postings.len();
            query.spend(postings.len())?;
        }
        Ok(added)
    }

    /// Visits the sum of each of those postings again.
    #[inline]
    fn walk(
        &mut self,
        query: &mut Query<'_, V>,
        postings: &Postings<V>,
        first: u32,
        mut visit: impl FnMut(&mut Query<'_, V>, &mut Shortlist, u32, &mut V) -> Result<()>,
    ) -> Result<()> {
        let sums = &mut self.sums[..];
        for nth in 0..query.own.terms.len() {
            let term = query.own.terms[nth].0;
            let postings = if term < first { &[] } else { postings.of(term) };
            for &Posting { document, .. } in postings {
                visit(query, &mut self.shortlist, document, &mut sums[document as usize])?;
            }
            query.spend(postings.len())?;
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
        let windows = query.shelf.rows.len().div_ceil(WINDOW);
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
                let (cut, mut flags) =
                    ((self.shortlist.cut as f32).max(f32::MIN_POSITIVE), [0; BLOCK]);
                for (flag, &bound) in flags.iter_mut().zip(bounds) {
                    *flag = if bound >= cut { 0xFF } else { 0 };
                }
                let mut high = simd.high_bits(&flags);
                while high != 0 {
                    let at = high.trailing_zeros() as usize;
                    high &= high - 1;
                    let document = (nth * WINDOW + block * BLOCK + at) as u32;
                    self.shortlist.consider(query, bounds[at].into(), document)?;
                }
            }
            query.spend(WINDOW / 16 * (2 + self.common.len()))?;
        }
        Ok(())
    }
}

/// Documents of which only bounds are known. The best lower bounds tell which are worth keeping.
#[derive(Default)]
struct Shortlist {
    /// A document whose upper bound is less is no hit.
    cut: f64,
    /// How far the lower bound is below the upper.
    width: f64,
    /// What a score is multiplied by to leave room for rounding.
    margin: f64,
    lower_bounds: Best,
    documents: Vec<(f64, u32)>,
}

impl Shortlist {
    fn begin(&mut self, k: usize, floor: f64, width: f64, slack: f64) {
        (self.width, self.margin) = (width * (1.0 + slack), (1.0 - slack).max(0.0));
        self.cut = floor * self.margin;
        self.lower_bounds.reset(k, floor);
        self.documents.clear();
    }

    /// Each document may come only once.
    #[inline]
    fn consider(&mut self, query: &Query<'_, impl Score>, bound: f64, document: u32) -> Result<()> {
        if bound < self.cut || !query.allows(document) {
            return Ok(());
        }
        self.lower_bounds.offer(bound * self.margin - self.width, document)?;
        self.cut = self.lower_bounds.floor() * self.margin;
        self.documents.try_push((bound, document))
    }

    fn score(&mut self, query: &mut Query<'_, impl Score>) -> Result<()> {
        self.documents.retain(|&(bound, _)| bound >= self.cut);
        query.job.sort_by_key(&mut self.documents, |&(bound, _)| !bound.to_bits())?;
        self.documents.iter().take(32).for_each(|&(_, document)| query.shelf.prefetch(document));
        for &(bound, document) in &self.documents {
            if bound >= query.own.best.floor() * self.margin && query.claim(document)? {
                query.try_out(document)?;
            }
        }
        Ok(())
    }
}
