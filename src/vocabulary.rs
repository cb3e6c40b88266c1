//! Chooses which of the counted terms become columns, and in what order.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use bytemuck::Zeroable;

use crate::count::rows::Rows;
use crate::count::statistics::{Statistics, Tally};
use crate::csr::Unsorted;
use crate::error::{Error, Result};
use crate::job::{Job, SLICE};
use crate::memory;
use crate::terms::sort::{self, Numbering};
use crate::terms::{self, TermTable, Terms};

/// A counted corpus.
pub struct Counts {
    documents: usize,
    numbering: Numbering,
    terms: Vec<Terms>,
    tallies: Vec<Vec<Tally>>,
    rows: Vec<Rows>,
    /// The id of each column.
    chosen: Vec<u32>,
}

impl Counts {
    pub(crate) fn new(documents: usize, statistics: Statistics, rows: Vec<Rows>) -> Self {
        let partitions = statistics.into_partitions();
        let (terms, tallies): (Vec<_>, _) =
            partitions.map(|part| (part.table.into_terms(), part.by_id)).unzip();
        let numbering = Numbering::new(terms.len());
        Self { documents, numbering, terms, tallies, rows, chosen: Vec::new() }
    }

    /// Over a vocabulary that the caller keeps.
    pub(crate) fn fixed(documents: usize, tallies: Vec<Tally>, rows: Vec<Rows>) -> Result<Self> {
        let (chosen, terms) = (memory::collect(0..tallies.len() as u32)?, Vec::new());
        Ok(Self {
            documents,
            numbering: Numbering::new(1),
            terms,
            tallies: vec![tallies],
            rows,
            chosen,
        })
    }

    pub fn documents(&self) -> usize {
        self.documents
    }

    pub fn distinct_terms(&self) -> usize {
        self.terms.iter().map(Terms::len).sum()
    }

    /// Chooses the terms whose df is in the range, in code point order. Returns how many.
    pub fn prune(&mut self, df: &RangeInclusive<u64>, job: &Job<'_>) -> Result<usize> {
        let wanted = |list: usize, at: usize| df.contains(&self.tallies[list][at].df.into());
        self.chosen = sort::sorted_ids(&self.terms, wanted, job)?;
        Ok(self.chosen.len())
    }

    /// Keeps the chosen terms at these distinct positions, in this order.
    pub fn select(&mut self, positions: &[i64]) -> Result<()> {
        let mut is_taken: Vec<bool> = memory::zeroed(self.chosen.len())?;
        let mut is_fresh = |at: i64| {
            is_taken.get_mut(at as usize).is_some_and(|taken| !std::mem::replace(taken, true))
        };
        if !positions.iter().all(|&at| is_fresh(at)) {
            return Err(Error::Invalid("positions must be distinct and in range"));
        }
        self.chosen = memory::collect(positions.iter().map(|&at| self.chosen[at as usize]))?;
        Ok(())
    }

    /// Something of each chosen term's tally.
    pub fn tallies<R: Zeroable + Send>(
        &self,
        read: impl Fn(Tally) -> R + Sync,
        job: &Job<'_>,
    ) -> Result<Vec<R>> {
        job.gather(&self.chosen, |id| {
            let (list, at) = self.numbering.locate(id);
            read(self.tallies[list][at])
        })
    }

    /// The chosen terms. Nothing of the others is in it.
    pub fn vocabulary(&self, job: &Job<'_>) -> Result<TermTable> {
        let locate = |id| {
            let (list, at) = self.numbering.locate(id);
            (&self.terms[list], at)
        };
        TermTable::of_distinct(terms::gather(&self.chosen, locate, job)?, job)
    }

    /// The rows, over the chosen terms.
    pub fn into_rows(self, job: &Job<'_>) -> Result<Unsorted> {
        let Self { terms, tallies, mut rows, chosen, .. } = self;
        let id_limit = tallies.len() * tallies.iter().map(Vec::len).max().unwrap_or(0);
        drop((terms, tallies));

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
