//! What counting a corpus found, whether in one call, in batches or on many machines.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::grams::Grams;
use super::parts;
use super::rows::{CountedRows, Rows};
use super::statistics::{Extent, Source, Tallied, Tally};
use crate::runtime::error::Result;
use crate::runtime::job::{Job, SLICE};
use crate::runtime::memory;
use crate::terms::{self, Numbering, Terms, sort};

pub struct Counts {
    pub extent: Extent,
    pub found: Found,
}

/// The terms, each under an id, and the rows if a matrix is wanted.
pub enum Found {
    /// A power of two of lists. Ids follow their [`Numbering`].
    Listed {
        lists: Vec<Tallied>,
        rows: Vec<Rows>,
    },
    Sorted(Grams),
}

impl Counts {
    pub(super) fn listed(extent: Extent, lists: Vec<Tallied>, rows: Vec<Rows>) -> Self {
        Self { extent, found: Found::Listed { lists, rows } }
    }

    /// Over a vocabulary that the caller keeps: there is a tally for each of its columns.
    pub(super) fn fixed(extent: Extent, tallies: Vec<Tally>, rows: Vec<Rows>) -> Self {
        let list = Tallied { terms: Terms::default(), tallies, firsts: Vec::new() };
        Self::listed(extent, vec![list], rows)
    }
}

impl Found {
    /// A term was counted for its df in each part of a document, and must be so only once.
    pub(super) fn join_parts(&mut self, job: &Job<'_>) -> Result<()> {
        let Self::Listed { lists, rows } = self else { return Ok(()) };
        let numbering = Numbering::new(lists.len());
        let repeated = |id| {
            let (list, at) = numbering.locate(id);
            // Terms outside a fixed vocabulary have no tally.
            lists[list].tallies.get_mut(at).into_iter().for_each(|tally| tally.df -= 1);
        };
        parts::join(rows, repeated, job)
    }

    /// The ids of the terms whose df is in the range, in code point order.
    pub fn sorted_ids(&self, df: &RangeInclusive<u64>, job: &Job<'_>) -> Result<Vec<u32>> {
        match self {
            Self::Listed { lists, .. } => {
                let wanted =
                    |list: usize, at: usize| df.contains(&lists[list].tallies[at].df.into());
                let terms: Vec<_> = lists.iter().map(|list| &list.terms).collect();
                sort::sorted_ids(&terms, wanted, job)
            }
            Self::Sorted(grams) => grams.sorted_ids(df, job),
        }
    }

    #[inline]
    pub fn tally(&self, id: u32) -> Tally {
        match self {
            Self::Listed { lists, .. } => {
                let (list, at) = locate(lists, id);
                list.tallies[at]
            }
            Self::Sorted(grams) => grams.tally(id),
        }
    }

    /// A number that is less for a term that comes earlier, if the fit kept that order.
    #[inline]
    pub fn first(&self, id: u32) -> u64 {
        let Self::Listed { lists, .. } = self else { return 0 };
        let (list, at) = locate(lists, id);
        list.first(at)
    }

    pub fn terms(&self, ids: &[u32], job: &Job<'_>) -> Result<Terms> {
        match self {
            Self::Listed { lists, .. } => {
                let locate = |id| {
                    let (list, at) = locate(lists, id);
                    (&list.terms, at)
                };
                terms::gather(ids, locate, job)
            }
            Self::Sorted(grams) => grams.terms(ids, job),
        }
    }

    /// The rows, with a column for each of these ids.
    pub fn into_rows(self, chosen: &[u32], job: &Job<'_>) -> Result<CountedRows> {
        match self {
            Self::Listed { lists, mut rows } => {
                let longest = lists.iter().map(|list| list.tallies.len()).max().unwrap_or(0);
                let id_limit = lists.len() * longest;
                drop(lists);
                give_columns(&mut rows, id_limit, chosen, job)?;
                Ok(CountedRows { by_thread: rows, columns: chosen.len() })
            }
            Self::Sorted(grams) => grams.into_rows(chosen, job),
        }
    }
}

#[inline]
fn locate(lists: &[Tallied], id: u32) -> (&Tallied, usize) {
    let (list, at) = Numbering::new(lists.len()).locate(id);
    (&lists[list], at)
}

fn give_columns(rows: &mut [Rows], id_limit: usize, chosen: &[u32], job: &Job<'_>) -> Result<()> {
    // One more than each id's column, so that the zero of a pruned term becomes `ABSENT`.
    let places: Vec<AtomicU32> = memory::zeroed(id_limit)?;
    job.for_each(4 * chosen.len(), chosen.chunks(SLICE).enumerate(), |(): &mut (), (nth, ids)| {
        for (column, &id) in (nth * SLICE..).zip(ids) {
            places[id as usize].store(column as u32 + 1, Relaxed);
        }
        Ok(())
    })?;
    let slices =
        rows.iter_mut().flat_map(|rows| &mut rows.columns).flat_map(|ids| ids.chunks_mut(SLICE));
    job.for_each(2 * id_limit, slices, |(): &mut (), ids| {
        for id in ids {
            *id = places[*id as usize].load(Relaxed).wrapping_sub(1);
        }
        Ok(())
    })
}
