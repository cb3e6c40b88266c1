//! Documents of which only bounds are known. The best lower bounds tell which are worth keeping.

use super::best::Best;
use super::matrix::Score;
use super::postings::Postings;
use super::query::Query;
use crate::runtime::error::Result;
use crate::runtime::memory::Grow;

/// To find a document among a term's postings costs about as much as to read so many of its entries.
const STEPS_TO_FIND: usize = 12;

#[derive(Default)]
pub struct Shortlist {
    /// A document whose upper bound is less is no hit.
    pub cut: f64,
    /// How far the lower bound is below the upper.
    width: f64,
    /// What a score is multiplied by to leave room for rounding.
    margin: f64,
    lower_bounds: Best,
    documents: Vec<(f64, u32)>,
}

impl Shortlist {
    pub fn begin(&mut self, k: usize, floor: f64, width: f64, slack: f64) {
        (self.width, self.margin) = (width * (1.0 + slack), (1.0 - slack).max(0.0));
        self.cut = floor * self.margin;
        self.lower_bounds.reset(k, floor);
        self.documents.clear();
    }

    /// Each document may come only once.
    #[inline]
    pub fn consider(
        &mut self,
        query: &Query<'_, impl Score>,
        bound: f64,
        document: u32,
    ) -> Result<()> {
        if bound < self.cut || !query.allows(document)? {
            return Ok(());
        }
        self.lower_bounds.offer(bound * self.margin - self.width, document)?;
        self.cut = self.lower_bounds.floor() * self.margin;
        self.documents.try_push((bound, document))
    }

    pub fn score<V: Score>(
        &mut self,
        query: &mut Query<'_, V>,
        postings: &Postings<V>,
    ) -> Result<()> {
        self.documents.retain(|&(bound, _)| bound >= self.cut);
        query.job.sort_by_key(&mut self.documents, |&(bound, _)| !bound.to_bits())?;
        for &(bound, document) in &self.documents {
            if bound >= query.buffers.best.floor() * self.margin && query.claim(document)? {
                let is_long =
                    query.shelf.range(document).len() > STEPS_TO_FIND * query.buffers.terms.len();
                let score = if is_long {
                    postings.score(&query.buffers.terms, document)
                } else {
                    query.score(document)?
                };
                query.offer(score, document)?;
            }
        }
        Ok(())
    }
}
