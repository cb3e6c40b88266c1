//! Keeps the best hits of one query.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;

/// Of two hits, the better is the lesser.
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

#[derive(Default)]
pub struct Best {
    k: usize,
    floor: f64,
    /// The hits are here until there are `k`, and from then on in the heap.
    first: Vec<Hit>,
    heap: BinaryHeap<Hit>,
}

impl Best {
    pub fn reset(&mut self, k: usize, threshold: f64) {
        self.gather();
        self.first.clear();
        (self.k, self.floor) = (k, threshold.max(f64::from_bits(1)));
    }

    /// Nothing that scores less can enter. It is above zero.
    #[inline]
    pub fn floor(&self) -> f64 {
        self.floor
    }

    #[inline]
    pub fn admits(&self, score: f64, row: u32) -> bool {
        score >= self.floor && self.heap.peek().is_none_or(|&last| Hit::new(score, row) < last)
    }

    #[inline]
    pub fn offer(&mut self, score: f64, row: u32) -> Result<()> {
        if self.admits(score, row) { self.admit(Hit::new(score, row)) } else { Ok(()) }
    }

    fn admit(&mut self, hit: Hit) -> Result<()> {
        if let Some(mut last) = self.heap.peek_mut() {
            *last = hit;
        } else {
            self.first.try_push(hit)?;
        }
        if self.first.len() == self.k {
            self.heap = std::mem::take(&mut self.first).into();
        }
        self.floor = self.heap.peek().map_or(self.floor, |last| last.score());
        Ok(())
    }

    /// The best comes first. Only [`Self::reset`] may follow.
    pub fn sorted(&mut self, job: &Job<'_>) -> Result<&[Hit]> {
        self.gather();
        job.sort_by_key(&mut self.first, |&hit| hit).map(|()| &self.first[..])
    }

    fn gather(&mut self) {
        if !self.heap.is_empty() {
            self.first = std::mem::take(&mut self.heap).into_vec();
        }
    }
}
