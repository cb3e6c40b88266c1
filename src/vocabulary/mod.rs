//! Chooses which of the counted terms become columns, and in what order.

use std::ops::RangeInclusive;

use crate::count::rows::CountedRows;
use crate::count::{Counts, Found};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::terms::{TermTable, Terms};

/// Counted terms, and those among them that are so far chosen as columns.
pub struct Choice {
    found: Found,
    /// The id of each column.
    chosen: Vec<u32>,
}

impl Choice {
    /// Nothing is chosen until [`Self::prune`].
    pub fn new(counts: Counts) -> Self {
        Self { found: counts.found, chosen: Vec::new() }
    }

    /// For counts over a fixed vocabulary of so many terms, all of which are chosen.
    pub fn fixed(counts: Counts, terms: usize) -> Result<Self> {
        Ok(Self { found: counts.found, chosen: memory::collect(0..terms as u32)? })
    }

    /// Chooses the terms whose df is in the range and not zero, in code point order. Returns how many.
    pub fn prune(&mut self, df: &RangeInclusive<u64>, job: &Job<'_>) -> Result<usize> {
        self.chosen = self.found.sorted_ids(&(1.max(*df.start())..=*df.end()), job)?;
        Ok(self.chosen.len())
    }

    /// Keeps the chosen terms at these distinct positions, in this order.
    pub fn select(&mut self, positions: &[i64], job: &Job<'_>) -> Result<()> {
        let mut is_taken: Vec<bool> = memory::zeroed(self.chosen.len())?;
        let mut selected: Vec<u32> = memory::zeroed(positions.len())?;
        for (nth, (id, &at)) in selected.iter_mut().zip(positions).enumerate() {
            job.check_at(nth)?;
            if is_taken.get_mut(at as usize).is_none_or(|taken| std::mem::replace(taken, true)) {
                return Err(Error::Invalid("positions must be distinct and in range"));
            }
            *id = self.chosen[at as usize];
        }
        self.chosen = selected;
        Ok(())
    }

    /// Needs counts that kept the order of first appearance.
    pub fn order_by_first_place(&mut self, job: &Job<'_>) -> Result<()> {
        self.order_by(Found::first, job)
    }

    pub fn order_by_falling_total(&mut self, job: &Job<'_>) -> Result<()> {
        self.order_by(falling_total, job)
    }

    /// Puts the chosen terms in rising order of a key. Equals keep their order.
    fn order_by(&mut self, key: impl Fn(&Found, u32) -> u64 + Sync, job: &Job<'_>) -> Result<()> {
        let mut keyed = self.keyed(key, job)?;
        job.sort_by_key(&mut keyed, |&pair| pair)?;
        self.choose(&keyed, job)
    }

    /// Keeps the `limit` chosen terms of greatest total, in their order. Ties go to the earlier.
    pub fn keep_most_frequent(&mut self, limit: usize, job: &Job<'_>) -> Result<()> {
        let mut keyed = self.keyed(falling_total, job)?;
        if limit < keyed.len() {
            keyed.select_nth_unstable(limit);
            keyed.truncate(limit);
        }
        job.sort_by_key(&mut keyed, |&(_, position)| position)?;
        self.choose(&keyed, job)
    }

    /// The key and the position of each chosen term.
    fn keyed(
        &self,
        key: impl Fn(&Found, u32) -> u64 + Sync,
        job: &Job<'_>,
    ) -> Result<Vec<(u64, u32)>> {
        let mut keyed = job.gather(&self.chosen, |id| (key(&self.found, id), 0))?;
        keyed.iter_mut().zip(0..).for_each(|((_, position), at)| *position = at);
        job.check().map(|()| keyed)
    }

    fn choose(&mut self, keyed: &[(u64, u32)], job: &Job<'_>) -> Result<()> {
        self.chosen = job.gather(keyed, |(_, position)| self.chosen[position as usize])?;
        Ok(())
    }

    /// How many documents have each chosen term.
    pub fn df(&self, job: &Job<'_>) -> Result<Vec<u32>> {
        job.gather(&self.chosen, |id| self.found.tally(id).df)
    }

    /// The same, as numpy's usual integers.
    pub fn wide_df(&self, job: &Job<'_>) -> Result<Vec<i64>> {
        job.gather(&self.chosen, |id| self.found.tally(id).df.into())
    }

    /// How often each chosen term occurs in all.
    pub fn totals(&self, job: &Job<'_>) -> Result<Vec<i64>> {
        job.gather(&self.chosen, |id| self.found.tally(id).total as i64)
    }

    /// The chosen terms. Nothing of the others is in it.
    pub fn vocabulary(&self, job: &Job<'_>) -> Result<TermTable> {
        TermTable::of_distinct(self.found.terms(&self.chosen, job)?, job)
    }

    /// The terms whose df is in the range, chosen or not.
    pub fn terms_with_df(&self, df: &RangeInclusive<u64>, job: &Job<'_>) -> Result<Terms> {
        self.found.terms(&self.found.sorted_ids(df, job)?, job)
    }

    /// The rows, over the chosen terms.
    pub fn into_rows(self, job: &Job<'_>) -> Result<CountedRows> {
        self.found.into_rows(&self.chosen, job)
    }
}

fn falling_total(found: &Found, id: u32) -> u64 {
    !found.tally(id).total
}
