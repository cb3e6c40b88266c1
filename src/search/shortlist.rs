//! Candidates of which only score bounds are known. The k best lower bounds prune the rest.

use super::matrix::Score;
use super::postings::Postings;
use super::query::Query;
use super::top_k::TopK;
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;

/// To find a document among a term's postings costs about as much as to read so many of its
/// entries.
const STEPS_TO_FIND: usize = 12;

/// One query's candidates.
#[derive(Default)]
pub struct Shortlist {
    /// A document whose upper bound is less is no hit.
    pub threshold: f64,
    /// How far the lower bound is below the upper.
    width: f64,
    /// What a score is multiplied by to leave room for rounding.
    margin: f64,
    lower_bounds: TopK,
    documents: Vec<(f64, u32)>,
}

impl Shortlist {
    pub fn begin(&mut self, k: usize, min_score: f64, width: f64, slack: f64) {
        (self.width, self.margin) = (width * (1.0 + slack), (1.0 - slack).max(0.0));
        self.threshold = min_score * self.margin;
        self.lower_bounds.reset(k, min_score);
        self.documents.clear();
    }

    /// Keeps the document if its upper bound is competitive. Each document may come only once.
    #[inline]
    pub fn consider(
        &mut self,
        query: &Query<'_, impl Score>,
        bound: f64,
        document: u32,
    ) -> Result<()> {
        if bound < self.threshold || !query.allows(document)? {
            return Ok(());
        }
        self.lower_bounds.collect(bound * self.margin - self.width, document)?;
        self.threshold = self.lower_bounds.min_score() * self.margin;
        self.documents.try_push((bound, document))
    }

    /// Scores the candidates exactly, best bound first.
    pub fn score<V: Score>(
        &mut self,
        query: &mut Query<'_, V>,
        postings: &Postings<V>,
    ) -> Result<()> {
        self.documents.retain(|&(bound, _)| bound >= self.threshold);
        query.job.sort_by_key(&mut self.documents, |&(bound, _)| !bound.to_bits())?;
        for &(bound, document) in &self.documents {
            if bound >= query.buffers.top_k.min_score() * self.margin && query.visit(document)? {
                let is_long = query.partition.range(document).len()
                    > STEPS_TO_FIND * query.buffers.terms.len();
                let score = if is_long {
                    postings.score(&query.buffers.terms, document)
                } else {
                    query.score(document)?
                };
                query.collect(score, document)?;
            }
        }
        Ok(())
    }
}
