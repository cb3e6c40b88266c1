//! The methods that add up the postings of weighted rows: all of them, or those of the rare terms.

use std::mem;

use super::accumulate::{Accumulator, Bounds, Scorer, at_least};
use super::matrix::Score;
use super::postings::{Posting, Postings};
use super::query::{Query, slack};
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;
use crate::simd::bytes::BLOCK;
use crate::simd::{Level, vectorized};

/// With fewer postings for each block of exact sums, to visit them again is quicker than to sweep.
const POSTINGS_PER_BLOCK: usize = 8;
/// To find a document among a term's postings costs about as much as to read so many of its
/// entries.
const STEPS_TO_FIND: usize = 12;

/// One query on the postings of its partition.
pub struct Sums<'q, 'a, V> {
    pub query: &'q mut Query<'a, V>,
    pub postings: &'q Postings<V>,
}

impl<V: Score> Sums<'_, '_, V> {
    /// Adds every posting. This is scipy's own algorithm, and so is right for any values.
    pub fn of_all(mut self, level: Level, accumulator: &mut Accumulator<V>) -> Result<()> {
        let documents = self.query.partition.documents();
        let sums = accumulator.sums(documents)?;
        let (added, blocks) = (self.add(sums, 0)?, documents.div_ceil(BLOCK));
        let Self { query, postings } = self;
        if added < POSTINGS_PER_BLOCK * blocks {
            for nth in 0..query.buffers.terms.len() {
                for &Posting { document, .. } in postings.of(query.buffers.terms[nth].0) {
                    query.collect(mem::take(&mut sums[document as usize]).widen(), document)?;
                }
            }
            return Ok(());
        }
        vectorized!(level, |simd| {
            for (nth, sums) in sums.as_chunks_mut().0[..blocks].iter_mut().enumerate() {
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
    pub fn of_rare(
        mut self,
        level: Level,
        accumulator: &mut Accumulator<V>,
        k: usize,
    ) -> Result<()> {
        let (documents, postings) = (self.query.partition.documents(), self.postings);
        let mut bounds = Bounds::new(0..documents, k);
        for &(term, weight) in &self.query.buffers.terms {
            if let Some(column) = postings.columns.get(term as usize) {
                let step = (weight.widen() * column.step) as f32;
                bounds.common.try_push((&column.steps[..], step))?;
                bounds.most += 255.0 * f64::from(step);
                bounds.width += f64::from(step);
            } else {
                bounds.rare.try_push(postings.of(term))?;
            }
        }
        if bounds.common.is_empty() {
            return self.of_all(level, accumulator);
        }
        bounds.slack = slack(self.query.buffers.terms.len());
        self.add(accumulator.sums(documents)?, postings.columns.len() as u32)?;
        self.query.scoring(|query| {
            let job = query.job;
            accumulator.collect_best(level, &mut bounds, &mut Sums { query, postings }, job)
        })
    }

    /// Adds the postings of the terms from `first` on, and returns how many they are.
    fn add(&mut self, sums: &mut [V], first: u32) -> Result<usize> {
        let mut added = 0;
        for nth in 0..self.query.buffers.terms.len() {
            let (term, weight) = self.query.buffers.terms[nth];
            let postings = if term < first { &[] } else { self.postings.of(term) };
            for &Posting { document, value } in postings {
                sums[document as usize] = sums[document as usize] + weight * value;
            }
            added += postings.len();
            self.query.add_work(postings.len())?;
        }
        Ok(added)
    }
}

impl<V: Score> Scorer for Sums<'_, '_, V> {
    type Posting = Posting<V>;

    #[inline]
    fn document(&self, posting: Posting<V>) -> u32 {
        posting.document
    }

    #[inline]
    fn allows(&self, document: u32) -> Result<bool> {
        self.query.allows(document)
    }

    #[inline]
    fn min_score(&self) -> f64 {
        self.query.buffers.top_k.min_score()
    }

    #[inline]
    fn prefetch(&self, document: u32) {
        self.query.partition.prefetch(document);
    }

    fn score(&mut self, document: u32) -> Result<()> {
        let Self { query, postings } = self;
        if !query.visit(document)? {
            return Ok(());
        }
        let terms = &query.buffers.terms;
        let is_long = query.partition.range(document).len() > STEPS_TO_FIND * terms.len();
        let score =
            if is_long { postings.score(terms, document) } else { query.score(document)? };
        query.collect(score, document)
    }

    #[inline]
    fn add_work(&mut self, work: usize) -> Result<()> {
        self.query.add_work(work)
    }
}
