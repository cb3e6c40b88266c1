//! Finds runs: documents in a term's list that have equal values for it and every commoner term.

use std::mem;
use std::ops::Range;

use super::matrix::Score;
use super::partition::Partition;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::Grow;

/// Fewer documents are as quickly ruled out by their signatures.
pub const SHORTEST_RUN: usize = 128;

/// Finds runs on one thread. All the documents of a run tie, so a search can skip the rest of it.
#[derive(Clone, Default)]
pub struct RunFinder<V> {
    pub runs: Vec<Range<usize>>,
    /// For each document, one more than the last that it was compared with, and the commonest term
    /// in which they differ. Neighbours in one list are mostly neighbours in the next, and to
    /// compare them in each would be quadratic in their length.
    compared: Vec<(u32, u32)>,
    /// By term, and zero between comparisons.
    values: Vec<V>,
}

impl<V: Score> RunFinder<V> {
    /// Adds the runs among some postings of a term. `document_at` gives each one's document.
    pub fn scan(
        &mut self,
        partition: &Partition<V>,
        term: u32,
        postings: Range<usize>,
        document_at: impl Fn(usize) -> u32,
        job: &Job<'_>,
    ) -> Result<()> {
        if postings.len() < SHORTEST_RUN {
            return Ok(());
        }
        self.compared.grow_to(partition.documents())?;
        self.values.grow_to(partition.df.len())?;
        let mut first = postings.start;
        for end in postings.start + 1..=postings.end {
            job.check_at(end)?;
            if end == postings.end
                || self.first_difference(partition, document_at(end - 1), document_at(end)) <= term
            {
                if end - first >= SHORTEST_RUN {
                    self.runs.try_push(first..end)?;
                }
                first = end;
            }
        }
        Ok(())
    }

    fn first_difference(&mut self, partition: &Partition<V>, earlier: u32, later: u32) -> u32 {
        let (other, first) = &mut self.compared[later as usize];
        if *other != earlier + 1 {
            (*other, *first) = (earlier + 1, u32::MAX);
            partition.entries(earlier).for_each(|(term, value)| self.values[term as usize] = value);
            // What the later document leaves of the earlier must be zero.
            let left = partition.entries(earlier).map(|(term, _)| (term, V::default()));
            for (term, value) in partition.entries(later).chain(left) {
                if mem::take(&mut self.values[term as usize]) != value {
                    *first = term.min(*first);
                }
            }
        }
        *first
    }
}
