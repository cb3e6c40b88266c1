//! Validates and weights a CSR matrix that is borrowed from the user.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Csr, Index, WORK_PER_ENTRY};
use crate::runtime::error::{Error, Result};
use crate::runtime::job::{Job, take_front};
use crate::runtime::memory;
use crate::simd::vectorized;
use crate::weight::{Idf, Norm, Value};

pub const ROWS_PER_TASK: usize = 256;
const ENTRIES_PER_TASK: usize = 1 << 16;

pub const COLUMN_OUT_OF_RANGE: Error = Error::Invalid("the matrix has a column index out of range");

/// Validates `indptr`, and returns the number of stored entries.
pub fn check_indptr<I: Index>(indptr: &[I], available: usize) -> Result<usize> {
    let stored = indptr.last().map_or(0, |end| end.get());
    if indptr.first().is_none_or(|start| start.get() != 0)
        || !indptr.is_sorted_by_key(|end| end.get())
        || stored > available
    {
        return Err(Error::Invalid("the matrix's indptr does not describe its data"));
    }
    Ok(stored)
}

/// The number of stored entries in each column, which is its df.
pub fn count_columns<I: Index>(indices: &[I], columns: usize, job: &Job<'_>) -> Result<Vec<u32>> {
    // Every thread needs a whole array of counts, which pays off only with many entries per column.
    let workers = job.workers_for(indices.len()).min(1 + indices.len() / (4 * columns + 1));
    let mut counts: Vec<Vec<u32>> =
        (0..workers).map(|_| memory::zeroed(columns)).collect::<Result<_>>()?;
    job.run(&mut counts, indices.chunks(ENTRIES_PER_TASK), |counts, indices| {
        indices
            .iter()
            .try_for_each(|index| {
                counts.get_mut(index.get()).map(|count| *count = count.saturating_add(1))
            })
            .ok_or(COLUMN_OUT_OF_RANGE)
    })?;
    let mut sums = counts.pop().unwrap_or_default();
    for counts in counts {
        sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum = sum.saturating_add(count));
    }
    Ok(sums)
}

/// Multiplies by idf and normalises each row, summing it in its stored order.
pub fn weigh_in_place<V: Value, I: Index>(
    mut data: &mut [V],
    indices: &[I],
    indptr: &[I],
    idf: Idf<'_>,
    norm: Norm,
    job: &Job<'_>,
) -> Result<()> {
    let stored = check_indptr(indptr, data.len().min(indices.len()))?;
    let tasks = blocks(indptr)
        .map(|(bounds, entries)| (take_front(&mut data, entries.len()), &indices[entries], bounds));
    job.for_each(WORK_PER_ENTRY * stored, tasks, |(): &mut (), (data, indices, bounds)| {
        weigh_rows(data, indices, bounds, idf, norm)
    })
}

/// Like [`weigh_in_place`] on a copy, in one pass. Returns `None` if the columns of a row do not
/// rise, since scipy may then reorder it as it copies.
pub fn weighted_copy<S: Value, V: Value>(
    (values, indices, indptr): (&[S], &[i32], &[i32]),
    idf: Idf<'_>,
    norm: Norm,
    job: &Job<'_>,
) -> Result<Option<Csr<V, i32>>> {
    let stored = check_indptr(indptr, values.len().min(indices.len()))?;
    let (data, columns) = (memory::zeroed(stored)?, memory::zeroed(stored)?);
    let mut csr = Csr { data, indices: columns, indptr: memory::copy(indptr)? };
    let (mut data, mut columns) = (&mut csr.data[..], &mut csr.indices[..]);
    let tasks = blocks(indptr).map(|(bounds, entries)| {
        let len = entries.len();
        (take_front(&mut data, len), take_front(&mut columns, len), bounds, entries)
    });
    let is_canonical = AtomicBool::new(true);
    job.for_each(
        WORK_PER_ENTRY * stored,
        tasks,
        |(): &mut (), (data, columns, bounds, entries)| {
            let rises = |row: &[i32]| {
                let row = &indices[row[0].get()..row[1].get()];
                row.iter().zip(row.iter().skip(1)).fold(true, |all, (a, b)| all & (a < b))
            };
            if !is_canonical.load(Relaxed) || !bounds.windows(2).all(rises) {
                is_canonical.store(false, Relaxed);
                return Ok(());
            }
            columns.copy_from_slice(&indices[entries.clone()]);
            data.iter_mut()
                .zip(&values[entries])
                .for_each(|(to, from)| *to = V::round(from.widen()));
            weigh_rows(data, columns, bounds, idf, norm)
        },
    )?;
    Ok(is_canonical.into_inner().then_some(csr))
}

/// For each task, its part of a valid `indptr`, and its range of entries.
fn blocks<I: Index>(indptr: &[I]) -> impl Iterator<Item = (&[I], Range<usize>)> {
    (0..indptr.len() - 1).step_by(ROWS_PER_TASK).map(|first| {
        let bounds = &indptr[first..indptr.len().min(first + ROWS_PER_TASK + 1)];
        (bounds, bounds[0].get()..bounds[bounds.len() - 1].get())
    })
}

fn weigh_rows<V: Value, I: Index>(
    mut data: &mut [V],
    indices: &[I],
    bounds: &[I],
    idf: Idf<'_>,
    norm: Norm,
) -> Result<()> {
    vectorized!({
        let is_outside = |len| indices.iter().fold(false, |any, index| any | (index.get() >= len));
        if idf.columns().is_some_and(is_outside) {
            return Err(COLUMN_OUT_OF_RANGE);
        }
        idf.apply(indices.iter().map(|index| index.get()), data);
        for row in bounds.windows(2) {
            norm.apply(take_front(&mut data, row[1].get() - row[0].get()))?;
        }
        Ok(())
    })
}
