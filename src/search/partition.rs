//! A partition: the documents that share one key. Documents are numbered in row order, and terms by
//! descending df.

use std::ops::Range;

use foldhash::HashMap;

use super::matrix::{Matrix, Score};
use super::row_groups::RowGroups;
use crate::runtime::error::Result;
use crate::runtime::job::{ITEMS_PER_TASK, Job};
use crate::runtime::memory::{self, Grow, MakeRoom};
use crate::runtime::prefetch::prefetch;
use crate::terms::ABSENT;

/// The forward index of one partition, in which equal rows are one document.
pub struct Partition<V> {
    pub row_groups: RowGroups,
    /// How many entries each term has.
    pub df: Vec<u32>,
    /// The greatest norm of a document.
    pub max_norm: f64,
    /// The entries, in their stored order, and where each document's begin.
    pub terms: Vec<u32>,
    pub values: Vec<V>,
    pub starts: Vec<u32>,
    /// Where few of the columns are used, these get slots. Otherwise a column is its own slot.
    slots: Option<HashMap<u32, u32>>,
    term_of_slot: Vec<u32>,
}

impl<V: Score> Partition<V> {
    pub fn new(matrix: Matrix<'_, V>, rows: &[u32], norms: &[f64], job: &Job<'_>) -> Result<Self> {
        let row_groups = RowGroups::new(matrix, rows, job)?;
        let rows = memory::collect(row_groups.iter().map(|rows| rows[0]))?;
        let entries = rows.iter().map(|&row| matrix.row(row as usize).len()).sum();
        let (mut terms, mut values) =
            (memory::with_capacity(entries)?, memory::with_capacity(entries)?);
        let (mut starts, mut poller) = (memory::with_capacity(rows.len() + 1)?, job.poller());
        starts.push(0);
        for row in rows.iter().map(|&row| matrix.row(row as usize)) {
            terms.extend_from_slice(bytemuck::cast_slice(&matrix.indices[row.clone()]));
            values.extend_from_slice(&matrix.data[row]);
            starts.push(terms.len() as u32);
            poller.advance_to(terms.len() + starts.len())?;
        }

        let slots =
            (matrix.columns > 4 * entries).then(|| assign_slots(&mut terms, job)).transpose()?;
        let width = slots.as_ref().map_or(matrix.columns, HashMap::len);
        let (df, term_of_slot) = rank(&mut terms, width, job)?;
        let max_norm = rows.iter().map(|&row| norms[row as usize]).fold(0.0, f64::max);
        Ok(Self { row_groups, df, max_norm, terms, values, starts, slots, term_of_slot })
    }

    #[inline]
    pub fn documents(&self) -> usize {
        self.starts.len() - 1
    }

    /// The term id of a column, if any document here has it.
    #[inline]
    pub fn term_of(&self, column: u32) -> Option<u32> {
        let slot = self.slots.as_ref().map_or(Some(&column), |slots| slots.get(&column))?;
        Some(self.term_of_slot[*slot as usize]).filter(|&term| term != ABSENT)
    }

    #[inline]
    pub fn range(&self, document: u32) -> Range<usize> {
        self.starts[document as usize] as usize..self.starts[document as usize + 1] as usize
    }

    #[inline]
    pub fn entries(&self, document: u32) -> impl ExactSizeIterator<Item = (u32, V)> {
        let range = self.range(document);
        self.terms[range.clone()].iter().copied().zip(self.values[range].iter().copied())
    }

    #[inline]
    pub fn prefetch(&self, document: u32) {
        let range = self.range(document);
        for at in [range.start, range.end.wrapping_sub(1)] {
            prefetch(&self.terms, at);
            prefetch(&self.values, at);
        }
    }
}

/// Replaces each column by a slot.
fn assign_slots(columns: &mut [u32], job: &Job<'_>) -> Result<HashMap<u32, u32>> {
    let mut slots = HashMap::default();
    for columns in columns.chunks_mut(ITEMS_PER_TASK) {
        job.check()?;
        for column in columns {
            slots.make_room(1)?;
            let next = slots.len() as u32;
            *column = *slots.entry(*column).or_insert(next);
        }
    }
    Ok(slots)
}

/// Replaces each slot by its term. Returns the df of each term, and the term of each slot.
fn rank(slots: &mut [u32], width: usize, job: &Job<'_>) -> Result<(Vec<u32>, Vec<u32>)> {
    let mut by_slot: Vec<u32> = memory::zeroed(width)?;
    for slots in slots.chunks(ITEMS_PER_TASK) {
        job.check()?;
        for &slot in slots {
            by_slot[slot as usize] += 1;
        }
    }
    let mut used = Vec::new();
    for (slot, &df) in (0..).zip(&by_slot).filter(|&(_, &df)| df > 0) {
        used.try_push(u64::from(!df) << 32 | slot)?;
    }
    job.sort_by_key(&mut used, |&key| key)?;
    by_slot.fill(ABSENT);
    for (term, &key) in (0..).zip(&used) {
        by_slot[key as u32 as usize] = term;
    }
    job.for_each(slots.len(), slots.chunks_mut(ITEMS_PER_TASK), |(): &mut (), slots| {
        for slot in slots {
            *slot = by_slot[*slot as usize];
        }
        Ok(())
    })?;
    Ok((memory::collect(used.iter().map(|key| !(key >> 32) as u32))?, by_slot))
}
