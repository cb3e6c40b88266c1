//! Selects the vocabulary: which of the counted terms become columns, and in what order.

use std::ops::RangeInclusive;

use crate::count::rows::CountedRows;
use crate::count::{CountedTerms, Counts};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::terms::{TermTable, Terms};

/// The counted terms, and those of them that are selected as columns so far.
pub struct VocabularyBuilder {
    counted: CountedTerms,
    /// The id of each column.
    selected: Vec<u32>,
}

impl VocabularyBuilder {
    /// Nothing is selected until [`Self::prune`].
    pub fn new(counts: Counts) -> Self {
        Self { counted: counts.terms, selected: Vec::new() }
    }

    /// For counts over a fixed vocabulary of `terms` terms, all of which are selected.
    pub fn fixed(counts: Counts, terms: usize) -> Result<Self> {
        Ok(Self { counted: counts.terms, selected: memory::collect(0..terms as u32)? })
    }

    /// Applies `min_df` and `max_df`: selects the terms whose df is in the range and not zero, in
    /// code point order. Returns how many.
    pub fn prune(&mut self, df: &RangeInclusive<u64>, job: &Job<'_>) -> Result<usize> {
        self.selected = self.counted.sorted_ids(&(1.max(*df.start())..=*df.end()), job)?;
        Ok(self.selected.len())
    }

    /// Keeps the selected terms at these distinct positions, in this order.
    pub fn select(&mut self, positions: &[i64], job: &Job<'_>) -> Result<()> {
        let mut is_taken: Vec<bool> = memory::zeroed(self.selected.len())?;
        let mut ids: Vec<u32> = memory::zeroed(positions.len())?;
        for (nth, (id, &at)) in ids.iter_mut().zip(positions).enumerate() {
            job.check_at(nth)?;
            if is_taken.get_mut(at as usize).is_none_or(|taken| std::mem::replace(taken, true)) {
                return Err(Error::Invalid("positions must be distinct and in range"));
            }
            *id = self.selected[at as usize];
        }
        self.selected = ids;
        Ok(())
    }

    /// Orders the terms by first occurrence. The fit must have kept that order.
    pub fn order_by_first_seen(&mut self, job: &Job<'_>) -> Result<()> {
        self.order_by(CountedTerms::first_seen, job)
    }

    /// The columns, in order of their terms' first occurrence. The fit must have kept that order.
    pub fn columns_by_first_seen(&self, job: &Job<'_>) -> Result<Vec<i64>> {
        let mut keyed = self.keyed(CountedTerms::first_seen, job)?;
        job.sort_by_key(&mut keyed, |&(key, _)| key)?;
        job.gather(&keyed, |(_, column)| column.into())
    }

    /// Orders the terms by descending total frequency.
    pub fn order_by_frequency(&mut self, job: &Job<'_>) -> Result<()> {
        self.order_by(descending_total, job)
    }

    /// A stable sort of the selected terms by a key.
    fn order_by(
        &mut self,
        key: impl Fn(&CountedTerms, u32) -> u64 + Sync,
        job: &Job<'_>,
    ) -> Result<()> {
        let mut keyed = self.keyed(key, job)?;
        job.sort_by_key(&mut keyed, |&pair| pair)?;
        self.select_keyed(&keyed, job)
    }

    /// Applies `max_features`: keeps the `limit` terms of greatest total frequency, in their order.
    /// Ties go to the earlier.
    pub fn keep_most_frequent(&mut self, limit: usize, job: &Job<'_>) -> Result<()> {
        let mut keyed = self.keyed(descending_total, job)?;
        if limit < keyed.len() {
            keyed.select_nth_unstable(limit);
            keyed.truncate(limit);
        }
        job.sort_by_key(&mut keyed, |&(_, position)| position)?;
        self.select_keyed(&keyed, job)
    }

    /// The key and the position of each selected term.
    fn keyed(
        &self,
        key: impl Fn(&CountedTerms, u32) -> u64 + Sync,
        job: &Job<'_>,
    ) -> Result<Vec<(u64, u32)>> {
        let mut keyed = job.gather(&self.selected, |id| (key(&self.counted, id), 0))?;
        keyed.iter_mut().zip(0..).for_each(|((_, position), at)| *position = at);
        job.check().map(|()| keyed)
    }

    fn select_keyed(&mut self, keyed: &[(u64, u32)], job: &Job<'_>) -> Result<()> {
        self.selected = job.gather(keyed, |(_, position)| self.selected[position as usize])?;
        Ok(())
    }

    /// The document frequency of each selected term.
    pub fn df(&self, job: &Job<'_>) -> Result<Vec<u32>> {
        job.gather(&self.selected, |id| self.counted.term_stats(id).df)
    }

    /// The same, as `int64`.
    pub fn df_as_i64(&self, job: &Job<'_>) -> Result<Vec<i64>> {
        job.gather(&self.selected, |id| self.counted.term_stats(id).df.into())
    }

    /// The total frequency of each selected term.
    pub fn totals(&self, job: &Job<'_>) -> Result<Vec<i64>> {
        job.gather(&self.selected, |id| self.counted.term_stats(id).total as i64)
    }

    /// The selected terms, with no trace of the pruned ones.
    pub fn vocabulary(&self, job: &Job<'_>) -> Result<TermTable> {
        TermTable::of_distinct(self.counted.terms(&self.selected, job)?, job)
    }

    /// The terms whose df is in the range, selected or not.
    pub fn terms_with_df(&self, df: &RangeInclusive<u64>, job: &Job<'_>) -> Result<Terms> {
        self.counted.terms(&self.counted.sorted_ids(df, job)?, job)
    }

    /// The rows, over the selected terms.
    pub fn into_rows(self, job: &Job<'_>) -> Result<CountedRows> {
        self.counted.into_rows(&self.selected, job)
    }
}

fn descending_total(counted: &CountedTerms, id: u32) -> u64 {
    !counted.term_stats(id).total
}
