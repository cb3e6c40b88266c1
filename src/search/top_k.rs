//! Collects the top k hits of one query.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;

/// A row and its score. The better of two hits compares as less.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    /// The bits of positive numbers order as the numbers do.
    score: Reverse<u64>,
    pub row: u32,
}

impl Hit {
    #[inline]
    fn new(score: f64, row: u32) -> Self {
        Self { score: Reverse(score.to_bits()), row }
    }

    #[inline]
    pub fn score(self) -> f64 {
        f64::from_bits(self.score.0)
    }
}

/// The best hits so far. Ties go to the earlier row.
#[derive(Default)]
pub struct TopK {
    k: usize,
    min_score: f64,
    /// The hits are here until there are `k`, and from then on in the heap.
    first: Vec<Hit>,
    heap: BinaryHeap<Hit>,
}

impl TopK {
    pub fn reset(&mut self, k: usize, threshold: f64) {
        self.unheap();
        self.first.clear();
        (self.k, self.min_score) = (k, threshold.max(f64::from_bits(1)));
    }

    /// The minimum competitive score. It is above zero.
    #[inline]
    pub fn min_score(&self) -> f64 {
        self.min_score
    }

    /// Whether this hit would enter the top k.
    #[inline]
    pub fn is_competitive(&self, score: f64, row: u32) -> bool {
        score >= self.min_score && self.heap.peek().is_none_or(|&last| Hit::new(score, row) < last)
    }

    #[inline]
    pub fn collect(&mut self, score: f64, row: u32) -> Result<()> {
        if self.is_competitive(score, row) { self.insert(Hit::new(score, row)) } else { Ok(()) }
    }

    fn insert(&mut self, hit: Hit) -> Result<()> {
        if let Some(mut last) = self.heap.peek_mut() {
            *last = hit;
        } else {
            self.first.try_push(hit)?;
        }
        if self.first.len() == self.k {
            self.heap = std::mem::take(&mut self.first).into();
        }
        self.min_score = self.heap.peek().map_or(self.min_score, |last| last.score());
        Ok(())
    }

    /// The hits, best first. Only [`Self::reset`] may follow.
    pub fn sorted(&mut self, job: &Job<'_>) -> Result<&[Hit]> {
        self.unheap();
        job.sort_by_key(&mut self.first, |&hit| hit).map(|()| &self.first[..])
    }

    fn unheap(&mut self) {
        if !self.heap.is_empty() {
            self.first = std::mem::take(&mut self.heap).into_vec();
        }
    }
}
