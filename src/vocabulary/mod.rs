//! Chooses which of the counted terms become columns, and in what order.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::Zeroable;

use crate::count::Counts;
use crate::count::rows::{CountedRows, Rows};
use crate::count::statistics::{Source, Tallied};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::{Job, SLICE};
use crate::runtime::memory;
use crate::terms::{self, Numbering, TermTable, sort};

/// Counted terms, and those among them that are so far chosen as columns.
pub struct Choice {
    lists: Vec<Tallied>,
    rows: Vec<Rows>,
    /// The id of each column.
    chosen: Vec<u32>,
}

impl Choice {
    /// Nothing is chosen until [`Self::prune`].
    pub fn new(Counts { lists, rows, .. }: Counts) -> Self {
        Self { lists, rows, chosen: Vec::new() }
    }

    /// For counts over a fixed vocabulary, all of which is chosen.
    pub fn fixed(counts: Counts) -> Result<Self> {
        let chosen = memory::collect(0..counts.lists[0].tallies.len() as u32)?;
        Ok(Self { chosen, ..Self::new(counts) })
    }

    /// Chooses the terms whose df is in the range and not zero, in code point order. Returns how many.
    pub fn prune(&mut self, df: &RangeInclusive<u64>, job: &Job<'_>) -> Result<usize> {
        let df = 1.max(*df.start())..=*df.end();
        let wanted = |list: usize, at: usize| df.contains(&self.lists[list].tallies[at].df.into());
        let terms: Vec<_> = self.lists.iter().map(|list| &list.terms).collect();
        self.chosen = sort::sorted_ids(&terms, wanted, job)?;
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
        self.order_by(Tallied::first, job)
    }

    pub fn order_by_falling_total(&mut self, job: &Job<'_>) -> Result<()> {
        self.order_by(falling_total, job)
    }

    /// Puts the chosen terms in rising order of a key. Equals keep their order.
    fn order_by(
        &mut self,
        key: impl Fn(&Tallied, usize) -> u64 + Sync,
        job: &Job<'_>,
    ) -> Result<()> {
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
        key: impl Fn(&Tallied, usize) -> u64 + Sync,
        job: &Job<'_>,
    ) -> Result<Vec<(u64, u32)>> {
        let mut keyed = self.gather(|list, at| (key(list, at), 0), job)?;
        keyed.iter_mut().zip(0..).for_each(|((_, position), at)| *position = at);
        job.check().map(|()| keyed)
    }

    fn choose(&mut self, keyed: &[(u64, u32)], job: &Job<'_>) -> Result<()> {
        self.chosen = job.gather(keyed, |(_, position)| self.chosen[position as usize])?;
        Ok(())
    }

    /// How many documents have each chosen term.
    pub fn df(&self, job: &Job<'_>) -> Result<Vec<u32>> {
        self.gather(|list, at| list.tallies[at].df, job)
    }

    /// The same, as numpy's usual integers.
    pub fn wide_df(&self, job: &Job<'_>) -> Result<Vec<i64>> {
        self.gather(|list, at| list.tallies[at].df.into(), job)
    }

    /// How often each chosen term occurs in all.
    pub fn totals(&self, job: &Job<'_>) -> Result<Vec<i64>> {
        self.gather(|list, at| list.tallies[at].total as i64, job)
    }

    /// Something of each chosen term, read from its list and its position there.
    fn gather<R: Zeroable + Send>(
        &self,
        read: impl Fn(&Tallied, usize) -> R + Sync,
        job: &Job<'_>,
    ) -> Result<Vec<R>> {
        job.gather(&self.chosen, |id| {
            let (list, at) = self.locate(id);
            read(list, at)
        })
    }

    /// The chosen terms. Nothing of the others is in it.
    pub fn vocabulary(&self, job: &Job<'_>) -> Result<TermTable> {
        let locate = |id| {
            let (list, at) = self.locate(id);
            (&list.terms, at)
        };
        TermTable::of_distinct(terms::gather(&self.chosen, locate, job)?, job)
    }

    #[inline]
    fn locate(&self, id: u32) -> (&Tallied, usize) {
        let (list, at) = Numbering::new(self.lists.len()).locate(id);
        (&self.lists[list], at)
    }

    /// The rows, over the chosen terms.
    pub fn into_rows(self, job: &Job<'_>) -> Result<CountedRows> {
        let Self { lists, mut rows, chosen } = self;
        let id_limit = lists.len() * lists.iter().map(|list| list.tallies.len()).max().unwrap_or(0);
        drop(lists);

        // One more than each id's column, so that the zero of a pruned term becomes `ABSENT`.
        let places: Vec<AtomicU32> = memory::zeroed(id_limit)?;
        job.for_each(
            4 * chosen.len(),
            chosen.chunks(SLICE).enumerate(),
            |(): &mut (), (nth, ids)| {
                for (column, &id) in (nth * SLICE..).zip(ids) {
                    places[id as usize].store(column as u32 + 1, Relaxed);
                }
                Ok(())
            },
        )?;
        let slices = rows
            .iter_mut()
            .flat_map(|rows| &mut rows.columns)
            .flat_map(|ids| ids.chunks_mut(SLICE));
        job.for_each(2 * id_limit, slices, |(): &mut (), ids| {
            for id in ids {
                *id = places[*id as usize].load(Relaxed).wrapping_sub(1);
            }
            Ok(())
        })?;
        Ok(CountedRows { by_thread: rows, columns: chosen.len() })
    }
}

fn falling_total(list: &Tallied, at: usize) -> u64 {
    !list.tallies[at].total
}
