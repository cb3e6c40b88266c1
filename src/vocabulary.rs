//! Chooses which of the counted terms become columns, and in what order.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::Zeroable;

use crate::count::rows::Rows;
use crate::count::statistics::{Extent, Tallied, Tally};
use crate::csr::Unsorted;
use crate::error::{Error, Result};
use crate::job::{Job, SLICE};
use crate::memory;
use crate::terms::{self, TermTable, Terms};
use crate::terms::{Numbering, sort};

/// A counted corpus.
pub struct Counts {
    extent: Extent,
    /// A power of two of them. Ids follow their [`Numbering`].
    lists: Vec<Tallied>,
    rows: Vec<Rows>,
    /// The id of each column.
    chosen: Vec<u32>,
}

impl Counts {
    pub(crate) fn new(extent: Extent, lists: Vec<Tallied>, rows: Vec<Rows>) -> Self {
        Self { extent, lists, rows, chosen: Vec::new() }
    }

    /// Over a vocabulary that the caller keeps.
    pub(crate) fn fixed(extent: Extent, tallies: Vec<Tally>, rows: Vec<Rows>) -> Result<Self> {
        let chosen = memory::collect(0..tallies.len() as u32)?;
        let lists = vec![Tallied { terms: Terms::default(), tallies, firsts: Vec::new() }];
        Ok(Self { extent, lists, rows, chosen })
    }

    pub fn extent(&self) -> Extent {
        self.extent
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

    /// Puts the chosen terms in rising order of a key. Equals keep their order.
    pub fn order_by(
        &mut self,
        key: impl Fn(&Tallied, usize) -> u64 + Sync,
        job: &Job<'_>,
    ) -> Result<()> {
        let mut keyed = self.keyed(key, job)?;
        job.sort_by_key(&mut keyed, |&pair| pair)?;
        self.choose(&keyed, job)
    }

    /// Keeps the `limit` chosen terms of least key, in their order. Ties go to the earlier.
    pub fn keep_least(
        &mut self,
        limit: usize,
        key: impl Fn(&Tallied, usize) -> u64 + Sync,
        job: &Job<'_>,
    ) -> Result<()> {
        let mut keyed = self.keyed(key, job)?;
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

    /// Something of each chosen term, read from its list and its position there.
    pub fn gather<R: Zeroable + Send>(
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
    pub fn into_rows(self, job: &Job<'_>) -> Result<Unsorted> {
        let Self { lists, mut rows, chosen, .. } = self;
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
        Unsorted::new(rows, chosen.len(), job)
    }
}
