//! Candidates of which only score bounds are known. The k best lower bounds prune the rest.

use super::accumulate::{Bounds, Scorer};
use super::top_k::TopK;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;

/// The cache misses of so many candidates overlap.
const AHEAD: usize = 12;

/// One query's candidates.
#[derive(Default)]
pub struct Shortlist {
    /// A document whose upper bound is less is no hit.
    pub threshold: f64,
    /// How far the lower bound is below the upper.
    width: f64,
    /// What a score is multiplied by to leave room for rounding.
    margin: f64,
    k: usize,
    lower_bounds: TopK,
    documents: Vec<(f64, u32)>,
}

impl Shortlist {
    pub fn begin<P>(&mut self, &Bounds { k, width, slack, .. }: &Bounds<'_, P>, min_score: f64) {
        self.k = k;
        (self.width, self.margin) = (width * (1.0 + slack), (1.0 - slack).max(0.0));
        self.threshold = min_score * self.margin;
        self.lower_bounds.reset(k, min_score);
        self.documents.clear();
    }

    /// Keeps the document if its upper bound is competitive. Each document may come only once.
    #[inline]
    pub fn consider(&mut self, scorer: &impl Scorer, bound: f64, document: u32) -> Result<()> {
        if bound < self.threshold || !scorer.allows(document)? {
            return Ok(());
        }
        self.lower_bounds.collect(bound * self.margin - self.width, document)?;
        self.threshold = self.lower_bounds.min_score() * self.margin;
        self.documents.try_push((bound, document))
    }

    /// Scores the candidates exactly, best bound first.
    pub fn score(&mut self, scorer: &mut impl Scorer, job: &Job<'_>) -> Result<()> {
        self.documents.retain(|&(bound, _)| bound >= self.threshold);
        if self.documents.len() > self.k {
            job.sort_by_key(&mut self.documents, |&(bound, _)| !bound.to_bits())?;
        }
        for some in self.documents.chunks(AHEAD) {
            let least = scorer.min_score() * self.margin;
            let competitive = some.iter().filter(|&&(bound, _)| bound >= least);
            competitive.clone().for_each(|&(_, document)| scorer.prefetch(document));
            for &(bound, document) in competitive {
                if bound >= scorer.min_score() * self.margin {
                    scorer.score(document)?;
                }
            }
        }
        Ok(())
    }
}
