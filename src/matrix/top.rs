//! Finds the top k entries in each row of a CSR matrix.

use super::Index;
use super::borrowed::{ROWS_PER_TASK, check_indptr};
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory::{Grow, MakeRoom};
use crate::weight::Value;

/// Where some entries are stored, and how many of them each row has.
#[derive(Debug, Default, PartialEq)]
pub struct Top {
    pub positions: Vec<i64>,
    pub lengths: Vec<i64>,
}

/// Each row's `k` greatest values that are not zero, in descending order. Ties go to the earlier.
pub fn top<V: Value, I: Index>(data: &[V], indptr: &[I], k: usize, job: &Job<'_>) -> Result<Top> {
    let stored = check_indptr(indptr, data.len())?;
    let tasks = (0..indptr.len() - 1).step_by(ROWS_PER_TASK);
    let parts = job.map(6 * stored, tasks, |first| {
        let (mut part, mut best) = (Top::default(), Vec::new());
        for row in indptr[first..].windows(2).take(ROWS_PER_TASK) {
            top_of_row(&data[..row[1].get()], row[0].get(), k, &mut best)?;
            part.positions.try_extend(best.iter().map(|&(_, at)| at as i64))?;
            part.lengths.try_push(best.len() as i64)?;
        }
        Ok(part)
    })?;
    let mut whole = Top::default();
    for part in parts {
        whole.positions.try_append(&part.positions)?;
        whole.lengths.try_append(&part.lengths)?;
    }
    Ok(whole)
}

/// Leaves in `best` those of the row that runs from `start` to the end of `data`.
fn top_of_row<V: Value>(
    data: &[V],
    start: usize,
    k: usize,
    best: &mut Vec<(i64, usize)>,
) -> Result<()> {
    best.clear();
    best.make_room(data.len() - start)?;
    let values = data[start..].iter().map(|value| value.widen()).zip(start..);
    best.extend(
        values.filter(|&(value, _)| value != 0.0).map(|(value, at)| (descending_key(value), at)),
    );
    if k < best.len() {
        best.select_nth_unstable(k);
        best.truncate(k);
    }
    best.sort_unstable();
    Ok(())
}

/// A sort key that puts greater values first.
fn descending_key(value: f64) -> i64 {
    let bits = value.to_bits() as i64;
    !(bits ^ (bits >> 63 & i64::MAX))
}
